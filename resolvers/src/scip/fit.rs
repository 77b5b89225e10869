//! Places a document's occurrences in the text as it is now, and checks that each name is there.

use kg_languages::HasSpec;
use kg_model::facts::Meaning;
use kg_model::{FileFacts, Position};
use rustc_hash::FxHashMap;
use scip::types::occurrence::Typed_range;
use scip::types::{Occurrence, PositionEncoding};

use super::symbols::{Class, Description, Key, Symbols};

/// Words such as `self` refer to a symbol of another name, so they cannot show whether an
/// occurrence is in the right place.
const RELATIVE_NAMES: &[&str] =
    &["self", "Self", "this", "super", "cls", "crate", "default", "exports", "_"];
const CONSTRUCTOR_WORDS: &[&str] = &["this", "super", "constructor", "new"];

/// A range within one line. Lines and columns start at 0, and columns count the units of the
/// index's encoding.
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
    pub context: WordContext,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    /// The symbol's name stands there, or a word that is known to stand for it.
    Exact,
    /// Another name stands there, which a rename in another module may explain.
    OtherName,
    /// No whole name stands there.
    Misplaced,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum WordContext {
    BeforeArguments,
    Comment,
    Assignment,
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
    /// The names that the file's imports bind, each with the names that it renames.
    aliases: FxHashMap<&'s str, Vec<&'s str>>,
    is_ascii: bool,
    /// For each line as the indexer counts them, kg's line and the offset in it. It is empty unless
    /// the file has extra line separators such as U+2028.
    line_starts: Vec<(u32, usize)>,
}

impl<'s> Source<'s> {
    pub fn new(text: &'s str, facts: &'s FileFacts) -> Self {
        let mut aliases = FxHashMap::<_, Vec<_>>::default();
        for binding in &facts.bindings {
            if let Meaning::Alias { target, .. } = binding.meaning {
                aliases
                    .entry(binding.name.as_str())
                    .or_default()
                    .extend(facts.spelled_name(target));
            }
        }
        let lines: Vec<_> = text.lines().collect();
        let separators = facts.language.family().spec().tools.line_separators;
        let has_more_lines = !separators.is_empty() && text.contains(separators);
        let starts = (0..).zip(&lines).filter(|_| has_more_lines).flat_map(|(number, line)| {
            let breaks = line
                .encode_utf16()
                .enumerate()
                .filter(|(_, it)| separators.iter().any(|&mark| mark as u16 == *it));
            [0].into_iter().chain(breaks.map(|(at, _)| at + 1)).map(move |start| (number, start))
        });
        let line_starts = starts.collect();
        Self { lines, aliases, is_ascii: text.is_ascii(), line_starts }
    }

    fn on_own_line(&self, found: &Unplaced) -> Unplaced {
        let Range { line, start, end } = found.range;
        let (line, shift) = self.line_starts.get(line as usize).copied().unwrap_or((line, 0));
        Unplaced { range: Range { line, start: start + shift, end: end + shift }, ..*found }
    }

    /// Indexers often leave the encoding out, and read files that are not UTF-8 in their own ways.
    /// So another encoding than `expected` is taken if more names fit.
    pub fn place(
        &self,
        found: &[Unplaced],
        symbols: &Symbols,
        expected: PositionEncoding,
    ) -> Vec<Mark> {
        let found = &Vec::from_iter(found.iter().map(|it| self.on_own_line(it)));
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
        let definitions = found.iter().rev().filter(|it| it.is_definition);
        let defined_as: FxHashMap<_, _> = definitions
            .filter_map(|it| Some((it.symbol, self.word(it.range, encoding)?.text)))
            .collect();
        let marks = found.iter().filter_map(|&Unplaced { range, symbol, is_definition }| {
            let (description, word) = (symbols.get(symbol), self.word(range, encoding));
            let fit = match (description, &word) {
                (Some(description), _) if description.class == Class::Nameless => return None,
                (Some(description), Some(word)) if is_name(word.text) => {
                    self.fit(description, word.text)?
                }
                (None, Some(word)) if is_name(word.text) => {
                    let is_same = defined_as.get(&symbol).is_none_or(|&name| name == word.text)
                        || self.aliases.contains_key(word.text)
                        || RELATIVE_NAMES.contains(&word.text);
                    if is_same { Fit::Exact } else { Fit::OtherName }
                }
                // Operators and whole clauses have occurrences too. A range is only expected to
                // hold the name if it is as long as the name.
                (Some(it), _) if it.name.len() != range.end - range.start => return None,
                (None, Some(_)) => return None,
                (_, Some(word)) if !word.text.contains(is_letter) => return None,
                _ => Fit::Misplaced,
            };
            let (column, context) =
                word.map_or((range.start, WordContext::Other), |it| (it.column, it.context));
            let position = Position { line: range.line + 1, col: column as u32 + 1 };
            Some(Mark { position, symbol, is_definition, fit, context })
        });
        marks.collect()
    }

    /// Compares a word with its symbol's name. Returns `None` if the word neither confirms nor
    /// contradicts it.
    fn fit(&self, description: &Description, word: &str) -> Option<Fit> {
        let renamed = self.aliases.get(word);
        if is_spelled(description, word)
            || renamed.into_iter().flatten().any(|it| is_spelled(description, it))
        {
            return Some(Fit::Exact);
        }

        // A Java enum constant is also an occurrence of its constructor.
        (!RELATIVE_NAMES.contains(&word) && description.class != Class::Constructor)
            .then_some(Fit::OtherName)
    }

    /// `None` where the range cuts a name, or has a blank at an end, or is not in the text.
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
            // scip-python gives all of `name as alias` one range.
            let text = text.split_once(" as ").map_or(text, |(name, _)| name);
            is_whole.then(|| Word {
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
    context: WordContext,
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
        Class::Constructor => description.owner == word || CONSTRUCTOR_WORDS.contains(&word),
        Class::Numbered => description
            .name
            .strip_prefix(word)
            .is_some_and(|rest| rest.bytes().all(|it| it.is_ascii_digit())),
        _ => bare(&description.name) == bare(word),
    }
}

fn context(before: &str, after: &str) -> WordContext {
    let lead = before.trim_start();
    if ["//", "/*", "* ", "# "].iter().any(|opening| lead.starts_with(opening)) {
        WordContext::Comment
    } else if after.trim_start().starts_with('(') || after.starts_with("::<") {
        WordContext::BeforeArguments
    } else if after.starts_with(" = ") {
        WordContext::Assignment
    } else {
        WordContext::Other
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
