//! `clean`: removes what kg can make again, and evidence only when told to.

use std::ops::Range;
use std::path::{Path, PathBuf};

use kg_project::{Home, Options, Project, Stored, bytes_below, remove_index, remove_parsed_files};
use kg_reply::listing::{aligned, counted};
use kg_reply::{Answer, Error, ErrorKind, Outcome, Typed, record};
use schemars::JsonSchema;
use serde::Serialize;

use super::megabytes;

/// Remove the index of this checkout, and those of checkouts that are gone
///
/// The next question builds an index again. Imported evidence cannot be rebuilt, so it stays. A
/// checkout that is gone may only have moved, so its evidence needs --deleted, or --all --evidence.
#[derive(Debug, clap::Args)]
pub struct CleanRequest {
    /// Only the indexes of checkouts and worktrees that were moved or deleted
    #[arg(long, conflicts_with = "all")]
    gone: bool,
    /// Those of all checkouts, and the cache of parsed files
    #[arg(long)]
    all: bool,
    /// Also remove this checkout's evidence from SCIP and language servers; with --all, that of all
    #[arg(long)]
    evidence: bool,
    /// Only the index and the evidence of the checkout that was at this path; may be repeated
    #[arg(long, value_name = "DIR", conflicts_with_all = ["gone", "all"])]
    deleted: Vec<PathBuf>,
    /// Only say what would be removed
    #[arg(long)]
    dry_run: bool,
}

#[derive(Default)]
pub struct Cleaned {
    removed: Vec<Removed>,
    is_dry_run: bool,
    /// How many checkouts keep evidence that `--evidence` would remove.
    kept: usize,
    /// How many checkouts that are gone keep their evidence, because they may only have moved.
    kept_of_gone: usize,
    /// How many indexes a running kg still reads.
    in_use: usize,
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
    pub fn run(&self, root: Option<&Path>) -> Result<Cleaned, Error> {
        let home = Home::locate(None)?;
        let mut cleaned = Cleaned { is_dry_run: self.dry_run, ..Cleaned::default() };
        for stored in self.chosen(&home, root)? {
            if let Some(folder) = &stored.index {
                let is_in_use = cleaned.remove("index", Some(&stored.root), folder, remove_index);
                cleaned.in_use += usize::from(is_in_use == Some(true));
            }
            let Some(folder) = &stored.evidence else { continue };
            if stored.is_gone && !self.all && self.deleted.is_empty() {
                cleaned.kept_of_gone += 1;
            } else if self.evidence || !self.deleted.is_empty() {
                cleaned
                    .remove("evidence", Some(&stored.root), folder, |it| home.remove_evidence(it));
            } else {
                cleaned.kept += 1;
            }
        }
        if self.all && home.facts().exists() {
            cleaned.remove("parsed_files", None, &home.facts(), remove_parsed_files);
        }
        Ok(cleaned)
    }

    fn chosen(&self, home: &Home, root: Option<&Path>) -> Result<Vec<Stored>, Error> {
        if !self.deleted.is_empty() {
            return once_at(&self.deleted, home.checkouts());
        }
        let options = Options { allow_broad_root: true, ..Options::default() };
        let own = (!self.gone && !self.all).then(|| Project::open(root, &options)).transpose()?;
        if let Some(project) = own.as_ref().filter(|_| self.evidence) {
            // Sort out whose evidence is stored under this path first, since it may belong to an
            // earlier checkout.
            project.follow_evidence()?;
        }
        let is_own = |root: &Path| own.as_ref().is_some_and(|project| project.root() == root);
        let mut checkouts = home.checkouts();
        checkouts.retain(|stored| self.all || stored.is_gone || is_own(&stored.root));
        Ok(checkouts)
    }
}

/// Those of `checkouts` that were at one of `paths` and are gone. Each path must have one.
fn once_at(paths: &[PathBuf], mut checkouts: Vec<Stored>) -> Result<Vec<Stored>, Error> {
    let was_at = |stored: &Stored, path: &Path| {
        // The folder itself is gone, so only its parent can be canonicalised.
        let path = std::path::absolute(path).unwrap_or_default();
        let parent = path.parent().and_then(|parent| parent.canonicalize().ok());
        let real = parent.zip(path.file_name()).map(|(parent, name)| parent.join(name));
        stored.root == path || real.is_some_and(|real| stored.root == real)
    };
    checkouts.retain(|stored| stored.is_gone && paths.iter().any(|path| was_at(stored, path)));
    match paths.iter().find(|path| !checkouts.iter().any(|stored| was_at(stored, path))) {
        None => Ok(checkouts),
        Some(path) => Err(Error::new(
            ErrorKind::BadRequest,
            format!("kg keeps nothing for a deleted checkout at {}", path.display()),
        )
        .with_advice("nothing was removed; `kg projects` lists the checkouts that are gone")),
    }
}

impl Cleaned {
    /// `None` if `remove` failed, or was not called.
    fn remove<T>(
        &mut self,
        what: &'static str,
        root: Option<&Path>,
        folder: &Path,
        remove: impl FnOnce(&Path) -> Result<T, kg_project::Error>,
    ) -> Option<T> {
        let (root, bytes) = (root.map(|root| root.display().to_string()), bytes_below(folder));
        match (!self.is_dry_run).then(|| remove(folder)).transpose() {
            Ok(outcome) => {
                self.removed.push(Removed { what, root, bytes });
                outcome
            }
            Err(error) => {
                self.failures.push(format!("{error}; check its permissions"));
                None
            }
        }
    }
}

impl Answer for Cleaned {
    fn entries(&self) -> usize {
        self.removed.len()
    }

    fn outcome(&self) -> Outcome {
        Outcome::done_except(self.failures.clone())
    }

    fn text(&self, page: Range<usize>) -> String {
        let verb = if self.is_dry_run { "would remove" } else { "removed" };
        let mut text =
            format!("{verb} {}\n", megabytes(self.removed.iter().map(|it| it.bytes).sum()));
        let rows = self.removed[page].iter().map(|it| {
            [it.what.replace('_', " "), megabytes(it.bytes), it.root.clone().unwrap_or_default()]
        });
        text.extend(aligned(&Vec::from_iter(rows)).iter().map(|row| format!("  {row}\n")));
        if self.kept > 0 {
            let checkouts = counted(self.kept, "checkout");
            text += &format!("kept the evidence of {checkouts}; --evidence removes that too\n");
        }
        if self.kept_of_gone > 0 {
            text += &format!(
                "kept the evidence of {} that may have moved; see `kg projects`, and \
                 `kg clean --deleted DIR` to remove it\n",
                counted(self.kept_of_gone, "checkout")
            );
        }
        if self.in_use > 0 {
            text += &format!(
                "a running kg still reads the graph of {}, and frees that space when it is done\n",
                counted(self.in_use, "checkout")
            );
        }
        text
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        record! {
            results: &self.removed[page],
            dry_run: self.is_dry_run,
            evidence_kept: self.kept + self.kept_of_gone,
        }
    }
}
