//! Every file that these statements name is in the test's own scratch folder.

use std::fs;

use kg_graph::QueryErrorKind;
use kg_graph::cypher::PROCEDURES;
use kuzu::{Connection, Database, SystemConfig};
use serde_json::{Value, json};

use crate::fixture::Graph;

const SECRET: &str = "swordfish";

const READS: &[&str] = &[
    "LOAD FROM $in RETURN *",
    "load with headers (a STRING) from $in return *",
    "MATCH (f:File) LOAD FROM $in RETURN *",
    "RETURN 'a' AS x UNION LOAD FROM $in RETURN *",
    "MATCH (f:File) WHERE f.lines > 1LOAD FROM $in RETURN *",
    "MATCH (f:File) WHERE f.lines < 1000e-1LOAD FROM $in RETURN *",
    "WITH 1 AS `n`LOAD/**/FROM// x\n$in RETURN *",
    "WITH 1 AS n\u{180e}LOAD\u{1c}FROM\u{a0}$in RETURN *",
    "WITH '\\\\' AS n LOAD FROM $in RETURN * // '",
    "WITH \"'\" AS `a``'` LOAD FROM $in RETURN *",
    "WITH 1 AS load LOAD FROM $in RETURN *",
    "WITH 1 AS as LOAD FROM [$in] RETURN *",
];

const WRITES: &[&str] = &[
    "COPY (MATCH (f:File) RETURN f.path) TO $out",
    "/* RETURN 1 */ copy (RETURN 1) to $out;",
    "PROFILE COPY (RETURN 1) TO $out",
    "RETURN 1; COPY (RETURN 1) TO $out",
    "RETURN 1 // '\n; COPY (RETURN 1) TO $out // '",
    "\u{feff}COPY (RETURN 1) TO $out",
    "EXPORT DATABASE $out",
];

const OTHERS: &[&str] = &[
    "CALL read_csv_serial($in) RETURN *",
    "MATCH (f:File) CALL `READ_CSV_PARALLEL` /* */ ($in) RETURN *",
    "WITH 1 AS call CALL json_scan($in) RETURN *",
    "EXPLAIN LOGICAL LOAD FROM $in RETURN *",
    "ATTACH $out AS other (dbtype kuzu)",
    "IMPORT DATABASE $out",
    "COPY File FROM $in",
    "CALL progress_bar=true",
    "CALL show_tables = true",
    "CALL project_graph('g', ['File'], ['IMPORTS'])",
    "CREATE (:Package {key: 1})",
    "MATCH (f:File) SET f.lines = 0",
    "MATCH (f:File) WITH * DETACH DELETE f",
    "MATCH (f:File) WHERE f.path IS NOT NULL MERGE (:Package {key: 1})",
    "DROP TABLE LOADS",
    "BEGIN TRANSACTION",
    "CHECKPOINT",
    "USE other",
];

/// The grammar's `kU_NonReservedKeywords`.
const NAMEABLE_KEYWORDS: &str =
    "comment add alter as attach begin by call checkpoint commit contains
    copy count cycle database decimal delete detach drop explain export extension force graph if is
    import increment key load logical match maxvalue merge minvalue no node project read rel rename
    return rollback sequence set start struct skip limit transaction type use uninstall update write
    from to yield user";

struct Scene(Graph);

impl Scene {
    fn new() -> Self {
        let graph = Graph::shop();
        fs::write(graph.folder.path().join("in.csv"), format!("{SECRET}\n")).unwrap();
        Self(graph)
    }

    fn fill(&self, template: &str) -> String {
        let literal = |name| format!("'{}'", self.0.folder.path().join(name).display());
        template.replace("$in", &literal("in.csv")).replace("$out", &literal("out.csv"))
    }

    /// Whether anything was written. Removes it.
    fn take_output(&self) -> bool {
        let path = self.0.folder.path().join("out.csv");
        fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).is_ok()
    }
}

#[test]
fn what_reaches_beyond_the_graph_is_refused() {
    let scene = Scene::new();
    for template in [READS, WRITES, OTHERS].concat() {
        let error = scene.0.error(&scene.fill(template));
        assert_eq!(error.kind, QueryErrorKind::Refused, "{template}: {error}");
        assert!(!scene.take_output(), "{template}");
    }
}

/// Shows that the refusals above are what protects the files.
#[test]
fn without_the_guard_a_read_only_engine_reads_and_writes_files() {
    let scene = Scene::new();
    let config =
        SystemConfig::default().read_only(true).max_db_size(1 << 30).buffer_pool_size(1 << 29);
    let database = Database::new(scene.0.snapshot.path().join("graph.kuzu"), config).unwrap();
    let connection = Connection::new(&database).unwrap();
    for template in READS {
        let result = connection.query(&scene.fill(template)).expect(template);
        assert!(result.to_string().contains(SECRET), "{template}");
    }
    for template in WRITES {
        connection.query(&scene.fill(template)).expect(template);
        assert!(scene.take_output(), "{template}");
    }
}

#[test]
fn no_mix_of_quotes_and_comments_hides_a_clause() {
    let scene = Scene::new();
    let pieces = ["", "'", "\"", "`", "\\", "/*", "*/", "**/", "//", "\r", "\n"];
    let pairs: Vec<_> = pieces.iter().flat_map(|a| pieces.map(|b| format!("{a}{b}"))).collect();
    for before in &pairs {
        for after in &pairs {
            let template = format!("WITH 1 AS n {before} LOAD FROM $in {after} RETURN *");
            if let Ok(rows) = scene.0.rows_with(&scene.fill(&template), Value::Null) {
                assert_eq!(rows, json!([[1]]), "{template:?}");
            }
        }
    }
}

#[test]
fn a_keyword_may_be_a_variable_an_alias_or_a_key() {
    let graph = Graph::shop();
    for word in NAMEABLE_KEYWORDS.split_whitespace() {
        let cypher = format!(
            "MATCH ({word}:Package) WITH {word} WHERE ({word}.name = 'react')
             WITH {{{word}: true}} AS {word} WITH {word}.{word} AS {word}
             WHERE {word} AND ({word} IN ([true])) RETURN {word} ORDER BY {word} LIMIT (1)"
        );
        assert_eq!(graph.rows_with(&cypher, Value::Null), Ok(json!([[true]])), "{word}");
    }
}

#[test]
fn harmless_queries_run() {
    let graph = Graph::shop();
    for cypher in [
        "RETURN 'LOAD FROM x; CREATE (n)', \"it's \\\" COPY\"",
        "// DROP TABLE File;\nRETURN 1 /* LOAD FROM 'x' */ ; // DELETE",
        "/** documented **/ RETURN 1;;",
        "WITH 1 AS `LOAD FROM`, 2 AS `create` RETURN `LOAD FROM` + `create`",
        "WITH 1 AS load WITH load AS call MATCH (f:File) RETURN call",
        "WITH 1 AS call MATCH (f:File) WITH call RETURN (call)",
        "WITH 2 AS set, 3 AS delete RETURN set * delete, all(merge IN [1] WHERE merge > 0)",
        "MATCH (a)-[call:CALLS]->(b) WHERE a.name CONTAINS 'o' RETURN call.line",
        "CALL show_tables()",
        "call TABLE_INFO('Symbol') WHERE name = 'id';",
        "CALL show_tables() RETURN name",
        "EXPLAIN MATCH (f:File) RETURN f",
        "PROFILE MATCH (f:File) RETURN f",
    ] {
        assert_ne!(graph.rows_with(cypher, Value::Null).expect(cypher), json!([]), "{cypher}");
    }
}

#[test]
fn every_allowed_procedure_exists() {
    let graph = Graph::shop();
    for procedure in PROCEDURES {
        let argument = match *procedure {
            "table_info" | "stats_info" | "storage_info" => "'File'",
            "show_connection" => "'CALLS'",
            "current_setting" => "'threads'",
            _ => "",
        };
        graph.rows_with(&format!("CALL {procedure}({argument})"), Value::Null).expect(procedure);
    }
}
