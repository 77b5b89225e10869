//! Translates the syntax tree into a statement for the engine that means what the original means in
//! Neo4j.
//!
//! Where no such statement exists, the error's hint gives a spelling that works.

mod conversions;
mod expressions;
mod functions;
mod lists;
mod operators;
mod paths;
mod patterns;
mod projections;
mod properties;
mod scope;
mod value;

use self::scope::{Scope, quoted};
use self::value::{Type, Value};
use super::ast::{Clause, Expr, Procedure, Query, Statement};
use crate::{Params, QueryError};

/// Some constructs repeat an operand, so nesting them could double the text at each level.
const MAX_GROWTH: usize = 200;
const BASE_BYTES: usize = 1 << 20;

type Translated<T> = Result<T, QueryError>;

#[derive(Debug)]
pub struct Translation {
    pub text: String,
    /// The names of the last columns. Only the engine knows those of a procedure or a plan.
    pub columns: Vec<String>,
    /// The user's names for `$p0`, `$p1` and so on.
    pub parameters: Vec<String>,
}

pub(super) fn translate(
    statement: &Statement,
    source_bytes: usize,
    params: &Params,
) -> Translated<Translation> {
    let mut translator = Translator {
        params,
        parameters: Vec::new(),
        scope: Scope::default(),
        clauses: Vec::new(),
        has_order: false,
        undirected: Vec::new(),
        bytes_left: BASE_BYTES + source_bytes * MAX_GROWTH,
    };
    let (text, columns) = match &statement.queries[..] {
        [only] => translator.query(only)?,
        several => translator.union(several, statement.keeps_duplicates)?,
    };
    let parameters = translator.parameters;
    Ok(match statement.prefix {
        Some(prefix) => {
            Translation { text: format!("{prefix} {text}"), columns: Vec::new(), parameters }
        }
        None => Translation { text, columns, parameters },
    })
}

struct Translator<'a> {
    params: &'a Params,
    parameters: Vec<String>,
    scope: Scope,
    /// The translated clauses of the current query so far.
    clauses: Vec<String>,
    /// Whether the rows are in an order that the query gave them.
    has_order: bool,
    /// The engine's variables for edges whose pattern has no direction.
    undirected: Vec<String>,
    /// How much more text all expressions together may come to.
    bytes_left: usize,
}

impl Translator<'_> {
    fn query(&mut self, query: &Query) -> Translated<(String, Vec<String>)> {
        query.clauses.iter().try_for_each(|clause| self.clause(clause))?;
        let columns = self.project(&query.result, None, "RETURN")?;
        Ok((self.clauses.join("\n"), columns.into_iter().map(|(name, _)| name).collect()))
    }

    /// The engine joins columns by position, and only if their types are the same.
    fn union(
        &mut self,
        queries: &[Query],
        keeps_duplicates: bool,
    ) -> Translated<(String, Vec<String>)> {
        let mut parts = Vec::new();
        for query in queries {
            self.scope.replace(Vec::new());
            self.has_order = false;
            query.clauses.iter().try_for_each(|clause| self.clause(clause))?;
            let columns = self.project(&query.result, None, "WITH")?;
            if self.scope.has_unknown_columns {
                let hint = "name them, as in `CALL show_tables() RETURN name`";
                return Err(QueryError::failed(
                    "UNION cannot take a procedure's columns as `*`",
                    hint,
                ));
            }
            parts.push((std::mem::take(&mut self.clauses).join("\n"), columns));
        }
        let names = Vec::from_iter(parts[0].1.iter().map(|(name, _)| name.clone()));
        for (_, columns) in &mut parts {
            if columns.len() != names.len() {
                let hint =
                    "return the same columns from each, with `null AS name` for a missing one";
                return Err(QueryError::failed(
                    "the parts of a UNION differ in their columns",
                    hint,
                ));
            }
            if columns.iter().all(|(name, _)| names.contains(name)) {
                columns.sort_by_key(|(name, _)| names.iter().position(|it| it == name));
            }
        }
        let mut types = Vec::new();
        for (at, name) in names.iter().enumerate() {
            let values = parts.iter().map(|(_, columns)| &columns[at].1);
            types.push(Type::of_all(values, &format!("the column {name}"))?);
        }
        let aliases = Vec::from_iter(names.iter().map(|_| self.scope.fresh("column")));
        let texts = parts.iter().map(|(clauses, columns)| {
            // The `CASE` forces a separate column even where two items are the same value, as in
            // `RETURN a AS x, a AS y`.
            let items =
                columns.iter().zip(&types).zip(&aliases).map(|(((_, value), ty), alias)| {
                    format!("CASE WHEN true THEN {} END AS {alias}", value.cast(ty.clone()).text)
                });
            format!("{clauses}\nRETURN {}", Vec::from_iter(items).join(", "))
        });
        let joint = if keeps_duplicates { "\nUNION ALL\n" } else { "\nUNION\n" };
        Ok((Vec::from_iter(texts).join(joint), names))
    }

    fn clause(&mut self, clause: &Clause) -> Translated<()> {
        match clause {
            Clause::Match(matching) => self.match_clause(matching, false),
            Clause::OptionalMatch(matching) => self.match_clause(matching, true),
            Clause::Unwind(list, name) => self.unwind(list, name),
            Clause::Call(procedure) => self.procedure(procedure),
            Clause::With(projection, condition) => {
                self.project(projection, condition.as_ref(), "WITH").map(drop)
            }
        }
    }

    fn unwind(&mut self, list: &Expr, name: &str) -> Translated<()> {
        let mut list = self.expression(list)?;
        if !matches!(list.ty, Type::List(_) | Type::Edges | Type::Null | Type::Unknown) {
            let single = lists::literal(std::slice::from_ref(&list))?;
            list = single.unless_null(&list);
        }
        if self.scope.get(name).is_some() {
            let hint = "give the item another name";
            return Err(QueryError::failed(format!("the variable {name} is already bound"), hint));
        }
        let (list, items) = lists::as_list(list, "UNWIND")?;
        let variable = self.scope.fresh(name);
        self.clauses.push(format!("UNWIND {} AS {variable}", list.text));
        self.scope.bind(name, Value::atom(variable, items.ty).or_null_if(items.may_be_null));
        self.has_order = true;
        Ok(())
    }

    fn procedure(&mut self, procedure: &Procedure) -> Translated<()> {
        let arguments = self.expressions(&procedure.arguments)?;
        let arguments = Vec::from_iter(arguments.into_iter().map(|it| it.text)).join(", ");
        self.clauses.push(format!("CALL {}({arguments})", quoted(&procedure.name)));
        self.scope.has_unknown_columns = true;
        for (column, name) in &procedure.yields {
            self.scope.bind(name, Value::atom(quoted(column), Type::Unknown));
        }
        if let Some(condition) = &procedure.condition {
            let condition = self.condition(condition)?.text;
            self.clauses.push(format!("WHERE {condition}"));
        }
        Ok(())
    }
}
