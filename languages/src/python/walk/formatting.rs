//! Python: strings that `%` and `format` put together.

use kg_model::facts::{Expr, ExprIx};
use kg_model::{Name, Position};

use super::Python;
use crate::extract::extractor::Extractor;

impl Extractor<'_, Python> {
    /// Reads `"/users/%d" % id` as the f-string that it equals.
    pub(super) fn percent_formatted(&mut self, operands: &[ExprIx]) -> Option<ExprIx> {
        let [pattern, given] = *operands else { return None };
        let (text, position) = self.written(pattern)?;
        let values = match &self.facts[given] {
            Expr::Tuple(items) => items.to_vec(),
            _ => vec![given],
        };
        let (mut values, mut parts, mut at) = (values.into_iter(), Vec::new(), 0);
        while let Some(start) = text[at..].find('%').map(|it| at + it) {
            let is_named = text[start + 1..].starts_with('(');
            let flags = start + 1 + if is_named { text[start..].find(')')? } else { 0 };
            let end =
                flags + text[flags..].find(|it: char| it.is_ascii_alphabetic() || it == '%')?;
            if text[end..].starts_with('%') {
                parts.push(self.part_of(&text, position, at..start + 1));
            } else {
                parts.push(self.part_of(&text, position, at..start));
                parts.push(values.next().filter(|_| !is_named).unwrap_or(ExprIx::UNKNOWN));
            }
            at = end + 1;
        }
        parts.push(self.part_of(&text, position, at..text.len()));
        Some(self.add(Expr::Template(parts.into())))
    }

    /// Reads the call `"/users/{id}".format(id=7)` as the f-string that it equals.
    pub(super) fn brace_formatted(&mut self, call: ExprIx) -> Option<ExprIx> {
        let Expr::Call { callee, arguments, .. } = &self.facts[call] else { return None };
        let Expr::Member { object, name, .. } = &self.facts[*callee] else { return None };
        let (text, position) = self.written(*object).filter(|_| name == "format")?;
        let (arguments, mut parts, mut at, mut places) = (arguments.clone(), Vec::new(), 0, 0..);
        while let Some(start) = text[at..].find(['{', '}']).map(|it| at + it) {
            if text[start + 1..].starts_with(&text[start..=start]) {
                parts.push(self.part_of(&text, position, at..start + 1));
                at = start + 2;
                continue;
            }
            let end = start + 1 + text[start + 1..].find('}')?;
            let field = text[start + 1..end].split([':', '!']).next()?;
            let place = if field.is_empty() { places.next() } else { field.parse::<usize>().ok() };
            let is_named = |it: &&ExprIx| matches!(&self.facts[**it], Expr::Keyword { name, .. } if name == field);
            let value =
                place.map_or_else(|| arguments.iter().find(is_named), |it| arguments.get(it));
            parts.push(self.part_of(&text, position, at..start));
            parts.push(value.copied().unwrap_or(ExprIx::UNKNOWN));
            at = end + 1;
        }
        parts.push(self.part_of(&text, position, at..text.len()));
        Some(self.add(Expr::Template(parts.into())))
    }

    fn written(&self, string: ExprIx) -> Option<(Name, Position)> {
        match &self.facts[string] {
            Expr::Text { text, position } => Some((text.clone(), *position)),
            _ => None,
        }
    }

    fn part_of(&mut self, text: &str, start: Position, part: std::ops::Range<usize>) -> ExprIx {
        let col = start.col + text[..part.start].chars().count() as u32;
        self.add(Expr::Text { text: text[part].into(), position: Position { col, ..start } })
    }
}
