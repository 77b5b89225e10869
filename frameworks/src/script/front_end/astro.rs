//! Astro: pages, endpoints and middleware.

use kg_resolvers::framework::{Code, Framework, Output, lists};

use super::exports::{enter, enter_all};
use super::links;
use super::site::{Served, Site, export_at, without_ending};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "astro",
    families: &["typescript"],
    packages: &["astro"],
    link,
    ..Framework::BLANK
};

/// The files in `src` that Astro finds by name.
const HOOK_FILES: &str =
    "middleware.* middleware/index.* actions.* actions/index.* content/config.*";

fn link(code: &mut Code, out: &mut Output) {
    let is_component = code.path().extension() == Some("astro");
    if is_component {
        // The compiler takes the type of `Astro.props` from a type with this name.
        code.symbols().filter(|&it| code.symbol(it).name == "Props").for_each(|it| out.entry(it));
    }
    let Some(site) = Site::around(code, "astro", "astro.config", "base") else { return };
    links::link(code, out, &site, "redirect navigate", false);
    let (Some(path), Some(sources)) = (site.path_below(code, "src"), site.root.join("src")) else {
        return;
    };
    if lists(HOOK_FILES, path) {
        return enter_all(code, out);
    }
    let is_public = |path: &&str| !path.split('/').any(|it| it.starts_with('_'));
    let Some(path) = path.strip_prefix("pages/").filter(is_public).map(without_ending) else {
        return;
    };
    site.mark_application(code, out, "src");
    enter(code, out, "prerender partial");
    let loaders = enter(code, out, "getStaticPaths");
    let mut stems = ["middleware", "middleware/index"].into_iter();
    let middleware =
        Vec::from_iter(stems.find_map(|it| export_at(code, &sources, it, "onRequest")));
    if !is_component {
        site.method_routes(code, out, path, "ALL", &middleware);
    } else if !lists("404 500", path) {
        loaders.into_iter().for_each(|it| out.call(code.spot_of(code.module()), it));
        site.route(code, out, path, Served::page(code.module().into(), middleware));
    }
}
