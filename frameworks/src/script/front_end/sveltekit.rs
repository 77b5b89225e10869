//! SvelteKit: pages, their load functions and actions, server routes and hooks.

use kg_model::{RepoPath, SymbolRef};
use kg_resolvers::framework::{Code, Framework, Output, lists};

use super::exports::{enter_all, exported, exports_of, unwrapped};
use super::links;
use super::site::{Served, Site, export_at, folders_from, module_at};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "sveltekit",
    families: &["typescript"],
    packages: &["@sveltejs/kit"],
    link,
    ..Framework::BLANK
};

/// The files in `src` that SvelteKit finds by name.
const HOOK_FILES: &str = "hooks.* hooks/index.* hooks.server/index.* params/* instrumentation.server.* \
    service-worker/index.*";

fn link(code: &mut Code, out: &mut Output) {
    let Some(site) = Site::around(code, "@sveltejs/kit", "svelte.config", "kit.paths.base") else {
        return;
    };
    links::link(code, out, &site, "goto redirect", false);
    let (Some(path), Some(sources)) = (site.path_below(code, "src"), site.root.join("src")) else {
        return;
    };
    if lists(HOOK_FILES, path) {
        return enter_all(code, out);
    }
    let (name, stem) = (code.path().file_name(), code.path().stem());
    let folder = path.strip_prefix("routes/").and_then(|it| it.strip_suffix(name));
    let Some(path) = folder.filter(|_| name.starts_with('+')) else { return };
    enter_all(code, out);
    site.mark_application(code, out, "src");
    let hook = Vec::from_iter(export_at(code, &sources, "hooks.server", "handle"));
    let (here, file) = (code.path().folder(), code.file());
    if stem == "+server" {
        return site.method_routes(code, out, path, "fallback", &hook);
    }
    if stem == "+page.server" {
        for action in actions(code) {
            site.route(code, out, path, Served::api("POST", action.into(), hook.clone()));
        }
    }
    let kind = stem.split(['.', '@']).next().unwrap_or(stem);
    let export = if name.ends_with(".svelte") {
        for load in loads(code, &here, kind) {
            out.call(code.spot_of(code.module()), load);
        }
        Some(code.module().into())
    } else {
        // A page that only redirects needs no component.
        let is_alone = component(code, &here, "+page").is_none();
        is_alone.then(|| exported(code, file, "load")).flatten()
    };
    if let Some(export) = export.filter(|_| kind == "+page") {
        let middleware = [hook, layouts(code, &sources)].concat();
        site.route(code, out, path, Served::page(export, middleware));
    }
}

/// The functions of `export const actions = { default: …, rename: … }`.
fn actions(code: &mut Code) -> Vec<SymbolRef> {
    let export = exports_of(code, code.file()).into_iter().find(|it| it.0 == "actions");
    let Some((object, holder)) = export.and_then(|it| Some((it.1, code.target(it.1)?))) else {
        return Vec::new();
    };
    let mut actions = code.children(holder);
    actions.retain(|&it| code.symbol(it).kind.is_function());
    for (_, value) in code.entries(object) {
        let function = unwrapped(code, value).function;
        actions.push(if function == code.module() { holder } else { function });
    }
    actions
}

/// `kind` is `+page` or `+layout`.
fn loads(code: &mut Code, folder: &RepoPath, kind: &str) -> Vec<SymbolRef> {
    let stems = [format!("{kind}.server"), kind.to_owned()];
    stems.iter().filter_map(|stem| export_at(code, folder, stem, "load")).collect()
}

/// `+page.svelte`, or `+page@.svelte`, which leaves its layouts.
fn component(code: &Code, folder: &RepoPath, kind: &str) -> Option<SymbolRef> {
    let file = code.file_at(&folder.join(&format!("{kind}.svelte"))?);
    file.or_else(|| module_at(code, folder, &format!("{kind}@"))).map(SymbolRef::module_of)
}

/// The layouts around this page, outermost first. `+page@(shop).svelte` has none below `(shop)`.
fn layouts(code: &mut Code, sources: &RepoPath) -> Vec<SymbolRef> {
    let mut folders = sources.join("routes").map(|it| folders_from(code, &it)).unwrap_or_default();
    if let Some((_, last)) = code.path().stem().split_once('@') {
        folders.truncate(folders.iter().rposition(|it| it.file_name() == last).unwrap_or(0) + 1);
    }
    let layout = |folder: &RepoPath| match component(code, folder, "+layout") {
        Some(component) => vec![component],
        None => loads(code, folder, "+layout"),
    };
    folders.iter().flat_map(layout).collect()
}
