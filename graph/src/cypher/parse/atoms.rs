//! The expressions that hold no operator at their top: literals, calls, CASE and subqueries.

use super::{Parsed, Parser};
use crate::cypher::TokenKind;
use crate::cypher::ast::{Case, Comprehension, Expr, Match, Projection, Reduce};

const QUANTIFIERS: &[&str] = &["all", "any", "none", "single"];
/// Finding one of these where a value should be, as in `WHERE RETURN x`, means that the value is
/// missing, unless the query has a variable of that name.
pub(super) const CLAUSE_WORDS: &[&str] = &["AND", "OR", "RETURN", "THEN", "WHEN", "WHERE", "WITH"];
const COLLECT_HINT: &str = "write `OPTIONAL MATCH (a)-[:CALLS]->(b) WITH a, collect(b.name) AS names`, \
                            or for their number `COUNT { (a)-[:CALLS]->() }`";

impl Parser<'_> {
    pub(super) fn atom(&mut self) -> Parsed<Expr> {
        let token = self.peek(0).ok_or_else(|| self.expected("a value"))?;
        let literal = match token.kind {
            TokenKind::Number => Expr::Number(token.text.to_owned()),
            TokenKind::Parameter => Expr::Parameter(token.text[1..].to_owned()),
            TokenKind::Text => Expr::Text(self.unescaped(token.text)?),
            _ if token.is("NULL") => Expr::Null,
            _ if token.is_any(&["TRUE", "FALSE"]) => Expr::Bool(token.is("TRUE")),
            _ if token.is_any(CLAUSE_WORDS) && !self.clause_words_as_names.contains(token.text) => {
                return Err(self.expected("a value"));
            }
            _ if token.is_word()
                && !self.sees_at(1, "(")
                && !self.sees_at(1, "{")
                && !token.is("CASE") =>
            {
                return self.name().map(Expr::Variable);
            }
            _ => return self.bracketed(Self::compound),
        };
        self.at += 1;
        Ok(literal)
    }

    /// What follows the `{` of a map.
    pub(super) fn fields(&mut self) -> Parsed<Vec<(String, Expr)>> {
        self.until("}", |parser| {
            let key = match parser.peek(0).filter(|token| token.kind == TokenKind::Text) {
                Some(quoted) => parser.unescaped(quoted.text).inspect(|_| parser.at += 1)?,
                None => parser.name()?,
            };
            parser.expect(":")?;
            Ok((key, parser.bracketed(Self::expression)?))
        })
    }

    fn compound(&mut self) -> Parsed<Expr> {
        if self.sees_pattern() {
            let patterns = vec![self.pattern()?];
            Ok(Expr::Pattern(Match { patterns, condition: None, join_order: Vec::new() }.into()))
        } else if self.eat("(") {
            let inner = self.expression()?;
            self.expect(")").map(|()| inner)
        } else if self.eat("[") {
            self.list()
        } else if self.eat("{") {
            self.fields().map(Expr::Map)
        } else if self.eat("CASE") {
            self.case()
        } else if self.is_name(0) && self.sees_at(1, "{") {
            self.braced()
        } else if self.is_name(0) {
            self.call()
        } else {
            Err(self.expected("a value"))
        }
    }

    fn list(&mut self) -> Parsed<Expr> {
        if self.sees_pattern() || (self.is_name(0) && self.sees_at(1, "=(") && self.names_path()) {
            return Err(self.error("kg has no pattern comprehensions", COLLECT_HINT));
        }
        if !self.is_name(0) || !self.sees_at(1, "IN") {
            return self.until("]", Self::expression).map(Expr::List);
        }
        let (name, list) = self.binding()?;
        if self.eat(",") {
            let first = Expr::Chain(Expr::Variable(name).into(), vec![("IN", list)]);
            let rest = self.until("]", Self::expression)?;
            return Ok(Expr::List([first].into_iter().chain(rest).collect()));
        }
        let condition = self.before_bar(Self::condition)?;
        let value = self.after("|", Self::expression)?;
        self.expect("]")?;
        Ok(Expr::Comprehension(Comprehension { name, list, condition, value }.into()))
    }

    fn names_path(&mut self) -> bool {
        self.at += 2;
        let is_path = self.sees_pattern();
        self.at -= 2;
        is_path
    }

    /// `name IN list`
    fn binding(&mut self) -> Parsed<(String, Expr)> {
        let name = self.name()?;
        self.expect("IN")?;
        Ok((name, self.before_bar(Self::expression)?))
    }

    fn case(&mut self) -> Parsed<Expr> {
        let subject = (!self.sees("WHEN")).then(|| self.expression()).transpose()?;
        let mut branches = Vec::new();
        while branches.is_empty() || self.sees("WHEN") {
            self.expect("WHEN")?;
            let mut whens = self.separated(Self::expression)?;
            if whens.len() > 1 {
                let hint = "write `CASE WHEN x IN [1, 2] THEN …`";
                return Err(self.error("a WHEN takes one value", hint));
            }
            self.expect("THEN")?;
            branches.push((whens.remove(0), self.expression()?));
        }
        let otherwise = self.after("ELSE", Self::expression)?.unwrap_or(Expr::Null);
        self.expect("END").map(|()| Expr::Case(Case { subject, branches, otherwise }.into()))
    }

    /// A subquery, or a map projection such as `n {.name, size: 3}`.
    fn braced(&mut self) -> Parsed<Expr> {
        if self.sees("COLLECT") {
            return Err(self.error("kg has no `COLLECT { … }`", COLLECT_HINT));
        }
        let name = self.name()?;
        self.expect("{")?;
        if name.eq_ignore_ascii_case("EXISTS") {
            return self.subquery().map(Expr::Exists);
        } else if name.eq_ignore_ascii_case("COUNT") {
            return self.subquery().map(Expr::Count);
        }
        let owner = || Box::new(Expr::Variable(name.clone()));
        let fields = self.until("}", |parser| {
            if parser.sees(".*") {
                let hint = "return the node itself, or name the properties: `n {.name, .file}`";
                return Err(parser.error("a map cannot take `.*`", hint));
            }
            let is_property = parser.eat(".");
            let key = parser.name()?;
            let value = match is_property {
                true => Expr::Property(owner(), key.clone()),
                false => {
                    parser.after(":", Self::expression)?.unwrap_or(Expr::Variable(key.clone()))
                }
            };
            Ok((key, value))
        })?;
        let branches = vec![(Expr::IsNull(owner()), Expr::Null)];
        Ok(Expr::Case(Case { subject: None, branches, otherwise: Expr::Map(fields) }.into()))
    }

    fn subquery(&mut self) -> Parsed<Vec<Match>> {
        let mut matches = Vec::new();
        while self.eat("MATCH") || (matches.is_empty() && (self.sees("(") || self.sees_at(1, "=")))
        {
            matches.push(self.matching()?);
        }
        // The `RETURN` in `EXISTS { MATCH (a) RETURN a }` can be ignored, as long as it keeps every
        // row.
        let result = self.after("RETURN", Self::projection)?.unwrap_or_default();
        let Projection { is_distinct, items, skip, limit, .. } = &result;
        let drops_rows = *is_distinct
            || skip.as_ref().or(limit.as_ref()).is_some()
            || items.iter().any(|item| !item.value.aggregates().is_empty());
        if matches.is_empty() || drops_rows || !self.sees("}") {
            let hint = "write `OPTIONAL MATCH (a)-[:CALLS]->(b) WITH a, count(DISTINCT b) AS n`";
            return Err(self.error("a subquery can hold only MATCH and WHERE", hint));
        }
        self.expect("}").map(|()| matches)
    }

    fn call(&mut self) -> Parsed<Expr> {
        let name = self.name()?.to_lowercase();
        self.expect("(")?;
        let call = match name.as_str() {
            "count" if self.eat("*") => Expr::call("count", Vec::new()),
            "cast" => self.cast()?,
            "reduce" => self.reduce()?,
            "shortestpath" | "allshortestpaths" => {
                let hint = "write `MATCH p = shortestPath((a)-[:CALLS*]->(b))`";
                return Err(self.error("a shortest path stands only in MATCH", hint));
            }
            _ if QUANTIFIERS.contains(&name.as_str()) => {
                let (item, list) = self.binding()?;
                self.expect("WHERE")?;
                Expr::call(&name, vec![list, Expr::Lambda(vec![item], self.expression()?.into())])
            }
            _ => {
                let is_distinct = self.eat("DISTINCT");
                let arguments = self.until(")", Self::argument)?;
                return Ok(Expr::Call { name, is_distinct, arguments });
            }
        };
        self.expect(")").map(|()| call)
    }

    fn argument(&mut self) -> Parsed<Expr> {
        let names = if self.is_name(0) && self.sees_at(1, ":=") {
            let name = self.name()?;
            self.eat(":=");
            return Ok(Expr::Named(name, self.expression()?.into()));
        } else if self.is_name(0) && self.sees_at(1, "->") {
            vec![self.name()?]
        } else if self.sees("(") && (self.sees_at(2, ",") || self.sees_at(2, ")->")) {
            self.eat("(");
            self.until(")", Self::name)?
        } else {
            return self.expression();
        };
        self.expect("->")?;
        Ok(Expr::Lambda(names, self.expression()?.into()))
    }

    fn cast(&mut self) -> Parsed<Expr> {
        let value = self.expression()?;
        if self.eat(",") {
            return Ok(Expr::call("cast", vec![value, self.expression()?]));
        }
        self.expect("AS")?;
        let (mut target, mut open) = (self.name_of_type()?, 0);
        while let Some(token) = self.peek(0).filter(|token| open > 0 || !token.is(")")) {
            open += i32::from(token.is("(")) - i32::from(token.is(")"));
            target += &match token.kind == TokenKind::Number
                || token.is_any(&["(", ")", "[", "]", ","])
            {
                true => {
                    self.at += 1;
                    token.text.to_owned()
                }
                false if open > 0 => format!(" {}", self.name_of_type()?),
                false => return Err(self.expected("`)`")),
            };
        }
        Ok(Expr::Cast(value.into(), target))
    }

    fn name_of_type(&mut self) -> Parsed<String> {
        match self.peek(0).is_some_and(|token| token.text.starts_with('`')) {
            true => Err(self.expected("a type")),
            false => self.name(),
        }
    }

    fn reduce(&mut self) -> Parsed<Expr> {
        let total = self.name()?;
        self.expect("=")?;
        let start = self.expression()?;
        self.expect(",")?;
        let (name, list) = self.binding()?;
        self.expect("|")?;
        Ok(Expr::Reduce(Reduce { total, start, name, list, step: self.expression()? }.into()))
    }

    /// The guard has refused every escape but these.
    fn unescaped(&self, quoted: &str) -> Parsed<String> {
        let (mut units, mut chars) = (Vec::new(), quoted[1..quoted.len() - 1].chars());
        while let Some(next) = chars.next() {
            let meant = match (next == '\\').then(|| chars.next()).flatten() {
                Some('u') => {
                    let digits = String::from_iter(chars.by_ref().take(4));
                    units.extend(u16::from_str_radix(&digits, 16));
                    continue;
                }
                Some('b') => '\u{8}',
                Some('f') => '\u{c}',
                Some('n') => '\n',
                Some('r') => '\r',
                Some('t') => '\t',
                other => other.unwrap_or(next),
            };
            units.extend_from_slice(meant.encode_utf16(&mut [0; 2]));
        }
        let text = String::from_utf16(&units).ok().filter(|text| !text.contains('\0'));
        text.ok_or_else(|| {
            self.error("a string cannot hold this character", "pass the text as a parameter")
        })
    }
}
