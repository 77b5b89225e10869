//! The words of the engine's dialect.

/// The keywords that a reading statement can use.
#[rustfmt::skip]
pub const KEYWORDS: &[&str] = &[
    "ACYCLIC", "ALL", "AND", "ANY", "AS", "ASC", "BY", "CALL", "CASE", "CAST", "CONTAINS", "DESC",
    "DISTINCT", "ELSE", "END", "ENDS", "EXISTS", "EXPLAIN", "FALSE", "IN", "IS", "LIMIT", "MATCH",
    "NONE", "NOT", "NULL", "OPTIONAL", "OR", "ORDER", "PROFILE", "RETURN", "SHORTEST", "SINGLE",
    "SKIP", "STARTS", "THEN", "TRAIL", "TRUE", "UNION", "UNWIND", "WHEN", "WHERE", "WITH", "XOR",
    "YIELD",
];

/// The functions that questions about code use most.
#[rustfmt::skip]
pub const FUNCTIONS: &[&str] = &[
    "avg", "coalesce", "collect", "count", "head", "isEmpty", "labels", "last", "length",
    "list_extract", "list_sort", "max", "min", "nodes", "regexp_extract", "regexp_matches",
    "regexp_replace", "relationships", "replace", "round", "size", "split", "substring", "sum", "tail",
    "toFloat", "toInteger", "toLower", "toString", "toUpper", "trim", "type",
];

/// All that `CALL` may run: they describe the database, and read nothing else.
#[rustfmt::skip]
pub const PROCEDURES: &[&str] = &[
    "show_tables", "table_info", "show_connection", "show_functions", "show_indexes",
    "show_sequences", "show_warnings", "show_attached_databases", "show_loaded_extensions",
    "show_projected_graphs", "current_setting", "db_version", "catalog_version", "stats_info",
    "storage_info",
];

/// The keywords that the grammar never takes as a name. All the others can be one.
#[rustfmt::skip]
pub(super) const RESERVED: &[&str] = &[
    "ACYCLIC", "ALL", "AND", "ANY", "ASC", "ASCENDING", "CASE", "CAST", "COLUMN", "CREATE", "DBTYPE",
    "DEFAULT", "DESC", "DESCENDING", "DISTINCT", "ELSE", "END", "ENDS", "EXISTS", "FALSE", "GLOB",
    "GROUP", "HEADERS", "HINT", "IN", "INSTALL", "JOIN", "MACRO", "MULTI_JOIN", "NONE", "NOT",
    "NULL", "ON", "ONLY", "OPTIONAL", "OR", "ORDER", "PRIMARY", "PROFILE", "SHORTEST", "SINGLE",
    "STARTS", "TABLE", "THEN", "TRAIL", "TRUE", "UNION", "UNWIND", "WHEN", "WHERE", "WITH",
    "WSHORTEST", "XOR",
];

/// The known word that `typed` most likely misspells.
pub(super) fn nearest<'a>(typed: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    const MIN_SIMILARITY: f64 = 0.6;
    let typed = typed.to_lowercase();
    let scored = known
        .map(|word| (strsim::normalized_damerau_levenshtein(&typed, &word.to_lowercase()), word));
    let best = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (best.0 >= MIN_SIMILARITY).then_some(best.1)
}
