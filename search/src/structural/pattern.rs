//! Compiles a piece of code with `$NAME` holes into an ast-grep pattern.

use std::borrow::Cow;
use std::ops::Range;

use ast_grep_core::matcher::{PatternBuilder, PatternNode};
use ast_grep_core::tree_sitter::{LanguageExt, StrDoc};
use ast_grep_core::{AstGrep, Node, Pattern, PatternError};
use kg_model::Language;

/// This replaces `$` while a pattern is parsed, because every grammar accepts it in a name.
const HOLE: char = 'µ';
/// Matching recurses as deep as the pattern is.
const MAX_PATTERN_DEPTH: usize = 64;

pub(super) type Tree = AstGrep<StrDoc<Grammar>>;

pub(super) struct Compiled {
    pub pattern: Pattern,
    /// Where each hole and token of `pattern` stands in the text that [`with_holes`] gives.
    pub leaves: Vec<Range<usize>>,
}

#[derive(Clone, Copy)]
pub(super) struct Grammar(pub Language);

impl ast_grep_core::Language for Grammar {
    fn pre_process_pattern<'q>(&self, query: &'q str) -> Cow<'q, str> {
        with_holes(query).into()
    }

    fn expando_char(&self) -> char {
        HOLE
    }

    fn kind_to_id(&self, kind: &str) -> u16 {
        self.get_ts_language().id_for_node_kind(kind, true)
    }

    fn field_to_id(&self, field: &str) -> Option<u16> {
        self.get_ts_language().field_id_for_name(field).map(u16::from)
    }

    fn build_pattern(&self, builder: &PatternBuilder) -> Result<Pattern, PatternError> {
        builder.build(|source| StrDoc::try_new(source, *self))
    }
}

impl LanguageExt for Grammar {
    fn get_ts_language(&self) -> tree_sitter::Language {
        kg_languages::grammar_of(self.0).expect("a language with places for code has a grammar")
    }
}

/// `None` unless `source` is one expression, statement or declaration of `language`.
///
/// It is parsed in each place where such code can stand. Alone, Go would read `fmt.Println($A)` as
/// a conversion, and Java would miss a semicolon.
pub(super) fn compile(source: &str, language: Language) -> Option<Compiled> {
    let source = with_holes(source.trim());
    let readings = kg_languages::places_for_code(language).iter().filter_map(|(before, after)| {
        let tree =
            Tree::try_new(&[before, source.as_str(), after].concat(), Grammar(language)).ok()?;
        let is_whole = |node: &Node<_>| node.range() == (before.len()..before.len() + source.len());
        let node = tree.root().dfs().filter(is_whole).last()?;
        // A pattern of several statements is refused, since it would match only a body that has no
        // others.
        let is_sound = node.parent().is_some()
            && node.kind() != "statement_list"
            && tree.root().dfs().all(|it| !is_broken(&it))
            && node.dfs().all(|it| it.ancestors().count() <= MAX_PATTERN_DEPTH);
        is_sound.then(|| {
            let (pattern, mut leaves) = (Pattern::from(node.clone()), Vec::new());
            add_leaves(&pattern.node, &node, before.len(), &mut leaves);
            (tree.root().get_inner_node().has_error(), Compiled { pattern, leaves })
        })
    });
    readings.min_by_key(|(has_error, _)| *has_error).map(|(_, compiled)| compiled)
}

fn add_leaves(
    goal: &PatternNode,
    node: &Node<StrDoc<Grammar>>,
    start: usize,
    leaves: &mut Vec<Range<usize>>,
) {
    let PatternNode::Internal { children, .. } = goal else {
        leaves.push(node.range().start - start..node.range().end - start);
        return;
    };
    for (goal, child) in children.iter().zip(node.children().filter(|it| !it.is_missing())) {
        add_leaves(goal, &child, start, leaves);
    }
}

/// Whether a node is a real syntax error. A hole is excused where the grammar wants more than a
/// name, as in `{ $$$BODY }`.
fn is_broken(node: &Node<StrDoc<Grammar>>) -> bool {
    let is_hole = |node: &Node<_>| {
        let text = node.text();
        text.starts_with(HOLE) && text.chars().all(|it| it.is_alphanumeric() || it == '_')
    };
    node.is_error() && !is_hole(node)
        || node.is_missing() && !(node.kind() == ";" && node.prev().is_some_and(|it| is_hole(&it)))
}

pub(super) fn with_holes(source: &str) -> String {
    let mut text = String::new();
    let mut rest = source;
    while let Some(at) = rest.find('$') {
        let after = rest[at..].trim_start_matches('$');
        let dollars = rest.len() - at - after.len();
        let is_hole =
            dollars == 3 || after.starts_with(|it: char| it.is_ascii_uppercase() || it == '_');
        text += &rest[..at];
        text.extend(std::iter::repeat_n(if is_hole { HOLE } else { '$' }, dollars));
        rest = after;
    }
    text + rest
}
