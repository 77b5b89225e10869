//! Which application serves a controller, and what that application sets for all of its routes.

use kg_model::{FileIx, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, Provided, Provisions};
use rustc_hash::FxHashSet;

use super::decorators::{class_behind, written};
use crate::script::arrays::{elements, elements_of};
use crate::script::handlers::{is_from, nearest};

/// How many entries one call of `RouterModule.register` may have.
const MAX_ROUTER_ENTRIES: usize = 1024;

/// An application, as one controller sees it.
#[derive(Default)]
pub(super) struct Application<'w> {
    /// Its root module.
    pub root: Option<SymbolRef>,
    /// Calls such as `app.setGlobalPrefix("api")`.
    pub settings: Vec<Call<'w>>,
}

impl<'w> Application<'w> {
    /// Each application whose modules lead to `class`, or else the nearest.
    pub fn all_with(code: &Code<'_, 'w>, class: SymbolRef) -> Vec<Self> {
        let (above, all) = (modules_above(code, class), code.provided("nest application"));
        let mut own = Vec::from_iter(all.iter().filter(|it| above.contains(&it.symbol)));
        if own.is_empty() {
            own = nearest(code, class.file, all, |it| file_of(it));
        }
        own.dedup_by_key(|it| (it.symbol, file_of(it)));
        let application = |it: &Provided| Self {
            root: Some(it.symbol),
            settings: settings_for(code, file_of(it)),
        };
        let mut found = Vec::from_iter(own.into_iter().map(application));
        if found.is_empty() {
            found.push(Self { root: None, settings: settings_for(code, class.file) });
        }
        found
    }

    pub fn setting(&self, name: &str) -> Option<Call<'w>> {
        self.settings.iter().rfind(|it| it.name == name).copied()
    }

    /// What its modules provide under `key`.
    pub fn provided(&self, code: &Code<'_, 'w>, key: &str) -> Vec<&'w Provided> {
        let is_own = |it: &&Provided| {
            let above = modules_above(code, it.symbol);
            let mut roots = code.provided("nest application").iter().map(|it| it.symbol);
            self.root.is_none_or(|it| above.contains(&it)) || !roots.any(|it| above.contains(&it))
        };
        code.provided(key).iter().filter(is_own).collect()
    }
}

/// The paths that `RouterModule` puts before the routes of a controller.
pub(super) fn module_paths(code: &Code, controller: SymbolRef) -> Vec<String> {
    let modules = code.provided(("nest holder", controller)).iter();
    let paths = modules.flat_map(|it| code.provided(("nest module path", it.symbol)));
    let paths = Vec::from_iter(paths.map(|it| it.text.to_string()));
    if paths.is_empty() { vec![String::new()] } else { paths }
}

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    for module in written(code, "Module") {
        // A static method such as `forRoot` returns more of the same.
        let methods = code.children(module.on).into_iter().filter(|&it| code.symbol(it).is_static);
        let more = Vec::from_iter(methods.flat_map(|it| code.results(it)));
        for options in module.call.nth(0).into_iter().chain(more) {
            let held = ["imports", "controllers"].map(|key| elements_of(code, options, key));
            for class in held.into_iter().flatten().filter_map(|it| class_behind(code, it)) {
                provisions.add(("nest holder", class), module.on);
            }
        }
    }
    let is_main = code.calls().any(|it| is_start(code, &it));
    if is_main {
        provisions.add("nest main", code.module());
    }
    for call in code.calls() {
        if is_start(code, &call) && call.name == "create" {
            let root = call.nth(0).and_then(|it| class_behind(code, it));
            let provided = Provided::from(call.at);
            provisions.add(
                "nest application",
                Provided { symbol: root.unwrap_or(provided.symbol), ..provided },
            );
        } else if matches!(call.name, "setGlobalPrefix" | "enableVersioning")
            || call.name.starts_with("useGlobal")
            || is_main && call.name == "use"
        {
            provisions.add("nest setting", call.at);
        } else if matches!(call.name, "register" | "forRoutes")
            && call.receiver.is_some_and(|it| is_named(code, it, "RouterModule"))
            && let Some(entries) = call.nth(0)
        {
            provide_module_paths(code, provisions, entries);
        }
    }
}

/// Whether the file lies beside or below one that makes an application.
pub(super) fn is_in_application(code: &Code) -> bool {
    let mut mains = code.provided("nest main").iter().map(|it| code.path_of(it.symbol.file));
    mains.any(|it| code.path().is_within(&it.folder()))
}

/// Whether it is a call such as `NestFactory.create(AppModule)`.
pub(super) fn is_start(code: &Code, call: &Call) -> bool {
    call.name.starts_with("create")
        && call.receiver.is_some_and(|it| is_named(code, it, "NestFactory"))
        && is_from(code, call.callee, "@nestjs/core")
}

fn is_named(code: &Code, at: ExprRef, name: &str) -> bool {
    code.facts_of(at.0).spelled_name(at.1) == Some(name)
}

/// Reads `[{ path: "admin", module: AdminModule, children: [UsersModule] }]`.
fn provide_module_paths(code: &mut Code, provisions: &mut Provisions, entries: ExprRef) {
    let mut pending =
        Vec::from_iter(elements(code, entries).into_iter().map(|it| (it, String::new())));
    for _ in 0..MAX_ROUTER_ENTRIES {
        let Some((entry, mut path)) = pending.pop() else { break };
        if let Some(own) = code.property(entry, "path") {
            path = format!("{path}/{}", code.partial_text(own));
        }
        let module = code.property(entry, "module").unwrap_or(entry);
        if let Some(module) = class_behind(code, module) {
            let provided = Provided { text: path.as_str().into(), ..module.into() };
            provisions.add(("nest module path", module), provided);
        }
        pending
            .extend(elements_of(code, entry, "children").into_iter().map(|it| (it, path.clone())));
    }
}

/// `class`, the modules that hold it, and all that import those.
fn modules_above(code: &Code, class: SymbolRef) -> FxHashSet<SymbolRef> {
    let (mut seen, mut pending) = (FxHashSet::default(), vec![class]);
    while let Some(at) = pending.pop() {
        if seen.insert(at) {
            pending.extend(code.provided(("nest holder", at)).iter().map(|it| it.symbol));
        }
    }
    seen
}

/// The settings in the file that makes an application, and in a helper such as `configure(app)` that is
/// no nearer to another application.
fn settings_for<'w>(code: &Code<'_, 'w>, main: FileIx) -> Vec<Call<'w>> {
    let mains = Vec::from_iter(code.provided("nest application").iter().map(file_of));
    let is_own = |it: &&Provided| match file_of(it) {
        file if mains.contains(&file) => file == main,
        file => mains.is_empty() || nearest(code, file, &mains, |it| **it).contains(&&main),
    };
    code.provided("nest setting")
        .iter()
        .filter(is_own)
        .filter_map(|it| code.call(it.expr?))
        .collect()
}

fn file_of(provided: &Provided) -> FileIx {
    provided.expr.map_or(provided.symbol.file, |it| it.0)
}
