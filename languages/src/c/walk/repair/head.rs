//! Repairs a declaration, up to its body or its end.

use super::{Enclosure, HIDDEN, Repairer};
use crate::c::walk::lexer::{is_builtin_type, is_specifier, is_tag, looks_like_macro};

const MAX_SPECIFIERS: usize = 6;

impl<'s> Repairer<'_, 's> {
    /// Gives the next token to look at.
    pub(super) fn head(&mut self, start: usize) -> usize {
        let has_type = start == self.after_record;
        match self.text(start) {
            "}" => return self.close_brace(start),
            "template" if let Some(after) = self.after_angles(start + 1) => return after,
            "extern" if self.text(start + 1).starts_with('"') && self.text(start + 2) != "{" => {
                return start + 2;
            }
            "export" | "import" | "module" if let Some(next) = self.module_syntax(start) => {
                return next;
            }
            "[" if self.text(start + 1) == "[" => {
                self.remove(start..self.after(start));
                return self.after(start);
            }
            ";" if self.text(start.wrapping_sub(1)) == ";" => self.remove(start..start + 1),
            // As in `} __packed;`, where a name could stand too.
            word if has_type
                && word.starts_with("__")
                && !word.ends_with("_t")
                && self.text(start.wrapping_sub(1)) == "}" =>
            {
                self.after_record = self.after_call(start);
                self.remove(start..self.after_record);
                return self.after_record;
            }
            _ if has_type => {}
            _ if let Some(next) = self.label(start).or_else(|| self.leading_macro(start)) => {
                return next;
            }
            _ => {}
        }
        let mut end = start;
        while !matches!(self.text(end), ";" | "{" | "}" | "") {
            end = self.after(end);
        }
        let opens = match self.text(start + usize::from(self.text(start) == "inline")) {
            "namespace" => {
                self.trim_suffixes(start + 2, end);
                Enclosure::Namespace
            }
            "extern" if end == start + 2 => Enclosure::Namespace,
            _ => self.declaration(start, end, has_type),
        };
        match self.text(end) {
            "{" => self.contexts.push(opens),
            "}" => return end,
            _ => {}
        }
        end + 1
    }

    /// Gives what a brace at `end` opens.
    fn declaration(&mut self, start: usize, end: usize, has_type: bool) -> Enclosure<'s> {
        let mut at = self.trim_words(start, has_type).min(end);
        let tag = (start..at).map(|it| self.text(it)).find(|word| is_tag(word));
        match (tag, self.text(at)) {
            (Some("enum"), "{" | ":") => {
                // C's grammar takes only one word for the underlying type.
                if !self.is_cpp && self.text(end) == "{" && end > at + 2 {
                    self.remove(at..end);
                }
                return Enclosure::Enumerators;
            }
            (Some(_), "{" | ":" | "final") => {
                let mut last = at - 1;
                if self.text(last) == ">" {
                    last = (start..at)
                        .find(|&it| self.text(it) == "<" && self.after_angles(it) == Some(at))
                        .map_or(last, |it| it - 1);
                }
                let name = (start..=last).rfind(|&it| self.is_name(it) && !self.is_removed(it));
                return Enclosure::Record(name.map_or("", |name| self.text(name)));
            }
            (_, "operator") => {
                at += if self.text(at + 1) == "(" { 3 } else { 1 };
                while at < end && self.text(at) != "(" {
                    at += 1;
                }
            }
            (_, "~") => at += 2,
            _ => {}
        }
        while matches!(self.text(at), "(" | "[") && at < end {
            if self.text(at) == "(" && !matches!(self.text(at + 1), "*" | "&") {
                if self.is_cpp && self.text(at + 1) == "this" && self.is_word(at + 2) {
                    self.replace(at + 1..at + 2, "");
                }
                for parameter in self.items(at) {
                    self.trim_words(parameter.start, false);
                }
            }
            at = self.after(at);
        }
        at = self.trim_suffixes(at, end);
        if self.text(at) == "=" {
            (at..end).for_each(|it| self.expression(it));
        }
        match self.text(end.wrapping_sub(1)) {
            "=" | "," => Enclosure::Initialisers,
            _ => Enclosure::Statements,
        }
    }

    /// The grammar knows nothing of C++'s modules.
    fn module_syntax(&mut self, at: usize) -> Option<usize> {
        const MAX_NAME_TOKENS: usize = 32;
        if !self.is_cpp || matches!(self.context(), Enclosure::Record(_)) {
            return None;
        }
        if self.text(at) == "export" {
            if self.text(at + 1) != "{" {
                self.replace(at..at + 1, "");
                return Some(at + 1);
            }
            // A block of exports opens no scope, so both its braces go.
            self.replace(at..at + 2, "");
            self.contexts.push(Enclosure::Exports);
            return Some(at + 2);
        }
        let is_part = |it: usize| {
            self.is_word(it)
                || matches!(self.text(it), "." | ":" | "<" | ">" | "/")
                || self.text(it).starts_with('"')
        };
        let end = (at..at + MAX_NAME_TOKENS).find(|&it| !is_part(it))?;
        (self.text(end) == ";").then(|| {
            self.replace(at..end + 1, "");
            end + 1
        })
    }

    /// `void f() const NOEXCEPT GUARDED_BY(lock)`.
    fn trim_suffixes(&mut self, mut at: usize, end: usize) -> usize {
        while at < end {
            let (word, next) = (self.text(at), self.after_call(at));
            // The old style declares the parameters here.
            let is_parameter = !self.is_cpp
                && (self.text(next) == "*"
                    || self.is_name(next) && !looks_like_macro(self.text(next)));
            match word {
                "const" | "volatile" | "override" | "final" | "noexcept" | "throw" | "&" => {}
                _ if self.is_word(at) && looks_like_macro(word) && !is_parameter => {
                    self.remove(at..next)
                }
                _ => break,
            }
            at = next;
        }
        at
    }

    /// `public:`, and Qt's `public slots:` and `signals:`.
    fn label(&mut self, at: usize) -> Option<usize> {
        let is_access = matches!(self.text(at), "public" | "protected" | "private");
        match [self.text(at + 1), self.text(at + 2)] {
            _ if !self.is_cpp || !matches!(self.context(), Enclosure::Record(_)) => None,
            [":", _] if is_access => Some(at + 2),
            [_, ":"] if is_access => {
                self.remove(at + 1..at + 2);
                Some(at + 3)
            }
            [":", _] if self.is_name(at) => {
                self.replace(at..at + 2, "public:");
                Some(at + 2)
            }
            _ => None,
        }
    }

    /// A macro that is a whole declaration, its type, or an attribute before it.
    fn leading_macro(&mut self, start: usize) -> Option<usize> {
        let at = (start..start + MAX_SPECIFIERS).find(|&at| !is_specifier(self.text(at)))?;
        let (word, after) = (self.text(at), self.after_call(at));
        let next = self.text(after);
        if !self.is_name(at) || self.context() == Enclosure::Record(word) {
            return None;
        }
        if after == at + 1 {
            let starts_declaration =
                self.is_word(after) && !self.is_name(after) && !is_specifier(next);
            let is_alone = matches!(next, "}" | "")
                || starts_declaration && next != "operator"
                || self.starts_line(after) && (self.starts_line(after + 1) || is_specifier(next));
            let is_removed =
                is_alone && (looks_like_macro(word) || is_builtin_type(next)) && next != ";";
            return is_removed.then(|| {
                self.remove(at..after);
                after
            });
        }
        if matches!(next, "(" | "[" | "->") {
            return None;
        }
        let is_named_next = self.is_name(after)
            && (matches!(self.text(after + 1), "(" | ";" | "[" | "," | "=")
                || [self.text(after + 2), self.text(after + 3)] == ["(", "("])
            && self.text(after) != word
            && (!self.starts_line(after) || word.starts_with(char::is_uppercase))
            && self.context() != Enclosure::Record(next)
            && !(self.starts_line(after) && looks_like_macro(next) && self.text(after + 1) == "(");
        let declares_parameters = !self.is_cpp && !looks_like_macro(word) && self.is_word(after);
        let span = self.span(at..after);
        match next {
            _ if declares_parameters && !self.starts_line(at) => return None,
            "{" | "=" => {
                let span = self.replace(start..after, if next == "{" { "_ _()" } else { "_ _" });
                self.found.generated.insert(span.start, span.end);
            }
            _ if is_named_next || next == "*" => _ = self.replace(at..after, HIDDEN),
            ";" => _ = self.replace(start..after + 1, ""),
            _ => _ = self.replace(at..after, ""),
        }
        self.found.invocations.push(span);
        if is_named_next || next == "*" {
            self.after_record = after;
        }
        Some(after + usize::from(next == ";"))
    }
}
