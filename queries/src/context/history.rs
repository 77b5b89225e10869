//! The graph with git's history in it, for the questions that need that.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use kg_graph::{QueryError, Snapshot};
use kg_model::RepoPath;
pub(crate) use kg_project::Span;
use kg_project::{Gaps, HistoryError, MAX_COMMITS, NoHistory, WithHistory};
use kg_reply::Error;
use kg_reply::listing::counted;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::shipped::ShippedQuery;
use crate::{Context, shipped};

const CANCEL_POLL: Duration = Duration::from_millis(50);

/// Where there is no history, its tables are empty and `caveats` says why.
pub(crate) struct History<'a> {
    context: &'a Context,
    pub snapshot: Snapshot,
    pub state: State,
    /// Where the span starts, in seconds since 1970.
    pub since: i64,
    /// How many commits had to be read from git for this question.
    pub commits_read: usize,
    /// What the history lacks, as warnings.
    pub caveats: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum State {
    Complete,
    Shallow,
    Partial,
    NoRepository,
    Unborn,
    Unreadable,
    /// A server has stopped waiting for it.
    Reading,
}

/// A file that changed together with another in the year up to `HEAD`.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct CoChange {
    pub file: RepoPath,
    /// The file that was asked about.
    pub with: RepoPath,
    pub commits: u32,
    /// The part of the commits to `with` that changed `file` too.
    pub share: f64,
}

impl Context {
    /// A lack of history is no error.
    pub(crate) fn history(&self, span: Span) -> Result<History<'_>, Error> {
        let base = self.snapshot()?;
        let none = |state, why: String| History {
            context: self,
            snapshot: base.clone(),
            state,
            since: 0,
            commits_read: 0,
            caveats: vec![format!("no git history: {why}")],
        };
        // On a thread of its own, the work goes on after a server has stopped waiting for it.
        let (project, base) = (Arc::clone(self.project()), base.clone());
        let (sender, outcome) = mpsc::channel();
        let worker = std::thread::spawn(move || drop(sender.send(project.history(&base, span))));
        let started = Instant::now();
        let found = loop {
            match outcome.recv_timeout(CANCEL_POLL) {
                Ok(found) => break found,
                Err(RecvTimeoutError::Disconnected) => {
                    return Ok(none(State::Unreadable, "reading it hit a bug in kg".into()));
                }
                Err(_) if self.cancel().is_cancelled() => {
                    return Err(QueryError::cancelled().into());
                }
                Err(_) if self.history_timeout().is_some_and(|most| started.elapsed() > most) => {
                    let why = "kg is still reading it; ask again shortly";
                    return Ok(none(State::Reading, why.into()));
                }
                Err(_) => {}
            }
        };
        // Otherwise the process could end while that thread closes a graph.
        drop(worker.join());
        Ok(match found {
            Ok(found) => History::of(self, found),
            Err(error) => {
                let state = match error {
                    HistoryError::Git(NoHistory::NoRepository) => State::NoRepository,
                    HistoryError::Git(NoHistory::Unborn) => State::Unborn,
                    _ => State::Unreadable,
                };
                none(state, error.to_string())
            }
        })
    }
}

impl<'a> History<'a> {
    /// The rows of a shipped query, which may name any table.
    pub fn rows<T: DeserializeOwned>(
        &self,
        query: ShippedQuery,
        parameters: Value,
    ) -> Result<Vec<T>, Error> {
        self.context.rows_in(&self.snapshot, query, parameters)
    }

    /// The files that change together with any of `files`, the most faithful first.
    pub fn co_changes<'p>(
        &self,
        files: impl IntoIterator<Item = &'p RepoPath>,
    ) -> Result<Vec<CoChange>, Error> {
        self.rows(shipped::CO_CHANGES, json!({"paths": Vec::from_iter(files)}))
    }

    fn of(context: &'a Context, found: WithHistory) -> Self {
        let WithHistory { snapshot, since, gaps, folder, commits_read } = found;
        let read = counted(commits_read, "commit");
        context.note_work(format_args!(
            "took the graph with git's history in it, for which it read {read}"
        ));
        let Gaps { shallow_at, capped_at, without_contents, unreadable } = gaps;
        let (mut state, mut caveats) = (State::Complete, Vec::new());
        let mut lacks = |worse, caveat| {
            state = worse;
            caveats.push(caveat);
        };
        if capped_at.is_some_and(|time| time >= since) {
            lacks(State::Partial, format!("only the newest {MAX_COMMITS} commits were read"));
        }
        if without_contents > 0 {
            let commits = counted(without_contents, "commit");
            let cost = "so their lines, symbols and renames may be missing";
            lacks(State::Partial, format!("this partial clone lacks files of {commits}, {cost}"));
        }
        if unreadable > 0 {
            let commits = counted(unreadable, "commit");
            let cause = "as in a partial clone or a damaged one; the history ends there";
            lacks(State::Partial, format!("{commits} could not be read, {cause}"));
        }
        if shallow_at.is_some_and(|time| time >= since) {
            let advice = "`git fetch --unshallow` brings the rest";
            lacks(
                State::Shallow,
                format!("this clone is shallow, so its history is cut; {advice}"),
            );
        }
        if !folder.is_root() {
            caveats.push(format!(
                "the history is that of {folder}/ alone; a file that moved into it counts as new"
            ));
        }
        Self { context, snapshot, state, since: since.max(0), commits_read, caveats }
    }
}
