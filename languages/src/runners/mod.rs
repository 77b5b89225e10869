//! Shell commands that run tests. Each is run from the root, and kg never runs one.
//!
//! A command may run more tests than were selected, but never fewer. So wherever a runner's filter
//! could miss a selected test, the command runs that test's whole file.

mod cases;
mod invocation;

use std::collections::HashMap;

use kg_model::{Family, RepoPath, SymbolKind};

pub(crate) use self::cases::{Parsed, Title, escaped, is_identifier};
pub use self::invocation::{Invocation, commands};
pub(crate) use self::invocation::{as_arguments, below, path_argument};
use crate::HasSpec;
use crate::testing::TestSymbol;

/// What a runner may ask of the checkout.
pub trait TestProject {
    /// `None` for a file that is missing or may not be read.
    fn text(&self, path: &RepoPath) -> Option<String>;

    /// The files directly in `folder`, manifests included.
    fn files_in(&self, folder: &RepoPath) -> Vec<RepoPath>;

    /// The file and line of the `mod name;` that brings the file into its crate.
    fn declared_at(&self, path: &RepoPath) -> Option<(RepoPath, u32)>;

    fn symbols(&self, path: &RepoPath) -> Vec<TestSymbol<'_>>;
}

pub struct SelectedTest<'a> {
    pub family: Family,
    pub file: &'a RepoPath,
    /// The function of the file that reaches the change first.
    pub nearest: &'a str,
    pub is_doctest: bool,
    /// With none, the whole file is selected.
    pub cases: &'a [SelectedCase<'a>],
}

/// One test, or a class or a suite, which stands for all its tests, the inherited ones too.
/// Any other symbol selects its whole file.
#[derive(Clone, Copy, Debug)]
pub struct SelectedCase<'a> {
    pub qualified_name: &'a str,
    /// The line of its name.
    pub line: u32,
    pub kind: SymbolKind,
}

pub struct Runners<'a> {
    pub(crate) project: &'a dyn TestProject,
    texts: HashMap<RepoPath, Option<String>>,
}

impl<'a> Runners<'a> {
    pub fn new(project: &'a dyn TestProject) -> Self {
        Self { project, texts: HashMap::new() }
    }

    /// `None` where no manifest names a runner.
    pub fn invocation(&mut self, test: &SelectedTest) -> Option<Invocation> {
        (test.family.spec().tests.runner)(self, test)
    }

    pub(crate) fn text(&mut self, path: &RepoPath) -> Option<String> {
        let read = |path: &RepoPath| self.project.text(path);
        self.texts.entry(path.clone()).or_insert_with_key(read).clone()
    }

    pub(crate) fn text_in(&mut self, folder: &RepoPath, name: &str) -> Option<String> {
        self.text(&folder.join(name)?)
    }

    /// Each folder above `file` that has a manifest of this name, nearest first, with its text.
    pub(crate) fn above(
        &mut self,
        file: &RepoPath,
        name: &str,
    ) -> impl Iterator<Item = (RepoPath, String)> {
        file.ancestors().filter_map(move |folder| {
            let text = self.text_in(&folder, name)?;
            Some((folder, text))
        })
    }

    /// The nearest folder above `file` that has a manifest of one of these names, with its text.
    pub(crate) fn nearest(
        &mut self,
        file: &RepoPath,
        names: &[&str],
    ) -> Option<(RepoPath, String)> {
        file.ancestors().find_map(|folder| {
            let text = names.iter().find_map(|name| self.text_in(&folder, name))?;
            Some((folder, text))
        })
    }
}
