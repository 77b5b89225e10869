//! Shell commands that run test files. Each is run from the root, and kg never runs one.

use std::collections::HashMap;

use kg_model::{Family, RepoPath};

use crate::HasSpec;
use crate::testing::TestSymbol;

/// What a runner may ask of the checkout.
pub trait TestProject {
    /// `None` for a file that is missing or may not be read.
    fn text(&self, path: &RepoPath) -> Option<String>;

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
}

/// How one file is run. Files that differ only in `selects` share a command.
#[derive(Debug)]
pub struct Invocation {
    folder: RepoPath,
    words: Vec<String>,
    selects: Vec<String>,
    style: Style,
}

/// Makes the words that tell a runner what to select.
pub(crate) type Style = fn(&[&str]) -> Vec<String>;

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

    /// Each folder above `file` that has a manifest of this name, nearest first, with its text.
    pub(crate) fn above(
        &mut self,
        file: &RepoPath,
        name: &str,
    ) -> impl Iterator<Item = (RepoPath, String)> {
        file.ancestors().filter_map(move |folder| {
            let text = self.text(&folder.join(name)?)?;
            Some((folder, text))
        })
    }
}

/// In the order of each command's first file.
pub fn commands<'a>(invocations: impl Iterator<Item = &'a Invocation>) -> Vec<String> {
    let mut groups: Vec<(&Invocation, Vec<&str>)> = Vec::new();
    for next in invocations {
        let selects = next.selects.iter().map(String::as_str);
        match groups.iter_mut().find(|(it, _)| it.folder == next.folder && it.words == next.words) {
            Some((_, selected)) => selected.extend(selects),
            None => groups.push((next, selects.collect())),
        }
    }
    groups.into_iter().map(|(invocation, selected)| invocation.command(&selected)).collect()
}

impl Invocation {
    pub(crate) fn new(
        folder: RepoPath,
        words: &[&str],
        selects: Vec<String>,
        style: Style,
    ) -> Self {
        Self { folder, words: words.iter().map(|&word| word.to_owned()).collect(), selects, style }
    }

    pub(crate) fn with_path(folder: RepoPath, words: &[&str], file: &RepoPath) -> Self {
        let path = below(&folder, file);
        // A runner would take `-x.py` for an option, and pytest `@x.py` for a file of options.
        let lead = if path.starts_with(['-', '@']) { "./" } else { "" };
        let selects = vec![format!("{lead}{path}")];
        Self::new(folder, words, selects, as_arguments)
    }

    fn command(&self, selected: &[&str]) -> String {
        let mut words = self.words.clone();
        words.extend((self.style)(selected));
        let command = words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ");
        match self.folder.is_root() {
            true => command,
            false => format!("(cd {} && {command})", quoted(&format!("./{}", self.folder))),
        }
    }
}

/// The [`Style`] of a runner that takes each selection as an argument.
pub(crate) fn as_arguments(selected: &[&str]) -> Vec<String> {
    selected.iter().map(|&word| word.to_owned()).collect()
}

/// `shell_words` leaves braces and `!` bare, which bash would expand.
fn quoted(word: &str) -> String {
    let is_plain = |it: char| it.is_alphanumeric() || "-_./:,=@+".contains(it);
    match !word.is_empty() && word.chars().all(is_plain) {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

pub(crate) fn below<'a>(folder: &RepoPath, path: &'a RepoPath) -> &'a str {
    path.as_str()[folder.as_str().len()..].trim_start_matches('/')
}
