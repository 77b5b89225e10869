use std::fs;

use crate::fixture::Fixture;

const FILES: &[(&str, &str)] = &[("a.py", "def f(): ...\nf()\n"), ("dist/b.py", "")];
const ANSWERS: &str = "file a.py\ncall 2 1 f 0 a.py:1\n";
const RECIPE: &str = "gold-corpus/projects/tiny/project.toml";

#[test]
fn sources_that_differ_from_their_stamp_are_replaced() {
    let fixture = Fixture::new();
    fixture.project("tiny", "tuning", FILES, ANSWERS);
    fixture.write("cache/sources/tiny/stray.py", "");
    fixture.ok("download");
    assert!(!fixture.path("cache/sources/tiny/stray.py").exists());
    assert!(fixture.path("cache/sources/tiny/dist/b.py").exists());

    fixture.write("cache/sources/tiny/a.py", "edited");
    fixture.ok("download");
    assert_eq!(fixture.read("cache/sources/tiny/a.py"), FILES[0].1);

    fixture.edit(RECIPE, "exclude = []", "exclude = ['lib/dist/**']");
    fixture.edit(RECIPE, "into = ''", "into = 'lib'");
    fixture.ok("download");
    assert!(fixture.path("cache/sources/tiny/lib/a.py").exists());
    assert!(!fixture.path("cache/sources/tiny/lib/dist").exists());
}

#[test]
fn stamped_sources_need_no_archive_and_outlive_a_failed_download() {
    let fixture = Fixture::new();
    let archive = fixture.project("tiny", "tuning", FILES, ANSWERS);
    fixture.ok("download");
    fixture.write(&archive, "corrupt");
    fixture.ok("download");

    fixture.edit(RECIPE, "1.0.0", "2.0.0");
    fixture.fails("download", 2, "the registry is down");
    fixture.script("bin/npm", "echo tampered > tiny.tgz");
    fixture.fails("download", 2, "but project.toml pins");
    assert_eq!(fixture.read("cache/sources/tiny/a.py"), FILES[0].1);
}

#[test]
fn a_worktree_around_the_cache_hides_nothing() {
    let fixture = Fixture::new();
    fixture.project("tiny", "tuning", FILES, ANSWERS);
    fs::create_dir(fixture.path(".git")).unwrap();
    fixture.write(".gitignore", "*.py\n");
    fixture.write("cache/.ignore", "*.py\n");
    fixture.ok("score --update");
    assert!(fixture.read("gold-corpus/scores.tsv").contains("call sites\t1\t1\t1\t1\t"));
}

#[test]
fn bad_input_is_named() {
    let fixture = Fixture::new();
    fixture.project("tiny", "tuning", FILES, "file a.py\ncall 2 1 f\n");
    fixture.fails("score", 2, "answers.tsv; run `gold-corpus oracle tiny`: line 2");
    fixture.fails("score huge", 2, "no project `huge`; choose from tiny");
    fixture.fails("score --language go", 2, "no project fits");
    fixture.edit(RECIPE, "into = ''", "into = '../out'");
    fixture.fails("download", 2, "`../out` is not a path below the root");
}

#[test]
fn an_oracle_rewrites_or_checks_its_answers() {
    let fixture = Fixture::new();
    fixture.project("tiny", "tuning", FILES, ANSWERS);
    let (oracle, answers) =
        ("gold-corpus/oracles/python/run", "gold-corpus/projects/tiny/answers.tsv");
    fixture.script(oracle, r#"test -f "$2" && cd "$1" && printf 'file\t%s\n' dist/*"#);
    fixture.fails("oracle --check", 1, "the answers for tiny differ (+1 -2 lines)");
    fixture.ok("oracle");
    fixture.ok("oracle --check");

    fixture.script(oracle, "echo nonsense");
    fixture.fails("oracle", 2, "gave bad answers");
    fixture.script(oracle, r"printf 'file\thalf.py\n'; exit 3");
    fixture.fails("oracle", 2, "failed on tiny");
    assert_eq!(fixture.read(answers), "file\tdist/b.py\n");
}
