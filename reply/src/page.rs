//! Fits an answer into its bounds, and adds the verdict, the warnings and how to continue.

use std::ops::Range;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    Answer, Audience, Bounds, Coverage, Envelope, Error, ErrorKind, Found, Outcome,
    estimate_tokens, longest_fit, markdown, printable,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    #[default]
    Text,
    Json,
    Mermaid,
    Dot,
    #[serde(skip)]
    Markdown,
}

/// The whole of a report that does not come from the graph.
pub fn show(answer: &dyn Answer, format: Format) -> Result<String, Error> {
    Reply::plain(answer, format, Audience::CommandLine).whole()
}

/// A reply, and the entries that it holds.
pub struct Page {
    pub text: String,
    pub entries: Range<usize>,
}

/// An answer with everything that is needed to render it.
pub struct Reply<'a> {
    pub answer: &'a dyn Answer,
    pub format: Format,
    pub audience: Audience,
    /// Why the graph that answered is behind the checkout or its evidence, if it is.
    pub staleness: Option<String>,
    /// Notes on how targets were interpreted, where that is not obvious.
    pub readings: Vec<String>,
    /// Names the files with invalid bytes that could have changed the answer.
    pub invalid_text: Option<String>,
}

impl<'a> Reply<'a> {
    /// For an answer that does not come from a snapshot, and so needs no warnings about one.
    pub fn plain(answer: &'a dyn Answer, format: Format, audience: Audience) -> Self {
        Self { answer, format, audience, staleness: None, readings: Vec::new(), invalid_text: None }
    }

    pub fn whole(&self) -> Result<String, Error> {
        Ok(self.render(Bounds::default(), None)?.text)
    }

    /// The longest page within `bounds` and `budget`.
    pub fn render(&self, bounds: Bounds, budget: Option<usize>) -> Result<Page, Error> {
        let window = bounds.window(self.answer.entries());
        if matches!(self.format, Format::Mermaid | Format::Dot)
            && self.answer.picture(window.clone()).is_none()
        {
            return Err(Error::new(ErrorKind::BadRequest, "this answer is no graph, so it cannot be drawn").with_advice(
                "ask for text or json, or draw an answer that follows edges; a Cypher query must return nodes, edges or paths",
            ));
        }
        let page = |count| {
            let entries = window.start..window.start + count;
            Page { text: self.page(entries.clone()), entries }
        };
        let Some(budget) = budget else {
            return Ok(page(window.len()));
        };
        let count = longest_fit(window.len(), |count| estimate_tokens(&page(count).text) <= budget);
        if count < window.len()
            && self.format == Format::Text
            && let Some(shorter) = self.answer.shortened()
        {
            let (staleness, readings) = (self.staleness.clone(), self.readings.clone());
            return Reply {
                answer: &*shorter,
                staleness,
                readings,
                invalid_text: self.invalid_text.clone(),
                ..*self
            }
            .render(bounds, Some(budget));
        }
        let reply = page(count);
        match estimate_tokens(&reply.text) {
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
        let Outcome { found, coverage } = self.answer.outcome();
        let own = Coverage::default().failures(self.staleness.clone()).notes(self.readings.clone());
        // Invalid bytes in a file cast doubt only on an empty answer. Otherwise they are just a
        // note.
        let add = if found == Found::Nothing { Coverage::gaps } else { Coverage::notes };
        let outcome = found.within(add(own.and(coverage), self.invalid_text.clone()));
        let mut warnings = outcome.coverage.warnings();
        let note = self.note(&page);
        match self.format {
            Format::Text => {
                let mut text = self.answer.text(page);
                let verbatim = if self.answer.is_verbatim() { text.len() } else { 0 };
                text.extend(warnings.iter().map(|warning| format!("warning: {warning}\n")));
                text.extend(note.map(|note| format!("{note}\n")));
                format!("{}{}", &text[..verbatim], printable(&text[verbatim..]))
            }
            Format::Markdown => {
                let mut text = self.answer.markdown(page);
                let remarks = warnings.iter().map(|it| format!("warning: {it}")).chain(note);
                text.extend(remarks.map(|remark| format!("\n> {}\n", markdown::code(&remark))));
                printable(&text).into_owned()
            }
            Format::Json => {
                warnings.extend(note);
                let next_offset = (page.end < self.answer.entries()).then_some(page.end);
                let envelope = Envelope::new(outcome.verdict(), self.answer.fields(page), warnings);
                envelope.of_page(self.answer.total(), next_offset).render()
            }
            Format::Mermaid | Format::Dot => {
                let picture = self.answer.picture(page).unwrap_or_default();
                let remarks =
                    Vec::from_iter(warnings.iter().map(|it| format!("warning: {it}")).chain(note));
                if self.format == Format::Dot {
                    picture.dot(&remarks)
                } else {
                    picture.mermaid(&remarks)
                }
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
