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
        ("RETURN colect(1)", "did you mean collect?"),
        ("RETURN length('a')", "size()"),
        ("MATCH (s:Symbol) WHERE s.name = 404 RETURN s", "compare text with text"),
        ("RETURN 1 NOT IN [2]", "NOT x IN list"),
        ("RETURN 'a\\.b'", "double the backslash"),
        ("RETURN 'a", "end it with '"),
        ("MATCH (s)-[*1..99999]->() RETURN s", "upper bound"),
        ("MATCH (s:Symbol) RETURN s.decorators[1]", "`list[0]` for the first"),
        ("MATCH (s:Symbol) RETURN [(s)-->(t) | t.name]", "OPTIONAL MATCH"),
        ("MATCH (s:Symbol)-->+(t) RETURN t", "repeat an edge with `*`"),
        ("MATCH (n) WHERE n:Symbol:File RETURN n", "write `n:A|B`"),
        ("MATCH ()-[e]->() RETURN startNode(e)", "name them in a pattern"),
        ("MATCH (s:Symbol) RETURN s ORDER BY s", "sort by a property"),
        ("MATCH (s:Symbol) RETURN stDev(s.line)", "sqrt("),
        ("MATCH (s:Symbol) WHERE s.line RETURN s", "compare it"),
        ("MATCH (s:Symbol) WHERE s.name =~ '(?!a).*' RETURN s", "NOT x =~"),
        ("RETURN [1, 'a']", "toString()"),
        ("CALL db.labels()", "show_tables()"),
        ("CALL { RETURN 1 }", "WITH"),
        (" // nothing", "try `MATCH"),
    ] {
        let error = graph.error(cypher);
        assert!(error.hint.as_ref().is_some_and(|text| text.contains(hint)), "{cypher}: {error}");
    }
}

#[test]
fn what_completion_suggests_exists() {
    let graph = Graph::shop();
    let arguments =
        ["1", "'a'", "[1]", "p", "e", "a", "'a', 'a'", "'a', 1", "[1], 1", "'a', 'a', 'a'"];
    for function in FUNCTIONS {
        let runs = |arguments| {
            let query = format!("MATCH p = (a)-[e:CALLS]->() RETURN {function}({arguments})");
            graph.rows_with(&query, json!({})).is_ok()
        };
        assert!(arguments.into_iter().any(runs), "{function}");
    }
}
