//! Files that git's history ties to a change, though no edge does.

use std::collections::HashSet;

use kg_model::RepoPath;
use kg_reply::listing::counted;
use kg_reply::markdown::code;
use kg_reply::{Error, Typed, record};
use serde_json::json;

use super::origin::Origin;
use super::walk::Dependent;
use crate::context::history::{CoChange, Span, State};
use crate::{Context, shipped};

/// Of the commits to a changed file, the part that must have changed the other too.
const LEAST_SHARE: f64 = 0.3;
/// Under a budget.
const MAX_LISTED: usize = 5;

#[derive(Debug, Default)]
pub(super) struct Companions {
    /// The most faithful first.
    listed: Vec<CoChange>,
    total: usize,
    /// `None` where history was not asked for.
    state: Option<State>,
    pub warnings: Vec<String>,
}

impl Companions {
    pub fn find(
        context: &Context,
        origin: &Origin,
        dependents: &[Dependent],
        admit: impl Fn(&RepoPath) -> bool,
        has_budget: bool,
    ) -> Result<Self, Error> {
        let history = context.history(Span::CoChanges)?;
        let state = Some(history.state);
        if matches!(history.state, State::NoRepository | State::Unborn) {
            return Ok(Self { state, ..Self::default() });
        }
        let reached = dependents.iter().map(|it| &it.site.file);
        let mut seen: HashSet<_> = reached.chain(&origin.files).cloned().collect();
        let mut listed = history.co_changes(&origin.files)?;
        listed.retain(|it| it.share >= LEAST_SHARE && admit(&it.file) && !seen.contains(&it.file));
        let (paths, others): (Vec<_>, Vec<_>) =
            listed.iter().map(|it| (&it.with, &it.file)).unzip();
        let linked: Vec<(RepoPath, RepoPath)> =
            context.tuples(shipped::LINKED_FILES, json!({"paths": paths, "others": others}))?;
        let linked = HashSet::<_>::from_iter(linked.iter().map(|(with, file)| (with, file)));
        listed.retain(|it| !linked.contains(&(&it.with, &it.file)) && seen.insert(it.file.clone()));
        let total = listed.len();
        listed.truncate(if has_budget { MAX_LISTED } else { total });
        Ok(Self { listed, total, state, warnings: history.caveats })
    }

    pub fn text(&self) -> String {
        let rows = self.listed.iter().map(|it| format!("  {}\n", describe(it, str::to_owned)));
        self.section("often changed together, with no edge: ", "\n", rows)
    }

    pub fn markdown(&self) -> String {
        let rows = self.listed.iter().map(|it| format!("- {}\n", describe(it, code)));
        self.section("\n#### Often changed together, with no edge: ", "\n\n", rows)
    }

    pub fn json(&self) -> impl Typed {
        record! { co_changes: &self.listed, co_changes_total: self.total, history_state: self.state }
    }

    fn section(&self, heading: &str, gap: &str, rows: impl Iterator<Item = String>) -> String {
        match self.total {
            0 => String::new(),
            total => format!("{heading}{}{gap}{}", counted(total, "file"), String::from_iter(rows)),
        }
    }
}

/// `quote` wraps whatever comes from the checkout.
fn describe(found: &CoChange, quote: fn(&str) -> String) -> String {
    let (file, with) = (quote(found.file.as_str()), quote(found.with.as_str()));
    format!("{file}  {} commits, {:.0}% of those to {with}", found.commits, found.share * 100.0)
}
