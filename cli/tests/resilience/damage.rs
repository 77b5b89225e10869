//! A cache that is cut, deleted or full costs neither an answer nor imported evidence.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use serde_json::json;

use super::{count_graphs, files_below, in_own_namespace};
use crate::import_scip::{INDEX, imported, indexed, scip_calls};
use crate::mcp::client::Client;
use crate::repo::{Run, column};

const SCIP_CALLS: [&str; 1] = ["3 scip compiler 0.98"];

fn cut_in_half(path: &Path) {
    if let Ok(file) = File::options().write(true).open(path) {
        file.set_len(file.metadata().unwrap().len() / 2).unwrap();
    }
}

#[test]
fn a_server_and_commands_recover_from_any_cut_file_and_from_a_deleted_cache() {
    let Some(repo) = imported() else { return };
    let (cache, mut server) =
        (repo.kg_home().join("cache"), Client::start(&repo, &["--wait", "3600"]));
    let mut resolvers =
        || column(&server.json("relations", json!({"target": "Disc.area"}))["results"], "resolver");
    assert_eq!(resolvers(), ["scip"]);
    let kind = |path: &PathBuf| path.extension().or(path.file_name()).unwrap().to_owned();
    let mut kinds: Vec<_> = files_below(&cache).iter().map(kind).collect();
    kinds.sort();
    kinds.dedup();
    for wanted in ["current", "digest", "kuzu", "search", "sidecar", "sqlite"] {
        assert!(kinds.iter().any(|kind| kind == wanted), "{wanted} is not among {kinds:?}");
    }
    for (round, cut) in kinds.iter().enumerate() {
        let damage = || {
            files_below(&cache).iter().filter(|it| kind(it) == *cut).for_each(|it| cut_in_half(it));
        };
        damage();
        assert_eq!(resolvers(), ["scip"], "after {cut:?} was cut");
        damage();
        assert_eq!(scip_calls(repo.write("new.py", format!("a = {round}"))), SCIP_CALLS, "{cut:?}");
    }
    for round in 0..3 {
        // With the edit the server is writing while the folder goes, which may take a few tries.
        repo.write("new.py", format!("b = {round}"));
        while fs::remove_dir_all(&cache).is_err() && cache.exists() {}
        assert_eq!(resolvers(), ["scip"]);
    }
}

#[test]
fn a_full_disk_is_an_error_that_passes_with_it() {
    let Some(repo) = indexed() else { return };
    let script =
        r#"mkdir "$KG_HOME" && mount -t tmpfs -o size=128m none "$KG_HOME" && echo && cat"#;
    let Some(mut command) = in_own_namespace(&repo, script) else { return };
    let mut holder = command.stdin(Stdio::piped()).spawn().unwrap();
    assert_eq!(BufReader::new(holder.stdout.take().unwrap()).lines().take(1).count(), 1);
    let home = PathBuf::from(format!("/proc/{}/root{}", holder.id(), repo.kg_home().display()));
    let run = |arguments: &[&str]| Run::of(repo.command(arguments).env("KG_HOME", &home));
    run(&["import-scip", INDEX]).ok();

    let (mut failures, ballast) = (0, home.join("ballast"));
    for (round, free_kibibytes) in
        [0, 4, 16, 64, 256, 1024, 2048, 4096, 16_000, 66_000, 72_000].into_iter().enumerate()
    {
        let mut file = File::create(&ballast).unwrap();
        while file.write_all(&[1; 4096]).is_ok() {}
        file.set_len(file.metadata().unwrap().len() - free_kibibytes * 1024).unwrap();
        repo.write("edited.py", format!("def v{round}(): pass\n"));
        let mut runs = vec![run(&["read", &format!("v{round}")])];
        if free_kibibytes == 0 {
            repo.write(
                "main.ts",
                fs::read_to_string(repo.path("main.ts")).unwrap() + "let more;\n",
            );
            runs.push(run(&["import-scip", INDEX]));
        }
        for failed in runs.into_iter().filter(|run| run.code != Some(0)) {
            let error = failed.failed();
            assert!(error.contains("space") && error.contains("KG_HOME"), "{error}");
            failures += 1;
        }
        file.set_len(0).unwrap();
        assert!(run(&["callers", "Disc.area"]).ok().contains("scip"), "with {free_kibibytes} KiB");
        assert_eq!(count_graphs(&home), 1);
    }
    assert!(failures > 3, "the disk was full only {failures} times");
    holder.wait().unwrap();
}
