//! HTML and XML, with the tags of the common template languages.

use std::ops::Range;

use kg_model::occurrence::{Setting, is_compound, is_in_word};

use super::strings::Content;
use super::syntax::{NO_COMMENTS, SLASHES};
use super::{Words, follows_receiver};

/// What opens and closes a template's tag, and whether it holds code. The longer come first.
const TAGS: &[(&str, &str, bool)] = &[
    ("{% comment", "endcomment", false),
    ("{{--", "--}}", false),
    ("{{!", "}}", false),
    ("{{/*", "*/", false),
    ("{{- /*", "*/", false),
    ("{# ", "#}", false),
    ("{#-", "#}", false),
    ("<%--", "--%>", false),
    ("<%#", "%>", false),
    ("<#--", "-->", false),
    ("<?xml", "?>", false),
    ("@*", "*@", false),
    ("{{", "}}", true),
    ("{%", "%}", true),
    ("{!!", "!!}", true),
    ("<%", "%>", true),
    ("<?", "?>", true),
    ("@php\n", "@endphp", true),
    ("${", "}", true),
    ("#{", "}", true),
    ("*{", "}", true),
];
/// The browser reads these, and they name no code.
const INERT_ATTRIBUTES: &str = "class style type rel role lang alt title placeholder target width \
    height d viewBox fill stroke xmlns charset";
/// An attribute that starts with one of these holds an expression.
const BINDINGS: &[&str] = &["on", ":", "@", "(", "[", "*", "#", "v-", "x-", "ng-", "th:", "wire:"];
/// Razor's directives that take the rest of their line.
const LINE_DIRECTIVES: &str = "model inherits implements inject layout using typeparam attribute";
/// A tag that stays open for longer is taken for a stray mark.
const MAX_TAG_BYTES: usize = 20_000;

/// What the text between elements is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Between {
    Prose,
    Values,
}

impl Words<'_> {
    pub(super) fn markup(&mut self, range: Range<usize>, between: Between) {
        let bytes = self.text.as_bytes().get(..range.end).unwrap_or_default();
        let (mut start, mut at) = (range.start, range.start);
        while at < bytes.len() {
            let rest = at..range.end;
            let end = match bytes[at] {
                b'<' => self.template_tag(rest.clone()).or_else(|| self.element(rest)),
                b'@' => self.template_tag(rest.clone()).or_else(|| self.directive(rest)),
                b'{' => self.template_tag(rest.clone()).or_else(|| self.bracketed_code(rest)),
                _ => None,
            };
            match end {
                Some(end) => {
                    self.between(start..at, between);
                    (start, at) = (end, end);
                }
                None => at += 1,
            }
        }
        self.between(start..range.end, between);
    }

    /// The code in the template tags of `range`, and nothing else.
    pub(super) fn template_tags(&mut self, range: Range<usize>) {
        let mut at = range.start;
        while at < range.end {
            at = self.template_tag(at..range.end).unwrap_or(at + 1);
        }
    }

    /// Reads the tag at the start of `rest`, if there is one, and gives its end. So do the next three.
    fn template_tag(&mut self, rest: Range<usize>) -> Option<usize> {
        let bytes = self.text.as_bytes().get(rest.clone())?;
        bytes.first().filter(|it| b"{<@$#*".contains(it))?;
        let (open, close, is_code) = TAGS.iter().find(|it| bytes.starts_with(it.0.as_bytes()))?;
        let start = rest.start + open.len();
        // Without an end, its line is searched no further.
        let limit = self.limit(&rest);
        let (end, after) = match self.find(close, start, limit) {
            Some(end) => (end, end + close.len()),
            None => self.find("\n", start, limit).map_or((limit, limit), |end| (end, end)),
        };
        if *is_code {
            self.code(start..end, NO_COMMENTS, Setting::Template);
        }
        Some(after.max(start))
    }

    /// Razor's and Blade's `@if (…)` and `@code { … }`.
    fn directive(&mut self, rest: Range<usize>) -> Option<usize> {
        let after = self.text[rest.start + 1..rest.end].trim_start_matches(is_in_word);
        let name = &self.text[rest.start + 1..rest.end - after.len()];
        if after.starts_with(' ') && LINE_DIRECTIVES.split(' ').any(|it| it == name) {
            let limit = self.limit(&rest);
            let end = self.find("\n", rest.start, limit).unwrap_or(limit);
            self.add_all(rest.end - after.len()..end, Setting::Template);
            return Some(end);
        }
        let bracket = rest.end - after.trim_start_matches([' ', '\n']).len();
        let end = self.bracketed_code(bracket..rest.end)?;
        self.add_all(rest.start..bracket, Setting::Template);
        Some(end)
    }

    /// Razor's blocks hold markup too, which then counts as code.
    fn bracketed_code(&mut self, rest: Range<usize>) -> Option<usize> {
        let bytes = self.text.as_bytes().get(rest.start..self.limit(&rest))?;
        let (open, close) =
            [(b'(', b')'), (b'{', b'}')].into_iter().find(|it| bytes.first() == Some(&it.0))?;
        let mut depth = 0;
        let length = bytes.iter().position(|&byte| {
            depth += i32::from(byte == open) - i32::from(byte == close);
            depth == 0
        });
        let end = length.map_or(rest.start + bytes.len(), |length| rest.start + length + 1);
        self.code(rest.start..end, SLASHES, Setting::Template);
        Some(end)
    }

    fn element(&mut self, rest: Range<usize>) -> Option<usize> {
        let text = &self.text[rest.clone()];
        if text.starts_with("<!--") {
            // A template's tags run even there.
            let end = self.find("-->", rest.start, rest.end).unwrap_or(rest.end);
            self.template_tags(rest.start + 1..end);
            return Some(end);
        }
        let is_closing = text.starts_with("</");
        let start = rest.start + 1 + usize::from(is_closing);
        let name = self.run(start, rest.end, |it| is_in_word(it) || ".:-".contains(it));
        let tag = &self.text[name.clone()];
        tag.starts_with(char::is_alphabetic).then_some(())?;
        if tag.contains(char::is_uppercase) {
            self.add_all(name.clone(), if is_closing { Setting::Echo } else { Setting::Template });
        }
        let end = self.attributes(name.end..rest.end);
        if is_closing || !["script", "style"].contains(&tag) {
            return Some(end);
        }
        let close = self.find(&format!("</{tag}"), end, rest.end).unwrap_or(rest.end);
        self.template_tags(end..close);
        if tag == "script" {
            self.code(end..close, SLASHES, Setting::Template);
        }
        Some(close)
    }

    /// Gives the end of the element's tag.
    fn attributes(&mut self, rest: Range<usize>) -> usize {
        let (bytes, mut at, mut name) = (self.text.as_bytes(), rest.start, "");
        while at < rest.end {
            at = match self.template_tag(at..rest.end) {
                Some(end) => end,
                None => match bytes[at] {
                    b'>' => return at + 1,
                    b'<' => return at,
                    b'{' => self.bracketed_code(at..rest.end).unwrap_or(at + 1),
                    b'"' | b'\'' => self.value(name, at..rest.end),
                    b'=' if bytes.get(at + 1).is_some_and(u8::is_ascii_alphabetic) => {
                        let is_part = |it: char| !it.is_ascii_whitespace() && !"<>{".contains(it);
                        let value = self.run(at + 1, rest.end, is_part);
                        if BINDINGS.iter().any(|it| name.starts_with(it)) {
                            self.add_all(value.clone(), Setting::Template);
                        }
                        value.end
                    }
                    byte if byte.is_ascii_whitespace() || b"=/".contains(&byte) => at + 1,
                    _ => {
                        let is_part =
                            |it: char| !it.is_ascii_whitespace() && !"=/<>{\"'".contains(it);
                        let range = self.run(at, rest.end, is_part);
                        name = &self.text[range.clone()];
                        if name.contains(|it: char| it.is_uppercase() || "[(@".contains(it)) {
                            self.add_all(range.clone(), Setting::Key);
                        }
                        range.end
                    }
                },
            };
        }
        rest.end
    }

    /// `rest` starts with the quote. A template's tag inside may have quotes of its own.
    fn value(&mut self, attribute: &str, rest: Range<usize>) -> usize {
        let (bytes, start) = (self.text.as_bytes(), rest.start + 1);
        let (mut end, mut has_tag) = (start, false);
        while end < rest.end && bytes[end] != bytes[rest.start] {
            let after = self.template_tag(end..rest.end);
            (end, has_tag) = (after.unwrap_or(end + 1), has_tag || after.is_some());
        }
        let value = &self.text[start..end];
        // Razor's `@Model.Name`, and XAML's `{Binding Name}`.
        let is_code = value.starts_with(['@', '{']) || value.contains(" @") || value.contains("/@");
        if BINDINGS.iter().any(|it| attribute.starts_with(it)) || is_code && !has_tag {
            self.code(start..end, NO_COMMENTS, Setting::Template);
        } else if !has_tag && !INERT_ATTRIBUTES.split(' ').any(|it| it == attribute)
            || is_dotted(value)
        {
            self.value_string(start..end);
        }
        (end + 1).min(rest.end)
    }

    fn between(&mut self, range: Range<usize>, between: Between) {
        if between == Between::Values {
            return self.value_string(range);
        }
        for word in self.words_in(range) {
            let (before, after) = (&self.text[..word.start], &self.text[word.end..]);
            let starts_chain = after.strip_prefix('.').is_some_and(|it| it.starts_with(is_in_word));
            let is_code = follows_receiver(before)
                || before.ends_with(['@', '$'])
                || after.starts_with('(')
                || starts_chain && is_compound(&self.text[word.clone()]);
            if is_code {
                self.add(word, Setting::Template);
            }
        }
    }

    /// Markup inside a value is not read as markup again, which bounds the depth.
    fn value_string(&mut self, range: Range<usize>) {
        match Content::of(&self.text[range.clone()]) {
            Content::Markup => self.text_words(range),
            content => self.part_of_string(range, content),
        }
    }

    fn run(&self, start: usize, end: usize, is_part: impl Fn(char) -> bool) -> Range<usize> {
        start..end - self.text[start..end].trim_start_matches(is_part).len()
    }

    fn limit(&self, rest: &Range<usize>) -> usize {
        self.text.floor_char_boundary(rest.end.min(rest.start + MAX_TAG_BYTES))
    }
}

/// As the class in Spring's `<bean class="shop.Cart">` is.
fn is_dotted(value: &str) -> bool {
    value.contains('.') && value.chars().all(|it| is_in_word(it) || it == '.')
}
