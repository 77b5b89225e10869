//! Parses operators with Neo4j's precedence. Kuzu would read `a STARTS WITH b + c` as
//! `(a STARTS WITH b) + c`.

use super::{Parsed, Parser};
use crate::cypher::ast::{Expr, Slice};

/// From the loosest to the tightest. Of two operators that start alike, the longer comes first.
#[rustfmt::skip]
const LEVELS: &[&[&str]] = &[
    &["OR"], &["XOR"], &["AND"],
    &["<>", "!=", "<=", ">=", "<", ">", "="],
    &["IN", "STARTS WITH", "ENDS WITH", "CONTAINS", "=~", "IS NULL", "IS NOT NULL"],
    &["|"], &["&"], &["<<", ">>"], &["+", "-", "||"], &["*", "/", "%"], &["^"],
];
/// The level of what `NOT` applies to.
const COMPARISON: usize = 3;

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.operators(0)
    }

    /// Within brackets, `|` is an operator again.
    pub(super) fn bracketed<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.with_bar(false, parse)
    }

    pub(super) fn before_bar<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        self.with_bar(true, parse)
    }

    fn with_bar<T>(&mut self, ends: bool, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = std::mem::replace(&mut self.bar_ends, ends);
        parse(self).inspect(|_| self.bar_ends = outer)
    }

    fn operators(&mut self, loosest: usize) -> Parsed<Expr> {
        let depth = self.depth;
        self.descend()?;
        let mut left = self.prefixed()?;
        let mut chain_level = None;
        while let Some((level, operator)) = self.operator().filter(|it| it.0 >= loosest) {
            self.eat(operator);
            if operator.starts_with("IS ") {
                self.descend()?;
                let test = Expr::IsNull(left.into());
                left = if operator == "IS NULL" { test } else { Expr::Not(test.into()) };
                chain_level = None;
                continue;
            }
            let operator = match operator {
                "!=" => "<>",
                "||" => "+",
                other => other,
            };
            let link = (operator, self.operators(level + 1)?);
            match &mut left {
                Expr::Chain(_, links) if chain_level == Some(level) => links.push(link),
                _ => {
                    self.descend()?;
                    left = Expr::Chain(left.into(), vec![link]);
                }
            }
            chain_level = Some(level);
        }
        if ["IN", "CONTAINS", "STARTS", "ENDS"].iter().any(|it| self.sees(&format!("NOT {it}"))) {
            return Err(self.error("NOT comes before the test", "write `NOT x IN list`"));
        }
        self.depth = depth;
        Ok(left)
    }

    fn operator(&self) -> Option<(usize, &'static str)> {
        let all =
            LEVELS.iter().enumerate().flat_map(|(level, it)| it.iter().map(move |&op| (level, op)));
        let found = all.filter(|(_, operator)| self.sees(operator)).max_by_key(|it| it.1.len());
        found.filter(|&(_, operator)| !(self.bar_ends && operator == "|"))
    }

    fn prefixed(&mut self) -> Parsed<Expr> {
        if self.eat("NOT") {
            return Ok(Expr::Not(self.operators(COMPARISON)?.into()));
        }
        if self.eat("-") {
            return Ok(match self.operators(LEVELS.len())? {
                Expr::Number(digits) if !digits.starts_with('-') => {
                    Expr::Number(format!("-{digits}"))
                }
                other => Expr::Negative(other.into()),
            });
        }
        self.eat("+");
        let mut value = self.atom()?;
        loop {
            value = if self.eat(".*") {
                Expr::AllProperties(value.into())
            } else if self.eat(".") {
                self.property(value)?
            } else if self.eat("[") {
                self.bracketed(|parser| parser.subscript(value))?
            } else if self.sees_label_test() {
                if self.sees_at(2, ":") {
                    let hint = "write `n:A|B` for either label";
                    return Err(
                        self.error("`n:A:B` tests for both labels, and a node has one", hint)
                    );
                }
                Expr::HasLabel(value.into(), self.labels()?)
            } else {
                return Ok(value);
            };
            self.descend()?;
        }
    }

    /// `n:Symbol`, but not the `from:to` of a slice. Labels start with a capital.
    fn sees_label_test(&self) -> bool {
        let is_label = |text: &str| {
            text.starts_with(char::is_uppercase) || crate::schema::table(text).is_some()
        };
        self.sees(":") && self.peek(1).is_some_and(|it| it.is_word() && is_label(it.unquoted()))
    }

    fn property(&mut self, owner: Expr) -> Parsed<Expr> {
        let name = self.name()?;
        if self.sees("(") {
            let hint =
                "kg has no APOC or other libraries; `CALL show_functions()` lists what it has";
            return Err(self.error("a function's name cannot hold a dot", hint));
        }
        Ok(Expr::Property(owner.into(), name))
    }

    fn subscript(&mut self, list: Expr) -> Parsed<Expr> {
        let has_from = !self.sees("..") && !self.sees(":");
        let from = has_from.then(|| self.expression()).transpose()?;
        let has_colon = self.eat(":");
        let found = match from {
            Some(index) if !has_colon && !self.sees("..") => Expr::Index(list.into(), index.into()),
            from => {
                let _ = has_colon || self.eat("..");
                let to = (!self.sees("]")).then(|| self.expression()).transpose()?;
                Expr::Slice(Slice { list, from, to, has_colon }.into())
            }
        };
        self.expect("]").map(|()| found)
    }
}
