//! Source text → facts: the toolkit that every language's walk is built from. Each file is read alone.

pub(crate) mod closure;
pub(crate) mod declaration;
pub(crate) mod extractor;
pub(crate) mod flags;
pub(crate) mod flow;
pub(crate) mod inference;
pub(crate) mod occurrences;
pub(crate) mod outline;
pub(crate) mod reference;
pub(crate) mod rewrite;
mod strings;
pub(crate) mod suites;
pub(crate) mod text;
pub(crate) mod tree;
pub(crate) mod words;

use std::sync::OnceLock;

use kg_model::{FileFacts, Language, RepoPath};

use self::tree::{Grammar, ParseFailure, Tree};
use crate::spec::Parser;
use crate::{COUNT, HasSpec};

/// `source` has `\n` line ends and no byte order mark. Broken source still gives facts, with
/// [`FileFacts::problems`].
pub fn extract(language: Language, source: &str) -> Result<FileFacts, ParseFailure> {
    let mut facts = (language.spec().reader.read)(language, source)?;
    flags::complete(&mut facts);
    if !language.family().is_resolved() {
        *facts.occurrences = occurrences::of_outline(&facts, source);
    }
    occurrences::add_repeated_in_templates(&mut facts);
    facts.mark_interface(source);
    Ok(facts)
}

/// Names the symbols that take their file's name, which facts cannot know. Doing it again changes nothing.
pub fn name_after(path: &RepoPath, facts: &mut FileFacts) {
    if let Some(name_after) = facts.language.spec().reader.name_after {
        name_after(path, facts);
    }
}

/// `None` where the language is read without a grammar of its own, or was left out of this build.
pub fn grammar_of(language: Language) -> Option<tree_sitter::Language> {
    match language.spec().reader.parser {
        Parser::Grammar(load) => Some(load()),
        Parser::Own | Parser::LeftOut => None,
    }
}

/// Whether its Cargo feature is on.
pub fn is_built(language: Language) -> bool {
    !matches!(language.spec().reader.parser, Parser::LeftOut)
}

/// The text before and after each place where a piece of code can stand, the likeliest first.
pub fn places_for_code(language: Language) -> &'static [(&'static str, &'static str)] {
    if is_built(language) { language.spec().rewriting.places } else { &[] }
}

/// Loaded on first use, so that a language costs nothing at start-up.
pub(crate) fn grammar(language: Language) -> Result<&'static Grammar, ParseFailure> {
    static LOADED: [OnceLock<Grammar>; COUNT] = [const { OnceLock::new() }; COUNT];
    let reader = &language.spec().reader;
    let Parser::Grammar(load) = reader.parser else { return Err(ParseFailure::NO_GRAMMAR) };
    Ok(LOADED[language.index()].get_or_init(|| Grammar::new(load(), reader.branches)))
}

/// `text` is `source`, or a repaired copy of it in which nothing has moved.
pub(crate) fn parse<'s>(
    language: Language,
    source: &'s str,
    text: &str,
) -> Result<Tree<'s>, ParseFailure> {
    Tree::parse(grammar(language)?, source, text)
}

/// `text` was put together from parts of `source`, and `shift` maps its offsets back.
pub(crate) fn parse_translated<'s>(
    language: Language,
    source: &'s str,
    text: &str,
    shift: impl Fn(usize) -> u32,
) -> Result<Tree<'s>, ParseFailure> {
    Tree::parse_shifted(grammar(language)?, source, text, shift)
}

/// `repair` rewrites, at the same length, valid code that the grammar is known to reject.
pub(crate) fn parse_or_repair<'s>(
    language: Language,
    source: &'s str,
    text: &str,
    repair: fn(&str) -> Option<String>,
) -> Result<Tree<'s>, ParseFailure> {
    let tree = parse(language, source, text)?;
    let Some(repaired) = tree.first_error.and_then(|_| repair(text)) else { return Ok(tree) };
    let second = parse(language, source, &repaired)?;
    let is_better = second.first_error.is_none_or(|error| Some(error) > tree.first_error);
    Ok(if is_better { second } else { tree })
}
