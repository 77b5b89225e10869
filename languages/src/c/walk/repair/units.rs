//! A declaration has one type and one name. Whatever else stands among them is a macro.

use std::ops::Range;

use super::{Enclosure, HIDDEN, Repairer};
use crate::c::walk::lexer::{is_builtin_type, is_specifier, is_tag, looks_like_macro};

/// These say that a word is no type, even where it is written like one.
const MACRO_PARTS: &[&str] =
    &["API", "ATTR", "CALL", "DECL", "DEPRECATED", "EXPORT", "EXTERN", "INLINE", "UNUSED"];
/// Qualifiers of compilers and checkers. In a cast, nothing else would tell them from a type.
const QUALIFIERS: &[&str] = &["__force", "__user", "__iomem", "__rcu", "__percpu", "__kernel"];
const MAX_UNITS: usize = 12;
const MAX_TEMPLATE_TOKENS: usize = 200;

/// A word, a qualified name or a built-in type.
struct Unit {
    tokens: Range<usize>,
    /// How many `*` and `&` stand before it.
    stars: usize,
    is_sure: bool,
}

impl Repairer<'_, '_> {
    /// Removes the surplus words from `start` on. Gives the token at which the declarator's name ends.
    pub(super) fn trim_words(&mut self, start: usize, has_type: bool) -> usize {
        let (units, stars, mut end) = self.units(start);
        let is_in_parentheses =
            self.text(end) == "(" && matches!(self.text(self.after(end)), "(" | "[");
        let is_special = units.last().is_some_and(|last| self.is_constructor(&last.tokens, end));
        let is_bit_field = self.text(end) == ":" && (!self.is_cpp || !self.is_word(end + 1));
        let names_tag = matches!(self.text(end), "{" | ":" | "final")
            && !is_bit_field
            && units.iter().any(|it| is_tag(self.text(it.tokens.start.wrapping_sub(1))));
        let names = usize::from(!is_in_parentheses && !matches!(self.text(end), "operator" | "~"));
        let types = usize::from(!has_type && !is_special && !names_tag && self.text(end) != "~");
        for group in units.chunk_by(|a, b| a.stars == b.stars) {
            let (is_first, is_last) = (group[0].stars == 0, group[0].stars == stars);
            // A lone word between two stars may be a factor.
            let allowed = types * usize::from(is_first) + names * usize::from(is_last);
            let is_function =
                |unit: &Unit| unit.tokens.end == end && names > 0 && self.opens_parameters(end);
            let mut suspects: Vec<_> =
                group.iter().filter(|it| !it.is_sure && !is_function(it)).collect();
            suspects.sort_by_key(|unit| {
                -self.suspicion(unit)
                    + 2 * i32::from(is_last && names > 0 && unit.tokens.end == end)
            });
            let surplus =
                group.len().saturating_sub(allowed.max(usize::from(stars > 0 && !is_last)));
            for Unit { tokens, .. } in suspects.into_iter().take(surplus) {
                if tokens.end != end || self.text(end) != "(" || names == 0 {
                    self.remove(tokens.clone());
                } else if self.text(end + 1) == "(" && self.after(end + 1) + 1 == self.after(end) {
                    // `f OF((int a))` wraps the parameters.
                    self.remove(tokens.start..end + 1);
                    self.remove(self.after(end) - 1..self.after(end));
                    end += 1;
                } else {
                    self.remove(tokens.start..self.after(end));
                    end = self.after(end);
                }
            }
        }
        end
    }

    /// Only some projects define these words, so they count only where a name could not stand.
    pub(super) fn is_qualifier(&self, at: usize) -> bool {
        QUALIFIERS.contains(&self.text(at))
            && match self.text(at + 1) {
                "*" => true,
                "(" => self.text(at + 2) == "*",
                ")" => self.is_word(at.wrapping_sub(1)),
                _ => self.is_word(at + 1),
            }
    }

    /// The grammars know only `decltype`.
    pub(super) fn hide_typeof(&mut self, at: usize) {
        if self.text(at).contains("typeof") && self.is_word(at) && !self.is_name(at) {
            let span = self.replace(at..self.after_call(at), HIDDEN);
            self.found.removed.push(span);
        }
    }

    /// The token after the template arguments that open at `open`.
    pub(super) fn after_angles(&self, open: usize) -> Option<usize> {
        let (mut at, mut depth) = (open, 0);
        while self.is_cpp && at < open + MAX_TEMPLATE_TOKENS {
            match self.text(at) {
                "<" => depth += 1,
                ">" if depth == 1 => return Some(at + 1),
                ">" => depth -= 1,
                ";" | "{" | "}" | ")" | "" => break,
                _ => {}
            }
            at = self.after(at);
        }
        None
    }

    /// The units, how many stars there are, and the first token that is neither.
    fn units(&mut self, start: usize) -> (Vec<Unit>, usize, usize) {
        let (mut units, mut stars, mut at) = (Vec::<Unit>::new(), 0, start);
        let mut has_builtin = false;
        while units.len() < MAX_UNITS && at < start + MAX_TEMPLATE_TOKENS {
            let word = self.text(at);
            let mut next = at + 1;
            match word {
                _ if self.is_removed(at) => {}
                "*" | "&" => stars += 1,
                _ if is_specifier(word) || is_tag(word) && (self.is_cpp || word != "class") => {}
                _ if is_builtin_type(word) => {
                    if !std::mem::replace(&mut has_builtin, true) {
                        units.push(Unit { tokens: at..next, stars, is_sure: true });
                    }
                }
                "decltype" | "typeof" | "__typeof__" | "__typeof" => {
                    next = self.after_call(at);
                    self.hide_typeof(at);
                    units.push(Unit { tokens: at..next, stars, is_sure: true });
                }
                _ if self.is_qualifier(at) => self.remove(at..next),
                _ if self.is_attribute(at, !units.is_empty()) => {
                    next = self.after_call(at);
                    self.remove(at..next);
                }
                _ if self.is_name(at) || word == "::" => {
                    next = self.after_name(at);
                    units.push(Unit { tokens: at..next, stars, is_sure: next > at + 1 });
                }
                _ => break,
            }
            at = next;
        }
        (units, stars, at)
    }

    fn after_name(&self, mut at: usize) -> usize {
        let limit = at + MAX_TEMPLATE_TOKENS;
        while at < limit {
            at += usize::from(self.text(at) == "::");
            at += usize::from(matches!(self.text(at), "~" | "template"));
            at += usize::from(self.is_name(at));
            if self.text(at) == "<" {
                at = self.after_angles(at).unwrap_or(at);
            }
            if self.text(at) != "::" {
                break;
            }
        }
        at
    }

    /// A macro with arguments that the declaration's own name still follows.
    fn is_attribute(&self, at: usize, has_words_before: bool) -> bool {
        let (word, after) = (self.text(at), self.after_call(at));
        let is_tagged = is_tag(self.text(at.wrapping_sub(1)));
        matches!(word, "__attribute__" | "__attribute" | "__declspec" | "alignas" | "_Alignas")
            || (has_words_before || is_tagged)
                && after > at + 1
                && looks_like_macro(word)
                && self.is_name(after)
                && (is_tagged || !looks_like_macro(self.text(after)))
                && (is_tagged || matches!(self.text(after + 1), "(" | "[" | "=" | "::"))
    }

    /// Rather than the arguments of a macro.
    fn opens_parameters(&self, open: usize) -> bool {
        let (first, second) = (self.text(open + 1), self.text(open + 2));
        self.text(open) == "("
            && (first == ")"
                || is_builtin_type(first)
                || self.is_word(open + 1)
                    && (self.is_word(open + 2) || matches!(second, "*" | "&")))
    }

    fn is_constructor(&self, name: &Range<usize>, end: usize) -> bool {
        let last = self.text(name.end - 1);
        let owner = match name.len() {
            1 => return self.text(end) == "(" && self.context() == Enclosure::Record(last),
            _ => &self.tokens[name.start..name.end - 1],
        };
        self.text(end) == "("
            && self.text(name.end - 2) != "<"
            && owner.iter().any(|it| it.text == last)
    }

    fn suspicion(&self, unit: &Unit) -> i32 {
        let word = self.text(unit.tokens.start);
        let is_sized = word.ends_with("_t") || word.ends_with(|c: char| c.is_ascii_digit());
        let is_tagged = is_tag(self.text(unit.tokens.start.wrapping_sub(1)));
        4 * i32::from(looks_like_macro(word))
            + i32::from(word.starts_with("__"))
            + 3 * i32::from(MACRO_PARTS.iter().any(|part| word.contains(part)))
            - 5 * i32::from(is_sized)
            - i32::from(is_tagged)
    }
}
