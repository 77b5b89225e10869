//! `kg import-scip`, with an index that the real scip-typescript wrote.

use std::fs::{self, File};
use std::process::Command;
use std::sync::OnceLock;

use expect_test::expect;
use serde_json::{Value, json};

use crate::installed::is_installed;
use crate::repo::{Repo, Run, column, masked};

/// The syntax rung cannot evaluate a conditional or a mapped type.
pub const SHAPES: &str = r#"
=== tsconfig.json
{"compilerOptions": {"strict": true, "lib": ["es5"]}}
=== shapes.ts
export class Square { area() { return 1; } }
export class Disc { area() { return 3; } getFloat32() {} }
type Kinds = { square: Square; disc: Disc; bytes: DataView };
export function pick<K extends keyof Kinds>(kind: K): { [P in K]: Kinds[P] }[K] {
  return null!;
}
=== main.ts
import { pick } from "./shapes";
export function total() {
  return pick("disc").area();
}
export function initial() {
  return pick("bytes").getFloat32(0);
}
"#;

pub const INDEX: &str = "../index.scip";

/// `None` where the indexer is missing. The index lies beside the checkout.
pub fn indexed() -> Option<Repo> {
    static BYTES: OnceLock<Vec<u8>> = OnceLock::new();
    let repo = is_installed("scip-typescript").then(|| Repo::new(SHAPES))?;
    let bytes = BYTES.get_or_init(|| {
        Run::of(
            Command::new("scip-typescript")
                .args(["index", "--output", INDEX])
                .current_dir(repo.root()),
        )
        .ok();
        fs::read(repo.path(INDEX)).unwrap()
    });
    repo.write(INDEX, bytes);
    Some(repo)
}

pub fn imported() -> Option<Repo> {
    indexed().inspect(|repo| drop(repo.ok(&["import-scip", INDEX])))
}

/// Who vouches for the calls of `Disc.area`, with their lines.
pub fn scip_calls(repo: &Repo) -> Vec<String> {
    let calls = repo.json(&["callers", "Disc.area"]);
    let describe = |it: &Value| {
        format!("{} {} {} {}", it["line"], it["resolver"], it["rule"], it["confidence"])
    };
    calls["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|call| describe(call).replace('"', ""))
        .collect()
}

fn evidence_file(repo: &Repo) -> String {
    repo.json(&["status"])["results"][0]["evidence_file"].as_str().unwrap().to_owned()
}

#[test]
fn an_import_says_what_it_did_and_the_answers_show_it() {
    let Some(repo) = indexed() else { return };
    assert_eq!(scip_calls(&repo), [""; 0]);
    expect![[r#"
        imported ../index.scip (scip-typescript 0.4.0): 2 documents matched 2 files
        confirmed 7, added 1, refuted 1, external 0
        coverage:
          typescript  100.0% of 4 calls, in 2 of 2 files
        unmatched: 0
    "#]]
    .assert_eq(&repo.ok(&["import-scip", INDEX]));
    assert_eq!(scip_calls(&repo), ["3 scip compiler 0.98"]);

    let status = &repo.json(&["status"])["results"][0];
    let by_cypher =
        repo.json(&["cypher", "MATCH ()-[e]->() WHERE e.resolver = 'scip' RETURN count(*) AS n"]);
    assert_eq!(status["languages"][1]["edges_by_rung"]["scip"], by_cypher["results"][0]["n"]);
    assert_eq!(status["calls"], json!({"internal": 3, "external": 1, "unresolved": 0}));
    assert_eq!(column(&status["agreement"], "rule"), ["import", "name_guess"]);
    assert_eq!(column(&status["agreement"], "share"), ["1.0", "0.0"]);
}

#[test]
fn explain_gives_the_answer_of_each_rung_and_the_refuted_guess() {
    let Some(repo) = imported() else { return };
    let explained = |args: &[&str]| {
        let text = repo.ok(&[args, &["--explain"]].concat());
        text[..text.find("how this was answered").unwrap()].to_owned()
    };
    expect![[r#"
        callers of Disc.area  shapes.ts:2
        main.ts
          3 total  return pick("disc").area();  scip ~.98
              syntax: unresolved (unknown_receiver)
              scip: shapes.ts::Disc.area#method (compiler .98)
        unresolved calls named area: 0
        refuted: 0
    "#]]
    .assert_eq(&masked(&explained(&["callers", "Disc.area"])));
    assert!(explained(&["callees", "initial"]).contains("refuted by scip\n"));
    let reply = repo.json(&["callers", "getFloat32", "--explain"]);
    assert_eq!([&reply["total"], &reply["possible_total"], &reply["refuted_total"]], [0, 0, 1]);
    let chain = &reply["refuted"][0]["witnesses"];
    assert_eq!(column(chain, "says"), ["unresolved", "target", "external"]);
    assert_eq!(column(chain, "refuted_by"), ["null", "scip", "null"]);
}

#[test]
fn evidence_outlives_the_cache_and_edits_elsewhere_until_it_is_dropped() {
    let Some(repo) = imported() else { return };
    let main = fs::read_to_string(repo.path("main.ts")).unwrap();
    fs::remove_dir_all(repo.kg_home().join("cache")).unwrap();
    repo.write(
        "main.ts",
        format!("\r\n// moved\r\n{}", main.replace("getFloat32(0)", "getFloat32(1)")),
    );
    assert_eq!(scip_calls(&repo), ["5 scip compiler 0.98"]);
    repo.write("main.ts", format!("{main}export function added() {{}}\n"));
    assert_eq!(scip_calls(&repo), [""; 0]);
    let possible = &repo.json(&["callers", "Disc.area"])["possible"];
    assert_eq!([column(possible, "rule"), column(possible, "confidence")], [["carried"], ["0.6"]]);
    repo.write("main.ts", main.replace("\"disc\"", "\"square\""));
    assert_eq!(scip_calls(&repo), [""; 0]);
    repo.write("main.ts", &main);
    assert_eq!(scip_calls(&repo).len(), 1);
    assert!(repo.ok(&["import-scip", "--drop"]).starts_with("dropped the scip evidence of "));
    assert_eq!(scip_calls(&repo), [""; 0]);
}

#[test]
fn importing_again_changes_nothing_even_from_a_pipe() {
    let Some(repo) = imported() else { return };
    let file = evidence_file(&repo);
    let state = || (fs::read(&file).unwrap(), fs::metadata(&file).unwrap().modified().unwrap());
    let before = state();
    Run::of(repo.command(&["import-scip", "-"]).stdin(File::open(repo.path(INDEX)).unwrap())).ok();
    Run::of(repo.program("gzip").args(["--keep", INDEX])).ok();
    repo.ok(&["import-scip", "../index.scip.gz", INDEX]);
    assert_eq!(state(), before);
}

#[test]
fn one_bad_index_imports_nothing_and_loses_nothing() {
    let Some(repo) = imported() else { return };
    let (file, index) = (evidence_file(&repo), fs::read(repo.path(INDEX)).unwrap());
    let before = fs::read(&file).unwrap();
    repo.write("../cut.scip", &index[..index.len() - 7]).write("../empty.scip", "");
    for (args, message) in [
        (&["../cut.scip"][..], "../cut.scip is truncated"),
        (&["../empty.scip"], "holds no documents"),
        (&["main.ts"], "not a SCIP index"),
        (&["nowhere.scip"], "nowhere.scip cannot be read"),
        (&["."], "cannot be read"),
        (&["--prefix", "elsewhere"], "matches no file under this root"),
        (&["--rev", "HEAD"], "git"),
        (&["--min-coverage", "200"], "a share such as"),
    ] {
        let error = repo.fails(&[&["import-scip", "--drop", INDEX], args].concat());
        assert!(error.contains(message) && error.lines().count() > 1, "{error}");
        assert_eq!(fs::read(&file).unwrap(), before);
    }
}

#[test]
fn low_coverage_fails_only_for_a_language_that_was_indexed() {
    let Some(repo) = indexed() else { return };
    repo.write("tool.py", "run()\n").write("late.ts", "a(); b(); c(); d();\n");
    let error = repo.fails(&["import-scip", INDEX, "--min-coverage", "0.6"]);
    assert!(
        error.contains("below 60.0%: typescript has 50.0% of 8 calls, in 2 of 3 files\n"),
        "{error}"
    );
    assert_eq!(scip_calls(&repo), [""; 0]);
    repo.ok(&["import-scip", INDEX, "--min-coverage", "50%"]);
}

#[test]
fn rev_binds_an_index_to_a_checkout_that_has_moved_on() {
    let Some(repo) = indexed() else { return };
    repo.init().commit();
    for file in ["main.ts", "shapes.ts"] {
        repo.write(file, format!("// Licence\n\n{}", fs::read_to_string(repo.path(file)).unwrap()));
    }
    repo.git(&["commit", "--quiet", "--all", "--message", "Add licences"]);
    assert!(repo.fails(&["import-scip", INDEX]).contains("--rev"));
    assert!(repo.fails(&["import-scip", INDEX, "--rev=--help"]).contains("no commit `--help`"));
    repo.ok(&["import-scip", INDEX, "--rev", "HEAD~1"]);
    assert_eq!(scip_calls(&repo), ["5 scip compiler 0.98"]);
}

#[test]
fn damaged_evidence_degrades_answers_and_is_never_overwritten() {
    let Some(repo) = imported() else { return };
    let file = evidence_file(&repo);
    fs::write(&file, "rubbish").unwrap();
    let reply = repo.json(&["callers", "pick"]);
    assert_eq!((&reply["verdict"], &reply["total"]), (&json!("degraded"), &json!(2)));
    assert!(reply["warnings"][0].as_str().unwrap().contains("kg import-scip --drop"));
    assert!(repo.fails(&["import-scip", INDEX]).contains("it is damaged"));
    repo.ok(&["import-scip", "--drop"]);
    assert_eq!(fs::read_to_string(file.replace(".kge", ".unreadable")).unwrap(), "rubbish");
    repo.ok(&["import-scip", INDEX]);
    assert_eq!(scip_calls(&repo).len(), 1);
}
