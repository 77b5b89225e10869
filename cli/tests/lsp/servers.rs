//! `kg verify` and `kg hover` with the real servers.

use expect_test::expect;
use serde_json::json;

use super::{callers, is_installed};
use crate::indexers::{GO_WORKSPACE, UNTIDY_GO_MODULE, contents_below};
use crate::repo::{Repo, Run, column};

/// In `app`, the syntax rung cannot tell that `keep` calls `found`, after an emoji, and supposes that
/// `undo` calls the project's `refuted`, which it does not. `start` calls the imported `connect`.
pub struct Shop {
    pub server: &'static str,
    pub files: &'static str,
    pub app: &'static str,
    pub store: &'static str,
    pub found: &'static str,
    pub refuted: &'static str,
}

pub const PYTHON: Shop = Shop {
    server: "pyright-langserver",
    files: r#"
=== store.py
class Store:
    def save(self): ...
    def rollback(self): ...

def connect(): return Store()
=== app.py
import functools, sqlite3
from store import Store, connect

def keep(all: list[Store]): _ = "😀😀😀😀😀"; functools.reduce(lambda a, b: a, all).save()
def undo(): sqlite3.connect("db").rollback()
def start(): return connect()
"#,
    app: "app.py",
    store: "store.py",
    found: "save",
    refuted: "rollback",
};

pub const TYPESCRIPT: Shop = Shop {
    server: "typescript-language-server",
    files: r#"
=== tsconfig.json
{"compilerOptions": {"strict": true, "lib": ["es2015"], "types": []}}
=== store.ts
export class Store {
  /* 😀😀😀😀😀 */ save() {}
  getTime() {}
}
export function connect() { return new Store(); }
=== app.ts
import { Store, connect } from "./store";
export function keep(s: Store) { "😀😀😀😀😀"; Reflect.get({ s }, "s").save(); }
export function undo() { Reflect.get({ d: new Date() }, "d").getTime(); }
export function start() { return connect(); }
"#,
    app: "app.ts",
    store: "store.ts",
    found: "save",
    refuted: "getTime",
};

pub const GO: Shop = Shop {
    server: "gopls",
    files: r#"
=== go.mod
module shop

go 1.21
=== .kgignore
wire.go
=== wire.go
package shop

func wired() Store { return Store{} }
=== store.go
package shop

type Store struct{}

func ( /* 😀😀😀😀😀 */ Store) save() {}
func (Store) Lock()  {}
func connect() Store { return Store{} }
=== app.go
package shop

import "sync"

type Inner struct{ Store }
type Outer struct {
	sync.Mutex
	Inner
}

func keep()        { _ = "😀😀😀😀😀"; wired().save() }
func undo(o *Outer) { o.Lock() }
func start() Store { return connect() }
"#,
    app: "app.go",
    store: "store.go",
    found: "save",
    refuted: "Lock",
};

/// Deeper than rust-analyzer looks by itself.
pub const RUST: Shop = Shop {
    server: "rust-analyzer",
    files: r#"
=== services/shop/Cargo.toml
[package]
name = "shop"
version = "0.1.0"
edition = "2021"
=== services/shop/src/store.rs
pub struct Store;
impl Store {
    /* 😀😀😀😀😀 */ pub fn save(&self) {}
    pub fn count_ones(&self) {}
}
pub fn connect() -> Store { Store }
=== services/shop/src/lib.rs
mod store;
use store::{connect, Store};
macro_rules! same { ($value:expr) => { $value }; }
pub fn keep() { let _ = "😀😀😀😀😀"; same!(Store).save(); }
pub fn undo() { same!(1u8).count_ones(); }
pub fn start() -> Store { connect() }
"#,
    app: "services/shop/src/lib.rs",
    store: "services/shop/src/store.rs",
    found: "save",
    refuted: "count_ones",
};

fn settles_what_syntax_cannot(shop: &Shop, command: &str) {
    if !is_installed(shop.server) {
        return;
    }
    let repo = Repo::new(shop.files);
    assert_eq!(repo.json(&["callers", shop.found])["total"], 0);
    assert!(callers(&repo, shop.refuted)[0].starts_with("undo syntax"));

    let before = contents_below(&repo.root());
    let report = repo.json(&["verify", "--all", "--lsp", command]);
    assert_eq!(contents_below(&repo.root()), before);
    assert_eq!(report["verdict"], "ok", "{report:#}");
    assert_eq!(report["verification"]["refuted"], 1, "{report:#}");
    assert_eq!(callers(&repo, shop.found), ["keep lsp"]);
    assert_eq!(callers(&repo, shop.refuted), [""; 0]);
    assert_eq!(callers(&repo, "connect"), ["start lsp"]);
}

#[test]
fn typescript_language_server_settles_what_syntax_cannot() {
    settles_what_syntax_cannot(&TYPESCRIPT, "typescript-language-server --stdio");
}

#[test]
#[cfg(unix)]
fn typescript_7_is_its_own_server_and_version_5_is_not() {
    if !is_installed("tsc7") || !is_installed("tsc") {
        return;
    }
    let folders = Vec::from_iter(std::env::split_paths(&std::env::var_os("PATH").unwrap()));
    let found = |name: &str| folders.iter().map(|it| it.join(name)).find(|it| it.exists()).unwrap();
    for (program, state) in [("tsc7", "ok"), ("tsc", "optional")] {
        let repo = Repo::new(TYPESCRIPT.files);
        for (real, name) in [(program, "tsc"), ("node", "node")] {
            std::os::unix::fs::symlink(found(real), repo.user_home().join(name)).unwrap();
        }
        let run = |args| Run::of(repo.command(args).env("PATH", repo.user_home()));
        let checkup = run(&["doctor"]).ok();
        let server = checkup.lines().find(|line| line.contains("language server")).unwrap();
        assert!(server.starts_with(state), "{checkup}");
        if state == "ok" {
            run(&["verify", "--all", "--lsp", "auto"]).ok();
            assert_eq!(callers(&repo, TYPESCRIPT.found), ["keep lsp"]);
        }
    }
}

#[test]
fn gopls_settles_what_syntax_cannot() {
    settles_what_syntax_cannot(&GO, "gopls");
}

#[test]
fn gopls_changes_no_module_file() {
    if !is_installed(GO.server) {
        return;
    }
    for (more, flags) in [(GO_WORKSPACE, ""), ("", "-mod=mod")] {
        let repo = Repo::new(&format!("{UNTIDY_GO_MODULE}{more}"));
        let before = contents_below(&repo.root());
        let mut verify = repo.command(&["verify", "--all", "--lsp", "gopls"]);
        // The cache of modules is in the real home folder.
        Run::of(verify.env("HOME", std::env::var_os("HOME").unwrap()).env("GOFLAGS", flags)).ok();
        assert_eq!(callers(&repo, "wait"), ["main lsp"]);
        assert_eq!(contents_below(&repo.root()), before);
    }
}

#[test]
fn rust_analyzer_settles_what_syntax_cannot() {
    settles_what_syntax_cannot(&RUST, "auto");
}

#[test]
fn pyright_settles_what_syntax_cannot_even_under_a_name_that_kg_does_not_know() {
    settles_what_syntax_cannot(&PYTHON, "sh -c 'exec pyright-langserver --stdio'");
}

#[test]
fn several_servers_report_together_and_their_evidence_can_be_dropped() {
    if !is_installed(PYTHON.server) || !is_installed(GO.server) {
        return;
    }
    let repo = Repo::new(&format!("{}{}", PYTHON.files, GO.files));
    let verify = ["verify", "--lsp", "gopls", "--lsp", "pyright-langserver"];
    expect![[r#"
        asked gopls, pyright-langserver about 3 sites: 1 confirmed, 1 added, 1 refuted, 0 external, 0 local
        app.go
          11 save      store.go::Store.save#method
        app.py
           4 save      store.py::Store.save#method  was a guess
           5 rollback  nothing in this project      was store.py::Store.rollback#method
    "#]]
    .assert_eq(&repo.ok(&verify));
    expect![[r#"
        no site is uncertain; --all takes every site
    "#]]
    .assert_eq(&repo.ok(&verify));

    let hover = repo.json(&["hover", "app.go:13:connect", "--lsp", "gopls"]);
    assert!(hover["hover"].as_str().unwrap().contains("func connect() Store"), "{hover:#}");
    assert_eq!(column(&hover["results"], "id"), ["store.go::connect#function"]);
    crate::manual::check_schema(&repo, "hover", &["hover", "app.go:13:connect", "--lsp", "gopls"]);
    crate::manual::check_schema(&repo, "verify", &verify);

    assert_eq!(repo.json(&["verify", "--drop"])["results"][0]["resolver"], json!("lsp"));
    assert_eq!(callers(&repo, "store.py::rollback"), ["undo syntax?"]);
}
