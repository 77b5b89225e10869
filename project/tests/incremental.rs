//! Whatever is edited, a refresh gives what a cold index does, and does less for it.

use std::collections::BTreeMap;
use std::fs;

use kg_graph::{Limits, Params};
use kg_model::FileFacts;
use kg_project::{Options, Project, Snapshot, Summary};
use kg_resolvers::{IncrementalLinker, StoredLinks};
use xxhash_rust::xxh3::xxh3_128;

use crate::edits::{Editor, cases, copy_case};
use crate::fixture::Fixture;

/// The engine stores each edge at both ends, and a hint says which it reads.
const EVERYTHING: [&str; 3] = [
    "MATCH (n) RETURN label(n) AS label, n.*",
    "MATCH (a)-[e]->(b) HINT (a JOIN e) JOIN b RETURN a.key, b.key, label(e) AS label, e.*",
    "MATCH (a)-[e]->(b) HINT (b JOIN e) JOIN a RETURN a.key, b.key, label(e) AS label, e.*",
];

/// `KG_SEED` tries other edits.
fn seed() -> u64 {
    std::env::var("KG_SEED").map_or(0, |seed| seed.parse().unwrap())
}

fn dump(snapshot: &Snapshot) -> Vec<String> {
    let mut all = Vec::new();
    for query in EVERYTHING {
        let found = snapshot.query(query, &Params::new(), &Limits::default()).unwrap();
        for row in &found.rows {
            let cells = found.columns.iter().zip(row).filter(|(_, value)| !value.is_null());
            all.push(format!("{:?}", BTreeMap::from_iter(cells)));
        }
    }
    all.sort();
    all
}

#[track_caller]
fn assert_equals_cold(project: &Project, round: usize) -> Summary {
    let home = tempfile::tempdir().unwrap();
    let options = Options { kg_home: Some(home.path().to_owned()), ..Options::default() };
    let cold = Project::open(Some(project.root()), &options).unwrap().refresh(&|_| {}).unwrap();
    let (snapshot, summary) = project.refresh(&|_| {}).unwrap();
    let (rows, cold_rows) = (dump(&snapshot), dump(&cold.0));
    assert_eq!(rows.iter().zip(&cold_rows).find(|(a, b)| a != b), None, "in round {round}");
    assert_eq!(rows.len(), cold_rows.len(), "in round {round}");
    assert_eq!((&summary.languages, &summary.edges), (&cold.1.languages, &cold.1.edges));
    summary
}

fn is_patched(summary: &Summary) -> bool {
    summary.timings.load.is_some_and(|(_, effort)| effort.is_patched)
}

/// Enough calls that their tables are patched, where a small one is loaded again.
fn write_many_calls(fixture: &Fixture, folder: &str) {
    for file in 0..8 {
        let function = |number: usize| {
            let calls = (1..8).map(|step| format!("    f{}(g)\n", (number * step + file) % 320));
            format!("@wrap\ndef f{number}(x):\n    \"Step.\"\n{}", String::from_iter(calls))
        };
        let imports = (0..8).map(|other| format!("from .m{other} import *\n"));
        let text = String::from_iter(imports.chain((file * 40..file * 40 + 40).map(function)));
        fixture.write(&format!("{folder}/m{file}.py"), text + "def g(): pass\n");
    }
}

#[test]
fn after_seeded_edits_relinking_equals_linking() {
    let (mut files, mut linked) = (0, 0);
    for (number, case) in (0..).zip(cases()) {
        let tree = tempfile::tempdir().unwrap();
        copy_case(&case, tree.path());
        let mut editor = Editor::new(tree.path(), seed() * 1000 + number);
        let (mut linker, mut rows) = (IncrementalLinker::default(), BTreeMap::new());
        for round in 0..100 {
            let checkout = kg_ingest::ingest(tree.path()).unwrap();
            let hash = |facts: &FileFacts| xxh3_128(&postcard::to_stdvec(facts).unwrap());
            let contents = checkout.files.iter().map(|file| hash(&file.facts).to_le_bytes());
            let (sources, layout) = (&checkout.files, &checkout.layout);
            let relinked =
                linker.link(sources, layout, kg_frameworks::ALL, &Vec::from_iter(contents));
            assert_eq!(
                relinked.links.into_links(),
                kg_resolvers::link(sources, layout, kg_frameworks::ALL),
                "{case:?}, round {round}"
            );
            (files, linked) = (files + sources.len(), linked + relinked.linked);
            // A server saves now and then, and a command goes on from there.
            if round % 3 > 0 {
                let StoredLinks { globals, rows: changed } = linker.unsaved(false);
                rows.extend(changed);
                let saved = Vec::from_iter(rows.values().flatten());
                let restored = IncrementalLinker::restore(&globals, &saved).unwrap();
                linker.mark_saved();
                linker = if round % 4 == 0 { restored } else { linker };
            }
            editor.edit();
        }
    }
    assert!(linked * 2 < files, "{linked} of {files} files were linked");
}

#[test]
fn after_seeded_edits_the_refreshed_graph_equals_a_cold_one() {
    const ROUNDS: usize = 20;
    let fixture = Fixture::empty();
    for case in cases() {
        copy_case(&case, &fixture.path("cases").join(case.file_name().unwrap()));
    }
    write_many_calls(&fixture, "many");
    let mut editors = ["cases", "many"].map(|it| Editor::new(&fixture.path(it), seed()));
    let options =
        Options { kg_home: Some(fixture.kg_home()), stays_running: true, ..<_>::default() };
    let server = Project::open(Some(fixture.project.root()), &options).unwrap();
    fixture.refresh();
    let mut patched = 0;
    for round in 0..ROUNDS {
        (0..=round % 4).for_each(|_| editors.iter_mut().for_each(Editor::edit));
        if round % 2 == 1 {
            // These edits are linked, and more follow before any is folded.
            [&fixture.project, &server][round / 2 % 2].relink(&|_| {}).unwrap();
            editors.iter_mut().for_each(Editor::edit);
        }
        // Each finds the other's snapshot, and the server also facts of its own.
        let project = if round % 3 == 0 { &fixture.project } else { &server };
        patched += usize::from(is_patched(&assert_equals_cold(project, round)));
    }
    assert!(patched * 2 > ROUNDS, "only {patched} refreshes patched");
}

#[test]
fn each_kind_of_change_is_patched_into_a_large_table() {
    let fixture = Fixture::empty();
    write_many_calls(&fixture, "many");
    let path = fixture.path("many/m3.py");
    let original = fs::read_to_string(&path).unwrap();
    fixture.refresh();
    let changes = [
        ("@wrap\ndef f130", "\n\n@wrap\ndef f130"),
        ("def f131(x):\n", "def f131(x, y):\n    f7()\n"),
        ("@wrap\ndef f132(x):\n    \"Step.\"", "def f132(x):\n    \"\""),
        ("def f133", "def renamed"),
        ("def g(): pass", "def g(): missing()"),
    ];
    for (round, (old, new)) in changes.into_iter().enumerate() {
        fs::write(&path, original.replace(old, new)).unwrap();
        assert!(is_patched(&assert_equals_cold(&fixture.project, round)), "{new}");
    }
}

#[test]
fn an_edit_relinks_only_what_it_can_affect() {
    let fixture = Fixture::new();
    fixture.write("guess.py", "def use(x): x.levy()\n").write("apart.py", "def alone(): pass\n");
    assert_eq!(fixture.refresh().linked, 4);
    let linked = |path, text| fixture.write(path, text).refresh().linked;
    assert_eq!(linked("cart.py", "from tax import rate\ndef sum(): return rate()\n"), 1);
    // Only what `rate` returns is of concern to its callers.
    assert_eq!(linked("tax.py", "\ndef rate():\n    return 1\n"), 2);
    assert_eq!(
        linked("tax.py", "\n\ndef rate():\n    x = len([])\n    print(x)\n    return 1\n"),
        1
    );
    assert_eq!(linked("tax.py", "def rate():\n    x = len([])\n    return x\n"), 2);
    assert_eq!(linked("notes.md", "# Notes\n"), 0);
    assert_eq!(linked("a_first.py", "import duty\n"), 1);
    assert_eq!(linked("duty.py", ""), 2);
    // `guess.py` never read that file, but it asked who has a `levy`.
    assert_eq!(linked("apart.py", "class Duty:\n    def levy(self): pass\n"), 2);
    let edges = assert_equals_cold(&fixture.project, 0).edges;
    assert_eq!((edges["CALLS"], edges["MAY_CALL"]), (1, 1));
}

#[test]
fn a_new_file_relinks_only_those_that_looked_for_it() {
    let projects = [
        ("a.ts", "import { f } from './b';\nf();", "b.ts", "export function f() {}", "z.ts", ""),
        (
            "a.go",
            "package m\nfunc g() { f() }",
            "b.go",
            "package m\nfunc f() {}",
            "z.go",
            "package m",
        ),
        ("a.c", "#include \"b.h\"\nint g() { return f(); }", "b.h", "static int f() {}", "z.c", ""),
        ("lib.rs", "mod b;\nmod z;\nfn g() { b::f() }", "b.rs", "pub fn f() {}", "z.rs", ""),
        (
            "A.java",
            "class A { void g() { B.f(); } }",
            "B.java",
            "class B { static void f() {} }",
            "Z.java",
            "",
        ),
    ];
    for (caller, call, new, callee, other, unrelated) in projects {
        let fixture = Fixture::empty();
        fixture
            .write(caller, call)
            .write(other, unrelated)
            .write(&format!("far/{other}"), unrelated);
        assert_eq!(fixture.refresh().edges["CALLS"], 0);
        let summary = fixture.write(new, callee).refresh();
        assert_eq!((summary.edges["CALLS"], summary.linked), (1, 2), "{new}");
    }
}

#[test]
fn an_edge_follows_a_symbol_that_moves_in_another_file() {
    let projects = [
        (
            ("shape.cpp", "#include \"shape.h\"\nvoid D::g() {\n@}\nvoid D::f() {}\n"),
            ("shape.h", "struct B { virtual void f(); };\nstruct D : B { void g(); void f(); };\n"),
            "\n",
        ),
        (
            ("door.c", "void helper(void) {\n@}\nint open_door(void) { return 0; }\n"),
            (
                "ops.c",
                "struct ops { int (*open)(void); };\nint open_door(void);\n\
                 struct ops door = { .open = open_door };\n",
            ),
            "\n",
        ),
        (
            ("lib/shop.rb", "@module Shop; end\n"),
            ("lib/shop/version.rb", "module Shop\n  VERSION = \"1\"\nend\n"),
            "class Helper; end\n",
        ),
    ];
    for (round, ((edited, text), (other, its_text), added)) in projects.into_iter().enumerate() {
        let fixture = Fixture::empty();
        fixture.write(edited, text.replace('@', "")).write(other, its_text).refresh();
        fixture.write(edited, text.replace('@', added));
        assert_equals_cold(&fixture.project, round);
    }
}

#[test]
fn damage_that_leaves_a_graphs_stamp_alone_is_not_copied_on() {
    let fixture = Fixture::new();
    let graph = fixture.project.refresh(&|_| {}).unwrap().0.path().join("graph.kuzu");
    let (time, mut bytes) = (fs::metadata(&graph).unwrap().modified(), fs::read(&graph).unwrap());
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(&graph, bytes).unwrap();
    fs::File::options().write(true).open(&graph).unwrap().set_modified(time.unwrap()).unwrap();
    fixture.write("tax.py", "\ndef rate(): return 1\n");
    assert!(!is_patched(&assert_equals_cold(&fixture.project, 0)));
}
