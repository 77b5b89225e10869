//! Tags, attributes and interpolations, in one pass that never goes back.

use std::ops::Range;

pub(crate) struct Scanner<'s> {
    pub source: &'s str,
    at: usize,
    /// Whether code is written as `{name}`, also inside tags, and not as `{{ name }}`.
    has_single_braces: bool,
}

pub(crate) struct Tag<'s> {
    pub name: &'s str,
    /// The offset of its name.
    pub start: usize,
    pub is_end: bool,
    /// It ends in `/>`.
    pub is_closed: bool,
    pub attributes: Vec<Attribute<'s>>,
    /// What stands in braces anywhere in the tag.
    pub code: Vec<Range<usize>>,
}

pub(crate) struct Attribute<'s> {
    pub name: &'s str,
    pub start: usize,
    /// Without its quotes.
    pub value: Option<Range<usize>>,
}

impl Tag<'_> {
    /// The value of the attribute called `name`.
    pub fn value<'s>(&self, source: &'s str, name: &str) -> Option<&'s str> {
        let attribute = self.attributes.iter().find(|attribute| attribute.name == name)?;
        source.get(attribute.value.clone()?)
    }

    /// Where the value of the attribute called `name` stands.
    pub fn place_of(&self, name: &str) -> Option<Range<usize>> {
        self.attributes.iter().find(|attribute| attribute.name == name)?.value.clone()
    }
}

impl<'s> Scanner<'s> {
    pub fn new(source: &'s str, has_single_braces: bool) -> Self {
        Self { source, at: 0, has_single_braces }
    }

    /// What stands between a `---` at the start and the next line that starts so.
    pub fn front_matter(&mut self) -> Option<Range<usize>> {
        self.take("\u{feff}");
        self.skip_spaces();
        self.take("---").then(|| self.through("\n---"))
    }

    /// Moves to the next `<` or `{`, if there is one.
    pub fn skip_text(&mut self) -> bool {
        self.skip_until(|byte| matches!(byte, b'<' | b'{'));
        self.peek().is_some()
    }

    pub fn interpolation(&mut self) -> Option<Range<usize>> {
        if self.has_single_braces {
            return (self.peek() == Some(b'{')).then(|| self.braces());
        }
        self.take("{{").then(|| self.through("}}"))
    }

    /// Consumes at least one byte. Returns `None` for a comment or a stray character.
    pub fn tag(&mut self) -> Option<Tag<'s>> {
        if self.take("<!--") {
            self.through("-->");
            return None;
        }
        if !self.take("<") {
            self.at += 1;
            return None;
        }
        let is_end = self.take("/");
        self.peek().filter(u8::is_ascii_alphabetic)?;
        let (start, name) = (self.at, self.name());
        let (attributes, code) = (Vec::new(), Vec::new());
        let mut tag = Tag { name, start, is_end, is_closed: false, attributes, code };
        loop {
            self.skip_spaces();
            tag.is_closed = self.take("/>");
            match self.peek() {
                _ if tag.is_closed || self.take(">") => return Some(tag),
                None => return None,
                Some(b'{') if self.has_single_braces => tag.code.push(self.braces()),
                Some(b'/' | b'=') => self.at += 1,
                Some(_) => {
                    let (start, name) = (self.at, self.name());
                    self.skip_spaces();
                    let value = self.take("=").then(|| self.value(&mut tag.code));
                    tag.attributes.push(Attribute { name, start, value });
                }
            }
        }
    }

    /// The text between `tag`, which was just read, and its end tag.
    pub fn raw_content(&mut self, tag: &Tag<'_>) -> Range<usize> {
        if tag.is_closed {
            return self.at..self.at;
        }
        let (start, end_tag) = (self.at, format!("</{}", tag.name));
        loop {
            let end = self.through(&end_tag).end;
            if self.peek().is_none_or(|byte| byte == b'>' || byte.is_ascii_whitespace()) {
                return start..end;
            }
        }
    }

    fn name(&mut self) -> &'s str {
        let start = self.at;
        self.skip_until(|byte| byte.is_ascii_whitespace() || matches!(byte, b'>' | b'/' | b'='));
        self.source.get(start..self.at).unwrap_or_default()
    }

    fn value(&mut self, code: &mut Vec<Range<usize>>) -> Range<usize> {
        self.skip_spaces();
        let quote = self.peek().filter(|byte| matches!(byte, b'"' | b'\''));
        self.at += usize::from(quote.is_some());
        let start = self.at;
        while let Some(byte) = self.peek() {
            let ends_bare =
                byte.is_ascii_whitespace() || byte == b'>' || self.rest().starts_with(b"/>");
            if quote.map_or(ends_bare, |quote| quote == byte) {
                break;
            } else if byte == b'{' && self.has_single_braces {
                code.push(self.braces());
            } else {
                self.at += 1;
            }
        }
        let end = self.at;
        self.at += usize::from(quote.is_some() && self.peek().is_some());
        start..end
    }

    /// What stands between the brace here and its match.
    fn braces(&mut self) -> Range<usize> {
        self.at += 1;
        let start = self.at;
        // The closing character of each open brace and template literal, innermost last.
        let mut open = vec![b'}'];
        while let (Some(byte), Some(&closer)) = (self.peek(), open.last()) {
            self.at += 1;
            match byte {
                _ if byte == closer => _ = open.pop(),
                b'\\' => self.at += usize::from(self.peek().is_some()),
                b'$' if closer == b'`' && self.take("{") => open.push(b'}'),
                _ if closer == b'`' => {}
                b'{' => open.push(b'}'),
                b'`' => open.push(b'`'),
                b'"' | b'\'' => self.string(byte),
                b'/' if self.take("*") => _ = self.through("*/"),
                b'/' if self.take("/") => _ = self.through("\n"),
                _ => {}
            }
        }
        start..self.at - usize::from(open.is_empty())
    }

    /// Skips a string. It stops at the end of the line, since the quote in `/"/` opens no string.
    fn string(&mut self, quote: u8) {
        while let Some(byte) = self.peek() {
            self.at += 1;
            if byte == quote || byte == b'\n' {
                return;
            }
            self.at += usize::from(byte == b'\\' && self.peek().is_some());
        }
    }

    /// Moves past `end`, and gives what came before it.
    fn through(&mut self, end: &str) -> Range<usize> {
        let start = self.at;
        let length = self.rest().windows(end.len()).position(|it| it == end.as_bytes());
        self.at = length.map_or(self.source.len(), |length| start + length + end.len());
        start..length.map_or(self.at, |length| start + length)
    }

    fn skip_spaces(&mut self) {
        self.skip_until(|byte| !byte.is_ascii_whitespace());
    }

    fn skip_until(&mut self, is_end: impl Fn(u8) -> bool) {
        self.at += self.rest().iter().take_while(|&&byte| !is_end(byte)).count();
    }

    fn take(&mut self, text: &str) -> bool {
        let is_next = self.rest().starts_with(text.as_bytes());
        self.at += if is_next { text.len() } else { 0 };
        is_next
    }

    fn peek(&self) -> Option<u8> {
        self.rest().first().copied()
    }

    fn rest(&self) -> &'s [u8] {
        self.source.as_bytes().get(self.at..).unwrap_or_default()
    }
}
