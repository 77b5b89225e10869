//! Reports that the real tools write. The commands are those of `docs/coverage.md`.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use expect_test::expect;
use kg_resolvers::ladder::EvidenceStore;
use tempfile::TempDir;

use super::{Options, gzipped};
use crate::check::{Linked, link, link_in};

const MANUAL: &str = include_str!("../../../docs/coverage.md");

const PYTHON: &str = r#"
=== shop/__init__.py
=== shop/cart.py
"""A cart."""
import functools


def one(): return 1
def never(): return 2


@functools.lru_cache(
    maxsize=2,
)
def total(
    count,
    rate=len("ab"),
):
    """The price.

    # It has a blank line.
    """
    def unused():
        return 0

    if count > 9:
        return 0
    else:
        return sum([
            count * rate,
        ])


class Cart:
    @property
    def size(self):
        return 1

    @size.setter
    def size(self, value):
        self.value = value


def prepare():
    return Cart()
=== tests/__init__.py
=== tests/test_cart.py
import unittest
import pytest
from shop.cart import Cart, one, prepare, total


@pytest.fixture
def cart():
    return prepare()


@pytest.mark.parametrize("count", [1, 2], ids=["a|b", "c::d"])
def test_total(count):
    assert total(count) == count * 2


def test_size(cart):
    cart.size = one()


class Shared:
    def test_reads(self):
        assert Cart().size == 1


class CartTest(Shared, unittest.TestCase):
    def test_one(self):
        assert one() == 1"#;

const SCRIPT: &str = "
=== package.json
{}
=== src/cart.js
// A cart.
const double = (count) =>
  count * 2;

function total(count) {
  const unused = () => {
    return 0;
  };

  return double(count);
}

class Cart {
  size() { return 1; }

  clear() {
    this.items = [];
  }
}

exports.never = function () {
  return 2;
};
Object.assign(exports, { total, Cart });
=== test/size.test.js
const test = globalThis.test ?? require('node:test');
test('size', () => { new (require('../src/cart').Cart)().size(); });
=== test/total.test.js
const test = globalThis.test ?? require('node:test');
test('total', () => { require('../src/cart').total(1); });";

const GO: &str = r#"
=== api/go.mod
module example.com/shop

go 1.21
=== api/shop.go
package shop

import "example.com/shop/tax"

func Total(
	count int,
) int {
	if count > 9 {
		return 0
	}

	// The tax is added last.
	return count + tax.Levy()
}

func Never() int { return 2 }
=== api/shop_test.go
package shop

import "testing"

func TestAdd(t *testing.T) { Total(1) }
=== api/tax/tax.go
package tax

func Levy() int { return 1 }

func Reset() {
}
=== api/tax/tax_test.go
package tax

import "testing"

func TestAdd(t *testing.T) { Reset() }"#;

const JAVA: &str = "
=== src/main/java/shop/Till.java
package shop;

public class Till {
    private int sum = 1;

    public int ring(int price) { return sum += price; }

    public int ring(String code) {
        Runnable unused = new Runnable() {
            public void run() {
                sum = 0;
            }
        };
        return code.length();
    }

    public void open() {
    }
}
=== src/test/java/shop/TillTest.java
package shop;

public class TillTest {
    static void testPrice() { new Till().ring(1); }

    public static void main(String[] arguments) {
        if (arguments.length == 0) { testPrice(); return; }
        new Till().ring(arguments[0]);
        new Till().open();
    }
}";

struct Project {
    source: &'static str,
    root: TempDir,
    linked: Linked,
}

impl Project {
    /// Without one of `programs`, says that the test is skipped, or under `CI=true` fails it.
    fn new(source: &'static str, programs: &[&str]) -> Option<Self> {
        let folders = std::env::var_os("PATH").unwrap_or_default();
        let is_installed = |name| std::env::split_paths(&folders).any(|it| it.join(name).is_file());
        if let Some(program) = programs.iter().find(|&it| !is_installed(it)) {
            let note =
                format!("{program} is missing; scripts/install-tools prints a folder with it\n");
            assert!(std::env::var("CI").as_deref() != Ok("true"), "{note}");
            // The test harness would capture `eprintln!`.
            std::io::stderr().write_all(format!("skipped: {note}").as_bytes()).unwrap();
            return None;
        }
        let root = tempfile::tempdir().unwrap();
        Some(Self { source, linked: link_in(root.path(), source), root })
    }

    #[track_caller]
    fn run(&self, script: &str) {
        // The `pytest` on the path is that of the runners' tests, which has no plug-in.
        let script = format!("pytest() {{ pytest-cov \"$@\"; }}; {script}");
        let output = Command::new("bash").args(["-ec", &script]).current_dir(&self.root).output();
        let output = output.unwrap();
        let said = [output.stdout, output.stderr].concat();
        assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&said));
    }

    /// The files in a folder, or the one file.
    fn reports(&self, path: &str) -> Vec<PathBuf> {
        let path = self.root.path().join(path);
        fs::read_dir(&path).map_or(vec![path], |all| all.map(|it| it.unwrap().path()).collect())
    }

    #[track_caller]
    fn covered(&self, reports: &str, folder: &str) -> String {
        let (mut store, reports) = (EvidenceStore::default(), self.reports(reports));
        for summary in self.linked.import_files(&mut store, &reports, Options::default()).unwrap() {
            let left = [&summary.changed_files, &summary.unknown_files, &summary.unknown_tests];
            assert!(left.iter().all(|it| it.count == 0), "{summary:?}");
        }
        self.linked.covered(&store, folder)
    }

    /// Checks that the report is the same gzipped, is refused when it is cut within a record, and
    /// is not used for `file` once that has two more lines at its top.
    #[track_caller]
    fn check_damage(&self, report: &str, file: &str) {
        let bytes = fs::read(self.root.path().join(report)).unwrap();
        let packed = gzipped(&bytes);
        assert_eq!(self.linked.imported(&packed), self.linked.imported(&bytes));
        for cut in [&bytes[..bytes.trim_ascii_end().len() - 2], &packed[..packed.len() - 9]] {
            let refusal = self.linked.refusal(cut);
            assert!(refusal.starts_with("is truncated or damaged"), "{refusal}");
        }
        let header = format!("=== {file}\n");
        let moved = link(&self.source.replace(&header, &format!("{header}\n\n")));
        let outcome = moved.import_with(&mut EvidenceStore::default(), &bytes, Options::default());
        let said =
            outcome.map_or_else(|it| it.to_string(), |it| it.changed_files.examples.concat());
        assert!(said.contains(&format!("{file}: ")), "{report}: {said}");
    }
}

/// The manual's command that contains `part`.
#[track_caller]
fn documented(part: &str) -> &'static str {
    let blocks = MANUAL
        .split("```sh\n")
        .skip(1)
        .flat_map(|block| block.lines().take_while(|it| *it != "```"));
    blocks.into_iter().find(|line| line.contains(part)).unwrap()
}

#[test]
fn pytest_cov_in_each_of_its_formats() {
    let Some(project) = Project::new(PYTHON, &["pytest-cov", "coverage"]) else { return };
    project.run(documented("--cov-context=test"));
    project.run(
        "coverage json --show-contexts; coverage json -o plain.json; coverage lcov; coverage xml",
    );
    project.run("COVERAGE_FILE=arcs pytest --cov --cov-branch --cov-context=test");
    let by_test = project.covered(".coverage", "shop");
    expect![[r#"
        shop/__init__.py::<module> 0/0
        shop/cart.py::<module> 9/9 outside
        shop/cart.py::one 1/1 test_size, CartTest.test_one
        shop/cart.py::never 0/1
        shop/cart.py::total 3/4 test_total
        shop/cart.py::total.unused 0/1
        shop/cart.py::Cart.size 1/1 CartTest
        shop/cart.py::Cart.size~2 1/1 test_size
        shop/cart.py::prepare 1/1 test_size
    "#]]
    .assert_eq(&by_test);
    assert_eq!(project.covered("arcs", "shop"), by_test);
    assert_eq!(project.covered("coverage.json", "shop"), by_test);

    let unnamed = project.covered("plain.json", "shop");
    expect![[r#"
        shop/__init__.py::<module> 0/0
        shop/cart.py::<module> 9/9 outside
        shop/cart.py::total 3/4 outside
        shop/cart.py::total.unused 0/1
        shop/cart.py::Cart.size 1/1 outside
        shop/cart.py::Cart.size~2 1/1 outside
        shop/cart.py::prepare 1/1 outside
    "#]]
    .assert_eq(&unnamed);
    assert_eq!(project.covered("coverage.lcov", "shop"), unnamed);
    assert_eq!(project.covered("coverage.xml", "shop"), unnamed);
    for report in [".coverage", "arcs", "coverage.json", "coverage.lcov", "coverage.xml"] {
        project.check_damage(report, "shop/cart.py");
    }
    let mut overwritten = fs::read(project.root.path().join(".coverage")).unwrap();
    overwritten[8192..16384].fill(0xff);
    assert!(project.linked.refusal(overwritten).starts_with("is truncated or damaged"));
}

#[test]
fn coverage_py_with_the_names_of_test_functions() {
    let Some(project) = Project::new(PYTHON, &["coverage"]) else { return };
    project.run(documented("dynamic_context"));
    expect![[r#"
        shop/cart.py::<module> 9/9 outside
        shop/cart.py::one 1/1 CartTest.test_one
        shop/cart.py::never 0/1
        shop/cart.py::total 0/4
        shop/cart.py::total.unused 0/1
        shop/cart.py::Cart.size 1/1 Shared.test_reads
        shop/cart.py::Cart.size~2 0/1
        shop/cart.py::prepare 0/1
    "#]]
    .assert_eq(&project.covered(".coverage", "shop/cart"));
}

#[test]
fn lcov_of_node_and_c8_and_istanbuls_cobertura() {
    let Some(project) = Project::new(SCRIPT, &["node", "c8"]) else { return };
    project.run(documented("c8 "));
    let by_file = project.covered("tests.lcov", "src");
    expect![[r#"
        src/cart.js::<module> 6/6 test/size.test.js, test/total.test.js
        src/cart.js::double 1/1 test/total.test.js
        src/cart.js::total 2/2 test/total.test.js
        src/cart.js::total.unused 0/1
        src/cart.js::Cart.size 1/1 test/size.test.js
        src/cart.js::Cart.clear 0/1
        src/cart.js::exports.never 0/1
    "#]]
    .assert_eq(&by_file);
    project.check_damage("tests.lcov", "src/cart.js");

    project.run(documented("--test-reporter=lcov"));
    expect![[r#"
        src/cart.js::<module> 6/6 test/size.test.js, test/total.test.js
        src/cart.js::double 1/1 test/total.test.js
        src/cart.js::total 2/2 test/total.test.js
        src/cart.js::total.unused 0/1
        src/cart.js::Cart.size 1/1 test/size.test.js
        src/cart.js::Cart.clear 0/1
        src/cart.js::exports.never 0/1
    "#]]
    .assert_eq(&project.covered("tests.lcov", "src"));
    project.check_damage("tests.lcov", "src/cart.js");

    project.run("c8 -r cobertura node test/total.test.js");
    expect![[r#"
        src/cart.js::<module> 6/6 outside
        src/cart.js::double 1/1 outside
        src/cart.js::total 2/2 outside
        src/cart.js::total.unused 0/1
        src/cart.js::Cart.size 0/1
        src/cart.js::Cart.clear 0/1
        src/cart.js::exports.never 0/1
    "#]]
    .assert_eq(&project.covered("coverage/cobertura-coverage.xml", "src"));
    project.check_damage("coverage/cobertura-coverage.xml", "src/cart.js");
}

#[test]
fn lcov_of_jest() {
    let Some(project) = Project::new(SCRIPT, &["jest"]) else { return };
    project.run(documented("jest "));
    expect![[r#"
        src/cart.js::<module> 3/3 test/size.test.js, test/total.test.js
        src/cart.js::double 1/1 test/total.test.js
        src/cart.js::total 2/2 test/total.test.js
        src/cart.js::total.unused 0/1
        src/cart.js::Cart.size 1/1 test/size.test.js
        src/cart.js::Cart.clear 0/1
        src/cart.js::exports.never 0/1
    "#]]
    .assert_eq(&project.covered("tests.lcov", "src"));
    project.check_damage("tests.lcov", "src/cart.js");
}

#[test]
fn go_profiles_of_a_module_in_a_subfolder() {
    let Some(project) = Project::new(GO, &["go"]) else { return };
    project.run(&format!("cd api; {}", documented("-coverprofile")));
    expect![[r#"
        api/shop.go::<module> 0/0
        api/shop.go::Total 3/4 TestAdd
        api/shop.go::Never 0/1
        api/shop_test.go::TestAdd 0/0 TestAdd
        api/tax/tax.go::<module> 0/0
        api/tax/tax.go::Levy 1/1 TestAdd
        api/tax/tax.go::Reset 1/1 TestAdd
        api/tax/tax_test.go::TestAdd 0/0 TestAdd
    "#]]
    .assert_eq(&project.covered("api/cov", ""));
    // Both packages have a `TestAdd`, and each profile belongs to its own.
    let of_tax = project.covered("api/cov/example.com.shop.tax.TestAdd.out", "");
    assert!(of_tax.contains("tax_test.go::TestAdd") && !of_tax.contains("shop_test"), "{of_tax}");
    project.check_damage("api/cov/example.com.shop.TestAdd.out", "api/shop.go");
}

#[test]
fn jacoco_with_a_session_id_or_a_file_name() {
    let Some(project) = Project::new(JAVA, &["javac", "jacoco-agent-path", "jacococli"]) else {
        return;
    };
    project.run(
        "javac -d classes src/*/java/shop/*.java; mkdir cov
        java -javaagent:$(jacoco-agent-path)=destfile=a.exec,sessionid=shop.TillTest#testPrice -cp classes shop.TillTest
        java -javaagent:$(jacoco-agent-path)=destfile=b.exec -cp classes shop.TillTest code
        jacococli report a.exec --classfiles classes --xml cov/jacoco.xml
        jacococli report b.exec --classfiles classes --xml cov/TillTest.xml",
    );
    expect![[r#"
        src/main/java/shop/Till.java::<module> 2/2 TillTest, TillTest.testPrice
        src/main/java/shop/Till.java::Till.ring(int) 1/1 TillTest.testPrice
        src/main/java/shop/Till.java::Till.ring(String) 2/2 TillTest
        src/main/java/shop/Till.java::Till.ring.<Runnable>.run 0/2
        src/main/java/shop/Till.java::Till.open 1/1 TillTest
    "#]]
    .assert_eq(&project.covered("cov", "src/main"));
    project.check_damage("cov/jacoco.xml", "src/main/java/shop/Till.java");
    let binary = fs::read(project.root.path().join("a.exec")).unwrap();
    assert_eq!(project.linked.refusal(binary), "is JaCoCo's binary data, which names no lines");
}
