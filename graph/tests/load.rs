use kg_graph::schema;
use kg_model::liveness::{EntryReason, Keep, KeepEnd, KeepReason};
use kg_model::routes::{Endpoint, EndpointUse, PathPattern};
use kg_model::{
    Edge, EdgeKind, Evidence, FrameworkId, FrameworkList, ImportEdge, Links, Role, SymbolKind,
    node_key,
};
use serde_json::json;
use tempfile::TempDir;

use crate::fixture::{AWKWARD_DOC, Graph, at, count_files, edge, file, publish_shop, shop};

inventory::submit!(FrameworkList(|| vec!["shop"]));

/// Has each edge twice: at the lowest confidence that is sure, and just under it.
fn shop_with_guesses() -> Graph {
    let (files, mut links) = shop();
    let weak = |sure| Evidence { confidence: 0.69, ..sure };
    for edge in links.edges.clone() {
        links.edges.push(Edge { evidence: weak(edge.evidence), ..edge });
    }
    for import in links.imports.clone() {
        links.imports.push(ImportEdge { evidence: weak(import.evidence), ..import });
    }
    links.liveness.entries.push((at(0, 0), EntryReason::TopLevel));
    let [from, to] = [at(0, 1), at(0, 2)].map(KeepEnd::Symbol);
    let keeps = [KeepReason::Part, KeepReason::Reflection];
    links.liveness.keeps.extend(keeps.map(|reason| Keep { from, to, reason, line: 0 }));
    let sure = links.edges[0].evidence;
    links.endpoints.push(Endpoint {
        method: "GET".into(),
        pattern: PathPattern::joined(["cart"]),
        name: "cart".into(),
        framework: FrameworkId::named("shop").unwrap(),
        declared_in: at(0, 0),
        position: sure.position,
        handler: Some(at(0, 3)),
        middleware: vec![at(1, 1)],
    });
    let request = |evidence| EndpointUse { from: at(0, 4), endpoint: 0, evidence };
    links.endpoint_uses.extend([sure, weak(sure)].map(request));
    Graph::of(&files, &links)
}

#[test]
fn guesses_have_labels_of_their_own() {
    let rows = shop_with_guesses().rows(
        "MATCH ()-[e]->() WHERE e.confidence IS NOT NULL
         RETURN label(e) AS label, e.confidence, count(*) ORDER BY label",
    );
    let expected = json!([
        ["CALLS", 0.7, 2],
        ["DISPATCHES", 0.7, 1],
        ["ENTRY", 1.0, 1],
        ["EXTENDS", 0.7, 1],
        ["IMPLEMENTS", 0.7, 1],
        ["IMPORTS", 0.7, 2],
        ["KEEPS", 1.0, 1],
        ["LOADS", 0.7, 1],
        ["MAY_CALL", 0.69, 2],
        ["MAY_DISPATCH", 0.69, 1],
        ["MAY_ENTER", 0.5, 1],
        ["MAY_EXTEND", 0.69, 1],
        ["MAY_IMPLEMENT", 0.69, 1],
        ["MAY_IMPORT", 0.69, 2],
        ["MAY_KEEP", 0.5, 2],
        ["MAY_LOAD", 0.69, 1],
        ["MAY_OVERRIDE", 0.69, 1],
        ["MAY_REFERENCE", 0.69, 1],
        ["MAY_REQUEST", 0.69, 1],
        ["OVERRIDES", 0.7, 1],
        ["REFERENCES", 0.7, 1],
        ["REQUESTS", 0.7, 1],
    ]);
    assert_eq!(rows, expected);
}

#[test]
fn every_name_works_unquoted_and_only_the_tables_of_history_and_coverage_are_empty() {
    let graph = shop_with_guesses();
    for table in schema::TABLES {
        let name = table.name;
        let pattern =
            if table.is_node() { format!("(x:{name})") } else { format!("()-[x:{name}]->()") };
        let columns: String = table.properties().map(|p| format!(", x.{}", p.name)).collect();
        let rows = graph.rows(&format!("MATCH {pattern} RETURN label(x){columns}"));
        let rows = rows.as_array().unwrap();
        let is_history = schema::HISTORY.iter().any(|other| other.name == name);
        let is_coverage = ["RAN", "MEASURED", "NEW_USE"].contains(&name);
        assert_eq!(rows.is_empty(), is_history || is_coverage, "{name}");
        assert!(schema::describe_compactly().contains(name), "{name}");
        assert!(rows.iter().flat_map(|row| row.as_array().unwrap()).all(|cell| !cell.is_null()));
    }
}

#[test]
fn a_symbol_comes_back_as_it_went_in() {
    let graph = Graph::shop();
    let id = "cart::total#method";
    let found =
        graph.rows_with("MATCH (s:Symbol {key: $key}) RETURN s", json!({"key": node_key(id)}));
    let expected = json!({
        "label": "Symbol", "id": id, "name": "total", "qualified_name": "total", "kind": "method",
        "language": "typescript", "file": "cart", "line": 4, "start_line": 4, "end_line": 4,
        "signature": "", "doc": AWKWARD_DOC, "decorators": ["app.get", "", "a,'b]"],
        "exported": false, "is_test": false, "complexity": 1, "is_declaration": false,
        "pagerank": 0.892, "flags": [],
    });
    assert_eq!(found.unwrap(), json!([[expected]]));
    let plain = graph.rows("MATCH (s:Symbol {name: 'Cart'}) RETURN s.doc, s.decorators");
    assert_eq!(plain, json!([["", []]]));
}

#[test]
fn a_test_is_marked_by_itself_or_by_its_file() {
    let rows = Graph::shop().rows("MATCH (s:Symbol) WHERE s.is_test RETURN s.name ORDER BY s.name");
    assert_eq!(rows, json!([["<module>"], ["check"], ["tax"]]));
}

#[test]
fn an_owner_replaces_the_parent_only_within_one_file() {
    let rows = Graph::shop().rows(
        "MATCH (a)-[:CONTAINS]->(b) RETURN coalesce(a.path, a.name) AS x, b.name AS y ORDER BY x, y",
    );
    let expected = json!([
        ["Cart", "items"],
        ["Cart", "tax"],
        ["Cart", "total"],
        ["cart", "<module>"],
        ["cart", "Cart"],
        ["cart", "check"],
        ["it's, é", "<module>"],
        ["it's, é", "tax"],
    ]);
    assert_eq!(rows, expected);
}

#[test]
fn edges_keep_their_evidence() {
    let graph = Graph::shop();
    let imports = graph.rows(
        "MATCH ()-[e:IMPORTS]->(to) WHERE e.confidence >= 0.7
         RETURN label(to) AS target, e.type_only, e.deferred, e.line, e.col, e.resolver, e.rule
         ORDER BY target",
    );
    let expected = json!([
        ["File", true, false, 7, 3, "syntax", "import"],
        ["Package", false, true, 7, 3, "syntax", "import"],
    ]);
    assert_eq!(imports, expected);
    assert_eq!(graph.rows("MATCH ()-[e:REFERENCES]->() RETURN e.kind"), json!([["read"]]));
    let counts = graph.snapshot.counts();
    assert_eq!((counts.files, counts.symbols, counts.edges["UNRESOLVED"]), (2, 7, 2));
    assert_eq!(graph.rows("MATCH (n:Name) RETURN n.name"), json!([["round"]]));
}

#[test]
fn an_empty_checkout_has_a_graph() {
    let graph = Graph::of(&[], &Links::default());
    assert_eq!(graph.rows("MATCH (a)-[e]->(b) RETURN count(*)"), json!([[0]]));
}

#[test]
fn rows_stay_together_across_parquet_groups() {
    const SYMBOLS: usize = 70_000;
    let names: Vec<_> = (1..=SYMBOLS).map(|n| format!("f{n}")).collect();
    let symbols: Vec<_> =
        names.iter().map(|name| (name.as_str(), SymbolKind::Function, 0)).collect();
    let mut big = file("big", Role::Src, &symbols);
    let facts = std::sync::Arc::make_mut(&mut big.facts);
    for (n, symbol) in facts.symbols.iter_mut().enumerate() {
        symbol.decorators = vec![symbol.name.clone(); n % 3].into();
    }
    facts.descriptions[1].doc = "long ".repeat(100_000);
    let edges = (1..SYMBOLS).map(|n| edge(at(0, n), EdgeKind::Calls, at(0, n + 1))).collect();
    let graph = Graph::of(&[big], &Links { edges, ..Links::default() });

    let sound = graph.rows(
        "MATCH (a:Symbol)-[:CALLS]->(b) WHERE b.line = a.line + 1
           AND size(a.decorators) = (a.line - 1) % 3 AND (size(a.decorators) = 0 OR a.name IN a.decorators)
         RETURN count(*), max(size(a.doc))",
    );
    assert_eq!(sound, json!([[SYMBOLS - 1, 500_000]]));
    let ends = graph.rows("MATCH (a)-[e:CALLS]->() RETURN a.id, e LIMIT 1000");
    assert!(ends.as_array().unwrap().iter().all(|row| row[0] == row[1]["from"]));
}

#[test]
#[cfg(unix)]
fn the_cache_may_have_any_name() {
    let scratch = TempDir::new().unwrap();
    for name in ["it's \"a\", é \\ $x", "[a-z] * ? {b,c} (d)", ".hidden [1]", "x.csv.gz/~"] {
        let snapshot = publish_shop(&scratch.path().join(name), b"");
        assert_eq!(count_files(&snapshot), 2, "{name}");
    }
}
