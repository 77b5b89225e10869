//! Sets the breaking changes that kg finds between two revisions beside those of another tool.

mod tools;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::kg::Kg;
use tools::Tool;

#[derive(clap::Args)]
pub struct ApiBreaks {
    /// A git repository with one library at its root
    #[arg(value_name = "DIR")]
    project: PathBuf,
    /// The earlier revision
    old: String,
    /// The later revision
    new: String,
    /// The binary to ask
    #[arg(long, value_name = "FILE")]
    kg: PathBuf,
    /// The tool to compare with, which must be on PATH
    #[arg(long)]
    tool: Tool,
    /// Keep the tool's output here, and read it from here if the file exists
    #[arg(long, value_name = "FILE")]
    keep: Option<PathBuf>,
}

/// A break, as either side reports it.
struct Finding {
    /// Qualified within its module, as in `Context.Next`.
    name: String,
    /// The name with as much of its module as is known, joined by dots.
    path: String,
    is_removal: bool,
    reason: String,
}

#[derive(Deserialize)]
struct Reply {
    breaks: Vec<Break>,
    bump: String,
}

#[derive(Deserialize)]
struct Break {
    key: String,
    name: String,
    kind: String,
    message: String,
    certain: bool,
}

/// The reasons for each name.
type Names<'a> = BTreeMap<&'a str, BTreeSet<&'a str>>;

impl ApiBreaks {
    pub fn run(&self, out: &mut impl Write) -> Result<()> {
        let theirs = self.tool.findings(&self.report()?);
        let range = format!("{}..{}", self.old, self.new);
        let reply: Reply =
            Kg::new(&self.kg)?.ask(&self.project, &["changes", &range, "--budget=0"])?;
        let (mut certain, mut uncertain) = (Vec::new(), Vec::new());
        for found in reply.breaks {
            if found.certain { &mut certain } else { &mut uncertain }.push(Finding::from(found));
        }
        let [both, doubted, only_theirs] = sort(&theirs, &certain, &uncertain);
        let [_, _, only_ours] = sort(&certain, &theirs, &[]);
        let [_, _, only_doubted] = sort(&uncertain, &theirs, &[]);
        let groups = [
            ("both", both),
            ("only the tool", only_theirs),
            ("the tool, and uncertain for kg", doubted),
            ("only kg", only_ours),
            ("only kg, uncertain", only_doubted),
        ];
        for (group, names) in &groups {
            for (name, reasons) in names {
                let reasons = Vec::from_iter(reasons.iter().copied());
                writeln!(out, "{group}\t{name}\t{}", reasons.join("; "))?;
            }
        }
        let totals = groups.map(|(group, names)| format!("{group}: {}", names.len()));
        writeln!(out, "totals\t{}", totals.join("; "))?;
        let breaks = !theirs.is_empty();
        let verdict = if breaks == (reply.bump == "major") { "agree" } else { "DISAGREE" };
        let said = if breaks { "breaking" } else { "compatible" };
        writeln!(out, "verdict\t{verdict}: the tool says {said}, and kg says {}", reply.bump)?;
        Ok(())
    }

    fn report(&self) -> Result<String> {
        if let Some(kept) = self.keep.as_ref().filter(|it| it.exists()) {
            return fs::read_to_string(kept)
                .with_context(|| format!("cannot read {}", kept.display()));
        }
        let report = self.tool.run(&self.project, &self.old, &self.new)?;
        if let Some(kept) = &self.keep {
            fs::write(kept, &report).with_context(|| format!("cannot write {}", kept.display()))?;
        }
        Ok(report)
    }
}

impl From<Break> for Finding {
    fn from(Break { key, name, kind, message, .. }: Break) -> Self {
        let path = key.split_once(':').map_or(&*key, |(_, path)| path).replace('/', ".");
        Self { name, path, is_removal: kind == "removed", reason: format!("{kind}: {message}") }
    }
}

impl Finding {
    fn agrees_with(&self, other: &Self) -> bool {
        self.name == other.name
            || self.path == other.path
            || self.removes(other)
            || other.removes(self)
    }

    /// Whether this is the removal of a type or a module that holds `other`.
    fn removes(&self, other: &Self) -> bool {
        let holds = |owner: &str, member: &str| {
            member.strip_prefix(owner).is_some_and(|rest| rest.starts_with('.'))
        };
        self.is_removal && (holds(&self.name, &other.name) || holds(&self.path, &other.path))
    }
}

/// The names of `findings` that agree with one of `first`, else with one of `second`, else with none.
fn sort<'a>(findings: &'a [Finding], first: &[Finding], second: &[Finding]) -> [Names<'a>; 3] {
    let mut groups = [Names::new(), Names::new(), Names::new()];
    for finding in findings {
        let agrees = |others: &&[Finding]| others.iter().any(|it| it.agrees_with(finding));
        let group = [first, second].iter().position(agrees).unwrap_or(2);
        groups[group].entry(&finding.name).or_default().insert(&finding.reason);
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::Finding;

    #[test]
    fn a_member_agrees_with_its_owner_only_if_that_was_removed() {
        let finding = |name: &str, is_removal| Finding {
            name: name.into(),
            path: format!("shop.{name}"),
            is_removal,
            reason: String::new(),
        };
        assert!(finding("Cart.total", false).agrees_with(&finding("Cart", true)));
        assert!(!finding("Cart.total", true).agrees_with(&finding("Cart", false)));
        assert!(!finding("CartLine", true).agrees_with(&finding("Cart", true)));
    }
}
