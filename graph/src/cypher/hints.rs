//! Hints for a name that the graph lacks, and for the engine's errors.

use kg_model::SymbolKind;

use super::words::{FUNCTIONS, nearest};
use crate::{QueryError, schema};

/// Neo4j's functions that kg lacks, and how to say the same here.
const FUNCTION_HINTS: &[(&str, &str)] = &[
    ("percentileCont", "an item of `list_sort(collect(x))`"),
    ("percentileDisc", "an item of `list_sort(collect(x))`"),
    ("stDev", "`sqrt((avg(x * x) - avg(x) ^ 2) * count(x) / (count(x) - 1))`"),
    ("stDevP", "`sqrt(avg(x * x) - avg(x) ^ 2)`"),
    ("rand", "`ORDER BY hash(n.id)` for a sample"),
    ("isNaN", "`x <> x`"),
];

/// Parts of the engine's messages, each with the hint to show for it.
const MESSAGE_HINTS: &[(&str, &str)] = &[
    (
        "Invalid regular expression",
        "patterns are RE2's, without look-around or back-references: for `(?!test).*`, write \
         `NOT x =~ 'test.*'`",
    ),
    ("Cast failed", "compare text with text; a parameter that looks like a number needs quotes"),
    ("exceeds maximum", "lower the path's upper bound, or leave it out"),
    ("Lower bound of shortest", "a shortest path has at least one edge: write `*1..`"),
    ("greater than upperBound", "write the smaller bound first, as in `*1..3`"),
    ("Invalid struct field name", "none of these nodes or edges has that property; see `:schema`"),
    ("Divide by zero", "guard the division: `CASE WHEN n > 0 THEN x / n END`"),
    ("Modulo by zero", "guard the division: `CASE WHEN n > 0 THEN x % n END`"),
    ("number of rows to skip", "give SKIP and LIMIT a number or a parameter that is not negative"),
    ("parsing interval", "write `duration({days: 30})`"),
    ("NODE", "nodes of different labels cannot share a list or column: take a property of each"),
    ("is not in scope", "`CALL procedure() RETURN *` shows a procedure's columns"),
    (
        "Buffer manager exception",
        "the query needs too much memory: match its rarest part first and pass that on with WITH, and use `* SHORTEST` for paths",
    ),
    (
        "did not receive correct arguments",
        "convert a value with toString(), toInteger() or toFloat()",
    ),
];

pub(crate) fn explain(message: &str) -> QueryError {
    let known = || MESSAGE_HINTS.iter().find(|(part, _)| message.contains(part));
    let hint = unknown_function(message).or_else(|| known().map(|(_, hint)| (*hint).to_owned()));
    let general =
        || "check the types of the values; `:schema` lists those of the properties".into();
    QueryError::failed(message.trim_end(), hint.unwrap_or_else(general))
}

pub(super) fn unknown_label(label: &str) -> QueryError {
    let labels = Vec::from_iter(schema::TABLES.iter().map(|table| table.name));
    let hint = match SymbolKind::parse(&label.to_lowercase()) {
        Some(kind) => format!("a {kind} is a Symbol: write `(s:Symbol {{kind: '{kind}'}})`"),
        None => format!("{}the labels are {}", suggestion(label, &labels), labels.join(", ")),
    };
    QueryError::failed(format!("the graph has no label {label}"), hint)
}

/// `labels` are the labels that the node or edge may have.
pub(super) fn unknown_property(property: &str, labels: &[&str]) -> QueryError {
    let tables = labels.iter().filter_map(|label| schema::table(label));
    let known = Vec::from_iter(tables.flat_map(|table| table.properties().map(|it| it.name)));
    let listed = match labels {
        [only] if known.is_empty() => format!("{only} has no properties"),
        [only] => format!("{only} has {}", known.join(", ")),
        _ => "`CALL table_info('Symbol')` lists a table's properties".to_owned(),
    };
    let hint = format!("{}{listed}", suggestion(property, &known));
    QueryError::failed(format!("cannot find the property {property}"), hint)
}

fn unknown_function(message: &str) -> Option<String> {
    let function = message.split_once("function ")?.1.split_once(" does not exist")?.0;
    if let Some(name) = FUNCTIONS.iter().find(|name| name.eq_ignore_ascii_case(function)) {
        return Some(format!("{name}() does not take these arguments"));
    }
    Some(match FUNCTION_HINTS.iter().find(|(name, _)| name.eq_ignore_ascii_case(function)) {
        Some((name, instead)) => format!("kg has no {name}(): use {instead}"),
        None => format!("{}`CALL show_functions()` lists them", suggestion(function, FUNCTIONS)),
    })
}

fn suggestion(typed: &str, known: &[&str]) -> String {
    let meant = nearest(typed, known.iter().copied());
    meant.map(|word| format!("did you mean {word}? ")).unwrap_or_default()
}
