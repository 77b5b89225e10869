//! Joining SCIP indexes with a checkout. The CLI's tests run the real indexers.

mod format;
mod symbols;
mod writer;

use expect_test::expect;

use self::writer::{bytes, imported, index_of, join};
use crate::check::link;

const CALLS: &[&str] = &["CALLS"];

const ZOO: &str = "
=== pets.ts
export class Cat {
  speak() {}
}
export class Dog {
  speak() {}
}
=== main.ts
function first(cat) { '🐈é'; cat.speak(); }
function later(dog) { '🐕é'; dog.speak(); }
";

const ZOO_ROWS: &str = r"
    def Cat# pets.ts: ▸Cat
    def Cat#speak(). pets.ts: Cat {\n  ▸speak
    def Dog# pets.ts: ▸Dog
    def Dog#speak(). pets.ts: Dog {\n  ▸speak
    def first(). main.ts: ▸first
    def local:0 main.ts: ▸cat)
    use local:0 main.ts: ▸cat.
    use Cat#speak(). main.ts: cat.▸speak
    def later(). main.ts: ▸later
    def local:1 main.ts: ▸dog)
    use local:1 main.ts: ▸dog.
    use Dog#speak(). main.ts: dog.▸speak
";

const ZOO_CALLS: &str = "first -> pets.ts::Cat.speak (scip compiler 0.98)\nlater -> pets.ts::Dog.speak (scip compiler 0.98)\n";

fn stale(edit: impl Fn(&str) -> String) -> String {
    imported(&link(&edit(ZOO)), &[&index_of(&link(ZOO), ZOO_ROWS)], CALLS)
}

fn swapped(text: &str, one: &str, other: &str) -> String {
    text.replace(one, "\0").replace(other, one).replace('\0', other)
}

#[test]
fn an_old_index_attaches_only_where_the_text_is_as_it_was() {
    assert_eq!(stale(str::to_owned), ZOO_CALLS);
    expect![[r#"
        first -> pets.ts::Cat.speak (scip compiler 0.98)
        later -> ?sleep
        ChangedText 2 at main.ts:2
    "#]]
    .assert_eq(&stale(|zoo| zoo.replace("dog.speak", "dog.sleep")));
    expect![[r#"
        first -> pets.ts::Cat.speak (scip compiler 0.98)
        ChangedText 2 at main.ts:2
    "#]]
    .assert_eq(&stale(|zoo| zoo.replace("dog.speak", "pup.speak")));
    expect![[r#"
        first -> pets.ts::Cat.speak (scip compiler 0.98)
        later -> ?speak
        ChangedText 1 at main.ts:3
    "#]]
    .assert_eq(&stale(|zoo| zoo.replace("function later", "\nfunction later")));
}

#[test]
fn an_old_index_never_takes_a_namesake_that_moved_into_its_place() {
    for (one, other) in
        [("class Cat", "class Dog"), ("first(cat) { '🐈é'; cat", "later(dog) { '🐕é'; dog")]
    {
        let calls = stale(|zoo| swapped(zoo, one, other));
        assert!(!calls.contains("scip") && calls.contains("Changed"), "{calls}");
    }
}

#[test]
fn an_old_index_does_not_refute_what_the_source_says_now() {
    let old = "\n=== a.ts\nclass A { go() {} }\nclass B { go() {} }\nfunction make() { return new A(); }\nfunction f() { make().go(); }";
    let rows = "def A# a.ts: class ▸A\ndef A#go(). a.ts: A { ▸go\ndef B# a.ts: class ▸B\nuse A# a.ts: new ▸A\ndef f(). a.ts: ▸f()\nuse A#go(). a.ts: .▸go";
    let calls =
        imported(&link(&old.replace("new A", "new B")), &[&index_of(&link(old), rows)], CALLS);
    assert!(calls.contains("f -> a.ts::B.go (syntax") && !calls.contains("A.go"), "{calls}");
}

#[test]
fn the_text_in_an_index_shows_edits_that_leave_every_name_in_place() {
    let mut index = index_of(&link(ZOO), ZOO_ROWS);
    index.documents[1].text = link(ZOO).texts["main.ts"].replace("dog.speak()", "dog.speak(1)");
    let calls = imported(&link(ZOO), &[&index], CALLS);
    assert!(calls.contains("Cat.speak (scip") && calls.contains("later -> ?speak"), "{calls}");
}

#[test]
fn an_index_of_other_source_is_an_error() {
    let other = link("\n=== pets.ts\nconst a = 1;\n=== main.ts\nrun();");
    let error = join(&other, &[bytes(&index_of(&link(ZOO), ZOO_ROWS))], None).unwrap_err();
    assert!(error.advice().contains("--rev"), "{error}");
}

fn moved(folder: &str) -> String {
    ZOO.replace("=== ", &format!("=== {folder}/"))
}

#[test]
fn the_prefix_is_found_in_either_direction() {
    let (short, long) = (link(ZOO), link(&moved("services/api")));
    let mut index = index_of(&short, ZOO_ROWS);
    for prefix in [None, Some("services/api"), Some("./services/api/")] {
        assert_eq!(
            join(&long, &[bytes(&index)], prefix).unwrap().indexes[0].prefix,
            "services/api"
        );
    }
    for (lead, stripped) in [
        ("services/api/", "services/api/"),
        ("/ci/work/", "/ci/work/"),
        ("a\\b\\", "a/b/"),
        ("./", ""),
    ] {
        let mut index = index.clone();
        index.documents.iter_mut().for_each(|document| document.relative_path.insert_str(0, lead));
        assert_eq!(imported(&short, &[&index], CALLS), ZOO_CALLS);
        assert_eq!(
            join(&short, &[bytes(&index)], Some(stripped)).unwrap().indexes[0].stripped,
            stripped
        );
    }
    index.documents[0].relative_path.insert_str(0, "../");
    let calls = imported(&short, &[&index], CALLS);
    assert!(calls.contains("OutsideRoot 1 at ../pets.ts") && !calls.contains("scip"), "{calls}");
    let error = join(&short, &[bytes(&index)], Some("some/other/folder")).unwrap_err();
    assert!(error.advice().contains("`main.ts`; try --prefix"), "{}", error.advice());
}

#[test]
fn names_and_then_the_project_root_choose_between_folders_with_the_same_files() {
    let mut index = index_of(&link(ZOO), ZOO_ROWS);
    let folder = |project: &str, index: &_| {
        join(&link(project), &[bytes(index)], None).map(|it| it.indexes[0].prefix.clone())
    };
    assert_eq!(folder(&(moved("a").replace("speak", "shout") + &moved("b")), &index).unwrap(), "b");
    let twins = moved("a") + &moved("b");
    assert_eq!(
        folder(&twins, &index).unwrap_err().to_string(),
        "fits several folders equally well: a/, b/"
    );
    index.metadata.mut_or_insert_default().project_root = "file:///other/machine/b".into();
    assert_eq!(folder(&twins, &index).unwrap(), "b");
}

#[test]
fn coverage_counts_each_language_apart() {
    let project = link(&format!("{ZOO}function third(pet) {{ pet.speak(); }}\n=== tool.py\nrun()"));
    let joined = join(&project, &[bytes(&index_of(&project, ZOO_ROWS))], None).unwrap();
    let rows = joined
        .coverage
        .iter()
        .map(|it| (it.language, it.covered_calls, it.calls, it.covered_files));
    assert_eq!(rows.collect::<Vec<_>>(), [("python", 0, 1, 0), ("typescript", 2, 3, 2)]);
}
