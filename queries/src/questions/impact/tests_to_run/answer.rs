//! The tests to run, as a section of a reply or as a reply of their own.

use std::ops::Range;

use kg_languages::runners::{self, Invocation};
use kg_reply::listing::{aligned, counted};
use kg_reply::markdown::{block, code};
use kg_reply::{Answer, Audience, Coverage, Error, Found, Outcome, Typed, record};

use super::ground::Ground;
use super::{Selection, TestFile, commands};
use crate::Context;
use crate::questions::impact::origin::Asked;
use crate::questions::impact::untested::Untested;

/// A file with this few selected tests always has them named.
const FEW_TESTS: usize = 5;

#[derive(Debug)]
pub(crate) struct TestsToRun {
    files: Vec<TestFile>,
    left_out: usize,
    uses_coverage: bool,
    /// Whether the budget has made any file run whole.
    is_widened: bool,
    /// One for each of the files that may be listed.
    invocations: Vec<Option<Invocation>>,
    audience: Audience,
}

/// The reply to `impact --tests`.
#[derive(Debug)]
pub(crate) struct TestsAlone {
    tests: TestsToRun,
    untested: Untested,
    title: String,
    asked: Asked,
    coverage: Coverage,
}

impl TestsToRun {
    /// Lists only the first `most` files. Where they have more than `most_named` tests, the files with
    /// the most are run whole.
    pub(in crate::questions::impact) fn new(
        context: &Context,
        selection: Selection,
        most: usize,
        most_named: usize,
    ) -> Result<Self, Error> {
        let Selection { mut files, left_out, uses_coverage } = selection;
        let listed = most.min(files.len());
        let mut named: usize = files[..listed].iter().map(|it| it.tests.len()).sum();
        let mut large =
            Vec::from_iter(files[..listed].iter_mut().filter(|it| it.tests.len() > FEW_TESTS));
        large.sort_by_key(|it| it.tests.len());
        let mut is_widened = false;
        while let Some(file) = large.pop().filter(|_| named > most_named) {
            named -= file.tests.len() - 1;
            file.tests.truncate(1);
            is_widened |= !file.whole_file;
            file.whole_file = true;
        }
        let invocations = commands::invocations(context, &files[..listed])?;
        Ok(Self {
            files,
            left_out,
            uses_coverage,
            is_widened,
            invocations,
            audience: context.audience(),
        })
    }

    pub(in crate::questions::impact) fn alone(
        self,
        untested: Untested,
        title: String,
        asked: Asked,
        coverage: Coverage,
    ) -> TestsAlone {
        TestsAlone { tests: self, untested, title, asked, coverage }
    }

    pub fn listed(&self) -> Range<usize> {
        0..self.invocations.len()
    }

    pub fn text(&self, page: Range<usize>) -> String {
        let cells = |it: &TestFile| [format!("{}:{}", it.file, it.line), it.names(), it.why()];
        let rows: Vec<_> = self.files[page.clone()].iter().map(cells).collect();
        let mut text = format!("tests to run: {}\n", self.heading());
        text.extend(aligned(&rows).iter().map(|row| format!("  {row}\n")));
        let lead = if page.len() < self.files.len() { "run those listed" } else { "run" };
        text.extend(self.commands(&page).iter().map(|command| format!("{lead}: {command}\n")));
        text + &self.without_runner(&page)
    }

    pub fn markdown(&self, page: Range<usize>) -> String {
        let mut text = format!("#### Tests to run: {}\n\n", self.heading());
        let bullet = |it: &TestFile| format!("- {} {}\n", code(it.file.as_str()), it.why());
        text.extend(self.files[page.clone()].iter().map(bullet));
        let commands: String = self.commands(&page).iter().map(|it| format!("{it}\n")).collect();
        if !commands.is_empty() {
            text += &format!("\n{}", block("sh", &commands));
        }
        format!("{text}\n{}", self.without_runner(&page))
    }

    pub fn json(&self) -> impl Typed {
        record! {
            tests: &self.files[self.listed()],
            tests_total: self.files.len(),
            tests_left_out: self.left_out,
            test_commands: self.commands(&self.listed()),
        }
    }

    fn heading(&self) -> String {
        if self.files.is_empty() {
            return "none found".to_owned();
        }
        let mut heading = counted(self.files.len(), "file");
        let possible = self.files.len() - self.files.partition_point(TestFile::is_sure);
        if possible == self.files.len() {
            heading += ", only possible";
        } else if possible > 0 {
            heading += &format!(", {possible} of them only possible");
        }
        if self.invocations.len() < self.files.len() {
            let option = if self.audience == Audience::Server { "tests=true" } else { "--tests" };
            heading += &format!("; {option} lists all");
        }
        if self.is_widened {
            heading += &format!("; {} names every single test", self.audience.option("budget", 0));
        }
        if self.left_out > 0 {
            let option = self.audience.option("min_confidence", 0);
            heading += &format!("; {option} adds {} unlikely ones", self.left_out);
        }
        heading
    }

    fn commands(&self, page: &Range<usize>) -> Vec<String> {
        runners::commands(self.invocations[page.clone()].iter().flatten())
    }

    fn without_runner(&self, page: &Range<usize>) -> String {
        match self.invocations[page.clone()].iter().filter(|it| it.is_none()).count() {
            0 => String::new(),
            count => format!("no manifest names a known runner for {}\n", counted(count, "file")),
        }
    }
}

impl TestFile {
    /// As in `test_add and 2 more`.
    fn names(&self) -> String {
        match self.tests.len() {
            0 if !self.is_doctest => "the whole file".to_owned(),
            1.. if self.whole_file => format!("{} and the whole file", self.tests[0].name),
            0 | 1 => self.name.to_string(),
            count => format!("{} and {} more", self.name, count - 1),
        }
    }

    fn why(&self) -> String {
        let why = match self.ground {
            Ground::Changed | Ground::Coverage => self.ground.describe().to_owned(),
            ground => format!("depth {}, {}", self.depth, ground.describe()),
        };
        match self.tests.iter().filter(|it| it.ground != self.ground).count() {
            0 => why,
            others => format!("{why}; {others} for weaker reasons"),
        }
    }
}

impl Answer for TestsAlone {
    fn entries(&self) -> usize {
        self.tests.files.len()
    }

    /// Never `absent`: a test can also run code as a program, or by reflection.
    fn outcome(&self) -> Outcome {
        let unseen = match self.tests.uses_coverage {
            true => "tests that run the code as an installed program may be missing",
            false => {
                "tests that run the code by reflection, or as an installed program, may be missing"
            }
        };
        let found = Found::sure_if(self.tests.files.first().is_some_and(TestFile::is_sure));
        found.or_leads(true).within(self.coverage.clone().notes([unseen.to_owned()]))
    }

    fn text(&self, page: Range<usize>) -> String {
        format!("impact of {}\n{}{}", self.title, self.untested.text(), self.tests.text(page))
    }

    fn markdown(&self, page: Range<usize>) -> String {
        let (title, untested) = (code(&self.title), self.untested.markdown());
        format!("### Impact of {title}\n{untested}\n{}", self.tests.markdown(page))
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        record! {
            results: &self.tests.files[page.clone()],
            test_commands: self.tests.commands(&page),
            tests_left_out: self.tests.left_out,
            #[serde(flatten)] untested: self.untested.json(),
            #[serde(flatten)] asked: &self.asked,
        }
    }
}
