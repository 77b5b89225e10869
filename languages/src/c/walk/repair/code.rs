//! Repairs what stands inside a function, an initialiser or an enumeration.

use std::ops::Range;

use super::{Enclosure, Repairer};
use crate::c::walk::lexer::{is_builtin_type, is_specifier, is_tag, looks_like_macro};

const MAX_LAUNCH_TOKENS: usize = 200;
/// No expression starts with one of these.
const INFIX: &[&str] = &["<", ">", "=", "|", "/", "%", "^", ".", "?"];

impl Repairer<'_, '_> {
    /// Gives the next token to look at.
    pub(super) fn code(&mut self, at: usize) -> usize {
        let (word, before) = (self.text(at), self.text(at.wrapping_sub(1)));
        let context = self.context();
        let starts_item = matches!(before, ";" | "{" | "}" | "else" | "do")
            || matches!(before, ")" | ":")
                && (self.starts_line(at) || before == ")" && looks_like_macro(word))
            || context != Enclosure::Statements && before == ","
            || self.is_removed(at.wrapping_sub(1));
        match word {
            "}" => return self.close_brace(at),
            "{" => {
                let is_list = matches!(before, "=" | "," | "return")
                    || before == "{" && context == Enclosure::Initialisers;
                self.contexts.push(if is_list {
                    Enclosure::Initialisers
                } else {
                    Enclosure::Statements
                });
            }
            _ if self.is_removed(at) => {}
            _ if starts_item && is_tag(word) && (1..=2).any(|it| self.text(at + it) == "{") => {
                return self.head(at);
            }
            _ if starts_item && self.is_word(at) => self.item(at, context),
            _ => {}
        }
        self.expression(at);
        at + 1
    }

    /// A macro may be a statement without a semicolon, or the head of a loop.
    fn item(&mut self, at: usize, context: Enclosure<'_>) {
        let (word, after) = (self.text(at), self.after_call(at));
        let (is_call, next) = (after > at + 1, self.text(after));
        let is_followed = self.is_word(after) && !matches!(next, "and" | "or") || next == "{";
        match context {
            _ if !self.is_name(at) && context != Enclosure::Statements => {}
            // Qt's `emit changed(x);` is a plain call.
            Enclosure::Statements
                if self.is_cpp && matches!(word, "emit" | "Q_EMIT") && self.is_word(at + 1) =>
            {
                self.remove(at..at + 1);
            }
            Enclosure::Enumerators if is_call || is_followed => {
                self.remove(at..after + usize::from(next == ","));
            }
            Enclosure::Initialisers
                if is_call && (is_followed || next == ".") && self.starts_line(after) =>
            {
                self.put_after(after - 1, b',');
            }
            Enclosure::Statements
                if self.is_name(at) && is_call && !self.is_declared_after(after) =>
            {
                let lacks_its_end = is_followed || next == "}" && looks_like_macro(word);
                if lacks_its_end {
                    self.put_after(after - 1, b';');
                }
            }
            Enclosure::Statements if self.is_name(at) && is_call => {
                _ = self.replace(at..after, super::HIDDEN)
            }
            Enclosure::Statements
                if self.is_name(at)
                    && looks_like_macro(word)
                    && (self.starts_line(after) && (is_followed || next == "}")
                        || next == "{" && !self.is_cpp) =>
            {
                self.remove(at..after);
            }
            Enclosure::Statements
                if is_specifier(word)
                    && looks_like_macro(next)
                    && self.text(self.after_call(after)) == ";"
                    && self.text(after + 1) == "(" =>
            {
                self.remove(at..after);
            }
            Enclosure::Statements => _ = self.trim_words(at, false),
            _ => {}
        }
    }

    /// As in `LIST_OF(item) rest;`.
    fn is_declared_after(&self, at: usize) -> bool {
        self.is_name(at) && !self.starts_line(at) && matches!(self.text(at + 1), ";" | ",")
    }

    pub(super) fn expression(&mut self, at: usize) {
        match [self.text(at), self.text(at + 1), self.text(at + 2)] {
            _ if self.is_removed(at) => {}
            ["offsetof", "(", _] => {
                let span = self.replace(at..self.after_call(at), "0");
                self.found.removed.push(span);
            }
            ["typeof" | "__typeof__", "(", _]
                if self.text[self.tokens[at].start as usize] != b'0' =>
            {
                self.hide_typeof(at)
            }
            // The range in `case 1 ... 9:`.
            [".", ".", "."] if self.text(at + 4) == ":" && !self.is_cpp => self.remove(at..at + 4),
            ["__attribute__", "(", _] => self.remove(at..self.after_call(at)),
            _ if self.is_qualifier(at) => self.remove(at..at + 1),
            ["if", "consteval", "{"] => _ = self.replace(at + 1..at + 2, "(1)"),
            ["if", "!", "consteval"] => _ = self.replace(at + 1..at + 3, "(0)"),
            // The grammar knows `auto` in C only as a storage class.
            ["auto", _, "="] if !self.is_cpp => _ = self.replace(at..at + 1, super::HIDDEN),
            ["]", word, _] if word.starts_with("__") => {
                self.remove(at + 1..self.after_call(at + 1))
            }
            ["<", "<", "<"] => {
                let closes =
                    |&it: &usize| (it..it + 4).map(|it| self.text(it)).eq([">", ">", ">", "("]);
                if let Some(close) = (at..at + MAX_LAUNCH_TOKENS).find(closes) {
                    self.remove(at..close + 3);
                }
            }
            // The grammar takes no star in `new T*[count]`.
            ["*", "[", _] if self.is_cpp => self.remove(at..at + 1),
            ["(", ..] if self.is_name(at.wrapping_sub(1)) => {
                let before = self.text(at.wrapping_sub(2));
                let is_declared = self.is_name(at.wrapping_sub(2)) && !self.starts_line(at - 1)
                    || is_builtin_type(before);
                let is_macro = looks_like_macro(self.text(at - 1)) || !self.is_cpp;
                for argument in if is_declared || !is_macro { Vec::new() } else { self.items(at) } {
                    // Macros that stand for strings may follow one another.
                    let is_joined =
                        argument.len() > 1 && argument.clone().all(|it| self.is_name(it));
                    if is_joined || self.is_no_expression(&argument) {
                        let span = self.replace(argument, "0");
                        self.found.removed.push(span);
                    }
                }
            }
            ["(", ..] if self.is_word(at + 1) && self.is_word(at + 2) => {
                _ = self.trim_words(at + 1, false)
            }
            _ => {}
        }
    }

    /// A type or an operator, which only a macro takes.
    fn is_no_expression(&self, argument: &Range<usize>) -> bool {
        let (first, last) = (self.text(argument.start), self.text(argument.end.wrapping_sub(1)));
        let is_type =
            is_builtin_type(first) || is_specifier(first) || is_tag(first) && first != "class";
        let is_cast = self.text(argument.start + 1) == "(";
        let is_typeof = matches!(first, "typeof" | "__typeof__");
        !argument.is_empty()
            && (is_type && !is_cast
                || is_typeof
                || INFIX.contains(&first)
                || matches!(first, "return" | "break" | "continue" | "goto")
                || matches!(last, "*" | "&" | ";")
                || argument.len() == 1 && matches!(last, "+" | "-")
                || first == "!" && last == "=")
    }

    /// Only where a space is there to be replaced.
    fn put_after(&mut self, at: usize, mark: u8) {
        let end = self.span(at..at + 1).end as usize;
        if let Some(byte) = self.text.get_mut(end).filter(|byte| byte.is_ascii_whitespace()) {
            *byte = mark;
        }
    }
}
