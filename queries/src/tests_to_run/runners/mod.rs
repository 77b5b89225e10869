//! Shell commands that run test files. Each is run from the root, and kg never runs one.

mod cargo;
mod go;
mod maven;
mod node;
mod python;

use std::collections::HashMap;

use kg_model::{Family, RepoPath};

use super::TestFile;
use crate::Context;
use crate::dependencies::Dependencies;

/// With more, `go test` runs the whole package.
const MAX_GO_TESTS_NAMED: usize = 12;

/// How one file is run. Files that differ only in `selects` share a command.
#[derive(Debug)]
pub(super) struct Invocation {
    folder: RepoPath,
    words: Vec<String>,
    selects: Vec<String>,
    style: Style,
}

/// How a runner is told what to select.
#[derive(Clone, Copy, Debug)]
enum Style {
    Arguments,
    GoPattern,
    MavenList,
    /// Filters after `--`, where an empty one takes everything.
    CargoFilters,
}

pub(super) struct Runners<'a> {
    context: &'a Context,
    map: &'a Dependencies,
    texts: HashMap<RepoPath, Option<String>>,
}

impl<'a> Runners<'a> {
    pub fn new(context: &'a Context, map: &'a Dependencies) -> Self {
        Self { context, map, texts: HashMap::new() }
    }

    /// `None` where no manifest names a runner.
    pub fn invocation(&mut self, test: &TestFile) -> Option<Invocation> {
        let file = &test.file;
        match test.family {
            Family::Python if test.is_doctest => self.python_doctests(file),
            Family::Python => Some(self.python(file)),
            Family::Go => Some(self.go(file, &test.name)),
            Family::Rust => self.cargo(file, test.is_doctest),
            Family::Java => self.maven(file),
            Family::Script => self.node(file),
            Family::Php => {
                let (package, manifest) = self.above(file, "composer.json").next()?;
                let has_pest = manifest.contains(r#""pestphp/pest""#);
                let runner = if has_pest { "vendor/bin/pest" } else { "vendor/bin/phpunit" };
                Some(Invocation::with_path(package, &[runner], file))
            }
            Family::Ruby if file.stem().ends_with("_spec") => {
                let (project, _) = self.above(file, "Gemfile").next()?;
                Some(Invocation::with_path(project, &["bundle", "exec", "rspec"], file))
            }
            _ => None,
        }
    }

    fn text(&mut self, path: &RepoPath) -> Option<String> {
        let read = |path: &RepoPath| self.context.read_admitted(path).ok();
        self.texts.entry(path.clone()).or_insert_with_key(read).clone()
    }

    /// Each folder above `file` that has a manifest of this name, nearest first, with its text.
    fn above(&mut self, file: &RepoPath, name: &str) -> impl Iterator<Item = (RepoPath, String)> {
        file.ancestors().filter_map(move |folder| {
            let text = self.text(&folder.join(name)?)?;
            Some((folder, text))
        })
    }
}

/// In the order of each command's first file.
pub(super) fn commands<'a>(invocations: impl Iterator<Item = &'a Invocation>) -> Vec<String> {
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
    fn new(folder: RepoPath, words: &[&str], selects: Vec<String>, style: Style) -> Self {
        Self { folder, words: words.iter().map(|&word| word.to_owned()).collect(), selects, style }
    }

    fn with_path(folder: RepoPath, words: &[&str], file: &RepoPath) -> Self {
        let path = below(&folder, file);
        // A runner would take `-x.py` for an option, and pytest `@x.py` for a file of options.
        let lead = if path.starts_with(['-', '@']) { "./" } else { "" };
        let selects = vec![format!("{lead}{path}")];
        Self::new(folder, words, selects, Style::Arguments)
    }

    fn command(&self, selected: &[&str]) -> String {
        let mut words = self.words.clone();
        let owned = selected.iter().map(|&word| word.to_owned());
        match self.style {
            Style::Arguments => words.extend(owned),
            Style::GoPattern if selected.len() > MAX_GO_TESTS_NAMED || selected.contains(&"") => {}
            Style::GoPattern => {
                words.extend(["-run".into(), format!("^({})$", selected.join("|"))])
            }
            Style::MavenList => words.push(format!("-Dtest={}", selected.join(","))),
            Style::CargoFilters
                if selected.iter().any(|it| it.is_empty() || it.starts_with('-')) => {}
            Style::CargoFilters => words.extend(["--".to_owned()].into_iter().chain(owned)),
        }
        let command = words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ");
        match self.folder.is_root() {
            true => command,
            false => format!("(cd {} && {command})", quoted(&format!("./{}", self.folder))),
        }
    }
}

/// `shell_words` leaves braces and `!` bare, which bash would expand.
fn quoted(word: &str) -> String {
    let is_plain = |it: char| it.is_alphanumeric() || "-_./:,=@+".contains(it);
    match !word.is_empty() && word.chars().all(is_plain) {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

fn below<'a>(folder: &RepoPath, path: &'a RepoPath) -> &'a str {
    path.as_str()[folder.as_str().len()..].trim_start_matches('/')
}
