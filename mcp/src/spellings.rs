//! The other names that models give to arguments and their values.

use crate::schema::Schema;

/// Clients add these to every tool's schema, and some pass them on. They are not about the question.
const CLIENTS_OWN: [&str; 6] = [
    "wait_for_previous",
    "task_progress",
    "explanation",
    "requires_approval",
    "toolAction",
    "toolSummary",
];

/// Each row lists synonyms. If a tool lacks the name that was given, the first name in the row that
/// it has is used.
const ARGUMENTS: [&[&str]; 3] = [
    &["task", "query", "question", "pattern", "cypher", "statement"],
    &[
        "targets",
        "target",
        "paths",
        "why",
        "symbol",
        "symbols",
        "name",
        "id",
        "path",
        "file",
        "files",
        "file_path",
    ],
    &["limit", "max_results"],
];

const VALUES: [(&str, &[&str]); 4] = [
    ("refs", &["references", "usages", "uses"]),
    ("impls", &["implementations", "implementors"]),
    ("deps", &["dependencies"]),
    ("callees", &["calls"]),
];

pub(crate) fn is_clients_own(argument: &str) -> bool {
    argument.starts_with('_') || CLIENTS_OWN.contains(&argument)
}

/// The argument of `schema` that `given` means.
pub(crate) fn argument<'s>(given: &str, schema: &'s Schema) -> Option<&'s String> {
    let forms = [given.to_owned(), format!("{given}s"), given.trim_end_matches('s').to_owned()];
    let synonyms = ARGUMENTS.iter().filter(|row| row.contains(&given)).flat_map(|row| row.iter());
    // An argument named `path` is a filter, so no synonym is mapped to it.
    let synonyms = synonyms.copied().filter(|name| *name != "path");
    let mut names = forms.iter().map(String::as_str).chain(synonyms);
    names.find_map(|name| Some(schema.properties.get_key_value(name)?.0))
}

pub(crate) fn value(given: &str) -> &str {
    VALUES.iter().find(|(_, others)| others.contains(&given)).map_or(given, |(own, _)| own)
}
