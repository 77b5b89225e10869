//! The overlay gives the rows that the graph does, for every query that it answers.
#![allow(clippy::unwrap_used)]

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use kg_graph::{Limits, Params};
use kg_project::{Fresh, Options, Project};
use kg_queries::overlay;
use serde_json::{Value, json};

fn sorted(rows: impl IntoIterator<Item = Value>) -> Vec<String> {
    let text = |row: Value| format!("{:?}", BTreeMap::from_iter(row.as_object().unwrap()));
    let mut rows = Vec::from_iter(rows.into_iter().map(text));
    rows.sort();
    rows
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.path().is_dir() {
            true => copy(&entry.path(), &to.join(entry.file_name())),
            false => drop(fs::copy(entry.path(), to.join(entry.file_name())).unwrap()),
        }
    }
}

#[test]
fn each_query_gives_the_same_rows_from_the_overlay_and_from_the_graph() {
    let (root, home) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let options =
        Options { kg_home: Some(home.path().into()), stays_running: true, ..<_>::default() };
    let project = Project::open(Some(root.path()), &options).unwrap();
    project.refresh(&|_| {}).unwrap();
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../gold-corpus");
    ["cases", "app-cases"].iter().for_each(|it| copy(&corpus.join(it), &root.path().join(it)));
    let Some(Fresh::Linked(linked)) = project.relink(&|_| {}).unwrap() else { panic!("folded") };
    let (snapshot, _) = project.refresh(&|_| {}).unwrap();
    let rows = |query: &str, parameters: &Params| {
        snapshot.query(query, parameters, &Limits::default()).unwrap()
    };
    let column = |query: &str| -> Vec<Value> {
        rows(query, &Params::new()).rows.into_iter().map(|mut row| row.remove(0)).collect()
    };
    let keys = column("MATCH (s:Symbol|Name) RETURN DISTINCT s.key AS key ORDER BY key");
    let names = column("MATCH (s:Symbol|Name) RETURN DISTINCT s.name AS name ORDER BY name");
    let paths = column("MATCH (f:File) RETURN f.path AS path ORDER BY path");
    let holders =
        column("MATCH (s:Symbol)-[:CONTAINS]->() RETURN DISTINCT s.key AS key ORDER BY key");
    let some = |all: &[Value]| Vec::from_iter(all.iter().step_by(3).cloned());
    let lists = [
        json!({"keys": keys, "names": names, "paths": paths}),
        json!({"keys": some(&keys), "names": some(&names), "paths": some(&paths)}),
    ];
    let singles = Vec::from_iter(holders.iter().step_by(7).map(|key| json!({"key": key})));
    for query in overlay::answered() {
        let mut count = 0;
        for parameters in if query.text.contains("$key:") { &singles[..] } else { &lists } {
            let parameters = parameters.as_object().unwrap();
            let own = overlay::run(&linked.overlay, query, parameters).unwrap();
            let own = sorted(own.into_iter().map(|row| row.decode().unwrap()));
            let graphs = sorted(rows(query.text, parameters).into_objects());
            assert_eq!(own.iter().zip(&graphs).find(|(a, b)| a != b), None, "{}", query.name);
            assert_eq!(own.len(), graphs.len(), "{}", query.name);
            count += own.len();
        }
        assert!(count > 0, "{} has no rows to compare", query.name);
    }
}
