//! A syntax tree, flattened by one cursor walk into an array that is cheap to move around in.

use std::cell::RefCell;
use std::ops::{ControlFlow, Range};
use std::time::{Duration, Instant};

/// Error recovery can take quadratic time. No honest file comes near this.
const PARSE_DEADLINE: Duration = Duration::from_secs(30);

#[derive(Debug, thiserror::Error)]
#[error("the parser gave up: {0}")]
pub struct ParseFailure(&'static str);

impl ParseFailure {
    pub(crate) const NO_GRAMMAR: Self = Self("this build of kg lacks its grammar");
    pub(crate) const BAD_QUERY: Self = Self("its outline query does not fit its grammar");
}

/// A grammar with its kinds and fields looked up once, by id.
pub(crate) struct Grammar {
    language: tree_sitter::Language,
    kinds: Vec<Kind>,
    fields: Vec<Box<str>>,
}

struct Kind {
    /// Empty for keywords and punctuation, whose spellings can equal a named kind's.
    name: Box<str>,
    is_comment: bool,
    is_branch: bool,
}

impl Grammar {
    pub fn new(language: tree_sitter::Language, branches: &[&str]) -> Self {
        let kind = |id: usize| {
            let name = language.node_kind_for_id(id as u16).unwrap_or_default();
            let named = language.node_kind_is_named(id as u16);
            Kind {
                name: if named { name.into() } else { "".into() },
                is_comment: named && (name.ends_with("comment") || name == "line_continuation"),
                // Where a node is named after its keyword, the two count once.
                is_branch: branches.contains(&name)
                    && !(named && language.id_for_node_kind(name, false) != 0),
            }
        };
        let mut kinds: Vec<_> = (0..language.node_kind_count()).map(kind).collect();
        kinds.push(Kind { name: "ERROR".into(), is_comment: false, is_branch: false });
        let field = |id: usize| language.field_name_for_id(id as u16).unwrap_or_default().into();
        let fields = (0..=language.field_count()).map(field).collect();
        Self { language, kinds, fields }
    }
}

pub(crate) struct Tree<'s> {
    grammar: &'static Grammar,
    pub source: &'s str,
    /// In document order, so a node's descendants follow it.
    nodes: Vec<Entry>,
    /// The byte offset of the first syntax error.
    pub first_error: Option<u32>,
}

#[derive(Clone, Copy)]
struct Entry {
    kind: u16,
    field: u16,
    start: u32,
    end: u32,
    parent: u32,
    /// 0 for a first child.
    previous: u32,
    /// The first entry that is not a descendant.
    after: u32,
}

impl<'s> Tree<'s> {
    /// `text` is `source`, or a repaired copy of it in which nothing has moved.
    pub fn parse(
        grammar: &'static Grammar,
        source: &'s str,
        text: &str,
    ) -> Result<Self, ParseFailure> {
        if u32::try_from(source.len()).is_err() {
            return Err(ParseFailure("the file is too long"));
        }
        Self::parse_shifted(grammar, source, text, |offset| offset as u32)
    }

    /// As [`Self::parse`], but also gives the parser's own tree, on which queries run.
    pub fn parse_for_queries(
        grammar: &'static Grammar,
        source: &'s str,
        text: &str,
    ) -> Result<(Self, tree_sitter::Tree), ParseFailure> {
        u32::try_from(source.len()).map_err(|_| ParseFailure("the file is too long"))?;
        let parsed = run_parser(&grammar.language, text)?;
        Ok((Self::flatten(grammar, source, &parsed, |offset| offset as u32), parsed))
    }

    /// The node at this place in document order.
    pub fn nth(&self, index: u32) -> Option<Node<'_>> {
        ((index as usize) < self.nodes.len()).then_some(Node { tree: self, index })
    }

    /// Parses a stretch that the grammar left opaque, as if it stood between `before` and `after`.
    /// Its nodes keep their places in the file, and those of the wrapping text are empty.
    pub fn reparse(&self, before: &str, range: Range<u32>, after: &str) -> Option<Self> {
        let inner = self.source.get(range.start as usize..range.end as usize)?;
        let shift = |offset: usize| {
            (offset.saturating_sub(before.len()) as u32 + range.start).min(range.end)
        };
        Self::parse_shifted(self.grammar, self.source, &[before, inner, after].concat(), shift).ok()
    }

    pub fn root(&self) -> Node<'_> {
        Node { tree: self, index: 0 }
    }

    /// The offsets of the nodes that add to cyclomatic complexity, in order.
    pub fn branches(&self) -> impl Iterator<Item = u32> {
        let is_branch = |entry: &&Entry| self.grammar.kinds[usize::from(entry.kind)].is_branch;
        self.nodes.iter().filter(is_branch).map(|entry| entry.start)
    }

    /// `shift` gives the offset in `source` of each offset in `text`.
    pub fn parse_shifted(
        grammar: &'static Grammar,
        source: &'s str,
        text: &str,
        shift: impl Fn(usize) -> u32,
    ) -> Result<Self, ParseFailure> {
        Ok(Self::flatten(grammar, source, &run_parser(&grammar.language, text)?, shift))
    }

    fn flatten(
        grammar: &'static Grammar,
        source: &'s str,
        parsed: &tree_sitter::Tree,
        shift: impl Fn(usize) -> u32,
    ) -> Self {
        let has_error = parsed.root_node().has_error();
        let error_kind = grammar.kinds.len() as u16 - 1;
        let mut nodes = Vec::<Entry>::with_capacity(parsed.root_node().descendant_count());
        let mut first_error = None;
        let mut cursor = parsed.walk();
        let (mut parent, mut previous) = (0, 0);
        loop {
            let node = cursor.node();
            let (start, end) = (shift(node.start_byte()), shift(node.end_byte()));
            if has_error && first_error.is_none() && (node.is_error() || node.is_missing()) {
                first_error = Some(start);
            }
            let mut current = nodes.len() as u32;
            let kind = node.kind_id().min(error_kind);
            let field = cursor.field_id().map_or(0, u16::from);
            nodes.push(Entry { kind, field, start, end, parent, previous, after: current + 1 });
            if cursor.goto_first_child() {
                (parent, previous) = (current, 0);
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    let first_error = first_error.or(has_error.then(|| shift(0)));
                    return Self { grammar, source, nodes, first_error };
                }
                current = parent;
                nodes[current as usize].after = nodes.len() as u32;
                parent = nodes[current as usize].parent;
            }
            previous = current;
        }
    }
}

fn run_parser(
    language: &tree_sitter::Language,
    text: &str,
) -> Result<tree_sitter::Tree, ParseFailure> {
    thread_local!(static PARSER: RefCell<tree_sitter::Parser> = RefCell::default());
    PARSER.with_borrow_mut(|parser| {
        parser.set_language(language).map_err(|_| ParseFailure("its grammar does not load"))?;
        let started = Instant::now();
        let mut watch = |_: &tree_sitter::ParseState| {
            if started.elapsed() > PARSE_DEADLINE {
                return ControlFlow::Break(());
            }
            ControlFlow::Continue(())
        };
        let options = tree_sitter::ParseOptions::new().progress_callback(&mut watch);
        let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
        parser.parse_with_options(&mut read, None, Some(options)).ok_or(ParseFailure("out of time"))
    })
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'t> {
    pub tree: &'t Tree<'t>,
    index: u32,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'t> Node<'t> {
    /// Empty for keywords and punctuation.
    pub fn kind(self) -> &'static str {
        &self.kind_entry().name
    }

    /// The places in document order that it and its descendants take.
    pub fn places(self) -> Range<u32> {
        self.index..self.entry().after
    }

    pub fn is(self, kind: &str) -> bool {
        self.kind() == kind
    }

    pub fn is_comment(self) -> bool {
        self.kind_entry().is_comment
    }

    pub fn text(self) -> &'t str {
        self.tree.source.get(self.start() as usize..self.end() as usize).unwrap_or_default()
    }

    pub fn start(self) -> u32 {
        self.entry().start
    }

    pub fn end(self) -> u32 {
        self.entry().end
    }

    /// The field under which its parent holds it, or nothing.
    pub fn role(self) -> &'static str {
        &self.tree.grammar.fields[usize::from(self.entry().field)]
    }

    pub fn parent(self) -> Option<Self> {
        (self.index != 0).then(|| self.at(self.entry().parent))
    }

    /// Its earlier siblings of every kind, nearest first.
    pub fn preceding(self) -> impl Iterator<Item = Self> {
        let previous = |node: &Self| {
            let index = node.entry().previous;
            (index != 0).then(|| node.at(index))
        };
        std::iter::successors(previous(&self), previous)
    }

    /// Its named children, without comments.
    pub fn children(self) -> impl Iterator<Item = Self> {
        self.all_children().filter(|child| !child.kind().is_empty() && !child.is_comment())
    }

    /// Its children, keywords, punctuation and comments included.
    pub fn all_children(self) -> impl Iterator<Item = Self> {
        let within = move |index: u32| (index < self.entry().after).then(|| self.at(index));
        std::iter::successors(within(self.index + 1), move |child| within(child.entry().after))
    }

    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index + 1..self.entry().after).map(move |index| self.at(index))
    }

    pub fn first(self) -> Option<Self> {
        self.children().next()
    }

    pub fn child(self, kind: &str) -> Option<Self> {
        self.children().find(|child| child.is(kind))
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.all_children().find(|child| child.role() == name && !child.is_comment())
    }

    pub fn fields(self, name: &str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.role() == name)
    }

    /// The text of a field, or nothing.
    pub fn field_text(self, name: &str) -> &'t str {
        self.field(name).map_or("", Self::text)
    }

    /// The named children of a field.
    pub fn items(self, name: &str) -> impl Iterator<Item = Self> {
        self.field(name).into_iter().flat_map(Self::children)
    }

    pub fn has_token(self, token: &str) -> bool {
        self.all_children().any(|child| child.kind().is_empty() && child.text() == token)
    }

    fn at(self, index: u32) -> Self {
        Self { tree: self.tree, index }
    }

    fn entry(self) -> &'t Entry {
        &self.tree.nodes[self.index as usize]
    }

    fn kind_entry(self) -> &'static Kind {
        &self.tree.grammar.kinds[usize::from(self.entry().kind)]
    }
}
