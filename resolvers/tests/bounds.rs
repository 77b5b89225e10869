//! Broken, cyclic and huge code ends, and spoils nothing beside it.

use kg_model::facts::ProblemKind;
use kg_model::{EdgeKind, Layout, RepoPath, Role, SourceFile, UnresolvedReason};

use crate::check::{Linked, link};

fn callees(linked: &Linked) -> Vec<String> {
    let calls = linked.links.edges.iter().filter(|edge| edge.kind == EdgeKind::Calls);
    calls.map(|edge| linked.name(edge.to)).collect()
}

#[test]
fn cycles_of_imports_bases_and_aliases_end() {
    let linked = link(
        r#"
=== a.py
from b import *
from b import loop
class A(B): ...
x = y
y = x
def py(): loop(); A().gone(); x.gone(); py()
=== b.py
from a import *
from a import loop
class B(A): ...
=== a.ts
export * from "./a";
type T = T[] | U; type U = T; interface I extends I {}
function ts<P extends P>(t: U, i: I, p: P) { t.gone(); i.gone(); p.gone(); return ts(t, i, p).gone(); }
=== main.rs
use self::a as b; use self::b as a; use self::*;
struct D; impl std::ops::Deref for D { type Target = D; }
fn rs(d: D) { a::gone(); d.gone(); for x in d {} d(); rs(d) }
=== A.java
class A extends A.B { class B extends A {} void java() { gone(); java(); } }
=== a.go
package a
type A struct{ *A }
func golang(a A) { a.gone(); golang(a) }
"#,
    );
    assert_eq!(callees(&linked), ["A.java", "golang", "py", "ts", "rs"]);
}

#[test]
fn a_type_that_doubles_with_each_call_ends() {
    let steps = "let x = pair(x);\n".repeat(200);
    let linked = link(&format!(
        "\n=== main.rs\nfn pair<T>(x: T) -> (T, T) {{ todo!() }}\nfn run(x: u8) {{\n{steps} x.gone() }}"
    ));
    assert_eq!(callees(&linked).len(), 200);
}

#[test]
fn a_long_chain_resolves_to_its_end() {
    let chain = "\n.next()".repeat(500);
    let linked = link(&format!("\n=== a.ts\nclass A {{ next(): A {{}} }}\nnew A(){chain};"));
    assert_eq!(callees(&linked).len(), 500);
}

#[test]
fn deep_nesting_is_reported_and_the_rest_is_kept() {
    let deep = format!("{}1{}", "(\n".repeat(20_000), ")\n".repeat(20_000));
    for (path, text) in [
        ("a.js", format!("x = {deep};\nfunction kept() {{ kept(); }}")),
        ("a.py", format!("x = {deep}\ndef kept(): kept()")),
        (
            "a.go",
            format!("package a\nvar x = {}\nfunc kept() {{ kept() }}", deep.replace(")\n", ")")),
        ),
        ("a.rs", format!("const X: u8 = {deep};\nfn kept() {{ kept() }}")),
        ("A.java", format!("class A {{ int x = {deep};\nvoid kept() {{ kept(); }} }}")),
    ] {
        let linked = link(&format!("\n=== {path}\n{text}"));
        let problems = &linked.checkout.files[0].facts.problems;
        assert!(problems.iter().any(|problem| problem.kind == ProblemKind::TooDeep), "{path}");
        assert_eq!(callees(&linked).len(), 1, "{path}");
    }
}

/// The other tests' projects, cut and spliced at seeded places, in every grammar.
#[test]
fn mangled_source_never_panics() {
    let samples = [
        include_str!("c.rs"),
        include_str!("component.rs"),
        include_str!("csharp.rs"),
        include_str!("go.rs"),
        include_str!("java.rs"),
        include_str!("kotlin.rs"),
        include_str!("outlined.rs"),
        include_str!("php.rs"),
        include_str!("python.rs"),
        include_str!("ruby.rs"),
        include_str!("rust.rs"),
        include_str!("script.rs"),
        include_str!("swift.rs"),
        include_str!("symbols.rs"),
    ];
    let mut seed = 1u64;
    let mut below = |bound: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (seed >> 33) as usize % bound.max(1)
    };
    let (mut files, mut broken) = (Vec::new(), 0);
    for piece in samples.iter().flat_map(|sample| sample.split("\n=== ").skip(1)) {
        let (path, text) =
            piece.split("\"#").next().and_then(|file| file.split_once('\n')).unwrap_or(("", ""));
        let own = RepoPath::new(path).and_then(|path| kg_languages::language_of(&path));
        for round in 0..20 {
            let language = own
                .filter(|_| round > 2)
                .unwrap_or(kg_languages::all().nth(below(kg_languages::all().len())).unwrap());
            let cut = text.floor_char_boundary(below(text.len()));
            let resumed = text.floor_char_boundary(cut + below(30));
            let facts = kg_languages::extract(
                language,
                &[&text[..cut], ["é", "", "(", "}"][below(4)], &text[resumed..]].concat(),
            )
            .unwrap();
            broken += usize::from(!facts.problems.is_empty());
            files.push(SourceFile {
                path: RepoPath::new(&format!("{:05}/{path}", files.len())).unwrap(),
                role: Role::Src,
                facts: facts.into(),
            });
        }
    }
    assert!(broken > 100);
    assert_eq!(kg_resolvers::link(&files, &Layout::default(), &[]).calls.len(), files.len());
}

/// The work is bounded, so only a blow-up could make these fail to resolve.
#[test]
fn modules_that_all_glob_each_other_resolve() {
    let globs: String = (0..30).map(|other| format!("pub use crate::m{other}::*;\n")).collect();
    let module = |own| {
        format!(
            "mod m{own} {{ {globs} use self::E::*; enum E {{ V }} pub fn f{own}(v: Vec<u8>) {{ f0(Vec::new()); v.f0() }} }}\n"
        )
    };
    let blanket = "trait T { fn f0(&self) {} } impl<X: Missing> T for X {}";
    let linked =
        link(&format!("\n=== main.rs\n{blanket}\n{}", (0..30).map(module).collect::<String>()));
    assert_eq!(callees(&linked).iter().filter(|callee| *callee == "m0.f0").count(), 30);
    assert!(linked.links.unresolved.iter().all(|site| site.reason != UnresolvedReason::TooComplex));
}

#[test]
fn a_site_past_the_bounds_is_unresolved_and_not_external() {
    let aliases: String = (1..400).map(|n| format!("type T{n} = T{};\n", n + 1)).collect();
    let linked = link(&format!(
        "\n=== a.ts\nimport {{ T1 }} from './b';\n(t as T1).get();\n=== b.ts\nexport {aliases}"
    ));
    assert_eq!(
        linked.links.unresolved.iter().map(|site| site.reason).collect::<Vec<_>>(),
        [UnresolvedReason::TooComplex]
    );
}
