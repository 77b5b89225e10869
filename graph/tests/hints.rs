use kg_graph::cypher::FUNCTIONS;
use serde_json::json;

use crate::fixture::Graph;

#[test]
fn a_mistake_gets_its_own_hint() {
    let graph = Graph::shop();
    for (cypher, hint) in [
        ("MACH (s) RETURN s", "did you mean MATCH?"),
        ("MATCH (s:Symbol)", "ends with RETURN"),
        ("MATCH (s:Function) RETURN s", "(s:Symbol {kind: 'function'})"),
        ("MATCH ()-[:CALL]->(s) RETURN s", "did you mean CALLS?"),
        ("MATCH (s:Symbol) RETURN s.nme", "did you mean name? Symbol has key, id"),
        ("MATCH (f:File) RETURN f.name", "File has key, path"),
        ("MATCH ()-[e]->() RETURN type(e)", "label(e)"),
        ("RETURN toString(1)", "CAST(x AS STRING)"),
        ("RETURN colect(1)", "did you mean collect?"),
        ("RETURN length('a')", "size()"),
        ("MATCH (s:Symbol) WHERE s.name = 404 RETURN s", "compare text with text"),
        ("RETURN 1 != 2", "`<>`"),
        ("RETURN 1 NOT IN [2]", "NOT x IN list"),
        ("RETURN [x IN [1] | x]", "list_transform"),
        ("RETURN 1 AS end", "backticks"),
        ("RETURN {create: 1}", "backticks"),
        ("RETURN 'a\\.b'", "double the backslash"),
        ("RETURN 'a", "end it with '"),
        ("MATCH p = shortestPath((a)-[*]->(b)) RETURN p", "SHORTEST 1..10"),
        ("MATCH (s) WHERE s:Symbol RETURN s", "label(n) = 'Symbol'"),
        ("MATCH (s:Symbol|File) RETURN s", "(n:Symbol:File)"),
        ("MATCH (s) WHERE exists(s.name) RETURN s", "IS NOT NULL"),
        ("MATCH (s) WHERE EXISTS { (s)-->() } RETURN s", "with MATCH"),
        ("MATCH (s) RETURN s {.name}", "{name: n.name}"),
        ("MATCH (s) WITH s ORDER BY s.name RETURN s", "add a LIMIT"),
        ("MATCH (s)-[*1..99]->() RETURN s", "upper bound"),
        ("CALL db.labels()", "show_tables()"),
        ("CALL { RETURN 1 }", "WITH"),
        (" // nothing", "try `MATCH"),
    ] {
        let error = graph.error(cypher);
        assert!(error.hint.as_ref().is_some_and(|text| text.contains(hint)), "{cypher}: {error}");
    }
}

#[test]
fn what_hints_and_completion_suggest_exists() {
    let graph = Graph::shop();
    let suggested = graph.rows(
        "WITH [1, 2, 3] AS list
         RETURN list[1], list[-1], list[2:], list_reduce(list, (a, b) -> a + b),
                regexp_replace('aa', 'a', 'b', 'g'), string_split('a b', ' ')",
    );
    assert_eq!(suggested, json!([[1, 3, [2, 3], 6, "bb", ["a", "b"]]]));
    assert_eq!(graph.rows("MATCH (n:Package:File) RETURN count(*)"), json!([[3]]));

    let known = graph.rows("CALL show_functions() RETURN collect(DISTINCT lower(name))");
    for function in FUNCTIONS {
        assert!(known[0][0].as_array().unwrap().contains(&json!(function)), "{function}");
    }
}
