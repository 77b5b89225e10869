//! A read-only database still reads and writes files, so only reading statements may reach it.
//!
//! Three rules keep files safe, and none needs to tell a keyword from a name: a statement must open
//! with a reading clause, `LOAD FROM` appears nowhere, and `CALL name(` names a listed procedure.
//! Clauses that change the graph are refused for the message's sake, since the engine would too.

use super::words::{PROCEDURES, nearest};
use super::{Token, TokenKind, code};
use crate::QueryError;

const OPENERS: &[&str] = &["MATCH", "OPTIONAL", "UNWIND", "WITH", "RETURN", "CALL"];
const WRITERS: &[&str] = &["CREATE", "MERGE", "SET", "DELETE", "DETACH", "REMOVE"];
/// Keywords that can follow a variable named `call`, as in `WHERE call IN (…)`. No procedure has
/// these names.
#[rustfmt::skip]
const INFIXES: &[&str] = &[
    "AND", "CONTAINS", "ELSE", "HINT", "IN", "JOIN", "LIMIT", "MATCH", "OR", "RETURN", "SKIP",
    "THEN", "UNWIND", "WHEN", "WHERE", "WITH", "XOR",
];
const READ_ONLY: &str = "kg only reads the graph: use MATCH, UNWIND, WITH, RETURN or CALL";

/// Checks that `text` is one reading statement. Returns it with comments blanked out, so that every
/// token keeps its line and column.
pub fn guard(text: &str) -> Result<String, QueryError> {
    let tokens = code(text);
    tokens.iter().try_for_each(check_token)?;
    let statement = only_statement(&tokens)?;
    let body = without_prefix(statement);
    check_opening(body)?;
    (0..body.len()).try_for_each(|at| check_clause(&body[..at], &body[at..]))?;

    let mut checked = String::with_capacity(text.len());
    let mut done = 0;
    for token in statement {
        checked.extend(text[done..token.start].chars().map(|c| if c == '\n' { c } else { ' ' }));
        checked.push_str(token.text);
        done = token.end();
    }
    // The engine wants a RETURN after a procedure, which people leave out.
    if body[0].is("CALL") && !body.iter().any(|token| token.is_keyword(&["RETURN"])) {
        checked.push_str(" RETURN *");
    }
    Ok(checked)
}

fn check_token(token: &Token) -> Result<(), QueryError> {
    match token.kind {
        TokenKind::Unclosed => {
            let (what, closer) = match &token.text[..1] {
                "/" => ("comment", "*/"),
                "`" => ("quoted name", "`"),
                quote => ("string", quote),
            };
            Err(QueryError::failed(
                format!("a {what} is not closed"),
                format!("end it with {closer}"),
            ))
        }
        TokenKind::Text => check_escapes(token.text),
        _ => Ok(()),
    }
}

/// Refuses unknown escapes. They most likely come from a regular expression such as `'\d+'`, whose
/// backslash has to be doubled.
fn check_escapes(string: &str) -> Result<(), QueryError> {
    let mut chars = string.chars();
    while chars.any(|c| c == '\\') {
        let escaped = chars.next().unwrap_or_default();
        let is_code_point =
            escaped == 'u' && chars.clone().take(4).filter(char::is_ascii_hexdigit).count() == 4;
        if !is_code_point && !"\\'\"bfnrt".contains(escaped) {
            return Err(QueryError::failed(
                format!("`\\{escaped}` is not an escape that a string can hold"),
                format!("double the backslash, as in `\\\\{escaped}`, or use a parameter"),
            ));
        }
    }
    Ok(())
}

fn only_statement<'t, 'a>(tokens: &'t [Token<'a>]) -> Result<&'t [Token<'a>], QueryError> {
    let mut statements = tokens.split(|token| token.is(";")).filter(|piece| !piece.is_empty());
    match (statements.next(), statements.next()) {
        (Some(statement), None) => Ok(statement),
        (Some(_), Some(_)) => Err(QueryError::refused(
            "the query holds more than one statement",
            "send them one at a time, or join them with UNION",
        )),
        (None, _) => Err(empty()),
    }
}

fn without_prefix<'t, 'a>(statement: &'t [Token<'a>]) -> &'t [Token<'a>] {
    match statement {
        [first, second, body @ ..] if first.is("EXPLAIN") && second.is("LOGICAL") => body,
        [first, body @ ..] if first.is_any(&["EXPLAIN", "PROFILE"]) => body,
        body => body,
    }
}

fn check_opening(body: &[Token]) -> Result<(), QueryError> {
    match body {
        [] => Err(empty()),
        // A leading `CALL` must name an allowed procedure, because statements that change settings
        // start with `CALL` too.
        [call, name, open, ..] if call.is("CALL") && open.is("(") => check_procedure(name),
        [call, rest @ ..] if call.is("CALL") => Err(refused_call(rest)),
        [first, ..] if first.is_any(OPENERS) => Ok(()),
        [first, ..] => {
            let meant =
                nearest(first.text, OPENERS.iter().copied()).filter(|_| !first.is("ATTACH"));
            let hint = meant.map_or(READ_ONLY.into(), |word| format!("did you mean {word}?"));
            Err(QueryError::refused(format!("a query cannot start with `{}`", first.text), hint))
        }
    }
}

fn check_clause(before: &[Token], rest: &[Token]) -> Result<(), QueryError> {
    let loads = || QueryError::refused("LOAD is not allowed, since it reads files", READ_ONLY);
    // In `n.set` or `AS delete` the word is meant as a name, so leave it to the later, clearer
    // error.
    let is_misplaced_name =
        before.last().is_some_and(|last| last.is_any(&[".", "AS", "(", "{", ","]));
    match rest {
        [load, from, ..] if load.is("LOAD") && from.is("FROM") => Err(loads()),
        [load, with, headers, ..]
            if load.is("LOAD") && with.is("WITH") && headers.is("HEADERS") =>
        {
            Err(loads())
        }
        [call, name, open, ..]
            if call.is("CALL") && name.is_word() && open.is("(") && !name.is_any(INFIXES) =>
        {
            check_procedure(name)
        }
        [word, ..] if word.is_keyword(WRITERS) && !is_misplaced_name => {
            let clause = word.text.to_uppercase();
            Err(QueryError::refused(format!("{clause} is not allowed, since it writes"), READ_ONLY))
        }
        _ => Ok(()),
    }
}

fn check_procedure(name: &Token) -> Result<(), QueryError> {
    if PROCEDURES.iter().any(|known| known.eq_ignore_ascii_case(name.unquoted())) {
        return Ok(());
    }
    Err(QueryError::refused(format!("CALL {} is not allowed", name.text), allowed_procedures()))
}

fn refused_call(rest: &[Token]) -> QueryError {
    match rest {
        [_, equals, ..] if equals.is("=") => {
            QueryError::refused("CALL is not allowed to change a setting", READ_ONLY)
        }
        [open, ..] if open.is("{") => QueryError::refused(
            "kg has no `CALL { … }`",
            "chain the steps with WITH, or use `EXISTS { MATCH … }` or `COUNT { MATCH … }`",
        ),
        _ => QueryError::refused("this CALL is not allowed", allowed_procedures()),
    }
}

fn allowed_procedures() -> String {
    format!("CALL can run {}()", PROCEDURES.join("(), "))
}

fn empty() -> QueryError {
    QueryError::failed("the query is empty", "try `MATCH (s:Symbol) RETURN s.id LIMIT 5`")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::QueryErrorKind;

    /// These are checked as text alone: the engine would go to the network or the home folder.
    #[test]
    fn extensions_are_refused() {
        for text in ["INSTALL x", "force install x", "UPDATE x", "UNINSTALL x", "LOAD EXTENSION x"]
        {
            assert_eq!(guard(text).unwrap_err().kind, QueryErrorKind::Refused, "{text}");
        }
    }

    #[test]
    fn the_statement_loses_its_comments_and_keeps_its_positions() {
        let checked = guard("/* é **/ RETURN // '\n '/* kept */' ; // end").unwrap();
        assert_eq!(checked, "         RETURN     \n '/* kept */'");
    }
}
