//! The paths of routes, and how well a URL fits one.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

/// Stands for a part of a path or a URL that could not be worked out.
pub const UNKNOWN: &str = "{?}";

/// A path or a URL with more segments fits nothing.
const MAX_SEGMENTS: usize = 64;

/// A route's path, in one notation for all frameworks.
///
/// | part | fits |
/// |---|---|
/// | `{id}` | one segment, or a part of one, as in `{id}.json` |
/// | `{id:int}` | digits |
/// | `{page:?}` | one segment or none |
/// | `{rest:*}` | any number of segments |
/// | `{?}` | anything, though never surely |
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct PathPattern(String);

/// What a request asks for. Its text may have [`UNKNOWN`] parts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Url {
    /// Whether it starts with something unknown, which may be a host and any number of segments.
    has_unknown_base: bool,
    segments: Vec<String>,
    ends_in_slash: bool,
    /// Whether it names a host other than this machine.
    pub is_remote: bool,
}

/// How well a URL fits a pattern. The greater fit is the better one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fit {
    /// How many unknown parts had to be assumed to be the right text.
    guesses: Reverse<u8>,
    /// How many segments are spelled the same in both.
    literals: u8,
    /// Whether an unknown base had to stand for segments.
    is_under_base: Reverse<bool>,
    /// How many segments a `{rest:*}` took.
    swallowed: Reverse<u8>,
    /// How many segments met a constraint, such as `int` or `.json`.
    constrained: u8,
    ends_alike: bool,
}

impl PathPattern {
    /// Joins the parts with one slash each. The last part that is not empty decides whether the path
    /// ends in a slash.
    pub fn joined<'a>(parts: impl IntoIterator<Item = &'a str>) -> Self {
        let (mut path, mut ends_in_slash) = (String::new(), false);
        for part in parts.into_iter().filter(|part| !part.is_empty()) {
            segments(part).for_each(|segment| path.extend(["/", segment]));
            ends_in_slash = part.ends_with('/');
        }
        if ends_in_slash || path.is_empty() {
            path.push('/');
        }
        Self(path)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// With every parameter as `{name}`.
    pub fn shown(&self) -> String {
        self.0.replace(":int}", "}").replace(":*}", "}").replace(":?}", "}")
    }

    /// Whether all of the path could be worked out.
    pub fn is_complete(&self) -> bool {
        !self.0.contains(UNKNOWN)
    }

    /// A URL that fits surely has this among its [`Url::literals`].
    pub fn last_literal(&self) -> Option<&str> {
        segments(&self.0).rfind(|segment| !segment.contains('{'))
    }

    pub fn fit(&self, url: &Url) -> Option<Fit> {
        let (wanted, given) = (Vec::from_iter(segments(&self.0)), &url.segments);
        if wanted.len().max(given.len()) > MAX_SEGMENTS {
            return None;
        }
        // `best[n]` is the best fit of the pattern so far to the URL's first `n` segments.
        let mut best = vec![None; given.len() + 1];
        best[0] = Some(Fit::default());
        for segment in wanted {
            let mut next = vec![None; best.len()];
            for (taken, fit) in best.iter().enumerate().filter_map(|(n, it)| Some((n, (*it)?))) {
                let mut offer = |more: usize, fit| next[taken + more] = next[taken + more].max(fit);
                let left = given.len() - taken;
                if taken == 0 && url.has_unknown_base {
                    offer(0, Some(Fit { is_under_base: Reverse(true), ..fit }));
                }
                if segment == UNKNOWN {
                    (0..=left).for_each(|more| offer(more, Some(fit.guessing())));
                } else if segment.ends_with(":*}") {
                    (0..=left).for_each(|more| offer(more, Some(fit.swallowing(more))));
                } else {
                    offer(0, Some(fit).filter(|_| segment.ends_with(":?}")));
                    if left > 0 {
                        offer(1, fit.taking(segment, &given[taken], left == 1));
                    }
                }
            }
            best = next;
        }
        let fit = Fit { ends_alike: self.0.ends_with('/') == url.ends_in_slash, ..best.pop()?? };
        // With no segment in common, a catch-all or an unknown base would fit everything.
        let is_vague = fit.literals == 0 && (fit.is_under_base.0 || fit.swallowed.0 > 1);
        Some(if is_vague { fit.guessing() } else { fit })
    }
}

impl Url {
    pub fn parse(text: &str) -> Self {
        // The `?` of an unknown part starts no query.
        let hidden = text.replace(UNKNOWN, "{\0}");
        let text = hidden.split(['?', '#']).next().unwrap_or_default().replace("{\0}", UNKNOWN);
        let (host, mut path) = match text.split_once("://") {
            Some((_, rest)) => rest.split_at(rest.find('/').unwrap_or(rest.len())),
            None => ("", text.as_str()),
        };
        let has_unknown_base = path.starts_with(UNKNOWN) || host.ends_with(UNKNOWN);
        while let Some(rest) = path.strip_prefix(UNKNOWN) {
            path = rest;
        }
        let host = host.split(':').next().unwrap_or_default();
        // A name without a dot is this machine, a test server, or a service of the same deployment.
        let is_remote = host.contains('.') && !["127.0.0.1", "0.0.0.0"].contains(&host);
        let segments = segments(path).map(str::to_owned).collect();
        Self { has_unknown_base, segments, ends_in_slash: path.ends_with('/'), is_remote }
    }

    /// The text that each segment is known to start with.
    pub fn literals(&self) -> impl Iterator<Item = &str> {
        self.segments.iter().map(|it| around_braces(it).map_or(it.as_str(), |(start, _)| start))
    }

    /// Whether nothing is known of its path.
    pub fn is_unknown(&self) -> bool {
        self.has_unknown_base && self.literals().all(str::is_empty)
    }

    /// Its path, without host and query.
    pub fn path(&self) -> String {
        let base = if self.has_unknown_base { UNKNOWN } else { "" };
        let end = if self.ends_in_slash && !self.segments.is_empty() { "/" } else { "" };
        format!("{base}/{}{end}", self.segments.join("/"))
    }
}

impl Fit {
    pub fn is_sure(self) -> bool {
        self.guesses.0 == 0
    }

    fn guessing(self) -> Self {
        Self { guesses: Reverse(self.guesses.0 + 1), ..self }
    }

    fn swallowing(self, segments: usize) -> Self {
        Self { swallowed: Reverse(self.swallowed.0.saturating_add(segments as u8 + 1)), ..self }
    }

    fn taking(self, wanted: &str, given: &str, is_last: bool) -> Option<Self> {
        let literal = Self { literals: self.literals + 1, ..self };
        let constrained = Self { constrained: self.constrained + 1, ..self };
        let has_ends = |text: &str, (start, end): (&str, &str)| {
            text.strip_prefix(start)
                .and_then(|it| it.strip_suffix(end))
                .is_some_and(|it| !it.is_empty())
        };
        match (around_braces(wanted), around_braces(given)) {
            (None, None) => (wanted == given).then_some(literal),
            // In `/users${query}`, the unknown part is most likely no part of the path.
            (None, Some((start, ""))) if is_last && start == wanted => Some(literal),
            (None, Some(ends)) => has_ends(wanted, ends).then(|| self.guessing()),
            (Some(ends), None) if wanted.contains(UNKNOWN) => {
                has_ends(given, ends).then(|| self.guessing())
            }
            (Some(("", "")), None) if wanted.ends_with(":int}") => {
                given.bytes().all(|it| it.is_ascii_digit()).then_some(constrained)
            }
            (Some(("", "")), _) => Some(self),
            (Some(ends), None) => has_ends(given, ends).then_some(constrained),
            (Some(ends), Some(given)) if ends == given => Some(constrained),
            (Some(_), Some(given)) => (given == ("", "")).then(|| self.guessing()),
        }
    }
}

fn segments(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split('/').filter(|segment| !segment.is_empty())
}

/// The text before the first `{` and after the last `}`.
fn around_braces(segment: &str) -> Option<(&str, &str)> {
    let (start, rest) = segment.split_once('{')?;
    Some((start, rest.rsplit_once('}')?.1))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fit(pattern: &str, url: &str) -> Option<Fit> {
        PathPattern::joined([pattern]).fit(&Url::parse(url))
    }

    #[test]
    fn parts_are_joined_by_one_slash() {
        let joined = |parts: &[&str]| PathPattern::joined(parts.iter().copied()).shown();
        assert_eq!(joined(&["api/", "/users", "{id:int}/", ""]), "/api/users/{id}/");
        assert_eq!(joined(&["/api/", "users"]), "/api/users");
        assert_eq!(joined(&["", ""]), "/");
    }

    #[test]
    fn a_url_fits_surely_possibly_or_not_at_all() {
        for (pattern, url, is_sure) in [
            ("/users/{id}", "/users/7?full=1", Some(true)),
            ("/users/{id}", "http://localhost:8000/users/{?}", Some(true)),
            ("/users/{id:int}", "/users/me", None),
            ("/users/me", "/users/{?}", Some(false)),
            ("/users", "/users{?}", Some(true)),
            ("/users", "/users/7", None),
            ("/users/{page:?}", "/users", Some(true)),
            ("/api/users", "{?}/users", Some(true)),
            ("/api/users", "/users", None),
            ("/files/{path:*}", "/files/a/b", Some(true)),
            ("/{path:*}", "/anything", Some(false)),
            ("/feed/{id}.json", "/feed/7.json", Some(true)),
            ("/feed/{id}.json", "/feed/7.xml", None),
            ("{?}/users", "/api/users", Some(false)),
        ] {
            assert_eq!(fit(pattern, url).map(Fit::is_sure), is_sure, "{url} on {pattern}");
        }
    }

    #[test]
    fn the_more_exact_pattern_wins() {
        for (url, better, worse) in [
            ("/users/me", "/users/me", "/users/{id}"),
            ("/users/{?}", "/users/{id}", "/users/me"),
            ("/users/7", "/users/{id:int}", "/users/{name}"),
            ("/users/7", "/users/{id}", "/users/{rest:*}"),
            ("{?}/users", "/users", "/admin/users"),
            ("/users/", "/users/", "/users"),
        ] {
            assert!(fit(better, url) > fit(worse, url) && fit(worse, url).is_some(), "{url}");
        }
    }

    #[test]
    fn only_a_named_host_is_remote() {
        assert!(Url::parse("https://example.com/users").is_remote);
        assert!(!Url::parse("http://127.0.0.1:80/users").is_remote);
        assert!(!Url::parse("/login?next=https://example.com").is_remote);
    }
}
