//! The flags of `kg index`.

use std::fs::{self, File};

use crate::freshness::{SHOP, dump, index};
use crate::repo::Repo;

/// Over before any work has begun.
const NO_TIME: [&str; 3] = ["index", "--max-seconds", "0.000001"];

#[test]
fn timings_name_each_phase_and_its_work() {
    let repo = Repo::new(SHOP);
    let words = || Vec::from_iter(repo.ok(&["index", "--timings"]).split_whitespace()).join(" ");
    let cold = words();
    for phase in ["scan", "parse", "link", "liveness", "graph", "search", "publish"] {
        assert!(cold.split_once("phases:").unwrap().1.contains(&format!(" {phase} ")), "{cold}");
    }
    assert!(cold.contains("ms 2 of 2 files") && cold.contains("loaded whole"), "{cold}");
    repo.write("cart.py", "def total(): pass\n");
    let edited = words();
    assert!(edited.contains("ms 1 of 2 files liveness") && edited.contains("patched"), "{edited}");
    let build = index(repo.write("cart.py", ""))["build"].take();
    assert!(build["phases"]["graph"].as_f64() <= build["seconds"].as_f64(), "{build}");
    assert!(!words().contains("phases"));
}

#[test]
fn runs_that_are_out_of_time_add_up_to_a_whole_index() {
    let repo = Repo::new(SHOP);
    (0..6).for_each(|number| _ = repo.write(format!("{number}.py"), format!("a = {number}")));
    let run = || {
        let mut command = repo.command(&NO_TIME);
        // One thread parses one file before it looks at the clock.
        crate::repo::Run::of(command.env("RAYON_NUM_THREADS", "1")).ok()
    };
    let stops: Vec<_> = (0..9).map(|_| run().lines().next().unwrap().to_owned()).collect();
    assert_eq!(stops[0], "stopped when the time was up: 7 of 8 files are left to parse");
    assert!(stops[7].ends_with("all files are parsed"), "{stops:?}");
    assert!(stops[8].ends_with("only writing the graph is left"), "{stops:?}");
    assert!(run().contains("0 files parsed, 8 from the cache"));
    let resumed = dump(&repo);
    fs::remove_dir_all(repo.kg_home()).unwrap();
    assert_eq!(resumed, dump(&repo));
}

#[test]
fn the_time_also_bounds_the_wait_for_another_writer() {
    let repo = Repo::new(SHOP);
    let folder = index(&repo)["index_folder"].as_str().unwrap().to_owned();
    let lock = File::open(format!("{folder}/writer.lock")).unwrap();
    lock.lock().unwrap();
    let report = repo.write("new.py", "").json(&NO_TIME);
    assert_eq!(report["verdict"], "degraded");
    assert_eq!(report["results"][0]["state"], "unfinished");
    for bad in ["--max-seconds=0", "--max-seconds=-1", "--max-seconds=nan", "--max-seconds=soon"] {
        assert!(repo.fails(&["index", bad]).contains("a positive number of seconds"));
    }
}
