//! `@fastify/autoload`, which registers each file of a folder under the path of that folder.

use kg_model::facts::{CallableIx, Expr};
use kg_model::{FileIx, RepoPath, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, In, Mount, Output, Spot, lists};

use super::fastify::Plugin;
use super::{Router, mount, pattern_of};
use crate::script::handlers::is_from;

const HOOK_FILES: &str = "autohooks _autohooks auto_hooks .autohooks autoHooks";

pub(super) struct Loaded {
    pub plugin: Plugin,
    pub file: FileIx,
    /// The folders between the loaded one and the file.
    folders: String,
    /// Whether the file holds hooks for the plugins beside it.
    has_hooks: bool,
}

/// What `register(autoload, { dir })` loads. It is empty for any other call.
pub(super) fn plugins(code: &mut Code, call: &Call) -> Vec<Loaded> {
    let Some(root) = loaded_folder(code, call) else { return Vec::new() };
    let is_script =
        |it: &RepoPath| lists("js cjs mjs ts cts mts", it.extension().unwrap_or_default());
    let files = Vec::from_iter(code.files_in(&root).filter(|&it| is_script(code.path_of(it))));
    let paths = files.iter().map(|&it| code.path_of(it));
    let with_index = Vec::from_iter(paths.filter(|it| it.stem() == "index").map(RepoPath::folder));
    let load = |file| {
        let path = code.path_of(file);
        let (folder, has_hooks) = (path.folder(), lists(HOOK_FILES, path.stem()));
        // An index file hides the other files of its folder.
        if !has_hooks && path.stem() != "index" && with_index.contains(&folder) {
            return None;
        }
        let folders = folder.as_str()[root.as_str().len()..].to_owned();
        Some(Loaded { plugin: default_plugin(code, file)?, file, folders, has_hooks })
    };
    files.iter().copied().filter_map(load).collect()
}

pub(super) fn link(code: &mut Code, out: &mut Output, (router, at): (&Router, Spot), call: &Call) {
    enter_exports(code, out, call);
    let all = plugins(code, call);
    let Some(options) = call.nth(1).filter(|_| !all.is_empty()) else { return };
    // Fastify's command line runs the plugin that loads the others.
    out.serve(router.identity.clone());
    let given = code.property(options, "options").and_then(|it| code.property(it, "prefix"));
    let base = given.map_or_else(String::new, |it| code.partial_text(it));
    // Each of these is only ever written to turn it from its default.
    let [hides_folders, has_parameters, has_hooks, cascades] =
        ["dirNameRoutePrefix", "routeParams", "autoHooks", "cascadeHooks"]
            .map(|it| code.property(options, it).is_some());
    for loaded in &all {
        let is_above = |it: &&Loaded| match it.folders == loaded.folders {
            true => !loaded.has_hooks,
            false => cascades && loaded.folders.starts_with(&format!("{}/", it.folders)),
        };
        let hooks = all.iter().filter(|it| has_hooks && it.has_hooks).filter(is_above);
        let parent = hooks
            .max_by_key(|it| it.folders.len())
            .map_or(&router.identity, |it| &it.plugin.router);
        let mut folders = if hides_folders { String::new() } else { loaded.folders.clone() };
        if has_parameters {
            folders = folders.replace("/_", "/:");
        }
        let prefix = match exported_text(code, loaded.file, "prefixOverride") {
            _ if loaded.has_hooks || loaded.plugin.is_shared => String::new(),
            Some(whole) => whole,
            None => format!(
                "{base}/{}",
                exported_text(code, loaded.file, "autoPrefix").unwrap_or(folders)
            ),
        };
        let prefix = router.path_to(&pattern_of(&prefix));
        mount(
            code,
            out,
            Mount::new(Some(parent.clone()), loaded.plugin.router.clone(), prefix, at),
        );
    }
}

/// The plugin may be another package's, as in `export default cors`, so every file of the folder counts.
fn enter_exports(code: &mut Code, out: &mut Output, call: &Call) {
    let Some(root) = loaded_folder(code, call) else { return };
    for module in code.files_in(&root).map(SymbolRef::module_of) {
        for name in ["default", "autoConfig", "autoPrefix", "prefixOverride"] {
            let export = code.in_file(module.file, |code| code.member_of(module, name));
            export.into_iter().for_each(|it| out.entry(it));
        }
    }
}

/// The default export of the module in `import("./users.js")`.
pub(super) fn imported_plugin(code: &mut Code, given: ExprRef) -> Option<In<CallableIx>> {
    let facts = code.facts_of(given.0);
    let Expr::Instance(promise) = facts[given.1] else { return None };
    let Expr::Apply { arguments, .. } = &facts[promise] else { return None };
    let Expr::TypeOf(module) = facts[*arguments.first()?] else { return None };
    let module = code.target(In(given.0, module))?;
    let export = default_export(code, module.file)?;
    code.callable(export)
}

fn default_plugin(code: &mut Code, file: FileIx) -> Option<Plugin> {
    let export = default_export(code, file)?;
    Plugin::at(code, export)
}

fn default_export(code: &Code, file: FileIx) -> Option<ExprRef> {
    exported(code, file, "default").or(code.facts_of(file).module_value.map(|it| In(file, it)))
}

fn exported(code: &Code, file: FileIx, name: &str) -> Option<ExprRef> {
    use kg_model::facts::Meaning::{Alias, Symbol};
    let facts = code.facts_of(file);
    match facts.bindings.iter().find(|it| it.scope == facts.exports && it.name == name)?.meaning {
        Alias { target, .. } => Some(In(file, target)),
        Symbol(symbol) => code.initialiser(SymbolRef { file, symbol }),
        _ => None,
    }
}

fn exported_text(code: &mut Code, file: FileIx, name: &str) -> Option<String> {
    exported(code, file, name).map(|it| code.partial_text(it))
}

/// The folder in `{ dir: path.join(__dirname, "routes") }`. The first part is taken for the file's own folder.
fn loaded_folder(code: &mut Code, call: &Call) -> Option<RepoPath> {
    let plugin = call.nth(0)?;
    if !["@fastify/autoload", "fastify-autoload"].iter().any(|it| is_from(code, plugin, it)) {
        return None;
    }
    let dir = code.property(call.nth(1)?, "dir")?;
    let dir = code.follow(dir);
    let parts = match code.call(dir) {
        Some(join) => join
            .positional()
            .map(|it| code.text(it))
            .skip_while(Option::is_none)
            .collect::<Option<Vec<_>>>()?,
        None => vec![code.partial_text(dir).strip_prefix("{?}/")?.to_owned()],
    };
    let relative = Some(parts.join("/")).filter(|it| !it.is_empty())?;
    code.path_of(dir.0).folder().join(relative.trim_start_matches('/'))
}
