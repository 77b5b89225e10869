use std::time::Duration;

use kg_graph::{Cancel, Error, Limits, Params, QueryErrorKind, Rows};
use serde_json::json;

use crate::fixture::Graph;

/// Would take hours, in little memory.
const ENDLESS: &str =
    "UNWIND range(1, 9000) AS a UNWIND range(1, 9000) AS b UNWIND range(1, 9000) AS c
                       RETURN sum(a * b + c)";

fn run(graph: &Graph, cypher: &str, limits: Limits) -> Result<Rows, QueryErrorKind> {
    graph.snapshot.query(cypher, &Params::new(), &limits).map_err(|error| match error {
        Error::Query(error) => error.kind,
        other => panic!("{other}"),
    })
}

#[test]
fn a_page_of_rows_comes_with_the_true_total() {
    let limits = Limits { offset: 2, max_rows: Some(3), ..Limits::default() };
    let page = run(&Graph::shop(), "UNWIND range(1, 5000) AS n RETURN n", limits).unwrap();
    assert_eq!((json!(page.rows), page.total), (json!([[3], [4], [5]]), 5000));
}

#[test]
fn an_endless_query_ends_by_time_out_or_by_cancelling() {
    let graph = Graph::shop();
    let timeout = Limits { timeout: Some(Duration::from_millis(20)), ..Limits::default() };
    assert_eq!(run(&graph, ENDLESS, timeout), Err(QueryErrorKind::TimedOut));

    let cancel = Cancel::default();
    let limits = Limits { cancel: Some(cancel.clone()), ..Limits::default() };
    std::thread::scope(|scope| {
        let running = scope.spawn(|| run(&graph, ENDLESS, limits));
        cancel.cancel();
        assert_eq!(running.join().unwrap(), Err(QueryErrorKind::Cancelled));
    });
    assert_eq!(graph.rows("RETURN 1"), json!([[1]]));
}

#[test]
fn an_integer_property_compares_with_a_fraction() {
    let rows = Graph::shop().rows("MATCH (f:File) WHERE f.lines > 1.5 RETURN count(*)");
    assert_eq!(rows, json!([[2]]));
}

#[test]
fn parameters_keep_their_values() {
    let graph = Graph::shop();
    let values = json!([
        "it's \"x\"\n\\ ; LOAD FROM é", "", -7, i64::MAX, 0.7, true, null, [], ["a", null], [[1], [2, 3]],
        {"name": "x", "lines": [1]},
    ]);
    for value in values.as_array().unwrap() {
        let found = graph.rows_with("RETURN $v", json!({"v": value, "unused": 1}));
        assert_eq!(found, Ok(json!([[value]])));
    }
}

#[test]
fn a_list_of_one_key_finds_what_a_longer_one_does() {
    let graph = Graph::shop();
    let key = &graph.rows("MATCH (s:Symbol {name: 'tax'}) RETURN s.key")[0][0];
    for (filter, count) in [("s.key IN $keys", 1), ("s.key IN $keys AND s.name = 'x'", 0)] {
        for keys in [json!([key]), json!([key, -1])] {
            let cypher = format!("MATCH (s:Symbol) WHERE {filter} RETURN count(*)");
            assert_eq!(graph.rows_with(&cypher, json!({"keys": keys})), Ok(json!([[count]])));
        }
    }
}

#[test]
fn parameters_work_wherever_a_value_can_stand() {
    let graph = Graph::shop();
    let params =
        json!({"names": ["tax", "x"], "empty": [], "one": 1, "mixed": [1, 0.7], "name": "tax"});
    for cypher in [
        "MATCH (s:Symbol) WHERE s.name IN $names RETURN s.name",
        "MATCH (s:Symbol {name: $name}) WHERE NOT s.name IN $empty RETURN s.name",
        "MATCH (s:Symbol {name: $name}) WHERE NOT s.line IN $empty RETURN s.name",
        "UNWIND $empty AS k MATCH (s:Symbol {key: k}) RETURN s.name AS n UNION RETURN 'tax' AS n",
        "UNWIND $names AS name MATCH (s:Symbol {name: name}) RETURN s.name",
        "MATCH (s:Symbol) RETURN s.name ORDER BY s.name DESC SKIP $one LIMIT $one",
        "MATCH ()-[e:OVERRIDES]->(s) WHERE e.confidence < $one AND e.confidence IN $mixed RETURN s.name",
        "MATCH (s:Symbol) WHERE lower(s.name) STARTS WITH lower($name) AND size($names) = 2 RETURN s.name",
    ] {
        assert_eq!(graph.rows_with(cypher, params.clone()), Ok(json!([["tax"]])), "{cypher}");
    }
}

#[test]
fn a_missing_or_mixed_parameter_is_named() {
    let graph = Graph::shop();
    assert!(graph.error("RETURN $who").to_string().contains("--param who=VALUE"));
    let mixed = graph.rows_with("RETURN $v", json!({"v": [1, "a"]})).unwrap_err();
    assert!(mixed.message.contains("$v mixes types"), "{mixed}");
}

#[test]
fn every_type_of_value_becomes_json() {
    let graph = Graph::shop();
    let uuid = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11";
    let cases = [
        ("CAST(-1 AS INT8)", json!(-1)),
        ("CAST(1 AS UINT64)", json!(1)),
        ("CAST(5 AS INT128)", json!(5)),
        ("CAST('99999999999999999999' AS INT128)", json!("99999999999999999999")),
        ("CAST(0.1 AS FLOAT)", json!(0.1)),
        ("1.0 / 0.0", json!("inf")),
        ("CAST(1.5 AS DECIMAL(4, 2))", json!("1.50")),
        ("BLOB('\\\\xAAb')", json!("\\xaab")),
        (&format!("UUID('{uuid}')"), json!(uuid)),
        ("date('2024-02-29')", json!("2024-02-29")),
        ("timestamp('2024-02-29 01:02:03.5')", json!("2024-02-29T01:02:03.5Z")),
        ("CAST('2024-02-29 01:02:00' AS TIMESTAMP_SEC)", json!("2024-02-29T01:02:00Z")),
        ("interval('2 minutes')", json!("PT120S")),
        ("CAST([1, 2] AS INT64[2])", json!([1, 2])),
        ("{a: [null, 1]}", json!({"a": [null, 1]})),
        ("map([1], ['a'])", json!({"1": "a"})),
        ("union_value(a := 3)", json!(3)),
        ("null", json!(null)),
    ];
    for (expression, expected) in cases {
        assert_eq!(
            graph.rows(&format!("RETURN {expression}")),
            json!([[expected]]),
            "{expression}"
        );
    }
    assert!(graph.error("RETURN date('20000-01-01')").message.contains("out of range"));
}

#[test]
fn nodes_edges_and_paths_name_their_ends() {
    let graph = Graph::shop();
    let file = json!({
        "label": "File", "path": "cart", "language": "typescript", "role": "src", "lines": 40,
        "folder": "", "holds_tests": false,
    });
    let package = json!({"label": "Package", "name": "react"});
    let import = json!({
        "label": "IMPORTS", "from": "cart", "to": "react", "type_only": false, "deferred": true,
        "line": 7, "col": 3, "resolver": "syntax", "rule": "import", "confidence": 0.7,
        "measured": true, "nested": false,
    });
    let path = json!({"nodes": [file, package], "edges": [import]});
    let rows = graph.rows("MATCH p = (a)-[e]->(b {name: 'react'}) RETURN a, e, b, p, id(a)");
    assert_eq!(rows, json!([[file, import, package, path, "cart"]]));

    let walked = graph.rows("MATCH (:Symbol {name: 'tax'})<-[e:CALLS* SHORTEST 1..3]-(:Symbol {name: 'check'}) RETURN e");
    let edges = walked[0][0]["edges"].as_array().unwrap();
    let ends: Vec<_> = edges.iter().map(|edge| [&edge["from"], &edge["to"]]).collect();
    let expected = [
        ["cart::total#method", "it's, é::tax#method"],
        ["cart::check#function", "cart::total#method"],
    ];
    assert_eq!(json!(ends), json!(expected));

    let none =
        graph.rows("MATCH (a:Package) OPTIONAL MATCH (a)<-[e:IMPORTS {line: 0}]-(b) RETURN e, b");
    assert_eq!(none, json!([[null, null]]));
}

#[test]
fn columns_are_named_as_typed() {
    let graph = Graph::shop();
    let columns = |cypher| run(&graph, cypher, Limits::default()).unwrap().columns;
    assert_eq!(
        columns(
            "MATCH (f:File) RETURN DISTINCT label(f), count(*), [1, 2] AS `a b`, f.path ORDER BY f.path"
        ),
        ["label(f)", "count(*)", "a b", "f.path"]
    );
    assert_eq!(columns("MATCH (p:Package) RETURN p.*"), ["p.key", "p.name"]);
    assert_eq!(
        columns("MATCH (p:Package) RETURN label(p), p.*, count(*)"),
        ["label(p)", "p.key", "p.name", "count(*)"]
    );
    assert_eq!(columns("WITH 1 AS a RETURN *"), ["a"]);
}
