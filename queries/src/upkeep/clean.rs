//! `clean`: removes what kg can make again, and evidence only when told to.

use std::ops::Range;
use std::path::{Path, PathBuf};

use kg_project::{Home, Options, Project, bytes_below, remove_folder};
use schemars::JsonSchema;
use serde::Serialize;

use super::megabytes;
use crate::listing::{aligned, counted};
use crate::{Answer, Error, Fields, Verdict};

/// Remove the index of this checkout, and those of checkouts that were deleted
///
/// The next question builds an index again. Imported evidence cannot be rebuilt, so it stays.
#[derive(Debug, clap::Args)]
pub struct CleanRequest {
    /// Only those of deleted checkouts and worktrees
    #[arg(long, conflicts_with = "all")]
    gone: bool,
    /// Those of all checkouts, and the cache of parsed files
    #[arg(long)]
    all: bool,
    /// Also remove the evidence from SCIP and language servers
    #[arg(long)]
    evidence: bool,
    /// Only say what would be removed
    #[arg(long)]
    dry_run: bool,
}

#[derive(Default)]
struct Cleaned {
    removed: Vec<Removed>,
    is_dry_run: bool,
    /// How many checkouts keep their evidence.
    spared: usize,
    failures: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Removed {
    /// `index`, `evidence` or `parsed_files`.
    what: &'static str,
    /// `None` for what all checkouts share.
    root: Option<String>,
    bytes: u64,
}

impl CleanRequest {
    pub fn run(&self, root: Option<&Path>) -> Result<impl Answer + use<>, Error> {
        let home = Home::locate(None)?;
        let options = Options { allow_broad_root: true, ..Options::default() };
        let own = (!self.gone && !self.all).then(|| Project::open(root, &options)).transpose()?;
        let is_own = |root: &PathBuf| own.as_ref().is_some_and(|project| project.root() == root);
        let mut cleaned = Cleaned { is_dry_run: self.dry_run, ..Cleaned::default() };
        for stored in home.checkouts() {
            if !(self.all || stored.is_gone() || is_own(&stored.root)) {
                continue;
            }
            stored.index.iter().for_each(|it| cleaned.remove("index", Some(&stored.root), it));
            match &stored.evidence {
                Some(folder) if self.evidence => {
                    cleaned.remove("evidence", Some(&stored.root), folder)
                }
                kept => cleaned.spared += usize::from(kept.is_some()),
            }
        }
        if self.all && home.facts().exists() {
            cleaned.remove("parsed_files", None, &home.facts());
        }
        Ok(cleaned)
    }
}

impl Cleaned {
    fn remove(&mut self, what: &'static str, root: Option<&Path>, folder: &Path) {
        let (root, bytes) = (root.map(|root| root.display().to_string()), bytes_below(folder));
        match if self.is_dry_run { Ok(()) } else { remove_folder(folder) } {
            Ok(()) => self.removed.push(Removed { what, root, bytes }),
            Err(error) => self.failures.push(format!("{error}; check its permissions")),
        }
    }
}

impl Answer for Cleaned {
    fn entries(&self) -> usize {
        self.removed.len()
    }

    fn verdict(&self) -> Verdict {
        if self.failures.is_empty() { Verdict::Ok } else { Verdict::Degraded }
    }

    fn warnings(&self) -> Vec<String> {
        self.failures.clone()
    }

    fn text(&self, page: Range<usize>) -> String {
        let verb = if self.is_dry_run { "would remove" } else { "removed" };
        let mut text =
            format!("{verb} {}\n", megabytes(self.removed.iter().map(|it| it.bytes).sum()));
        let rows = self.removed[page].iter().map(|it| {
            [it.what.replace('_', " "), megabytes(it.bytes), it.root.clone().unwrap_or_default()]
        });
        text.extend(aligned(&Vec::from_iter(rows)).iter().map(|row| format!("  {row}\n")));
        if self.spared > 0 {
            let checkouts = counted(self.spared, "checkout");
            text += &format!("kept the evidence of {checkouts}; --evidence removes that too\n");
        }
        text
    }

    fn json(&self, page: Range<usize>) -> Fields {
        let fields = Fields::results(&self.removed[page]);
        fields.with("dry_run", self.is_dry_run).with("evidence_kept", self.spared)
    }
}
