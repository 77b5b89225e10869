//! What is wrong with a file of settings, and how to put it right.

use kg_ingest::ReadError;

/// Below this similarity, a known key is no likely meaning of a mistyped one.
const MIN_SIMILARITY: f64 = 0.75;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{place}{}: {problem}", line.map(|line| format!(":{line}")).unwrap_or_default())]
pub struct ConfigError {
    place: String,
    line: Option<usize>,
    problem: String,
    advice: String,
}

impl ConfigError {
    pub fn advice(&self) -> &str {
        &self.advice
    }

    pub(super) fn of_variable(name: String, value: &str) -> Self {
        Self {
            place: name,
            line: None,
            problem: format!("cannot be `{value}`"),
            advice: "give a whole number, or true or false, as docs/configuration.md says".into(),
        }
    }

    pub(super) fn unreadable(place: &str, cause: &ReadError) -> Self {
        Self {
            place: place.to_owned(),
            line: None,
            problem: format!("cannot be read ({cause})"),
            advice: "make it a regular text file that kg may read, or remove it".to_owned(),
        }
    }

    /// Builds the error from a TOML error. A setting that validates itself puts its advice on the
    /// last line of its message.
    pub(super) fn of(place: &str, error: &toml::de::Error, text: &str) -> Self {
        let line = error
            .span()
            .map(|span| text.bytes().take(span.start).filter(|byte| *byte == b'\n').count() + 1);
        let message = error.message().trim();
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let is_in_list = before.trim_end().ends_with('[');
        let (problem, advice) = unknown_key(message)
            .or_else(|| message.rsplit_once('\n').map(|(a, b)| (a.to_owned(), b.to_owned())))
            .unwrap_or_else(|| {
                (message.to_owned(), general_advice(message, is_in_list).to_owned())
            });
        Self { place: place.to_owned(), line, problem, advice }
    }
}

/// Parses serde's message, which reads ``unknown field `a`, expected one of `b`, `c` ``.
fn unknown_key(message: &str) -> Option<(String, String)> {
    let (key, expected) = message.strip_prefix("unknown field `")?.rsplit_once("`, expected ")?;
    let known: Vec<_> = expected.split('`').skip(1).step_by(2).collect();
    let similarity = |other: &str| strsim::jaro_winkler(&key.to_lowercase(), other);
    let nearest = known.iter().max_by(|a, b| similarity(a).total_cmp(&similarity(b)));
    let all = format!("the keys here are `{}`", known.join("`, `"));
    let advice = match nearest.filter(|nearest| similarity(nearest) >= MIN_SIMILARITY) {
        Some(nearest) => format!("did you mean `{nearest}`? {all}"),
        None => format!("{all}; move it under its [section], remove it, or upgrade kg"),
    };
    Some((format!("unknown key `{key}`"), advice))
}

fn general_advice(message: &str, is_in_list: bool) -> &'static str {
    // serde accepts a list as the values of a table, in order. So `entry = ["a"]` fails inside the
    // list, with this message.
    if message.ends_with("expected a sequence") && is_in_list {
        "this key takes a table of lists, as in { names = [\"first\", \"second\"] }"
    } else if message.ends_with("expected a sequence") {
        "write a list, as in [\"first\", \"second\"]"
    } else if message.ends_with("expected a boolean") {
        "write true or false, without quotes"
    } else if message.contains("escape") {
        "write paths with `/`, or put the text in 'single quotes'"
    } else {
        "correct that line; it is TOML, and docs/configuration.md has an example of each key"
    }
}
