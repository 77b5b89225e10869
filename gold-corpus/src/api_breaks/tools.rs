//! Runs the other tools, and reads the names out of their reports.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::Finding;
use crate::commits::git;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Tool {
    CargoSemverChecks,
    Apidiff,
    Griffe,
}

/// What cargo-semver-checks writes before a name.
const RUST_KINDS: &str = "associated constant derive enum field function macro method mod proc \
                          static struct supertrait trait type union variant";

impl Tool {
    /// The tool's report on two revisions, which are checked out in scratch clones.
    pub fn run(self, project: &Path, old: &str, new: &str) -> Result<String> {
        let scratch = tempfile::tempdir()?;
        let origin = std::path::absolute(project)?;
        let check_out = |revision: &str, folder: &str| -> Result<_> {
            let commit = git(project, &["rev-parse", "--verify", &format!("{revision}^0")])?;
            git(scratch.path(), &["clone", "--quiet", "--", &origin.to_string_lossy(), folder])?;
            let root = scratch.path().join(folder);
            git(&root, &["checkout", "--quiet", commit.trim()])?;
            Ok((root, commit.trim().to_owned()))
        };
        let ((old, old_commit), (new, _)) = (check_out(old, "old")?, check_out(new, "new")?);
        match self {
            Self::CargoSemverChecks => cargo_semver_checks(&old, &new),
            Self::Apidiff => apidiff(&old, &new),
            Self::Griffe => griffe(&old_commit, &new),
        }
    }

    pub(super) fn findings(self, report: &str) -> Vec<Finding> {
        match self {
            Self::CargoSemverChecks => {
                report.split("--- failure ").skip(1).flat_map(rust_findings).collect()
            }
            Self::Apidiff => {
                let module = report.lines().next().unwrap_or_default();
                report.lines().filter_map(|line| go_finding(module, line)).collect()
            }
            Self::Griffe => report.lines().filter_map(python_finding).collect(),
        }
    }
}

fn cargo_semver_checks(old: &Path, new: &Path) -> Result<String> {
    // Told that the release is minor, it reports what would need a major one.
    let mut command = Command::new("cargo-semver-checks");
    command.args(["semver-checks", "--release-type=minor", "--color=never", "--baseline-root"]);
    report_of(command.arg(old).current_dir(new), |report| report.contains("--- failure "))
}

/// The first line is the old module's path.
fn apidiff(old: &Path, new: &Path) -> Result<String> {
    let export = |root: &Path| -> Result<_> {
        let module =
            report_of(Command::new("go").args(["list", "-m"]).current_dir(root), |_| false)?;
        let module = module.lines().next().unwrap_or_default().to_owned();
        let file = root.with_extension("api");
        let mut command = Command::new("apidiff");
        report_of(command.args(["-m", "-w"]).arg(&file).arg(&module).current_dir(root), |_| false)?;
        Ok((module, file))
    };
    let ((module, old), (_, new)) = (export(old)?, export(new)?);
    let mut command = Command::new("apidiff");
    let report = report_of(command.args(["-m", "-incompatible"]).args([old, new]), |_| false)?;
    Ok(format!("{module}\n{report}"))
}

fn griffe(old_commit: &str, new: &Path) -> Result<String> {
    let search = if new.join("src").is_dir() { "src" } else { "." };
    let folders = new.join(search).read_dir()?.flatten();
    let packages = folders.filter(|it| it.path().join("__init__.py").exists());
    let package =
        packages.map(|it| it.file_name()).filter(|it| it != "tests" && it != "test").min();
    let mut command = Command::new("griffe");
    command.arg("check").arg(package.context("found no package at the root or in src")?);
    command.args(["--search", search, "--against", old_commit, "--no-inspection", "--no-color"]);
    report_of(command.current_dir(new), |it| it.lines().any(|it| python_finding(it).is_some()))
}

/// Both output streams. Some tools fail when they find a break, which `has_findings` tells from an error.
fn report_of(command: &mut Command, has_findings: fn(&str) -> bool) -> Result<String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output =
        command.output().with_context(|| format!("cannot run {program}; is it on PATH?"))?;
    let report = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    ensure!(output.status.success() || has_findings(&report), "{program} failed:\n{report}");
    Ok(report)
}

/// Reads one lint: its name, and under `Failed in:` a line for each item.
fn rust_findings(section: &str) -> impl Iterator<Item = Finding> {
    let lint = section.split(':').next().unwrap_or_default();
    let lines = section.lines().skip_while(|it| *it != "Failed in:").skip(1);
    let items = lines.map_while(|it| it.strip_prefix("  ").filter(|it| !it.starts_with(' ')));
    items.map(move |item| {
        let path = rust_path(item);
        let mut name = path.as_str();
        while let Some((_, rest)) =
            name.split_once('.').filter(|_| name.starts_with(char::is_lowercase))
        {
            name = rest;
        }
        let (name, is_removal) = (name.to_owned(), lint.ends_with("_missing"));
        Finding { name, path, is_removal, reason: lint.to_owned() }
    })
}

/// Reads `struct a::B in …`, `field x of struct B, …` and `method f in trait a::B in …`.
fn rust_path(item: &str) -> String {
    let is_kind = |word: &&str| RUST_KINDS.split(' ').any(|kind| kind == *word);
    let words = Vec::from_iter(item.split(' ').skip_while(is_kind));
    let path = match words[..] {
        ["feature", feature, ..] => format!("feature {feature}"),
        [_, "of", "trait", owner, ..] if item.starts_with("supertrait ") => owner.to_owned(),
        [member, "of", _, owner, ..] | [member, "in", "trait", owner, ..] => {
            format!("{owner}.{member}")
        }
        _ => words.first().copied().unwrap_or(item).to_owned(),
    };
    path.replace("::", ".").replace(':', ".").replace([',', '<', '>'], "")
}

/// Reads `- ./request.(*Parser).Parse: removed` and `- package example.com/a/b: removed`.
fn go_finding(module: &str, line: &str) -> Option<Finding> {
    let (subject, reason) = line.strip_prefix("- ")?.split_once(": ")?;
    let subject = subject.split(", method set of").next()?.replace(['(', '*', ')'], "");
    // Type parameters are no part of a name.
    let subject = String::from_iter(subject.split(['[', ']']).step_by(2));
    let (name, path) = match (subject.strip_prefix("package "), subject.strip_prefix("./")) {
        (Some(package), _) => (package, package.to_owned()),
        (_, Some(below)) => (below.split_once('.')?.1, format!("{module}.{below}")),
        _ => (&*subject, format!("{module}.{subject}")),
    };
    let (name, path) = (name.to_owned(), path.replace('/', "."));
    Some(Finding { name, path, is_removal: reason == "removed", reason: reason.to_owned() })
}

/// Reads `shop/cart.py:12: Cart.total(tax): Parameter was removed`.
fn python_finding(line: &str) -> Option<Finding> {
    let [place, subject, reason] = line.splitn(3, ": ").collect::<Vec<_>>()[..] else {
        return None;
    };
    // A line of griffe's log has its level and spaces before the place.
    let (file, _) = place.rsplit_once(".py").filter(|_| !place.contains(' '))?;
    let module = file.trim_start_matches("src/").trim_end_matches("/__init__").replace('/', ".");
    let (name, path) = match subject.split('(').next()? {
        "<module>" => (module.clone(), module),
        name => (name.to_owned(), format!("{module}.{name}")),
    };
    let is_removal = reason == "Public object was removed";
    Some(Finding { name, path, is_removal, reason: format!("{subject}: {reason}") })
}

#[cfg(test)]
mod tests {
    use super::Tool;

    fn names(tool: Tool, report: &str) -> Vec<String> {
        tool.findings(report).into_iter().map(|it| it.name).collect()
    }

    #[test]
    fn reports_are_reduced_to_qualified_names() {
        let rust = "--- failure some_lint: title ---\n\nFailed in:
  variant Error:Late in src/lib.rs:1
  field size of struct Cart, previously in file src/lib.rs:2
  trait method <shop::tax::Rate>::of in file src/tax.rs:3
  function shop::total, previously in file src/lib.rs:4
    Building shop v1.0.0 (current)";
        let expected = ["Error.Late", "Cart.size", "Rate.of", "total"];
        assert_eq!(names(Tool::CargoSemverChecks, rust), expected);
        let go = "example.com/shop\n- (*Cart[T]).Add: removed\n- ./tax.Rate.Of: added";
        assert_eq!(names(Tool::Apidiff, go), ["Cart.Add", "Rate.Of"]);
        let python = "ERROR  shop/a.py:1: Failed: why
shop/cart.py:12: Cart.total(tax): Parameter was removed
shop/tax.py:0: <module>: Public object was removed";
        assert_eq!(names(Tool::Griffe, python), ["Cart.total", "shop.tax"]);
    }
}
