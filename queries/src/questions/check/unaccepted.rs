//! The violations that `kg check` would fail for, as data.

use kg_model::{DEFAULT_MIN_CONFIDENCE, RepoPath};
use kg_reply::Error;
use serde::{Deserialize, Serialize};

use super::baseline::{Baseline, DEFAULT_FILE};
use super::{Violation, rules};
use crate::Index;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RuleBreak {
    pub rule: String,
    pub message: String,
    pub file: Option<RepoPath>,
    pub line: Option<u32>,
    pub subjects: Vec<String>,
    may_shrink: bool,
}

/// Where `kg.toml` has no rule, this does not wait for the graph.
pub fn rule_breaks(index: &Index) -> Result<Vec<RuleBreak>, Error> {
    let check = index.project().config()?.check;
    let count = check.forbid.len() + check.no_cycles.len() + check.cypher.len();
    if count == 0 && !check.no_dead_code {
        return Ok(Vec::new());
    }
    let baseline = Baseline::read(&index.root().join(DEFAULT_FILE), false)?;
    let outcomes = rules::run(&index.refresh(&|_| {})?, &[], DEFAULT_MIN_CONFIDENCE)?;
    let violations = outcomes.into_iter().flat_map(|it| it.violations);
    let breaks = violations.filter(|it| !baseline.knows(it)).map(|violation| {
        let Violation { rule, message, file, line, subjects, may_shrink } = violation;
        RuleBreak { rule, message, file, line, subjects, may_shrink }
    });
    Ok(breaks.collect())
}

impl RuleBreak {
    /// Whether it is `earlier` again, wherever its line is now, or what is left of that cycle.
    pub fn continues(&self, earlier: &Self) -> bool {
        self.rule == earlier.rule
            && match self.may_shrink {
                true => self.subjects.iter().all(|it| earlier.subjects.contains(it)),
                false => self.subjects == earlier.subjects,
            }
    }
}
