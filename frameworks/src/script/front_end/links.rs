//! Links and redirects, which request a page of the same site.

use kg_model::facts::Expr;
use kg_resolvers::framework::{Address, Call, Code, ExprRef, In, Output, Request, Spot, lists};

use super::site::Site;
use crate::script::fetch::urls_of;

/// `functions` are the framework's own functions that go to a page. `adds_base` says whether the
/// framework puts the site's prefix before an address.
pub(super) fn link(
    code: &mut Code,
    out: &mut Output,
    site: &Site,
    functions: &str,
    adds_base: bool,
) {
    let (file, mut links) = (code.file(), Vec::<(ExprRef, Spot)>::new());
    for expr in &code.facts().exprs {
        if let Expr::Keyword { name, value, position } = expr
            && lists("href to", name)
        {
            links.push((In(file, *value), code.spot_at(file, *position)));
        }
    }
    for call in code.calls() {
        if navigates(code, &call, functions) {
            // In `redirect(303, "/login")`, the status comes first.
            let address = call.positional().find(|&it| !matches!(code.expr(it), Expr::Literal(_)));
            links.extend(address.map(|it| (it, code.spot(call.at))));
        }
    }
    let base = if adds_base && !links.is_empty() { site.base(code) } else { String::new() };
    for (address, at) in links {
        let address = code
            .entry(address, "pathname")
            .or_else(|| code.entry(address, "path"))
            .unwrap_or(address);
        for url in urls_of(code, address).into_iter().filter(|it| is_local(it)) {
            let request = Request::new(Some("GET"), Address::Guess(format!("{base}{url}")), at);
            out.request(Request { server: Some(site.router()), ..request });
        }
    }
}

fn navigates(code: &mut Code, call: &Call, functions: &str) -> bool {
    let Some(receiver) = call.receiver else {
        return lists(functions, call.name) && code.target(call.callee).is_none();
    };
    let owner = code.facts().spelled_name(receiver.1).unwrap_or_default();
    match call.name {
        "push" | "replace" | "prefetch" => lists("router Router $router", owner),
        "redirect" => lists("Astro context res", owner),
        _ => false,
    }
}

/// `/logo.png` is a file and `//host/path` another site, and neither is a page.
fn is_local(url: &str) -> bool {
    const FILES: &str = "*.png *.jpg *.svg *.ico *.webp *.css *.js *.pdf *.woff2 *.webmanifest";
    url.starts_with('/') && !url.starts_with("//") && !lists(FILES, url)
}
