//! The breaking changes in `kg changes` and `kg check`.

use expect_test::expect;

use crate::repo::Repo;

/// `files` has `«old|new»` for each part that changes.
fn edited(files: &str) -> Repo {
    let version = |side: usize| {
        let parts = files.split(['«', '»']).enumerate();
        String::from_iter(
            parts.map(|(at, it)| if at % 2 == 1 { it.split('|').nth(side).unwrap() } else { it }),
        )
    };
    let repo = Repo::committed(&version(0));
    for file in version(1).split("=== ").skip(1) {
        let (path, text) = file.split_once('\n').unwrap();
        repo.write(path, format!("{}\n", text.trim_end()));
    }
    repo
}

fn breaks(files: &str) -> String {
    let reply = edited(files).json(&["changes", "--budget=0"]);
    let lines = reply["breaks"].as_array().unwrap().iter().map(|it| {
        let [name, message] = ["name", "message"].map(|field| it[field].as_str().unwrap());
        format!("{}{name} {message}\n", if it["certain"] == true { "" } else { "? " })
    });
    format!("{}{} {}\n", lines.collect::<String>(), reply["bump"], reply["next_version"])
}

#[test]
fn python_parameters_count_by_name_and_by_place() {
    let files = r#"
=== pyproject.toml
[project]
name = "tax"
version = "1.4.2"
=== tax/__init__.py
from ._core import «moved|moved», «dropped|moved as other»
=== tax/_core.py
def moved(): ...
def dropped(): ...
«def hidden(): ...|»
=== tax/rates.py
import abc
«def gone(): ...|»
«def _private(): ...|»
def required(a«|, b»): ...
def optional(a«|, b=1»): ...
def renamed(«a|b»): ...
def unnamed(«a|b», /): ...
def keyword(a, «|*, »b=1): ...
def reordered(*, «a=1, b=2|b=2, a=1»): ...
def annotated(a«|: int»): ...
class Store(abc.ABC):
    «pass|@abc.abstractmethod»
    «|def load(self): ...»
class Lazy(«object|object»):
    «def old(self): ...|def __getattr__(self, name): ...»
=== tests/test_tax.py
«def test_gone(): ...|»
"#;
    expect![[r#"
        dropped is removed
        gone is removed
        required has the new required parameter `b`
        renamed has renamed the parameter `a` to `b`
        keyword now takes `b` only by name
        Store.load is a member that implementers now need
        ? Lazy.old is removed, but __getattr__ may supply it
        "major" "2.0.0"
    "#]]
    .assert_eq(&breaks(files));
}

#[test]
fn go_types_and_interfaces() {
    let files = r#"
=== go.mod
module example.com/tax
=== tax.go
package tax
func Wider(a «int|int64») {}
func Pointer(a «|*»Table) {}
func Grouped(«a int, b int|x, y int») {}
type Table struct{ «Rows int|Columns int» }
type Open interface { Read(); «|Write()» }
type Sealed interface { seal(); «|Write()» }
=== internal/help/help.go
package help
«func Gone() {}|»
"#;
    expect![[r#"
        Wider was `func Wider(a int)`, and is now `func Wider(a int64)`
        Pointer was `func Pointer(a Table)`, and is now `func Pointer(a *Table)`
        Table.Rows is removed
        Open.Write is a member that implementers now need
        "major" null
    "#]]
    .assert_eq(&breaks(files));
    let renamed =
        "=== go.mod\nmodule example.com/tax«|/v2»\n=== tax.go\npackage tax\nfunc Rate() {}";
    expect![[r#"
        example.com/tax is now imported as example.com/tax/v2
        "major" null
    "#]]
    .assert_eq(&breaks(renamed));
}

#[test]
fn rust_reaches_only_what_is_public_all_the_way() {
    let files = r#"
=== Cargo.toml
[package]
name = "tax"
version = "0.3.1"
=== src/lib.rs
mod rate;
pub(crate) mod inner;
pub use rate::rate;
«pub|pub(crate)» fn narrowed() {}
«#[doc(hidden)] pub fn hidden() {}|»
pub enum Open { A, «|B» }
#[non_exhaustive]
pub enum Closed { A, «|B» }
pub struct Opaque { secret: «u8|u16», «|pub more: u8» }
#[derive(«Clone, |»Debug)]
pub struct Id(«u8|u16»);
pub trait Store {
    «|fn load(&self);»
    «|fn peek(&self) {}»
}
impl Id { pub fn get(&«|mut »self) {} }
=== src/rate.rs
pub fn rate() {}
«pub fn helper() {}|»
=== src/inner.rs
«pub fn gone() {}|»
"#;
    expect![[r#"
        narrowed is no longer public
        Open.B is new, and literals and matches lack it
        Id no longer has Clone
        Store.load is a member that implementers now need
        Id.get was `pub fn get(&self)`, and is now `pub fn get(&mut self)`
        "major" "0.4.0"
    "#]]
    .assert_eq(&breaks(files));
}

#[test]
fn java_and_typescript_members() {
    let java = "=== src/main/java/tax/Store.java\npackage tax;\npublic interface Store {\n  «|void load();»\n  «|default void peek() {}»\n}\n\
        === src/main/java/tax/Table.java\npackage tax;\npublic «|final »class Table {\n  «public|private» void add(int a) {}\n  \
        public void put(int a) {}\n  «public void put(String a) {}|public void put(long a) {}»\n}";
    expect![[r#"
        Store.load is a member that implementers now need
        Table is now final
        Table.add is no longer public
        Table.put no longer has the form `public void put(String a)`
        "major" null
    "#]]
    .assert_eq(&breaks(java));
    let typescript = "=== package.json\n{\"name\": \"tax\", \"version\": \"2.0.0\", \"main\": \"index.ts\"}\n\
        === index.ts\nexport interface Options { a: number; «|b: string; c?: string» }\n\
        export function rate(«a|x»: number«|, b: number») {}\nexport function wide(a: «string|unknown») {}\n\
        === other.ts\n«export function unlisted() {}|»";
    expect![[r#"
        Options.b is a member that implementers now need
        rate has the new required parameter `b`
        ? wide was `function wide(a: string)`, and is now `function wide(a: unknown)`
        "major" "3.0.0"
    "#]]
    .assert_eq(&breaks(typescript));
}

#[test]
fn endpoints_and_proto_fields_count_in_an_application() {
    let files = r#"
=== requirements.txt
flask
=== app.py
from flask import Flask
app = Flask(__name__)
«@app.get("/old")|»
def old(): ...
@app.get("/users/«<name>|<int:name>»")
def user(name): ...
@app.get("/items/«<a>|<b>»")
def item(«a|b»): ...
=== shop.proto
syntax = "proto3";
package shop;
message Cart {
  «int32|string» size = 1;
  string note = «2|5»;
  string «old|new» = 3;
  «string gone = 4;|string added = 6;»
}
"#;
    expect![[r#"
        GET /old is removed
        GET /users/{name} now takes only /users/{name:int}
        Cart.size was `int32 size = 1`, and is now `string size = 1`
        Cart.note was `string note = 2`, and is now `string note = 5`
        Cart.old gave its number to new
        Cart.gone is removed
        "major" null
    "#]]
    .assert_eq(&breaks(files));
}

#[test]
fn an_addition_is_minor_and_a_fix_is_a_patch() {
    let library = |code| {
        format!(
            "=== Cargo.toml\n[package]\nname = \"a\"\nversion = \"1.2.3\"\n=== src/lib.rs\n{code}"
        )
    };
    assert_eq!(breaks(&library("pub fn a() {}\n«|pub fn b() {}»")), "\"minor\" \"1.3.0\"\n");
    assert_eq!(breaks(&library("pub fn a() {}\n«|fn b() {}»")), "\"patch\" \"1.2.4\"\n");
}

#[test]
fn check_fails_on_a_break_that_the_baseline_lacks() {
    let repo = edited(
        "=== kg.toml\n[check.no_breaking_changes]\n=== go.mod\nmodule a.b/c\n=== a.go\npackage c\n«func Gone() {}|»\nfunc Kept() {}",
    );
    assert!(repo.fails(&["check"]).contains("no version tag"));
    repo.git(&["tag", "v1.0.0"]);
    let run = repo.run(&["check"]);
    assert!(run.code == Some(1) && run.stdout.contains("Gone is removed"), "{}", run.stdout);
    repo.ok(&["check", "--update-baseline"]);
    repo.ok(&["check", "--since=HEAD"]);
    repo.write("a.go", "package c\n");
    let run = repo.run(&["check"]);
    assert!(
        run.code == Some(1) && run.stdout.contains("Kept") && !run.stdout.contains("Gone"),
        "{}",
        run.stdout
    );
}

#[test]
fn python_that_only_looks_like_a_break() {
    let files = r#"
=== pyproject.toml
[project]
name = "net"
version = "1.0.0"
=== net/__init__.py
import asyncio, dataclasses, typing
class Wire(asyncio.Protocol):
    «pass|def flush(self): ...»
class Shape(typing.Protocol):
    «pass|def area(self): ...»
«|@dataclasses.dataclass»
class Slot:
    «def __repr__(self): ...|pass»
«class Old:|Old = object()»
«    def run(self): ...|»
"#;
    expect![[r#"
        Shape.area is a member that implementers now need
        ? Slot.__repr__ is removed, but a decorator of its owner may supply it
        ? Old was a class, and is now a variable
        ? Old.run is removed, but its owner is now a value that may have it
        "major" "2.0.0"
    "#]]
    .assert_eq(&breaks(files));
}

#[test]
fn the_rule_needs_an_api_and_takes_todays_word_for_it() {
    let files = |folder| {
        format!(
            "=== p/Lib.java\npackage p;\npublic class Lib {{\n  «public void gone() {{}}|»\n}}\n\
             === src/main/java/{folder}/Demo.java\npackage {folder};\nclass Demo {{ public static void main(String[] it) {{}} }}"
        )
    };
    assert!(breaks(&files("examples")).contains("Lib.gone is removed"));
    let (repo, check) = (edited(&files("tool")), ["check", "--since=HEAD"]);
    repo.write("kg.toml", "[check.no_breaking_changes]\n");
    assert!(repo.fails(&check).contains("could never fail"));
    repo.write("kg.toml", "[check.no_breaking_changes]\n[dead_code]\nlibrary = true\n");
    assert!(repo.run(&check).stdout.contains("Lib.gone is removed"));
}

#[test]
fn an_overload_that_is_now_inherited_is_no_break() {
    let files = "=== p/Node.java\npackage p;\npublic class Node {\n  public void html() {}\n  protected void html(int a) {}\n}\n\
        === p/Page.java\npackage p;\npublic class Page extends Node {\n  «public void html() {}|protected void html(int a) {}»\n}";
    assert_eq!(breaks(files), "\"patch\" null\n");
}
