//! Reads the paths of routes, and the URLs of requests, as Spring spells them.

use kg_model::facts::Expr;
use kg_model::routes::UNKNOWN;
use kg_resolvers::framework::{Code, ExprRef, In, lists};

use crate::jvm::annotations;
use crate::notation::{from_braces, method_named, split_at_closing};

/// How many calls of a builder are followed.
const MAX_BUILDER_STEPS: usize = 24;

/// Also turns the wildcards `*` and `**` into parameters.
pub(super) fn route_path(path: &str) -> String {
    let path = from_braces(path);
    let segments = path.split('/').map(|segment| match segment {
        "**" => "{path:*}".to_owned(),
        _ if segment.contains('{') => segment.to_owned(),
        _ => segment.replacen('*', "{name}", 1),
    });
    Vec::from_iter(segments).join("/")
}

/// For `HttpMethod.GET`, `RequestMethod.GET` and `"GET"`.
pub(super) fn http_method(code: &mut Code, given: ExprRef) -> Option<&'static str> {
    match code.text(given) {
        Some(text) => method_named(&text),
        None => method_named(annotations::constant_name(code, given)?),
    }
}

/// Makes each `{id}` of a URI template an unknown part.
pub(super) fn without_variables(template: &str) -> String {
    let (mut url, mut rest) = (String::new(), template);
    while let Some((before, after)) = rest.split_once('{') {
        url.extend([before, UNKNOWN]);
        rest = split_at_closing(after, '{', '}').1;
    }
    url + rest
}

/// The text of a string, of a `URI`, or of what a `UriBuilder` is given.
pub(super) fn text(code: &mut Code, mut given: ExprRef) -> String {
    let (mut added, mut is_in_lambda) = (String::new(), false);
    for _ in 0..MAX_BUILDER_STEPS {
        given = code.follow(given);
        if let &Expr::Function(lambda) = code.expr(given)
            && let [result] = code.results_of(In(given.0, lambda))[..]
        {
            (given, is_in_lambda) = (result, true);
            continue;
        }
        // The builder that a client hands to a lambda stands for the client's own base.
        if is_in_lambda && !added.is_empty() && matches!(code.expr(given), Expr::Name { .. }) {
            return added;
        }
        let Some(call) = code.call(given) else { break };
        let next = match call.name {
            "format" | "formatted" => {
                let is_static = call.receiver.is_none_or(|it| code.text(it).is_none());
                let Some(format) = (if is_static { call.nth(0) } else { call.receiver }) else {
                    break;
                };
                return code.partial_text(format).replace("%s", UNKNOWN).replace("%d", UNKNOWN)
                    + &added;
            }
            "path" | "pathSegment" => {
                let slash = if call.name == "path" { "" } else { "/" };
                let parts = call.positional().map(|it| [slash, &code.partial_text(it)].concat());
                added = parts.collect::<String>() + &added;
                call.receiver
            }
            name if lists("URI create fromPath fromUri fromUriString fromHttpUrl", name) => {
                call.nth(0)
            }
            name if lists("build* query* encode expand toUri toUriString toString", name) => {
                call.receiver
            }
            _ => None,
        };
        let Some(next) = next else { break };
        given = next;
    }
    code.partial_text(given) + &added
}
