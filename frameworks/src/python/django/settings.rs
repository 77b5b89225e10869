//! Settings, and the code that they and other strings name by a dotted path.

use kg_model::facts::{Expr, ExprIx, ScopeIx};
use kg_model::{ReferenceKind, Role, SymbolIx, SymbolKind, SymbolRef};
use kg_resolvers::framework::{
    Code, ExprRef, Guard, Identity, In, Mount, Output, Provided, Provisions, lists,
};

use super::hooks::depend;
use super::values::{default_text, final_items, first_value, items, items_of_global, spelled};

const MIDDLEWARE_METHODS: &str = "__init__ __call__ __acall__ process_*";

/// How sure it is that a settings file is the one in force. The smallest text comes first.
const MAIN: &str = "0";
const OTHER: &str = "1";
const FOR_TESTS: &str = "2";

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    if !is_settings_file(code) {
        return;
    }
    let rank = match code.role() == Role::Test || code.path().stem().contains("test") {
        true => FOR_TESTS,
        false if declares_main_setting(code) => MAIN,
        false => OTHER,
    };
    for setting in code.symbols() {
        let symbol = code.symbol(setting);
        if symbol.kind == SymbolKind::Constant && symbol.parent == Some(SymbolIx::MODULE) {
            let provided = Provided { text: rank.into(), ..setting.into() };
            provisions.add(("django setting", symbol.name.as_str()), provided);
        }
    }
}

pub(super) fn link(code: &mut Code, out: &mut Output) {
    let (file, is_settings) = (code.file(), is_settings_file(code));
    for (index, expr) in code.facts().exprs.iter().enumerate() {
        let at = In(file, ExprIx::new(index));
        match expr {
            Expr::Text { text, .. } if is_dotted(text, if is_settings { 2 } else { 3 }) => {
                link_dotted(code, at, text, is_settings, out);
            }
            // The engine links `settings.DEBUG` to one definition, but any may be in force.
            Expr::Member { object, name, .. } if spelled(code, In(file, *object)) == "settings" => {
                let all = Vec::from_iter(definitions(code, name));
                let is_django = |it: String| it == "django.conf.settings";
                if all.len() > 1 && code.import_path(In(file, *object)).is_some_and(is_django) {
                    let spot = code.spot(at);
                    all[1..].iter().for_each(|&it| out.reference(spot, it, ReferenceKind::Read));
                }
            }
            Expr::Keyword { name, value, .. } if name == "ROOT_URLCONF" => {
                let module = match spelled(code, In(file, *value)) {
                    "__name__" => Some(code.module()),
                    _ => code.text(In(file, *value)).and_then(|it| code.module_named(&it)),
                };
                module.into_iter().for_each(|it| out.serve(Identity::Symbol(it)));
            }
            _ => {}
        }
    }
    if is_settings {
        link_root(code, out);
    }
}

/// The definition of a setting that most likely holds for this file.
pub(super) fn named(code: &Code, name: &str) -> Option<SymbolRef> {
    let for_tests = || code.provided(("django setting", name)).first().map(|it| it.symbol);
    definitions(code, name).next().or_else(|| for_tests().filter(|_| code.role() == Role::Test))
}

pub(super) fn value(code: &Code, name: &str) -> Option<ExprRef> {
    first_value(code, named(code, name)?)
}

/// The project's classes in a list of dotted paths under a key of `REST_FRAMEWORK`.
pub(super) fn rest_default(code: &mut Code, key: &str) -> Vec<SymbolRef> {
    let list = value(code, "REST_FRAMEWORK").and_then(|it| code.entry(it, key));
    let paths = list.map_or_else(Vec::new, |it| items(code, it));
    paths.into_iter().filter_map(|it| symbol_in(code, it)).collect()
}

fn symbol_in(code: &mut Code, path: ExprRef) -> Option<SymbolRef> {
    let path = code.text(path)?;
    code.symbol_named(&path)
}

/// Those of the nearest project, best first. Settings for tests do not count.
fn definitions(code: &Code, name: &str) -> impl Iterator<Item = SymbolRef> + use<> {
    let all = code.provided(("django setting", name)).iter().filter(|it| it.text != FOR_TESTS);
    let nearness = |it: &Provided| {
        kg_languages::modules::shared_folders(code.path(), code.path_of(it.symbol.file))
    };
    let nearest = all.clone().map(nearness).max();
    let mut near = Vec::from_iter(all.filter(|it| Some(nearness(it)) == nearest));
    near.sort_by_key(|it| &it.text);
    Vec::from_iter(near.into_iter().map(|it| it.symbol)).into_iter()
}

fn link_root(code: &mut Code, out: &mut Output) {
    let own = |code: &mut Code, name| {
        code.member_of(code.module(), name).filter(|it| it.file == code.file())
    };
    if let Some(setting) = own(code, "ROOT_URLCONF") {
        for root in roots(code, setting) {
            out.mount(Mount::new(None, Identity::Symbol(root), "", code.spot_of(setting)));
        }
    }
    let setting = own(code, "ROOT_URLCONF").or_else(|| named(code, "ROOT_URLCONF"));
    let roots = setting.map_or_else(Vec::new, |it| roots(code, it));
    let (file, paths) = (code.file(), items_of_global(code, "MIDDLEWARE"));
    for path in paths.into_iter().filter(|it| it.0 == file) {
        let Some(middleware) = symbol_in(code, path) else { continue };
        for router in roots.iter().copied().map(Identity::Symbol) {
            out.guard(Guard { router, middleware, prefix: String::new(), after: None });
        }
        for method in methods(code, middleware) {
            if lists(MIDDLEWARE_METHODS, &code.symbol(method).name) {
                depend(code, code.spot_of(middleware), method, out);
            }
        }
    }
}

fn roots(code: &mut Code, setting: SymbolRef) -> Vec<SymbolRef> {
    let paths = final_items(code, setting);
    let texts = Vec::from_iter(paths.into_iter().map(|it| default_text(code, it)));
    texts.iter().filter_map(|it| code.module_named(it)).collect()
}

fn link_dotted(code: &mut Code, at: ExprRef, path: &str, is_setting: bool, out: &mut Output) {
    let named = code.symbol_named(path).filter(|&it| code.symbol(it).kind != SymbolKind::Module);
    let Some(named) = named else { return };
    let spot = code.spot(at).shifted(path.rfind('.').map_or(0, |dot| dot + 1));
    out.reference(spot, named, ReferenceKind::Value);
    if is_setting {
        out.entry(named);
    }
    // Which methods a backend or a database router must have is up to whoever loads it.
    if code.role() != Role::Test && code.symbol(spot.from).name != "MIDDLEWARE" {
        for method in methods(code, named) {
            if !code.symbol(method).name.starts_with('_') {
                out.keep(named, method);
            }
        }
    }
}

fn methods(code: &mut Code, class: SymbolRef) -> Vec<SymbolRef> {
    let lineage = if code.symbol(class).kind.is_type() { code.lineage(class) } else { Vec::new() };
    let members = lineage.into_iter().flat_map(|it| code.children(it));
    members.filter(|&it| code.symbol(it).kind.is_function()).collect()
}

fn is_dotted(text: &str, least_parts: usize) -> bool {
    text.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_' || it == b'.')
        && text.split('.').count() >= least_parts
        && text.split('.').all(|it| it.starts_with(|it: char| !it.is_ascii_digit()))
}

fn is_settings_file(code: &Code) -> bool {
    let path = code.path();
    let is_named = path.stem().ends_with("settings") || path.stem().starts_with("settings");
    // A module of views may be called `settings` too, and so may an application.
    let is_elsewhere = lists("views forms api models", path.folder().file_name());
    let is_in_package =
        path.folder().file_name() == "settings" && !lists("views forms models urls", path.stem());
    // An app's own `settings.py` reads the project's, and `django.conf` knows nothing of it.
    (is_named && !is_elsewhere || is_in_package) && !code.imports("django.conf.settings")
        || declares_main_setting(code)
}

fn declares_main_setting(code: &Code) -> bool {
    let mut globals = code.facts().bindings.iter().filter(|it| it.scope == ScopeIx::FILE);
    globals.any(|it| it.name == "INSTALLED_APPS" || it.name == "ROOT_URLCONF")
}
