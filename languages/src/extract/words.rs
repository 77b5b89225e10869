//! Names that stand where no reference is recorded: in strings, macro tokens and broken code.

use kg_model::Family;
use kg_model::facts::Word;

use super::text::Lines;
use super::tree::{Node, Tree};
use crate::HasSpec;

/// A longer string is prose or data.
const MAX_STRING_BYTES: usize = 160;
/// A shorter start of a name matches too much to mean anything.
const MIN_PREFIX_BYTES: usize = 2;
pub(crate) fn of(family: Family, tree: &Tree<'_>, lines: &Lines<'_>) -> Vec<Word> {
    let (mut words, syntax) = (Vec::new(), &family.spec().words);
    let mut add = |text: &str, is_prefix, node: Node<'_>| {
        words.push(Word { line: lines.line(node.start()), text: text.into(), is_prefix });
    };
    // Up to here, the walk is within tokens that were not read as code.
    let mut loose_until = 0;
    for node in tree.root().descendants() {
        let is_loose = node.start() < loose_until;
        match node.kind() {
            "ERROR" | "attribute_item" | "inner_attribute_item" | "macro_rule" => {
                loose_until = loose_until.max(node.end());
            }
            "macro_invocation" if node.field_text("macro").contains("quote") => {
                loose_until = loose_until.max(node.end());
            }
            "string_content" if syntax.has_format_captures && is_loose => {
                names_in(node.text()).for_each(|name| add(name, false, node));
            }
            "string_content" if syntax.has_format_captures => {
                // A format string captures constants: `"{LIMIT}"`.
                let captures = node.text().split('{').skip(1).filter_map(|it| names_in(it).next());
                let is_constant = |name: &&str| super::declaration::is_constant_name(name);
                captures.filter(is_constant).for_each(|name| add(name, false, node));
            }
            "string_content" | "string_fragment" | "string_literal_content" | "line_str_text" => {
                if let Some((text, is_prefix)) = spelled_by(node) {
                    add(text, is_prefix && syntax.has_computed_names, node);
                }
            }
            "comment" if !syntax.linker_directives.is_empty() => {
                let named =
                    syntax.linker_directives.iter().find_map(|it| node.text().strip_prefix(it));
                named.into_iter().flat_map(names_in).for_each(|name| add(name, false, node));
            }
            kind if is_loose && kind.ends_with("identifier") => add(node.text(), false, node),
            _ => {}
        }
    }
    words.dedup();
    words.shrink_to_fit();
    words
}

fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}

fn names_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_name_part(c)).filter(|name| !name.is_empty())
}

/// The dotted name that a string is, or that it starts before something computed.
fn spelled_by(content: Node<'_>) -> Option<(&str, bool)> {
    let text = Some(content.text()).filter(|text| text.len() <= MAX_STRING_BYTES)?;
    let end = text.find(|c| !is_name_part(c) && !matches!(c, '.' | ':' | '#'));
    let (name, rest) = text.split_at(end.unwrap_or(text.len()));
    let after = content.tree.source.get(content.end() as usize..)?;
    let goes_on = match rest {
        "" => {
            after.starts_with(['{', '$'])
                || after.trim_start_matches(['"', '\'', '`', ' ']).starts_with('+')
        }
        _ if rest.starts_with("%s") || rest.starts_with('{') => true,
        _ => return None,
    };
    let is_name = name.starts_with(|c: char| !c.is_ascii_digit()) && name.contains(is_name_part);
    (is_name && (!goes_on || name.len() >= MIN_PREFIX_BYTES)).then_some((name, goes_on))
}
