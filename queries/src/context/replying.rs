//! A question → its reply, with what the reader must know about the snapshot.

use std::sync::PoisonError;

use kg_reply::listing::{counted, some_of};
use kg_reply::{
    Answer, AnyAnswer, Audience, Bounds, DEFAULT_BUDGET, Error, ErrorKind, Format, Found, Reply,
};
use serde_json::Value;

use super::Context;
use crate::explain::Explained;
use crate::{Question, tool_name};

const MAX_CHANGED_NAMED: usize = 10;

impl Context {
    /// The reply to `question`, within its bounds.
    pub fn ask<Q: Question>(&self, question: &Q, format: Format) -> Result<String, Error> {
        self.ask_wrapped(question, format, |answer| answer)
    }

    /// Like [`Context::ask`], but `wrap` may add to the answer first.
    pub fn ask_wrapped<Q: Question, A: Answer>(
        &self,
        question: &Q,
        format: Format,
        wrap: impl FnOnce(Box<dyn Answer>) -> A,
    ) -> Result<String, Error> {
        let tool = tool_name(&Q::schema_name());
        let _span = tracing::info_span!("question", tool).entered();
        let (answer, trace) =
            self.traced(question.explains(), question.bounds(), || question.answer(self));
        if self.needs_graph() {
            self.snapshot()?;
        }
        let answer = answer.map_err(|error| {
            self.record_use(&tool, None);
            let error = self.invalid_text_warning().into_iter().fold(error, Error::with_caveat);
            match error.kind() {
                ErrorKind::UnknownTarget => self
                    .staleness()
                    .into_iter()
                    .chain(self.whereabouts())
                    .fold(error, Error::with_caveat),
                _ => error,
            }
        })?;
        self.reply_to(question, &wrap(Explained::if_traced(answer, trace)), format)
    }

    pub(crate) fn reply_to<Q: Question>(
        &self,
        question: &Q,
        answer: &dyn Answer,
        format: Format,
    ) -> Result<String, Error> {
        let bounds = question.bounds();
        self.reply(
            &tool_name(&Q::schema_name()),
            answer,
            Bounds {
                budget: self.budget(bounds, Q::UNBOUNDED_ON_COMMAND_LINE).or(Some(0)),
                ..bounds
            },
            format,
        )
    }

    /// All the fields of the answer to `question`, with its `warnings`, for a program to use.
    pub fn fields<Q: Question>(&self, question: &Q) -> Result<Value, Error> {
        let answer = question.answer(self)?;
        let mut warnings = answer.outcome().coverage.warnings();
        warnings.extend(self.invalid_text_warning());
        let mut fields = answer.fields(0..answer.entries());
        fields.insert("warnings".into(), warnings.into());
        Ok(fields.into())
    }

    /// The whole of a report on something that was done.
    pub fn show(&self, answer: &dyn Answer, format: Format) -> Result<String, Error> {
        self.framed(answer, format).whole()
    }

    /// One page of an answer, which goes on record under `tool`.
    pub fn reply(
        &self,
        tool: &str,
        answer: &dyn Answer,
        bounds: Bounds,
        format: Format,
    ) -> Result<String, Error> {
        let page = self.framed(answer, format).render(bounds, self.budget(bounds, false));
        self.record_use(tool, page.as_ref().ok().map(|page| (answer, page)));
        tracing::info!(tool, millis = self.asked_at.elapsed().as_millis(), "answered");
        Ok(page?.text)
    }

    /// `unbounded` says that the command line has no default for it.
    pub(crate) fn budget(&self, bounds: Bounds, unbounded: bool) -> Option<usize> {
        bounds.effective_budget(
            self.audience,
            unbounded,
            self.settings().budget.unwrap_or(DEFAULT_BUDGET),
        )
    }

    pub(crate) fn note_reading(&self, reading: String) {
        self.readings.lock().unwrap_or_else(PoisonError::into_inner).insert(reading);
    }

    /// Has the next reply name the arguments that were given, and mean nothing to `what`.
    pub fn note_unused<const N: usize>(&self, what: &str, arguments: [(&str, bool); N]) {
        for (name, _) in arguments.into_iter().filter(|(_, is_given)| *is_given) {
            self.note_reading(format!("`{name}` does not apply to {what}, so it was not used"));
        }
    }

    /// A client may work in another folder than the server does, and would then find nothing.
    fn whereabouts(&self) -> Option<String> {
        let is_hidden = self.audience == Audience::Server;
        is_hidden.then(|| format!("this server answers for {}", self.root().display()))
    }

    fn framed<'a>(&self, answer: &'a dyn Answer, format: Format) -> Reply<'a> {
        let mut readings = self.readings.lock().unwrap_or_else(PoisonError::into_inner);
        let mut readings = Vec::from_iter(std::mem::take(&mut *readings));
        readings.extend(self.whereabouts().filter(|_| answer.outcome().found == Found::Nothing));
        let (staleness, invalid_text) = (self.staleness(), self.invalid_text_warning());
        Reply { answer, format, audience: self.audience, staleness, readings, invalid_text }
    }

    fn staleness(&self) -> Option<String> {
        let behind = (!self.changed().is_empty()).then(|| {
            format!(
                "indexing is under way, so this comes from the last snapshot; {} changed since: {}",
                counted(self.changed().len(), "file"),
                some_of(self.changed(), MAX_CHANGED_NAMED)
            )
        });
        behind.or_else(|| self.summary().unused_evidence.clone())
    }
}
