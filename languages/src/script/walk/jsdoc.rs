//! JavaScript: the types that JSDoc comments declare.

use kg_model::facts::{Expr, ExprIx};

use super::Script;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;
use crate::script::JAVASCRIPT;

/// Types are written by hand in one line, so deeper ones are not real.
const MAX_NESTING: usize = 4;

impl Extractor<'_, Script> {
    /// The type in `@param {Type} name` of the current symbol's comment.
    pub(super) fn documented_parameter(&mut self, name: Node<'_>) -> Option<ExprIx> {
        let names_it = |rest: &str| {
            let word = rest.trim_start().trim_start_matches('[').split([' ', '=', ']']).next();
            word == Some(name.text())
        };
        self.documented(&["@param"], names_it, name)
    }

    pub(super) fn documented_result(&mut self, function: Node<'_>) -> Option<ExprIx> {
        self.documented(&["@returns", "@return"], |_| true, function)
    }

    fn documented(
        &mut self,
        tags: &[&str],
        fits: impl Fn(&str) -> bool,
        at: Node<'_>,
    ) -> Option<ExprIx> {
        let symbol = &self.facts[self.here.symbol];
        let is_own =
            self.here.callable.is_some_and(|callable| symbol.callables.contains(&callable));
        let doc = &self.facts.description(self.here.symbol).doc;
        let lines = doc.lines().filter(|_| is_own && self.facts.language == JAVASCRIPT);
        let spelled = lines.filter_map(|line| {
            let (tag, rest) = line.split_once('{')?;
            let (ty, rest) = rest.split_once('}')?;
            (tags.contains(&tag.trim()) && fits(rest)).then_some(ty)
        });
        let spelled = { spelled }.next()?.to_owned();
        Some(self.documented_type(&spelled, at.start(), 0)).filter(|&ty| ty != ExprIx::UNKNOWN)
    }

    /// Names, `A|B`, `A[]` and `A<B>`. Anything else is unknown.
    fn documented_type(&mut self, text: &str, at: u32, depth: usize) -> ExprIx {
        let text = text.trim().trim_start_matches(['?', '!']).trim_end_matches(['=', '?']);
        let is_name = text.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '$' | '.'));
        let inner = |this: &mut Self, text: &str| this.documented_type(text, at, depth + 1);
        match text {
            _ if depth > MAX_NESTING => ExprIx::UNKNOWN,
            "" | "any" | "Object" | "object" | "Function" | "null" | "undefined" | "void" => {
                ExprIx::UNKNOWN
            }
            "this" => self.here.this,
            "String" | "Number" | "Boolean" => self.builtin(&text.to_lowercase(), &[]),
            _ if is_name => {
                let (first, rest) = text.split_once('.').unwrap_or((text, ""));
                let first = self.name_at(first, at);
                let ty =
                    rest.split_terminator('.').fold(first, |outer, name| self.member(outer, name));
                self.add(Expr::Documented(ty))
            }
            _ if let Some((base, arguments)) =
                text.strip_suffix('>').and_then(|text| text.split_once('<')) =>
            {
                let base = self.name_at(base.trim_end_matches('.'), at);
                let arguments =
                    arguments.split(',').map(|argument| inner(self, argument)).collect();
                self.apply(base, arguments)
            }
            _ if text.contains('|') => {
                let options = text.split('|').map(|option| inner(self, option)).collect();
                self.add(Expr::Either(options))
            }
            _ if let Some(element) = text.strip_suffix("[]") => {
                let element = inner(self, element);
                self.builtin("Array", &[element])
            }
            _ => ExprIx::UNKNOWN,
        }
    }
}
