//! Which language a file is in.

use kg_model::{Language, RepoPath};

use crate::spec::{ByText, SharedExtensions};
use crate::{HasSpec, is_built};

/// The language that the file's name suggests. [`language_in`] also looks at its text.
pub fn language_of(path: &RepoPath) -> Option<Language> {
    let name = path.file_name();
    let language = named_by(path).filter(|&language| is_built(language))?;
    let is_lock =
        || name.contains("-lock.") || name.contains(".lock.") || name.contains("shrinkwrap.");
    (!language.spec().files.has_lock_files || !is_lock()).then_some(language)
}

/// As [`language_of`], but also for a name that leaves it open until the file is read: one with a
/// shared extension such as `.m`, or one without an extension, which counts as a shell script's.
/// Two source files that are listed alike and have the same text have the same facts.
pub fn listed_as(path: &RepoPath) -> Option<Language> {
    let may_be_script = path.extension().is_none() && !path.file_name().starts_with('.');
    let shell = || crate::all().find(|it| matches!(it.spec().files.by_text, ByText::FirstLine));
    let shared = || built().find(|&language| shared_with(language, path).is_some());
    language_of(path).or_else(shared).or_else(|| may_be_script.then(shell).flatten())
}

/// The language of the file at `path`, which has this text. Parsing may still show C to be C++.
pub fn language_in(path: &RepoPath, text: &str) -> Option<Language> {
    let listed = listed_as(path)?;
    if shared_with(listed, path).is_some_and(|shared| !(shared.is_own)(text)) {
        return None;
    }
    match listed.spec().files.by_text {
        ByText::Never => Some(listed),
        ByText::FirstLine => by_first_line(text).or(language_of(path)),
        ByText::Dialect(dialect) => dialect(text).filter(|&it| is_built(it)).or(Some(listed)),
    }
}

pub(crate) fn built() -> impl Iterator<Item = Language> {
    crate::all().filter(|&language| is_built(language))
}

/// The language that the file's name alone shows, even if this build leaves it out.
pub(crate) fn named_by(path: &RepoPath) -> Option<Language> {
    let (name, extension) = (path.file_name(), path.extension());
    // `page.blade.php` is a template before it is PHP.
    let both = path.stem().rfind('.').map(|dot| &name[dot + 1..]);
    let has_both = |both| crate::all().find(|it| it.spec().files.extensions.contains(&both));
    if let Some(language) = both.and_then(has_both) {
        return Some(language);
    }
    let language = crate::all().find(|language| {
        let files = &language.spec().files;
        match extension {
            Some(extension) => {
                files.extensions.iter().any(|own| own.eq_ignore_ascii_case(extension))
            }
            None => files.names.contains(&name),
        }
    });
    language.filter(|&language| shared_with(language, path).is_none())
}

/// Whether a line of `text` starts with one of `starts`, after its indentation.
pub(crate) fn has_line_starting(text: &str, starts: &[&str]) -> bool {
    text.lines().map(str::trim_start).any(|line| starts.iter().any(|it| line.starts_with(it)))
}

fn shared_with(language: Language, path: &RepoPath) -> Option<SharedExtensions> {
    let shared = language.spec().files.shared?;
    shared.extensions.contains(&path.extension()?).then_some(shared)
}

fn by_first_line(text: &str) -> Option<Language> {
    let words = text.lines().next()?.strip_prefix("#!")?.split_whitespace();
    let mut programs = words.filter_map(|word| word.rsplit('/').next());
    let program = programs.find(|it| *it != "env" && !it.starts_with('-') && !it.contains('='))?;
    let program = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    built().find(|language| language.spec().files.interpreters.contains(&program))
}
