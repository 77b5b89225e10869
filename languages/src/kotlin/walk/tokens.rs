//! Just enough of a lexer to tell code from strings and comments.

use std::ops::Range;

/// A word, or one other character of code. A string is its opening quote, then its templates.
#[derive(Clone, Copy)]
pub(super) struct Token<'s> {
    pub text: &'s str,
    pub start: usize,
    pub starts_line: bool,
}

impl Token<'_> {
    pub fn end(self) -> usize {
        self.start + self.text.len()
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end()
    }

    pub fn is_word(self) -> bool {
        self.text.starts_with(|first| is_name_part(first) || first == '`')
    }
}

pub(super) fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

pub(super) fn leading_word(text: &str) -> &str {
    text.split(|character| !is_name_part(character)).next().unwrap_or_default()
}

/// Also gives the dollars that are plain text in a string like `$$"…"`, where a template needs more.
pub(super) fn of(source: &str) -> (Vec<Token<'_>>, Vec<Range<usize>>) {
    let (mut tokens, mut start, mut starts_line) = (Vec::new(), 0, true);
    // For each open brace, the string that goes on after it.
    let mut braces = Vec::new();
    // The quote of the open string, and how many dollars start a template in it.
    let (mut quote, mut dollars) = (None, 1);
    let mut plain_dollars = Vec::<Range<usize>>::new();
    while let Some(rest) = source.get(start..)
        && let Some(first) = rest.chars().next()
    {
        let mut length = first.len_utf8();
        let mut is_code = quote.is_none();
        match (quote, first) {
            (Some("\""), '\\') => length += rest.chars().nth(1).map_or(0, char::len_utf8),
            (Some("\""), '"' | '\n') => quote = None,
            (Some(end), '"') if rest.starts_with(end) => {
                (quote, length) = (None, rest.len() - rest.trim_start_matches('"').len());
            }
            (Some(_), '$') if dollars > 1 => {
                length = rest.len() - rest.trim_start_matches('$').len();
                plain_dollars.push(start..start + length - usize::from(length >= dollars));
            }
            (Some(_), '{')
                if source.get(..start).is_some_and(opens_template)
                    && plain_dollars.last().is_none_or(|plain| plain.end != start) =>
            {
                braces.push((quote.take(), dollars));
                is_code = true;
            }
            (Some(_), _) => {}
            (None, '"') => {
                let opening = if rest.starts_with("\"\"\"") { "\"\"\"" } else { "\"" };
                (quote, length) = (Some(opening), opening.len());
                dollars = source[..start].bytes().rev().take_while(|&it| it == b'$').count();
            }
            (None, '{') => braces.push((None, 1)),
            (None, '}') => (quote, dollars) = braces.pop().unwrap_or_default(),
            (None, '/') if rest.starts_with("//") => {
                (is_code, length) = (false, rest.find('\n').unwrap_or(rest.len()));
            }
            (None, '/') if rest.starts_with("/*") => (is_code, length) = (false, comment(rest)),
            (None, '\'' | '`') => {
                let skipped = if rest.starts_with("'\\") { 3 } else { 1 };
                let end = rest.get(skipped..).and_then(|inner| inner.find([first, '\n']));
                length = end.map_or(rest.len(), |end| skipped + end + 1);
            }
            (None, _) if is_name_part(first) => length = leading_word(rest).len(),
            (None, _) => is_code = !first.is_whitespace(),
        }
        if is_code {
            tokens.push(Token { text: rest.get(..length).unwrap_or(rest), start, starts_line });
        }
        starts_line = !is_code && (starts_line || first == '\n');
        start += length;
    }
    (tokens, plain_dollars)
}

fn opens_template(before: &str) -> bool {
    before.ends_with('$') && (!before.ends_with("\\$") || before.ends_with("\\\\$"))
}

/// The length of the block comment that `text` starts with. Comments nest.
fn comment(text: &str) -> usize {
    let (mut depth, mut at) = (0usize, 0);
    while let Some(pair) = text.as_bytes().get(at..at + 2) {
        match pair {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" if depth <= 1 => return at + 2,
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    text.len()
}
