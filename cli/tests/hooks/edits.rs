//! What is said after an edit, and what is not.

use expect_test::expect;

use super::{SHOP, edit, event, indexed, prompted, replace};
use crate::repo::Repo;

const LAYERS: &str = "
=== kg.toml
[[check.forbid]]
name = 'no ui below'
from = ['core']
to = ['ui']
=== ui/page.py
def show(): ...
=== core/old.py
from ui.page import show
=== core/new.py
A = 1
";

/// Makes each replacement in `file` and takes it back, and lists what was said of it.
fn tried(repo: &Repo, file: &str, replacements: &[(&str, &str)]) -> String {
    let (original, mut said) = (repo.read(file), String::new());
    for (old, new) in replacements {
        let message = edit(repo, file, old, new);
        said += &format!("{new:?}:{}\n", message.split_once(':').map_or(" silent", |it| it.1));
        repo.write(file, &original);
        assert_eq!(event(repo, "UserPromptSubmit"), "");
    }
    said
}

#[test]
fn a_broken_use_is_told_once_and_mending_it_is_silent() {
    let repo = prompted(SHOP);
    assert_eq!(edit(&repo, "tax.py", "return 2", "return 3"), "");
    expect![[r#"
        kg found new problems after this edit:
        - `rate` is gone from tax.py, but is still used at cart.py:1, cart.py:4"#]]
    .assert_eq(&edit(&repo, "tax.py", "def rate", "def vat"));
    assert_eq!(event(&repo, "PostToolUse"), "");
    assert_eq!(edit(&repo, "cart.py", "import rate", "import vat as rate"), "");
    assert!(edit(&repo, "tax.py", "def vat", "def duty").contains("`vat` is gone"));
}

#[test]
fn without_a_prompt_the_edit_is_compared_with_head_or_else_with_the_index() {
    let repo = indexed(SHOP);
    replace(&repo, "tax.py", "def rate", "def vat");
    repo.ok(&["index"]);
    assert!(event(&repo, "PostToolUse").contains("cart.py:4"));

    let without_git = Repo::new(SHOP);
    without_git.ok(&["index"]);
    assert!(edit(&without_git, "tax.py", "def rate", "def vat").contains("cart.py:4"));
}

#[test]
fn what_the_user_broke_before_the_prompt_is_not_told() {
    let repo = indexed(SHOP);
    replace(&repo, "tax.py", "def rate", "def vat");
    event(&repo, "UserPromptSubmit");
    assert_eq!(edit(&repo, "tax.py", "return 2", "return 3"), "");
}

#[test]
fn a_file_with_a_new_syntax_error_is_judged_once_it_parses() {
    let repo = prompted(SHOP);
    assert_eq!(edit(&repo, "tax.py", "def rate(country):", "def (((:"), "");
    assert!(edit(&repo, "tax.py", "def (((:", "def vat(country):").contains("`rate` is gone"));
}

#[test]
fn a_removed_file_breaks_its_importers() {
    let repo = prompted(&format!("{SHOP}=== main.py\nimport tax"));
    repo.remove("tax.py");
    expect![[r#"
        kg found new problems after this edit:
        - tax.py is gone, but is still used at cart.py:1, cart.py:4, main.py:1"#]]
    .assert_eq(&event(&repo, "PostToolUse"));
}

#[test]
fn a_removed_copy_of_an_outside_module_breaks_nothing() {
    let repo =
        prompted("=== json.py\ndef loads(a): ...\n=== a.py\nfrom json import loads\nloads('')");
    repo.remove("json.py");
    assert_eq!(event(&repo, "PostToolUse"), "");
}

#[test]
fn a_removed_file_is_missed_in_each_language() {
    let repo = prompted(
        "=== tax/Tax.java\npackage tax;\npublic class Tax {}
=== cart/Cart.java\npackage cart;\nimport tax.Tax;\nclass Cart { Tax tax; }
=== tax.ts\nexport const RATE = 1
=== cart.ts\nimport './tax'
=== Cargo.toml\n[package]\nname = 'shop'
=== src/lib.rs\nmod tax;
=== src/tax.rs\npub struct Rate;",
    );
    repo.remove("tax/Tax.java").remove("tax.ts").remove("src/tax.rs");
    expect![[r#"
        kg found new problems after this edit:
        - src/tax.rs is gone, but is still used at src/lib.rs:1
        - tax.ts is gone, but is still used at cart.ts:1
        - tax/Tax.java is gone, but is still used at cart/Cart.java:2, cart/Cart.java:3"#]]
    .assert_eq(&event(&repo, "PostToolUse"));
}

#[test]
fn a_function_that_the_platform_may_have_too_is_not_missed() {
    let repo = prompted(
        "=== a.js\nfunction btoa(a) {}\nbtoa(1)
=== a.go\npackage a\nfunc min(a, b int) int { return a }\nvar A any = min(1, 2)\ntype any = interface{}",
    );
    assert_eq!(edit(&repo, "a.js", "function btoa(a) {}", ""), "");
    assert_eq!(edit(&repo, "a.go", "func min(a, b int) int { return a }", ""), "");
    assert_eq!(edit(&repo, "a.go", "type any = interface{}", ""), "");
    edit(&repo, "a.js", "btoa(1)", "function own(a) {}\nown(1)");
    assert!(edit(&repo, "a.js", "function own", "function mine").contains("`own` is gone"));
}

#[test]
fn python_names_that_still_mean_something_are_not_broken() {
    let repo = prompted(
        "=== lib.py
from collections import UserDict
from deep import helper
def floor(x): ...
def sorted(x): ...
def local(): ...
class Base:
    def run(self): ...
class Job(Base):
    def run(self): return 1
    def stop(self): ...
class Table(UserDict):
    def get(self, key): ...
def own():
    sorted([])
    local()
=== deep.py
def helper(): ...
=== use.py
from lib import floor, helper, Job, Table
floor(1)
helper()
Job().run()
Job().stop()
Table().get(1)",
    );
    expect![[r##"
        "from math import floor": silent
        "# the built-in sorted": silent
        "# the run of Base": silent
        "'the get of UserDict'": silent
        "def halt":
        - `Job.stop` is gone from lib.py, but is still used at use.py:5
        "def near":
        - `local` is gone from lib.py, but is still used at lib.py:15
        "class Task":
        - `Job` is gone from lib.py, but is still used at use.py:1, use.py:4, use.py:5
        "# no helper":
        - `helper` of deep.py is no longer imported or exported, but is still used at use.py:1, use.py:3
    "##]].assert_eq(&tried(
        &repo,
        "lib.py",
        &[
            ("def floor(x): ...", "from math import floor"),
            ("def sorted(x): ...", "# the built-in sorted"),
            ("def run(self): return 1", "# the run of Base"),
            ("def get(self, key): ...", "'the get of UserDict'"),
            ("def stop", "def halt"),
            ("def local", "def near"),
            ("class Job", "class Task"),
            ("from deep import helper", "# no helper"),
        ],
    ));
}

#[test]
fn a_module_may_supply_a_name_that_it_still_spells() {
    let repo =
        prompted(&SHOP.replace("def rate", "def __getattr__(name): return OLD[name]\ndef rate"));
    assert_eq!(edit(&repo, "tax.py", "def rate", "OLD = {'rate': vat}\ndef vat"), "");
    edit(&repo, "tax.py", "OLD = {'rate': vat}\ndef vat", "def rate");
    assert!(edit(&repo, "tax.py", "def rate", "def vat").contains("`rate` is gone"));
}

#[test]
fn python_arguments_are_counted_and_their_keywords_compared() {
    let repo = prompted(
        "=== lib.py
def pay(a, b=1): ...
class Cart:
    def __init__(self, n): ...
    def add(self, x, y=1): ...
=== use.py
from lib import pay, Cart
pay(1)
pay(1, b=2)
pay(*[1, 2])
pay(**{'a': 1})
Cart(1).add(1, 2)
Cart.add(Cart(2), 1)",
    );
    expect![[r#"
        "a, b=1, c=2": silent
        "a, **rest": silent
        "a, b":
        - `def pay(a, b)` in lib.py no longer fits the arguments at use.py:2
        "a, c=1":
        - `def pay(a, c=1)` in lib.py no longer fits the arguments at use.py:3
        "*, a, b=1":
        - `def pay(*, a, b=1)` in lib.py no longer fits the arguments at use.py:2, use.py:3
        "@inject\ndef pay(db, a, b=1)": silent
        "self, n, m":
        - `def __init__(self, n, m)` in lib.py no longer fits the arguments at use.py:6, use.py:7
        "x":
        - `def add(self, x)` in lib.py no longer fits the arguments at use.py:6
        "x, y": silent
    "#]]
    .assert_eq(&tried(
        &repo,
        "lib.py",
        &[
            ("a, b=1", "a, b=1, c=2"),
            ("a, b=1", "a, **rest"),
            ("a, b=1", "a, b"),
            ("a, b=1", "a, c=1"),
            ("a, b=1", "*, a, b=1"),
            ("def pay(a, b=1)", "@inject\ndef pay(db, a, b=1)"),
            ("self, n", "self, n, m"),
            ("x, y=1", "x"),
            ("x, y=1", "x, y"),
        ],
    ));
}

#[test]
fn each_language_is_held_to_its_own_rules() {
    let repo = prompted(
        "=== a.js
export function pay(a) {}
=== b.js
import { pay } from './a.js'
pay(1)
=== c.ts
export function pay(a: number) {}
=== d.ts
import { pay } from './c'
pay(1)
=== go.mod
module shop
=== tax/tax.go
package tax
func Rate(a int) int { return a }
func half(a int) int { return a }
func Half() int { return half(1) }
=== main.go
package main
import \"shop/tax\"
func main() { tax.Rate(1) }
=== Cargo.toml
[package]
name = 'shop'
=== src/lib.rs
mod tax;
pub fn total(rate: tax::Rate) { rate.of(1); }
=== src/tax.rs
pub struct Rate;
impl Rate {
    pub fn of(&self, a: u8) {}
}
=== Tax.java
class Tax {
    static void rate(int a) {}
    static void rate() {}
}
=== Cart.java
class Cart { void total() { Tax.rate(1); } }
=== tax.hpp
int rate(int a);
=== tax.cpp
#include \"tax.hpp\"
int rate(int a) { return a; }
=== cart.cpp
#include \"tax.hpp\"
int total() { return rate(1); }
=== tax.php
<?php function rate($a) {}
=== cart.php
<?php rate(1);",
    );
    let changes: [(_, &[_]); 6] = [
        ("a.js", &[("(a)", "(a, b)"), ("pay", "charge")]),
        (
            "c.ts",
            &[
                ("a: number", "a: number, b?: number"),
                ("a: number", ""),
                ("export ", "export {}; "),
            ],
        ),
        ("tax/tax.go", &[("Rate(a", "Rate(a, b"), ("Rate", "Vat"), ("func half", "func part")]),
        ("src/tax.rs", &[("a: u8", "a: u8, b: u8"), ("fn of", "fn on")]),
        ("Tax.java", &[("int a", "int... a"), ("int a", "int a, int b"), ("rate", "vat")]),
        ("tax.php", &[("$a", ""), ("$a", "$a, $b")]),
    ];
    let said = changes.map(|(file, changes)| format!("{file}\n{}", tried(&repo, file, changes)));
    expect![[r#"
        a.js
        "(a, b)": silent
        "charge":
        - `pay` is gone from a.js, but is still used at b.js:1, b.js:2
        c.ts
        "a: number, b?: number": silent
        "":
        - `function pay()` in c.ts no longer fits the arguments at d.ts:2
        "export {}; ":
        - `pay` of c.ts is no longer imported or exported, but is still used at d.ts:1, d.ts:2
        tax/tax.go
        "Rate(a, b":
        - `func Rate(a, b int) int` in tax/tax.go no longer fits the arguments at main.go:3
        "Vat":
        - `Rate` is gone from tax/tax.go, but is still used at main.go:3
        "func part":
        - `half` is gone from tax/tax.go, but is still used at tax/tax.go:4
        src/tax.rs
        "a: u8, b: u8":
        - `pub fn of(&self, a: u8, b: u8)` in src/tax.rs no longer fits the arguments at src/lib.rs:2
        "fn on":
        - `Rate.of` is gone from src/tax.rs, but is still used at src/lib.rs:2
        Tax.java
        "int... a": silent
        "int a, int b":
        - `static void rate(int a, int b)` in Tax.java no longer fits the arguments at Cart.java:1
        "vat":
        - `Tax.rate` is gone from Tax.java, but is still used at Cart.java:1
        tax.php
        "": silent
        "$a, $b":
        - `function rate($a, $b)` in tax.php no longer fits the arguments at cart.php:1
    "#]].assert_eq(&said.concat());

    replace(&repo, "tax.hpp", "int a", "int a, int b = 0");
    assert_eq!(edit(&repo, "tax.cpp", "int a", "int a, int b"), "");
}

#[test]
fn only_a_cycle_that_was_not_there_is_told() {
    let repo = prompted("=== a.py\nimport b\n=== b.py\nimport c\n=== c.py\nC = 1\n=== d.py\nD = 1");
    assert_eq!(edit(&repo, "c.py", "C = 1", "C = 1\ndef late():\n    import a"), "");
    expect![[r#"
        kg found new problems after this edit:
        - a new import cycle, in which each file imports the next: c.py:1, a.py:1, b.py:1"#]]
    .assert_eq(&edit(&repo, "c.py", "C = 1", "import a"));
    assert_eq!(edit(&repo, "a.py", "import b", "import b, c, d"), "");
    assert!(edit(&repo, "d.py", "D = 1", "import c").contains("d.py:1, c.py:1, a.py:1"));
}

#[test]
fn only_a_new_violation_that_the_baseline_lacks_is_told() {
    for repo in [prompted(LAYERS), indexed(LAYERS)] {
        let told = edit(&repo, "core/new.py", "A = 1", "import ui.page");
        expect![[r#"
            kg found new problems after this edit:
            - the rule `no ui below` is broken at core/new.py:1: imports ui/page.py"#]]
        .assert_eq(&told);
        assert_eq!(edit(&repo, "core/new.py", "import", "\nimport"), "");

        repo.ok(&["check", "--update-baseline"]);
        assert_eq!(edit(&repo, "core/new.py", "import ui.page", "A = 1"), "");
        assert_eq!(edit(&repo, "core/new.py", "A = 1", "import ui.page"), "");
    }
}

#[test]
fn a_cycle_that_breaks_a_rule_is_told_as_that() {
    let repo = prompted(&format!("{SHOP}=== kg.toml\n[[check.no_cycles]]"));
    expect![[r#"
        kg found new problems after this edit:
        - the rule `no cycles among files` is broken at cart.py:1: cart.py -> tax.py -> cart.py"#]]
    .assert_eq(&edit(&repo, "tax.py", "def rate", "import cart\ndef rate"));
}

#[test]
fn many_findings_are_cut_and_counted() {
    let each = |line: &str| String::from_iter((0..200).map(|n| line.replace('N', &n.to_string())));
    let (declared, used) = (each("def old_N(): ...\n"), each("lib.old_N(); lib.old_0()\n"));
    let repo = prompted(&format!("=== lib.py\n{declared}=== use.py\nimport lib\n{used}"));
    let told = edit(&repo, "lib.py", "old_", "new_");
    assert!(kg_reply::estimate_tokens(&told) <= 400, "{told}");
    assert!(told.contains("use.py:7 and 194 more\n"), "{told}");
    assert!(told.ends_with("more broken names; `kg changes` lists them"), "{told}");
}
