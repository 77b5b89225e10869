//! Nuxt: pages, server routes, layouts and middleware.

mod imports;

use kg_model::routes::ANY_METHOD;
use kg_model::{RepoPath, Role, SymbolRef};
use kg_resolvers::framework::{Code, Framework, Output, lists};

use super::exports::{enter_all, exported};
use super::links;
use super::site::{
    Served, Site, below, export_at, folders_from, module_at, without_ending, without_index,
};
use crate::notation::method_named;

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "nuxt",
    families: &["typescript"],
    packages: &["nuxt"],
    provide: imports::provide,
    link,
    bare_name: Some(imports::meaning),
    ..Framework::BLANK
};

/// The files whose exports Nuxt uses, by their paths from the sources or from the root.
const FOUND_BY_PATH: &str = "plugins/* middleware/* modules/* store/* layouts/* router.options.* \
    server/middleware/* server/plugins/* server/tasks/* server/api/* server/routes/*";

fn site(code: &Code) -> Option<Site> {
    Site::around(code, "nuxt", "nuxt.config", "app.baseURL")
}

/// The folder that holds `pages` and `components`, which since Nuxt 4 is `app`.
fn sources(code: &mut Code, site: &Site) -> RepoPath {
    let configured = site.option(code, "srcDir").and_then(|it| site.root.join(&code.text(it)?));
    let has =
        |name: &str| site.root.join(name).is_some_and(|it| code.files_in(&it).next().is_some());
    let is_new =
        ["app/pages", "app/components", "app/composables", "app/utils"].into_iter().any(has);
    configured.or(site.root.join("app").filter(|_| is_new)).unwrap_or(site.root.clone())
}

fn link(code: &mut Code, out: &mut Output) {
    let Some(site) = site(code) else { return };
    links::link(code, out, &site, "navigateTo", true);
    let sources = sources(code, &site);
    let path = below(code.path(), &sources).or(below(code.path(), &site.root));
    let Some(path) = path.filter(|_| !lists("*.test *.spec *.d", code.path().stem())) else {
        return;
    };
    if lists(FOUND_BY_PATH, path) {
        enter_all(code, out);
    }
    let server_route = path.strip_prefix("server/routes/");
    if let Some(page) = path.strip_prefix("pages/") {
        in_pages(code, out, &site, &sources, page);
    } else if let Some(route) =
        server_route.or(path.strip_prefix("server/").filter(|it| it.starts_with("api/")))
    {
        let server = code
            .path()
            .ancestors()
            .filter(|it| it.file_name() == "server" && it.is_within(&site.root))
            .last();
        let middleware = server.map(|it| all_in(code, &it, "*")).unwrap_or_default();
        // `items.get.ts` takes only that method.
        let route = without_ending(route);
        let suffix = route.rsplit_once('.').and_then(|it| Some((it.0, method_named(it.1)?)));
        let (route, method) = suffix.unwrap_or((route, ANY_METHOD));
        if let Some(export) = exported(code, code.file(), "default") {
            site.route(code, out, without_index(route), Served::api(method, export, middleware));
        }
    }
}

fn in_pages(code: &mut Code, out: &mut Output, site: &Site, sources: &RepoPath, path: &str) {
    let Some(export) = exported(code, code.file(), "default") else { return };
    enter_all(code, out);
    if code.role() != Role::Test {
        site.mark_application(code, out, ".");
    }
    // `shop.vue` only frames the pages in `shop/`, if one of those has the same address.
    if module_at(code, &code.path().folder(), &format!("{}/index", code.path().stem())).is_some() {
        return;
    }
    let settings = code.calls().find(|it| it.name == "definePageMeta").and_then(|it| it.nth(0));
    let mut setting = |key| settings.and_then(|it| code.entry(it, key)).map(|it| code.texts(it));
    let (named, layouts) = (setting("middleware"), setting("layout"));
    let mut stems = Vec::from_iter(named.iter().flatten().map(|it| format!("middleware/{it}")));
    stems.push("app".to_owned());
    stems
        .extend(layouts.unwrap_or(vec!["default".into()]).iter().map(|it| format!("layouts/{it}")));
    let mut middleware = all_in(code, sources, "*.global");
    middleware.extend(stems.iter().filter_map(|it| export_at(code, sources, it, "default")));
    let folders = sources.join("pages").map(|it| folders_from(code, &it)).unwrap_or_default();
    let frames =
        folders.iter().skip(1).filter_map(|it| module_at(code, &it.folder(), it.file_name()));
    middleware.extend(frames.map(SymbolRef::module_of));
    // Nuxt 2 writes `[id]` as `_id`.
    let segments = without_ending(path).split('/').filter(|&it| it != "index").map(|segment| {
        match segment.strip_prefix('_') {
            Some("") => "[...path]".to_owned(),
            Some(name) => format!("[{name}]"),
            None => segment.trim_end_matches(".client").trim_end_matches(".server").to_owned(),
        }
    });
    site.route(code, out, &Vec::from_iter(segments).join("/"), Served::page(export, middleware));
}

/// The middleware of `folder` whose file names, without the extension, fit `names`.
fn all_in(code: &mut Code, folder: &RepoPath, names: &str) -> Vec<SymbolRef> {
    let files = folder.join("middleware").into_iter().flat_map(|it| code.files_in(&it));
    let files = Vec::from_iter(files.filter(|&it| lists(names, code.path_of(it).stem())));
    files.into_iter().filter_map(|it| Some(exported(code, it, "default")?.function)).collect()
}
