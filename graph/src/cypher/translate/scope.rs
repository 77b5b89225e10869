//! The variables in scope, and their names in the engine's statement.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Translated;
use super::value::{Type, Value};
use crate::QueryError;
use crate::cypher::ast::Expr;
use crate::cypher::words::RESERVED;

#[derive(Default)]
pub(super) struct Scope {
    /// A later one hides an earlier one of its name.
    pub variables: Vec<(String, Value)>,
    /// Grouping keys and aggregates that a clause has computed, and the variables that hold them.
    pub computed: Vec<(Expr, Value)>,
    /// After a procedure, any name may be one of its columns.
    pub has_unknown_columns: bool,
    pub may_aggregate: bool,
    /// In a lambda or in a path's filter, where the engine runs no subquery.
    pub is_per_item: bool,
    /// The names in use. They are in lower case, since the engine treats `a` and `A` as one
    /// variable.
    taken: FxHashSet<String>,
    last_numbers: FxHashMap<String, usize>,
}

impl Scope {
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.variables.iter().rev().find(|(own, _)| own == name).map(|(_, value)| value)
    }

    pub fn variable(&self, name: &str) -> Translated<Value> {
        match self.get(name) {
            Some(value) => Ok(value.clone()),
            None if self.has_unknown_columns => Ok(Value::atom(quoted(name), Type::Unknown)),
            None => Err(QueryError::failed(
                format!("the variable {name} is not in scope"),
                "bind it in a pattern and carry it through each WITH; quote it if it is text",
            )),
        }
    }

    pub fn bind(&mut self, name: &str, value: Value) {
        self.variables.push((name.to_owned(), value));
    }

    pub fn replace(&mut self, variables: Vec<(String, Value)>) {
        self.variables = variables;
        self.computed.clear();
        self.has_unknown_columns = false;
    }

    /// Whether this text for the engine is just one of its variables.
    pub fn is_variable(&self, text: &str) -> bool {
        self.taken.contains(&text.trim_matches('`').to_lowercase())
            && quoted(text.trim_matches('`')) == text
    }

    /// Returns a name that the statement does not use yet. It stays close to the user's own, so
    /// that the engine's errors remain readable.
    pub fn fresh(&mut self, wish: &str) -> String {
        let stem = if is_plain(wish) { wish } else { "value" };
        let number = self.last_numbers.entry(stem.to_lowercase()).or_default();
        loop {
            *number += 1;
            let name = if *number == 1 { stem.to_owned() } else { format!("{stem}_{number}") };
            if self.taken.insert(name.to_lowercase()) {
                return quoted(&name);
            }
        }
    }
}

/// A name as the engine must be given it.
pub(super) fn quoted(name: &str) -> String {
    /// The grammar takes these as names, but not in every place.
    const CLAUSE_WORDS: &[&str] = &[
        "AS", "CALL", "COUNT", "DELETE", "DETACH", "LIMIT", "LOAD", "MATCH", "MERGE", "RETURN",
        "SET", "SKIP",
    ];
    let is_keyword =
        RESERVED.iter().chain(CLAUSE_WORDS).any(|word| word.eq_ignore_ascii_case(name));
    if is_plain(name) && !is_keyword {
        name.to_owned()
    } else {
        format!("`{}`", name.replace('`', "``"))
    }
}

fn is_plain(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
