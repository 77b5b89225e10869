//! CSV files, and a script that loads them into a running Neo4j.

use kg_queries::ExportPart;
use kg_queries::across::KeyTable;
use kg_queries::questions::cypher::schema::{TABLES, Type};
use serde_json::Value;

pub(super) const SCRIPT: &str = "load.cypher";
/// These characters are percent-encoded, because Neo4j's reader treats a backslash as an escape and
/// the script splits lists at `;`.
const ESCAPES: [(&str, &str); 3] = [("%", "%25"), ("\\", "%5C"), (";", "%3B")];

pub(super) fn file_name(part: ExportPart) -> String {
    match part.ends {
        Some((from, to)) => format!("{}-{from}-{to}.csv", part.table.name),
        None => format!("{}.csv", part.table.name),
    }
}

pub(super) fn cell(value: &Value, ty: Type) -> String {
    match value {
        Value::String(text) => {
            let text = ESCAPES
                .iter()
                .fold(text.clone(), |text, (plain, escape)| text.replace(plain, escape));
            let text = kg_reply::printable(&text).replace('\\', ESCAPES[1].1);
            // The prefix `%'` keeps a spreadsheet from seeing a formula. The script removes it
            // again.
            if kg_reply::csv_text(&text) == text { text } else { format!("%'{text}") }
        }
        Value::Array(items) => Vec::from_iter(items.iter().map(|item| cell(item, ty))).join(";"),
        other => super::csv::cell(other, ty),
    }
}

/// `repository` holds nothing that Cypher would have to escape.
pub(super) fn script(repository: &str) -> String {
    let mut script = format!(
        "// Replaces the nodes and edges of {repository}, and leaves those of other repositories alone.\n\
         // $folder: the URL of this folder as the server sees it, such as 'file:///app'\n"
    );
    for label in TABLES.iter().filter(|table| table.is_node()).map(|table| table.name) {
        script += &format!(
            "CREATE CONSTRAINT IF NOT EXISTS FOR (n:`{label}`) REQUIRE n.uid IS UNIQUE;\n\
             MATCH (n:`{label}`) WHERE n.uid STARTS WITH '{repository}:' CALL {{ WITH n DETACH DELETE n }} IN TRANSACTIONS;\n"
        );
    }
    for part in TABLES.iter().flat_map(ExportPart::all_of) {
        let own = ExportPart::properties(part.table)
            .map(|(name, ty)| format!(", `{name}`: {}", decoded(name, ty)));
        let properties = format!("repository: row.repository{}", own.collect::<String>());
        let ([uid, source, target], name) =
            (["uid", "source", "target"].map(|it| decoded(it, Type::Text)), part.table.name);
        let create = match part.ends {
            None => format!("CREATE (:`{name}` {{uid: {uid}, {properties}}})"),
            Some((from, to)) => format!(
                "MATCH (a:`{from}` {{uid: {source}}}) MATCH (b:`{to}` {{uid: {target}}})\n  \
                 CREATE (a)-[:`{name}` {{{properties}}}]->(b)"
            ),
        };
        script += &format!(
            "LOAD CSV WITH HEADERS FROM $folder + '/{}' AS row CALL {{ WITH row\n  {create}\n}} IN TRANSACTIONS;\n",
            file_name(part)
        );
    }
    script
}

/// All repositories share one node for each key.
pub(super) fn script_for_keys(tables: &[KeyTable]) -> String {
    let mut script =
        "CREATE CONSTRAINT IF NOT EXISTS FOR (n:`External`) REQUIRE n.key IS UNIQUE;\n".to_owned();
    let [source, key] = ["source", "key"].map(|it| decoded(it, Type::Text));
    for KeyTable { name, columns, .. } in tables {
        let own = columns.iter().map(|&(name, ty)| format!(", `{name}`: {}", decoded(name, ty)));
        script += &format!(
            "LOAD CSV WITH HEADERS FROM $folder + '/{name}.csv' AS row CALL {{ WITH row\n  \
             MATCH (a:`Symbol` {{uid: {source}}}) MERGE (b:`External` {{key: {key}}})\n  \
             CREATE (a)-[:`{name}` {{repository: row.repository{}}}]->(b)\n}} IN TRANSACTIONS;\n",
            own.collect::<String>()
        );
    }
    script + "MATCH (n:`External`) WHERE NOT (n)--() CALL { WITH n DELETE n } IN TRANSACTIONS;\n"
}

fn decoded(column: &str, ty: Type) -> String {
    let text = |encoded: &str| {
        let undo = |inner, (plain, escape): &(&str, &str)| {
            format!("replace({inner}, '{escape}', {plain:?})")
        };
        ESCAPES.iter().rev().fold(format!("replace({encoded}, \"%'\", '')"), undo)
    };
    let cell = format!("row.`{column}`");
    match ty {
        // Neo4j reads an empty cell as null.
        Type::Text => text(&format!("coalesce({cell}, '')")),
        Type::TextList => format!("[item IN coalesce(split({cell}, ';'), []) | {}]", text("item")),
        Type::Bool => format!("toBoolean({cell})"),
        Type::Integer => format!("toInteger({cell})"),
        Type::Float => format!("toFloat({cell})"),
        Type::Timestamp => format!("datetime({cell})"),
    }
}
