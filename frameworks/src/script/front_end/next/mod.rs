//! Next.js: the `pages` router, the `app` router, and the files that it finds by name.

mod middleware;

use kg_model::routes::ANY_METHOD;
use kg_model::{ReferenceKind, RepoPath, Role};
use kg_resolvers::framework::{Code, Framework, Output, lists};

use super::exports::{enter, enter_all, exported};
use super::links;
use super::site::{Served, Site, export_at, folders_from, without_index};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "next",
    families: &["typescript"],
    packages: &["next"],
    link,
    ..Framework::BLANK
};

/// The exports that Next.js calls in order to render a page.
const LOADERS: &str = "getServerSideProps getStaticProps getStaticPaths generateMetadata \
    generateViewport generateStaticParams metadata viewport";
/// The other exports that it reads from a page or a route.
const SETTINGS: &str = "config dynamic dynamicParams revalidate fetchCache runtime preferredRegion \
    maxDuration experimental_ppr reportWebVitals unstable_instant";
/// The files of `app` that are no routes.
const APP_FILES: &str = "layout template default loading error global-error not-found \
    global-not-found forbidden unauthorized head icon* apple-icon* opengraph-image* twitter-image*";
/// The files beside `app` and `pages`.
const HOOK_FILES: &str = "middleware proxy instrumentation instrumentation-client mdx-components";

fn link(code: &mut Code, out: &mut Output) {
    let Some(site) = Site::around(code, "next", "next.config", "basePath") else { return };
    links::link(code, out, &site, "redirect permanentRedirect", true);
    for sources in ["src", "."] {
        let (Some(path), Some(top)) = (site.path_below(code, sources), site.root.join(sources))
        else {
            continue;
        };
        let Some(path) = without_extension(code, &site, path) else { return };
        match path.split_once('/') {
            Some(("pages", path)) => in_pages(code, out, &site, &top, path),
            Some(("app", path)) => in_app(code, out, &site, &top, path),
            // The request configuration of next-intl.
            Some(("i18n", "request")) => return enter_all(code, out),
            None if lists(HOOK_FILES, path) => return enter_all(code, out),
            _ => continue,
        }
        if path.starts_with("pages/") || lists("*/page */route", path) {
            site.mark_application(code, out, sources);
        }
        return;
    }
}

/// `None` for a file that is no page, such as a test, or one that `pageExtensions` leaves out.
fn without_extension<'p>(code: &mut Code, site: &Site, path: &'p str) -> Option<&'p str> {
    let is_test = code.role() == Role::Test && lists("*.test *.spec", code.path().stem());
    if is_test || path.ends_with(".d.ts") {
        return None;
    }
    let may_be_page = path.starts_with("pages/") || path.starts_with("app/") || !path.contains('/');
    let option = may_be_page.then(|| site.option(code, "pageExtensions")).flatten();
    let extensions = option.map(|it| code.texts(it)).unwrap_or_default();
    if extensions.is_empty() {
        return Some(path.rsplit_once('.')?.0);
    }
    let stems =
        extensions.iter().filter_map(|it| path.strip_suffix(it.as_str())?.strip_suffix('.'));
    stems.min_by_key(|it| it.len())
}

fn in_pages(code: &mut Code, out: &mut Output, site: &Site, top: &RepoPath, path: &str) {
    enter_page(code, out);
    let Some(export) = exported(code, code.file(), "default") else { return };
    if lists("_app _document _error 404 500", path) {
        return;
    }
    let path = without_index(path);
    let mut middleware = Vec::from_iter(middleware::before(code, top, path));
    if path.split('/').next() == Some("api") {
        return site.route(code, out, path, Served::api(ANY_METHOD, export, middleware));
    }
    middleware.extend(
        ["pages/_document", "pages/_app"]
            .iter()
            .filter_map(|it| export_at(code, top, it, "default")),
    );
    site.route(code, out, path, Served::page(export, middleware));
}

fn in_app(code: &mut Code, out: &mut Output, site: &Site, top: &RepoPath, path: &str) {
    let (folder, stem) = path.rsplit_once('/').unwrap_or(("", path));
    if folder.split('/').any(|it| it.starts_with('_')) {
        return;
    }
    // A slot such as `@modal`, and an interception such as `(.)photo`, show within another route.
    let is_route = !folder.split('/').any(|it| it.starts_with('@') || it.starts_with("(."));
    let folder = &folder.replace("%5F", "_");
    let generated = match stem {
        "sitemap" => "sitemap.xml",
        "robots" if folder.is_empty() => "robots.txt",
        "manifest" if folder.is_empty() => "manifest.webmanifest",
        _ => "",
    };
    match stem {
        "route" => {
            enter(code, out, SETTINGS);
            enter(code, out, LOADERS);
            let middleware = Vec::from_iter(middleware::before(code, top, folder));
            site.method_routes(code, out, folder, "", &middleware);
        }
        "page" => {
            enter_page(code, out);
            let export = exported(code, code.file(), "default").filter(|_| is_route);
            let mut middleware = Vec::from_iter(middleware::before(code, top, folder));
            for above in top.join("app").map(|it| folders_from(code, &it)).unwrap_or_default() {
                middleware.extend(
                    ["layout", "template"]
                        .iter()
                        .filter_map(|it| export_at(code, &above, it, "default")),
                );
            }
            if let Some(export) = export {
                site.route(code, out, folder, Served::page(export, middleware));
            }
        }
        _ if !generated.is_empty() => {
            enter_all(code, out);
            if let Some(export) = exported(code, code.file(), "default") {
                let path = format!("{folder}/{generated}");
                site.route(code, out, &path, Served::api("GET", export, Vec::new()));
            }
        }
        _ if lists(APP_FILES, stem) => {
            enter_all(code, out);
            enter_page(code, out);
        }
        _ => {}
    }
}

/// Makes entries of what Next.js reads from a page or a layout, and lets the component depend on the
/// functions that supply it.
fn enter_page(code: &mut Code, out: &mut Output) {
    enter(code, out, SETTINGS);
    let mut loaders = enter(code, out, LOADERS);
    let Some(&page) = enter(code, out, "default").first() else { return };
    // `Page.getLayout = (page) => …`
    loaders
        .extend(["getInitialProps", "getLayout"].iter().filter_map(|it| code.member_of(page, it)));
    // A component that several pages export must not depend on the loaders of each.
    for loader in loaders.into_iter().filter(|it| page.file == code.file() && *it != page) {
        if code.symbol(loader).kind.is_function() {
            out.call(code.spot_of(page), loader);
        } else {
            out.reference(code.spot_of(page), loader, ReferenceKind::Read);
        }
    }
}
