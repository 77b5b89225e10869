//! Many processes share one checkout and one cache.

use std::io::{BufRead, BufReader};

use serde_json::Value;

use crate::freshness::{SHOP, calls, dump, index};
use crate::repo::{Repo, Run};

#[test]
fn of_several_processes_that_start_cold_one_builds_and_all_answer() {
    let repo = Repo::new(SHOP);
    let start = |args: &[&str]| repo.command(args).args(["--format", "json"]).spawn().unwrap();
    let indexers = [(); 4].map(|()| start(&["index"]));
    let finish = |child: std::process::Child| -> Value {
        serde_json::from_str(&Run::from(child.wait_with_output().unwrap()).ok()).unwrap()
    };
    let reports = indexers.map(|child| finish(child)["results"][0].take());
    assert_eq!(reports.iter().filter(|report| report["build"].is_object()).count(), 1);
    assert!(reports.iter().all(|report| report["files"] == 2), "{reports:?}");
}

#[test]
fn a_killed_writer_leaves_no_lock_and_nothing_torn() {
    let repo = Repo::new(SHOP);
    index(&repo);
    // Their log lines overfill the pipe, so the writer cannot finish before it is killed.
    for number in 0..600 {
        repo.write(format!("{}{number}.py", "long".repeat(50)), format!("a = {number}"));
    }
    let mut writer = repo.command(&["index"]).env("KG_LOG", "debug").spawn().unwrap();
    let mut log = BufReader::new(writer.stderr.take().unwrap()).lines();
    assert!(log.any(|line| line.unwrap().contains("parsing")));
    writer.kill().unwrap();
    assert!(!writer.wait().unwrap().success());

    assert_eq!(calls(&repo), ["total -> tax.py::rate#function"]);
    let recovered = dump(&repo);
    std::fs::remove_dir_all(repo.kg_home()).unwrap();
    assert_eq!(recovered, dump(&repo));
}
