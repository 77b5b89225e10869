//! The name that a capture spells, where that is not simply its text.

use kg_model::Name;

use super::definitions::MAX_LIST_ITEMS;
use super::query::Mark;
use super::uses::unquoted;
use crate::extract::text;
use crate::extract::tree::Node;

pub(super) fn declared(name: Node<'_>, mark: &Mark<'_>) -> String {
    if mark.is("span") {
        let start = mark.all("name").next().unwrap_or(name).start();
        let written = name.tree.source.get(start as usize..name.end() as usize);
        return text::signature(written.unwrap_or_default());
    }
    let written = used(name, mark);
    match mark.is("absolute") {
        true => dotted(&written).into(),
        false => unquoted(&written).to_owned(),
    }
}

pub(super) fn used(name: Node<'_>, mark: &Mark<'_>) -> Name {
    if mark.is("selector") {
        return selector(name);
    }
    let marks = mark.setting("after").unwrap_or_default();
    name.text().rsplit(|it| marks.contains(it)).next().unwrap_or_default().into()
}

/// Keeps apart names that are spelled alike, such as a type and a constructor in Haskell.
pub(super) fn in_space(name: Name, mark: &Mark<'_>) -> Name {
    match mark.setting("space") {
        Some(space) => ecow::eco_format!("{space}:{name}"),
        None => name,
    }
}

/// kg writes every path with dots, so Perl's `Shop::Tax` is `Shop.Tax`.
pub(super) fn dotted(path: &str) -> Name {
    path.replace("::", ".").into()
}

/// The `add:to:` of `[cart add:item to:list]`, from its first word.
fn selector(first: Node<'_>) -> Name {
    let takes_argument = |word: &Node<'_>| {
        let after = word.tree.source.get(word.end() as usize..).unwrap_or_default();
        after.trim_start().starts_with(':')
    };
    if !takes_argument(&first) {
        return first.text().into();
    }
    let siblings = first.parent().into_iter().flat_map(Node::children);
    let words = siblings.filter(|it| it.kind() == first.kind() && it.role() == first.role());
    words.filter(takes_argument).take(MAX_LIST_ITEMS).flat_map(|it| [it.text(), ":"]).collect()
}
