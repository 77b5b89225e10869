//! Coverage from the real pytest-cov, and what the questions make of it.

use expect_test::expect;

use crate::installed::is_installed;
use crate::repo::{Repo, Run, column};

/// Every test goes through `run`, so the graph alone cannot tell them apart.
const SHOP: &str = r#"
=== shop.py
import functools

RATE = 2

def price():
    return RATE

def stock():
    return 3

def refund():
    return 4

def _hidden():
    return 5

def _unused():
    return 6

def load():
    return 7

@functools.cache
def settings():
    return load()

def connect():
    return 8

def run(name):
    if name == "price":
        return price()
    if name == "refund":
        return refund()
    if name == "settings":
        return settings()
    return stock()

exec("neddih_"[::-1] + "()")
=== test_shop.py
import pytest
from shop import connect, run

@pytest.fixture(scope="module")
def database():
    return connect()

def test_price():
    assert run("price")

def test_stock():
    assert run("stock")

class TestSettings:
    def test_first(self, database):
        assert run("settings")

    def test_second(self, database):
        assert run("settings")
"#;

pub fn measured() -> Option<Repo> {
    let repo = is_installed("pytest-cov").then(|| Repo::new(SHOP))?;
    repo.write(".gitignore", ".coverage\n__pycache__\n.pytest_cache\n");
    Run::of(repo.program("pytest-cov").args(["--cov=.", "--cov-context=test"])).ok();
    Some(repo)
}

fn imported() -> Option<Repo> {
    measured().inspect(|repo| drop(repo.ok(&["import-coverage", ".coverage"])))
}

/// Each selected test with its evidence.
fn selected(repo: &Repo, target: &str) -> String {
    let reply = repo.json(&["impact", "--tests", "--budget=0", target]);
    let mut tests = Vec::new();
    for file in reply["results"].as_array().unwrap() {
        tests.extend(file["whole_file"].as_bool().unwrap().then(|| "the whole file".to_owned()));
        let (names, grounds) = (column(&file["tests"], "name"), column(&file["tests"], "evidence"));
        tests.extend(names.iter().zip(grounds).map(|(name, ground)| format!("{name} {ground}")));
    }
    tests.join(", ")
}

fn edit(repo: &Repo, file: &str, old: &str, new: &str) {
    assert!(repo.read(file).contains(old));
    repo.write(file, repo.read(file).replace(old, new));
}

#[test]
fn only_the_tests_that_ran_a_function_are_selected() {
    let Some(repo) = measured() else { return };
    assert_eq!(selected(&repo, "price").matches("edges").count(), 4);
    expect![[r#"
        imported .coverage (coverage.py): 2 files, 4 tests
        12 of 14 functions ran, test code included; 4 tests named
    "#]]
    .assert_eq(&repo.ok(&["import-coverage", ".coverage"]));
    expect![[r#"
        impact of price  shop.py:5
        tests to run: 1 file
          test_shop.py:8  test_price  by coverage
        run: pytest test_shop.py::test_price
        warning: a changed name stands at 2 unexplained places, so other tests may reach it
        warning: tests that run the code as an installed program may be missing
    "#]]
    .assert_eq(&repo.ok(&["impact", "price", "--tests"]));
    assert_eq!(selected(&repo, "RATE"), "test_price coverage");

    edit(
        &repo,
        "shop.py",
        "def price():\n    return RATE",
        "\n\ndef price():\n    return RATE + 1",
    );
    assert_eq!(selected(&repo, "price"), "test_price coverage");
    repo.ok(&["import-coverage", "--drop"]);
    assert_eq!(selected(&repo, "price").matches("edges").count(), 4);
}

#[test]
fn work_that_ran_once_selects_every_test_that_it_served() {
    let Some(repo) = imported() else { return };
    let both = "TestSettings.test_first coverage, TestSettings.test_second";
    assert_eq!(selected(&repo, "connect"), format!("{both} fixture"));
    assert!(selected(&repo, "load").contains("TestSettings.test_second"));
}

#[test]
fn the_graph_stands_in_for_what_was_written_since() {
    let Some(repo) = imported() else { return };
    edit(
        &repo,
        "test_shop.py",
        "def test_stock",
        "def test_new():\n    run('price')\n\ndef test_stock",
    );
    assert_eq!(selected(&repo, "price"), "test_price coverage, test_new edges");
    edit(&repo, "shop.py", "return 3", "return price() + extra()\n\ndef extra():\n    return 1");
    assert_eq!(selected(&repo, "price"), "test_price coverage, test_new edges, test_stock caller");
    assert_eq!(selected(&repo, "extra"), "test_stock coverage, test_new edges");
}

#[test]
fn a_diff_names_the_changed_functions_that_no_test_ran() {
    let Some(repo) = imported() else { return };
    repo.init().commit();
    edit(&repo, "shop.py", "return 4", "return 40\n\ndef extra():\n    return 1");
    edit(&repo, "shop.py", "return 3", "return 30");
    repo.write("other.py", "def other():\n    return 1\n");
    let untested = &repo.json(&["impact", "--diff"])["untested"];
    assert_eq!(column(untested, "name"), ["refund", "extra", "other"]);
    assert_eq!(column(untested, "reason"), ["not_run", "new", "not_measured"]);
    assert!(repo.ok(&["impact", "--diff", "--tests"]).contains("run by no test: 3"));

    let hotspots = repo.json(&["hotspots"]);
    let run =
        hotspots["results"].as_array().unwrap().iter().find(|it| it["name"] == "run").unwrap();
    assert_eq!((&run["coverage"]["lines_run"], &run["coverage"]["lines"]), (&6.into(), &7.into()));
}

#[test]
fn code_that_ran_is_not_dead_and_runs_are_in_the_graph() {
    let Some(repo) = measured() else { return };
    let why = || repo.ok(&["dead-code", "--why", "_hidden"]);
    assert!(why().contains("may be alive"), "{}", why());
    repo.ok(&["import-coverage", ".coverage"]);
    assert!(why().contains("entry (ran)"), "{}", why());

    let query = "MATCH (t)-[:RAN]->(:Symbol {name: 'stock'}) RETURN t.name AS name";
    assert_eq!(column(&repo.json(&["cypher", query])["results"], "name"), ["test_stock"]);
    let other = Repo::new(SHOP);
    let file = repo.path("shop.kge");
    repo.ok(&["evidence", "export", file.to_str().unwrap()]);
    other.ok(&["evidence", "import", file.to_str().unwrap()]);
    assert_eq!(selected(&other, "stock"), "test_stock coverage");
}

#[test]
fn one_bad_report_leaves_the_stored_coverage_as_it_was() {
    let Some(repo) = imported() else { return };
    let whole = std::fs::read(repo.path(".coverage")).unwrap();
    repo.write("cut", &whole[..whole.len() / 2]);
    repo.write("other.lcov", "TN:\nSF:src/cart.js\nDA:1,1\nend_of_record\n");
    for (file, cause) in
        [("cut", "truncated"), ("other.lcov", "matches no file"), ("none", "cannot be read")]
    {
        let error = repo.fails(&["import-coverage", "--drop", ".coverage", file]);
        assert!(error.contains(cause) && error.contains("nothing was imported"), "{error}");
    }
    assert_eq!(selected(&repo, "price"), "test_price coverage");
}

#[test]
fn new_helpers_edited_fixtures_and_other_processes_are_followed() {
    let Some(repo) = is_installed("pytest-cov").then(|| Repo::new(SHOP)) else { return };
    repo.write("tool.py", "import shop\nif __name__ == '__main__':\n    shop.price()\n").write(
        "test_tool.py",
        "import shop, subprocess, sys\ndef test_tool():\n    shop.stock()\n    subprocess.run([sys.executable, '-m', 'tool'], env={})\n",
    );
    Run::of(repo.program("pytest-cov").args(["--cov=shop", "--cov-context=test"])).ok();
    repo.ok(&["import-coverage", ".coverage"]);
    assert_eq!(selected(&repo, "price"), "test_price coverage, test_tool edges");

    edit(&repo, "test_shop.py", "return connect()", "return connect() + price()");
    edit(&repo, "test_shop.py", "import connect,", "import connect, price,");
    assert!(selected(&repo, "price").contains("TestSettings.test_second fixture"));
    edit(&repo, "shop.py", "return 3", "return extra()\n\ndef extra():\n    return price()");
    assert!(selected(&repo, "price").contains("test_stock caller"));
}

#[test]
fn inherited_tests_and_a_fixture_that_yields_are_selected_whole() {
    let files = r#"
=== lib.py
def inherited():
    return 1
def start():
    return 1
def stop():
    return 1
=== test_a.py
import lib, pytest
class TestA:
    def test_a(self):
        assert lib.inherited()
@pytest.fixture(scope="session")
def server():
    yield lib.start()
    lib.stop()
def test_one(server):
    pass
def test_two(server):
    pass
=== test_b.py
import test_a
class TestB(test_a.TestA): ...
class TestC(TestB): ...
"#;
    let Some(repo) = is_installed("pytest-cov").then(|| Repo::new(files)) else { return };
    repo.write(".gitignore", ".coverage\n__pycache__\n.pytest_cache\n").init().commit();
    let names = |target| {
        let tests = selected(&repo, target);
        let mut names =
            Vec::from_iter(tests.split(", ").map(|it| it.split(' ').next().unwrap().to_owned()));
        names.sort();
        names
    };
    let heirs = ["TestA.test_a", "TestB", "TestC"];
    assert_eq!(names("inherited"), heirs);
    for measured in ["--cov=.", "--cov=lib"] {
        Run::of(repo.program("pytest-cov").args([measured, "--cov-context=test"])).ok();
        repo.ok(&["import-coverage", "--drop", ".coverage"]);
        assert_eq!(names("inherited"), heirs);
        assert_eq!(names("start"), ["test_one", "test_two"]);
        assert_eq!(names("stop"), ["TestC", "test_one", "test_two"]);
    }
    edit(&repo, "lib.py", "def inherited", "def renamed");
    assert!(names("--diff").ends_with(&heirs.map(String::from)[1..]));
}
