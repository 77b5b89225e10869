//! From SCIP's symbols to the graph's, with the faults that real indexers have.

use expect_test::{Expect, expect};
use scip::types::{Relationship, SymbolInformation};

use super::CALLS;
use super::writer::{imported, index_of, occurrences, spelled};
use crate::check::link;

#[track_caller]
fn check(project: &str, rows: &str, expected: Expect) {
    let project = link(project);
    expected.assert_eq(&imported(&project, &[&index_of(&project, rows)], CALLS));
}

#[test]
fn a_local_symbol_belongs_to_its_document() {
    check(
        "\n=== a.py\ndef f():\n  def inner(): ...\n  inner()\n=== b.py\ndef g(inner):\n  inner()",
        "def f(). a.py: ▸f(\ndef local:0 a.py: def ▸inner\nuse local:0 a.py: ...\\n  ▸inner
         def local:0 b.py: (▸inner\nuse local:0 b.py: ▸inner()",
        expect![[r#"
            f -> a.py::f.inner (scip scope 0.98)
            g -> ?inner
        "#]],
    );
}

#[test]
fn an_import_binding_leads_to_the_function_behind_it() {
    check(
        "\n=== a.js\nfunction run() {}\nmodule.exports = { run };\n=== b.js\nconst { run } = require('#built');\nrun();",
        "def run(). a.js: ▸run(\ndef run0: a.js: ▸run }\nuse run(). a.js: ▸run }
         def local:0 b.js: ▸run }\nuse run0: b.js: ▸run }\nuse local:0 b.js: ▸run(",
        expect![[r#"
            <module> -> a.js::run (scip compiler 0.98)
        "#]],
    );
    check(
        "\n=== a.py\ndef run(): ...\n=== b.py\nfrom a import run\nrun()",
        "def a/run(). a.py: ▸run\nuse local:0 b.py: import ▸run\nuse local:0 b.py: ▸run(",
        expect![[r#"
            <module> -> a.py::run (scip import 0.98)
        "#]],
    );
}

#[test]
fn a_renamed_import_and_an_overload_signature_fit() {
    check(
        "\n=== a.ts\nexport function run(a: 1): void;\nexport function run(a: 2): void;\nexport function run(a) {}
=== b.ts\nimport { run as go } from './a';\ngo(2);",
        "def run(). a.ts: ▸run(a: 2\nuse run(). b.ts: ▸go(",
        expect![[r#"
            <module> -> a.ts::run (scip import 0.98)
        "#]],
    );
}

#[test]
fn only_another_packages_symbol_is_external() {
    check(
        "\n=== package.json\n{\"name\": \"@shop/core\"}\n=== a.ts\nclass A { one() {} two() {} three() {} }
function f(x) { x.one(); x.two(); x.three(); }",
        "def A# a.ts: ▸A\nuse lib:Map#one(). a.ts: x.▸one\nuse Generated#two(). a.ts: x.▸two
         use @shop/core:dist/A#three(). a.ts: x.▸three",
        expect![[r#"
            f -> ?two
            f -> a.ts::A.two (syntax name_guess)
            f -> ?three
            f -> a.ts::A.three (syntax name_guess)
            NoDefinition 2 at a.ts:2
        "#]],
    );
}

#[test]
fn namesakes_with_one_symbol_are_told_apart_or_left_alone() {
    check(
        "\n=== a.py\ndef f():\n  def go(): ...\n  go()\ndef g():\n  def go(): pass\n=== b.py\ndef go(): ...\n=== c.py\ndef h(x): x.go()",
        "def go(). a.py: ▸go(): ...\ndef go(). a.py: ▸go(): pass\nuse go(). a.py: ▸go()\\n
         def go(). b.py: ▸go\nuse go(). c.py: ▸go",
        expect![[r#"
            f -> a.py::f.go (scip scope 0.98)
            h -> ?go
            SeveralDefinitions 1 at c.py:1
        "#]],
    );
}

#[test]
fn one_index_may_define_what_another_uses() {
    let project = link("\n=== a/a.py\ndef go(): ...\n=== b/b.py\ndef f(x): x.go()");
    let indexes =
        ["def one:a/go(). a/a.py: ▸go", "def two:b/f(). b/b.py: ▸f(\nuse one:a/go(). b/b.py: ▸go"];
    let [one, two] = indexes.map(|rows| index_of(&project, rows));
    assert_eq!(imported(&project, &[&two, &one], CALLS), "f -> a/a.py::go (scip compiler 0.98)\n");
}

#[test]
fn scip_pythons_spellings_of_one_symbol_meet_and_a_builtin_refutes_no_namesake() {
    let project = link(
        "\n=== a.py\nclass A:\n  def go(self): ...\ndef open(): ...\ndef f(x): x.go(); open()",
    );
    let mut index =
        index_of(&project, "def _ a.py: def ▸go\nuse _ a.py: x.▸go\nuse _ a.py: ; ▸open");
    let spellings =
        [". 1 `src.a`/A#go().", "installed 2 a/A#go().", "python-stdlib 3 builtins/open()."];
    for (occurrence, symbol) in occurrences(&mut index).zip(spellings) {
        occurrence.symbol = format!("scip-python python {symbol}");
    }
    expect![[r#"
        f -> a.py::A.go (scip compiler 0.98)
        f -> a.py::open (syntax scope)
        NotInIndex 1 at a.py:4
    "#]]
    .assert_eq(&imported(&project, &[&index], CALLS));
}

#[test]
fn a_definition_on_the_namesake_in_its_own_type_is_found() {
    let project = link("\n=== A.java\nclass A {\n  Box<URI> URI;\n  Object f() { return URI; }\n}");
    let rows =
        "def A#URI. A.java: <▸URI\nuse jdk:URI# A.java: <▸URI\nuse A#URI. A.java: return ▸URI";
    let edges = imported(&project, &[&index_of(&project, rows)], &["REFERENCES"]);
    assert!(edges.contains("A.f -> A.java::A.URI (scip"), "{edges}");
}

#[test]
fn a_use_inside_a_macro_is_added_and_one_in_a_comment_is_not() {
    let project = link(
        "\n=== lib.rs\nstruct A;\nimpl A { fn one() {} fn two() {} }\nfn f() {\n  // two()\n  rules!(when one then two);\n}",
    );
    let rows = "def one(). lib.rs: fn ▸one\ndef two(). lib.rs: fn ▸two\nuse two(). lib.rs: // ▸two
                use one(). lib.rs: when ▸one\nuse two(). lib.rs: then ▸two";
    expect![[r#"
        f -> lib.rs::A.one (scip compiler 0.98)
        f -> lib.rs::A.two (scip compiler 0.98)
    "#]]
    .assert_eq(&imported(&project, &[&index_of(&project, rows)], &["CALLS", "REFERENCES"]));
}

#[test]
fn only_implementation_relationships_count_wherever_they_stand() {
    let project =
        link("\n=== a.ts\ninterface I {}\ninterface J {}\nclass A {}\nclass B implements J {}");
    let mut index =
        index_of(&project, "def I# a.ts: ▸I\ndef J# a.ts: ▸J {}\\nclass\ndef A# a.ts: ▸A");
    let relationships = vec![
        Relationship { symbol: spelled("I#"), is_implementation: true, ..Relationship::new() },
        Relationship { symbol: spelled("J#"), is_reference: true, ..Relationship::new() },
    ];
    index.external_symbols.push(SymbolInformation {
        symbol: spelled("A#"),
        relationships,
        ..SymbolInformation::new()
    });
    expect![[r#"
        A -> a.ts::I (scip compiler 0.98)
        B -> a.ts::J (syntax hierarchy)
    "#]]
    .assert_eq(&imported(&project, &[&index], &["IMPLEMENTS"]));
}
