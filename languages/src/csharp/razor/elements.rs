//! The tags of a Razor file, and the code in their attributes.

use std::ops::Range;

use super::scanner::{Attribute, Element, MAX_NESTING, Scanner};

/// Elements that have no end tag.
const VOID: &str = "area base br col embed hr img input link meta source track wbr";

/// A tag that was just read.
pub(super) struct Tag<'s> {
    name: &'s str,
    /// 1 for a start tag, -1 for an end tag, and 0 for one that is a whole element.
    depth: i32,
}

impl<'s> Scanner<'s> {
    /// Reads a tag, a comment, some code or one byte of text.
    pub(super) fn markup_item(&mut self) -> Option<Tag<'s>> {
        match self.peek()? {
            b'@' => self.transition(false),
            b'<' if self.take("<!--") => self.skip_past("-->"),
            b'<' => return self.tag(),
            _ => self.at += 1,
        }
        None
    }

    /// Within code, markup lasts until the element that began it ends.
    pub(super) fn whole_element(&mut self) {
        let Some(Tag { name, mut depth }) = self.markup_item() else { return };
        while depth > 0 && self.peek().is_some() {
            let tag = self.markup_item().filter(|it| it.name.eq_ignore_ascii_case(name));
            depth += tag.map_or(0, |it| it.depth);
        }
    }

    fn tag(&mut self) -> Option<Tag<'s>> {
        self.at += 1;
        let is_end = self.take("/");
        self.peek().filter(u8::is_ascii_alphabetic)?;
        let range = self.skip_while(|it| it.is_ascii_alphanumeric() || b"-_.:".contains(&it));
        let (source, name) = (self.source, &self.source[range.clone()]);
        if is_end {
            self.skip_while(|it| it.is_ascii_whitespace());
            self.take(">");
            self.open.pop_if(|it| &source[it.clone()] == name);
            return Some(Tag { name, depth: -1 });
        }
        let is_component =
            name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
        let mut attributes = Vec::new();
        let is_closed = loop {
            match self.peek() {
                _ if self.take("/>") => break true,
                _ if self.take(">") => break false,
                None | Some(b'<') => break false,
                Some(byte) if byte.is_ascii_whitespace() || b"/=\"'".contains(&byte) => {
                    self.at += 1
                }
                Some(_) => attributes.extend(self.attribute(is_component)),
            }
        };
        let parent = self.open.last().cloned();
        self.elements.push(Element { name: range.clone(), is_component, parent, attributes });
        if is_closed || VOID.split(' ').any(|it| it == name) {
            return Some(Tag { name, depth: 0 });
        }
        if is_component && self.open.len() < MAX_NESTING {
            self.open.push(range);
        }
        if matches!(name, "script" | "style") {
            self.raw_text(name);
        }
        Some(Tag { name, depth: 1 })
    }

    /// In a script, `<` starts no tag.
    fn raw_text(&mut self, name: &str) {
        while let Some(byte) = self.peek() {
            match byte {
                b'<' if self.rest().strip_prefix("</").is_some_and(|it| it.starts_with(name)) => {
                    return;
                }
                b'@' => self.transition(false),
                _ => self.at += 1,
            }
        }
    }

    fn attribute(&mut self, is_of_component: bool) -> Option<Attribute> {
        let start = self.at;
        let is_directive = self.take("@");
        self.skip_while(|it| !it.is_ascii_whitespace() && !b"=<>/@(*\"".contains(&it));
        let name = start..self.at;
        if !self.rest().trim_start().starts_with('=') {
            // `<input @Disabled()>` has code where an attribute would be.
            if is_directive {
                self.at = start;
                self.transition(true);
            }
            self.at = self.at.max(start + 1);
            return None;
        }
        self.skip_past("=");
        self.skip_while(|it| it.is_ascii_whitespace());
        let quote = self.peek().filter(|it| b"\"'".contains(it));
        self.at += usize::from(quote.is_some());
        let spelled = self.source.get(name.clone()).unwrap_or_default();
        let takes_text = [":event", ":format", "@formname"].iter().any(|it| spelled.ends_with(it));
        let is_parameter = is_of_component && spelled.starts_with(char::is_uppercase);
        let is_code = is_directive && !takes_text
            || self.rest().starts_with("typeof(")
            || is_parameter && looks_like_code(self.rest());
        let texts = if is_code && self.peek() != Some(b'@') {
            self.code_value(quote);
            Vec::new()
        } else {
            self.text_value(quote)
        };
        self.at += usize::from(quote.is_some() && self.peek() == quote);
        Some(Attribute { name, texts })
    }

    /// `@onclick="() => Add("tea")"`, where quotes inside brackets belong to the code.
    fn code_value(&mut self, quote: Option<u8>) {
        let start = self.at;
        while let Some(byte) = self.peek().filter(|&it| !self.ends_value(it, quote)) {
            match byte {
                b'(' | b'[' | b'{' => _ = self.brackets(),
                _ => self.at += 1,
            }
        }
        self.expression(start..self.at);
    }

    fn text_value(&mut self, quote: Option<u8>) -> Vec<Range<usize>> {
        let (mut texts, mut start) = (Vec::new(), self.at);
        while let Some(byte) = self.peek().filter(|&it| !self.ends_value(it, quote)) {
            let (end, known) = (self.at, self.pieces.len());
            if byte == b'@' {
                self.transition(true)
            } else {
                self.at += 1
            }
            if self.pieces.len() > known {
                texts.push(start..end);
                start = self.at;
            }
        }
        texts.push(start..self.at);
        texts
    }

    fn ends_value(&self, byte: u8, quote: Option<u8>) -> bool {
        let ends_bare =
            || byte.is_ascii_whitespace() || byte == b'>' || self.rest().starts_with("/>");
        quote.map_or_else(ends_bare, |quote| quote == byte)
    }
}

/// A parameter's value is C# unless its type is `string`, which another file says. `cart.Total`, `!isOpen`
/// and `x => x.Name` are taken for code, and `Your cart` is not. A single word is left to the linker.
fn looks_like_code(value: &str) -> bool {
    let value = value.strip_prefix("async ").or(value.strip_prefix("new ")).unwrap_or(value);
    let after = value.trim_start_matches(|it: char| it.is_alphanumeric() || it == '_');
    if after.len() == value.len() {
        let is_lambda =
            || value.split('"').next().is_some_and(|it| it.contains("=>") || it.contains('.'));
        return value.starts_with('!') || value.starts_with('(') && is_lambda();
    }
    let is_member = after.strip_prefix('.').is_some_and(|it| it.starts_with(char::is_uppercase));
    let operators = ["=>", "==", "!=", "&&", "||", "??", "?."];
    is_member
        || after.starts_with(['(', '['])
        || operators.iter().any(|it| after.trim_start().starts_with(it))
}
