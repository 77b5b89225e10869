//! Scores kg against what real test suites ran.
//!
//! `answers` reads a recording. `calls` sets kg's edges beside it, `selection` does the same for
//! `impact --tests`, and `scores` keeps the figures that must not drop.

mod answers;
pub mod calls;
mod missed;
mod scores;
mod selection;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use self::calls::Witnessed;
use self::scores::{Measure, Scores};
use crate::corpus::{Corpus, Project, ProjectLanguage, Split};
use crate::kg::Kg;
use crate::oracle;
use crate::report::{cells, columns};
use crate::sources::Cache;
use crate::tally::Share;

#[derive(clap::Args)]
pub struct Runtime {
    /// Folder names in gold-corpus/suites [default: all]
    #[arg(value_name = "SUITE")]
    names: Vec<String>,
    /// Only the suites in this language
    #[arg(long, short)]
    language: Option<ProjectLanguage>,
    /// Only the suites of this split
    #[arg(long)]
    split: Option<Split>,
    /// Show the commonest causes of misses, and N examples (never of held-out suites)
    #[arg(long, value_name = "N")]
    missed: Option<usize>,
    /// Only the examples whose line of output holds TEXT
    #[arg(long, value_name = "TEXT", requires = "missed")]
    matching: Option<String>,
    /// Also count, for each rule, how many of its edges at sites that ran were witnessed
    #[arg(long)]
    rules: bool,
    /// Also score the tests that this release build of kg selects
    #[arg(long, value_name = "FILE")]
    kg: Option<PathBuf>,
    /// How many functions of each suite to select tests for
    #[arg(long, value_name = "N", default_value_t = 50, conflicts_with_all = ["check", "update"])]
    functions: usize,
    /// Fail if a score is worse than the recorded one
    #[arg(long, conflicts_with = "update")]
    check: bool,
    /// Rewrite what was scored in gold-corpus/scores-runtime.tsv
    #[arg(long)]
    update: bool,
    /// First run the suites, and rewrite their answers.tsv
    #[arg(long)]
    record: bool,
}

impl Runtime {
    pub fn run(&self, corpus: &Corpus, cache: &Cache, out: &mut impl Write) -> Result<Vec<String>> {
        let mut suites = corpus.suites(&self.names)?;
        suites.retain(|suite| {
            self.language.is_none_or(|language| language == suite.language)
                && self.split.is_none_or(|split| split == suite.split)
        });
        ensure!(!suites.is_empty(), "no suite fits; see gold-corpus/suites");

        let mut scores = Scores::default();
        let mut rules = BTreeMap::<_, Share>::new();
        for suite in &suites {
            if self.record {
                record(suite, corpus, cache)?;
            }
            let witnessed = Witnessed::of(suite, cache)?;
            scores.add(suite, Measure::Calls, witnessed.recall(|_| true));
            scores.add(suite, Measure::CallsFromTests, witnessed.recall(|it| it.is_in_test));
            scores.add(suite, Measure::CallsFromSource, witnessed.recall(|it| !it.is_in_test));
            for ((language, rule), share) in witnessed.by_rule() {
                *rules.entry((language, suite.split, rule)).or_default() += share;
            }
            let shown = self.missed.filter(|_| suite.split == Split::Tuning);
            let matching = self.matching.as_deref().unwrap_or_default();
            if let Some(limit) = shown {
                let misses = missed::calls(&witnessed);
                missed::print(&suite.name, "calls", misses, matching, limit, out)?;
            }
            if let Some(binary) = &self.kg {
                let selected = selection::score(&Kg::new(binary)?, &witnessed, self.functions)
                    .with_context(|| format!("cannot select the tests of {}", suite.name))?;
                for (measure, share) in selected.shares {
                    scores.add(suite, measure, share);
                }
                if let Some(limit) = shown {
                    missed::print(&suite.name, "test files", selected.files, matching, limit, out)?;
                    missed::print(&suite.name, "tests", selected.tests, matching, limit, out)?;
                }
            }
        }
        scores.print(&suites, out)?;
        if self.rules {
            let mut lines = vec![cells(&["language", "split", "rule", "witnessed edges"])];
            for ((language, split, rule), share) in rules {
                lines.push(cells(&[language, split.name(), rule.as_str(), &counted(share)]));
            }
            columns(&lines, out)?;
        }
        if self.update {
            scores.record(corpus)?;
        }
        if self.check { scores.check(corpus) } else { Ok(Vec::new()) }
    }
}

fn record(suite: &Project, corpus: &Corpus, cache: &Cache) -> Result<()> {
    let recorder = match suite.language {
        ProjectLanguage::Typescript => ProjectLanguage::Javascript,
        other => other,
    };
    let text = oracle::run(&format!("{}-runtime", recorder.name()), corpus, cache, suite)?;
    answers::parse(&text).with_context(|| format!("bad answers for {}", suite.name))?;
    corpus.write(&suite.answers_file(), &text)
}

fn counted(share: Share) -> String {
    format!("{} ({}/{})", share.figure(), share.part, share.whole)
}
