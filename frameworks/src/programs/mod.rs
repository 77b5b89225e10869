//! Tests that start one of the project's own programs as another process.

pub(crate) mod cargo;
pub(crate) mod node;
mod paths;
pub(crate) mod python;

use kg_model::RepoPath;
use kg_model::facts::Expr;
use kg_resolvers::framework::{Code, ExprRef, In};

/// One word of a command line.
#[derive(Clone)]
pub(crate) struct Word {
    pub at: ExprRef,
    /// `None` where it is computed.
    pub text: Option<String>,
    /// Whether `at` is this word alone, and not a string with the whole line.
    is_alone: bool,
}

/// The items of a list, or the words of a string such as `"shop sync --all"`.
pub(crate) fn words(code: &mut Code, line: ExprRef) -> Vec<Word> {
    let items = code.items(line);
    let text = if items == [line] { code.partial_text(line) } else { String::new() };
    if !text.contains(' ') {
        return items.into_iter().map(|it| Word::of(code, it)).collect();
    }
    // In `node ${CLI} --help`, a part that is a word by itself may be a path that is built elsewhere.
    let whole = code.follow(line);
    if let Expr::Template(parts) = code.expr(whole) {
        let parts = Vec::from_iter(parts.iter().map(|&it| Word::of(code, In(whole.0, it))));
        let are_apart = parts
            .windows(2)
            .all(|it| it[0].as_str().ends_with(' ') || it[1].as_str().starts_with(' '));
        if are_apart {
            let words_of = |it: Word| it.text.clone().map_or(vec![it], |text| split(line, &text));
            return parts.into_iter().flat_map(words_of).collect();
        }
    }
    split(line, &text)
}

fn split(line: ExprRef, text: &str) -> Vec<Word> {
    let known =
        |word: &str| (!word.contains("{?}")).then(|| word.trim_matches(['"', '\'']).to_owned());
    text.split_whitespace().map(|it| Word { at: line, text: known(it), is_alone: false }).collect()
}

impl Word {
    fn of(code: &mut Code, at: ExprRef) -> Self {
        Self { at, text: code.text(at), is_alone: true }
    }

    fn as_str(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }
}

/// Of the packages that have a program of some name, the one that holds this file, or else the only one.
fn nearest<'p, T>(code: &Code, all: impl Iterator<Item = (&'p RepoPath, T)>) -> Option<T> {
    let mut all = Vec::from_iter(all);
    if all.len() > 1 {
        all.retain(|(folder, _)| code.path().is_within(folder));
    }
    all.into_iter().max_by_key(|(folder, _)| folder.as_str().len()).map(|(_, program)| program)
}
