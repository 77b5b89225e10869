//! Chooses the commits that fix a fault in a few source files.

use std::path::Path;

use anyhow::{Result, ensure};
use kg_languages::{listed_as, role_of};
use kg_model::{RepoPath, Role};

use crate::commits::git;

const MAX_FILES: usize = 3;
const MIN_WORDS: usize = 5;
const FIXING: &[&str] = &["fix", "fixed", "fixes", "bug", "bugfix"];
/// A subject with one of these is about no behaviour.
const COSMETIC: &str = "typo typos doc docs docstring comment comments lint linter clippy format \
                        formatting spelling test tests ci chore style typing mypy warning warnings";
/// Far more than it takes to find the questions.
const MAX_COMMITS: &str = "--max-count=3000";

pub struct Question {
    pub parent: String,
    pub message: String,
    /// The source files that it changed, and did not make.
    pub files: Vec<String>,
}

pub fn newest(root: &Path, revision: &str, count: usize) -> Result<Vec<Question>> {
    let options = ["--no-merges", "--no-renames", "--name-status", "--format=%x00%P%x01%B%x01"];
    let log = git(root, &[&["log", MAX_COMMITS], &options[..], &[revision, "--"]].concat())?;
    let questions = Vec::from_iter(log.split('\0').filter_map(question).take(count));
    ensure!(questions.len() == count, "it has only {} fixes; lower --commits", questions.len());
    Ok(questions)
}

fn question(entry: &str) -> Option<Question> {
    let [parent, message, changes] = entry.split('\x01').collect::<Vec<_>>()[..] else {
        return None;
    };
    let subject = message.lines().next()?.to_lowercase();
    let has = |word: &str| subject.split(|it: char| !it.is_alphanumeric()).any(|it| it == word);
    let is_source = |path: &&str| {
        let path = RepoPath::new(path).unwrap_or_default();
        // A file without an extension is listed in case it is a script.
        let language = listed_as(&path).filter(|_| path.file_name().contains('.'));
        language.is_some_and(|it| it.is_code() && role_of(&path, it, false) == Role::Src)
    };
    let changed = changes.lines().filter_map(|line| line.strip_prefix("M\t"));
    let files = Vec::from_iter(changed.filter(is_source).map(str::to_owned));
    let is_fit = FIXING.iter().any(|it| has(it))
        && !COSMETIC.split_whitespace().any(has)
        && message.split_whitespace().count() >= MIN_WORDS
        && (1..=MAX_FILES).contains(&files.len());
    is_fit.then(|| Question { parent: parent.into(), message: message.trim().into(), files })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_fix_of_existing_source_is_a_question() {
        let files = |subject: &str, changes: &str| {
            question(&format!("abc\x01{subject} of an empty cart\n\x01\n{changes}"))
                .map(|it| it.files)
        };
        let changes = "M\tcart.py\nA\ttax.py\nM\ttests/test_cart.py\nM\tREADME.md\n";
        assert_eq!(files("Fix the total", changes), Some(vec!["cart.py".into()]));
        assert_eq!(files("Fix the docs", changes), None);
        assert_eq!(files("Add a prefix", changes), None);
        assert_eq!(files("Fix the total", "M\tREADME.md\nM\tCHANGES\n"), None);
    }
}
