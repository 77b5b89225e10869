//! gorilla/mux, which states a route as a chain in any order: `r.Path("/a").HandlerFunc(f).Methods("GET")`.

use kg_model::routes::ANY_METHOD;
use kg_resolvers::framework::{Call, Code, ExprRef, Identity, Mount, Output, lists};
use rustc_hash::FxHashMap;

use super::routes::{REST, Registration, Site};
use crate::go::text::Reader;
use crate::locals::{self, MAX_STEPS};
use crate::notation::from_braces;

const MATCHERS: &str = "Path PathPrefix Methods Host Schemes Headers Queries Name NewRoute";

pub(super) fn link<'w>(
    code: &mut Code<'_, 'w>,
    site: &Site<'w>,
    chained: &FxHashMap<ExprRef, Call<'w>>,
    out: &mut Output,
) -> Vec<Mount> {
    let mut mounts = Vec::new();
    let is_group = site.call.name == "Subrouter";
    let mut chain = matchers_before(code, site.call);
    let after = std::iter::successors(Some(site.call), |it| {
        chained.get(&it.at).copied().filter(|_| !is_group)
    });
    chain.extend(after);
    let read = |code: &mut Code, reader: &mut Reader| registration(code, reader, &chain);
    for mut found in Reader::default().for_each_row(code, read) {
        if is_group {
            mounts.push(site.mount(
                Identity::Made(site.call.at),
                found.path.trim_end_matches(REST).trim_end_matches('/'),
                Vec::new(),
            ));
            continue;
        }
        if found.methods.is_empty() {
            // In `get := r.Methods("GET").Subrouter()`, the routes below have those methods.
            let group = match site.router.identity {
                Identity::Made(at) => code.call(at),
                _ => None,
            };
            let above = group.map(|it| matchers_before(code, it)).unwrap_or_default();
            found.methods = registration(code, &mut Reader::default(), &above).methods;
        }
        if found.methods.is_empty() {
            found.methods.push(ANY_METHOD.to_owned());
        }
        mounts.extend(site.register(code, found, out));
    }
    mounts
}

fn matchers_before<'w>(code: &mut Code<'_, 'w>, call: Call<'w>) -> Vec<Call<'w>> {
    let before = |call: &Call<'w>| {
        let origin = locals::trail(code, call.receiver?).pop()?;
        code.call(origin).filter(|it| lists(MATCHERS, it.name))
    };
    let mut chain =
        Vec::from_iter(std::iter::successors(Some(call), before).skip(1).take(MAX_STEPS));
    chain.reverse();
    chain
}

fn registration(code: &mut Code, reader: &mut Reader, chain: &[Call]) -> Registration {
    let (methods, path, name, handler, middleware) = Default::default();
    let mut found = Registration { methods, path, name, handler, middleware };
    for call in chain {
        let Some(first) = call.nth(0) else { continue };
        match call.name {
            "Methods" => {
                found.methods = call.positional().map(|it| reader.text(code, it)).collect()
            }
            "Name" => found.name = reader.text(code, first),
            "Handler" | "HandlerFunc" => found.handler = Some(reader.cell(code, first)),
            "Path" | "PathPrefix" | "Handle" | "HandleFunc" => {
                let path = from_braces(&reader.text(code, first));
                found.path = found.path.trim_end_matches(REST).to_owned() + &path;
                if call.name == "PathPrefix" {
                    found.path = format!("{}/{REST}", found.path.trim_end_matches('/'));
                }
                found.handler = call.nth(1).map(|it| reader.cell(code, it)).or(found.handler);
            }
            _ => {}
        }
    }
    found
}
