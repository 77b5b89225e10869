//! Hundreds of overloads, globs and namesakes give the right edges, and no more than a few for each.

use std::collections::BTreeSet;

use kg_model::liveness::{KeepEnd, Liveness};
use kg_model::{
    Checkout, DEFAULT_MIN_CONFIDENCE, EdgeKind, ImportTarget, Links, SymbolRef, UnresolvedReason,
};
use kg_resolvers::IncrementalLinker;
use kg_resolvers::liveness::{self, Settings};
use kg_resolvers::unexplained::Unexplained;

use crate::check::{Linked, link};

#[test]
fn a_cpp_call_finds_the_definition_of_its_overload_among_a_thousand() {
    let linked = link(&format!(
        "\n=== a.hpp\n{}struct Sub : T700 {{}}; void ser(int x);\n=== a.cpp\n#include \"a.hpp\"\n{}\
         \n=== use.cpp\n#include \"a.hpp\"\nvoid run(T999 t, Sub s) {{ ser(t); ser(s); ser(1); }}",
        copies(1000, "struct T$ {}; void ser(T$ x);\n"),
        copies(1000, "void ser(T$ x) {}\n"),
    ));
    assert_eq!(callees(&linked, "run"), ["a.cpp:1001", "a.cpp:702", "a.hpp:1001"]);
}

#[test]
fn a_cpp_method_among_hundreds_is_found_by_what_its_argument_points_to() {
    let linked = link(&format!(
        "\n=== a.hpp\n{}struct V {{\n{}}};\n=== a.cpp\n#include \"a.hpp\"\n{}\
         \n=== use.cpp\n#include \"a.hpp\"\n\
         struct Sub : T7 {{ void run(V *v, T299 *t) {{ v->visit(t); v->visit(this); }} }};",
        copies(300, "struct T$ {};\n"),
        copies(300, "void visit(T$ *x);\n"),
        copies(300, "void V::visit(T$ *x) {}\n"),
    ));
    assert_eq!(callees(&linked, "Sub.run"), ["a.cpp:301", "a.cpp:9"]);
}

#[test]
fn a_cpp_overload_that_is_not_included_does_not_replace_one_that_converts() {
    let linked = link(&format!(
        "{}\n=== own.hpp\nstruct Any {{ template <class T> Any(T); }};\nvoid ser(Any x);\
         \n=== use.cpp\n#include \"own.hpp\"\nvoid run(T5 t) {{ ser(t); }}",
        copies(300, "\n=== h$.hpp\nstruct T$ {}; void ser(T$ x);"),
    ));
    assert_eq!(callees(&linked, "run"), ["own.hpp:2"]);
}

#[test]
fn a_java_call_finds_its_overload_however_the_name_is_reached() {
    let linked = link(&format!(
        "{}\n=== q/A.java\npackage q; import p.*; import static p.S.ser;\n\
         class A {{ void run(T999 t, Sub s) {{ S.ser(t); ser(s); ser(\"text\"); }} }}\
         \n=== q/B.java\npackage q; import p.*; import static p.S.*;\n\
         class B {{ void run(T1 a, T2 b) {{ ser(a); ser(b); }} }}",
        java_overloads(1000)
    ));
    assert_eq!(callees(&linked, "A.run"), ["p/S.java:1001", "p/S.java:9", "p/S.java:1002"]);
    assert_eq!(callees(&linked, "B.run"), ["p/S.java:3", "p/S.java:4"]);
}

#[test]
fn a_call_that_may_mean_hundreds_of_overloads_is_unresolved() {
    let user =
        "\n=== p/A.java\npackage p; class A { void run() { S.ser(org.other.Source.next()); } }";
    let [few, many] = [100, 300].map(|count| link(&(java_overloads(count) + user)));
    assert_eq!(callees(&few, "A.run").len(), 101);
    assert_eq!(callees(&many, "A.run"), [""; 0]);
    let unresolved = many.links.unresolved.iter().map(|it| (it.name.as_str(), it.reason));
    assert_eq!(Vec::from_iter(unresolved), [("ser", UnresolvedReason::TooComplex)]);
}

#[test]
fn a_field_with_the_name_of_hundreds_of_overloads_is_still_found() {
    let project = java_overloads(300).replace("class S {", "class S { static Sub ser;");
    let user = "\n=== p/A.java\npackage p; class A { void run() { S.ser(S.ser); } }";
    assert_eq!(callees(&link(&(project + user)), "A.run"), ["p/S.java:9"]);
}

#[test]
fn each_of_many_overloads_overrides_its_own() {
    let linked = link(&format!(
        "\n=== V.java\ninterface V {{\n{}}}\n=== P.java\nclass P implements V {{\n{}}}\n=== T.java\n{}",
        copies(300, "void visit(T$ x);\n"),
        copies(300, "public void visit(T$ x) {}\n"),
        copies(300, "class T$ {}\n"),
    ));
    let overrides = linked.links.edges.iter().filter(|it| it.kind == EdgeKind::Overrides);
    let line = |it: SymbolRef| it.get(&linked.checkout.files).position.line;
    let lines = Vec::from_iter(overrides.map(|it| (line(it.from), line(it.to))));
    assert_eq!(lines, Vec::from_iter((2..302).map(|line| (line, line))));
}

#[test]
fn a_class_that_many_modules_declare_is_the_nearest_one() {
    let linked = link(&format!(
        "{}\n=== m77/test/A.java\npackage p; class A {{ void run() {{ Util.go(); }} }}\
         \n=== m150/B.java\npackage q; import p.Util; class B {{ void run() {{ Util.go(); }} }}",
        copies(
            200,
            "\n=== m$/main/Util.java\npackage p; public class Util { static void go() {} }"
        ),
    ));
    assert_eq!(callees(&linked, "A.run"), ["m77/main/Util.java:1"]);
    assert_eq!(callees(&linked, "B.run"), ["m150/main/Util.java:1"]);
}

#[test]
fn a_kotlin_extension_is_found_by_its_receiver_or_its_argument() {
    let linked = link(&format!(
        "{}\n=== p/own.kt\npackage p\nclass Out\nclass Own\nprivate fun Own.ser() {{}}\n\
         fun near(t: T299, own: Own, out: Out) {{ t.ser(); own.ser(); out.put(t) }}\
         \n=== q/far.kt\npackage q\nimport p.T7\nimport p.ser\nfun far(t: T7) {{ t.ser() }}",
        copies(
            300,
            "\n=== p/T$.kt\npackage p\nopen class T$\nfun T$.ser() {}\nfun Out.put(t: T$) {}"
        ),
    ));
    assert_eq!(callees(&linked, "near"), ["p/T299.kt:3", "p/own.kt:4", "p/T299.kt:4"]);
    assert_eq!(callees(&linked, "far"), ["p/T7.kt:3"]);
    let imported = linked.links.imports.iter().map(|import| match &import.to {
        ImportTarget::File(file) => linked.checkout.files[file.index()].path.as_str(),
        ImportTarget::Package(name) => name,
    });
    assert_eq!(Vec::from_iter(imported), ["p/T7.kt"]);
}

#[test]
fn a_rust_conversion_is_found_through_globs_among_many() {
    let linked = link(&format!(
        "\n=== src/lib.rs\npub struct E;\nmod user;\n{}{}\
         \n=== src/user.rs\nuse crate::*;\nfn run() {{ E::from(T299); make(); }}\
         \n=== src/m300.rs\npub enum Kind {{ A }}\npub use Kind::*;\npub fn make() {{}}",
        copies(301, "mod m$; pub use m$::*;\n"),
        copies(
            300,
            "\n=== src/m$.rs\nuse crate::*; pub struct T$; fn make() {}\n\
                     impl From<T$> for E { fn from(t: T$) -> E { E } }"
        ),
    ));
    assert_eq!(callees(&linked, "run"), ["src/m299.rs:2", "src/m300.rs:3"]);
}

#[test]
fn a_barrel_gives_a_name_from_its_first_source_at_any_depth() {
    let linked = link(&format!(
        "{}\n=== m50.ts\nexport * from './deep'; export * from './index';\
         \n=== deep.ts\nexport {{ f3 as renamed }} from './m3';\nexport function deep() {{}}\
         \n=== index.ts\n{}export * from 'node:fs';\
         \n=== use.ts\nimport {{ f49, same, deep, renamed, readFile }} from './index';\n\
         function run() {{ f49(); same(); deep(); renamed(); readFile(); }}",
        copies(50, "\n=== m$.ts\nexport function f$() {}\nexport function same() {}"),
        copies(51, "export * from './m$';\n"),
    ));
    assert_eq!(callees(&linked, "run"), ["m49.ts:1", "m0.ts:2", "deep.ts:2", "m3.ts:1"]);
    assert_eq!(linked.links.unresolved, []);
}

/// Forty modules lead to `_shared`, but only the one that is searched last offers it.
#[test]
fn the_last_star_import_that_offers_a_name_gives_it() {
    let linked = link(&format!(
        "{}\n=== base.py\ndef _shared(): ...\n=== open.py\nfrom base import _shared\n__all__ = ['_shared']\
         \n=== use.py\nfrom open import *\n{}def run(): f7(); same(); _shared()",
        copies(40, "\n=== m$.py\nfrom base import *\ndef f$(): ...\ndef same(): ..."),
        copies(40, "from m$ import *\n"),
    ));
    assert_eq!(callees(&linked, "run"), ["m7.py:2", "m39.py:3", "base.py:1"]);
}

#[test]
fn packages_that_extend_one_table_keep_their_own_folders() {
    let linked = link(&format!(
        "\n=== base.json\n{}\n=== own.json\n{}{}{}",
        r#"{"compilerOptions": {"paths": {"@/*": ["./none/*"], "@/lib/*": ["./lib/*"]}}}"#,
        r#"{"compilerOptions": {"paths": {"@/lib/*": ["${configDir}/*"]}}}"#,
        copies(
            2,
            "\n=== a$/tsconfig.json\n{\"extends\": \"../base.json\"}\
                   \n=== a$/use.ts\nimport { f } from '@/lib/f'; function a$() { f(); }"
        ),
        copies(
            2,
            "\n=== b$/tsconfig.json\n{\"extends\": \"../own.json\"}\n=== b$/f.ts\nexport function f() {}\
                   \n=== b$/use.ts\nimport { f } from '@/lib/f'; function b$() { f(); }"
        ) + "\n=== lib/f.ts\nexport function f() {}",
    ));
    let found = ["a0", "a1", "b0", "b1"].map(|caller| callees(&linked, caller).join(" "));
    assert_eq!(found, ["lib/f.ts:1", "lib/f.ts:1", "b0/f.ts:1", "b1/f.ts:1"]);
}

#[test]
fn many_users_of_a_whole_module_keep_its_exports_through_one_mention() {
    let linked = link(&format!(
        "\n=== lib.ts\n{}function hidden() {{}}{}",
        copies(100, "export function f$() {}\n"),
        copies(100, "\n=== u$.ts\nimport * as L from './lib';\nfunction u$() { Object.keys(L); }"),
    ));
    let liveness = liveness_of(&linked);
    let reached = reached_from(&linked, &liveness, "u42");
    assert!(reached.contains("lib.ts::f0") && reached.contains("lib.ts::f99"));
    assert!(!reached.contains("lib.ts::hidden"));
    assert_eq!((liveness.mentions.len(), liveness.keeps.len()), (1, 100 + 101));
}

#[test]
fn go_types_implement_the_look_alike_interfaces_near_them_and_the_others_possibly() {
    let package = "\n=== p$/a.go\npackage p\ntype I$ interface { close(); Close() }\ntype T$ struct{}\n\
                   func (T$) Close() {}\nfunc (T$) close() {}\ntype C$ interface { Close() }\nfunc U$(c C$) { c.Close() }";
    let linked = link(&format!(
        "\n=== go.mod\nmodule m{}\n=== p5/b.go\npackage p\nimport _ \"m/p6\"\
         \n=== main.go\npackage main\nimport (\n_ \"m/p5\"\n_ \"m/p7\"\n)",
        copies(100, package)
    ));
    let implemented = |ty: &str| {
        let edges = linked.links.edges.iter().filter(|it| it.kind == EdgeKind::Implements);
        let own = edges.filter(|it| linked.name(it.from) == ty);
        BTreeSet::from_iter(
            own.map(|it| (linked.name(it.to), it.evidence.confidence >= DEFAULT_MIN_CONFIDENCE)),
        )
    };
    let sure = |names: &[&str]| BTreeSet::from_iter(names.iter().map(|&it| (it.to_owned(), true)));
    assert_eq!(implemented("T5"), sure(&["C0", "C5", "C6", "C7", "I5"]));
    assert_eq!(implemented("T9"), sure(&["C0", "C9", "I9"]));
    assert_eq!(implemented("C0"), (1..100).map(|it| (format!("C{it}"), false)).collect());
    assert!(linked.links.edges.len() < 20 * 100);
    // No method is dead for lack of an edge of its own.
    let reached = reached_from(&linked, &Liveness::default(), "U9");
    assert!((0..100).all(|it| reached.contains(&format!("p{it}/a.go::T{it}.Close"))));
}

#[test]
fn one_go_interface_keeps_an_edge_from_each_of_its_many_types() {
    let linked = link(&format!(
        "\n=== go.mod\nmodule m\n=== a.go\npackage a\ntype A interface {{ Close() }}\ntype B interface {{ Close() }}{}",
        copies(100, "\n=== p$/a.go\npackage p\ntype T struct{}\nfunc (T) Close() {}")
    ));
    assert_eq!(linked.links.edges.iter().filter(|it| it.kind == EdgeKind::Implements).count(), 200);
}

/// Each project has two users, of which only one builds the index. The edit is to a file that
/// neither names, and that no search would have stopped at.
#[test]
fn an_edit_behind_an_index_is_seen_by_each_of_its_users() {
    let barrel = format!(
        "{}\n=== index.ts\n{}\n=== other.ts\nexport function late() {{}}{}",
        copies(40, "\n=== m$.ts\nexport const c$ = 1;"),
        copies(40, "export * from './m$';\n"),
        copies(2, "\n=== u$.ts\nimport { late } from './index'; late();"),
    );
    let overloads = format!(
        "\n=== S.kt\nclass Real\n{}{}{}",
        copies(100, "fun ser(x: T$) {}\n"),
        copies(100, "\n=== T$.kt\nclass T$"),
        copies(2, "\n=== u$.kt\nfun u$(x: Real) { ser(x) }"),
    ) + "\n=== any.kt\nfun ser(x: Any) {}";
    let conversions = format!(
        "\n=== lib.rs\npub struct E; pub struct Real; mod u0; mod u1; mod kinds; pub use kinds::*;\n\
         impl<T> From<T> for E {{ fn from(t: T) -> E {{ E }} }}\n{}\n=== kinds.rs\n{}{}",
        copies(100, "impl From<T$> for E { fn from(t: T$) -> E { E } }\n"),
        copies(100, "pub struct T$;\n"),
        copies(2, "\n=== u$.rs\nuse crate::{E, Real}; fn run(x: Real) { E::from(x); }"),
    );
    let modules = copies(100, "\n=== m$/Util.java\nclass Util { static void go() {} }")
        + &copies(2, "\n=== z/U$.java\nclass U$ { void run() { Util.go(); } }")
        + "\n=== z/Other.java\nclass Other { static void go() {} }";
    for (project, old, new) in [
        (barrel, "export const c20 = 1;", "export { late } from './other';"),
        (overloads, "class T50", "typealias T50 = Real"),
        (conversions, "pub struct T50;", "pub type T50 = crate::Real;"),
        (modules, "class Other", "class Util"),
    ] {
        let [before, after] = [link(&project), link(&project.replace(old, new))];
        let linker = &mut IncrementalLinker::default();
        relinked(&before, linker);
        let calls = |it: &Linked| {
            Vec::from_iter(
                it.links.edges.iter().filter(|it| it.kind == EdgeKind::Calls).map(|it| it.to),
            )
        };
        assert_ne!(calls(&before), calls(&after), "{new}");
        assert!(relinked(&after, linker) == after.links, "{new}");
    }
}

/// `template` with each number below `count` in the place of `$`.
fn copies(count: usize, template: &str) -> String {
    (0..count).map(|number| template.replace('$', &number.to_string())).collect()
}

/// The overload for `Tn` is on line n + 2, and the one for a string comes last.
fn java_overloads(count: usize) -> String {
    format!(
        "\n=== p/S.java\npackage p; public class S {{\n{}public static void ser(String x) {{}} }}\
         \n=== p/T.java\npackage p;\n{}class Sub extends T7 {{}}",
        copies(count, "public static void ser(T$ x) {}\n"),
        copies(count, "class T$ {}\n"),
    )
}

/// Where each function is that `caller` calls, in the order of the calls.
fn callees(linked: &Linked, caller: &str) -> Vec<String> {
    let files = &linked.checkout.files;
    let calls = linked.links.edges.iter().filter(|edge| edge.kind == EdgeKind::Calls);
    let own = calls.filter(|edge| edge.from.get(files).qualified_name == caller);
    own.map(|it| format!("{}:{}", files[it.to.file.index()].path, it.to.get(files).position.line))
        .collect()
}

fn liveness_of(linked: &Linked) -> Liveness {
    let Checkout { files, texts, layout, .. } = &linked.checkout;
    let unexplained = Unexplained::of(files, texts, &linked.links);
    liveness::of(
        files,
        layout,
        &linked.links,
        &unexplained,
        &Settings { library: None, entries: &[] },
    )
}

/// What the function called `start` leads to through calls, dispatches and keeps.
fn reached_from(linked: &Linked, liveness: &Liveness, start: &str) -> BTreeSet<String> {
    let edges = linked.links.edges.iter();
    let edges = edges.filter(|it| matches!(it.kind, EdgeKind::Calls | EdgeKind::Dispatches));
    let edges = edges.map(|it| (KeepEnd::Symbol(it.from), KeepEnd::Symbol(it.to)));
    let steps = Vec::from_iter(edges.chain(liveness.keeps.iter().map(|it| (it.from, it.to))));
    let is_start = |end: &KeepEnd| matches!(*end, KeepEnd::Symbol(it) if linked.name(it) == start);
    let mut pending = Vec::from_iter(steps.iter().map(|it| it.0).filter(is_start));
    let mut seen = BTreeSet::new();
    while let Some(at) = pending.pop() {
        pending.extend(steps.iter().filter(|it| it.0 == at && seen.insert(it.1)).map(|it| it.1));
    }
    let symbols = seen.into_iter().filter_map(|end| match end {
        KeepEnd::Symbol(symbol) => Some(linked.path(symbol)),
        KeepEnd::Mention(_) => None,
    });
    symbols.collect()
}

fn relinked(linked: &Linked, linker: &mut IncrementalLinker) -> Links {
    let Checkout { files, layout, .. } = &linked.checkout;
    let hash =
        |path: &str| xxhash_rust::xxh3::xxh3_128(linked.texts[path].as_bytes()).to_le_bytes();
    let contents = Vec::from_iter(files.iter().map(|file| hash(file.path.as_str())));
    linker.link(files, layout, &[], &contents).links.into_links()
}
