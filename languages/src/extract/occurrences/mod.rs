//! Finds the words of a file that could be a use of a symbol, and that no reference records.
//!
//! Comments and prose are left out. `parsed` reads a syntax tree, and the others plain text.

mod code;
mod markup;
mod notebook;
mod parsed;
mod strings;
pub(crate) mod syntax;

use std::ops::Range;

use kg_model::facts::template::Term;
use kg_model::occurrence::{Occurrence, Setting, WordHash, is_in_word};
use kg_model::{FileFacts, Position, SymbolKind};
use rustc_hash::FxHashSet;

pub(crate) use self::parsed::{of_markup, of_tree};
pub use self::syntax::Syntax;
use super::text::Lines;
use crate::HasSpec;

/// Marks that belong to the name after them, as in `$total` and `:title`.
const SIGILS: &[u8] = b"$@#:~`";

pub fn occurrences_in(syntax: Syntax, text: &str) -> Vec<Occurrence> {
    scan(syntax, text, FxHashSet::default())
}

/// For a language that kg only outlines. Its references count too, since few of them resolve.
pub(crate) fn of_outline(facts: &FileFacts, text: &str) -> Vec<Occurrence> {
    // A column is tied by its name to a field of the code.
    let declared = facts.symbols.iter().skip(1);
    let declared =
        declared.filter(|it| !matches!(it.kind, SymbolKind::Section | SymbolKind::Column));
    let repeated = facts.redeclarations.iter().map(|(position, _)| *position);
    let mut known: FxHashSet<_> = declared.map(|symbol| symbol.position).chain(repeated).collect();
    // So far these are the declarations that the query marks as `foreign`.
    for foreign in &facts.occurrences {
        known.remove(&foreign.position);
    }
    facts
        .language
        .spec()
        .reader
        .text_syntax
        .map_or_else(Vec::new, |syntax| scan(syntax, text, known))
}

/// A line keeps one occurrence of each word. But in `{{ cart.total }} {{ other.total }}` an edge may
/// explain the first `total` alone, so the second needs an occurrence of its own.
pub(crate) fn add_repeated_in_templates(facts: &mut FileFacts) {
    if facts.templates.is_empty() {
        return;
    }
    let lines: FxHashSet<_> =
        facts.occurrences.iter().map(|it| (it.position.line, it.word)).collect();
    let places: FxHashSet<_> = facts.occurrences.iter().map(|it| it.position).collect();
    for term in facts.templates.iter().flat_map(|it| &it.terms) {
        let (Term::Name(name) | Term::Member(_, name)) = term else { continue };
        let (word, position) = (WordHash::of(&name.text), name.position);
        if lines.contains(&(position.line, word)) && !places.contains(&position) {
            facts.occurrences.push(Occurrence { word, position, setting: Setting::Template });
        }
    }
}

fn scan(syntax: Syntax, text: &str, known: FxHashSet<Position>) -> Vec<Occurrence> {
    if is_written_by_kg(text) {
        return Vec::new();
    }
    let lines = Lines::new(text);
    let (mut words, all) = (Words::new(text, &lines, known), 0..text.len());
    match syntax {
        Syntax::Code(comments) => words.code(all, comments, Setting::Code),
        Syntax::Commands(comments) => words.code(all, comments, Setting::Text),
        Syntax::Data => words.data(all),
        Syntax::Markup => words.markup(all, markup::Between::Prose),
        Syntax::Xml => words.markup(all, markup::Between::Values),
        Syntax::ProseTemplate => words.template_tags(all),
        Syntax::Notebook => words.notebook(),
    }
    words.finish()
}

/// The occurrences of one file so far.
struct Words<'s> {
    text: &'s str,
    lines: &'s Lines<'s>,
    /// Where declarations and references stand.
    known: FxHashSet<Position>,
    /// The names of the file's locals, parameters and imports.
    locals: FxHashSet<&'s str>,
    found: Vec<Occurrence>,
}

impl<'s> Words<'s> {
    fn new(text: &'s str, lines: &'s Lines<'s>, known: FxHashSet<Position>) -> Self {
        Self { text, lines, known, locals: FxHashSet::default(), found: Vec::new() }
    }

    fn finish(mut self) -> Vec<Occurrence> {
        self.found.sort_unstable_by_key(|it| (it.position.line, it.word, it.setting, it.position));
        self.found.dedup_by_key(|it| (it.position.line, it.word, it.setting));
        self.found.shrink_to_fit();
        self.found
    }

    fn add_all(&mut self, range: Range<usize>, setting: Setting) {
        self.words_in(range).for_each(|word| self.add(word, setting));
    }

    fn add(&mut self, range: Range<usize>, setting: Setting) {
        let (before, word) = (&self.text[..range.start], &self.text[range.clone()]);
        let position = self.lines.position(range.start as u32);
        let sigils = before.bytes().rev().take(2).take_while(|it| SIGILS.contains(it)).count();
        let is_known = (0..=sigils as u32)
            .any(|back| self.known.contains(&Position { col: position.col - back, ..position }));
        let is_code = matches!(setting, Setting::Code | Setting::Template);
        if is_known || is_code && !follows_receiver(before) && self.locals.contains(word) {
            return;
        }
        let mut add = |word| {
            self.found.push(Occurrence { word: WordHash::of(word), position, setting });
        };
        add(word);
        // `author__name` joins two names.
        if setting != Setting::Code && word.trim_matches('_').contains("__") {
            word.split("__").for_each(&mut add);
        }
        // In `"one\ntwo"`, the `n` is no part of the word.
        if before.ends_with('\\') {
            word.strip_prefix(['n', 'r', 't']).into_iter().for_each(add);
        }
    }

    /// Numbers are no words.
    fn words_in(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> + use<'s> {
        let (text, mut at) = (self.text.get(..range.end).unwrap_or_default(), range.start);
        let runs = std::iter::from_fn(move || {
            let start = at + text.get(at..)?.find(is_in_word)?;
            at = text[start..].find(|it| !is_in_word(it)).map_or(text.len(), |end| start + end);
            Some(start..at)
        });
        runs.filter(move |word| !text.as_bytes()[word.start].is_ascii_digit())
    }

    /// Where `mark` next starts, from `from` and before `end`.
    fn find(&self, mark: &str, from: usize, end: usize) -> Option<usize> {
        self.text.get(from..end)?.find(mark).map(|offset| from + offset)
    }
}

/// A saved answer, baseline or report lists dead symbols, and must not keep them alive.
fn is_written_by_kg(text: &str) -> bool {
    let start: String = text.split_whitespace().flat_map(str::chars).take(300).collect();
    [r#"{"schema":"kg.v1""#, r#"{"version":1,"violations":"#].iter().any(|it| start.starts_with(it))
        || start.contains(r#"name="generator"content="kg""#)
}

fn follows_receiver(before: &str) -> bool {
    ["->", "::"].iter().any(|it| before.ends_with(it))
        || before.ends_with('.') && !before.ends_with("..")
}
