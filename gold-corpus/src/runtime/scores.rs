//! The figures of each suite, and the committed table of them.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::Write;

use anyhow::{Context, Result, bail};

use super::counted;
use crate::corpus::{Corpus, Project};
use crate::report::{cells, columns};
use crate::tally::Share;

const FILE: &str = "gold-corpus/scores-runtime.tsv";
const UPDATE: &str = "run `gold-corpus runtime --update`";

#[derive(Default)]
pub struct Scores(BTreeMap<(String, Measure), Share>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Measure {
    Calls,
    CallsFromTests,
    CallsFromSource,
    /// Of the test files that entered a function, those that kg selects.
    FilesFound,
    FilesFoundSurely,
    /// Of all test files.
    FilesSelected,
    FilesNeeded,
    TestsFound,
    TestsSelected,
    TestsNeeded,
}

/// The measures with their names, as the tables that are printed.
const TABLES: [&[(Measure, &str)]; 3] = [
    &[
        (Measure::Calls, "calls found"),
        (Measure::CallsFromTests, "from tests"),
        (Measure::CallsFromSource, "from source"),
    ],
    &[
        (Measure::FilesFound, "entering files selected"),
        (Measure::FilesFoundSurely, "selected as sure"),
        (Measure::FilesSelected, "share of files selected"),
        (Measure::FilesNeeded, "share of files needed"),
    ],
    &[
        (Measure::TestsFound, "entering tests selected"),
        (Measure::TestsSelected, "share of tests selected"),
        (Measure::TestsNeeded, "share of tests needed"),
    ],
];

impl Scores {
    pub fn add(&mut self, suite: &Project, measure: Measure, share: Share) {
        self.0.insert((suite.name.clone(), measure), share);
    }

    /// `suites` are ordered by language and split, and each such group is also pooled.
    pub fn print(&self, suites: &[Project], out: &mut impl Write) -> Result<()> {
        for table in TABLES {
            let mut lines = vec![cells(&["suite", "kind", "language", "split"])];
            lines[0].extend(table.iter().map(|&(_, name)| name.to_owned()));
            let mut add_line = |name: &str, kind: &str, pooled: &[Project]| {
                let shares = table.iter().map(|&(measure, _)| self.pooled(pooled, measure));
                if shares.clone().any(|share| share.whole > 0) {
                    let (language, split) = (pooled[0].language.name(), pooled[0].split.name());
                    let figures = shares.map(counted).collect();
                    lines.push([cells(&[name, kind, language, split]), figures].concat());
                }
            };
            for group in suites.chunk_by(|a, b| (a.language, a.split) == (b.language, b.split)) {
                for alone in group.chunks(1) {
                    add_line(&alone[0].name, alone[0].kind.map_or("", |kind| kind.name()), alone);
                }
                if group.len() > 1 {
                    add_line("pooled", "", group);
                }
            }
            if lines.len() > 1 {
                columns(&lines, out)?;
                writeln!(out)?;
            }
        }
        Ok(())
    }

    /// Keeps the committed rows that were not scored, unless their suite is gone.
    pub fn record(&self, corpus: &Corpus) -> Result<()> {
        let (mut all, suites) = (Self::committed(corpus)?.0, corpus.suites(&[])?);
        all.retain(|(name, _), _| suites.iter().any(|suite| suite.name == *name));
        all.extend(self.0.clone());
        let mut text = "# suite\tmeasure\tpart\twhole\tshare\n".to_owned();
        for ((suite, measure), share @ Share { part, whole }) in all {
            writeln!(text, "{suite}\t{}\t{part}\t{whole}\t{}", measure.name(), share.figure())?;
        }
        corpus.write(FILE, &text)
    }

    /// Every way in which these scores fall short of the committed ones.
    pub fn check(&self, corpus: &Corpus) -> Result<Vec<String>> {
        let (committed, suites) = (Self::committed(corpus)?.0, corpus.suites(&[])?);
        let mut failures = Vec::new();
        for (key @ (suite, measure), &new) in &self.0 {
            let name = measure.name();
            match committed.get(key) {
                None => failures.push(format!("{suite}: `{name}` is not in {FILE}; {UPDATE}")),
                Some(&old) if measure.is_worse(old, new) => {
                    let (old, new) = (counted(old), counted(new));
                    failures.push(format!("{suite}: `{name}` went from {old} to {new}"));
                }
                Some(_) => {}
            }
        }
        let names = committed.keys().map(|(name, _)| name);
        let gone = names.filter(|&name| suites.iter().all(|suite| suite.name != *name));
        failures.extend(gone.map(|name| format!("{name} is in {FILE}, but not in the corpus")));
        failures.dedup();
        Ok(failures)
    }

    fn committed(corpus: &Corpus) -> Result<Self> {
        let mut scores = Self::default();
        let text = corpus.read(FILE)?.unwrap_or_default();
        for row in text.lines().filter(|row| !row.starts_with('#')) {
            scores.add_row(row).with_context(|| format!("cannot use `{row}` in {FILE}"))?;
        }
        Ok(scores)
    }

    fn add_row(&mut self, row: &str) -> Result<()> {
        let [suite, name, part, whole, _] = row.split('\t').collect::<Vec<_>>()[..] else {
            bail!("it must have five fields");
        };
        let &(measure, _) = measures().find(|it| it.1 == name).context("unknown measure")?;
        let share = Share { part: part.parse()?, whole: whole.parse()? };
        self.0.insert((suite.to_owned(), measure), share);
        Ok(())
    }

    fn pooled(&self, suites: &[Project], measure: Measure) -> Share {
        let mut pooled = Share::default();
        for suite in suites {
            pooled += self.0.get(&(suite.name.clone(), measure)).copied().unwrap_or_default();
        }
        pooled
    }
}

impl Measure {
    fn name(self) -> &'static str {
        measures().find(|it| it.0 == self).map_or("", |it| it.1)
    }

    fn is_worse(self, old: Share, new: Share) -> bool {
        match self {
            Self::FilesSelected | Self::TestsSelected => old.is_below(new),
            // These come from the recording alone.
            Self::FilesNeeded | Self::TestsNeeded => false,
            _ => new.is_below(old),
        }
    }
}

fn measures() -> impl Iterator<Item = &'static (Measure, &'static str)> {
    TABLES.into_iter().flatten()
}
