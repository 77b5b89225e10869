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

#[test]
fn every_way_to_get_a_fixture_is_an_edge() {
    let project = r#"
=== pyproject.toml
[project]
name = "shop"
entry-points.pytest11.shop = "shop.plugin"
=== shop/plugin.py
import pytest
@pytest.fixture(autouse=True)
def clock(): ...
=== shop/unloaded.py
import pytest
@pytest.fixture
def till(): ...
=== tests/conftest.py
import pytest
def pytest_runtest_setup(item): ...
@pytest.fixture
def user(): ...
@pytest.fixture
def cart(user): ...
@pytest.fixture(params=["user", "nothing"])
def either(request): return request.getfixturevalue(request.param)
=== tests/other/conftest.py
def pytest_runtest_call(item): ...
=== tests/base.py
class Checks:
    def test_inherited(self, user): ...
=== tests/test_a.py
import pytest
from base import Checks
NAMES = ["user"]
needs_user = pytest.mark.usefixtures(*NAMES)
@needs_user
def test_marked(till): ...
@pytest.mark.parametrize("name, size", [("cart", 1), pytest.param("either", "user")])
def test_by_name(request, name, size): request.getfixturevalue(name)
@pytest.mark.parametrize("cart, user", [], indirect=["cart"])
def test_indirect(cart, user): ...
class TestOwn(Checks):
    @pytest.fixture
    def user(self): ...
    def test_overriding(self, cart): ...
"#;
    check_edges(
        project,
        expect![[r#"
        tests/base.py:1 <module> calls tests/conftest.py::pytest_runtest_setup (framework:pytest)
        tests/base.py:2 Checks.test_inherited calls shop/plugin.py::clock (framework:pytest)
        tests/base.py:2 Checks.test_inherited calls tests/conftest.py::user (framework:pytest)
        tests/conftest.py:6 cart calls tests/conftest.py::user (framework:pytest)
        tests/conftest.py:8 either calls tests/conftest.py::user (framework:pytest)
        tests/conftest.py:8 either calls tests/test_a.py::TestOwn.user (framework:pytest), possible
        tests/test_a.py:1 <module> calls tests/conftest.py::pytest_runtest_setup (framework:pytest)
        tests/test_a.py:6 test_marked calls shop/plugin.py::clock (framework:pytest)
        tests/test_a.py:6 test_marked calls shop/unloaded.py::till (framework:pytest), possible
        tests/test_a.py:6 test_marked calls tests/conftest.py::user (framework:pytest)
        tests/test_a.py:8 test_by_name calls shop/plugin.py::clock (framework:pytest)
        tests/test_a.py:8 test_by_name calls tests/conftest.py::cart (framework:pytest)
        tests/test_a.py:8 test_by_name calls tests/conftest.py::either (framework:pytest)
        tests/test_a.py:10 test_indirect calls shop/plugin.py::clock (framework:pytest)
        tests/test_a.py:10 test_indirect calls tests/conftest.py::cart (framework:pytest)
        tests/test_a.py:11 TestOwn calls shop/plugin.py::clock (framework:pytest)
        tests/test_a.py:11 TestOwn calls tests/test_a.py::TestOwn.user (framework:pytest)
        tests/test_a.py:14 TestOwn.test_overriding calls shop/plugin.py::clock (framework:pytest)
        tests/test_a.py:14 TestOwn.test_overriding calls tests/conftest.py::cart (framework:pytest)
        tests/test_a.py:14 TestOwn.test_overriding calls tests/test_a.py::TestOwn.user (framework:pytest)
    "#]],
    );
}

#[test]
fn parameters_have_the_types_of_their_values() {
    let project = r#"
=== clock.py
class Dial:
    def tick(self): ...
class Bell:
    def tick(self): ...
=== test_clock.py
import pytest
from clock import Bell, Dial
@pytest.fixture
def make_bell():
    def make(): return Bell()
    return make
def test_factory(make_bell): make_bell().tick()
def test_asking(request): request.getfixturevalue("make_bell")().tick()
@pytest.mark.parametrize("part, other", [(Dial(), Bell()), pytest.param(Dial(), Bell())])
def test_rows(part, other): part.tick()
@pytest.mark.parametrize("kind", [Bell])
def test_class(kind): kind().tick()
@pytest.mark.parametrize("part", [Dial()], indirect=True)
def test_indirect(part): part.tick()
@pytest.mark.parametrize("base", [Dial, Bell])
def test_base(base):
    class Fake(base): ...
    Fake().tick()
"#;
    check_uses(
        project,
        expect![[r#"
        test_clock.py:7 test_factory calls test_clock.py::make_bell (framework:pytest)
        test_clock.py:7 test_factory calls test_clock.py::make_bell.make (inferred_type)
        test_clock.py:7 test_factory calls clock.py::Bell.tick (inferred_type)
        test_clock.py:8 test_asking calls test_clock.py::make_bell (framework:pytest)
        test_clock.py:8 test_asking calls clock.py::Bell.tick (inferred_type)
        test_clock.py:10 test_rows calls clock.py::Dial.tick (inferred_type)
        test_clock.py:12 test_class calls clock.py::Bell.tick (inferred_type)
    "#]],
    );
}
