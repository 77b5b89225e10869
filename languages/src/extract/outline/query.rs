//! Compiling a language's query, and running it.

use std::ops::ControlFlow;
use std::sync::OnceLock;

use kg_model::Language;
use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::{Query, QueryCursor, QueryCursorOptions, QueryCursorState, StreamingIterator};

use crate::extract::tree::{Node, ParseFailure, Tree};
use crate::{COUNT, HasSpec, grammar_of};

/// Bounds the matches that are under way at once, which a hostile file could multiply.
const MAX_OPEN_MATCHES: u32 = 256;
/// No pattern starts deeper than this.
const MAX_START_DEPTH: u32 = 400;
/// The matcher reports every hundred steps or so. An honest file needs far fewer reports than nodes.
const MIN_REPORTS_ALLOWED: usize = 1000;

/// One match of a pattern.
pub(super) struct Mark<'t> {
    /// The capture that says what was found, without its `@`.
    pub role: &'static str,
    pub node: Node<'t>,
    captures: Vec<(&'static str, Node<'t>)>,
    query: &'static Query,
    pattern: usize,
}

impl<'t> Mark<'t> {
    pub fn get(&self, capture: &str) -> Option<Node<'t>> {
        self.all(capture).last()
    }

    pub fn all(&self, capture: &str) -> impl Iterator<Item = Node<'t>> {
        self.captures.iter().filter(move |(name, _)| *name == capture).map(|(_, node)| *node)
    }

    pub fn is(&self, setting: &str) -> bool {
        self.setting(setting).is_some()
    }

    pub fn setting(&self, key: &str) -> Option<&'static str> {
        let found = self.query.property_settings(self.pattern).iter().find(|it| &*it.key == key);
        found.map(|it| it.value.as_deref().unwrap_or_default())
    }

    /// The parameters or arguments in a captured list.
    pub fn items(&self, capture: &str) -> impl Iterator<Item = Node<'t>> + use<'t> {
        let kind = self.setting("items");
        let children = self.get(capture).into_iter().flat_map(Node::children);
        children.filter(move |child| kind.is_none_or(|kind| child.is(kind)))
    }

    /// The name that no later pattern may take.
    fn claim(&self) -> Option<u32> {
        let is_overlay =
            matches!(self.role, "scope" | "doc" | "optional" | "variadic" | "private" | "public");
        let name = self.get("alias").or(self.get("name")).unwrap_or(self.node);
        (!is_overlay).then(|| name.places().start)
    }
}

/// Compiled on first use, which can take longer than reading a small project.
pub(super) fn of(language: Language) -> Result<&'static Query, ParseFailure> {
    static COMPILED: [OnceLock<Option<Query>>; COUNT] = [const { OnceLock::new() }; COUNT];
    let compile = || Query::new(&grammar_of(language)?, language.spec().reader.query).ok();
    COMPILED[language.index()].get_or_init(compile).as_ref().ok_or(ParseFailure::BAD_QUERY)
}

/// The matches in document order.
pub(super) fn run<'t>(
    query: &'static Query,
    tree: &'t Tree<'t>,
    parsed: &tree_sitter::Tree,
) -> Vec<Mark<'t>> {
    let places = places_by_id(parsed);
    let mut reports_left = MIN_REPORTS_ALLOWED + places.len();
    let mut watch = |_: &QueryCursorState| {
        reports_left = reports_left.saturating_sub(1);
        if reports_left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let mut cursor = QueryCursor::new();
    cursor.set_match_limit(MAX_OPEN_MATCHES);
    cursor.set_max_start_depth(Some(MAX_START_DEPTH));
    let options = QueryCursorOptions::new().progress_callback(&mut watch);
    let mut matches =
        cursor.matches_with_options(query, parsed.root_node(), tree.source.as_bytes(), options);
    let mut marks = Vec::new();
    while let Some(found) = matches.next() {
        let captures = found.captures().iter().filter_map(|capture| {
            let name = *query.capture_names().get(capture.index as usize)?;
            Some((name, tree.nth(*places.get(&capture.node.id())?)?))
        });
        let captures: Vec<_> = captures.collect();
        if let Some(&(role, node)) = captures.iter().rfind(|(name, _)| !is_part(name)) {
            marks.push(Mark { role, node, captures, query, pattern: found.pattern_index });
        }
    }
    marks.sort_by_key(|mark| (mark.pattern, std::cmp::Reverse(mark.captures.len())));
    let mut claimed = FxHashSet::default();
    marks.retain(|mark| {
        let is_first = mark.claim().is_none_or(|name| claimed.insert(name));
        if is_first && mark.get("alias").is_some() && !mark.is("qualifier") {
            claimed.insert(mark.node.places().start);
        }
        is_first
    });
    marks.sort_by_key(|mark| mark.node.places().start);
    marks
}

/// Whether a capture only adds to the one that gives its pattern a role.
fn is_part(capture: &str) -> bool {
    const PARTS: &[&str] = &[
        "alias",
        "arguments",
        "arity",
        "body",
        "description",
        "file",
        "module",
        "name",
        "names",
        "owner",
        "parameters",
        "receiver",
        "type",
        "value",
        "values",
    ];
    capture.starts_with('_') || PARTS.contains(&capture)
}

fn places_by_id(parsed: &tree_sitter::Tree) -> FxHashMap<usize, u32> {
    let mut places = FxHashMap::default();
    let mut cursor = parsed.walk();
    for place in 0.. {
        places.insert(cursor.node().id(), place);
        if cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return places;
            }
        }
    }
    places
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recognise::built;

    #[test]
    fn every_query_compiles_and_its_captures_are_documented() {
        for language in built().filter(|it| !it.spec().reader.query.is_empty()) {
            let query = Query::new(&grammar_of(language).unwrap(), language.spec().reader.query)
                .unwrap_or_else(|error| panic!("{language}: {error}"));
            for capture in query.capture_names().iter().filter(|it| !it.starts_with('_')) {
                let capture = match capture.strip_prefix("definition.") {
                    Some(kind)
                        if kg_model::SymbolKind::ALL.iter().any(|it| it.as_str() == kind) =>
                    {
                        "definition.KIND"
                    }
                    _ => capture,
                };
                assert!(include_str!("README.md").contains(&format!("`@{capture}`")), "{capture}");
            }
        }
    }
}
