//! The text of a path or a URL, through the functions that Python programs build one with.

use kg_model::facts::Expr;
use kg_model::routes::UNKNOWN;
use kg_resolvers::framework::{Call, Code, ExprRef, In};

use super::origins::Caller;

/// How many expressions one text may be put together from.
const MAX_PARTS: usize = 128;

/// With `{?}` for each part that is not known.
pub(super) fn text(code: &mut Code, at: ExprRef) -> String {
    text_for(code, at, None)
}

/// As [`text`], with the arguments of one call in place of the parameters.
pub(super) fn text_for<'w>(
    code: &mut Code<'_, 'w>,
    at: ExprRef,
    caller: Option<Caller<'w>>,
) -> String {
    Reader { code, callers: Vec::from_iter(caller), budget: MAX_PARTS }.text(at)
}

/// The scheme and the host of a URL, and the rest.
pub(super) fn split_host(url: &str) -> (&str, &str) {
    let Some(host) = url.find("://").map(|it| it + 3) else { return ("", url) };
    url.split_at(url[host..].find('/').map_or(url.len(), |it| host + it))
}

/// What `urljoin` gives.
pub(super) fn joined(base: &str, url: &str) -> String {
    let (host, path) = split_host(base);
    match url {
        _ if url.contains("://") => url.to_owned(),
        _ if base.ends_with(UNKNOWN) => format!("{base}/{}", url.trim_start_matches('/')),
        _ if url.starts_with('/') && base.starts_with(UNKNOWN) => format!("{UNKNOWN}{url}"),
        _ if url.starts_with('/') => format!("{host}{url}"),
        _ => format!("{host}{}/{url}", path.rsplit_once('/').map_or("", |it| it.0)),
    }
}

struct Reader<'c, 'e, 'w> {
    code: &'c mut Code<'e, 'w>,
    /// The calls whose functions are being read, outermost first.
    callers: Vec<Caller<'w>>,
    budget: usize,
}

impl Reader<'_, '_, '_> {
    fn text(&mut self, at: ExprRef) -> String {
        let Some(budget) = self.budget.checked_sub(1) else { return UNKNOWN.to_owned() };
        self.budget = budget;
        let given = self.callers.iter().rev().find_map(|it| it.argument_for(self.code, at));
        if let Some(next) = given.or_else(|| self.code.step(at)) {
            // In `api("/users")`, the function's result is read with that argument.
            let depth = self.callers.len();
            if let Some(call) = self.code.call(at) {
                self.callers.extend(
                    self.code.target(call.callee).map(|function| Caller { function, call }),
                );
            }
            let text = self.text(next);
            self.callers.truncate(depth);
            return text;
        }
        let known = match self.code.expr(at) {
            Expr::Text { text, .. } => Some(text.to_string()),
            Expr::Template(parts) | Expr::Operation(parts) => {
                let mut parts = parts.iter().map(|&it| self.text(In(at.0, it)));
                let first = parts.next().unwrap_or_default();
                // The operator of `USER_URL % id` is not kept, but only that one follows a `%s`.
                Some(match first.contains("%s") || first.contains("%d") {
                    true => first.replace("%s", UNKNOWN).replace("%d", UNKNOWN),
                    false => parts.fold(first, |text, part| text + &part),
                })
            }
            _ => self.code.call(at).and_then(|call| self.result(&call)),
        };
        known.map_or(UNKNOWN.to_owned(), |it| it.replace(&UNKNOWN.repeat(2), UNKNOWN))
    }

    fn result(&mut self, call: &Call) -> Option<String> {
        Some(match call.name {
            "urljoin" => joined(&self.text(call.nth(0)?), &self.text(call.nth(1)?)),
            "str" => self.text(call.nth(0)?),
            "rstrip" | "removesuffix" if self.code.text(call.nth(0)?)? == "/" => {
                self.text(call.receiver?).trim_end_matches('/').to_owned()
            }
            "format" => {
                let pattern = self.text(call.receiver?);
                let parts = pattern.split('{').map(|it| it.split_once('}').map_or(it, |it| it.1));
                Vec::from_iter(parts).join(UNKNOWN)
            }
            // A setting is taken to have its default, as in `os.getenv("API", "http://api:8000")`.
            "getenv" | "get"
                if matches!(
                    &*self.code.import_path(call.callee)?,
                    "os.getenv" | "os.environ.get"
                ) =>
            {
                self.text(call.argument(1, "default")?)
            }
            "Field" => self.text(call.argument(0, "default")?),
            _ => return None,
        })
    }
}
