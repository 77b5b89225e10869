use expect_test::expect;

use crate::check::{check_edges, check_uses};

#[test]
fn a_name_means_the_nearest_fixture_and_has_its_value() {
    let project = r#"
=== clock.py
class Dial:
    def tick(self): ...
class Bell:
    def tick(self): ...
=== conftest.py
pytest_plugins = ["tests.kit"]
=== tests/kit.py
import pytest
from clock import Bell
@pytest.fixture(name="bell")
def make_bell():
    yield Bell()
=== tests/conftest.py
import pytest
from clock import Dial
@pytest.fixture
def part(): return Dial()
@pytest.fixture(autouse=False)
def case(part): ...
=== tests/deep/conftest.py
import pytest
@pytest.fixture(autouse=True)
def oiled(): ...
=== tests/deep/test_deep.py
import pytest
@pytest.fixture
def part(part, bell): return bell
def test_own(part): part.tick()
=== tests/test_clock.py
import pytest
def test_shared(part): part.tick()
@pytest.mark.parametrize("part, size", [])
def test_given(part, size): part.tick()
def test_asking(request, oiled): request.getfixturevalue("bell")
def plain(part): ...
@pytest.mark.usefixtures("case")
class TestCase:
    @pytest.fixture
    def bell(self): ...
    def test_method(self, bell): ...
"#;
    check_uses(
        project,
        expect![[r#"
        tests/conftest.py:6 case calls tests/conftest.py::part (framework:pytest)
        tests/conftest.py:6 case calls tests/deep/test_deep.py::part (framework:pytest), possible
        tests/deep/test_deep.py:3 part calls tests/conftest.py::part (framework:pytest)
        tests/deep/test_deep.py:3 part calls tests/kit.py::make_bell (framework:pytest)
        tests/deep/test_deep.py:4 test_own calls tests/deep/conftest.py::oiled (framework:pytest)
        tests/deep/test_deep.py:4 test_own calls tests/deep/test_deep.py::part (framework:pytest)
        tests/deep/test_deep.py:4 test_own calls clock.py::Bell.tick (inferred_type)
        tests/test_clock.py:2 test_shared calls tests/conftest.py::part (framework:pytest)
        tests/test_clock.py:2 test_shared calls clock.py::Dial.tick (inferred_type)
        tests/test_clock.py:5 test_asking calls tests/kit.py::make_bell (framework:pytest)
        tests/test_clock.py:7 TestCase calls tests/conftest.py::case (framework:pytest)
        tests/test_clock.py:11 TestCase.test_method calls tests/conftest.py::case (framework:pytest)
        tests/test_clock.py:11 TestCase.test_method calls tests/test_clock.py::TestCase.bell (framework:pytest)
    "#]],
    );
}

#[test]
fn a_patch_refers_to_what_it_names() {
    let project = r#"
=== shop/mail.py
class Mailer:
    def send(self): ...
def deliver(): ...
=== test_mail.py
from unittest import mock
from shop.mail import Mailer
@mock.patch("shop.mail.Mailer.send")
def test_send(send, monkeypatch, client):
    mock.patch.object(Mailer, "send")
    monkeypatch.setattr("shop.mail.deliver", None)
    mock.patch("other.mail.deliver")
    client.patch("/shop.mail.deliver")
"#;
    check_edges(
        project,
        expect![[r#"
        test_mail.py:3 test_send value shop/mail.py::Mailer (framework:mock)
        test_mail.py:3 test_send value shop/mail.py::Mailer.send (framework:mock)
        test_mail.py:5 test_send value shop/mail.py::Mailer.send (framework:mock)
        test_mail.py:6 test_send value shop/mail.py::deliver (framework:mock)
    "#]],
    );
}
