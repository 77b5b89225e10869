//! Sets the tests that kg selects for each broken function beside those that failed.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use kg_model::RepoPath;

use super::record::{Record, Tests, count};
use crate::kg::Kg;
use crate::report::{cells, columns};
use crate::selection::Selection;
use crate::tally::Share;

const LEAST_RECALL: Share = Share { part: 95, whole: 100 };
const LEAST_RECALL_WITH_COVERAGE: Share = Share { part: 99, whole: 100 };
/// With coverage, how many tests may be selected for each that fails.
const MOST_SELECTED_PER_FAILING: Share = Share { part: 3, whole: 2 };

/// Each share is summed over the broken functions.
#[derive(Default)]
pub struct Score {
    /// Of the failing tests.
    found: Share,
    /// Of all tests, as is the next.
    selected: Share,
    failing: Share,
    /// Of the functions, those whose first selected file has a test that fails.
    first_fails: Share,
}

pub fn of(
    kg: &Kg,
    root: &Path,
    broken: &[String],
    record: &Record,
    out: &mut impl Write,
) -> Result<Score> {
    let mut lines = vec![cells(&["function", "failing", "selected", "missed", "such as"])];
    let (mut score, all) = (Score::default(), count(&record.passing));
    for id in broken {
        let selection: Selection = kg.ask(root, &["impact", "--tests", "--budget=0", "--", id])?;
        let is_selected = |(file, name): &(&RepoPath, &String)| {
            selection.of(file).is_some_and(|it| it.holds(name))
        };
        let failing = &record.failing[id];
        let [found, selected] =
            [failing, &record.passing].map(|it| each(it).filter(is_selected).count() as u64);
        let missed =
            each(failing).find(|it| !is_selected(it)).map(|(file, name)| format!("{file} {name}"));
        let first = selection.results.iter().find(|it| record.passing.contains_key(&it.file));
        let first_fails = first.is_some_and(|it| failing.contains_key(&it.file));
        score.found += Share { part: found, whole: count(failing) };
        score.selected += Share { part: selected, whole: all };
        score.failing += Share { part: count(failing), whole: all };
        score.first_fails += Share { part: first_fails.into(), whole: 1 };
        let counts = [count(failing), selected, count(failing) - found].map(|it| it.to_string());
        lines.push([vec![id.clone()], counts.to_vec(), vec![missed.unwrap_or_default()]].concat());
    }
    columns(&lines, out)?;
    let Score { found, selected, failing, first_fails } = score;
    writeln!(out, "{all} tests pass with nothing broken")?;
    writeln!(
        out,
        "failing tests selected: {} of {} ({})",
        found.part,
        found.whole,
        found.figure()
    )?;
    writeln!(
        out,
        "mean share of the suite: {} selected, {} failing",
        selected.figure(),
        failing.figure()
    )?;
    writeln!(out, "the first file selected fails: {} of {}", first_fails.part, first_fails.whole)?;
    Ok(score)
}

fn each(tests: &Tests) -> impl Iterator<Item = (&RepoPath, &String)> {
    tests.iter().flat_map(|(file, names)| names.iter().map(move |name| (file, name)))
}

impl Score {
    pub fn missed_targets(&self, has_coverage: bool) -> Vec<String> {
        let least = if has_coverage { LEAST_RECALL_WITH_COVERAGE } else { LEAST_RECALL };
        let few = self.found.is_below(least).then(|| {
            format!(
                "{} of the failing tests are selected, below {}",
                self.found.figure(),
                least.figure()
            )
        });
        let per_failing = Share { part: self.selected.part, whole: self.failing.part };
        let many = (has_coverage && MOST_SELECTED_PER_FAILING.is_below(per_failing))
            .then(|| format!("{} tests are selected for each that fails", per_failing.figure()));
        few.into_iter().chain(many).collect()
    }
}
