//! The routes of view functions, of `MethodView`s and of resources.

use kg_model::facts::ExprIx;
use kg_model::{Position, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, Output, Route, Spot};

use super::{CLASSES, name_of};
use crate::notation::{from_angles, method_named};
use crate::python::routers::{Router, methods, text};

const VIEW_METHODS: &[&str] = &["get", "post", "put", "patch", "delete", "head", "options"];

/// What one call adds to a router.
pub(super) struct Rule {
    pub paths: Vec<String>,
    /// A function, or a class.
    pub view: Option<SymbolRef>,
    /// The decorators that are applied by hand, as in `login_required(view)`, outermost first.
    pub wrappers: Vec<SymbolRef>,
    /// `None` leaves them to the view.
    pub methods: Option<Vec<String>>,
    /// Empty if it goes by the view's.
    pub name: String,
    pub at: Spot,
}

/// `@blueprint.route("/users")` or `@blueprint.post("/users")`.
pub(super) fn link_decorator(
    code: &mut Code,
    out: &mut Output,
    call: &Call,
    view: Option<SymbolRef>,
    at: Spot,
) -> Option<()> {
    let (receiver, path) = (call.receiver?, call.argument(0, "rule")?);
    let methods = match call.name {
        "route" | "resource" => given_methods(code, call),
        name => Some(vec![method_named(name)?.to_owned()]),
    };
    let is_likely = call.name == "route" && !code.type_of(receiver).is_known()
        || code.import_path(receiver).is_some_and(|it| it == "flask.current_app");
    let routers =
        if is_likely { CLASSES.assumed(code, receiver) } else { CLASSES.routers(code, receiver) };
    let paths = std::iter::once(path).chain(call.positional().skip(1));
    Rule { methods, ..Rule::new(code, call, paths, view, at) }.add(code, out, &routers);
    Some(())
}

/// `api.add_resource(User, "/users/<id>", "/me")`.
pub(super) fn link_resource(code: &mut Code, out: &mut Output, call: &Call) -> Option<()> {
    let view = code.function(call.nth(0)?).filter(|&it| code.derives_from(it, "*Resource"))?;
    let (routers, paths) = (CLASSES.assumed(code, call.receiver?), call.positional().skip(1));
    let at = code.spot(call.at);
    Rule::new(code, call, paths, Some(view), at).add(code, out, &routers);
    Some(())
}

impl Rule {
    fn new(
        code: &mut Code,
        call: &Call,
        paths: impl Iterator<Item = ExprRef>,
        view: Option<SymbolRef>,
        at: Spot,
    ) -> Self {
        let paths = Vec::from_iter(paths.filter(|it| it.1 != ExprIx::UNKNOWN));
        let paths = paths.into_iter().map(|it| text(code, Some(it))).collect();
        let (methods, name) = (given_methods(code, call), text(code, call.keyword("endpoint")));
        Self { paths, view, wrappers: Vec::new(), methods, name, at }
    }

    pub fn add(&self, code: &mut Code, out: &mut Output, routers: &[Router]) {
        for router in routers {
            let name = self.name(code, router);
            for (method, handler) in self.handlers(code) {
                let middleware = self.middleware(code, handler);
                for path in &self.paths {
                    let path = from_angles(path);
                    let router = Some(router.extended(out));
                    out.route(Route {
                        router,
                        name: name.as_str().into(),
                        middleware: middleware.clone(),
                        ..Route::new(&method, path, self.at, handler)
                    });
                }
                // The class's own `dispatch_request` and constructor run before each of its methods.
                if let (Some(class), Some(handler)) = (self.class(code), handler) {
                    out.entry(class);
                    for name in ["dispatch_request", "__init__"] {
                        let hook = code.member_of(class, name).filter(|&it| it != handler);
                        if let Some(hook) = hook.filter(|_| code.parent(handler) == Some(class)) {
                            out.call(code.spot_of(handler), hook);
                        }
                    }
                }
            }
        }
    }

    fn class(&self, code: &Code) -> Option<SymbolRef> {
        self.view.filter(|&it| code.symbol(it).kind.is_type())
    }

    fn handlers(&self, code: &mut Code) -> Vec<(String, Option<SymbolRef>)> {
        let Some(class) = self.class(code) else {
            let methods = self.methods.clone().unwrap_or_else(|| methods(code, None));
            return methods.into_iter().map(|it| (it, self.view)).collect();
        };
        let listed = class_option(code, class, "methods").map(|it| methods(code, Some(it)));
        let own = VIEW_METHODS.iter().filter(|it| code.member_of(class, it).is_some());
        let own = Some(Vec::from_iter(own.map(|it| it.to_string()))).filter(|it| !it.is_empty());
        let methods =
            self.methods.clone().or(listed).or(own).unwrap_or_else(|| methods(code, None));
        let with_handler = |method: String| {
            let names = [&method.to_ascii_lowercase(), "dispatch_request"];
            let handler = names.into_iter().find_map(|it| code.member_of(class, it));
            (method, handler.or(Some(class)))
        };
        methods.into_iter().map(with_handler).collect()
    }

    /// The project's decorators of the view. One above `@route` wraps what is already registered.
    fn middleware(&self, code: &mut Code, handler: Option<SymbolRef>) -> Vec<SymbolRef> {
        let mut decorators = Vec::new();
        for option in ["decorators", "method_decorators"] {
            let list = self.class(code).and_then(|it| class_option(code, it, option));
            let items = list.map_or_else(Vec::new, |it| code.items(it)).into_iter().rev();
            decorators.extend(items.map(|it| code.call(it).map_or(it, |call| call.callee)));
        }
        let after = if Some(self.at.from) == handler { self.at.position } else { Position::START };
        let own = handler.into_iter().flat_map(|it| code.annotations_of(it));
        let own = own.filter(|it| it.parameter.is_none() && it.spot.position > after);
        decorators.extend(own.map(|it| it.call.callee));
        let own = decorators.into_iter().filter_map(|it| code.function(it));
        self.wrappers.iter().copied().chain(own).collect()
    }

    /// A resource `UserList` is `userlist` to Flask-RESTful, and `users_user_list` in a namespace.
    fn name(&self, code: &mut Code, router: &Router) -> String {
        let given = Some(self.name.clone()).filter(|it| !it.is_empty());
        let own = self.view.map_or("", |it| &code.symbol(it).name);
        given.unwrap_or_else(|| match router.class.as_str() {
            "Namespace" => own.chars().fold(text(code, name_of(router)), |mut name, it| {
                name.extend(it.is_uppercase().then_some('_').into_iter().chain(it.to_lowercase()));
                name
            }),
            "Api" => own.to_lowercase(),
            _ => own.to_owned(),
        })
    }
}

pub(super) fn given_methods(code: &mut Code, call: &Call) -> Option<Vec<String>> {
    call.keyword("methods").map(|it| methods(code, Some(it)))
}

fn class_option(code: &mut Code, class: SymbolRef, name: &str) -> Option<ExprRef> {
    code.member_of(class, name).and_then(|it| code.initialiser(it))
}
