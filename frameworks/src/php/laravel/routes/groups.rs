//! What a route inherits from the groups around it, and from the code that loads its file.

use kg_model::facts::Expr;
use kg_model::routes::UNKNOWN;
use kg_model::{FileIx, Role, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, In, Provided, Provisions, lists};

use super::is_on_router;
use crate::php::laravel::application;
use crate::php::spelling::{chain, class_around, listed};

/// The calls that may stand before a route or a group.
pub(super) const ATTRIBUTES: &str = "prefix name as middleware withoutMiddleware controller namespace \
    domain where* scopeBindings withoutScopedBindings can missing";
/// Through how many files a file of routes may be loaded.
const MAX_LOADERS: usize = 4;
/// In how many ways one file of routes may be loaded.
const MAX_WAYS: usize = 8;

#[derive(Clone, Default)]
pub(super) struct Attributes {
    pub prefix: String,
    pub name: String,
    pub namespace: String,
    pub controller: Option<ExprRef>,
    /// `web` or `api`, for a file that `withRouting` loads.
    pub middleware_group: Option<&'static str>,
    pub middleware: Vec<ExprRef>,
    pub excluded: Vec<ExprRef>,
}

/// Says which files this one loads, and by which expression.
pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    let mut loads = Vec::new();
    for call in code.calls() {
        let paths = match call.name {
            "group" if is_on_router(code, call) => vec![("", call.positional().last())],
            "loadRoutesFrom" => vec![("", call.nth(0))],
            "withRouting" => vec![("web", call.keyword("web")), ("api", call.keyword("api"))],
            _ => continue,
        };
        for (group, given) in paths {
            for path in given.map(|it| code.items(it)).unwrap_or_default() {
                loads.extend(application::file_at(code, path).map(|it| (it, call.at, group)));
            }
        }
    }
    for import in code.facts().imports.iter().map(|it| In(code.file(), it.source)) {
        if let Expr::Module(path) = code.expr(import) {
            loads.extend(code.module_named(path).map(|it| (it.file, import, "")));
        }
    }
    for (file, by, group) in loads {
        provisions.add(("route loader", file), Provided { text: group.into(), ..by.into() });
    }
}

/// The calls of `group`, each before those inside it.
pub(super) fn in_file<'w>(code: &mut Code<'_, 'w>, file: FileIx) -> Vec<Call<'w>> {
    code.calls_in(file).filter(|it| it.name == "group" && is_on_router(code, *it)).collect()
}

/// The attributes that hold at `at`, once for each way in which its file is loaded.
pub(super) fn around<'w>(
    code: &mut Code<'_, 'w>,
    at: ExprRef,
    groups: &[Call<'w>],
    depth: usize,
) -> Vec<Attributes> {
    let mut ways = loaders(code, at.0, depth);
    if ways.is_empty() {
        let prefix = if starts_at_root(code, at) { "" } else { UNKNOWN };
        ways.push(Attributes { prefix: prefix.into(), ..Attributes::default() });
    }
    for group in groups.iter().filter(|it| it.at == at || it.encloses(at)) {
        for attributes in &mut ways {
            attributes.add_chain(code, *group);
            for (key, value) in group.nth(0).map(|it| code.entries(it)).unwrap_or_default() {
                attributes.add(code, &key, value);
            }
        }
    }
    ways
}

fn loaders(code: &mut Code, file: FileIx, depth: usize) -> Vec<Attributes> {
    let mut ways = Vec::new();
    let loaders = code.provided(("route loader", file)).iter().filter(|_| depth < MAX_LOADERS);
    for (by, loader) in loaders.take(MAX_WAYS).filter_map(|it| Some((it.expr?, it))) {
        let mut own = Attributes::default();
        match loader.text.as_str() {
            "web" => own.middleware_group = Some("web"),
            "api" => {
                let prefix = code.call(by).and_then(|it| it.keyword("apiPrefix"));
                own.prefix = prefix.map_or("api".into(), |it| code.partial_text(it));
                own.middleware_group = Some("api");
            }
            _ => {
                let groups = in_file(code, by.0);
                ways.extend(around(code, by, &groups, depth + 1));
                continue;
            }
        }
        ways.push(own);
    }
    ways.truncate(MAX_WAYS);
    ways
}

/// Whether the framework itself runs the code at `at`. Other code may be called within any group.
fn starts_at_root(code: &mut Code, at: ExprRef) -> bool {
    let path = code.path_of(at.0).as_str();
    // An import has no spot, so the file's class stands for it.
    let mut symbols = code.children(SymbolRef::module_of(at.0)).into_iter();
    let is_import = matches!(code.expr(at), Expr::Module(_));
    let first_class = symbols.find(|&it| is_import && code.symbol(it).kind.is_type());
    let holder = first_class.or_else(|| class_around(code, at));
    lists("*routes/web.php *bootstrap/app.php", path)
        || code.role_of(at.0) == Role::Test
        || holder.is_some_and(|it| code.derives_from(it, "*ServiceProvider"))
}

impl Attributes {
    /// Adds what the calls before `call` set, as in `Route::prefix('admin')->get(…)`.
    pub fn add_chain<'w>(&mut self, code: &mut Code<'_, 'w>, call: Call<'w>) {
        for earlier in chain(code, call).iter().skip(1).rev() {
            self.add_call(code, earlier);
        }
    }

    pub fn add_call(&mut self, code: &mut Code, call: &Call) {
        match call.name {
            "middleware" => self.middleware.extend(listed(code, call)),
            name => call.nth(0).into_iter().for_each(|it| self.add(code, name, it)),
        }
    }

    fn add(&mut self, code: &mut Code, key: &str, value: ExprRef) {
        match key {
            "prefix" => self.prefix += &format!("/{}", code.partial_text(value)),
            "name" | "as" => self.name += &code.partial_text(value),
            "controller" => self.controller = Some(value),
            "middleware" => self.middleware.extend(code.items(value)),
            "withoutMiddleware" | "excluded_middleware" => self.excluded.extend(code.items(value)),
            "namespace" => match code.text(value) {
                Some(whole) if whole.starts_with('\\') => self.namespace = whole,
                Some(part) => self.namespace += &format!("\\{part}"),
                None => {}
            },
            _ => {}
        }
    }
}
