//! What the lines of a source file hold, as far as coverage needs to know.

use kg_languages::HasSpec;
use kg_languages::conventions::LineComments;
use kg_model::FileFacts;

pub(super) struct Source<'s> {
    pub facts: &'s FileFacts,
    lines: Vec<&'s str>,
}

/// What a line is to coverage.py, which counts statements but traces lines.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum StatementLine {
    /// A blank line, a comment or `else:`, which the interpreter never passes.
    Nothing,
    /// A part of a string that is a whole statement.
    Docstring,
    /// A part of the statement that starts on this line.
    Of(u32),
}

impl<'s> Source<'s> {
    pub fn new(text: &'s str, facts: &'s FileFacts) -> Self {
        Self { facts, lines: text.lines().collect() }
    }

    pub fn line_count(&self) -> u32 {
        self.lines.len() as u32
    }

    /// Empty for a line that the file does not have.
    pub fn line(&self, number: u32) -> &'s str {
        self.lines.get((number as usize).wrapping_sub(1)).copied().unwrap_or_default()
    }

    pub fn is_blank(&self, number: u32) -> bool {
        self.line(number).trim().is_empty()
    }

    pub fn is_comment(&self, number: u32) -> bool {
        let line = self.line(number).trim();
        match self.facts.language.family().spec().structure.comments {
            LineComments::Unknown => false,
            LineComments::Hash => line.starts_with('#'),
            LineComments::Slashes { .. } => {
                let has_code_after = line.split_once("*/").is_some_and(|it| !it.1.is_empty());
                line.starts_with("//") || line.starts_with("/*") && !has_code_after
            }
        }
    }

    /// Whether it holds more than brackets, such as `});`.
    pub fn has_words(&self, number: u32) -> bool {
        self.line(number).chars().any(|it| !it.is_whitespace() && !"(){}[];,".contains(it))
    }

    pub fn contains(&self, word: &str) -> bool {
        self.lines.iter().any(|line| line.contains(word))
    }

    /// One for each line, starting with line 0. coverage.py's data file lists only the lines that
    /// ran, so the others have to be found in the text.
    pub fn statement_lines(&self) -> Vec<StatementLine> {
        let (mut all, mut open) = (vec![StatementLine::Nothing], OpenStatement::default());
        let mut current = StatementLine::Nothing;
        for (number, line) in (1..).zip(&self.lines) {
            let code = line.trim();
            let is_empty = open.quote.is_none() && (code.is_empty() || code.starts_with('#'));
            if !open.goes_on() {
                let unprefixed = code.trim_start_matches(['r', 'u', 'R', 'U']);
                current = match code.split('#').next().unwrap_or(code).trim_end() {
                    "" | "else:" | "finally:" => StatementLine::Nothing,
                    _ if code.starts_with("global ") || code.starts_with("nonlocal ") => {
                        StatementLine::Nothing
                    }
                    _ if unprefixed.starts_with(['"', '\'']) => StatementLine::Docstring,
                    _ => StatementLine::Of(number),
                };
            }
            open.scan(code.as_bytes());
            // `", ".join(parts)` starts like a docstring.
            if current == StatementLine::Docstring && open.has_more_than_strings {
                current = StatementLine::Of(number);
            }
            all.push(if is_empty { StatementLine::Nothing } else { current });
        }
        all
    }
}

/// What carries a statement over the end of a line.
#[derive(Default)]
struct OpenStatement {
    brackets: u32,
    quote: Option<&'static [u8]>,
    ends_in_backslash: bool,
    has_more_than_strings: bool,
}

impl OpenStatement {
    fn goes_on(&self) -> bool {
        self.brackets > 0 || self.quote.is_some() || self.ends_in_backslash
    }

    fn scan(&mut self, mut rest: &[u8]) {
        const QUOTES: [&[u8]; 4] = [b"\"\"\"", b"'''", b"\"", b"'"];
        self.has_more_than_strings &= self.goes_on();
        self.ends_in_backslash = false;
        while let Some(&byte) = rest.first() {
            let mut length = 1;
            match (byte, self.quote) {
                (b'\\', _) => (length, self.ends_in_backslash) = (2, rest.len() == 1),
                (_, Some(quote)) if rest.starts_with(quote) => {
                    (length, self.quote) = (quote.len(), None);
                }
                (_, Some(_)) => {}
                (b'#', None) => break,
                (b'"' | b'\'', None) => {
                    self.quote = QUOTES.into_iter().find(|quote| rest.starts_with(quote));
                    length = self.quote.map_or(1, <[u8]>::len);
                }
                (b'(' | b'[' | b'{', None) => self.brackets += 1,
                (b')' | b']' | b'}', None) => self.brackets = self.brackets.saturating_sub(1),
                (_, None) => self.has_more_than_strings |= !b"ruRU \t".contains(&byte),
            }
            rest = rest.get(length..).unwrap_or_default();
        }
        self.quote.take_if(|quote| quote.len() == 1 && !self.ends_in_backslash);
    }
}
