//! Joins what selects the tests of single files into commands.

use std::cmp::Reverse;

use kg_model::RepoPath;
use rustc_hash::{FxHashMap, FxHashSet};

/// Linux limits one argument to 128 kB, and `sh -c` takes the whole command as one.
const MAX_COMMAND_BYTES: usize = 60_000;
/// The most that a style adds to one selection: quotes, a separator, and an option such as `--tests`.
const BYTES_AROUND_SELECTION: usize = 10;

/// How the selected tests of one file are run. Files with the same folder and words share a command.
#[derive(Debug)]
pub struct Invocation {
    folder: RepoPath,
    words: Vec<String>,
    style: Style,
    whole: Selection,
    /// Selects single tests, where the runner can.
    narrow: Option<Selection>,
}

/// Makes the words that tell a runner what to select.
pub(crate) type Style = fn(&[&str]) -> Vec<String>;

#[derive(Debug)]
struct Selection {
    selects: Vec<String>,
    filter: Option<Filter>,
}

/// It applies to all the files of its command, so they share none with whole files.
#[derive(Debug)]
struct Filter {
    patterns: Vec<String>,
    /// Joins the words of the files with the patterns.
    style: fn(Vec<String>, &[&str]) -> Vec<String>,
}

/// In the order of each command's first file.
pub fn commands<'a>(invocations: impl Iterator<Item = &'a Invocation>) -> Vec<String> {
    let mut commands = Vec::new();
    for alike in grouped(invocations, |it| (&it.folder, &it.words)) {
        for group in grouped(fitted(&alike), |(_, selection)| selection.filter.is_some()) {
            let mut bytes = 0;
            let parts = group.chunk_by(|(_, last), (_, next)| {
                bytes += last.bytes();
                let fits = bytes + next.bytes() <= MAX_COMMAND_BYTES;
                bytes = if fits { bytes } else { 0 };
                fits
            });
            commands.extend(parts.map(command));
        }
    }
    commands
}

impl Invocation {
    /// Whether it runs single tests, and not the whole file.
    pub fn selects_cases(&self) -> bool {
        self.narrow.is_some()
    }

    /// Runs the whole file.
    pub(crate) fn new(
        folder: RepoPath,
        words: &[&str],
        selects: Vec<String>,
        style: Style,
    ) -> Self {
        let words = words.iter().map(|&word| word.to_owned()).collect();
        Self { folder, words, style, whole: Selection { selects, filter: None }, narrow: None }
    }

    pub(crate) fn with_path(folder: RepoPath, words: &[&str], file: &RepoPath) -> Self {
        let selects = vec![path_argument(&folder, file)];
        Self::new(folder, words, selects, as_arguments)
    }

    /// Gives the runner `selects` in the place of the file, if there are any.
    pub(crate) fn narrowed(self, selects: Option<Vec<String>>) -> Self {
        let selects = selects.filter(|it| !it.is_empty());
        Self { narrow: selects.map(|selects| Selection { selects, filter: None }), ..self }
    }

    /// Runs only the tests that one of `patterns` matches, if there are any.
    pub(crate) fn filtered(
        self,
        patterns: Option<Vec<String>>,
        style: fn(Vec<String>, &[&str]) -> Vec<String>,
    ) -> Self {
        let narrow = patterns.filter(|it| !it.is_empty()).map(|patterns| Selection {
            selects: self.whole.selects.clone(),
            filter: Some(Filter { patterns, style }),
        });
        Self { narrow, ..self }
    }
}

/// The [`Style`] of a runner that takes each selection as an argument.
pub(crate) fn as_arguments(selected: &[&str]) -> Vec<String> {
    selected.iter().map(|&word| word.to_owned()).collect()
}

pub(crate) fn below<'a>(folder: &RepoPath, path: &'a RepoPath) -> &'a str {
    path.as_str()[folder.as_str().len()..].trim_start_matches('/')
}

pub(crate) fn path_argument(folder: &RepoPath, file: &RepoPath) -> String {
    let path = below(folder, file);
    // A runner would take `-x.py` for an option, and pytest `@x.py` for a file of options.
    let lead = if path.starts_with(['-', '@']) { "./" } else { "" };
    format!("{lead}{path}")
}

impl Selection {
    fn patterns(&self) -> impl Iterator<Item = &String> {
        self.filter.iter().flat_map(|it| &it.patterns)
    }

    fn bytes(&self) -> usize {
        let words = self.selects.iter().chain(self.patterns());
        words.map(|it| quoted(it).len() + BYTES_AROUND_SELECTION).sum()
    }
}

/// Single tests as far as one command has room. The files that need the most room are run whole.
fn fitted<'a>(alike: &[&'a Invocation]) -> Vec<(&'a Invocation, &'a Selection)> {
    let mut chosen =
        Vec::from_iter(alike.iter().map(|&it| (it, it.narrow.as_ref().unwrap_or(&it.whole))));
    let mut bytes: usize = chosen.iter().map(|(_, selection)| selection.bytes()).sum();
    let mut largest = Vec::from_iter(&mut chosen);
    largest.sort_by_cached_key(|(_, selection)| Reverse(selection.bytes()));
    for (invocation, selection) in largest {
        if bytes > MAX_COMMAND_BYTES {
            bytes = bytes - selection.bytes() + invocation.whole.bytes();
            *selection = &invocation.whole;
        }
    }
    chosen
}

fn command(group: &[(&Invocation, &Selection)]) -> String {
    let (invocation, first) = group[0];
    let mut selecting = (invocation.style)(&distinct(group.iter().flat_map(|it| &it.1.selects)));
    if let Some(filter) = &first.filter {
        selecting =
            (filter.style)(selecting, &distinct(group.iter().flat_map(|it| it.1.patterns())));
    }
    let words = invocation.words.iter().chain(&selecting);
    let command = Vec::from_iter(words.map(|word| quoted(word))).join(" ");
    match invocation.folder.is_root() {
        true => command,
        false => format!("(cd {} && {command})", quoted(&format!("./{}", invocation.folder))),
    }
}

/// In the order of each group's first item.
fn grouped<T, K: Eq + std::hash::Hash>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let (mut places, mut groups) = (FxHashMap::default(), Vec::<Vec<T>>::new());
    for item in items {
        let place = *places.entry(key(&item)).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(item);
    }
    groups
}

fn distinct<'a>(words: impl Iterator<Item = &'a String>) -> Vec<&'a str> {
    let mut seen = FxHashSet::default();
    words.map(String::as_str).filter(|&it| seen.insert(it)).collect()
}

/// `shell_words` leaves braces and `!` bare, which bash would expand.
fn quoted(word: &str) -> String {
    let is_plain = |it: char| it.is_alphanumeric() || "-_./:,=@+".contains(it);
    match !word.is_empty() && word.chars().all(is_plain) {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
