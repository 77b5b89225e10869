//! Which language a file is in.

use kg_model::{Language, RepoPath};

use super::c;
use super::languages::{Row, built_rows};

/// The language that the file's name suggests. [`language_in`] also looks at its text.
pub fn language_of(path: &RepoPath) -> Option<Language> {
    let (name, extension) = (path.file_name(), path.extension());
    let is_its = |row: &&Row| match extension {
        Some(extension) => row.extensions.iter().any(|own| own.eq_ignore_ascii_case(extension)),
        None => row.file_names.contains(&name),
    };
    let language = built_rows().find(is_its)?.language;
    let is_lock =
        || name.contains("-lock.") || name.contains(".lock.") || name.contains("shrinkwrap.");
    (!matches!(language, Language::Json | Language::Yaml | Language::Hcl) || !is_lock())
        .then_some(language)
}

/// As [`language_of`], but a name without an extension counts as a shell script's until the file is
/// read. Two files that are listed alike and have the same text have the same facts.
pub fn listed_as(path: &RepoPath) -> Option<Language> {
    let may_be_script = path.extension().is_none() && !path.file_name().starts_with('.');
    language_of(path).or(may_be_script.then_some(Language::Bash))
}

/// The language of the file at `path`, which has this text. Parsing may still show C to be C++.
pub fn language_in(path: &RepoPath, text: &str) -> Option<Language> {
    match listed_as(path)? {
        Language::Bash => by_first_line(text).or(language_of(path)),
        Language::C if c::is_cpp(text) => Some(Language::Cpp),
        language => Some(language),
    }
}

fn by_first_line(text: &str) -> Option<Language> {
    let words = text.lines().next()?.strip_prefix("#!")?.split_whitespace();
    let mut programs = words.filter_map(|word| word.rsplit('/').next());
    let program = programs.find(|it| *it != "env" && !it.starts_with('-') && !it.contains('='))?;
    let program = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    built_rows().find(|row| row.interpreters.contains(&program)).map(|row| row.language)
}
