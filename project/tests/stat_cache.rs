//! A tree that has been left alone for a while is checked without being listed.

use std::fs;
use std::time::Duration;

use crate::fixture::{Fixture, files_below};

type Change = fn(&Fixture);

#[test]
fn every_kind_of_change_to_a_settled_tree_is_seen() {
    let changes: [(&str, Change); 9] = [
        ("same size and time", |it| {
            let time = fs::metadata(it.path("tax.py")).unwrap().modified().unwrap();
            let file = it.write("tax.py", "def duty(): return 1\n").path("tax.py");
            fs::File::options().write(true).open(file).unwrap().set_modified(time).unwrap();
        }),
        ("new in a folder without source", |it| _ = it.write("deep/bare/a.py", "")),
        ("deleted", |it| fs::remove_file(it.path("deep/kept.py")).unwrap()),
        ("folder renamed", |it| fs::rename(it.path("deep"), it.path("down")).unwrap()),
        ("ignore file edited", |it| _ = it.write("deep/.gitignore", "kept.py")),
        ("ignore file above the root", |it| _ = it.write("../.ignore", "kept.py")),
        ("git's excludes", |it| _ = it.write("../.git/info/exclude", "kept.py")),
        ("ignored manifest", |it| _ = it.write(".nuxt/base.json", "{ }")),
        ("missing manifest", |it| _ = it.write(".nuxt/more.json", "{}")),
    ];
    let fixtures = changes.map(|_| {
        let fixture = Fixture::new();
        fixture.write("deep/bare/notes.txt", "").write("deep/kept.py", "");
        fixture.write("deep/.gitignore", "none.py").write(".nuxt/base.json", "{}");
        fixture
            .write("tsconfig.json", r#"{"extends": ["./.nuxt/base.json", "./.nuxt/more.json"]}"#);
        fixture.write("../.git/HEAD", "ref: refs/heads/main\n").refresh();
        fixture
    });
    // Stamps are trusted only once they are three seconds old.
    std::thread::sleep(Duration::from_millis(3100));
    for ((name, change), fixture) in changes.into_iter().zip(fixtures) {
        assert!(!fixture.refresh().rebuilt && !fixture.refresh().rebuilt);
        let summary = fixture.write("../.git/HEAD", "ref: refs/heads/other\n").refresh();
        assert_eq!(summary.head.unwrap().branch.as_deref(), Some("other"));
        assert!(!summary.rebuilt);
        // The stat cache is the only entry that names a snapshot.
        let stores = files_below(fixture.project.index_folder());
        let store =
            fs::read(stores.iter().find(|it| it.ends_with("store.sqlite")).unwrap()).unwrap();
        let has_stat_cache = store.windows(9).any(|it| it == b"snapshot-");
        assert_eq!(has_stat_cache, kg_ingest::stamps_tell_entries(fixture.project.root()));
        change(&fixture);
        assert!(fixture.refresh().rebuilt, "{name}");
    }
}
