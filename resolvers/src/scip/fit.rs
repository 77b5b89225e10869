//! Places a document's occurrences in the text as it is now, and checks that each name is there.

use kg_model::facts::Meaning;
use kg_model::{FileFacts, Position};
use rustc_hash::{FxHashMap, FxHashSet};
use scip::types::occurrence::Typed_range;
use scip::types::{Occurrence, PositionEncoding};

use super::symbols::{Class, Description, Key, Symbols};

/// Words that stand for something with another name.
const PRONOUNS: &[&str] = &[
    "self",
    "Self",
    "this",
    "super",
    "cls",
    "crate",
    "default",
    "constructor",
    "new",
    "exports",
    "_",
];

/// Within one line. Both start at 0, and columns count the units of some encoding.
#[derive(Clone, Copy)]
pub(super) struct Range {
    pub line: u32,
    start: usize,
    end: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Unplaced {
    pub range: Range,
    pub symbol: Key,
    pub is_definition: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Mark {
    pub position: Position,
    pub symbol: Key,
    pub is_definition: bool,
    pub fit: Fit,
    pub context: Context,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    /// The symbol's name stands there, or a word that is known to stand for it.
    Exact,
    /// Another name stands there, which a rename elsewhere may explain.
    OtherName,
    /// No whole name stands there.
    Misplaced,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Context {
    BeforeArguments,
    Comment,
    Other,
}

pub(super) struct Malformed;

/// `None` for a range that is empty or spans lines, and so is no name.
pub(super) fn range_of(occurrence: &Occurrence) -> Result<Option<Range>, Malformed> {
    let numbers = match (&occurrence.typed_range, &occurrence.range[..]) {
        (Some(Typed_range::SingleLineRange(it)), _) => {
            [it.line, it.start_character, it.line, it.end_character]
        }
        (Some(Typed_range::MultiLineRange(it)), _) => {
            [it.start_line, it.start_character, it.end_line, it.end_character]
        }
        (_, &[line, start, end]) => [line, start, line, end],
        (_, &[line, start, end_line, end]) => [line, start, end_line, end],
        _ => return Err(Malformed),
    };
    let [line, start, end_line, end] = numbers;
    if numbers.iter().any(|&number| number < 0) || (end_line, end) < (line, start) {
        return Err(Malformed);
    }
    let range = Range { line: line as u32, start: start as usize, end: end as usize };
    Ok((line == end_line && start < end).then_some(range))
}

pub(super) struct Source<'s> {
    lines: Vec<&'s str>,
    /// The names that the file's imports bind.
    aliases: FxHashSet<&'s str>,
    is_ascii: bool,
}

impl<'s> Source<'s> {
    pub fn new(text: &'s str, facts: &'s FileFacts) -> Self {
        let aliases =
            facts.bindings.iter().filter(|it| matches!(it.meaning, Meaning::Alias { .. }));
        let aliases = aliases.map(|binding| binding.name.as_str()).collect();
        Self { lines: text.lines().collect(), aliases, is_ascii: text.is_ascii() }
    }

    /// Indexers often leave the encoding out, and read files that are not UTF-8 in their own ways.
    /// So another encoding than `expected` is taken if more names fit.
    pub fn place(
        &self,
        found: &[Unplaced],
        symbols: &Symbols,
        expected: PositionEncoding,
    ) -> Vec<Mark> {
        let others = [
            PositionEncoding::UTF8CodeUnitOffsetFromLineStart,
            PositionEncoding::UTF16CodeUnitOffsetFromLineStart,
            PositionEncoding::UTF32CodeUnitOffsetFromLineStart,
        ];
        let others = others.into_iter().filter(|&other| other != expected && !self.is_ascii);
        let tries =
            [expected].into_iter().chain(others).map(|it| self.place_as(found, symbols, it));
        let misfits =
            |marks: &Vec<Mark>| marks.iter().filter(|mark| mark.fit != Fit::Exact).count();
        tries.min_by_key(misfits).unwrap_or_default()
    }

    fn place_as(
        &self,
        found: &[Unplaced],
        symbols: &Symbols,
        encoding: PositionEncoding,
    ) -> Vec<Mark> {
        let words: Vec<_> = found.iter().map(|it| self.word(it.range, encoding)).collect();
        let mut local_names = FxHashMap::default();
        for (local, word) in found.iter().zip(&words).filter(|(it, _)| it.is_definition) {
            local_names.entry(local.symbol).or_insert(word.as_ref().map(|word| word.text));
        }
        let mark =
            |(&Unplaced { range, symbol, is_definition }, word): (&Unplaced, Option<Word<'s>>)| {
                let description = symbols.get(symbol);
                let fit = match (&word, description) {
                    (_, Some(it)) if it.class == Class::Nameless => return None,
                    (None, _) => Fit::Misplaced,
                    (Some(word), _) if !is_name(word.text) => return None,
                    (Some(word), _) if PRONOUNS.contains(&word.text) => Fit::Exact,
                    (Some(word), Some(it)) if is_spelled(it, word.text) => Fit::Exact,
                    (Some(word), None)
                        if local_names.get(&symbol).is_none_or(|it| *it == Some(word.text)) =>
                    {
                        Fit::Exact
                    }
                    (Some(_), _) => Fit::OtherName,
                };
                let col = word.as_ref().map_or(range.start, |word| word.column) as u32 + 1;
                let (position, context) =
                    (Position { line: range.line + 1, col }, word.as_ref().map(|it| it.context));
                let mark = Mark {
                    position,
                    symbol,
                    is_definition,
                    fit,
                    context: context.unwrap_or(Context::Other),
                };
                Some((mark, word.map(|word| word.text)))
            };
        self.with_aliases_explained(found.iter().zip(words).filter_map(mark).collect())
    }

    /// An imported name fits a symbol of another name if it has no other meaning in the document.
    fn with_aliases_explained(&self, marks: Vec<(Mark, Option<&str>)>) -> Vec<Mark> {
        let mut meanings = FxHashMap::<_, FxHashSet<_>>::default();
        for (mark, word) in marks.iter().filter(|(mark, _)| mark.fit == Fit::OtherName) {
            if let Some(alias) = word.filter(|word| self.aliases.contains(word)) {
                meanings.entry(alias).or_default().insert(mark.symbol);
            }
        }
        let explain = |&(mark, word): &(Mark, Option<&str>)| {
            let is_alias = word.and_then(|word| meanings.get(word)).is_some_and(|it| it.len() == 1);
            if is_alias { Mark { fit: Fit::Exact, ..mark } } else { mark }
        };
        marks.iter().map(explain).collect()
    }

    /// `None` where the range cuts a name, or holds blanks at an end, or is not in the text.
    fn word(&self, range: Range, encoding: PositionEncoding) -> Option<Word<'s>> {
        let line = *self.lines.get(range.line as usize)?;
        let at = |shift: usize| {
            let [start, end] = [range.start, range.end]
                .map(|units| offset(line, units.checked_sub(shift)?, encoding));
            let (before, text, after) =
                (line.get(..start?)?, line.get(start?..end?)?, &line[end?..]);
            let joins =
                |left: &str, right: &str| left.ends_with(is_letter) && right.starts_with(is_letter);
            let is_whole = !joins(before, text) && !joins(text, after) && text.trim() == text;
            // Part of a name beside punctuation is what a shifted range usually holds.
            let is_mixed =
                !is_name(text) && text.contains(is_letter) && !text.starts_with(['"', '\'', '`']);
            (is_whole && !is_mixed).then(|| Word {
                text,
                column: before.chars().count(),
                context: context(before, after),
            })
        };
        // Some indexers count the byte order mark, which kg's text does not have.
        at(0).or_else(|| at(width('\u{feff}', encoding)).filter(|_| range.line == 0))
    }
}

struct Word<'s> {
    text: &'s str,
    column: usize,
    context: Context,
}

pub(super) fn is_name(text: &str) -> bool {
    !bare(text).is_empty() && bare(text).chars().all(is_letter)
}

fn bare(name: &str) -> &str {
    name.trim_start_matches("r#").trim_start_matches(['#', '\'', '@'])
}

fn is_letter(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

fn is_spelled(description: &Description, word: &str) -> bool {
    match description.class {
        Class::Constructor => description.owner == word,
        Class::Numbered => description
            .name
            .strip_prefix(word)
            .is_some_and(|rest| rest.bytes().all(|it| it.is_ascii_digit())),
        _ => bare(&description.name) == bare(word),
    }
}

fn context(before: &str, after: &str) -> Context {
    let lead = before.trim_start();
    if ["//", "/*", "* ", "# "].iter().any(|opening| lead.starts_with(opening)) {
        Context::Comment
    } else if after.trim_start().starts_with('(') || after.starts_with("::<") {
        Context::BeforeArguments
    } else {
        Context::Other
    }
}

/// The byte offset after so many units, unless that is inside a character or past the end.
fn offset(line: &str, units: usize, encoding: PositionEncoding) -> Option<usize> {
    if line.as_bytes().get(..units).is_some_and(<[u8]>::is_ascii) {
        return Some(units);
    }
    let mut counted = 0;
    for (offset, character) in line.char_indices() {
        if counted >= units {
            return (counted == units).then_some(offset);
        }
        counted += width(character, encoding);
    }
    (counted == units).then_some(line.len())
}

fn width(character: char, encoding: PositionEncoding) -> usize {
    match encoding {
        PositionEncoding::UTF16CodeUnitOffsetFromLineStart => character.len_utf16(),
        PositionEncoding::UTF32CodeUnitOffsetFromLineStart => 1,
        _ => character.len_utf8(),
    }
}
