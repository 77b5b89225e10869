//! The texts that a URL may have.

use kg_model::facts::{Expr, ExprIx};
use kg_model::routes::{UNKNOWN, Url};
use kg_resolvers::framework::{ExprRef, In, lists};

use super::reader::{End, Frame, Reader, Value};

/// Marks the place of a parameter that has a name such as `url` or `path`.
pub(super) const URL_PARAMETER: char = '\u{1}';
/// Marks the place of any other parameter.
const PARAMETER: char = '\u{2}';
pub(super) const URL_NAMES: &str =
    "*url *Url *URL *uri *Uri *path *Path *endpoint *Endpoint route resource";
/// A URL that may have more texts than this has an unknown part instead.
const MAX_CHOICES: usize = 6;

impl Reader<'_, '_, '_> {
    /// Each text that the value may have, with marks for parameters and `{?}` for what is unknown.
    pub fn texts(&mut self, value: Value) -> Vec<String> {
        let (at, frame) = match self.follow(value) {
            End::At(value) => value,
            End::Parameter(name) if lists(URL_NAMES, name) => return vec![URL_PARAMETER.into()],
            End::Parameter(_) => return vec![PARAMETER.into()],
            End::Missing => return unknown(),
        };
        let part = |&it| (In(at.0, it), frame);
        match self.code.expr(at) {
            Expr::Text { text, .. } => vec![text.to_string()],
            Expr::Template(parts) | Expr::Operation(parts) => parts
                .iter()
                .fold(vec![String::new()], |starts, it| joined(&starts, &self.texts(part(it)))),
            Expr::Either(choices) => self.texts_of_any(choices.iter().map(part).collect()),
            Expr::Member { object, name, .. } if name == "href" => self.texts(part(object)),
            _ => self.texts_of_call(at, frame).unwrap_or_else(unknown),
        }
    }

    fn texts_of_any(&mut self, mut choices: Vec<Value>) -> Vec<String> {
        choices.retain(|&it| !matches!(self.follow(it), End::Missing));
        let all = Vec::from_iter(choices.iter().map(|&it| self.texts(it)));
        // In `isAbsolute(url) ? url : base + url`, the first choice is for other servers.
        let is_prefixed = |short: &String| {
            !short.contains("://")
                && all.iter().flatten().any(|it| it != short && it.ends_with(short))
        };
        let is_known = |it: &&String| !it.is_empty() && *it != UNKNOWN;
        let mut texts = Vec::new();
        for (choice, own) in choices.iter().zip(&all) {
            let is_name = matches!(self.code.expr(choice.0), Expr::Name { .. });
            texts.extend(
                own.iter().filter(|it| !(is_name && is_known(it) && is_prefixed(it))).cloned(),
            );
        }
        texts.sort();
        texts.dedup();
        // In `env.API ?? "http://localhost"`, the fallback says nothing of the other choice.
        let is_unknown = texts.is_empty() || texts.iter().any(|it| it == UNKNOWN);
        let is_mark = |it: &&String| it.len() == 1 && it.starts_with([URL_PARAMETER, PARAMETER]);
        match texts.iter().find(is_mark) {
            Some(mark) => vec![mark.clone()],
            None if is_unknown || texts.len() > MAX_CHOICES => unknown(),
            None => texts,
        }
    }

    fn texts_of_call(&mut self, at: ExprRef, frame: Frame) -> Option<Vec<String>> {
        let call = self.code.call(at)?;
        match call.name {
            // `new URL("./logo.svg", import.meta.url)` is a file that the bundler copies.
            "URL" if call.nth(1).is_some_and(|it| is_own_url(self.code.expr(it))) => {
                Some(Vec::new())
            }
            "URL" if let Some(base) = call.nth(1) => {
                let paths = self.texts((call.nth(0)?, frame));
                let is_remote = self.texts((base, frame)).iter().all(|it| Url::parse(it).is_remote);
                Some(joined(&if is_remote { self.texts((base, frame)) } else { unknown() }, &paths))
            }
            "URL" | "Request" | "encodeURI" | "String" => Some(self.texts((call.nth(0)?, frame))),
            "toString" | "trim" => Some(self.texts((call.receiver?, frame))),
            // `"/pets/{id}".replace("{id}", id)` and `base.replace(/\/$/, "")` keep the shape of the URL.
            "replace" => {
                let replaced = self.code.partial_text(call.nth(0)?);
                let is_cosmetic = replaced.starts_with('{') && replaced != UNKNOWN
                    || self.code.text(call.nth(1)?).is_some_and(|it| it.is_empty())
                        && replaced == UNKNOWN;
                is_cosmetic.then_some(call.receiver?).map(|it| self.texts((it, frame)))
            }
            // A function with several `return` statements.
            _ => {
                let function = self.function(call.callee, frame)?;
                let inside = Some(self.enter(function, &call, frame)?);
                let results = self.code.results_of(function).into_iter();
                Some(self.texts_of_any(results.map(|it| (it, inside)).collect()))
            }
        }
    }
}

fn is_own_url(expr: &Expr) -> bool {
    matches!(expr, Expr::Member { object: ExprIx::UNKNOWN, name, .. } if name == "url")
}

pub(super) fn unknown() -> Vec<String> {
    vec![UNKNOWN.to_owned()]
}

/// Each start followed by each end.
pub(super) fn joined(starts: &[String], ends: &[String]) -> Vec<String> {
    let has_query = |text: &str| text.replace(UNKNOWN, "").contains('?');
    if starts.iter().all(|it| has_query(it)) {
        return starts.to_vec();
    }
    let ends = if starts.len() * ends.len() > MAX_CHOICES { &unknown() } else { ends };
    starts.iter().flat_map(|start| ends.iter().map(move |end| format!("{start}{end}"))).collect()
}

/// Whether a parameter gives the end of the path, as in `/api${path}`. In `/users/${id}` it gives one
/// segment, and in `${baseUrl}/users` only the start.
pub(super) fn is_left_to_caller(url: &str) -> bool {
    let path = without_query(url);
    let Some(at) = path.rfind(URL_PARAMETER).or(path.rfind(PARAMETER)) else { return false };
    let has_words = |text: &str| text.contains(char::is_alphanumeric);
    let is_whole = !has_words(path[..at].split("://").last().unwrap_or_default());
    !has_words(&path[at..]) && (is_whole || path[at..].starts_with(URL_PARAMETER))
}

/// The different paths among `urls`, with `{?}` for each parameter and each `{name}`.
pub(super) fn finished(urls: Vec<String>) -> Vec<String> {
    let finish = |url: String| {
        let path = without_query(&url).replace([URL_PARAMETER, PARAMETER], UNKNOWN);
        let mut parts = path.split('{');
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let after = part.split_once('}').map_or(part, |it| it.1);
            text.extend([if text.ends_with(UNKNOWN) { "" } else { UNKNOWN }, after]);
        }
        text
    };
    let mut paths = Vec::from_iter(urls.into_iter().map(finish));
    paths.sort();
    paths.dedup();
    paths
}

fn without_query(url: &str) -> &str {
    let mut marks = url.match_indices(['?', '#']).map(|it| it.0);
    &url[..marks.find(|&at| !url[..at].ends_with('{')).unwrap_or(url.len())]
}
