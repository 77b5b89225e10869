//! `kg dead-code`. In each project, the names that hold `dead` are exactly those to be reported.

use std::path::Path;

use serde_json::{Value, json};

use crate::repo::{Repo, column};

fn names(list: &Value) -> Vec<String> {
    column(list, "name")
}

#[track_caller]
fn check(files: &str) -> Repo {
    let repo = Repo::new(files);
    let declared = "MATCH (s:Symbol) WHERE lower(s.name) CONTAINS 'dead' AND s.kind <> 'constructor' \
                    RETURN s.id AS id";
    let [mut expected, mut found] = [&["cypher", declared][..], &["dead-code"]]
        .map(|args| column(&repo.json(args)["results"], "id"));
    expected.sort();
    found.sort();
    assert!(!expected.is_empty());
    assert_eq!(found, expected);
    repo
}

#[test]
fn the_cases_of_the_corpus_hold() {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("../gold-corpus/cases");
    let (repo, mut judged) = (Repo::new(""), 0);
    for case in std::fs::read_dir(cases).unwrap().map(|entry| entry.unwrap().path()) {
        let Ok(text) = std::fs::read_to_string(case.join("expect.json")) else { continue };
        let expected: Value = serde_json::from_str(&text).unwrap();
        let Some(dead) = expected["dead"].as_array() else { continue };
        let results = &repo.json(&["dead-code", "--root", case.to_str().unwrap()])["results"];
        let places = column(results, "file").into_iter().zip(column(results, "line"));
        let places: Vec<_> = places.map(|(file, line)| json!(format!("{file}:{line}"))).collect();
        assert!(dead.iter().all(|place| places.contains(place)), "{case:?}: {places:?}");
        let mut alive = expected["alive"].as_array().into_iter().flatten();
        assert!(!alive.any(|place| places.contains(place)), "{case:?}: {places:?}");
        judged += 1;
    }
    assert!(judged >= 6);
}

#[test]
fn python() {
    check(
        r#"
=== pyproject.toml
[project]
name = "shop"
[project.scripts]
shop = "shop:run"
=== shop/__init__.py
from .cli import run
=== shop/cli.py
import functools, importlib, sys
from flask import Flask, View
from . import tools
from .more import dead_though_imported
if sys.platform == "win32":
    from .more import console
else:
    def console(): ...
app = Flask("shop")
_TABLE = {"a": lambda: _in_table()}
_DEAD_TABLE = [1]
_started = _side_effect()
def _side_effect(): ...
def _in_table(): ...
@app.route("/")
def index(): ...
@functools.cache
def dead_cached(): ...
def dead_ping(): dead_pong()
def dead_pong(): dead_ping()
class Page(View):
    def _hook(self): ...
class Base:
    def go(self): self.step()
    def step(self): ...
class Mixin:
    def step(self): ...
class Walker(Mixin, Base):
    def __eq__(self, other): ...
    def visit(self, kind): getattr(self, "on_" + kind)()
    def on_leaf(self): ...
    def as_callback(self): ...
    def by_string(self): ...
    def dead_method(self): ...
class Stand:
    def _act(self): ...
class Holder:
    def __init__(self): self.actor = Stand()
class Understudy:
    def _act(self): ...
class DeadClass:
    def __init__(self): self.size = 1
    def dead_inside(self): ...
def run(thing, name):
    Walker().visit(name), Walker().go(), Page(), console(), _TABLE
    thing.actor = Understudy()
    Holder().actor._act()
    print(thing.as_callback, getattr(thing, "by_string"), getattr(tools, name))
    importlib.import_module(f"shop.plugins.{name}")
=== shop/tools.py
def _escaped(): ...
=== shop/more.py
def console(): ...
def dead_though_imported(): ...
=== shop/plugins/csv.py
def load(): ...
def _dead_in_plugin(): ...
=== shop/migrations/first.py
def upgrade(): ...
=== tests/test_shop.py
def test_it(): _helper()
def _helper(): ...
def _dead_helper(): ...
"#,
    );
}

#[test]
fn the_users_of_one_start_share_their_edges_to_the_names_that_have_it() {
    let users = (0..9).map(|n| format!("def use_{n}(it, kind): getattr(it, 'on_' + kind)\n"));
    let names = (0..9).map(|n| format!("def on_{n}(): ...\n"));
    let repo = Repo::new(&format!("=== a.py\n{}", users.chain(names).collect::<String>()));
    let edges = "MATCH (m:Mention)-[e:MAY_KEEP]-() RETURN m.id AS id, count(*) AS edges";
    let expected = serde_json::json!([{"id": "python:on_…", "edges": 18}]);
    assert_eq!(repo.json(&["cypher", edges])["results"], expected);
}

#[test]
fn go_and_java() {
    check(
        r#"
=== go.mod
module example.com/m
=== main.go
package main
import "example.com/m/internal/store"
type shape interface{ area() int }
type square struct{}
func (square) area() int { return side() }
func (square) String() string { return "" }
func (square) deadMethod() {}
type deadShape struct{}
func side() int { return 1 }
func init() { first() }
func init() { second() }
func first() {}
func second() {}
//export fromC
func fromC() {}
func main() { var s shape = square{}; s.area(); store.Open(); native() }
=== os_linux.go
package main
func native() {}
=== os_windows.go
package main
func native() { onlyThere() }
func onlyThere() {}
func deadOnWindows() {}
=== main_test.go
package main
func TestIt(t *T) {}
func deadHelper() {}
=== internal/store/store.go
package store
func Open() {}
func DeadThoughCapital() {}
=== api/api.go
package api
func Offered() { behind() }
func behind() {}
=== src/app/Main.java
package app;
public class Main {
    private Main() {}
    public static void main(String[] args) throws Exception {
        Step step = () -> {};
        new Thread(new Runnable() { public void run() { inAnonymous(); } });
        new Job().toString();
        Main.class.getDeclaredMethod("byName");
    }
    public void exported() {}
    private static void inAnonymous() {}
    private static void byName() {}
    @Scheduled private void tick() {}
    @SuppressWarnings("unused") private void deadAnnotated() {}
}
interface Step { void take(); }
class Job extends java.util.TimerTask {
    public void run() {}
    private Object readResolve() { return this; }
    private void deadPrivate() {}
    static { Step.class.getDeclaredMethods(); new Mirror().list(); }
}
class Mirror {
    void list() { getClass().getDeclaredMethods(); }
    private void reflected() {}
}
class DeadClass { DeadClass() {} }
"#,
    );
}

#[test]
fn rust() {
    check(
        r#"
=== Cargo.toml
[package]
name = "oven"
edition = "2021"
=== src/lib.rs
mod inner;
pub mod open;
pub use inner::passed_on;
=== src/open.rs
const LIMIT: u32 = 1;
const DEAD_LIMIT: u32 = 2;
macro_rules! bake { () => { only_in_macro() }; }
macro_rules! dead_macro { () => {}; }
fn only_in_macro() {}
#[derive(Deserialize)]
pub struct Tray { #[serde(default = "fallback")] size: u32 }
fn fallback() -> u32 { 1 }
impl Tray {
    pub fn offered(&self) { bake!(); println!("{LIMIT}"); heat() }
    fn dead_method(&self) {}
}
impl Drop for Tray { fn drop(&mut self) { cool() } }
fn cool() {}
#[cfg(unix)] fn heat() {}
#[cfg(windows)] fn heat() { only_there() }
#[cfg(windows)] fn only_there() {}
#[no_mangle] extern "C" fn from_c() {}
#[inline] fn dead_inlined() {}
mockall::mock! { pub Door { fn given_away(&self); } }
mod plain { pub struct Lock; impl Lock { pub(crate) fn take() {} pub(crate) fn dead_in_any_build() {} } }
mod fast { pub struct Lock; impl Lock { pub fn take() {} } }
#[cfg(unix)] use fast::Lock;
#[cfg(not(unix))] use plain::Lock;
pub fn guarded() -> Option<Lock> { Lock::take(); None }
#[test] fn bakes() {}
=== src/inner.rs
pub fn passed_on() {}
pub fn dead_though_pub() {}
struct DeadStruct;
"#,
    );
}

const WEB: &str = r#"
=== package.json
{"name": "web", "private": true, "bin": {"web": "dist/cli.js"}}
=== src/cli.ts
import { used, Store } from "./lib";
import { Readable } from "stream";
interface Sink { put(): void }
class Plain { put() {} private deadPrivate() {} }
class Source extends Readable { _read() {} }
function fill(sink: Sink, thing: any) { sink.put(); thing.maybe(); }
function deadHelper() {}
declare global { interface Window { shop: string } }
class Other { maybe() {} }
fill(new Plain(), [new Source(), new Store(), new Other(), { onDone() { used(); } }, import("./lazy")]);
=== src/lib.ts
export function used() {}
export function spare() { behindSpare(); }
function behindSpare() {}
export function forTests() {}
export class Store { spareMethod() {} }
=== src/lazy.ts
export function loadedLater() {}
=== src/lib.test.ts
import { forTests } from "./lib";
forTests();
=== app/routes/shop.tsx
export default function Page() { return <Row />; }
function Row() { return null; }
=== src/old.js
function listed() {}
class Old { _deadByConvention() {} }
new Old();
module.exports = { listed };
"#;

#[test]
fn exports_test_only_code_and_guesses_are_lists_of_their_own() {
    let repo = check(WEB);
    let all = repo.json(&["dead-code", "--unused-exports", "--test-only", "--possible"]);
    assert_eq!(
        names(&all["results"]),
        ["Plain.deadPrivate", "deadHelper", "Old._deadByConvention"]
    );
    assert_eq!(all["total"], 3);
    assert_eq!(
        names(&all["unused_exports"]),
        ["spare", "behindSpare", "Store.spareMethod", "listed"]
    );
    assert_eq!(names(&all["test_only"]), ["forTests"]);
    assert!(names(&all["possible"]).contains(&"Other.maybe".to_owned()), "{all}");
    assert_eq!(repo.json(&["dead-code", "--min-confidence", "0"])["possible_total"], 0);
    assert_eq!(repo.json(&["dead-code"]).get("unused_exports"), None);

    let page = repo.json(&["dead-code", "--unused-exports", "--limit", "4"]);
    assert_eq!(names(&page["unused_exports"]), ["spare"]);
    assert_eq!((&page["unused_exports_total"], &page["next_offset"]), (&json!(4), &json!(4)));
    let filtered =
        repo.json(&["dead-code", "--unused-exports", "--path", "src", "--exclude", "*.ts"]);
    assert_eq!((&filtered["total"], &filtered["unused_exports_total"]), (&json!(1), &json!(1)));
    let text = repo.ok(&["dead-code", "--explain"]);
    assert!(text.contains("dead_code.cypher ran") && !text.contains("safe to delete"), "{text}");
}

#[test]
fn why_gives_the_chain_from_an_entry_point() {
    let repo = Repo::new(WEB);
    let why = |symbol| {
        let answer = repo.json(&["dead-code", "--why", symbol]);
        let steps = names(&answer["results"]).into_iter().zip(column(&answer["results"], "reason"));
        let steps: Vec<_> = steps.map(|(name, reason)| format!("{name} ({reason})")).collect();
        format!("{}: {}", answer["status"].as_str().unwrap(), steps.join(" > "))
    };
    assert_eq!(why("Row"), "alive: Page (convention) > Row (null)");
    assert_eq!(
        why("Other.maybe"),
        "possible: <module> (manifest) > fill (null) > Other.maybe (null)"
    );
    repo.write("src/twin.ts", "class Twin { maybe() {} }");
    assert!(why("Other.maybe").ends_with("fill (null) > Other.maybe (unresolved)"));
    assert_eq!(why("deadHelper"), "dead: ");
    assert!(repo.ok(&["dead-code", "--why", "Row"]).contains("at app/routes/shop.tsx:1"));
    assert!(repo.fails(&["dead-code", "--why", "src/lib.ts"]).contains("is not one symbol"));
}

#[test]
fn a_long_chain_is_followed_to_its_end() {
    let links: String = (0..400).map(|n| format!("def _f{n}(): _f{}()\n", n + 1)).collect();
    check(&format!("=== __main__.py\n{links}def _f400(): ...\ndef _dead(): ...\n_f0()"));
}

#[test]
fn it_says_when_no_entry_point_was_found_and_what_it_could_not_read() {
    let repo = Repo::new("=== a.py\ndef _f(): ...");
    let answer = repo.json(&["dead-code"]);
    assert_eq!(answer["verdict"], "low_confidence");
    assert!(answer["warnings"][0].as_str().unwrap().starts_with("no entry point was found"));
    repo.write("b.py", "def broken(:\n# _f\n");
    assert_eq!(repo.json(&["dead-code"])["verdict"], "degraded");
}
