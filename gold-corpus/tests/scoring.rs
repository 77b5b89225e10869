//! The answers here contradict the source on purpose, so that kg is wrong in known places.

use expect_test::expect;

use crate::fixture::Fixture;

const LIBRARY: &str = "\
def one(): ...
def two(): ...
def three(): ...
class Base:
    def rare_name(self): ...
class Other: ...
";

const MAIN: &str = "\
from lib import Base, one, three, two
def first(x):
    one()
    one()
    two()
    three()
    x.rare_name()
def second():
    one(); two()
    two()
    three()
class Child(Base): ...
class Orphan(Base): ...
";

/// Lines 3 and 4 are one right pair. Line 5 is wrong, 6 is external and so wrong, and 7 is only
/// guessed. Line 9 has an unjudged call and a right one to a callee with two declarations. Line 10
/// is wrong as a site, but its pair is true. Line 11 is not listed.
const ANSWERS: &str = "\
file lib.py
file main.py
call 3 5 one 2 lib.py:1
call 4 5 one 2 lib.py:1
call 5 5 two 2 lib.py:6
call 6 5 three 2 external
call 7 7 rare_name 2 lib.py:5
call 9 5 one 8 unjudged:local
call 9 12 two 8 lib.py:2|lib.py:3
call 10 5 two 8 external
extends 12 Child lib.py:4
extends 13 Orphan lib.py:6
implements 12 Child lib.py:6
import lib.py
import gone.py
";

const FILES: &[(&str, &str)] =
    &[("lib.py", LIBRARY), ("main.py", MAIN), ("unanalysed.py", "from lib import one\none()\n")];
const SCORES: &str = "gold-corpus/scores.tsv";
const CONFIDENCE: &str = "resolvers/src/syntax/confidence.tsv";

fn tiny(split: &str) -> Fixture {
    let fixture = Fixture::new();
    fixture.project("tiny", split, FILES, ANSWERS);
    fixture
}

#[test]
fn right_wrong_and_missed_edges_are_counted() {
    let fixture = tiny("tuning");
    fixture.ok("score --update");
    let counts = |measure: &str| {
        let table = fixture.read(SCORES);
        let row = table.lines().find(|row| row.contains(&format!("\t{measure}\t"))).unwrap();
        row.split('\t').skip(4).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(counts("call sites"), "3 6 3 5 0.500 0.600");
    assert_eq!(counts("call pairs"), "2 4 2 4 0.500 0.500");
    assert_eq!(counts("extends"), "1 2 1 2 0.500 0.500");
    assert_eq!(counts("implements"), "0 0 0 1 - 0.000");
    assert_eq!(counts("imports"), "1 1 1 2 1.000 0.500");
    expect![[r#"
        Before.
        <!-- scores: written by `gold-corpus score --update` -->

        By language:

        | language | split | projects | true pairs | call pairs | call sites | extends | implements | imports |
        |---|---|---|--:|---|---|---|---|---|
        | python | tuning | tiny | 4 | 0.500 / 0.500 | 0.500 / 0.600 | 0.500 / 0.500 | - / 0.000 | 1.000 / 0.500 |

        By project:

        | language | split | project | true pairs | call pairs | call sites | extends | implements | imports |
        |---|---|---|--:|---|---|---|---|---|
        | python | tuning | tiny | 4 | 0.500 / 0.500 | 0.500 / 0.600 | 0.500 / 0.500 | - / 0.000 | 1.000 / 0.500 |

        <!-- end of scores -->
        After.
    "#]].assert_eq(&fixture.read("gold-corpus/scores.md"));
}

#[test]
fn a_callee_with_several_declarations_counts_once() {
    let fixture = Fixture::new();
    let answers = "file main.py\ncall 9 5 one 8 lib.py:1|lib.py:2\ncall 9 12 two 8 lib.py:2|lib.py:1\n\
                   call 11 5 three 8 lib.py:1|lib.py:2|lib.py:6\n";
    fixture.project("tiny", "tuning", FILES, answers);
    fixture.ok("score --update");
    assert!(fixture.read(SCORES).contains("call pairs\t1\t2\t1\t1\t"));
}

#[test]
fn a_go_file_of_another_build_is_no_wrong_import() {
    let fixture = Fixture::new();
    let files = [
        ("go.mod", "module m\n"),
        ("main.go", "package main\nimport _ \"m/lib\"\n"),
        ("lib/listed.go", "package lib\n"),
        ("lib/denied.go", "package lib\n"),
        ("lib/lib_windows.go", "package lib\n"),
    ];
    let answers = "file lib/denied.go\nfile lib/listed.go\nfile main.go\nimport lib/listed.go\n";
    fixture.project("tiny", "tuning", &files, answers);
    fixture.ok("score --update");
    assert!(fixture.read(SCORES).contains("imports\t1\t2\t1\t1\t"));
}

#[test]
fn rules_and_examples_say_what_went_wrong() {
    let out = tiny("tuning").ok("score --unjudged --rules --wrong 2 --missed 5 --unlisted 5");
    // The overview ends in times.
    let (overview, rest) = out.split_once("\n\n").unwrap();
    let row: Vec<_> = overview.lines().nth(1).unwrap().split_whitespace().take(10).collect();
    assert_eq!(row.join(" "), "tiny tuning .500/.500 .500/.600 .500/.500 -/.000 1.000/.500 4 1 1");
    expect![[r#"
        unjudged  local
        tiny      1

        language  split   edge     rule        right  judged  sites       pairs
        python    tuning  calls    import      3      6       .500/.600   .500/.500
        python    tuning  calls    name_guess  1      1       1.000/.200  1.000/.250
        python    tuning  extends  hierarchy   1      2       .500/.500   .500/.500
        python    tuning  imports  import      1      1       1.000/.500  1.000/.500

        tiny: 3 wrong calls
         causes: import 3
         targets: Other 1, three 1, two 1
          main.py:5 `▸two()` want lib.py:6 got lib.py:2 [import]
          main.py:6 `▸three()` want none got lib.py:3 [import]

        tiny: 2 missed calls
         causes: unknown_receiver 1, wrong:import 1
          main.py:5 `▸two()` want lib.py:6 got lib.py:2 [wrong:import]
          main.py:7 `x.▸rare_name()` want lib.py:5 [unknown_receiver]

        tiny: 1 wrong extends
         causes: hierarchy 1
          main.py:13 `class Orphan(Base): ...` want none got lib.py:4 [hierarchy]

        tiny: 1 missed extends
         causes: no_edge 1
          main.py:13 `class Orphan(Base): ...` want lib.py:6 [no_edge]

        tiny: 1 missed implements
         causes: no_edge 1
          main.py:12 `class Child(Base): ...` want lib.py:6 [no_edge]

        tiny: 1 missed imports
         causes: no_edge+no_symbol 1
          main.py want gone.py [no_edge+no_symbol]

        tiny: 1 unlisted calls
         causes: import 1
          main.py:11 `▸three()` want none got lib.py:3 [import]
    "#]]
    .assert_eq(rest);
}

#[test]
fn a_held_out_project_shows_no_example() {
    let out = tiny("held-out").ok("score --wrong 9 --missed 9 --unlisted 9");
    assert_eq!(out.lines().count(), 2, "{out}");
}

#[test]
fn the_check_fails_on_any_drop_and_on_stale_files() {
    let fixture = tiny("held-out");
    let answers = "gold-corpus/projects/tiny/answers.tsv";
    fixture.fails("score --check", 1, "scores.tsv is missing");
    fixture.ok("score --update");
    fixture.fails("score --check", 1, "confidence.tsv is out of date");
    fixture.ok("confidence");
    fixture.ok("score --check");

    fixture.edit(answers, "Orphan\tlib.py:6", "Orphan\tlib.py:4");
    fixture.ok("score --check");
    fixture.ok("score --update");
    fixture.edit(answers, "Orphan\tlib.py:4", "Orphan\tlib.py:6");
    fixture.fails("score --check", 1, "precision of extends fell from 1.000 (2/2) to 0.500 (1/2)");
    fixture.fails("score --check", 1, "recall of extends fell");

    fixture.ok("score --update");
    fixture.edit("gold-corpus/scores.md", "0.600", "0.990");
    fixture.fails("score --check", 1, "gold-corpus/scores.md does not match");

    fixture.project("new", "tuning", FILES, ANSWERS);
    std::fs::remove_dir_all(fixture.path("gold-corpus/projects/tiny")).unwrap();
    fixture.fails("score --check", 1, "tiny is in gold-corpus/scores.tsv, but not in the corpus");
    fixture.fails("score --check", 1, "new is not in gold-corpus/scores.tsv");
}

#[test]
fn confidence_comes_from_held_out_edges_however_weak() {
    let source = format!(
        "class A:\n    def rare_name(self): ...\ndef f(x):\n{}    f(x)\n",
        "    x.rare_name()\n".repeat(10)
    );
    let right: String = (4..13).map(|line| format!("call {line} 7 rare_name 3 a.py:2\n")).collect();
    let answers =
        format!("file a.py\n{right}call 13 7 rare_name 3 external\ncall 14 5 f 3 a.py:3\n");
    let fixture = Fixture::new();
    fixture.project("seen", "tuning", &[("a.py", &source)], &answers);
    fixture.project("unseen", "held-out", &[("a.py", &source)], &answers);
    fixture.ok("confidence");
    let table = fixture.read(CONFIDENCE);
    let rows: Vec<_> = table.lines().filter(|row| !row.starts_with('#')).collect();
    assert_eq!(rows, ["python\tcalls\tname_guess\t9\t10\t0.59"]);
}
