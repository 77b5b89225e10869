//! The lines that hold a text or match a regular expression, by ripgrep's libraries.

use grep_matcher::Matcher;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::Searcher;
use grep_searcher::sinks::UTF8;

/// Bounds the time that compiling takes, and the memory.
const MAX_COMPILED_BYTES: usize = 16 << 20;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadRegex(String);

/// A pattern is case-sensitive only if it contains a capital letter.
pub struct TextPattern(RegexMatcher);

#[derive(Debug, PartialEq, Eq)]
pub struct Line {
    pub number: u32,
    /// The byte at which the first match starts.
    pub offset: usize,
    pub text: String,
}

impl TextPattern {
    pub fn literal(text: &str) -> Result<Self, BadRegex> {
        Self::new(text, true)
    }

    pub fn regex(pattern: &str) -> Result<Self, BadRegex> {
        // Check the pattern by itself first. The matcher wraps it in a group, which would show in
        // error messages and would make `)(` valid.
        regex_syntax::ast::parse::Parser::new().parse(pattern).map_err(|error| {
            BadRegex(format!("{} at character {}", error.kind(), error.span().start.column))
        })?;
        Self::new(pattern, false)
    }

    pub fn lines_in(&self, text: &str) -> Vec<Line> {
        let mut lines = Vec::new();
        let sink = UTF8(|number, line| {
            let offset = self.0.find(line.as_bytes()).ok().flatten().map_or(0, |it| it.start());
            lines.push(Line { number: number as u32, offset, text: line.trim_end().to_owned() });
            Ok(true)
        });
        Searcher::new()
            .search_slice(&self.0, text.as_bytes(), sink)
            .expect("lines of a text are text");
        lines
    }

    fn new(pattern: &str, is_literal: bool) -> Result<Self, BadRegex> {
        let mut builder = RegexMatcherBuilder::new();
        builder.fixed_strings(is_literal).case_smart(true).multi_line(true);
        builder.line_terminator(Some(b'\n')).size_limit(MAX_COMPILED_BYTES);
        builder.build(pattern).map(Self).map_err(|error| match error.kind() {
            grep_regex::ErrorKind::NotAllowed(_) => BadRegex("a match cannot span lines".into()),
            _ => BadRegex(
                error
                    .to_string()
                    .lines()
                    .last()
                    .unwrap_or_default()
                    .trim_start_matches("error: ")
                    .into(),
            ),
        })
    }
}
