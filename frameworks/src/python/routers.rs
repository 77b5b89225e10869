//! The applications and routers of FastAPI and Flask, which are both objects that a call makes.

use kg_languages::python::layout::PythonProject;
use kg_model::facts::{Expr, ExprIx, Literal};
use kg_model::routes::ANY_METHOD;
use kg_model::{Name, RepoPath, Role, SymbolKind};
use kg_resolvers::framework::{Call, Code, ExprRef, Identity, In, Mount, Output, lists};

use super::origins::{Caller, Origin, class_among, function_run_by, origins, parameter_at};
use super::urls;

/// A package with one of these names is not meant to be imported, although its manifest builds it.
const PRIVATE_PACKAGES: &str = "app application backend server api service web webapp";

/// The classes of one framework, by their last names.
pub(super) struct Classes {
    pub applications: &'static str,
    pub routers: &'static str,
}

pub(super) struct Router<'w> {
    pub identity: Identity,
    /// For a router out of `make_router()`, the one that this function adds routes to. Each call
    /// makes a router of its own, which has those routes too.
    inner: Option<Identity>,
    factory: Option<Caller<'w>>,
    pub made: Option<Call<'w>>,
    /// Empty where nothing is known of the value.
    pub class: Name,
    pub is_application: bool,
}

impl Classes {
    /// The routers and applications that the value may be.
    pub fn routers<'w>(&self, code: &mut Code<'_, 'w>, at: ExprRef) -> Vec<Router<'w>> {
        let mut all = Vec::<Router>::new();
        for origin in origins(code, at) {
            let router = self.made_at(code, origin);
            all.extend(router.filter(|new| all.iter().all(|it| it.identity != new.identity)));
        }
        all
    }

    /// As [`Self::routers`], for a value that its use shows to be one, whatever its type.
    pub fn assumed<'w>(&self, code: &mut Code<'_, 'w>, at: ExprRef) -> Vec<Router<'w>> {
        let known = self.routers(code, at);
        if !known.is_empty() {
            return known;
        }
        let name = code.facts_of(at.0).spelled_name(at.1).unwrap_or_default();
        let is_application = lists("app *_app application", name);
        let (identity, class) = (code.identity(at), Name::default());
        vec![Router { identity, inner: None, factory: None, made: None, class, is_application }]
    }

    /// Serves the application that the call makes, if it makes one. True if so.
    pub fn serve(&self, code: &mut Code, out: &mut Output, call: &Call) -> bool {
        let is_application = call.name.starts_with(char::is_uppercase)
            && class_among(code, call.at, self.applications).is_some();
        if is_application {
            out.serve(Identity::Made(call.at));
            note_application(code, out);
            // A server is given the factory by its name, as in `flask --app shop:create_app`.
            let maker = code.spot(call.at).from;
            if code.symbol(maker).kind == SymbolKind::Function {
                out.entry(maker);
            }
        }
        is_application
    }

    fn made_at<'w>(&self, code: &mut Code<'_, 'w>, origin: Origin) -> Option<Router<'w>> {
        let application = class_among(code, origin.at, self.applications);
        let is_application = application.is_some();
        let made = code.call(origin.at);
        // Flask-RESTX also makes a router by `api.namespace("users")`.
        let by_method = made.filter(|it| it.name == "namespace").map(|_| "Namespace");
        let class = application
            .or_else(|| class_among(code, origin.at, self.routers))
            .or(by_method.filter(|it| lists(self.routers, it)).map(Name::from))?;
        let own = code.identity(origin.at);
        let is_fresh = made.is_some() && code.symbol(code.spot(origin.at).from).kind.is_function();
        let (identity, inner) = match origin.factory.filter(|_| is_fresh && !is_application) {
            Some(factory) => (Identity::Made(factory), Some(own)),
            None => (own, None),
        };
        let factory = origin.factory.and_then(|it| code.call(it));
        let factory =
            factory.and_then(|call| Some(Caller { function: code.target(call.callee)?, call }));
        Some(Router { identity, inner, factory, made, class, is_application })
    }
}

impl Router<'_> {
    /// What the framework's constructor was given for a keyword.
    pub fn option(&self, code: &mut Code, keyword: &str) -> Option<ExprRef> {
        let made = self.made?;
        // A subclass may give it itself, as in `super().__init__(prefix="/admin")`.
        let mut inherited = || {
            let function = function_run_by(code, &made)?;
            let mut calls = code.calls_in(function.file).filter(|it| it.name == "__init__");
            calls.find(|it| code.spot(it.at).from == function)?.keyword(keyword).zip(Some(function))
        };
        let (given, caller) = match inherited() {
            Some((given, function)) => (given, Some(Caller { function, call: made })),
            None => (made.keyword(keyword)?, self.factory),
        };
        match caller.zip(parameter_at(code, given)) {
            Some((caller, parameter)) if caller.function == parameter.function => {
                caller.argument_for(code, given)
            }
            _ => Some(given),
        }
    }

    /// The text that is `given`, or else that of its own option.
    pub fn text_or(&self, code: &mut Code, given: Option<ExprRef>, keyword: &str) -> String {
        let given = given.or_else(|| self.option(code, keyword));
        text(code, given)
    }

    /// Its identity, for adding something to it. An application is served even if nothing shows
    /// where it is made.
    pub fn extended(&self, out: &mut Output) -> Identity {
        if self.is_application && self.made.is_none() {
            out.serve(self.identity.clone());
        }
        self.identity.clone()
    }

    /// `mount` must have this router as its child.
    pub fn mount(&self, out: &mut Output, mount: Mount) {
        if let Some(child) = self.inner.clone() {
            out.mount(Mount { child, ..mount.clone() });
        }
        out.mount(mount);
    }
}

/// Each decorator that is applied without `@`, with its function: `router.get("/users")(list_users)`.
pub(super) fn applied_by_hand<'w>(code: &Code<'_, 'w>) -> Vec<(Call<'w>, ExprRef)> {
    let (file, facts) = (code.file(), code.facts());
    let applied = facts.exprs.iter().filter_map(|expr| match expr {
        Expr::Call { callee, arguments, .. } if arguments.len() == 1 => {
            Some((code.call(In(file, *callee))?, In(file, arguments[0])))
        }
        _ => None,
    });
    // The walk gives a decorated function the value of such a call, with an unknown argument.
    applied.filter(|it| it.1.1 != ExprIx::UNKNOWN).collect()
}

/// Whether the argument is neither `None` nor spread, as `*paths` and `**options` are.
pub(super) fn is_given(code: &Code, argument: ExprRef) -> bool {
    !matches!(
        code.expr(argument),
        Expr::Unknown | Expr::Project { .. } | Expr::Literal(Literal::Null)
    )
}

/// The text of an optional argument, or nothing.
pub(super) fn text(code: &mut Code, given: Option<ExprRef>) -> String {
    let given = given.filter(|&it| code.expr(it).literal() != Some(Literal::Null));
    given.map_or_else(String::new, |it| urls::text(code, it))
}

/// The methods of `methods=["GET", "POST"]`.
pub(super) fn methods(code: &mut Code, given: Option<ExprRef>) -> Vec<String> {
    let Some(given) = given else { return vec!["GET".to_owned()] };
    let known = code.items(given).into_iter().map(|it| code.text(it)).collect::<Option<_>>();
    known.unwrap_or_else(|| vec![ANY_METHOD.to_owned()])
}

/// The file makes an application. Its project is a program, unless others may import it.
fn note_application(code: &Code, out: &mut Output) {
    let (path, projects) = (code.path(), code.layout().all::<PythonProject>());
    let around = projects.iter().filter(|it| path.is_within(&it.folder));
    let project = around.max_by_key(|it| it.folder.as_str().len());
    let is_package =
        |it: &RepoPath| it.join("__init__.py").is_some_and(|it| code.file_at(&it).is_some());
    let package = path.ancestors().take_while(|it| !it.is_root() && is_package(it)).last();
    let folder = match (project, package) {
        (Some(project), package) if project.is_library => {
            package.filter(|it| lists(PRIVATE_PACKAGES, it.file_name()))
        }
        (_, Some(package)) => Some(package.folder()),
        (_, None) => Some(path.folder()),
    };
    if let Some(folder) = folder.filter(|_| code.role() == Role::Src) {
        out.application(folder);
    }
}
