//! The upper rungs and `replay`, with the real scip-go and gopls.

use std::fs;
use std::process::Command;

use crate::fixture::Fixture;

#[path = "../../cli/tests/installed.rs"]
mod installed;
use installed::is_installed;

const MODULE: &str = "module m\ngo 1.22\n";

/// The build leaves `off.go` out, so only the syntax rung sees its call.
const FILES: &[(&str, &str)] = &[
    ("go.mod", MODULE),
    ("a.go", "package m\nfunc one() {}\nfunc two() { one() }\n"),
    ("off.go", "//go:build off\n\npackage m\nfunc four() {}\nfunc three() { four() }\n"),
];
const ANSWERS: &str = "file a.go\ncall 3 14 one 3 a.go:2\nfile off.go\ncall 5 16 four 5 off.go:4\n";

#[test]
fn a_rung_is_scored_with_the_ladder_and_alone() {
    for (rung, program) in [("scip", "scip-go"), ("lsp", "gopls")] {
        if !is_installed(program) {
            continue;
        }
        let fixture = Fixture::new();
        fixture.project("tiny", "tuning", FILES, ANSWERS);
        fixture.script("gold-corpus/prepare", "true");
        for recipe in [
            "scripts/install-tools",
            ".ci/tools/package-lock.json",
            ".ci/tools/pom.xml",
            "languages/src/go/tools.rs",
            "languages/src/java/tools.rs",
            "languages/src/python/tools.rs",
            "languages/src/rust/tools.rs",
            "languages/src/script/tools.rs",
        ] {
            fixture.write(recipe, "");
        }
        fixture.edit("gold-corpus/scores.md", "score ", &format!("score --rung {rung} "));
        fixture.fails(&format!("score --rung {rung}"), 2, "has `upper_rungs`");
        fixture.edit(
            "gold-corpus/projects/tiny/project.toml",
            "exclude",
            "upper_rungs = true\nexclude",
        );

        fixture.ok(&format!("score --rung {rung} --update"));
        let page = fixture.read("gold-corpus/scores.md");
        assert!(page.contains("| tiny | 2 | 1.000 / 1.000 | 1.000 / 0.500 |"), "{page}");
        let scores = format!("gold-corpus/scores-{rung}.tsv");
        fixture.edit(&scores, "alone\t1\t1\t1\t2", "alone\t2\t2\t2\t2");
        fixture.fails(
            &format!("score --rung {rung} --check"),
            1,
            "recall of pairs, rung alone fell",
        );
    }
}

#[test]
fn an_update_of_named_projects_keeps_the_other_rows() {
    let fixture = Fixture::new();
    fixture.project("first", "tuning", FILES, ANSWERS);
    fixture.project("second", "tuning", FILES, ANSWERS);
    fixture.ok("score --update");
    let whole = fixture.read("gold-corpus/scores.tsv");
    fixture.ok("score second --update");
    assert_eq!(fixture.read("gold-corpus/scores.tsv"), whole);
}

#[test]
fn replay_counts_what_was_kept_and_fails_when_nothing_is() {
    if !is_installed("scip-go") {
        return;
    }
    let fixture = Fixture::new();
    let history = fixture.path("history");
    let commit = |text: &str| {
        fixture.write("history/a.go", &format!("package m\nfunc one(n int) {{}}\n{text}"));
        for step in ["init -q", "add .", "-c user.name=kg -c user.email= commit -qm edit"] {
            let mut git = Command::new("git");
            assert!(git.current_dir(&history).args(step.split(' ')).status().unwrap().success());
        }
    };
    fixture.write("history/go.mod", MODULE);
    fs::create_dir_all(fixture.path("gold-corpus/projects")).unwrap();
    commit("func two() { one(2) }\nfunc three() { one(3) }\n");
    commit("\nfunc three() { one(3) }\nfunc two() { one(22) }\n");
    let replay = |commits: u32| format!("replay {} --commits {commits}", history.display());

    let out = fixture.ok(&replay(1));
    let row: Vec<_> = out.lines().last().unwrap().split_whitespace().skip(2).collect();
    assert_eq!(row.join(" "), "2 1 (0.500) 1 (1.000) 0 0 (-) 0");
    assert_eq!(fs::read_dir(&history).unwrap().count(), 3, "the repository was written to");

    commit("func four() { one(4) }\n");
    fixture.fails(&replay(1), 1, "no evidence was left to compare");
    fixture.fails(&replay(20), 2, "only 2 commits come before HEAD");
}
