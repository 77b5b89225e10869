//! Statements and their clauses.

use super::{Parsed, Parser};
use crate::cypher::ast::{Clause, Expr, Item, Match, Procedure, Projection, Query, Statement};

impl Parser<'_> {
    pub(super) fn statement(&mut self) -> Parsed<Statement> {
        let prefix = ["EXPLAIN LOGICAL", "EXPLAIN", "PROFILE"].into_iter().find(|it| self.eat(it));
        let mut queries = vec![self.query()?];
        let keeps_duplicates = self.sees("UNION ALL");
        while self.sees("UNION") {
            if self.sees("UNION ALL") != keeps_duplicates {
                let problem = "the statement mixes UNION and UNION ALL";
                return Err(self.error(problem, "use the same one throughout"));
            }
            let _ = self.eat("UNION ALL") || self.eat("UNION DISTINCT") || self.eat("UNION");
            queries.push(self.query()?);
        }
        match self.peek(0) {
            None => Ok(Statement { prefix, queries, keeps_duplicates }),
            Some(_) => Err(self.expected("the end of the query")),
        }
    }

    /// What follows `MATCH`.
    pub(super) fn matching(&mut self) -> Parsed<Match> {
        let (patterns, condition) = (self.separated(Self::pattern)?, self.condition()?);
        let join_order = self.after("HINT", Self::join_order)?.unwrap_or_default();
        Ok(Match { patterns, condition, join_order })
    }

    fn join_order(&mut self) -> Parsed<Vec<String>> {
        let mut words = Vec::new();
        loop {
            while self.eat("(") {
                words.push("(".to_owned());
            }
            words.push(self.name()?);
            while self.eat(")") {
                words.push(")".to_owned());
            }
            match ["JOIN", "MULTI_JOIN"].into_iter().find(|it| self.eat(it)) {
                Some(joint) => words.push(joint.to_owned()),
                None => return Ok(words),
            }
        }
    }

    pub(super) fn condition(&mut self) -> Parsed<Option<Expr>> {
        self.after("WHERE", Self::expression)
    }

    fn query(&mut self) -> Parsed<Query> {
        let mut clauses = Vec::new();
        while !self.eat("RETURN") {
            clauses.push(self.clause()?);
        }
        Ok(Query { clauses, result: self.projection()? })
    }

    fn clause(&mut self) -> Parsed<Clause> {
        Ok(if self.eat("MATCH") {
            Clause::Match(self.matching()?)
        } else if self.eat("OPTIONAL MATCH") {
            Clause::OptionalMatch(self.matching()?)
        } else if self.eat("UNWIND") {
            let list = self.expression()?;
            self.expect("AS")?;
            Clause::Unwind(list, self.name()?)
        } else if self.eat("WITH") {
            Clause::With(self.projection()?, self.condition()?)
        } else if self.eat("CALL") {
            Clause::Call(self.procedure()?)
        } else if self.peek(0).is_none() {
            let hint = "a query ends with RETURN, as in `MATCH (s:Symbol) RETURN s.id LIMIT 5`";
            return Err(self.error("the query returns nothing", hint));
        } else {
            return Err(self.expected("a clause"));
        })
    }

    fn procedure(&mut self) -> Parsed<Procedure> {
        if self.sees("{") || self.sees("(") {
            let hint =
                "chain the steps with WITH, or use `EXISTS { MATCH … }` or `COUNT { MATCH … }`";
            return Err(self.error("kg has no `CALL { … }`", hint));
        }
        let name = self.name()?;
        self.expect("(")?;
        let arguments = self.until(")", Self::expression)?;
        let early = self.condition()?;
        let column = |parser: &mut Self| {
            let column = parser.name()?;
            let name = parser.after("AS", Self::name)?.unwrap_or_else(|| column.clone());
            Ok((column, name))
        };
        let yields = self.after("YIELD", |parser| parser.separated(column))?.unwrap_or_default();
        let condition = if early.is_some() { early } else { self.condition()? };
        Ok(Procedure { name, arguments, yields, condition })
    }

    pub(super) fn projection(&mut self) -> Parsed<Projection> {
        let (is_distinct, has_star) = (self.eat("DISTINCT"), self.eat("*"));
        let has_items = !has_star || self.eat(",");
        let items = if has_items { self.separated(Self::item)? } else { Vec::new() };
        let key = |parser: &mut Self| {
            let key = parser.expression()?;
            let _ = parser.eat("ASC") || parser.eat("ASCENDING");
            Ok((key, parser.eat("DESC") || parser.eat("DESCENDING")))
        };
        let order = self.after("ORDER BY", |parser| parser.separated(key))?.unwrap_or_default();
        let has_skip = self.eat("SKIP") || self.eat("OFFSET");
        let skip = has_skip.then(|| self.expression()).transpose()?;
        let limit = self.after("LIMIT", Self::expression)?;
        Ok(Projection { is_distinct, has_star, items, order, skip, limit })
    }

    fn item(&mut self) -> Parsed<Item> {
        let first = self.at;
        let value = self.expression()?;
        let typed = &self.text[self.tokens[first].start..self.tokens[self.at - 1].end()];
        let name = match (self.after("AS", Self::name)?, &value) {
            (Some(alias), _) => alias,
            (None, Expr::Variable(name)) => name.clone(),
            (None, _) => Vec::from_iter(typed.lines().map(str::trim)).join(" "),
        };
        Ok(Item { value, name })
    }
}
