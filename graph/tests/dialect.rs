//! Neo4j's spellings mean what they mean there, and Kuzu's own keep working.

use serde_json::{Value, json};

use crate::fixture::Graph;

fn check(cases: &[(&str, Value)]) {
    let graph = Graph::shop();
    for (expression, expected) in cases {
        assert_eq!(graph.rows(&format!("RETURN {expression}"))[0][0], *expected, "{expression}");
    }
}

#[test]
fn expressions_have_neo4js_values() {
    check(&[
        ("[1, 2, 3][0]", json!(1)),
        ("[1, 2, 3][1..2]", json!([2])),
        ("[1, 2, 3][..-1]", json!([1, 2])),
        ("split('a,b', ',')[1]", json!("b")),
        ("substring('parse', 1, 2)", json!("ar")),
        ("replace('a.b.c', '.', '/')", json!("a/b/c")),
        (r"'a\tb\n'", json!("a\tb\n")),
        ("round(log(e()))", json!(1.0)),
        ("round(-2.5)", json!(-2.0)),
        ("7 / 2", json!(3)),
        ("2 * 3 ^ 2", json!(18.0)),
        ("1 < 3 < 2", json!(false)),
        ("NOT null IS NULL", json!(false)),
        ("toInteger(2.9)", json!(2)),
        ("toInteger('x')", json!(null)),
        ("toString(true) + 1", json!("true1")),
        ("toString(0.25)", json!("0.25")),
        ("CASE null WHEN null THEN 1 ELSE 2 END", json!(2)),
        ("[x IN range(1, 4) WHERE x > 2 | x * 2]", json!([6, 8])),
        ("reduce(total = 0, x IN [] | total + 1)", json!(0)),
        ("[1] + 2", json!([1, 2])),
    ]);
}

#[test]
fn kuzus_own_spellings_keep_their_values() {
    check(&[
        ("string_split('a,b', ',')[1]", json!("a")),
        ("list_sort([3, 1, 2])[1]", json!(1)),
        ("[1, 2, 3][2:]", json!([2, 3])),
        ("list_transform([1, 2], x -> x + 1)", json!([2, 3])),
        ("list_filter([1, 2], x -> x > 1)", json!([2])),
        ("list_reduce([1, 2, 3], (a, b) -> a + b)", json!(6)),
        ("CAST(1 AS STRING)", json!("1")),
        ("cast('1', 'INT64')", json!(1)),
        ("regexp_replace('aa', 'a', 'b', 'g')", json!("bb")),
    ]);
    let graph = Graph::shop();
    assert_eq!(graph.rows("MATCH (n:Package:File) RETURN count(*)"), json!([[3]]));
    let hinted = "MATCH (a)-[e:CALLS]->(b) HINT (b JOIN e) JOIN a RETURN count(label(e))";
    assert_eq!(graph.rows(hinted), json!([[2]]));
    let names = "MATCH p = (:Symbol {name: 'check'})-[:CALLS* SHORTEST 1..1]->() RETURN properties(nodes(p), 'name')";
    assert_eq!(graph.rows(names), json!([[["check", "total"]]]));
}

#[test]
fn an_edge_fills_one_place_of_a_pattern() {
    let graph = Graph::shop();
    let count = |pattern| graph.rows(&format!("MATCH {pattern} RETURN count(*)"))[0][0].clone();
    assert_eq!(count("(a)-[:CALLS]->()<-[:CALLS]-(b)"), 0);
    assert_eq!(count("(a)-[:CALLS]->(t) MATCH (t)<-[:CALLS]-(b)"), 2);
    assert_eq!(count("(:Symbol {name: 'Cart'})-[:EXTENDS*]->()"), 1);
}

#[test]
fn an_edge_is_one_key_however_it_was_matched() {
    let graph = Graph::shop();
    let keys =
        |clauses| graph.rows(&format!("{clauses} WITH DISTINCT e RETURN count(*)"))[0][0].clone();
    assert_eq!(keys("MATCH ()-[e:CALLS]-()"), 2);
    assert_eq!(keys("MATCH (s:Symbol) OPTIONAL MATCH (s)-[e:CALLS]->()"), 3);
    assert_eq!(keys("MATCH (:Symbol)-[e:CALLS*0..1]->()"), 3);
}

#[test]
fn patterns_take_neo4js_spellings() {
    let rows = Graph::shop().rows(
        "MATCH p = shortestPath((a:Symbol {name: 'check'})-[:CALLS*]->(b:Symbol|File))
         WHERE b:Symbol AND NOT (b)-[:CALLS]->() AND EXISTS { (b)<-[:OVERRIDES]-() }
         RETURN b {.name}, labels(b)[0], [e IN relationships(p) | type(e)], size((a)-[:CALLS]->())",
    );
    assert_eq!(rows, json!([[{"name": "tax"}, "Symbol", ["CALLS", "CALLS"], 1]]));
}

#[test]
fn deep_or_doubling_queries_are_refused() {
    let graph = Graph::shop();
    let refusal = |open: &str, close: &str, depth| {
        graph.error(&format!("RETURN {}'1'{}", open.repeat(depth), close.repeat(depth))).message
    };
    assert!(refusal("(", ")", 100_000).contains("nests more than"));
    assert!(refusal("toString(toInteger(", "))", 14).contains("too complex"));
}
