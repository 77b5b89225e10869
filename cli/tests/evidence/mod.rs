//! Stored evidence: through moves, `clean`, exports and upgrades.

mod cleaning;
mod first_release;
mod moves;
mod transfer;

use std::fs;
use std::path::{Path, PathBuf};

use crate::repo::{Repo, Run, column};

const SOURCES: &str = include_str!("7a0f7ac/sources.txt");
const EVIDENCE: &[u8] = include_bytes!("7a0f7ac/evidence.kge");
/// Where [`sample`] puts that evidence, from the checkout.
const EXPORT: &str = "../sample.kge";
const BOTH: [&str; 2] = ["lsp", "scip"];
const NONE: [&str; 0] = [];

/// A checkout without evidence.
fn sample() -> Repo {
    let repo = Repo::new(SOURCES);
    repo.write(EXPORT, EVIDENCE);
    repo
}

fn with_evidence() -> Repo {
    let repo = sample();
    repo.ok(&["evidence", "import", EXPORT]);
    repo
}

/// Puts the evidence where release 7a0f7ac did, with no more notes than that wrote.
fn store_as_first_release(repo: &Repo) {
    let status = repo.json(&["status"]);
    let index = Path::new(status["results"][0]["index_folder"].as_str().unwrap());
    let folder = repo.kg_home().join("data/evidence").join(index.file_name().unwrap());
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("root"), repo.root().to_str().unwrap()).unwrap();
    fs::write(folder.join("evidence.kge"), EVIDENCE).unwrap();
}

/// Each test of moves runs for evidence of today and of the first release.
fn stored_both_ways() -> [Repo; 2] {
    let old = sample();
    store_as_first_release(&old);
    [with_evidence(), old]
}

/// Runs a shell script in the folder that holds `checkout`.
#[track_caller]
fn shell(repo: &Repo, script: &str) {
    Run::of(repo.program("sh").args(["-ec", script]).current_dir(beside(repo, ""))).ok();
}

fn beside(repo: &Repo, name: &str) -> PathBuf {
    repo.root().with_file_name(name)
}

/// Runs kg in the folder `name`, which lies beside the checkout.
fn run_in(repo: &Repo, name: &str, args: &[&str]) -> Run {
    Run::of(repo.command(args).current_dir(beside(repo, name)))
}

/// The higher rungs that have an edge in the graph of the folder `name`.
#[track_caller]
fn rungs_in(repo: &Repo, name: &str) -> Vec<String> {
    let query = "MATCH ()-[e]->() WHERE e.resolver <> 'syntax' \
                 RETURN DISTINCT e.resolver AS rung ORDER BY rung";
    let run = run_in(repo, name, &["cypher", query, "--format=json"]);
    assert!(!run.stderr.contains("evidence"), "{run:#?}");
    column(&serde_json::from_str::<serde_json::Value>(&run.ok()).unwrap()["results"], "rung")
}

fn evidence_file(repo: &Repo) -> PathBuf {
    repo.json(&["status"])["results"][0]["evidence_file"].as_str().unwrap().into()
}
