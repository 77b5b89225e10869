//! Adds the next step to the engine's errors. Most come from habits learnt on Neo4j.

use kg_model::SymbolKind;

use super::words::{FUNCTIONS, RESERVED, nearest};
use super::{Token, TokenKind, code};
use crate::schema::{self, Table};
use crate::{QueryError, QueryErrorKind};

/// Neo4j's functions, and how to say the same here.
const FUNCTION_HINTS: &[(&str, &str)] = &[
    ("type", "label(e)"),
    ("elementId", "s.id"),
    ("startNode", "the variable of the pattern's first node"),
    ("endNode", "the variable of the pattern's second node"),
    ("toString", "CAST(x AS STRING)"),
    ("toInteger", "CAST(x AS INT64)"),
    ("toFloat", "CAST(x AS DOUBLE)"),
    ("toBoolean", "CAST(x AS BOOL)"),
    ("split", "string_split(text, separator)"),
    ("replace", "regexp_replace(text, pattern, replacement, 'g')"),
    ("head", "list[1]"),
    ("last", "list[-1]"),
    ("tail", "list[2:]"),
    ("isEmpty", "size(x) = 0"),
    ("reduce", "list_reduce(list, (a, b) -> a + b)"),
];

/// Parts of the engine's messages, and the way out of each.
const MESSAGE_HINTS: &[(&str, &str)] = &[
    ("Function LENGTH did not", "length() measures a path; use size() for text and lists"),
    ("Function PROPERTIES did not", "return the node itself, or `n.*`, for all of its properties"),
    ("must be followed by SKIP or LIMIT", "add a LIMIT, or move the ORDER BY to the RETURN"),
    ("Cast failed", "compare text with text; a parameter that looks like a number needs quotes"),
    ("exceeds maximum", "lower the path's upper bound"),
    ("Output variables must all appear", "leave out YIELD: RETURN can name any of the columns"),
    (
        "is not in scope",
        "bind it in a pattern and carry it through each WITH; quote it if it is text",
    ),
    (
        "Buffer manager exception",
        "the query needs too much memory: filter earlier, and use `* SHORTEST` for paths",
    ),
];

pub(crate) fn explain(text: &str, message: &str) -> QueryError {
    let tokens = code(text);
    let is_syntax = message.starts_with("Parser exception");
    let hint = unknown_label(message)
        .or_else(|| unknown_property(message, &tokens))
        .or_else(|| unknown_function(message))
        .or_else(|| {
            let misread = is_syntax || message.contains("is not in scope");
            (0..tokens.len()).filter(|_| misread).find_map(|at| foreign_syntax(&tokens[at..]))
        })
        .or_else(|| is_syntax.then(|| syntax_hint(&tokens)))
        .or_else(|| {
            let known = MESSAGE_HINTS.iter().find(|(part, _)| message.contains(part));
            known.map(|(_, hint)| (*hint).to_owned())
        });
    QueryError { kind: QueryErrorKind::Failed, message: message.trim_end().to_owned(), hint }
}

fn unknown_label(message: &str) -> Option<String> {
    let label = between(message, "Table ", " does not exist")?;
    if let Some(kind) = SymbolKind::parse(&label.to_lowercase()) {
        return Some(format!("a {kind} is a Symbol: write `(s:Symbol {{kind: '{kind}'}})`"));
    }
    let labels: Vec<_> = schema::TABLES.iter().map(|t| t.name).collect();
    Some(format!("{}the labels are {}", suggestion(label, &labels), labels.join(", ")))
}

fn unknown_property(message: &str, tokens: &[Token]) -> Option<String> {
    let (property, variable) =
        between(message, "Cannot find property ", ".")?.split_once(" for ")?;
    let declared = tokens.windows(4).find_map(|window| match window {
        [open, name, colon, label]
            if open.is_any(&["(", "["]) && name.is(variable) && colon.is(":") =>
        {
            schema::table(label.unquoted())
        }
        _ => None,
    });
    let names = |table: &Table| table.properties().map(|property| property.name);
    let Some(table) = declared else {
        let all: Vec<_> = schema::TABLES.iter().flat_map(names).collect();
        let suggestion = suggestion(property, &all);
        return Some(format!("{suggestion}`CALL table_info('Symbol')` lists a table's properties"));
    };
    let own: Vec<_> = names(table).collect();
    let listed = if own.is_empty() { "no properties".to_owned() } else { own.join(", ") };
    Some(format!("{}{} has {listed}", suggestion(property, &own), table.name))
}

fn unknown_function(message: &str) -> Option<String> {
    let function = between(message, "function ", " does not exist")?;
    Some(match FUNCTION_HINTS.iter().find(|(name, _)| name.eq_ignore_ascii_case(function)) {
        Some((name, instead)) => format!("Kuzu has no {name}(): use {instead}"),
        None => format!("{}`CALL show_functions()` lists them", suggestion(function, FUNCTIONS)),
    })
}

fn foreign_syntax(rest: &[Token]) -> Option<String> {
    let is_name = |token: &Token| token.kind == TokenKind::Name;
    let hint = match rest {
        [a, b, ..] if a.is("!") && b.is("=") => "write `<>` for `!=`",
        [a, b, ..] if a.is_any(&["shortestPath", "allShortestPaths"]) && b.is("(") => {
            "write `p = (a)-[:CALLS* SHORTEST 1..10]->(b)`, or `* ALL SHORTEST` for every such path"
        }
        [a, b, ..] if a.is("EXISTS") && b.is("(") => {
            "write `x IS NOT NULL` for a value, and `EXISTS { MATCH … }` for a pattern"
        }
        [a, b, c, ..] if a.is_any(&["EXISTS", "COUNT"]) && b.is("{") && !c.is("MATCH") => {
            "start the subquery with MATCH"
        }
        [a, b, ..] if a.is("NOT") && b.is("IN") => "write `NOT x IN list`",
        [a, b, c, ..] if a.is("[") && is_name(b) && c.is("IN") => {
            "Kuzu has no list comprehensions: use list_transform(list, x -> …) and list_filter, \
             or properties(nodes(p), 'name')"
        }
        [a, b, c, ..]
            if a.is_keyword(&["WHERE", "AND", "OR", "NOT"]) && is_name(b) && c.is(":") =>
        {
            "write `label(n) = 'Symbol'`, or put the label in the pattern"
        }
        [a, b, c, _, e, ..] if a.is("(") && is_name(b) && c.is(":") && e.is("|") => {
            "write `(n:Symbol:File)` for a node with either label"
        }
        [a, b, ..] if a.is("{") && b.is(".") => "write the map out: `{name: n.name}`",
        [a, b, ..] if a.is("..") && b.kind == TokenKind::Parameter => {
            "a path's bound must be a number, not a parameter"
        }
        [a, ..] if a.kind == TokenKind::Parameter && is_reserved(&a.text[1..]) => {
            "a parameter cannot be named after a reserved word: choose another name"
        }
        [a, b, ..] if a.is_any(&["AS", "."]) && b.is_any(RESERVED) => return Some(reserved(b)),
        [a, b, c, ..] if a.is_any(&["(", "{", ","]) && b.is_any(RESERVED) && c.is(":") => {
            return Some(reserved(b));
        }
        _ => return None,
    };
    Some(hint.to_owned())
}

fn is_reserved(word: &str) -> bool {
    RESERVED.iter().any(|reserved| reserved.eq_ignore_ascii_case(word))
}

fn reserved(word: &Token) -> String {
    format!("{} is a reserved word: put it in backticks, or choose another name", word.text)
}

fn syntax_hint(tokens: &[Token]) -> String {
    if tokens.iter().any(|token| token.is("RETURN")) {
        "check the text at the mark; clauses go MATCH, WHERE, RETURN, ORDER BY, SKIP, LIMIT".into()
    } else {
        "a query ends with RETURN, as in `MATCH (s:Symbol) RETURN s.id LIMIT 5`".into()
    }
}

fn suggestion(typed: &str, known: &[&str]) -> String {
    let meant = nearest(typed, known.iter().copied());
    meant.map(|word| format!("did you mean {word}? ")).unwrap_or_default()
}

fn between<'a>(text: &'a str, before: &str, after: &str) -> Option<&'a str> {
    Some(text.split_once(before)?.1.split_once(after)?.0)
}
