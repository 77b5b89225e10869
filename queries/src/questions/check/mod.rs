//! `check`: fails CI on violations of a project's own rules.

mod baseline;
mod breaks;
mod forbid;
mod report;
mod rules;
pub(crate) mod unaccepted;

use std::path::{Path, PathBuf};

use kg_model::RepoPath;
use kg_project::Worktree;
use kg_reply::{Bounds, Coverage, Error, ErrorKind};
use schemars::JsonSchema;
use serde::Serialize;

use self::baseline::Baseline;
pub use self::report::Checked;
use crate::Context;
use crate::edges::confidence::ConfidenceFloor;
use crate::explain::Explain;
use crate::scope::PathFilter;

/// Check the rules of kg.toml, and exit with 1 for new violations, or with 2 if it could not look
///
/// A rule forbids dependencies between paths, cycles, dead code or breaking changes, or is a .cypher file whose rows
/// are violations. Those in the baseline do not count. --format sarif and --format github are for CI.
#[derive(Debug, clap::Args)]
pub struct CheckRequest {
    /// More rules: .cypher files, or folders of them
    #[arg(value_name = "FILE")]
    queries: Vec<PathBuf>,
    /// The violations that are known [default: kg-baseline.json at the root, if it is there]
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// The revision that the rule no_breaking_changes compares with [default: its own, else the last version tag]
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Write all present violations to the baseline, and pass
    #[arg(long, conflicts_with_all = ["path", "exclude"])]
    update_baseline: bool,
    #[command(flatten)]
    floor: ConfidenceFloor,
    #[command(flatten)]
    paths: PathFilter,
    #[command(flatten)]
    explain: Explain,
    #[command(flatten)]
    bounds: Bounds,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
struct Violation {
    rule: String,
    message: String,
    /// A Cypher rule need not name a place.
    file: Option<RepoPath>,
    line: Option<u32>,
    /// What it is about, without any line, so that it stays known when code moves.
    subjects: Vec<String>,
    /// A part of a known cycle is known too.
    #[serde(skip)]
    may_shrink: bool,
}

/// What one rule found.
struct RuleResult {
    rule: String,
    description: String,
    violations: Vec<Violation>,
    coverage: Coverage,
}

impl CheckRequest {
    /// `save` is given the path and the text of the baseline, if that is to be updated.
    pub fn run(
        &self,
        context: &Context,
        save: impl FnOnce(&Path, &str) -> Result<(), Error>,
    ) -> Result<Checked, Error> {
        let (checked, trace) =
            context.traced(self.explain.explain, self.bounds, || self.check(context, save));
        Ok(Checked { trace, ..checked? })
    }

    fn check(
        &self,
        context: &Context,
        save: impl FnOnce(&Path, &str) -> Result<(), Error>,
    ) -> Result<Checked, Error> {
        let paths = self.paths.compile()?;
        let path =
            self.baseline.clone().unwrap_or_else(|| context.root().join(baseline::DEFAULT_FILE));
        let mut outcomes = rules::run(context, &self.queries, self.floor.checked()?)?;
        outcomes.extend(breaks::check(context, self.since.as_deref())?);
        if outcomes.is_empty() {
            return Err(Error::new(ErrorKind::BadRequest, "there is no rule to check")
                .with_advice("add [[check.forbid]] or [[check.no_cycles]] to kg.toml, or name a .cypher file; see docs/check.md"));
        }
        let mut baseline = Baseline::read(&path, self.baseline.is_some() && !self.update_baseline)?;
        if self.update_baseline {
            baseline.replace(&outcomes);
            save(&path, &baseline.to_text())?;
        }
        let checked =
            Checked::of(outcomes, &baseline, &paths, self.update_baseline.then_some(path));
        let coverage = checked
            .coverage
            .failures(paths.warning(context)?)
            .notes(context.invalid_text_warning());
        let worktree = Worktree::enclosing(context.root());
        let folder =
            worktree.and_then(|it| RepoPath::below(it.top(), context.root())).unwrap_or_default();
        Ok(Checked { coverage, folder, bounds: self.bounds, ..checked })
    }
}

impl Violation {
    fn at(rule: &str, file: &RepoPath, line: u32, message: String, subjects: Vec<String>) -> Self {
        let (file, line) = (Some(file.clone()), Some(line));
        Self { rule: rule.to_owned(), message, file, line, subjects, may_shrink: false }
    }
}
