//! `index --summaries`: has a language model describe the symbols that have no documentation.

use std::ops::Range;

use kg_model::RepoPath;
use kg_project::Progress;
use kg_queries::Context;
use kg_reply::listing::{counted, some_of};
use kg_reply::{Answer, Error, Outcome, Typed, record};
use kg_search::semantic::{Summariser, SummaryRun};
use schemars::JsonSchema;
use serde::Serialize;

const MAX_SKIPPED_NAMED: usize = 3;

#[derive(Debug, Default, Serialize, JsonSchema)]
pub(crate) struct Summarised {
    /// `None` once summaries are no longer searched.
    model: Option<String>,
    written: usize,
    cached: usize,
    /// The symbols that the model gave no summary of, each with the reason.
    skipped: Vec<String>,
}

impl Summarised {
    /// What was written before a failure is kept, and is searched.
    pub fn by(
        endpoint: &str,
        model: &str,
        allow_remote: bool,
        context: &Context,
        progress: &dyn Fn(Progress),
    ) -> Result<Self, Error> {
        let (summariser, index) =
            (Summariser::new(endpoint, model, allow_remote)?, context.symbol_index()?);
        let store = context.project().summary_store(&summariser);
        let read = |path: &RepoPath| context.source_and_facts(path).ok();
        let outcome = summariser.write_missing(&store, &index, &read, &|done, total| {
            progress(Progress::Summarising { done, total })
        });
        if store.exists() {
            context.project().choose_summaries(Some(&store))?;
        }
        let SummaryRun { written, cached, skipped } = outcome?;
        let skipped = skipped.iter().map(|(id, reason)| format!("{id} ({reason})")).collect();
        Ok(Self { model: Some(model.to_owned()), written, cached, skipped })
    }
}

impl Answer for Summarised {
    fn entries(&self) -> usize {
        1
    }

    fn outcome(&self) -> Outcome {
        let warning = format!(
            "the model gave no summary of {}, and the next run asks again: {}",
            counted(self.skipped.len(), "symbol"),
            some_of(&self.skipped, MAX_SKIPPED_NAMED)
        );
        Outcome::done_except((!self.skipped.is_empty()).then_some(warning))
    }

    fn text(&self, _: Range<usize>) -> String {
        let Some(model) = &self.model else { return "summaries are no longer searched\n".into() };
        format!(
            "{model}: {} summarised, {} from the cache\n",
            counted(self.written, "symbol"),
            self.cached
        )
    }

    fn json(&self, _: Range<usize>) -> impl Typed {
        record! { results: vec![self] }
    }
}
