//! The words of a parsed file that its walk did not record.

use std::ops::Range;

use kg_model::FileFacts;
use kg_model::facts::Meaning;
use kg_model::occurrence::{Occurrence, Setting, is_in_word, word_of};

use super::Words;
use super::markup::Between;
use super::strings::Content;
use super::syntax::SLASHES;
use crate::HasSpec;
use crate::extract::text::Lines;
use crate::extract::tree::{Node, Tree};
use crate::spec::WordSyntax;

/// What a node is, going by the names that the grammars share.
#[derive(PartialEq)]
enum NodeClass {
    /// A comment, a keyword, a number, or the path of an import.
    Inert,
    String,
    /// Ruby's `:name`.
    Symbol,
    Markup,
    ClosingTag,
    /// Tokens that the grammar leaves as one.
    Tokens,
    Other,
}

/// For a file whose tree does not follow its text, since the code was taken out of markup.
pub(crate) fn of_markup(facts: &FileFacts, source: &str, is_xml: bool) -> Vec<Occurrence> {
    let lines = Lines::new(source);
    let mut words = words_beside(facts, source, &lines);
    words.markup(0..source.len(), if is_xml { Between::Values } else { Between::Prose });
    words.finish()
}

/// No words yet, but all that the facts already explain.
fn words_beside<'s>(facts: &'s FileFacts, source: &'s str, lines: &'s Lines<'s>) -> Words<'s> {
    let declared = facts.symbols.iter().skip(1).map(|symbol| symbol.position);
    let known = declared
        .chain(facts.redeclarations.iter().map(|(position, _)| *position))
        .chain(facts.references.iter().map(|site| site.position));
    let mut words = Words::new(source, lines, known.collect());
    let locals = facts.bindings.iter().filter(|it| !matches!(it.meaning, Meaning::Symbol(_)));
    let parameters = facts.callables.iter().flat_map(|it| &it.parameters).map(|it| &it.name);
    words.locals.extend(locals.map(|it| &it.name).chain(parameters).filter_map(|it| word_of(it)));
    words
}

pub(crate) fn of_tree(facts: &FileFacts, tree: &Tree, lines: &Lines) -> Vec<Occurrence> {
    let words = words_beside(facts, tree.source, lines);
    let syntax = &facts.language.family().spec().words;
    let mut walk = Walk { words, facts, syntax, read: 0, string: None, attribute_end: 0 };
    let mut index = 1;
    while let Some(node) = tree.nth(index) {
        index = if walk.read_whole(node) { node.places().end } else { index + 1 };
    }
    walk.read_gap(tree.source.len());
    walk.words.finish()
}

struct Walk<'s> {
    words: Words<'s>,
    facts: &'s FileFacts,
    syntax: &'static WordSyntax,
    /// The offset up to which the text has been read.
    read: usize,
    /// The start of the last string, and what it holds. Escapes and holes cut a string into parts.
    string: Option<(u32, Content)>,
    /// Of the Rust attribute around the walk. Its strings are code: `#[serde(with = "date")]`.
    attribute_end: u32,
}

impl Walk<'_> {
    /// False where its children are still to be read.
    fn read_whole(&mut self, node: Node<'_>) -> bool {
        let (part, range) = (self.part_of(node), node.start() as usize..node.end() as usize);
        if node.is("attribute_item") {
            self.attribute_end = node.end();
        }
        if part == NodeClass::Other && node.places().len() > 1 {
            return false;
        }
        self.read_gap(range.start);
        self.read = self.read.max(range.end);
        match part {
            NodeClass::Inert if node.is_comment() => self.directives(range),
            NodeClass::Inert => {}
            NodeClass::String => self.string(node, range),
            NodeClass::Symbol => self.words.add_all(range, Setting::Name),
            NodeClass::Markup => self.words.markup(range, Between::Prose),
            NodeClass::ClosingTag if node.text().contains(char::is_uppercase) => {
                self.words.add_all(range, Setting::Echo);
            }
            NodeClass::ClosingTag => {}
            NodeClass::Tokens => self.words.code(range, SLASHES, Setting::Code),
            NodeClass::Other => {
                setting_of(node).into_iter().for_each(|it| self.words.add_all(range.clone(), it));
            }
        }
        true
    }

    fn directives(&mut self, comment: Range<usize>) {
        let syntax = self.syntax;
        let directives = syntax.linker_directives.iter().chain(syntax.test_directives);
        let text = self.words.text.get(comment.clone()).unwrap_or_default();
        for (at, directive) in directives.flat_map(|it| text.match_indices(it)) {
            let mut rest = self.words.words_in(comment.start + at + directive.len()..comment.end);
            rest.next().into_iter().for_each(|name| self.words.add(name, Setting::Code));
        }
    }

    /// Text that no node covers: a component's markup, or what was blanked before parsing.
    fn read_gap(&mut self, end: usize) {
        let gap = self.read..end;
        if self.words.text.get(gap.clone()).is_some_and(|it| it.contains(is_in_word)) {
            match self.syntax.has_markup {
                true => self.words.markup(gap, Between::Prose),
                false => self.words.code(gap, SLASHES, Setting::Code),
            }
        }
    }

    fn string(&mut self, part: Node<'_>, range: Range<usize>) {
        let is_whole = part.is("verbatim_string_literal");
        let whole = part.parent().filter(|_| !is_whole).unwrap_or(part);
        let content = match self.string {
            Some((start, content)) if start == whole.start() => content,
            _ => {
                let text = self.words.text.get(range.start..whole.end() as usize);
                Content::of(text.unwrap_or_default().trim_matches(['"', '\'', '`', '@']))
            }
        };
        self.string = Some((whole.start(), content));
        let is_export = |names: &Vec<_>| names.contains(&part.text().into());
        let content = match content {
            Content::Words(Setting::Name) if part.start() < self.attribute_end => {
                Content::Words(Setting::Code)
            }
            Content::Words(Setting::Name)
                if self.facts.glob_names.as_ref().is_some_and(is_export) =>
            {
                Content::Words(Setting::Echo)
            }
            // Rust's format strings capture names: `"{LIMIT} at most"`.
            _ if self.syntax.has_format_captures => {
                for word in self.words.words_in(range.clone()) {
                    if self.words.text[..word.start].ends_with('{') {
                        self.words.add(word, Setting::Code);
                    }
                }
                content
            }
            _ => content,
        };
        self.words.part_of_string(range, content);
    }

    fn part_of(&self, node: Node<'_>) -> NodeClass {
        let is_statement = || {
            node.parent()
                .is_some_and(|it| matches!(it.kind(), "expression_statement" | "block" | "module"))
        };
        match node.kind() {
            "" if node.places().len() > 1 => NodeClass::Other,
            "" => NodeClass::Inert,
            _ if node.is_comment() => NodeClass::Inert,
            "string" if self.syntax.has_docstrings && is_statement() => NodeClass::Inert,
            "import_statement"
            | "import_from_statement"
            | "future_import_statement"
            | "import_declaration"
            | "import"
            | "package_clause"
            | "package_declaration"
            | "package_header"
            | "use_declaration"
            | "extern_crate_declaration"
            | "preproc_include"
            | "using_directive"
            | "namespace_use_declaration"
            | "namespace_name" => NodeClass::Inert,
            "jsx_text"
            | "html_character_reference"
            | "escape_sequence"
            | "string_start"
            | "regex"
            | "regex_literal"
            | "char_literal"
            | "character_literal"
            | "rune_literal"
            | "lifetime"
            | "label"
            | "label_name"
            | "statement_identifier"
            | "format_specifier"
            | "type_conversion"
            | "heredoc_beginning"
            | "heredoc_start"
            | "heredoc_end"
            | "primitive_type"
            | "predefined_type"
            | "boolean_type"
            | "void_type"
            | "modifier"
            | "mutable_specifier"
            | "fragment_specifier"
            | "metavariable"
            | "php_tag"
            | "shebang"
            | "hash_bang_line"
            | "preproc_directive"
            | "preproc_region"
            | "preproc_endregion"
            | "uninterpreted" => NodeClass::Inert,
            "string_content"
            | "string_fragment"
            | "multiline_string_fragment"
            | "string_literal_content"
            | "interpreted_string_literal_content"
            | "raw_string_literal_content"
            | "raw_string_content"
            | "verbatim_string_literal"
            | "line_str_text"
            | "multi_line_str_text"
            | "raw_str_part"
            | "raw_str_end_part"
            | "heredoc_content"
            | "nowdoc_string" => NodeClass::String,
            "simple_symbol" => NodeClass::Symbol,
            "text" => NodeClass::Markup,
            "jsx_closing_element" => NodeClass::ClosingTag,
            "preproc_arg" => NodeClass::Tokens,
            // `true`, `self` and `null`.
            kind if kind == node.text() => NodeClass::Inert,
            _ => NodeClass::Other,
        }
    }
}

/// `None` for the name of an HTML element.
fn setting_of(leaf: Node<'_>) -> Option<Setting> {
    let parent = leaf.parent().map_or("", Node::kind);
    Some(match (leaf.kind(), parent) {
        (_, "jsx_opening_element" | "jsx_self_closing_element") => return None,
        (
            "hash_key_symbol"
            | "shorthand_property_identifier_pattern"
            | "shorthand_field_identifier",
            _,
        )
        | (
            _,
            "keyword_argument"
            | "argument"
            | "value_argument"
            | "value_argument_label"
            | "pair"
            | "pair_pattern"
            | "keyword_pattern"
            | "literal_element"
            | "field_initializer"
            | "field_designator"
            | "jsx_attribute"
            | "element_value_pair"
            | "attribute_argument"
            | "anonymous_object_creation_expression",
        ) => Setting::Key,
        _ => Setting::Code,
    })
}
