//! The best hits of each of some ranked queries, whatever they are hits of.

use std::ops::Range;

use kg_reply::listing::clipped;
use kg_reply::{Answer, Coverage, Outcome, Typed, on_page, record};
use kg_search::ranked::QueryReport;
use schemars::JsonSchema;
use serde::Serialize;

use super::{prose, symbols};

/// Under this share of the query's words, even the best hit is weak.
pub(super) const MIN_COVERAGE: f32 = 0.5;
const MAX_ECHOED_CHARS: usize = 60;

pub(super) struct Top {
    /// How the hits were ranked, such as `lexical`.
    pub method: &'static str,
    pub queries: Vec<Asked>,
    pub coverage: Coverage,
}

pub(super) struct Asked {
    pub query: String,
    pub hits: Vec<Hit>,
    /// Why the hits are not to be trusted.
    pub doubts: Vec<String>,
}

pub(super) struct Hit {
    pub text: String,
    score: f64,
    found: Found,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub(super) enum Found {
    Symbol(symbols::FoundSymbol),
    Section(prose::FoundSection),
    Commit(prose::FoundCommit),
}

#[derive(Serialize, JsonSchema)]
struct Scored<'a> {
    #[serde(flatten)]
    found: &'a Found,
    score: f64,
    /// The position of the query that found it.
    query: usize,
}

impl Asked {
    fn found(&self) -> kg_reply::Found {
        kg_reply::Found::sure_if(!self.hits.is_empty() && self.doubts.is_empty())
            .or_leads(!self.hits.is_empty())
    }
}

impl Hit {
    pub fn new(text: String, score: f32, found: Found) -> Self {
        Self { text, score: (f64::from(score) * 1e3).round() / 1e3, found }
    }
}

/// What a reader must know of how the words of a query were taken.
pub(crate) fn doubts(reading: &QueryReport, is_weak: bool, is_undecided: bool) -> Vec<String> {
    let echo = |word: &str| format!("`{}`", clipped(word, MAX_ECHOED_CHARS));
    let corrected = reading
        .corrected
        .iter()
        .map(|(typed, near)| format!("{} was read as {}", echo(typed), echo(near)));
    let mut doubts: Vec<_> = corrected.collect();
    if is_weak {
        let unknown: Vec<_> = reading.unknown.iter().map(|word| echo(word)).collect();
        doubts.push(match unknown.is_empty() {
            true => "weak: no hit has most of the query".into(),
            false => format!("weak: nothing has {}", kg_reply::listing::some_of(&unknown, 3)),
        });
    } else if is_undecided {
        doubts.push("several files fit about equally".into());
    }
    doubts
}

impl Top {
    fn on_page(&self, page: Range<usize>) -> impl Iterator<Item = (&Asked, &[Hit])> {
        let (mut before, is_last_page) = (0, page.end == self.entries());
        self.queries.iter().filter_map(move |asked| {
            let hits = on_page(&asked.hits, before, &page);
            let starts_here = page.contains(&before) || is_last_page && before == page.end;
            before += asked.hits.len();
            (!hits.is_empty() || starts_here).then_some((asked, hits))
        })
    }
}

impl Answer for Top {
    fn entries(&self) -> usize {
        self.queries.iter().map(|asked| asked.hits.len()).sum()
    }

    /// That of the query that fared best.
    fn outcome(&self) -> Outcome {
        self.queries
            .iter()
            .map(Asked::found)
            .max()
            .unwrap_or(kg_reply::Found::Nothing)
            .within(self.coverage.clone())
    }

    fn text(&self, page: Range<usize>) -> String {
        let mut text = String::new();
        for (asked, hits) in self.on_page(page) {
            text += &format!("{} search", self.method);
            if self.queries.len() > 1 {
                text += &format!(
                    " for `{}`",
                    clipped(&asked.query, MAX_ECHOED_CHARS).replace('\n', " ")
                );
            }
            match asked.hits.is_empty() {
                true => text += ": nothing found",
                false => text.extend(asked.doubts.iter().map(|doubt| format!("; {doubt}"))),
            }
            text.push('\n');
            text.extend(hits.iter().map(|hit| format!("{}\n", hit.text)));
        }
        text
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        let (mut results, mut before) = (Vec::new(), 0);
        for (position, asked) in self.queries.iter().enumerate() {
            let scored = on_page(&asked.hits, before, &page).iter();
            results.extend(scored.map(|hit| Scored {
                found: &hit.found,
                score: hit.score,
                query: position,
            }));
            before += asked.hits.len();
        }
        let queries = self
            .queries
            .iter()
            .map(|it| record! { verdict: it.found().within(self.coverage.clone()).verdict(), doubts: &it.doubts });
        record! { results: results, mode: self.method, queries: Vec::from_iter(queries) }
    }
}
