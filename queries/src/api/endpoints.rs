//! Whether the requests that one tree served are still served.

use kg_model::routes::{ANY_METHOD, Endpoint, Url};
use kg_resolvers::boundary::Surface;

use super::BreakKind::{Narrowed, Removed};
use super::{Break, Finding};

/// With whether there is a new endpoint.
pub(super) fn compare(base: &Surface, head: &Surface) -> (Vec<Break>, bool) {
    let mut breaks = Vec::<Break>::new();
    let contracts = |of: &Surface| {
        std::collections::HashSet::<_>::from_iter(of.endpoints.iter().map(|it| contract(of, &it.1)))
    };
    let (before, after) = (contracts(base), contracts(head));
    for (id, old) in base.endpoints.iter().filter(|it| !after.contains(&contract(base, &it.1))) {
        let key = format!("{} {}", old.method, old.pattern.shown());
        if let Some(Finding { kind, message, certain, .. }) =
            fate(base, head, old).filter(|_| breaks.iter().all(|it| it.key != key))
        {
            let (file, line) = (base.nodes[&old.declared_in].file.clone(), old.position.line);
            breaks.push(Break {
                name: key.clone(),
                key,
                kind,
                message,
                certain: certain && old.pattern.is_complete(),
                file,
                line,
                id: id.clone(),
            });
        }
    }
    (breaks, after.iter().any(|new| before.iter().all(|old| (&old.0, &old.1) != (&new.0, &new.1))))
}

fn contract(surface: &Surface, endpoint: &Endpoint) -> (String, Vec<String>, Vec<String>) {
    let guards = endpoint.middleware.iter().map(|it| surface.nodes[it].name.to_string());
    (endpoint.method.to_string(), samples(endpoint), guards.collect())
}

fn fate(base: &Surface, head: &Surface, old: &Endpoint) -> Option<Finding> {
    let urls = Vec::from_iter(samples(old).iter().map(|it| Url::parse(it)));
    let literals = |it: &Endpoint| {
        it.pattern.as_str().split('/').filter(|it| !it.is_empty() && !it.contains('{')).count()
    };
    let all = || head.endpoints.iter().map(|it| &it.1);
    let served = |it: &Endpoint| {
        urls.iter().filter(|url| it.pattern.fit(url).is_some_and(|it| it.is_sure())).count()
    };
    // A catch-all, or `/users/{id}` for `/users/me`, answers something else.
    let same_path = Vec::from_iter(all().filter(|it| {
        literals(it) >= literals(old) && (served(it) > 0 || it.pattern == old.pattern)
    }));
    let same_method =
        same_path.iter().filter(|it| it.method == old.method || it.method == ANY_METHOD);
    let Some(new) = same_method.max_by_key(|it| served(it)) else {
        let may_serve = all().any(|it| {
            !it.pattern.is_complete() && urls.iter().any(|url| it.pattern.fit(url).is_some())
        });
        return Some(match same_path.first() {
            Some(it) if old.method == ANY_METHOD => Finding::new(
                Narrowed,
                true,
                format!("now takes only some methods, such as {}", it.method),
            ),
            _ if may_serve => Finding::new(
                Removed,
                false,
                "is removed, unless a route whose path is not known serves it",
            ),
            _ => Finding::new(Removed, true, "is removed"),
        });
    };
    if new.pattern != old.pattern && served(new) < urls.len() {
        return Some(Finding::new(
            Narrowed,
            true,
            format!("now takes only {}", new.pattern.as_str()),
        ));
    }
    let guard = contract(head, new).2.into_iter().find(|it| !contract(base, old).2.contains(it))?;
    Some(Finding::new(Narrowed, false, format!("is now behind {guard}")))
}

/// A path with digits for its parameters, and one with the least and the oddest that they take.
fn samples(endpoint: &Endpoint) -> Vec<String> {
    let filled = |odd: bool| {
        let parts =
            endpoint.pattern.as_str().split_inclusive('}').map(|part| match part.split_once('{') {
                Some((start, inner)) if odd && inner.ends_with(":?}") => start.to_owned(),
                Some((start, inner)) if odd && !inner.ends_with(":int}") => format!("{start}x"),
                Some((start, _)) => format!("{start}1"),
                None => part.to_owned(),
            });
        parts.collect::<String>()
    };
    vec![filled(false), filled(true)]
}
