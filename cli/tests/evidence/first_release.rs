//! The files that release 7a0f7ac stored open whole.

use super::*;

const KG_TOML: &str = include_str!("7a0f7ac/kg.toml");
const BASELINE: &str = include_str!("7a0f7ac/kg-baseline.json");
pub const EDGES: &str = include_str!("7a0f7ac/edges.csv");

pub fn edges(repo: &Repo) -> String {
    let query = "MATCH (a:Symbol)-[e]->(b:Symbol) WHERE e.resolver <> 'syntax' \
                 RETURN DISTINCT a.id AS source, b.id AS target, e.line AS line, \
                 e.resolver AS resolver, e.rule AS rule, e.confidence AS confidence \
                 ORDER BY source, target, line, resolver, rule";
    repo.ok(&["cypher", query, "--format=csv"])
}

fn upgraded() -> Repo {
    let repo = Repo::new(SOURCES);
    store_as_first_release(&repo);
    repo.write("kg.toml", KG_TOML).write("kg-baseline.json", BASELINE);
    repo
}

#[test]
fn its_evidence_gives_the_same_edges_and_every_site_holds() {
    let repo = upgraded();
    assert_eq!(edges(&repo), EDGES);
    for refuted in ["getFloat32", "Store.rollback"] {
        let reply = repo.json(&["callers", refuted, "--explain"]);
        assert_eq!([&reply["total"], &reply["refuted_total"]], [0, 1], "{refuted}");
    }
    let imported = repo.write(EXPORT, EVIDENCE).json(&["evidence", "import", EXPORT]);
    let counts = |name| column(&imported["results"], name);
    assert_eq!(counts("holding"), counts("sites"));
    assert_eq!(counts("new"), ["0", "0"]);
}

#[test]
fn its_rules_find_just_the_violations_of_its_baseline() {
    let repo = upgraded();
    let baseline: serde_json::Value = serde_json::from_str(BASELINE).unwrap();
    let rules = baseline["violations"].as_object().unwrap();
    let known: usize = rules.values().map(|entries| entries.as_array().unwrap().len()).sum();
    assert_eq!(rules.len(), 4);
    let report = repo.json(&["check"]);
    assert_eq!(
        [&report["total"], &report["known"], &report["mended"]],
        [0, known, 0],
        "{report:#}"
    );

    repo.remove("kg-baseline.json");
    assert!(repo.run(&["check"]).stdout.contains("only the glue knows the database"));
    repo.ok(&["check", "--update-baseline"]);
    assert_eq!(repo.read("kg-baseline.json"), BASELINE);
}
