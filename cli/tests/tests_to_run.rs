//! The tests that `impact` selects, and their commands.

use expect_test::expect;

use crate::repo::{Repo, Run, column};

const PYTHON: &str = "
=== core.py
def leaf(): ...
def one(): leaf()
def two(): one()
def three(): two()
def four(): three()
def other(): ...

class Box:
    def __len__(self): return leaf()
    def open(self): leaf()
=== tests/conftest.py
import pytest
from core import one

@pytest.fixture
def ready():
    one()
=== tests/test_deep.py
from core import four
def test_deep(): four()
=== tests/test_near.py
from core import leaf
def test_near(): leaf()
=== tests/test_fixture.py
def test_ready(ready): ...
=== tests/test_name.py
def test_name(thing): thing.open().open()
=== tests/test_dunder.py
from core import Box
def test_len(): len(Box())
=== tests/test_other.py
from core import other
def test_other(): other()
";

fn commands(repo: &Repo, target: &str) -> String {
    let reply = repo.json(&["impact", "--tests", target]);
    let commands = reply["test_commands"].as_array().unwrap().iter();
    commands.map(|command| format!("{}\n", command.as_str().unwrap())).collect()
}

#[test]
fn tests_are_ranked_by_evidence_at_any_depth() {
    let repo = Repo::new(PYTHON);
    expect![[r#"
        impact of leaf  core.py:1
        tests to run: 5 files, 2 of them only possible
          tests/test_near.py:2     test_near   depth 1, by edges
          tests/test_deep.py:2     test_deep   depth 5, by edges
          tests/test_fixture.py:1  test_ready  depth 3, by a fixture
          tests/test_name.py:1     test_name   depth 2, possible, by a name
          tests/test_dunder.py:2   test_len    depth 3, possible, by an implicit call
        run: pytest tests/test_near.py tests/test_deep.py tests/test_fixture.py tests/test_name.py tests/test_dunder.py
        warning: tests that run the code by reflection, or as an installed program, may be missing
    "#]].assert_eq(&repo.ok(&["impact", "leaf", "--tests"]));
    assert_eq!(repo.json(&["impact", "leaf", "--depth", "1"])["tests_total"], 5);
    let page = repo.json(&["impact", "leaf", "--tests", "--limit", "1", "--offset", "1"]);
    assert_eq!(page["test_commands"][0], "pytest tests/test_deep.py");
    let cut = repo.ok(&["impact", "leaf", "--budget", "500"]);
    assert!(cut.contains("--tests lists all") && cut.contains("run those listed: pytest"), "{cut}");
}

#[test]
fn an_implementation_selects_only_the_tests_that_make_its_type() {
    let shapes = "class Shape:\n    def area(self): ...\ndef measure(shape: Shape): shape.area()
class Square(Shape):\n    def area(self): ...\nclass Disc(Shape):\n    def area(self): ...\n";
    let repo = Repo::new("");
    for (file, body) in
        [("disc", "measure(Disc())"), ("square", "measure(Square())"), ("idle", "Disc()")]
    {
        repo.write(
            format!("test_{file}.py"),
            format!("from shapes import *\ndef test_it(): {body}\n"),
        );
    }
    repo.write("shapes.py", shapes);
    assert_eq!(commands(&repo, "Disc.area"), "pytest test_disc.py\n");
    repo.write("shapes.py", shapes.replace("class Disc", "@injected\nclass Disc"));
    assert!(commands(&repo, "Disc.area").contains("test_square.py"));
}

#[test]
fn an_autouse_fixture_selects_every_test_below_its_conftest() {
    let repo = Repo::new(PYTHON);
    repo.write("tests/sub/test_a.py", "def test_a(): ...").write(
        "tests/sub/conftest.py",
        "import pytest, core\n@pytest.fixture(autouse=True)\ndef always(): core.other()\n",
    );
    assert_eq!(commands(&repo, "other"), "pytest tests/test_other.py tests/sub/test_a.py\n");
}

#[test]
fn each_runner_gets_its_command() {
    let repo = Repo::new(
        r#"
=== go/go.mod
module m
=== go/p/a.go
package p
func F() {}
=== go/p/a_test.go
package p
func TestF(t *T) { F() }
func TestG(t *T) {}
=== go/p/b_test.go
package p
func TestOther(t *T) {}
=== rs/Cargo.toml
[package]
name = "rs"
=== rs/src/lib.rs
pub mod sum;
=== rs/src/sum.rs
pub fn f() {}
#[cfg(test)]
mod tests { #[test] fn works() { super::f() } }
=== rs/tests/api.rs
#[test] fn api() { rs::sum::f() }
=== jvm/pom.xml
<project/>
=== jvm/core/pom.xml
<project/>
=== jvm/core/src/main/java/A.java
class A { static void f() {} }
=== jvm/core/src/test/java/ATest.java
class ATest { @Test void works() { A.f(); } }
=== js/lib.js
export function f() {}
=== js/bare.test.js
import { f } from './lib.js'; f();
=== js/j/package.json
{"devDependencies": {"jest": "29"}}
=== js/j/a.test.js
import { f } from '../lib.js'; f();
=== js/m/package.json
{"scripts": {"test": "mocha --require test/env test/"}}
=== js/m/test/a.js
import { f } from '../../lib.js'; f();
=== js/v/package.json
{"scripts": {"test": "vitest"}, "devDependencies": {"jest": "29"}}
=== js/v/a.spec.ts
import { f } from '../lib.js'; f();
"#,
    );
    let targets = ["F", "rs/src/sum.rs::f", "A.f", "js/lib.js::f"];
    expect![[r#"
        (cd ./go && go test ./p -run '^(TestF)$')
        (cd ./rs && cargo test --lib -- sum::)
        (cd ./rs && cargo test --test api -- --exact api)
        (cd ./jvm/core && mvn test -Dtest=ATest)
        (cd ./js/j && npx --no -- jest --runTestsByPath a.test.js)
        (cd ./js/m && npx --no -- mocha --require test/env test/a.js)
        (cd ./js/v && npx --no -- vitest run a.spec.ts)
    "#]]
    .assert_eq(&targets.map(|target| commands(&repo, target)).concat());
    assert!(
        repo.ok(&["impact", "js/lib.js::f"])
            .contains("no manifest names a known runner for 1 file")
    );
}

#[test]
fn a_shell_reads_each_path_as_it_is() {
    let repo = Repo::new("=== a.py\ndef f(): ...");
    let paths = ["-k/test_a.py", "it's $(echo x);/test_a.py", "{a,b}/test_a.py"];
    for path in paths {
        repo.write(path, "from a import f\ndef test_f(): f()\n");
    }
    let script = format!("pytest() {{ printf '%s\\n' \"$@\"; }}; {}", commands(&repo, "f"));
    let seen = Run::of(repo.program("bash").args(["-c", &script])).ok();
    assert_eq!(seen, format!("./{}\n", paths.join("\n")));
}

#[test]
fn untyped_javascript_falls_back_on_names_and_imports() {
    let repo = Repo::new(
        "
=== lib.js
var res = module.exports = {};
res.send = function send() {};
res.end = function end() {};
=== test/send.js
var app = require('../lib');
it('sends', function (response) { response.send().send(); });
=== test/end.js
var app = require('../lib');
it('ends', function (response) { response.end(); });
",
    );
    let tests = &repo.json(&["impact", "send", "--tests"]);
    assert_eq!(column(&tests["results"], "file"), ["test/send.js"]);
    assert_eq!(tests["verdict"], "low_confidence");
    let importers = &repo.json(&["impact", "lib.js::<module>#module", "--tests"])["results"];
    assert_eq!(column(importers, "file").len(), 2);
}

#[test]
fn single_tests_are_named_with_their_classes_and_subclasses() {
    let repo = Repo::new(
        "
=== core.py
def one(): ...
def two(): ...
=== test_base.py
import core
class TestBase:
    def test_one(self): core.one()
    def test_other(self): ...
class TestReady:
    def setup_method(self): core.two()
    def test_ready(self): ...
class Fake:
    def go(self): core.one()
def test_fake(): Fake().go()
=== test_more.py
from test_base import TestBase as Base
class TestMore(Base): ...
def test_unrelated(): ...
",
    );
    expect![[r#"
        pytest test_base.py::TestBase::test_one test_base.py::test_fake test_more.py::TestMore
        pytest test_base.py::TestReady
    "#]]
    .assert_eq(&(commands(&repo, "one") + &commands(&repo, "two")));
}

#[test]
fn a_closure_selects_itself_and_a_hook_its_suite() {
    let repo = Repo::new(
        r#"
=== package.json
{"devDependencies": {"mocha": "10"}}
=== lib.js
export function one() {}
export function two() {}
=== test/a.js
import { one, two } from '../lib.js';
describe('cart', () => {
  it('adds', () => one());
  it('idles', () => {});
  describe('ready', () => {
    beforeEach(() => two());
    it('works', () => {});
  });
});
"#,
    );
    expect![[r#"
        npx --no -- mocha test/a.js --grep '(cart .*adds$)'
        npx --no -- mocha test/a.js --grep '(cart .*ready)'
    "#]]
    .assert_eq(&(commands(&repo, "one") + &commands(&repo, "two")));
}

#[test]
fn unlikely_files_are_bounded_and_the_nearest_are_kept() {
    let repo =
        Repo::new("=== boot.py\nfrom tax import rate\nLIMIT = rate()\n=== tax.py\ndef rate(): ...");
    for name in (0..34).map(|it| it.to_string()).chain(["tax".to_owned()]) {
        repo.write(format!("tests/test_{name}.py"), "import boot\ndef test_it(): ...\n");
    }
    let counts = |more: &[&str]| {
        let reply = repo.json(&[&["impact", "--tests", "rate"], more].concat());
        assert_eq!(reply["results"][0]["file"], "tests/test_tax.py");
        (reply["total"].as_u64().unwrap(), reply["tests_left_out"].as_u64().unwrap())
    };
    assert_eq!((counts(&[]), counts(&["--min-confidence=0"])), ((10, 25), (35, 0)));
}

#[test]
fn what_the_settings_name_may_run_in_any_request() {
    let repo = Repo::new(
        r#"
=== requirements.txt
django
=== settings.py
ROOT_URLCONF = "urls"
TEMPLATES = [{"OPTIONS": {"context_processors": ["shop.basket"]}}]
=== shop.py
def basket(request): ...
def home(request): ...
=== urls.py
from django.urls import path
import shop
urlpatterns = [path("", shop.home)]
=== test_shop.py
from django.test import TestCase
class ShopTest(TestCase):
    def test_home(self): self.client.get("/")
    def test_plain(self): ...
"#,
    );
    let reply = repo.json(&["impact", "--tests", "basket"]);
    assert_eq!(column(&reply["results"][0]["tests"], "name"), ["ShopTest.test_home"]);
}

#[test]
fn a_changed_template_selects_the_tests_that_render_it() {
    let repo = Repo::committed(
        r#"
=== requirements.txt
django
=== templates/home.html
<p>{{ user }}</p>
=== shop.py
from django.shortcuts import render
def home(request): return render(request, "home.html")
=== test_shop.py
import shop
def test_home(): shop.home(None)
"#,
    );
    repo.write("templates/home.html", "<p>{% bogus %}</p>\n");
    assert_eq!(commands(&repo, "--diff"), "pytest test_shop.py\n");
}

#[test]
fn a_method_of_a_prototype_does_not_select_every_user_of_its_constructor() {
    let repo = Repo::new(
        "
=== cart.js
function Cart() {}
Cart.prototype.add = function () {};
Cart.prototype.clear = function () {};
module.exports = Cart;
=== test/add.js
const Cart = require('../cart');
it('adds', () => new Cart().add());
=== test/clear.js
const Cart = require('../cart');
it('clears', () => new Cart().clear());
=== test/add.bench.js
const Cart = require('../cart');
describe('speed', () => new Cart().add());
",
    );
    let tests = repo.json(&["impact", "Cart.add", "--tests"]);
    assert_eq!(column(&tests["results"], "file"), ["test/add.js"]);
}

#[test]
fn a_file_runs_whole_only_where_the_budget_has_no_room_for_its_tests() {
    let repo = Repo::new("=== a.py\ndef f(): ...");
    let tests: String = (0..20).map(|it| format!("def test_{it}(): f()\n")).collect();
    repo.write("test_a.py", format!("from a import f\n{tests}def test_other(): ...\n"));
    assert_eq!(commands(&repo, "f").matches("::").count(), 20);
    let tight = repo.ok(&["impact", "f", "--tests", "--budget=400"]);
    assert!(tight.contains("run: pytest test_a.py\n") && tight.contains("--budget 0"), "{tight}");
}
