use std::fs::{self, File};
use std::sync::Mutex;

use kg_project::Progress;

use crate::fixture::{Fixture, functions, parsed};

#[test]
fn the_summary_counts_what_was_indexed_and_is_stored_with_the_snapshot() {
    let fixture = Fixture::new();
    fixture.write("broken.go", "package a\nfunc Ok() {}\nfunc (\n").write("blob.js", [0; 9]);
    let built = fixture.write("package.json", "{").refresh();
    assert_eq!(built.languages["python"].files, 2);
    assert_eq!((built.files(), built.symbols(), built.calls().internal), (4, 7, 1));
    assert_eq!(built.edges["CALLS"], 1);
    assert_eq!(built.skipped[0].path, "blob.js");
    assert_eq!(built.partly_parsed[0].path.as_str(), "broken.go");
    assert!(built.warnings[0].starts_with("package.json is not valid JSON"));

    let (_, mut stored) = fixture.open("root").refresh(&|_| {}).unwrap();
    assert!(built.rebuilt && !stored.rebuilt);
    (stored.rebuilt, stored.timings.load) = (true, built.timings.load);
    assert_eq!(stored, built);
}

#[test]
fn progress_names_each_step_and_counts_every_file() {
    use Progress::*;

    let fixture = Fixture::new();
    let steps = || {
        let steps = Mutex::new(Vec::new());
        fixture.project.refresh(&|step| steps.lock().unwrap().push(step)).unwrap();
        steps.into_inner().unwrap()
    };
    let mut cold = steps();
    assert!(cold.contains(&Extracting { done: 2, total: 2 }));
    cold.retain(|step| !matches!(step, Extracting { .. }));
    assert_eq!(cold, [Scanning, Linking, Loading]);
    assert_eq!(steps(), [Scanning]);
}

#[test]
fn only_unseen_content_is_parsed() {
    let fixture = Fixture::new();
    assert_eq!(parsed(&fixture.refresh()), ["cart.py", "tax.py"]);

    let edited = fixture.write("tax.py", "def duty(): return 1\n").refresh();
    assert_eq!((parsed(&edited), edited.cached()), (vec!["tax.py"], 1));

    let reverted = fixture.write("tax.py", "def rate(): return 1\n").refresh();
    assert_eq!((reverted.rebuilt, reverted.cached()), (true, 2));

    fs::rename(fixture.path("tax.py"), fixture.path("test_tax.py")).unwrap();
    let renamed = fixture.refresh();
    assert_eq!((renamed.rebuilt, renamed.cached(), renamed.edges["CALLS"]), (true, 2, 0));
}

#[test]
fn another_checkout_shares_the_facts_but_not_the_index() {
    let fixture = Fixture::new();
    fixture.refresh();
    fixture.write("../other/tax.py", "def rate(): return 1\n").write("../other/new.py", "a = 1");
    let (snapshot, summary) = fixture.open("other").refresh(&|_| {}).unwrap();
    assert_eq!((parsed(&summary), functions(&snapshot)), (vec!["new.py"], vec!["rate".into()]));
    assert!(!fixture.refresh().rebuilt);
}

#[test]
fn changes_that_cannot_alter_the_graph_rebuild_nothing() {
    let fixture = Fixture::new();
    fixture.write("go.mod", "module a").refresh();
    fixture.write("go.mod", "module a").write("tax.py", "\u{feff}def rate(): return 1\r\n");
    fixture.write("notes.txt", "").write(".gitignore", "out/").write("out/a.py", "");
    assert!(!fixture.refresh().rebuilt);
}

#[test]
fn an_edit_that_keeps_size_and_time_is_seen() {
    let fixture = Fixture::new();
    let time = fs::metadata(fixture.path("tax.py")).unwrap().modified().unwrap();
    for name in ["aaaa", "bbbb", "cccc"] {
        fixture.write("tax.py", format!("def {name}(): return 1\n"));
        File::options()
            .write(true)
            .open(fixture.path("tax.py"))
            .unwrap()
            .set_modified(time)
            .unwrap();
        assert_eq!(fixture.functions(), [name, "total"]);
    }
}

#[test]
fn a_manifest_that_the_walk_never_lists_is_watched_even_while_missing() {
    let fixture = Fixture::new();
    let first = fixture.write("tsconfig.json", r#"{"extends": "./.nuxt/base.json"}"#).refresh();
    assert_eq!(first.warnings.len(), 1);
    assert_eq!(fixture.write(".nuxt/base.json", "{}").refresh().warnings, [""; 0]);
    assert_eq!(fixture.write(".nuxt/base.json", "{{").refresh().warnings.len(), 1);
    assert!(!fixture.refresh().rebuilt);
    assert_eq!(fixture.write(".kgignore", "tsconfig.json").refresh().warnings, [""; 0]);
}

#[test]
fn the_last_index_comes_with_what_changed_since() {
    let fixture = Fixture::new();
    assert!(fixture.project.last().unwrap().is_none());
    fixture.write("same.py", "").refresh();
    assert_eq!(fixture.project.last().unwrap().unwrap().changed, [""; 0]);

    fs::remove_file(fixture.path("cart.py")).unwrap();
    fixture.write("tax.py", "").write("new.py", "").write("same.py", "").write("go.mod", "");
    let last = fixture.project.last().unwrap().unwrap();
    assert_eq!(last.changed, ["cart.py", "go.mod", "new.py", "tax.py"]);
    assert_eq!(functions(&last.snapshot), ["rate", "total"]);
}

#[test]
fn a_cache_inside_the_checkout_is_not_a_change() {
    let fixture = Fixture::new();
    let around_the_cache = fixture.open("");
    assert_eq!(around_the_cache.refresh(&|_| {}).unwrap().1.files(), 2);
    assert!(!around_the_cache.refresh(&|_| {}).unwrap().1.rebuilt);
}
