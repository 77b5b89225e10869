//! Checks the rules for keeping evidence, on real history.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use kg_languages::tools::SearchPath;
use kg_model::{FileIx, Place, Rule, Rung, SymbolRef};
use kg_resolvers::ladder::{Conclusion, EvidenceStore, Ladder};

use crate::commits::{check_out, clone, first_parents, git};
use crate::report::{cells, columns};
use crate::rungs::RungRunner;
use crate::tally::Share;

const TARGET: Share = Share { part: 99, whole: 100 };
const MAX_EXAMPLES: usize = 20;

#[derive(clap::Args)]
pub struct Replay {
    /// A git repository. It is cloned and left as it is. The indexers build the clone
    #[arg(value_name = "DIR")]
    history: PathBuf,
    /// The commit to end at
    #[arg(long, default_value = "HEAD", value_name = "COMMIT")]
    rev: String,
    /// How many first-parent commits to go back
    #[arg(long, default_value = "20", value_name = "N")]
    commits: NonZeroUsize,
    /// Compare with a fresh index after every N commits [default: only after the last]
    #[arg(long, value_name = "N")]
    every: Option<NonZeroUsize>,
}

/// What the SCIP rung says at one site.
#[derive(Default)]
struct Verdict {
    /// Empty when the site leaves the project.
    targets: BTreeSet<SymbolRef>,
    is_carried: bool,
}

#[derive(Default)]
struct Comparison {
    /// Out of the sites that the fresh index speaks about.
    kept: Share,
    right: Share,
    carried_right: Share,
    /// Evidence was kept, and the fresh index says nothing there.
    unconfirmed: u64,
    wrong: Vec<Place>,
}

impl Replay {
    /// Returns the comparisons that fell short of the target.
    pub fn run(&self, out: &mut impl Write) -> Result<Vec<String>> {
        let commits = first_parents(&self.history, &self.rev, self.commits)?;
        let (_scratch, clone) = clone(&self.history)?;

        let old = at_commit(&clone, &commits[0], |_, fresh| fresh)?;
        let heads = ["commits", "at", "sites", "kept", "right", "carried", "right", "unconfirmed"];
        let (mut lines, mut examples, mut failures) = (vec![cells(&heads)], vec![], vec![]);
        let every = self.every.unwrap_or(self.commits).get();
        // What is kept depends on the two trees alone, so the commits between them need no visit.
        for step in (1..commits.len()).filter(|step| step % every == 0 || step + 1 == commits.len())
        {
            let found = at_commit(&clone, &commits[step], |ladder, fresh| {
                let found = Comparison::of(&verdicts(ladder, &old), &verdicts(ladder, &fresh));
                examples = found.wrong.iter().map(|&place| spelled(ladder, place)).collect();
                found
            })?;
            lines.push([vec![step.to_string(), commits[step].clone()], found.cells()].concat());
            if found.right.whole == 0 {
                failures.push(format!("after {step} commits, no evidence was left to compare"));
            } else if found.right.is_below(TARGET) {
                let (right, target) = (found.right.figure(), TARGET.figure());
                failures.push(format!("after {step} commits, {right} is right, below {target}"));
            }
        }
        writeln!(out, "indexed at {}", commits[0])?;
        columns(&lines, out)?;
        for example in examples.iter().take(MAX_EXAMPLES) {
            writeln!(out, "wrong at the end: {example}")?;
        }
        Ok(failures)
    }
}

impl Comparison {
    fn of(kept: &BTreeMap<Place, Verdict>, fresh: &BTreeMap<Place, Verdict>) -> Self {
        let mut found = Self::default();
        for (place, verdict) in kept {
            let Some(truth) = fresh.get(place) else {
                found.unconfirmed += 1;
                continue;
            };
            let is_right = verdict.targets == truth.targets;
            let carried = verdict.is_carried.then_some(&mut found.carried_right);
            for share in carried.into_iter().chain([&mut found.right]) {
                share.whole += 1;
                share.part += u64::from(is_right);
            }
            found.wrong.extend((!is_right).then_some(*place));
        }
        found.kept = Share { part: found.right.whole, whole: fresh.len() as u64 };
        found
    }

    fn cells(&self) -> Vec<String> {
        let share = |share: Share| format!("{} ({})", share.part, share.figure());
        vec![
            self.kept.whole.to_string(),
            share(self.kept),
            share(self.right),
            self.carried_right.whole.to_string(),
            share(self.carried_right),
            self.unconfirmed.to_string(),
        ]
    }
}

/// Checks `commit` out, and hands over its ladder and the evidence of a fresh index.
fn at_commit<T>(
    clone: &Path,
    commit: &str,
    look: impl FnOnce(&Ladder<'_>, EvidenceStore) -> T,
) -> Result<T> {
    check_out(clone, commit)?;
    git(clone, &["clean", "--quiet", "-dfx"])?;
    let checkout = kg_ingest::ingest(clone)?;
    let syntax = kg_resolvers::link(&checkout.files, &checkout.layout, kg_frameworks::ALL);
    let ladder = Ladder::new(&checkout.files, &syntax);
    let programs = SearchPath::outside(clone);
    let runner = RungRunner {
        root: clone,
        sources: clone,
        programs,
        ladder: &ladder,
        layout: &checkout.layout,
    };
    let indexes = tempfile::tempdir()?;
    let fresh = runner.index(indexes.path()).and_then(|()| runner.import(indexes.path()));
    Ok(look(&ladder, fresh.with_context(|| format!("cannot index {commit}"))?))
}

fn verdicts(ladder: &Ladder<'_>, store: &EvidenceStore) -> BTreeMap<Place, Verdict> {
    let mut verdicts = BTreeMap::<_, Verdict>::new();
    for file in (0..ladder.files().len()).map(FileIx::new) {
        for (position, results) in ladder.results_by_site(store, file) {
            let place = Place { file, position };
            for result in results.iter().filter(|result| result.rung == Rung::Scip) {
                match result.conclusion {
                    Conclusion::Edge { to, evidence } => {
                        let verdict = verdicts.entry(place).or_default();
                        verdict.targets.insert(to);
                        verdict.is_carried |= evidence.rule == Rule::Outdated;
                    }
                    Conclusion::External => drop(verdicts.entry(place).or_default()),
                    Conclusion::Unresolved(_) | Conclusion::NoAnswer => {}
                }
            }
        }
    }
    verdicts
}

fn spelled(ladder: &Ladder<'_>, Place { file, position }: Place) -> String {
    format!("{}:{}:{}", ladder.files()[file.index()].path, position.line, position.col)
}
