//! An answer → one bounded page of it, as text or in the JSON envelope.

mod bounds;
pub(crate) mod markdown;
mod printable;
mod tokens;

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub use bounds::Bounds;
pub(crate) use bounds::{longest_fit, on_page};
pub use printable::printable;
pub(crate) use tokens::estimate_tokens;

use crate::{Answer, Error, ErrorKind, Fields, Verdict};

const SCHEMA: &str = "kg.v1";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    #[default]
    Text,
    Json,
    #[serde(skip)]
    Markdown,
}

/// Who asks. It decides the default bounds, and how advice spells an option.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Audience {
    CommandLine,
    Server,
}

impl Audience {
    /// How this audience sets the option `name` (in snake case) to `value`.
    pub(crate) fn option(self, name: &str, value: impl std::fmt::Display) -> String {
        match self {
            Self::CommandLine => format!("--{} {value}", name.replace('_', "-")),
            Self::Server => format!("{name}={value}"),
        }
    }

    /// How this audience turns on the option `name` (in snake case).
    pub(crate) fn switch(self, name: &str) -> String {
        match self {
            Self::CommandLine => format!("--{}", name.replace('_', "-")),
            Self::Server => format!("{name}=true"),
        }
    }
}

/// One answer on its way out.
pub(crate) struct Reply<'a> {
    pub answer: &'a dyn Answer,
    pub format: Format,
    pub audience: Audience,
    /// Why the graph that answered is behind the checkout or its evidence, if it is.
    pub staleness: Option<String>,
    /// How targets were read, where that is not plain.
    pub readings: Vec<String>,
}

impl Reply<'_> {
    pub fn whole(&self) -> String {
        self.page(0..self.answer.entries())
    }

    /// The longest page within `bounds` and `budget`.
    pub fn render(&self, bounds: Bounds, budget: Option<usize>) -> Result<String, Error> {
        let window = bounds.window(self.answer.entries());
        let page = |count| self.page(window.start..window.start + count);
        let Some(budget) = budget else { return Ok(page(window.len())) };
        let count = longest_fit(window.len(), |count| estimate_tokens(&page(count)) <= budget);
        if count < window.len()
            && self.format == Format::Text
            && let Some(shorter) = self.answer.shortened()
        {
            let (staleness, readings) = (self.staleness.clone(), self.readings.clone());
            return Reply { answer: &*shorter, staleness, readings, ..*self }
                .render(bounds, Some(budget));
        }
        let reply = page(count);
        match estimate_tokens(&reply) {
            tokens if tokens <= budget => Ok(reply),
            tokens => {
                let message = format!(
                    "a budget of {budget} is too small: the headings alone take {tokens} tokens"
                );
                let advice =
                    format!("raise it, or lift it with {}", self.audience.option("budget", 0));
                Err(Error::new(ErrorKind::BadRequest, message).with_advice(advice))
            }
        }
    }

    fn page(&self, page: Range<usize>) -> String {
        let mut warnings: Vec<String> =
            self.staleness.iter().chain(&self.readings).cloned().collect();
        warnings.extend(self.answer.warnings());
        let note = self.note(&page);
        match self.format {
            Format::Text => {
                let mut text = self.answer.text(page);
                text.extend(warnings.iter().map(|warning| format!("warning: {warning}\n")));
                text.extend(note.map(|note| format!("{note}\n")));
                printable(&text).into_owned()
            }
            Format::Markdown => {
                let mut text = self.answer.markdown(page);
                let remarks = warnings.iter().map(|it| format!("warning: {it}")).chain(note);
                text.extend(remarks.map(|remark| format!("\n> {}\n", markdown::code(&remark))));
                printable(&text).into_owned()
            }
            Format::Json => {
                warnings.extend(note);
                let stale = self.staleness.is_some();
                let verdict = if stale { Verdict::Degraded } else { self.answer.verdict() };
                let next_offset = (page.end < self.answer.entries()).then_some(page.end);
                let envelope = Envelope::new(verdict, self.answer.json(page), warnings);
                let total = self.answer.total();
                let truncated = next_offset.is_some();
                Envelope { total, truncated, next_offset, ..envelope }.render()
            }
        }
    }

    /// Says which part of the answer `page` is, and how to get the rest.
    fn note(&self, page: &Range<usize>) -> Option<String> {
        let (entries, audience) = (self.answer.entries(), self.audience);
        let shown = format!("shown: {}-{} of {entries}", page.start + 1, page.end);
        Some(match (page.is_empty(), page.end < entries) {
            _ if page.len() == entries => return None,
            (true, true) => format!(
                "the budget holds none of the {} entries left; raise it, or lift it with {}",
                entries - page.end,
                audience.option("budget", 0)
            ),
            (true, false) => format!("the offset is past the last of {entries} entries"),
            (false, true) => {
                format!("{shown}; continue with {}", audience.option("offset", page.end))
            }
            (false, false) => shown,
        })
    }
}

#[derive(Serialize)]
pub(crate) struct Envelope {
    schema: &'static str,
    verdict: Verdict,
    results: Vec<Value>,
    total: usize,
    truncated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
    tokens: usize,
    warnings: Vec<String>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

impl Envelope {
    pub fn new(
        verdict: Verdict,
        Fields { results, others }: Fields,
        warnings: Vec<String>,
    ) -> Self {
        Self {
            schema: SCHEMA,
            verdict,
            total: results.len(),
            results,
            truncated: false,
            next_offset: None,
            tokens: 0,
            warnings,
            others,
        }
    }

    /// One line of JSON, whose `tokens` counts that line.
    pub fn render(mut self) -> String {
        self.tokens = estimate_tokens(&self.line());
        self.line()
    }

    fn line(&self) -> String {
        let json = serde_json::to_string(self).expect("an envelope has only string keys");
        format!("{}\n", printable(&json))
    }
}
