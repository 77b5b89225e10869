//! The report on an import: which files matched, and how many calls are covered.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Debug, Default)]
pub struct IndexReport {
    /// The indexer's name and version.
    pub tool: String,
    pub documents: usize,
    /// How many of those documents matched a file of the checkout.
    pub files: usize,
    /// The folder that its paths are relative to. Empty for the root.
    pub prefix: String,
    /// What was taken off the start of its paths.
    pub stripped: String,
}

#[derive(Clone, Debug, Default)]
pub struct Coverage {
    pub language: &'static str,
    pub files: usize,
    pub covered_files: usize,
    /// The number of calls, not counting external ones that an index leaves out of a file it
    /// covers.
    pub calls: usize,
    /// The calls whose name an index knows, whether or not that is a symbol of the graph.
    pub covered_calls: usize,
}

#[derive(Clone, Debug)]
pub struct Unmatched {
    pub reason: UnmatchedReason,
    pub count: usize,
    /// The first case, as a path or `path:line`.
    pub example: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum UnmatchedReason {
    OutsideRoot,
    UnknownFile,
    MalformedRange,
    ChangedText,
    ChangedTarget,
    NotInIndex,
    NoDefinition,
    SeveralDefinitions,
}

#[derive(Clone, Default)]
pub(super) struct Tally(BTreeMap<UnmatchedReason, Unmatched>);

impl Coverage {
    /// The share of calls that are covered, or of files if there are no calls.
    pub fn share(&self) -> f64 {
        match self.calls {
            0 => self.covered_files as f64 / self.files as f64,
            calls => self.covered_calls as f64 / calls as f64,
        }
    }
}

impl UnmatchedReason {
    /// What is counted, and why it gave nothing.
    pub fn describe(self) -> (&'static str, &'static str) {
        match self {
            Self::OutsideRoot => ("document", "outside the root"),
            Self::UnknownFile => ("document", "missing, ignored or not read by kg"),
            Self::MalformedRange => ("occurrence", "with a malformed range"),
            Self::ChangedText => ("site", "in text that differs from what was indexed"),
            Self::ChangedTarget => {
                ("site", "that depend on text which differs from what was indexed")
            }
            Self::NotInIndex => ("call", "that the indexer says nothing about"),
            Self::NoDefinition => {
                ("site", "whose target is the project's, but not defined in the index")
            }
            Self::SeveralDefinitions => ("site", "whose target is defined in several files"),
        }
    }
}

impl Tally {
    pub fn add(&mut self, reason: UnmatchedReason, example: impl FnOnce() -> String) {
        let first = || Unmatched { reason, count: 0, example: example() };
        self.0.entry(reason).or_insert_with(first).count += 1;
    }

    pub fn merge(&mut self, other: &Self) {
        for (&reason, unmatched) in &other.0 {
            let none = || Unmatched { count: 0, ..unmatched.clone() };
            self.0.entry(reason).or_insert_with(none).count += unmatched.count;
        }
    }

    pub fn into_list(self) -> Vec<Unmatched> {
        self.0.into_values().collect()
    }
}
