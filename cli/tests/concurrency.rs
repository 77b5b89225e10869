//! Many processes share one checkout and one cache.

use std::io::{BufRead, BufReader};
use std::thread;

use serde_json::Value;

use crate::freshness::{SHOP, calls, dump, functions, index};
use crate::repo::{Repo, Run, column};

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
fn questions_get_whole_and_current_answers_while_kg_index_runs() {
    const EDITS: u32 = 5;
    let repo = Repo::new(SHOP);
    // Renamed into place, so that no version of the file is ever half written.
    let edit = |version: u32| {
        repo.write("next.txt", format!("def v{version}(): rate()\nfrom tax import rate\n"));
        std::fs::rename(repo.path("next.txt"), repo.path("edited.py")).unwrap();
    };
    let written = || {
        let text = std::fs::read_to_string(repo.path("edited.py")).unwrap();
        text["def v".len()..text.find('(').unwrap()].parse::<u32>().unwrap()
    };
    let ask_until_the_last_edit = || {
        loop {
            let before = written();
            let mut callers = column(&repo.json(&["callers", "rate"])["results"], "id");
            callers.sort();
            let edited = |version| format!("edited.py::v{version}#function");
            let is_current = (before..=written())
                .any(|version| callers == ["cart.py::total#function".to_owned(), edited(version)]);
            assert!(is_current, "{callers:?} after version {before}");
            if before == EDITS {
                break;
            }
        }
    };
    edit(0);
    let runs = thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(ask_until_the_last_edit);
        }
        let runs = (1..=EDITS).map(|version| {
            edit(version);
            repo.run(&["index"])
        });
        runs.collect::<Vec<_>>()
    });
    runs.into_iter().for_each(|run| drop(run.ok()));
    assert_eq!(functions(&repo), ["rate", "total", "v5"]);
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
