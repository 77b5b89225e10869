//! The uses that do not spell the name as a word of its own.

use kg_model::occurrence::{WordHash, is_in_word};
use kg_model::{Place, Position, SymbolKind, SymbolRef};
use kg_resolvers::unexplained::occurrences;

use super::places::Judge;
use super::plan::{Doubt, Edit, Plan};
use super::tree::Tree;
use super::unseen;

pub(super) fn add(judge: &Judge, plan: &mut Plan) {
    let tree = judge.tree;
    let of_frameworks = tree
        .edges
        .iter()
        .filter(|it| it.evidence.rule.is_framework() && judge.group.contains(&it.to));
    for edge in of_frameworks {
        let Some((place, edit)) =
            respelled(tree, Place { file: edge.from.file, position: edge.evidence.position })
        else {
            continue;
        };
        if judge.is_sure(edge) {
            plan.doubts.remove(&place);
            plan.edits.entry(place).or_insert(Edit { is_tentative: true, ..edit });
        } else if !plan.edits.contains_key(&place) {
            plan.doubts
                .insert(place, Doubt { reason: "a possible use".to_owned(), edit: Some(edit) });
        }
    }
    let is_wanted = |word: WordHash, setting, family| {
        judge.reaches.iter().any(|it| it.0 == word && it.1.admits(setting, family))
    };
    for (file, it) in occurrences(&tree.analysis.files, &tree.analysis.texts, tree.links, is_wanted)
    {
        let found = respelled(tree, Place { file, position: it.position });
        if let Some((place, edit)) =
            found.filter(|(at, edit)| edit.old != tree.old && !plan.edits.contains_key(at))
        {
            plan.doubts.insert(
                place,
                Doubt { reason: "an unexplained place".to_owned(), edit: Some(edit) },
            );
        }
    }
    for &at in judge.group {
        add_followers(tree, at, plan);
        for (place, reason) in unseen::uses(judge, at) {
            plan.doubts.entry(place).or_insert(Doubt { reason, edit: None });
        }
    }
}

/// The first word from `start` to the end of its string that is made from the name.
fn respelled(tree: &Tree, start: Place) -> Option<(Place, Edit)> {
    let line = tree.texts.get(&start.file)?.line(start.position.line);
    let rest = &line[line.char_indices().nth(start.position.col as usize - 1)?.0..];
    let rest = rest.split(['"', '\'', ' ', '(']).next().filter(|it| !it.contains('/'))?;
    let mut col = start.position.col;
    rest.split(|it| !is_in_word(it)).find_map(|word| {
        let place = Place { position: Position { col, ..start.position }, ..start };
        col += word.chars().count() as u32 + 1;
        Some((place, Edit::new(word, respell(word, tree.old, tree.new)?)))
    })
}

/// Renames within `author__name`, `getName` and `findByName`, and the `name` that stands for `getName`.
fn respell(word: &str, old: &str, new: &str) -> Option<String> {
    let replaced = |old: &str, new: &str, may_touch: fn(char) -> bool| {
        let (before, after) = word.split_once(old)?;
        let is_apart = before.chars().next_back().is_none_or(may_touch)
            && !after.starts_with(char::is_lowercase);
        is_apart.then(|| [before, new, after].concat())
    };
    let as_property = || {
        let prefix = old
            .strip_suffix(&with_first(word, char::to_ascii_uppercase))
            .filter(|it| !it.is_empty() && !word.is_empty())?;
        Some(with_first(new.strip_prefix(prefix)?, char::to_ascii_lowercase))
    };
    let [upper_old, upper_new] = [old, new].map(|it| with_first(it, char::to_ascii_uppercase));
    replaced(old, new, |it| it == '_')
        .or_else(|| replaced(&upper_old, &upper_new, char::is_lowercase))
        .or_else(as_property)
}

pub(super) fn with_first(word: &str, change: fn(&char) -> char) -> String {
    let mut rest = word.chars();
    rest.next().iter().map(change).chain(rest).collect()
}

/// The file, and the functions, that are named after the symbol.
fn add_followers(tree: &Tree, at: SymbolRef, plan: &mut Plan) {
    let (checkout, renaming) = (&tree.checkout, &tree.family().renaming);
    let (symbol, path) = (&checkout[at], tree.path(at.file));
    let [old_stem, new_stem] = [tree.old, tree.new].map(|it| (renaming.file_stem)(path, it));
    if let Some((old, new)) = old_stem.zip(new_stem)
        && symbol.kind.is_type()
        && path.stem() == old
    {
        let name = path.file_name().replacen(&old, &new, 1);
        plan.moves.extend(path.folder().join(&name).map(|to| (at.file, to)));
    }
    for &file in tree.texts.keys().filter(|it| {
        it.index() < tree.analysis.files.len() && tree.path(**it).folder() == path.folder()
    }) {
        for other in
            checkout.symbols_in(file).filter(|&it| checkout[it].kind == SymbolKind::Function)
        {
            let name = (renaming.follower)(&checkout[other].name, &symbol.qualified_name, tree.new);
            plan.edits.extend(
                name.map(|it| (tree.place_of(other), Edit::new(&checkout[other].name, it))),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::respell;

    #[test]
    fn a_word_that_is_made_from_the_name_follows_it() {
        assert_eq!(respell("author__name", "name", "title").unwrap(), "author__title");
        assert_eq!(respell("findByNameIn", "name", "title").unwrap(), "findByTitleIn");
        assert_eq!(respell("name", "getName", "getTitle").unwrap(), "title");
        for other in ["surname", "names", "getNames", ""] {
            assert_eq!(respell(other, "name", "title"), None, "{other}");
        }
    }
}
