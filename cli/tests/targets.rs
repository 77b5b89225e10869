//! The forms of a TARGET, and the errors for one that names too much or nothing.

use expect_test::expect;
use serde_json::Value;

use crate::repo::{Repo, Run, column};

const FILES: &str = "
=== shop/cart.py
import os

class Cart:
    def total(self):
        return 1

    def clear(self):
        pass

def total():
    return 2
=== shop/util.py
def inner(): pass
=== util.py
def outer(): pass
=== src/lib.rs
pub struct Walker;
impl Walker {
    pub fn step(&self) {}
}
=== Json.java
class Json {
    Json() {}
    void write(int n) {}
    void write(String s) {}
}
=== .gitignore
secret.py
=== secret.py
TOKEN = 'hunter2'
=== .env
TOKEN=hunter2
";

fn read_from(repo: &Repo, folder: &str, target: &str) -> Run {
    let root = repo.root();
    let args = ["read", target, "--format", "json", "--root", root.to_str().unwrap()];
    Run::of(repo.command(&args).current_dir(repo.path(folder)))
}

#[track_caller]
fn id_from(repo: &Repo, folder: &str, target: &str) -> String {
    let reply: Value = serde_json::from_str(&read_from(repo, folder, target).ok()).unwrap();
    column(&reply["results"], "id").concat()
}

#[test]
fn every_form_names_its_symbol() {
    let repo = Repo::new(FILES);
    let method = "shop/cart.py::Cart.total#method";
    let absolute = format!("{}:5", repo.path("shop/cart.py").display());
    for (target, id) in [
        (method, method),
        ("Cart.total", method),
        ("Cart::total", method),
        ("Cart.total()", method),
        ("total#method", method),
        ("shop.cart.Cart.total", method),
        ("shop/cart.py::Cart.total", method),
        ("shop/cart.py:5", method),
        ("./shop/cart.py:5:9", method),
        ("shop/cart.py:5:", method),
        (&absolute, method),
        ("shop/cart.py::total", "shop/cart.py::total#function"),
        ("cart.total", "shop/cart.py::total#function"),
        ("shop/::clear", "shop/cart.py::Cart.clear#method"),
        ("clear", "shop/cart.py::Cart.clear#method"),
        ("shop/cart.py:6", "shop/cart.py::Cart#class"),
        ("shop/cart.py:1", "shop/cart.py:1-1"),
        ("shop/cart.py:10-99", "shop/cart.py:10-11"),
        ("shop/cart.py", "shop/cart.py"),
        ("Walker::step", "src/lib.rs::Walker.step#method"),
        ("checkout::Walker::step", "src/lib.rs::Walker.step#method"),
        ("util.py::<module>", "util.py::<module>#module"),
        ("Json", "Json.java::Json#class"),
        ("Json.write(int)", "Json.java::Json.write(int)#method"),
    ] {
        assert_eq!(id_from(&repo, "", target), id, "{target}");
    }
}

const SPELLINGS: &str = "
=== lib/view.js
function View() {}
View.prototype.lookup = function () {};
exports.compile = function () {};
class Box { #open() {} open() {} 'a#b'() {} }
=== server.go
package server
type Context struct{}
func (c *Context) Next() {}
=== src/lib.rs
pub struct Glob<T>(T);
impl<T> Glob<T> { pub fn new() {} }
impl<T> std::fmt::Debug for Glob<T> { fn fmt(&self) {} }
impl<T> std::fmt::Display for Glob<T> { fn fmt(&self) {} }
macro_rules! message { () => {} }
=== Json.java
class Json {
    <T> void parse(String text, Class<T> type) {}
    void parse(String... texts) {}
}
";

#[test]
fn a_name_may_be_spelled_as_its_language_spells_it() {
    let repo = Repo::new(SPELLINGS);
    let targets = [
        "View.prototype.lookup",
        "lib/view.js::View.prototype.lookup",
        "View#lookup",
        "exports.compile",
        "module.exports.compile",
        "view.compile",
        "#open",
        "Box.#open",
        "Box#open",
        "a#b",
        "(*Context).Next",
        "server.(*Context).Next",
        "Glob<T>::new",
        "Glob::<Vec<u8>>::new",
        "Glob.fmt<Debug>",
        "<Glob<T> as std::fmt::Display>::fmt",
        "message!",
        "Json#parse(String, Class<T>)",
        "Json.parse(java.lang.String...)",
    ];
    let ids = targets.map(|target| format!("{target} = {}\n", id_from(&repo, "", target)));
    expect![[r#"
        View.prototype.lookup = lib/view.js::View.lookup#method
        lib/view.js::View.prototype.lookup = lib/view.js::View.lookup#method
        View#lookup = lib/view.js::View.lookup#method
        exports.compile = lib/view.js::exports.compile#function
        module.exports.compile = lib/view.js::exports.compile#function
        view.compile = lib/view.js::exports.compile#function
        #open = lib/view.js::Box.#open#method
        Box.#open = lib/view.js::Box.#open#method
        Box#open = lib/view.js::Box.open#method
        a#b = lib/view.js::Box.a#b#method
        (*Context).Next = server.go::Context.Next#method
        server.(*Context).Next = server.go::Context.Next#method
        Glob<T>::new = src/lib.rs::Glob.new#method
        Glob::<Vec<u8>>::new = src/lib.rs::Glob.new#method
        Glob.fmt<Debug> = src/lib.rs::Glob.fmt<std::fmt::Debug>#method
        <Glob<T> as std::fmt::Display>::fmt = src/lib.rs::Glob.fmt<std::fmt::Display>#method
        message! = src/lib.rs::message#macro
        Json#parse(String, Class<T>) = Json.java::Json.parse(String,Class)#method
        Json.parse(java.lang.String...) = Json.java::Json.parse(String...)#method
    "#]]
    .assert_eq(&ids.concat());
    for wrong in ["<Glob as Clone>::fmt", "Json.parse(String)", "Box.prototype.lookup"] {
        assert!(repo.fails(&["read", wrong]).contains("did you mean"), "{wrong}");
    }
}

#[test]
fn a_path_starts_at_the_root_or_the_current_folder_and_never_at_a_guess() {
    let repo = Repo::new(FILES);
    assert_eq!(id_from(&repo, "shop", "cart.py"), "shop/cart.py");
    assert_eq!(id_from(&repo, "shop", "shop/cart.py"), "shop/cart.py");
    assert_eq!(id_from(&repo, "shop", "./util.py"), "shop/util.py");
    assert_eq!(id_from(&repo, "shop", "../util.py"), "util.py");
    assert_eq!(id_from(&repo, "shop", "util.py::outer#function"), "util.py::outer#function");
    assert!(read_from(&repo, "shop", "util.py").failed().contains("both shop/util.py and util.py"));
}

#[test]
fn an_ambiguous_target_gets_ids_that_can_be_pasted() {
    let repo = Repo::new(FILES);
    expect![[r#"
        error: `total` is ambiguous: it names 2 symbols
          ask again with one of these ids:
            shop/cart.py::Cart.total#method  (line 4)
            shop/cart.py::total#function  (line 10)
    "#]]
    .assert_eq(&repo.fails(&["callers", "total"]));
    let run = repo.run(&["impact", "write", "--format", "json"]);
    let reply: Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!((run.code, reply["error"]["kind"].as_str()), (Some(2), Some("ambiguous_target")));
    let ids = column(&reply["error"]["candidates"], "id");
    assert_eq!(ids.len(), 2);
    for id in ids {
        assert_eq!(id_from(&repo, "", &id), id);
    }
}

#[test]
fn a_go_name_means_its_declaration_in_the_default_build_and_the_answer_says_so() {
    let repo = Repo::new(
        "=== p/on.go\n//go:build !slim\n\npackage p\nfunc Open() {}
=== p/off.go\n//go:build slim\n\npackage p\nfunc Open() {}",
    );
    let reply = repo.json(&["callers", "p.Open"]);
    assert_eq!(reply["target"]["id"], "p/on.go::Open#function");
    let warning = reply["warnings"][0].as_str().unwrap();
    assert!(warning.ends_with("other builds have p/off.go::Open#function"), "{warning}");
    repo.write("q/off.go", "//go:build slim\n\npackage q\nfunc Open() {}");
    assert!(repo.fails(&["callers", "Open"]).contains("it names 3 symbols"));
}

#[test]
fn an_unknown_target_gets_near_misses_or_the_reason() {
    let repo = Repo::new(FILES);
    let targets = [
        "Cart.claer",
        "walker",
        "Basket.clear",
        "shop/cart.py::Cart.clear#function",
        "zzzz",
        "cart.py",
        "shop/crat.py:3",
        "shop/cart.py:99",
        "shop/cart.py:5-2",
        "shop",
        " ",
        "x' OR true //",
    ];
    expect![[r#"
        error: no symbol is named `Cart.claer`
          did you mean one of these?
            shop/cart.py::Cart.clear#method  (line 7)
        error: no symbol is named `walker`
          did you mean one of these?
            src/lib.rs::Walker#struct  (line 1)
        error: no symbol is named `Basket.clear`
          did you mean one of these?
            shop/cart.py::Cart.clear#method  (line 7)
        error: no symbol is named `shop/cart.py::Cart.clear#function`
          did you mean one of these?
            shop/cart.py::Cart.clear#method  (line 7)
        error: no symbol is named `zzzz`
          nothing comes close; `outline` lists what is indexed
        error: no indexed file or folder is named `cart.py`
          did you mean one of these?
            shop/cart.py
        error: no indexed file or folder is named `shop/crat.py`
          did you mean one of these?
            shop/cart.py
        error: shop/cart.py has no line 99
          its lines run from 1 to 11
        error: the range in `shop/cart.py:5-2` is reversed
          write it as `shop/cart.py:2-5`
        error: `shop` is a folder
          read a file or a symbol in it; `outline` lists them
        error: the target is empty
          give a name, `Type.method`, `path::name`, `path:line`, a path or an id
        error: no indexed file or folder is named `x' OR true //`
          nothing comes close; `outline` lists what is indexed
    "#]]
    .assert_eq(&targets.map(|target| repo.fails(&["read", target])).concat());
}

#[test]
fn no_ignored_secret_or_outside_file_can_be_read() {
    let repo = Repo::new(FILES);
    let outside = repo.user_home().join("outside.py");
    std::fs::write(&outside, "TOKEN = 'hunter2'\n").unwrap();
    for (target, reason) in [
        ("secret.py", "not indexed"),
        ("secret.py:1-1", "not indexed"),
        ("secret.py::TOKEN", "not indexed"),
        (".env", "may hold secrets"),
        ("../home/outside.py", "outside the root"),
        (outside.to_str().unwrap(), "outside the root"),
    ] {
        let run = repo.run(&["read", target]);
        assert!(!format!("{run:?}").contains("hunter2"));
        assert!(run.failed().contains(reason), "{target}");
    }
}
