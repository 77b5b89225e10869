//! What an import of coverage did.

use std::collections::BTreeSet;
use std::ops::Range;

use kg_reply::listing::{counted, some_of};
use kg_reply::{Answer, Outcome, Typed, record};
use kg_resolvers::coverage::{Examples, Recorded, ReportSummary};

/// A loop that writes one report for each test makes too many to list.
const MAX_REPORTS_LISTED: usize = 5;
const MAX_EXAMPLES: usize = 3;

#[derive(Debug)]
pub(super) struct Imported {
    /// Each with the name that the user gave for it.
    pub reports: Vec<(String, ReportSummary)>,
    pub recorded: Recorded,
    pub has_dropped: bool,
}

#[derive(Debug)]
pub(super) struct Dropped {
    pub symbols: usize,
}

impl Imported {
    /// Describes one kind of left-over across all reports, if there is any.
    fn left_over(&self, what: &str, of: fn(&ReportSummary) -> &Examples) -> Option<String> {
        let all = self.reports.iter().map(|it| of(&it.1));
        let examples = BTreeSet::from_iter(all.clone().flat_map(|it| &it.examples));
        let count = all.map(|it| it.count).max()?.max(examples.len());
        let examples = Vec::from_iter(examples.into_iter().take(MAX_EXAMPLES));
        (count > 0)
            .then(|| format!("{what}: {count}, such as {}", some_of(&examples, MAX_EXAMPLES)))
    }
}

impl Answer for Imported {
    fn entries(&self) -> usize {
        1
    }

    fn outcome(&self) -> Outcome {
        let changed =
            self.left_over("files left out because their text differs", |it| &it.changed_files);
        let lost =
            if self.has_dropped { ", and --drop has removed their earlier coverage" } else { "" };
        let changed =
            changed.map(|it| format!("{it}{lost}; name the commit that was measured with --rev"));
        let unknown = self.left_over("names that are no test here", |it| &it.unknown_tests);
        let nameless = (self.recorded.tests == 0 && unknown.is_none()).then(|| {
            "no report names a test, so `impact` still selects tests by the graph alone; \
             record each test apart, or name the test with --test"
                .to_owned()
        });
        Outcome::done_except(changed)
            .noting(unknown)
            .noting(self.left_over("paths that are no source file here", |it| &it.unknown_files))
            .noting(nameless)
    }

    fn text(&self, _: Range<usize>) -> String {
        let describe = |(name, it): &(String, ReportSummary)| {
            let (files, tests) = (counted(it.files, "file"), counted(it.tests, "test"));
            format!("imported {name} ({}): {files}, {tests}\n", it.format)
        };
        let reports = match self.reports.len() {
            ..=MAX_REPORTS_LISTED => self.reports.iter().map(describe).collect(),
            count => format!("imported {count} reports\n"),
        };
        let Recorded { tests, functions, functions_run } = self.recorded;
        let (functions, tests) = (counted(functions, "function"), counted(tests, "test"));
        format!("{reports}{functions_run} of {functions} ran, test code included; {tests} named\n")
    }

    fn json(&self, _: Range<usize>) -> impl Typed {
        let reports = self.reports.iter();
        let reports =
            reports.map(|(name, it)| record! { report: name, #[serde(flatten)] summary: it, });
        record! {
            results: vec![record! {
                #[serde(flatten)] recorded: self.recorded,
                reports: reports.collect::<Vec<_>>(),
            }],
        }
    }
}

impl Answer for Dropped {
    fn entries(&self) -> usize {
        1
    }

    fn outcome(&self) -> Outcome {
        Outcome::done()
    }

    fn text(&self, _: Range<usize>) -> String {
        format!("dropped the coverage of {}\n", counted(self.symbols, "symbol"))
    }

    fn json(&self, _: Range<usize>) -> impl Typed {
        record! { results: vec![record! { dropped: self.symbols }] }
    }
}
