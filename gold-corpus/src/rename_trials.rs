//! Lets `kg rename` rename random declarations, and has the project's own build and tests judge it.

use std::collections::BTreeMap;
use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use kg_model::occurrence::word_of;
use kg_model::symbol_ids;
use serde::Deserialize;
use tempfile::TempDir;

use crate::commits::git;
use crate::kg::Kg;
use crate::renames::shuffled_declarations;

const MAX_LINES_QUOTED: usize = 12;

#[derive(clap::Args)]
pub struct RenameTrials {
    /// A project. The renames are made in a copy, which includes what git ignores
    #[arg(value_name = "DIR")]
    project: PathBuf,
    /// The binary to ask
    #[arg(long, value_name = "FILE")]
    kg: PathBuf,
    /// A shell command that builds and tests the copy. Without it, the outcomes are only counted
    #[arg(long, value_name = "COMMAND")]
    check: Option<String>,
    /// How many declarations to rename
    #[arg(long, default_value_t = 50, value_name = "N")]
    count: usize,
    /// Chooses the declarations
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Only the declarations whose id contains this
    #[arg(long, value_name = "SUBSTRING")]
    only: Option<String>,
}

enum Outcome {
    Renamed,
    /// With the output that shows it.
    Broken(String),
    /// With the number of places, and the first of them.
    Undecided(usize, Place),
    Refused(String),
}

#[derive(Deserialize)]
struct Reply {
    #[serde(default)]
    undecided: Vec<Place>,
    error: Option<Refusal>,
}

#[derive(Deserialize)]
struct Place {
    file: String,
    line: u32,
    col: u32,
    reason: String,
}

#[derive(Deserialize)]
struct Refusal {
    message: String,
}

impl RenameTrials {
    /// Returns a sentence for each rename that broke the project.
    pub fn run(&self, out: &mut impl Write) -> Result<Vec<String>> {
        let (kg, copy) = (Kg::new(&self.kg)?, committed_copy(&self.project)?);
        let root = copy.path();
        let checkout = kg_ingest::ingest(root)?;
        if let Some(output) = self.failed_check(root)? {
            bail!("the check fails before any rename:\n{output}");
        }
        restore(root)?;
        let declarations = shuffled_declarations(&checkout, self.seed).into_iter();
        let trials = declarations.filter_map(|(file, at)| {
            let symbol = &file.facts.symbols[at];
            let id = symbol_ids(&file.path, &file.facts).swap_remove(at);
            let is_wanted = self.only.as_ref().is_none_or(|part| id.contains(part));
            let name = fresh_name(
                word_of(&symbol.name).filter(|_| !symbol.name.starts_with('<'))?,
                file.path.as_str(),
            );
            is_wanted.then_some((symbol.kind, id, name))
        });
        let (mut totals, mut failures) = (BTreeMap::<_, usize>::new(), Vec::new());
        for (kind, id, name) in trials.take(self.count) {
            let outcome = self.trial(&kg, root, &id, &name)?;
            restore(root)?;
            writeln!(out, "{kind}\t{id}\t{outcome}")?;
            *totals.entry(outcome.label()).or_default() += 1;
            if matches!(outcome, Outcome::Broken(_)) {
                failures.push(format!("renaming {id} to {name} broke the project"));
            }
        }
        let count: usize = totals.values().sum();
        ensure!(count > 0, "no declaration to rename was found");
        let totals = ["renamed", "BROKEN", "undecided", "refused"]
            .map(|label| format!("{} {}", totals.get(label).unwrap_or(&0), label.to_lowercase()));
        let remark = if self.check.is_some() { "" } else { " (not checked)" };
        writeln!(out, "{count} trials: {}{remark}", totals.join(", "))?;
        Ok(failures)
    }

    fn trial(&self, kg: &Kg, root: &Path, id: &str, name: &str) -> Result<Outcome> {
        let arguments = ["rename", id, name, "--write", "--format=json"];
        let output = kg.command(root).args(arguments).output();
        let output = output.with_context(|| format!("cannot run {}", self.kg.display()))?;
        let wrote = !git(root, &["status", "--porcelain"])?.is_empty();
        let stderr = String::from_utf8_lossy(&output.stderr);
        Ok(match (output.status.code(), wrote) {
            (Some(0), true) => self.failed_check(root)?.map_or(Outcome::Renamed, Outcome::Broken),
            (Some(0), false) => Outcome::Broken("kg reported success and wrote nothing".into()),
            (Some(2), true) => Outcome::Broken("kg gave up, but changed files".into()),
            (Some(2), false) => {
                let reply: Reply = serde_json::from_slice(&output.stdout)
                    .with_context(|| format!("kg failed: {stderr}"))?;
                match (reply.undecided.len(), reply.undecided.into_iter().next(), reply.error) {
                    (count, Some(first), _) => Outcome::Undecided(count, first),
                    (_, None, Some(refusal)) => Outcome::Refused(refusal.message),
                    (_, None, None) => Outcome::Broken("kg gave up without a reason".into()),
                }
            }
            _ => Outcome::Broken(format!("{stderr}kg ended with {}", output.status)),
        })
    }

    /// The check's output, if it fails.
    fn failed_check(&self, root: &Path) -> Result<Option<String>> {
        let Some(check) = &self.check else { return Ok(None) };
        let script = format!("exec 2>&1\n{check}");
        let output = Command::new("sh").args(["-c", &script]).current_dir(root).output();
        let output = output.context("cannot run the check")?;
        Ok((!output.status.success()).then(|| String::from_utf8_lossy(&output.stdout).into_owned()))
    }
}

impl Outcome {
    fn label(&self) -> &'static str {
        match self {
            Self::Renamed => "renamed",
            Self::Broken(_) => "BROKEN",
            Self::Undecided(..) => "undecided",
            Self::Refused(_) => "refused",
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.label())?;
        match self {
            Self::Renamed => Ok(()),
            Self::Broken(output) => {
                let skipped = output.lines().count().saturating_sub(MAX_LINES_QUOTED);
                output.lines().skip(skipped).try_for_each(|line| write!(out, "\n    {line}"))
            }
            Self::Undecided(count, Place { file, line, col, reason }) => {
                write!(out, " {count}\t{file}:{line}:{col} {reason}")
            }
            Self::Refused(message) => write!(out, "\t{}", message.replace('\n', " ")),
        }
    }
}

/// `word` with a suffix in its own style. One lower-case word shows none, so its language decides.
fn fresh_name(word: &str, path: &str) -> String {
    let inner = word.trim_matches('_');
    let has_upper = inner.contains(char::is_uppercase);
    let prefers_snake = [".py", ".pyi", ".rs", ".c", ".h"].iter().any(|it| path.ends_with(it));
    let suffix = match (has_upper, inner.contains(char::is_lowercase)) {
        (true, false) if inner.len() > 1 => "_RENAMED",
        (false, _) if prefers_snake || inner.contains('_') => "_renamed",
        _ => "Renamed",
    };
    [word, suffix].concat()
}

/// The copy gets a repository of its own, since the project's `.git` may point at a shared one.
fn committed_copy(project: &Path) -> Result<TempDir> {
    let copy = tempfile::Builder::new().prefix("rename-trials").tempdir()?;
    let entries = project.read_dir().with_context(|| format!("cannot read {}", project.display()));
    for entry in entries? {
        let path = std::path::absolute(entry?.path())?;
        if !path.ends_with(".git") {
            let status = Command::new("cp").arg("-a").arg(&path).arg(copy.path()).status()?;
            ensure!(status.success(), "cannot copy {}", path.display());
        }
    }
    git(copy.path(), &["init", "--quiet"])?;
    git(copy.path(), &["add", "--all"])?;
    let author = ["-c", "user.name=trial", "-c", "user.email=trial@example.com"];
    git(copy.path(), &[&author[..], &["commit", "--no-gpg-sign", "-qm", "Start"]].concat())?;
    Ok(copy)
}

fn restore(root: &Path) -> Result<()> {
    git(root, &["reset", "--quiet", "--hard"])?;
    git(root, &["clean", "--quiet", "-fd"])?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::fresh_name;

    #[test]
    fn a_fresh_name_keeps_the_style() {
        assert_eq!(fresh_name("parse", "a.go"), "parseRenamed");
        assert_eq!(fresh_name("parse", "a.rs"), "parse_renamed");
        assert_eq!(fresh_name("Token", "a.py"), "TokenRenamed");
        assert_eq!(fresh_name("MAX_SIZE", "A.java"), "MAX_SIZE_RENAMED");
    }
}
