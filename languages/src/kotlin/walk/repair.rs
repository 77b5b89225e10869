//! Valid Kotlin that the grammar rejects or misreads, repaired so that nothing moves.
//!
//! A misreading leaves no error behind, so every file is repaired. Names keep their text, which
//! nodes take from the source.

use std::ops::Range;

use super::context::ContextList;
use super::tokens::{self, Token};

/// A longer list of type arguments is left to the grammar.
const MAX_TYPE_TOKENS: usize = 96;
/// The grammar prefers to read these as names, even before `class`.
const WEAK_MODIFIERS: &[&str] =
    &["actual", "annotation", "const", "data", "enum", "expect", "inner", "operator", "value"];
/// It takes these for keywords, even where they are names.
const STRONG_MODIFIERS: &[&str] = &[
    "abstract",
    "companion",
    "crossinline",
    "dynamic",
    "external",
    "final",
    "infix",
    "inline",
    "internal",
    "lateinit",
    "noinline",
    "open",
    "override",
    "private",
    "protected",
    "public",
    "sealed",
    "suspend",
    "tailrec",
    "vararg",
];
const DECLARING: &[&str] = &["class", "interface", "object", "fun", "val", "var", "typealias"];

pub(super) struct Repaired {
    pub text: String,
    /// Expressions that were blanked, in order, to be parsed apart.
    pub hidden: Vec<Range<u32>>,
    /// In order.
    pub contexts: Vec<ContextList>,
}

/// What is known at one depth of brackets.
#[derive(Clone, Copy, Default)]
struct Level {
    is_class_body: bool,
    in_class_header: bool,
}

struct Repairer<'s> {
    tokens: Vec<Token<'s>>,
    /// For each opening bracket, its partner; for any other token, itself.
    partners: Vec<usize>,
    text: Vec<u8>,
    hidden: Vec<Range<u32>>,
    contexts: Vec<ContextList>,
    level: Level,
    outer_levels: Vec<Level>,
}

pub(super) fn repair(source: &str) -> Repaired {
    let (tokens, plain_dollars) = tokens::of(source);
    let mut repairer = Repairer {
        partners: partners(&tokens),
        tokens,
        // The grammar's scanner never leaves an annotation that no line break follows.
        text: [source, "\n"].concat().into_bytes(),
        hidden: Vec::new(),
        contexts: Vec::new(),
        level: Level::default(),
        outer_levels: Vec::new(),
    };
    plain_dollars.into_iter().for_each(|range| repairer.write(range, ""));
    let mut at = 0;
    while let Some(&token) = repairer.tokens.get(at) {
        at = repairer.step(at, token).unwrap_or(at) + 1;
    }
    let text = String::from_utf8(repairer.text).unwrap_or_else(|_| [source, "\n"].concat());
    Repaired { text, hidden: repairer.hidden, contexts: repairer.contexts }
}

fn partners(tokens: &[Token<'_>]) -> Vec<usize> {
    let (mut partners, mut open): (Vec<_>, _) = ((0..tokens.len()).collect(), Vec::new());
    for (at, token) in tokens.iter().enumerate() {
        match token.text {
            "(" | "[" | "{" => open.push(at),
            ")" | "]" | "}" => open.pop().into_iter().for_each(|start| partners[start] = at),
            _ => {}
        }
    }
    partners
}

fn is_declaring(word: &str) -> bool {
    [DECLARING, STRONG_MODIFIERS, WEAK_MODIFIERS].iter().any(|words| words.contains(&word))
}

impl<'s> Repairer<'s> {
    /// Gives the last token that it dealt with, if that is a later one.
    fn step(&mut self, at: usize, token: Token<'s>) -> Option<usize> {
        let previous = self.tokens.get(at.wrapping_sub(1)).copied();
        let next = self.tokens.get(at + 1).copied();
        let [before, after] = [previous, next].map(|it| it.map_or("", |it| it.text));
        match token.text {
            "(" | "[" | "{" => {
                let is_class_body =
                    token.text == "{" && std::mem::take(&mut self.level.in_class_header);
                self.outer_levels.push(self.level);
                self.level = Level { is_class_body, in_class_header: false };
            }
            ")" | "]" | "}" => {
                let inner = self.level;
                self.level = self.outer_levels.pop().unwrap_or_default();
                let is_open = !token.starts_line && !matches!(before, "{" | ";");
                if inner.is_class_body && is_open && self.text.get(token.start - 1) == Some(&b' ') {
                    self.write(token.start - 1..token.start, ";");
                }
            }
            "class" if before == ":" => {}
            "class" | "interface" | "object" => self.level.in_class_header = true,
            "fun" | "val" | "var" | "init" | "=" => self.level.in_class_header = false,
            "," if matches!(after, ")" | "]" | ">") => self.write(token.range(), ""),
            "$" if matches!(after, "$" | "\"" | "\"\"\"") => self.write(token.range(), ""),
            "@" if !previous.is_some_and(|it| it.is_word() && it.end() == token.start) => {
                return self.annotation(at);
            }
            "<" if previous?.is_word() && previous?.end() == token.start => {
                return self.type_arguments(at);
            }
            // `receiver.(function)()` calls a value.
            "." if after == "(" && self.text_at(self.partner(at + 1) + 1) == "(" => {
                self.write(token.range(), "");
            }
            "by" if self.level.in_class_header && after != "object" => return self.delegate(at),
            "catch" | "finally" if before == "}" => self.write(previous?.end()..token.start, ""),
            "context" if after == "(" && !matches!(before, "." | "fun" | "class") => {
                return self.context(at);
            }
            // The guard of a `when` branch becomes one more of its conditions.
            "if" if self.is_guard(at) => {
                self.write(token.range(), ",");
                if before == "else" {
                    self.write(previous?.range(), "_lse");
                }
            }
            // An explicit backing field says what a getter would.
            "field" if token.starts_line && matches!(after, "=" | ":") && self.holds_members() => {
                self.write(token.range(), "get()");
            }
            word if WEAK_MODIFIERS.contains(&word) && is_declaring(after) && !next?.starts_line => {
                self.write(token.range(), "open");
            }
            _ if self.is_keyword_as_name(at) => self.write(token.start..token.start + 1, "_"),
            _ => {}
        }
        None
    }

    fn holds_members(&self) -> bool {
        self.level.is_class_body || self.outer_levels.is_empty()
    }

    /// Any other `if` has a condition in parentheses, and then the start of a statement.
    fn is_guard(&self, at: usize) -> bool {
        if self.text_at(at + 1) != "(" {
            return true;
        }
        let next = self.partner(at + 1) + 1;
        match [self.text_at(next), self.text_at(next + 1)] {
            ["-", ">"] | ["!", "=" | "is" | "in"] => true,
            [".", name] => !name.starts_with(|first: char| first.is_ascii_digit()),
            [mark, _] => matches!(
                mark,
                "&" | "|" | "=" | "<" | ">" | "?" | "*" | "/" | "%" | "is" | "in" | "as"
            ),
        }
    }

    /// `context(…)` before a declaration or a function type. Anywhere else it is a call.
    fn context(&mut self, at: usize) -> Option<usize> {
        const MAX_HEAD_TOKENS: usize = 32;
        let close = self.partner(at + 1);
        let (first, next) = (*self.tokens.get(at)?, self.text_at(close + 1));
        let before = self.text_at(at.wrapping_sub(1));
        let is_annotated =
            before == ")" && self.holds_members() || self.text_at(at.wrapping_sub(2)) == "@";
        let starts_statement = first.starts_line && before != "=" || matches!(before, "{" | ";");
        let is_placed = starts_statement || is_annotated || is_declaring(before);
        let declares = is_placed && (is_declaring(next) || next == "@");
        if !declares && !self.starts_function_type(close + 1) {
            return None;
        }
        let head = std::iter::successors(Some(close + 1), |&it| Some(self.partner(it) + 1));
        let keyword = head.take(MAX_HEAD_TOKENS).find(|&it| DECLARING.contains(&self.text_at(it)));
        let keyword =
            keyword.filter(|&it| declares && matches!(self.text_at(it), "fun" | "val" | "var"));
        let keyword = keyword.map(|it| self.tokens[it].start as u32);
        let (open, end) = (self.tokens.get(at + 1)?.start, self.tokens.get(close)?.end());
        self.contexts.push(ContextList { range: open as u32..end as u32, keyword });
        self.write(first.start..end, "");
        Some(close)
    }

    /// `(A) -> B`, maybe after a receiver's type.
    fn starts_function_type(&self, start: usize) -> bool {
        let is_in_receiver = |at: usize| {
            matches!(self.text_at(at), "." | "<" | ">" | "," | "?" | "*")
                || self.tokens.get(at).is_some_and(|it| it.is_word() && !it.starts_line)
        };
        let open = (start..start + MAX_TYPE_TOKENS).find(|&at| !is_in_receiver(at));
        open.is_some_and(|open| {
            let after = self.partner(open) + 1;
            let is_led = open == start || matches!(self.text_at(open - 1), "." | "suspend");
            is_led && [open, after, after + 1].map(|at| self.text_at(at)) == ["(", "-", ">"]
        })
    }

    fn is_keyword_as_name(&self, at: usize) -> bool {
        let next = self.tokens.get(at + 1);
        let (word, after) = (self.text_at(at), self.text_at(at + 1));
        let precedes_word = next.is_some_and(|next| next.is_word() || next.text == "@");
        let before = self.text_at(at.wrapping_sub(1));
        match word {
            "where" => !precedes_word || self.text_at(at + 2) != ":",
            "get" | "set" if after == "(" => {
                let close = self.partner(at + 1);
                let has_arity = (word == "get") == (close == at + 2);
                !has_arity || !matches!(self.text_at(close + 1), "=" | "{" | ":")
            }
            "get" | "set" => matches!(after, "." | "[" | "{" | "<" | "=" | "?" | "+" | "-" | ":"),
            "suspend" if after == "(" => {
                let end = self.text_at(self.partner(at + 1) + 1);
                matches!(before, "." | "fun") || !matches!(end, "-" | ".")
            }
            _ => {
                (STRONG_MODIFIERS.contains(&word) || WEAK_MODIFIERS.contains(&word))
                    && (!precedes_word || before == ".")
            }
        }
    }

    /// `@Name(x)` before a declaration is read as `@Name`, on the expression `(x)`.
    fn annotation(&mut self, at: usize) -> Option<usize> {
        if self.text_at(at + 1) == "file" {
            return None;
        }
        if [self.text_at(at + 1), self.text_at(at + 2)] == ["all", ":"] {
            self.write(self.tokens.get(at + 1)?.range(), "get");
        }
        let mut name = at + 1;
        while matches!(self.text_at(name + 1), "." | ":") && self.tokens.get(name)?.is_word() {
            name += 2;
        }
        let open = *self.tokens.get(name + 1)?;
        let has_arguments = open.text == "(" && open.start == self.tokens.get(name)?.end();
        let last = if has_arguments { self.partner(name + 1) } else { name };
        let end = self.tokens.get(last)?.end();
        let next = last + 1 + usize::from(STRONG_MODIFIERS.contains(&self.text_at(last + 1)));
        let subject = self.text_at(next);
        if subject == "constructor" && self.level.in_class_header {
            self.write(self.tokens.get(at.checked_sub(1)?)?.end()..self.tokens.get(at)?.start, "");
        }
        if matches!(subject, "get" | "set" | "for" | "while" | "do")
            && !self.is_keyword_as_name(next)
        {
            // The grammar allows none on a loop, and may end a property before an accessor's.
            self.write(self.tokens.get(at)?.start..end, "");
        } else if has_arguments {
            self.hide(open.start, open.start..end);
        }
        Some(last)
    }

    /// `make<T>(x)` is read as two comparisons, which `make<*>(x)` cannot be.
    fn type_arguments(&mut self, open: usize) -> Option<usize> {
        let is_declared = |back| DECLARING.contains(&self.text_at(open.wrapping_sub(back)));
        if is_declared(1) || is_declared(2) {
            return None;
        }
        let mut depth = 0usize;
        for (at, token) in self.tokens.iter().enumerate().skip(open).take(MAX_TYPE_TOKENS) {
            match token.text {
                "<" => depth += 1,
                ">" if self.text_at(at - 1) == "-" => {}
                ">" if depth > 1 => depth -= 1,
                ">" if at > open + 1 && matches!(self.text_at(at + 1), "(" | "{") => {
                    self.write(self.tokens.get(open)?.end()..token.start, "*");
                    return Some(at);
                }
                "," | "." | "?" | "*" | "(" | ")" | "-" => {}
                _ if token.is_word() => {}
                _ => break,
            }
        }
        None
    }

    /// In `class A : B by b { }`, the body is read as a lambda that is passed to `b`.
    fn delegate(&mut self, by: usize) -> Option<usize> {
        let mut last = by + 1;
        while let Some(next) = self.tokens.get(self.partner(last) + 1)
            && !next.starts_line
            && !matches!(next.text, "," | "{" | "}" | ")" | ";" | "where")
        {
            last = self.partner(last) + 1;
        }
        let last = self.partner(last);
        let expression = self.tokens.get(by + 1)?.start..self.tokens.get(last)?.end();
        self.hide(self.tokens.get(by)?.start, expression);
        Some(last)
    }

    fn hide(&mut self, from: usize, expression: Range<usize>) {
        self.write(from..expression.end, "");
        self.hidden.push(expression.start as u32..expression.end as u32);
    }

    /// Pads `spelling` with spaces.
    fn write(&mut self, range: Range<usize>, spelling: &str) {
        let padded = spelling.bytes().chain(std::iter::repeat(b' '));
        self.text.get_mut(range).into_iter().flatten().zip(padded).for_each(|(at, new)| *at = new);
    }

    fn text_at(&self, at: usize) -> &'s str {
        self.tokens.get(at).map_or("", |token| token.text)
    }

    fn partner(&self, at: usize) -> usize {
        self.partners.get(at).copied().unwrap_or(at)
    }
}
