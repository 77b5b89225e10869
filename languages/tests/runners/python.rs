use super::Project;

#[test]
fn pytest_takes_functions_methods_and_classes_beside_whole_files() {
    let project = Project::new(
        "=== pytest.ini
=== base.py
class Shared:
    def test_shared(self): print('ran:inherited;')
=== it's $(here)/test_a.py
import pytest, unittest
from base import Shared
@pytest.mark.parametrize('n', [1, 2])
def test_one(n): print(f'ran:one{n};')
def test_one_more(): print('ran:no;')
class TestCart:
    def test_add(self): print('ran:add;')
    def test_drop(self): print('ran:no;')
    class TestInner:
        def test_deep(self): print('ran:deep;')
class TestHeir(Shared):
    def test_own(self): print('ran:own;')
class TestEmpty: pass
class Checks(unittest.TestCase):
    def test_case(self): print('ran:case;')
    def test_other(self): print('ran:no;')
=== conftest.py
=== test_b.py
def test_b(): print('ran:b;')
",
    );
    let selected = [
        "it's $(here)/test_a.py|test_one|TestCart.test_add|TestCart.TestInner.test_deep|TestEmpty|TestHeir|TestHeir.test_own|Checks.test_case",
        "test_b.py",
    ];
    assert_eq!(project.commands(&selected).len(), 1);
    project.runs("pytest", &selected, "add b case deep inherited one1 one2 own");
}

#[test]
fn pytest_takes_the_file_where_a_node_id_could_name_nothing_or_too_little() {
    let other = "def test_other(): pass";
    for (source, case) in [
        ("class Mixin:\n    def test_a(self): pass", "Mixin.test_a"),
        ("class TestA:\n    def test_a(self): pass\nclass TestB(TestA): pass", "TestA.test_a"),
        ("class TestA:\n    def __init__(self): pass\n    def test_a(self): pass", "TestA.test_a"),
        ("class TestA:\n    if X:\n        def test_a(self): pass", "TestA.test_a"),
        ("if X:\n    def test_a(): pass", "test_a"),
        ("@parameterized.expand([1])\ndef test_a(n): pass", "test_a"),
        ("np = pytest.importorskip('numpy')\ndef test_a(): pass", "test_a"),
        ("def helper(): pass", "helper"),
        ("def test_b():\n    def test_a(): pass", "test_b.test_a"),
    ] {
        let project = Project::new(&format!("=== pytest.ini\n=== test_a.py\n{source}\n{other}"));
        assert_eq!(
            project.commands(&[&format!("test_a.py|{case}")]),
            ["pytest test_a.py"],
            "{source}"
        );
    }
}

const CASES: &str = "class Cart(TestCase):
    def test_add(self): print('ran:add;')
    def test_add_twice(self): print('ran:no;')
class Tax(TestCase):
    def test_rate(self): print('ran:rate;')
";

#[test]
fn unittest_takes_labels() {
    let project =
        Project::new(&format!("=== tests/test_a.py\nfrom unittest import TestCase\n{CASES}"));
    project.runs("pytest", &["tests/test_a.py|Cart.test_add|Tax"], "add rate");
}

#[test]
fn django_s_runner_is_started_as_the_project_starts_it() {
    let tests = format!(
        "=== shop/__init__.py\n=== shop/settings.py\nSECRET_KEY = 'a'
=== shop/tests.py\nfrom django.test import SimpleTestCase as TestCase\n{CASES}"
    );
    let start = "import os, sys\nfrom django.core.management import execute_from_command_line
os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'shop.settings')\nexecute_from_command_line";
    let selected = ["shop/tests.py|Cart.test_add|Tax"];
    for (starter, words) in [
        (format!("=== manage.py\n{start}()\n=== requirements.txt\npytest"), "python manage.py test"),
        (format!("=== runtests.py\n{start}(['', 'test', *sys.argv[1:]])"), "python runtests.py"),
        (
            "=== tox.ini\nsetenv = DJANGO_SETTINGS_MODULE = shop.settings\ncommands = django-admin test {posargs}".into(),
            "python -m django test --settings=shop.settings",
        ),
    ] {
        let project = Project::new(&format!("{starter}\n{tests}"));
        assert_eq!(project.commands(&selected), [format!("{words} shop.tests.Cart.test_add shop.tests.Tax")]);
        project.runs("pytest", &selected, "add rate");
    }
    let command = |files: String| {
        Project::new(&format!("{files}\n{tests}")).commands(&["shop/tests.py"]).concat()
    };
    assert_eq!(command(format!("=== runtests.py\n{start}(['', 'test'])")), "python runtests.py");
    let with_plugin = format!("=== manage.py\n{start}()\n=== requirements.txt\npytest-django");
    assert_eq!(command(with_plugin.clone()), "pytest --ds=shop.settings shop/tests.py");
    assert_eq!(
        command(with_plugin + "\n=== pytest.ini\nDJANGO_SETTINGS_MODULE = a"),
        "pytest shop/tests.py"
    );
}
