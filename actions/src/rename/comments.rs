//! The name in comments, in the examples that they hold, and in sentences.

use kg_model::occurrence::is_compound;
use kg_model::{Role, SymbolKind};

use super::places::{Judge, Verdict, Word};

/// A comment is no use, so it changes only where the word can hardly mean anything else. `is_unique`
/// says that the checkout's code has no other meaning for it.
pub(super) fn judge(judge: &Judge, word: Word, is_unique: bool) -> Verdict {
    let (tree, line) = (judge.tree, word.place.position.line);
    let checkout = &tree.checkout;
    let is_owner = |name: &str| {
        judge.group.iter().filter_map(|&it| checkout.owner(it)).any(|it| checkout[it].name == name)
    };
    let qualifier = word
        .qualifier()
        .or(word.before.strip_suffix('#').and_then(|it| it.rsplit([' ', '.']).next()));
    if qualifier.is_some_and(is_owner) {
        return Verdict::Rename;
    }
    if word.spot.within == kg_languages::spots::Within::Example {
        return in_example(judge, word, is_unique);
    }
    let is_marked = word.before.ends_with(['`', '[', '#'])
        || word.before.ends_with("link ")
        || word.after.starts_with("()");
    let opens_own_doc = || {
        let is_blank = |line| tree.texts[&word.place.file].line(line).trim().is_empty();
        let mut own = judge
            .group
            .iter()
            .filter(|it| it.file == word.place.file)
            .map(|&it| checkout[it].start_line);
        word.before.trim() == "//"
            && own.any(|start| start > line && (line..start).all(|it| !is_blank(it)))
    };
    let is_link = || {
        word.before.ends_with("link ")
            && word.place.file.index() < tree.analysis.files.len()
            && (tree.survey.in_scope(word.place, word.spot.offset, tree.old).iter())
                .any(|it| judge.group.contains(it))
    };
    if is_unique && (is_compound(tree.old) || is_marked) || opens_own_doc() || is_link() {
        Verdict::Rename
    } else {
        Verdict::Mention
    }
}

/// A test may compare a sentence with what a type prints, and that spells its names.
pub(super) fn judge_sentence(judge: &Judge, word: Word) -> Verdict {
    let (tree, line) = (judge.tree, word.place.position.line);
    let file = &tree.analysis.files[word.place.file.index()];
    let is_test = file.role == Role::Test
        || file
            .facts
            .symbols
            .iter()
            .any(|it| it.is_test && (it.start_line..=it.end_line).contains(&line));
    let is_printed = match tree.checkout[tree.target].kind {
        SymbolKind::Field => {
            [": ", "="].iter().any(|it| word.after.starts_with(it))
                && word.before.trim_end().ends_with(['{', '(', ','])
        }
        kind if kind.is_type() || kind == SymbolKind::Variant => {
            word.before.ends_with(['<', '.', '\''])
                || word.after.starts_with(['(', ':'])
                || word.after.starts_with(" {")
        }
        _ => false,
    };
    if is_test && is_printed {
        Verdict::Doubt("a test's string, which may be what a value prints")
    } else {
        Verdict::Leave
    }
}

fn in_example(judge: &Judge, word: Word, is_unique: bool) -> Verdict {
    let tree = judge.tree;
    let is_reachable =
        !tree.family().names.is_static || judge.group.iter().any(|&it| tree.checkout.is_public(it));
    let is_key = word.after.starts_with([':', '=', ',']) || word.after.starts_with(" }");
    let fits = match (judge.has_members, word.qualifier()) {
        (true, None) => {
            is_key && tree.checkout[tree.target].kind == SymbolKind::Field
                || tree.old.starts_with(char::is_uppercase)
                || word.before.ends_with("fn ")
        }
        (true, Some(_)) => true,
        (false, _) => !tree.family().names.is_static || !word.before.ends_with('.'),
    };
    let is_quoted = word.before.matches('"').count() % 2 == 1;
    match is_reachable && fits && !is_quoted {
        true if is_unique
            && !(is_key
                && word.qualifier().is_none()
                && judge.has_members
                && !is_compound(tree.old)) =>
        {
            Verdict::Rename
        }
        true => Verdict::Doubt("an example that tests may run"),
        false => Verdict::Mention,
    }
}
