//! Every place where one word stands in a text, whatever it means there.

use kg_model::occurrence::is_in_word;
use kg_model::{Language, Position};
use tree_sitter::{Node, Parser};

use crate::renaming::DocExamples;
use crate::{HasSpec, grammar_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spot {
    pub position: Position,
    /// In bytes.
    pub offset: usize,
    pub within: Within,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Within {
    Code,
    /// A name that a format string reads, as in `"{LIMIT} at most"`.
    Capture,
    String,
    Comment,
    /// Code in a comment that a test runner runs.
    Example,
    /// The file has no grammar of its own, or is no program.
    Text,
}

pub fn spots_of(word: &str, text: &str, language: Option<Language>) -> Vec<Spot> {
    let is_whole = |&at: &usize| {
        // In `"one\ntwo"`, the `n` is no part of the word.
        let follows_escape = ["\\n", "\\t", "\\r"].iter().any(|it| text[..at].ends_with(it));
        (follows_escape || !text[..at].ends_with(is_in_word))
            && !text[at + word.len()..].starts_with(is_in_word)
    };
    let offsets = Vec::from_iter(text.match_indices(word).map(|it| it.0).filter(is_whole));
    let resolved = language.filter(|it| !offsets.is_empty() && it.family().is_resolved());
    let tree = resolved.and_then(|language| {
        let mut parser = Parser::new();
        parser.set_language(&grammar_of(language)?).ok()?;
        Some((parser.parse(text, None)?, language))
    });
    let (mut position, mut counted) = (Position::START, 0);
    let spot = |offset: usize| {
        for character in text[counted..offset].chars() {
            position = match character {
                '\n' => Position { line: position.line + 1, col: 1 },
                _ => Position { col: position.col + 1, ..position },
            };
        }
        counted = offset;
        let within = tree.as_ref().and_then(|(tree, language)| {
            let node = tree.root_node().descendant_for_byte_range(offset, offset + word.len())?;
            Some(within(node, *language, text.split_at(offset), word))
        });
        Spot { position, offset, within: within.unwrap_or(Within::Text) }
    };
    offsets.into_iter().map(spot).collect()
}

fn within(node: Node, language: Language, (before, rest): (&str, &str), word: &str) -> Within {
    let (family, kind) = (language.family().spec(), node.kind());
    let around = || std::iter::successors(Some(node), Node::parent).take(3);
    let is_docstring = |it: Node| {
        it.kind() == "string"
            && it
                .parent()
                .is_some_and(|it| matches!(it.kind(), "expression_statement" | "block" | "module"))
    };
    let is_string = ["string", "heredoc", "text", "regex"].iter().any(|it| kind.contains(it));
    if around().any(|it| it.kind().contains("comment"))
        || is_string && family.words.has_docstrings && around().any(is_docstring)
    {
        return if is_in_example(family.renaming.examples, before) {
            Within::Example
        } else {
            Within::Comment
        };
    }
    let braces = before.len() - before.trim_end_matches('{').len();
    let is_capture = braces % 2 == 1 && rest[word.len()..].starts_with(['}', ':'])
        || rest[word.len()..].starts_with("$}");
    match is_string {
        true if is_capture && family.words.has_format_captures => Within::Capture,
        true => Within::String,
        false => Within::Code,
    }
}

fn is_in_example(examples: DocExamples, before: &str) -> bool {
    let mut lines = before.rsplit('\n').map(str::trim_start);
    match examples {
        DocExamples::None => false,
        DocExamples::Prompted => {
            lines.next().is_some_and(|it| it.starts_with(">>>") || it.starts_with("..."))
        }
        DocExamples::Fenced => {
            let comment = lines.map_while(|it| it.strip_prefix("///").or(it.strip_prefix("//!")));
            is_in_fence(comment)
        }
    }
}

/// Whether code that tests run is open after these lines, of which the last comes first.
pub fn is_in_fence<'t>(lines: impl Iterator<Item = &'t str>) -> bool {
    let fences = Vec::from_iter(lines.filter_map(|it| it.trim_start().strip_prefix("```")));
    let is_run = |mark: &str| {
        ["", "rust", "no_run", "should_panic", "compile_fail"].contains(&mark.trim())
            || mark.contains("edition")
    };
    fences.len() % 2 == 1 && fences[0].split(',').all(is_run)
}

/// The documents whose examples tests run, as `#![doc = include_str!("../README.md")]` names them.
pub fn included_documents(language: Language, text: &str) -> impl Iterator<Item = &str> {
    let lines = text
        .lines()
        .take_while(move |_| language.family().spec().renaming.examples == DocExamples::Fenced);
    lines.filter_map(|it| it.split_once("doc = include_str!(\"")?.1.split('"').next())
}
