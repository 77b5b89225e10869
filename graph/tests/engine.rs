//! One test for each patch in `engine/patches`, named after it.

use std::fs;

use kg_graph::{Precomputed, SnapshotContents, Snapshots};
use kg_model::{EdgeKind, Links, Role, SourceFile, SymbolKind};
use serde_json::json;

use crate::fixture::{Graph, at, edge, file};

/// More than two of the engine's batches of 2,048 rows.
const STEPS: usize = 5000;

/// `step_number_0` calls `step_number_1`, and so on. Step `n` is on line `n + 2`, and every third is a
/// test. In a second file `a` calls `b` twice, `b` calls `c`, `a` calls `c`, and `d` calls itself.
fn chain() -> Graph {
    let names = Vec::from_iter((0..STEPS).map(|number| format!("step_number_{number}")));
    let function = |name| (name, SymbolKind::Function, 0);
    let mut steps =
        file("steps", Role::Src, &Vec::from_iter(names.iter().map(|it| function(&**it))));
    std::sync::Arc::make_mut(&mut steps.facts)
        .symbols
        .iter_mut()
        .skip(1)
        .step_by(3)
        .for_each(|step| step.is_test = true);
    let knot = file("knot", Role::Src, &["a", "b", "c", "d"].map(function));
    let along = (1..STEPS).map(|number| (at(0, number), at(0, number + 1)));
    let within =
        [(1, 2), (1, 2), (2, 3), (1, 3), (4, 4)].map(|(from, to)| (at(1, from), at(1, to)));
    let edges = along.chain(within).map(|(from, to)| edge(from, EdgeKind::Calls, to)).collect();
    Graph::of(&[steps, knot], &Links { edges, ..Links::default() })
}

/// More symbols than the engine's group of 131,072 nodes. The first few thousand each call one far
/// away, in runs that change between the two groups. A call's line is the sum of its ends' lines.
fn two_groups() -> (Vec<SourceFile>, Links) {
    const SYMBOLS: usize = 135_000;
    let names = Vec::from_iter((0..SYMBOLS).map(|number| format!("f{number}")));
    let functions = Vec::from_iter(names.iter().map(|it| (&**it, SymbolKind::Function, 0)));
    let edges = (1..=3 * STEPS).map(|from| {
        let to = if from % 1000 < 700 { from + 7 } else { SYMBOLS - from % 3000 };
        let mut call = edge(at(0, from), EdgeKind::Calls, at(0, to));
        call.evidence.position.line = (from + 1 + to + 1) as u32;
        call
    });
    (
        vec![file("wide", Role::Src, &functions)],
        Links { edges: edges.collect(), ..Links::default() },
    )
}

/// Counts the calls of [`two_groups`] that have the right line, in each direction of storage.
fn sound_calls(graph: &Graph) -> [serde_json::Value; 2] {
    ["(a JOIN e) JOIN b", "(b JOIN e) JOIN a"].map(|order| {
        let calls = "MATCH (a:Symbol)-[e:CALLS]->(b:Symbol) WHERE e.line = a.line + b.line";
        graph.rows(&format!("{calls} HINT {order} RETURN count(*)"))[0][0].clone()
    })
}

#[test]
fn each_patch_has_a_test() {
    let patches = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../engine/patches")).unwrap();
    for patch in patches.map(|entry| entry.unwrap().path()) {
        let name = patch.file_stem().unwrap().to_str().unwrap().replace('-', "_");
        assert!(include_str!("engine.rs").contains(&format!("#[test]\nfn {name}()")), "{name}");
    }
}

#[test]
fn aggregate_after_distinct() {
    let rows = chain().rows(
        "MATCH (s:Symbol {file: 'knot'})-[:CALLS]->(t)
         RETURN s.name, count(DISTINCT t.name), count(t), size(collect(t.name)) ORDER BY s.name",
    );
    assert_eq!(rows, json!([["a", 2, 3, 3], ["b", 1, 1, 1], ["d", 1, 1, 1]]));
}

#[test]
fn aggregate_of_nothing() {
    let graph = Graph::shop();
    let totals = "RETURN collect(s.name), sum(s.line), max(s.line)";
    let nothing = graph.rows(&format!("MATCH (s:Symbol {{name: 'absent'}}) {totals}"));
    assert_eq!(nothing, json!([[[], 0, null]]));
    let grouped =
        format!("MATCH (p:Package) OPTIONAL MATCH (p)<-[:CALLS]-(s:Symbol) {totals}, p.name");
    assert_eq!(
        graph.rows(&grouped)[0].as_array().unwrap()[..3],
        nothing[0].as_array().unwrap()[..]
    );
}

#[test]
fn case_branches() {
    let graph = Graph::shop();
    let guarded = graph.rows("UNWIND [0, 2] AS n RETURN CASE WHEN n > 0 THEN 6 / n END");
    assert_eq!(guarded, json!([[null], [3]]));
    assert_eq!(
        graph.rows("UNWIND [0] AS n RETURN CASE WHEN n > 0 THEN 1 ELSE 2.5 END"),
        json!([[2.5]])
    );
}

#[test]
fn conditions() {
    let graph = chain();
    let tests = STEPS.div_ceil(3);
    let counted = graph.rows(
        "MATCH (s:Symbol) RETURN sum(CASE WHEN s.is_test THEN 1 ELSE 0 END),
         count(CASE WHEN NOT s.is_test THEN 1 END), count(CASE WHEN s.is_test OR s.line < 0 THEN 1 END)",
    );
    assert_eq!(counted, json!([[tests, STEPS + 6 - tests, tests]]));
}

#[test]
fn constant_conditions() {
    let rows = chain().rows(
        "MATCH (s:Symbol)-[:CALLS]->() WHERE any(it IN [] WHERE it > 1) RETURN count(*) AS rows
         UNION ALL MATCH (s:Symbol {name: 'a'}) OPTIONAL MATCH (s)-[:CALLS]->(t)
         WHERE NOT all(it IN [] WHERE it > 1) RETURN count(t) AS rows",
    );
    assert_eq!(rows, json!([[0], [0]]));
}

#[test]
fn count_subqueries() {
    let rows = chain().rows(
        "MATCH (s:Symbol {file: 'knot', kind: 'function'})
         RETURN s.name, COUNT { (s)-[:CALLS]->() }, COUNT { (s)<-[:CALLS]-() } ORDER BY s.name",
    );
    assert_eq!(rows, json!([["a", 3, 0], ["b", 1, 2], ["c", 0, 2], ["d", 1, 1]]));
}

#[test]
fn dependent_keys() {
    let rows = chain().rows(
        "MATCH (s:Symbol {file: 'steps', kind: 'function'})<-[:CALLS]-(t) WHERE s.line < 9 WITH s
         MATCH (s)<-[e:CONTAINS]-(f:File) HINT (f JOIN e) JOIN s RETURN e, count(*)",
    );
    let labels = Vec::from_iter(rows.as_array().unwrap().iter().map(|row| &row[0]["label"]));
    assert_eq!(labels, ["CONTAINS"; 6]);
}

#[test]
fn edge_batches() {
    let (files, links) = two_groups();
    assert_eq!(sound_calls(&Graph::of(&files, &links)), [3 * STEPS; 2]);
}

#[test]
fn in_with_nulls() {
    let rows = Graph::shop().rows("UNWIND [1, 2, null] AS n RETURN n IN [1, null], n IN []");
    assert_eq!(rows, json!([[true, false], [null, false], [null, false]]));
    let named = "MATCH (s:Symbol) WHERE s.name IN $names RETURN count(*)";
    let mut names = ["", "a", "step_number_1", "step_number_10", "step_number_1x", "é"];
    for _ in ["sorted", "not sorted"] {
        assert_eq!(chain().rows_with(named, json!({"names": names})).unwrap(), json!([[3]]));
        names.swap(1, 3);
    }
}

#[test]
fn index_out_of_range() {
    let rows = Graph::shop().rows("UNWIND [[], [7]] AS list RETURN list[0], list[-1], list[-2]");
    assert_eq!(rows, json!([[null, null, null], [7, 7, null]]));
}

#[test]
fn index_shards() {
    let graph = chain();
    let key = kg_model::node_key("steps::step_number_4321#function");
    let found = graph.rows(&format!("MATCH (s:Symbol) WHERE s.key = {key} RETURN s.line"));
    assert_eq!(found, json!([[4323]]));
    // At two pages each, 256 shards would add 2 MiB.
    assert!(graph.snapshot.bytes() < 3 << 20, "{}", graph.snapshot.bytes());
}

#[test]
fn key_lists() {
    let graph = chain();
    let key = |step: usize| kg_model::node_key(&format!("steps::step_number_{step}#function"));
    let lines =
        "MATCH (s:Symbol) WHERE s.key IN $keys AND s.line > 0 RETURN s.line ORDER BY s.line";
    let few = json!({"keys": [key(4500), 7, null, key(3), key(4500)]});
    assert_eq!(graph.rows_with(lines, few.clone()).unwrap(), json!([[5], [4502]]));
    let plan = graph.rows_with(&format!("PROFILE {lines}"), few).unwrap().to_string();
    let counts = plan.split("NumOutputTuples: ").skip(1).filter_map(|it| it.split(' ').next());
    // The engine reads whole batches, and none of these keys is in the second.
    let most_read = counts.map(|count| count.parse::<usize>().unwrap()).max();
    assert_eq!(most_read, Some(STEPS + 6 - 2048), "{plan}");

    let mut many = Vec::from_iter((0..STEPS).step_by(2).map(key));
    many.sort_unstable();
    for (test, count) in [("s.key IN $keys", 2500), ("NOT s.key IN $keys", 2506)] {
        let query = format!("MATCH (s:Symbol) WHERE {test} RETURN count(*)");
        assert_eq!(graph.rows_with(&query, json!({"keys": many})).unwrap(), json!([[count]]));
    }
    let joined =
        "MATCH (a:Symbol)-[:CALLS]->(b:Symbol) WHERE a.key IN $a AND b.key IN $b RETURN b.line";
    let ends = json!({"a": [key(1), key(2500)], "b": [key(2), key(9)]});
    assert_eq!(graph.rows_with(joined, ends).unwrap(), json!([[4]]));
}

#[test]
fn labels_of_bound_nodes() {
    let graph = Graph::shop();
    let all = graph.rows("MATCH (n) RETURN count(n)");
    assert_eq!(
        graph.rows("MATCH (n) OPTIONAL MATCH (n)-[:IMPORTS]->() RETURN count(DISTINCT n)"),
        all
    );
}

#[test]
fn lambdas() {
    let graph = Graph::shop();
    let rows = graph.rows(
        "UNWIND [1, 2] AS n
         RETURN size([x IN range(1, 5000) WHERE x % 2 = n % 2]), [x IN [1, null] | x + n],
                [x IN [1, 2] | size([y IN [1, 2, 3] WHERE y > x + n])], any(x IN [null, 1] WHERE x = n)",
    );
    assert_eq!(rows, json!([[2500, [2, null], [1, 0], true], [2500, [3, null], [0, 0], null]]));
}

#[test]
fn limits() {
    let graph = chain();
    let first = "MATCH (s:Symbol {file: 'steps', kind: 'function'}) WITH s ORDER BY s.line LIMIT 3";
    let filtered =
        graph.rows(&format!("{first} MATCH (s)-[:CALLS]->(t) WHERE s.is_test RETURN t.line"));
    assert_eq!(filtered, json!([[3]]));
    assert_eq!(
        graph.rows("UNWIND range(1, 9) AS n WITH n SKIP 2 RETURN n LIMIT 2"),
        json!([[3], [4]])
    );
}

#[test]
fn nodes_as_values() {
    let rows = chain().rows(
        "MATCH (s:Symbol {name: 'b'}) WITH collect(s) AS all_of_them UNWIND all_of_them AS one
         MATCH (one)-[:CALLS]->(t) RETURN one.name, labels(one), t.name",
    );
    assert_eq!(rows, json!([["b", ["Symbol"], "c"]]));
}

#[test]
fn null_join_keys() {
    let rows = chain().rows(
        "UNWIND [null, 'b'] AS name MATCH (s:Symbol {name: 'a'})
         OPTIONAL MATCH (s)-[:CALLS]->(t) WHERE name IS NULL OR t.name = name
         RETURN name, count(t) ORDER BY name",
    );
    assert_eq!(rows, json!([["b", 2], [null, 3]]));
}

#[test]
fn null_structs() {
    let rows = Graph::shop().rows(
        "UNWIND [1, 2, 3] AS n WITH CASE WHEN n = 1 THEN {value: n} END AS map
         RETURN map.value, count(*) ORDER BY map.value",
    );
    assert_eq!(rows, json!([[1, 1], [null, 2]]));
    let maps = "RETURN size(list_distinct([{a: 1, b: null}, {a: 2, b: 7}, {a: 1, b: null}]))";
    assert_eq!(Graph::shop().rows(maps), json!([[2]]));
}

#[test]
fn parallel_edges() {
    let triangles = "MATCH (a)-[:CALLS]->(b)-[:CALLS]->(c), (a)-[:CALLS]->(c) RETURN count(*)";
    assert_eq!(chain().rows(triangles), json!([[2]]));
}

#[test]
fn parameters() {
    let graph = Graph::shop();
    let count = |flag| {
        let query = "MATCH (f:File) WHERE $flag AND f.lines > 0 RETURN count(*)";
        graph.rows_with(query, json!({"flag": flag})).unwrap()
    };
    assert_eq!([count(true), count(false)], [json!([[2]]), json!([[0]])]);
    assert_eq!(graph.rows_with("RETURN [x IN [1] | x + $n]", json!({"n": 2})), Ok(json!([[[3]]])));
}

#[test]
fn path_node_filters() {
    let graph = chain();
    let reached = |condition| {
        graph.rows(&format!(
            "MATCH (:Symbol {{name: 'step_number_0'}})-[:CALLS* SHORTEST 1..9 (e, n | WHERE {condition})]->(t)
             RETURN count(t)"
        ))
    };
    assert_eq!([reached("n.line > 0"), reached("NOT n.is_test")], [json!([[9]]), json!([[3]])]);
}

#[test]
fn path_values() {
    let graph = chain();
    let missing =
        "MATCH (s:Symbol {name: 'c'}) OPTIONAL MATCH p = (s)-[:CALLS]->() RETURN p, length(p)";
    assert_eq!(graph.rows(missing), json!([[null, null]]));
    let empty = "MATCH p = (:Symbol {name: 'c'})-[:CALLS*0..1]->() RETURN [n IN nodes(p) | n.name]";
    assert_eq!(graph.rows(empty), json!([[["c"]]]));
}

#[test]
fn paths_of_any_length() {
    let graph = chain();
    let reached = |steps| {
        let start = STEPS - 100;
        graph.rows(&format!(
            "MATCH (:Symbol {{name: 'step_number_{start}'}})-[:CALLS{steps}]->(t) RETURN count(*)"
        ))
    };
    assert_eq!(["*", "*0..", "* SHORTEST"].map(reached), [99, 100, 99].map(|n| json!([[n]])));
}

#[test]
fn regular_expressions() {
    let graph = Graph::shop();
    for pattern in ["(", "(?!a).*"] {
        let error = graph.error(&format!("MATCH (f:File) WHERE f.path =~ '{pattern}' RETURN f"));
        assert!(error.message.contains("Invalid regular expression"), "{error}");
    }
    assert_eq!(graph.rows(r"RETURN 'a\\b' =~ 'a\\\\b'"), json!([[true]]));
}

#[test]
fn sorting() {
    let graph = chain();
    let rows = graph.rows(
        "UNWIND range(1, 40) AS round MATCH (s:Symbol {file: 'steps', kind: 'function'})
         WITH s.file AS file, s.line * 40 - round AS place ORDER BY file, place DESC
         WITH collect(place) AS places RETURN places = list_reverse_sort(places)",
    );
    assert_eq!(rows, json!([[true]]));
    let with_nulls = "UNWIND range(1, 9000) AS n WITH CASE WHEN n < 8999 THEN n END AS key
                      RETURN key ORDER BY key DESC LIMIT 3";
    assert_eq!(graph.rows(with_nulls), json!([[null], [null], [8998]]));
}

#[test]
fn subquery_plans() {
    let graph = chain();
    let pair = "MATCH (a:Symbol {name: 'b'})-[:CALLS]->(b)";
    let apart = "OPTIONAL MATCH (a)<-[:CALLS]-(), (b)<-[:CONTAINS]-() RETURN count(*)";
    assert_eq!(graph.rows(&format!("{pair} {apart}")), json!([[2]]));
    let sorted = "RETURN -COUNT { (a)<-[:CALLS]-() WHERE b.line > 0 } AS n, count(*) ORDER BY n";
    assert_eq!(graph.rows(&format!("{pair} {sorted}")), json!([[-2, 1]]));
    let summed = "RETURN sum(COUNT { (a)<-[:CALLS]-() WHERE b.line > 0 })";
    assert_eq!(graph.rows(&format!("{pair} {summed}")), json!([[2]]));
}

#[test]
fn stale_nulls() {
    let rows = chain().rows(
        "MATCH (a:Symbol) OPTIONAL MATCH (a)-[:CALLS]->(s)
         RETURN count(s), count(substring(s.name, 0)), count(replace(s.name, 'a', 'b'))",
    );
    assert_eq!(rows, json!([[STEPS + 4, STEPS + 4, STEPS + 4]]));
}

#[test]
fn text_functions() {
    let rows = Graph::shop().rows(
        "UNWIND [null, 'é'] AS text
         RETURN text CONTAINS '', 'a' + text, substring(text, 4), trim('          ' + text + '  b  '),
                split(',' + text + ',,', ',')",
    );
    let nulls = [(); 5];
    assert_eq!(rows, json!([nulls, [true, "aé", "", "é  b", ["", "é", "", ""]]]));
}

#[test]
fn typed_nulls() {
    assert_eq!(Graph::shop().rows("RETURN abs(toInteger('x'))"), json!([[null]]));
}

#[test]
fn undirected_loops() {
    let loops = "MATCH (:Symbol {name: 'd'})-[:CALLS]-(t) RETURN t.name";
    assert_eq!(chain().rows(loops), json!([["d"]]));
}

#[test]
fn untouched_edges() {
    let (files, mut links) = two_groups();
    let mut graph = Graph::of(&files, &links);
    // Both calls stay within the first group, and leave most of its regions alone.
    let mut added = links.edges.remove(2100);
    (added.from, added.evidence.position.line) = (at(0, 90_000), 90_001 + 2109);
    links.edges.extend([added, added]);
    let snapshots = Snapshots::new(graph.folder.path().join("graph"));
    let precomputed = Precomputed::of(&files, &links).unwrap();
    let contents = SnapshotContents { files, links, precomputed, meta: b"" };
    let pending = snapshots.begin(Some(&graph.snapshot)).unwrap();
    let effort;
    (graph.snapshot, effort) = snapshots.publish_pending(pending, contents, |_, _| Ok(())).unwrap();
    assert!(effort.is_patched);
    assert_eq!(sound_calls(&graph), [3 * STEPS + 1; 2]);
}

#[test]
fn whole_rows() {
    let graph = chain();
    let pairs = "UNWIND [1, 2] AS a UNWIND [3, 4] AS b RETURN a, b";
    assert_eq!(graph.rows(pairs), json!([[1, 3], [1, 4], [2, 3], [2, 4]]));
    let union = "MATCH (f:File {path: 'knot'}) RETURN f.path AS a, f.role AS b UNION ALL
                 MATCH (s:Symbol {name: 'b'})<-[:CALLS]-(t) RETURN s.name AS a, t.name AS b";
    let mut rows =
        Vec::from_iter(graph.rows(union).as_array().unwrap().iter().map(|it| it.to_string()));
    rows.sort();
    assert_eq!(rows, [r#"["b","a"]"#, r#"["b","a"]"#, r#"["knot","src"]"#]);
}

#[test]
fn with_constants() {
    let graph = Graph::shop();
    assert_eq!(graph.rows("WITH 1 AS n WHERE n = 1 RETURN n"), json!([[1]]));
    assert_eq!(graph.rows("MATCH (f:File) WITH DISTINCT 1 AS n RETURN count(*)"), json!([[1]]));
}

#[test]
fn with_variables() {
    let rows = chain().rows(
        "MATCH (s:Symbol {file: 'knot'})-[:CALLS]->() WITH s, count(*) AS calls
         WITH calls, count(*) AS symbols RETURN calls, symbols, count(*) ORDER BY calls",
    );
    assert_eq!(rows, json!([[1, 2, 1], [3, 1, 1]]));
}
