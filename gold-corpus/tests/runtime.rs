//! The recording here is written by hand, so that kg misses calls in known places.

use expect_test::expect;

use crate::fixture::Fixture;

const SHOP: &str = "\
class Base:
    def __init__(self): ...
    def total(self): ...
    @property
    def size(self): ...
class Cart(Base):
    def total(self): ...
def pay(base: Base, table):
    base.total()
    table[0].refund()
def refund(): ...
";

const TEST: &str = "\
from shop import Cart, pay
def test_pay():
    cart = Cart()
    pay(cart, cart.size)
";

/// Only the call of `refund` has no edge.
const ANSWERS: &str = "\
tests test_pay.py
tests test_other.py
test 0 test_pay
test 0 TestMore::test_one
test 1 test_other
file shop.py
function 8 pay 0-1 0-2
function 11 refund - -
call 9 10 total shop.py:7 named
call 10 14 refund shop.py:11 named
call 10 5 table shop.py:3 unnamed
file test_pay.py
function 2 test_pay 0 0
call 3 12 Cart shop.py:2 named
call 4 5 pay shop.py:8 named
call 4 20 size shop.py:5 named
";

const SCORES: &str = "gold-corpus/scores-runtime.tsv";

fn shop(split: &str) -> Fixture {
    let fixture = Fixture::new();
    fixture.project("shop", split, &[("shop.py", SHOP), ("test_pay.py", TEST)], ANSWERS);
    for file in ["project.toml", "answers.tsv"] {
        let text = fixture.read(&format!("gold-corpus/projects/shop/{file}"));
        fixture.write(&format!("gold-corpus/suites/shop/{file}"), &text);
    }
    fixture
}

/// Writes a server that selects `results` for every function, and returns its option.
fn selecting(fixture: &Fixture, results: serde_json::Value) -> String {
    let text = serde_json::json!({"results": results}).to_string();
    let reply = serde_json::json!({"id": 1, "result": {"content": [{"text": text}]}});
    let answer = format!("case $line in *'\"id\"'*) printf '%s\\n' '{reply}';; esac");
    fixture.script("bin/kg", &format!("while read -r line; do {answer}; done"));
    format!("--kg {}", fixture.path("bin/kg").display())
}

#[test]
fn calls_are_found_through_dispatch_constructors_and_properties() {
    expect![[r#"
        shop: 1 misses among the calls
         causes: unknown_receiver 1
         targets: refund 1
          shop.py:10 `table[0].▸refund()` ran refund at shop.py:11 [unknown_receiver]

        suite  kind  language  split   calls found  from tests   from source
        shop         python    tuning  0.800 (4/5)  1.000 (3/3)  0.500 (1/2)

        language  split   rule           witnessed edges
        python    tuning  import         1.000 (2/2)
        python    tuning  declared_type  1.000 (1/1)
        python    tuning  inferred_type  1.000 (1/1)
        python    tuning  constructor    1.000 (1/1)
    "#]]
    .assert_eq(&shop("tuning").ok("runtime --missed 5 --rules"));
}

#[test]
fn the_misses_of_a_held_out_suite_are_not_shown() {
    assert!(!shop("held-out").ok("runtime --missed 5").contains("refund"));
}

#[test]
fn selection_is_scored_by_file_and_by_test() {
    let fixture = shop("tuning");
    let tests = [serde_json::json!({"name": "TestMore"}), serde_json::json!({"name": "test_p"})];
    let results = serde_json::json!([{"file": "test_pay.py", "evidence": "name", "tests": tests, "whole_file": false}]);
    let out = fixture
        .ok(&format!("runtime --missed 5 --matching entered {}", selecting(&fixture, results)));
    expect![[r#"
        shop: 1 misses among the test files
         causes: others_selected 1
         targets: shop.py:8 pay 1
          shop.py:8 pay was entered by test_other.py [others_selected]

        shop: 1 misses among the tests
         causes: name 1
         targets: shop.py:8 pay 1
          shop.py:8 pay was entered by test_pay.py::test_pay [name]

        suite  kind  language  split   calls found  from tests   from source
        shop         python    tuning  0.800 (4/5)  1.000 (3/3)  0.500 (1/2)

        suite  kind  language  split   entering files selected  selected as sure  share of files selected  share of files needed
        shop         python    tuning  0.500 (1/2)              0.000 (0/2)       0.500 (1/2)              1.000 (2/2)

        suite  kind  language  split   entering tests selected  share of tests selected  share of tests needed
        shop         python    tuning  0.333 (1/3)              0.333 (1/3)              1.000 (3/3)

    "#]].assert_eq(&out);
}

#[test]
fn the_check_fails_when_recall_falls_or_the_selection_grows() {
    let fixture = shop("tuning");
    fixture.fails("runtime --check", 1, "is not in gold-corpus/scores-runtime.tsv");
    let file = |path| serde_json::json!({"file": path, "evidence": "edges", "tests": [], "whole_file": true});
    let kg = selecting(&fixture, serde_json::json!([file("test_pay.py")]));
    fixture.ok(&format!("runtime --update {kg}"));
    fixture.ok("runtime --update");
    fixture.ok(&format!("runtime --check {kg}"));

    selecting(&fixture, serde_json::json!([file("test_pay.py"), file("test_other.py")]));
    fixture.fails(&format!("runtime --check {kg}"), 1, "`share of files selected` went from 0.500");
    fixture.edit(SCORES, "calls found\t4", "calls found\t5");
    fixture.fails("runtime --check", 1, "`calls found` went from 1.000 (5/5) to 0.800 (4/5)");
}

#[test]
fn a_bad_recording_does_not_replace_the_answers() {
    let fixture = shop("tuning");
    let (recorder, answers) =
        ("gold-corpus/oracles/python-runtime/run", "gold-corpus/suites/shop/answers.tsv");
    fixture.script(recorder, r"printf 'tests\ta.py\nfile\tb.py\nfunction\t1\tf\t0-9\t-\n'");
    fixture.fails("runtime --record", 2, "the range 0-9 goes beyond the 1 that are listed");
    assert_eq!(fixture.read(answers), ANSWERS.replace(' ', "\t"));

    fixture.script(recorder, r"printf 'tests\ta.py\n'");
    fixture.ok("runtime --record");
    assert_eq!(fixture.read(answers), "tests\ta.py\n");
}

#[test]
fn the_confidence_of_following_arguments_comes_from_the_held_out_suites() {
    let classes = "class Cat:\n    def speak(self): ...\nclass Dog:\n    def speak(self): ...\n";
    let source =
        format!("{classes}def greet(pet):\n{}greet(Cat())\n", "    pet.speak()\n".repeat(20));
    // At the last two sites, the method of another class ran.
    let call =
        |line| format!("call {line} 9 speak pets.py:{} named\n", if line < 24 { 2 } else { 4 });
    let answers = format!("tests test.py\nfile pets.py\n{}", String::from_iter((6..26).map(call)));
    for (split, rows) in
        [("held-out", &["python\tcalls\targument_type\t18\t20\t0.69"][..]), ("tuning", &[])]
    {
        let fixture = Fixture::new();
        fixture.project("pets", split, &[("pets.py", &source)], &answers);
        for file in ["project.toml", "answers.tsv"] {
            let text = fixture.read(&format!("gold-corpus/projects/pets/{file}"));
            fixture.write(&format!("gold-corpus/suites/pets/{file}"), &text);
        }
        fixture.project("pets", "held-out", &[("pets.py", &source)], "file pets.py\n");
        let table = fixture.ok("confidence");
        assert_eq!(Vec::from_iter(table.lines().filter(|it| !it.starts_with('#'))), rows);
    }
}

#[test]
fn a_test_that_is_a_closure_is_matched_by_its_line() {
    let test = "describe('Cart', () => {\n  it('adds', () => {});\n  it('pays', () => {});\n});\n";
    let answers =
        "tests cart.test.js\ntest 0 adds 2\ntest 0 pays 3\nfile cart.js\nfunction 1 add 0 0-1\n";
    let fixture = Fixture::new();
    let files = [("cart.js", "export function add() {}\n"), ("cart.test.js", test)];
    fixture.project("cart", "tuning", &files, answers);
    for file in ["project.toml", "answers.tsv"] {
        let text = fixture.read(&format!("gold-corpus/projects/cart/{file}"));
        fixture.write(&format!("gold-corpus/suites/cart/{file}"), &text);
    }
    let tests = [serde_json::json!({"name": "<describe Cart>.<it adds>"})];
    let file = serde_json::json!({
        "file": "cart.test.js", "evidence": "edges", "tests": tests, "whole_file": false,
    });
    let server = selecting(&fixture, serde_json::json!([file]));
    let out = fixture.ok(&format!("runtime --missed 5 {server}"));
    assert!(out.contains("cart.test.js::<describe Cart>.<it pays>"), "{out}");
    assert!(!out.contains("<it adds>"), "{out}");
}
