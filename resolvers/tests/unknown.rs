//! A call is external only with a reason.

use expect_test::expect;

use crate::check::{check_calls, check_edges, link};

#[test]
fn python_imports_need_a_manifest_or_the_standard_library() {
    check_calls(
        r#"
=== requirements.txt
PyYAML
=== app.py
import os, yaml, mystery.tools
from mystery import Client, run, open as opened
class Mine(Client):
    def work(self): self.inherited(); self.work()
def explained(): os.getcwd(); yaml.safe_load("").get("a")
def unexplained(typed: Client):
    run(); opened(); mystery.tools.deep(); typed.send(); Client().made(); typed[0].item()
=== star.py
from mystery import *
def starred(): anything(); len([])
"#,
        expect![[r#"
            Mine.work -> ?inherited (unknown_import)
            Mine.work -> app.py::Mine.work (self)
            unexplained -> ?run (unknown_import)
            unexplained -> ?opened (unknown_import)
            unexplained -> ?deep (unknown_import)
            unexplained -> ?send (unknown_import)
            unexplained -> ?Client (unknown_import)
            unexplained -> ?made (unknown_import)
            unexplained -> ?item (unknown_import)
            starred -> ?anything (unknown_import)
        "#]],
    );
}

#[test]
fn script_imports_need_a_manifest_or_the_runtime() {
    check_calls(
        r#"
=== package.json
{"dependencies": {"lodash": "4", "astro": "5"}, "devDependencies": {"@types/vscode": "1"}}
=== barrel.ts
export * from "mystery";
=== app.ts
import fs from "fs/promises"; import test from "node:test"; import map from "lodash/map";
import { window } from "vscode"; import { getEntry } from "astro:content";
import { Client, run } from "mystery"; import virtual from "virtual:thing";
import { passed } from "./barrel";
function explained() { fs.readFile(); test(); map(); window.show(); getEntry(); }
function unexplained(typed: Client) {
  run((given) => given.used()); typed.send(); new Client().made(); virtual(); passed();
}
"#,
        expect![[r#"
            unexplained -> ?run (unknown_import)
            unexplained -> ?used (unknown_import)
            unexplained -> ?send (unknown_import)
            unexplained -> ?Client (unknown_import)
            unexplained -> ?made (unknown_import)
            unexplained -> ?virtual (unknown_import)
            unexplained -> ?passed (unknown_import)
        "#]],
    );
}

#[test]
fn go_imports_need_a_requirement_or_the_standard_library() {
    check_calls(
        r#"
=== go.mod
module example.com/app
require (
    example.com/lib v1.0.0 // indirect
)
=== main.go
package main
import ("net/http"; "example.com/lib/sub"; "example.com/library"; "example.com/app/generated")
type Mine struct{ library.Client }
func explained() { http.Get(""); sub.New().Run() }
func unexplained(typed *library.Client, mine Mine) {
    library.New().Made(); typed.Send(); mine.Embedded(); generated.Register()
}
=== dot.go
package main
import . "example.com/dotted"
func dotted() { Anything(); len("") }
"#,
        expect![[r#"
            dotted -> ?Anything (unknown_import)
            unexplained -> ?New (unknown_import)
            unexplained -> ?Made (unknown_import)
            unexplained -> ?Send (unknown_import)
            unexplained -> ?Embedded (unknown_import)
            unexplained -> ?Register (unknown_import)
        "#]],
    );
}

#[test]
fn rust_paths_need_a_dependency_or_the_standard_library() {
    check_calls(
        r#"
=== Cargo.toml
package = { name = "app", edition = "2021" }
dependencies = { serde-json = "1", md-5 = "1" }
=== src/main.rs
use mystery::{Client, run};
fn explained() { std::env::args(); serde_json::to_string(); md5::compute(); u8::from_str_radix(); drop(1); }
fn unexplained(typed: Client) { run(); typed.send(); Client::connect().made(); other::direct(); }
mod globbed {
    use std::os::unix::prelude::*;
    fn explained() { module::function(); }
}
"#,
        expect![[r#"
            unexplained -> ?run (unknown_import)
            unexplained -> ?send (unknown_import)
            unexplained -> ?connect (unknown_import)
            unexplained -> ?made (unknown_import)
            unexplained -> ?direct (unknown_import)
        "#]],
    );
}

#[test]
fn an_unexplained_import_still_names_its_package() {
    check_edges(
        &["IMPORTS"],
        r#"
=== a.py
from mystery.tools import run
=== b.ts
import "mystery/tools";
=== c.go
package c
import "example.com/mystery"
=== d.rs
use mystery::run;
"#,
        expect![[r#"
            a.py IMPORTS package mystery
            b.ts IMPORTS package mystery
            c.go IMPORTS package example.com/mystery
            d.rs IMPORTS package mystery
        "#]],
    );
}

#[test]
fn a_name_from_an_unexplained_import_is_unbound() {
    let linked = link(
        r#"
=== a.py
from os import getcwd
from mystery import run
import mystery
handlers = [run, mystery.stop, getcwd]
run()
def use(client: mystery.Client): print(client)
"#,
    );
    let unbound = linked.links.liveness_facts.unbound.iter();
    let lines = unbound.map(|it| format!("{} {} {:?}\n", it.position.line, it.name, it.setting));
    expect![[r#"
        2 run Some(Code)
        4 run Some(Code)
        4 mystery Some(Code)
        4 stop Some(Code)
        5 run None
        6 mystery Some(Code)
        6 Client Some(Code)
    "#]]
    .assert_eq(&lines.collect::<String>());
}

#[test]
fn an_unexplained_base_is_an_outside_base() {
    let linked = link("\n=== a.py\nfrom mystery import Model\nclass Mine(Model): ...");
    let bases = linked.links.liveness_facts.outside_bases.iter().map(|(_, name)| name.as_str());
    assert_eq!(Vec::from_iter(bases.collect::<std::collections::BTreeSet<_>>()), ["Model"]);
}

#[test]
fn a_class_with_an_unknown_base_may_forward_to_a_namesake() {
    check_calls(
        r#"
=== package.json
{"dependencies": {"lib": "1"}}
=== a.js
import { Base } from "lib";
class Service { charge() {} }
class Proxy extends Base { js() { this.charge(); this.theirs(); super.js(); } }
class List extends Array { known() { this.charge(); } }
=== a.php
<?php
use Illuminate\Support\Facades\Facade;
class Service { function charge() {} }
class Billing extends Facade {}
function php() { Billing::charge(); Billing::theirs(); Facade::charge(); }
=== a.py
import argparse
class Service:
    def charge(self): ...
class Proxy(argparse.Namespace):
    def py(self): self.charge(); self.theirs(); super().py()
=== a.rb
class Service
  def charge; end
end
class Proxy < SimpleDelegator
end
def rb
  Proxy.new.charge
  Proxy.new.theirs
end
"#,
        expect![[r#"
            Proxy.js -> ?charge (unknown_member)
            php -> ?charge (unknown_member)
            Proxy.py -> ?charge (unknown_member)
            rb -> ?charge (unknown_member)
        "#]],
    );
}

#[test]
fn a_catch_all_may_forward_to_a_namesake() {
    check_calls(
        r#"
=== a.php
<?php
class Service { function charge() {} }
class Magic extends ArrayObject { static function __callStatic($name, $given) {} }
class Plain extends ArrayObject {}
function magic() { Magic::charge(); }
function plain() { Plain::charge(); }
=== a.py
class Service:
    def charge(self): ...
class Magic(dict):
    def __getattr__(self, name): ...
class Plain(dict): ...
def magic(): Magic().charge()
def plain(): Plain().charge()
=== a.rb
class Service
  def charge; end
end
class Magic < Hash
  def method_missing(name); end
end
class Plain < Hash
end
def magic
  Magic.new.charge
end
def plain
  Plain.new.charge
end
"#,
        expect![[r#"
            magic -> ?charge (unknown_member)
            magic -> ?charge (unknown_member)
            magic -> ?charge (unknown_member)
        "#]],
    );
}

#[test]
fn an_unknown_smart_pointer_may_lead_into_the_project() {
    check_calls(
        r#"
=== a.cpp
struct Widget { void draw() {} };
struct Handle : QSharedPointer<Widget> {};
void behind(QPointer<Widget> held, WidgetPtr named, Handle derived) { held->draw(); named->draw(); derived->draw(); }
void outside(QPointer<Widget> held, QLabel *plain, QPointer<QLabel> theirs) { held.isNull(); plain->draw(); theirs->show(); }
=== Cargo.toml
package = { name = "app", edition = "2021" }
dependencies.gc = "1"
=== src/main.rs
use gc::{Gc, Guard, Map};
struct Widget;
impl Widget { fn draw(&self) {} }
struct Other;
fn behind(a: Gc<Widget>, b: Gc<Guard<Widget>>, c: Gc<Box<Guard<Widget>>>) { a.draw(); b.draw(); c.draw(); }
fn outside(a: Gc<Widget>, b: Map<u8, Other>, c: Gc<Vec<Widget>>) { a.collect(); b.draw(); c.draw(); }
"#,
        expect![[r#"
            behind -> ?draw (unknown_receiver)
            behind -> a.cpp::Widget.draw (name_guess, possible)
            behind -> ?draw (unknown_receiver)
            behind -> a.cpp::Widget.draw (name_guess, possible)
            behind -> ?draw (unknown_receiver)
            behind -> a.cpp::Widget.draw (name_guess, possible)
            behind -> ?draw (unknown_member)
            behind -> ?draw (unknown_member)
            behind -> ?draw (unknown_member)
        "#]],
    );
}
