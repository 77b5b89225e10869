//! Python.

use expect_test::expect;

use crate::check::{check_calls, check_edges};

#[test]
fn scopes_come_before_imports() {
    check_calls(
        r#"
=== tax.py
def rate(): ...
def get(): ...
=== cart.py
from tax import rate as vat
import tax as t
def total(rate):
    vat(); rate(); t.rate(); {}.get("a")
"#,
        expect![[r#"
            total -> tax.py::rate (import)
            total -> ?rate (local_value)
            total -> tax.py::rate (import)
        "#]],
    );
}

#[test]
fn self_and_super_follow_the_linearisation() {
    check_calls(
        r#"
=== shapes.py
class Base:
    def __init__(self): ...
    def draw(self): ...
class Left(Base): ...
class Right(Base):
    def draw(self): ...
class Both(Left, Right):
    def show(self):
        self.draw(); super().draw(); Left.draw(self); draw()
Both()
"#,
        expect![[r#"
            Both.show -> shapes.py::Right.draw (self)
            Both.show -> shapes.py::Right.draw (self)
            Both.show -> shapes.py::Base.draw (static)
            Both.show -> ?draw (unknown_name)
            <module> -> shapes.py::Base.__init__ (constructor)
        "#]],
    );
}

#[test]
fn types_flow_through_fields_containers_and_protocols() {
    check_calls(
        r#"
=== app.py
from typing import Generic, Optional, TypeVar
T = TypeVar("T")
class Decoy:
    def close(self): ...
class Link:
    def close(self): ...
    async def reopen(self) -> "Link": ...
    def __enter__(self): return self
class Box(Generic[T]):
    def open(self) -> T: ...
class Pool:
    def __init__(self, spare: Optional[Link], boxed: Box[Link]):
        self.spare = spare
        self.boxed = boxed
        self.by_name: dict[str, Link] = {}
    @property
    def first(self): return Link()
    async def drain(self, anything):
        self.spare.close()
        self.first.close()
        self.boxed.open().close()
        [link.close() for _, link in self.by_name.items()]
        with Link() as link:
            (await link.reopen()).close()
        if isinstance(anything, Link):
            anything.close()
        anything.close()
"#,
        expect![[r#"
            Pool.drain -> app.py::Link.close (inferred_type)
            Pool.drain -> app.py::Link.close (inferred_type)
            Pool.drain -> app.py::Box.open (inferred_type)
            Pool.drain -> app.py::Link.close (inferred_type)
            Pool.drain -> app.py::Link.close (inferred_type)
            Pool.drain -> app.py::Link.reopen (inferred_type)
            Pool.drain -> app.py::Link.close (inferred_type)
            Pool.drain -> app.py::Link.close (inferred_type)
            Pool.drain -> ?close (unknown_receiver)
        "#]],
    );
}

#[test]
fn a_guess_from_the_name_stays_possible_and_unresolved() {
    check_calls(
        r#"
=== a.py
class Oven:
    def preheat(self): ...
def bake(oven): oven.preheat()
=== b.js
function bake(oven) { oven.preheat(); }
"#,
        expect![[r#"
            bake -> ?preheat (unknown_receiver)
            bake -> a.py::Oven.preheat (name_guess, possible)
            bake -> ?preheat (unknown_receiver)
        "#]],
    );
}

#[test]
fn imports_say_when_they_do_not_run() {
    check_edges(
        &["IMPORTS", "LOADS"],
        r#"
=== shop/__init__.py
=== shop/tax.py
=== shop/kinds.py
=== shop/late.py
=== main.py
import os.path
from typing import TYPE_CHECKING
from shop import tax
if TYPE_CHECKING:
    import shop.kinds
def run():
    from shop.late import thing
"#,
        expect![[r#"
            main.py::<module> LOADS shop/tax.py::<module>
            main.py::<module> LOADS shop/__init__.py::<module>
            main.py::<module> LOADS shop/late.py::<module>
            main.py IMPORTS package os
            main.py IMPORTS package typing
            main.py IMPORTS shop/tax.py
            main.py IMPORTS shop/kinds.py type_only
            main.py IMPORTS shop/late.py deferred
        "#]],
    );
}

#[test]
fn references_say_how_a_name_is_used() {
    check_edges(
        &["REFERENCES", "EXTENDS", "OVERRIDES", "DISPATCHES"],
        r#"
=== a.py
LIMIT = 3
class Oops(Exception):
    def tell(self): ...
class Worse(Oops):
    def tell(self): self.count = LIMIT
def traced(f): ...
@traced
def run(cause: Oops):
    try: raise Worse()
    except Oops: return traced
"#,
        expect![[r#"
            a.py::Worse type a.py::Oops
            a.py::Worse.tell read a.py::LIMIT
            a.py::Worse.tell write a.py::Worse.count
            a.py::run decorate a.py::traced
            a.py::run type a.py::Oops
            a.py::run instantiate a.py::Worse
            a.py::run raise a.py::Worse
            a.py::run catch a.py::Oops
            a.py::run value a.py::traced
            a.py::Worse EXTENDS a.py::Oops
            a.py::Worse.tell OVERRIDES a.py::Oops.tell
            a.py::Oops.tell DISPATCHES a.py::Worse.tell
        "#]],
    );
}

#[test]
fn a_class_method_makes_the_class_that_it_is_called_on() {
    check_calls(
        r#"
=== a.py
from typing import TypeVar
T = TypeVar("T")
class Key:
    @classmethod
    def load(cls): return cls()
    def __enter__(self: T) -> T: ...
    def sign(self): ...
class Rsa(Key):
    def sign(self): ...
def run(kind=Rsa):
    Rsa.load().sign()
    kind().sign()
    with Rsa() as key: key.sign()
"#,
        expect![[r#"
            run -> a.py::Key.load (static)
            run -> a.py::Rsa.sign (inferred_type)
            run -> a.py::Rsa.sign (inferred_type)
            run -> a.py::Rsa.sign (inferred_type)
        "#]],
    );
}

#[test]
fn later_code_shows_what_a_value_holds() {
    check_calls(
        r#"
=== a.py
class Link:
    def close(self): ...
class Decoy:
    def close(self): ...
    def add(self, item): ...
class Pool:
    def run(self, given):
        links = []
        links.append(Link())
        links[0].close()
        if isinstance(self.held, Link): self.held.close()
        self.held = Decoy()
        self.held.close()
        given.add(Link())
        given.close()
"#,
        expect![[r#"
            Pool.run -> a.py::Link.close (inferred_type)
            Pool.run -> a.py::Link.close (inferred_type)
            Pool.run -> a.py::Decoy.close (inferred_type)
            Pool.run -> ?add (unknown_receiver)
            Pool.run -> ?close (unknown_receiver)
        "#]],
    );
}

#[test]
fn a_decorator_may_turn_a_function_into_an_object() {
    check_calls(
        r#"
=== a.py
from typing import Callable
class Group:
    def command(self): ...
def group() -> Callable[[Callable], Group]: ...
@group()
def cli(): ...
cli.command()
"#,
        expect![[r#"
            cli -> a.py::group (scope)
            <module> -> a.py::Group.command (inferred_type)
        "#]],
    );
}

#[test]
fn the_branch_for_this_python_is_the_sure_one() {
    check_calls(
        r#"
=== a.py
import sys
if sys.version_info >= (3, 9):
    def fast(): ...
else:
    def fast(n): ...
fast()
"#,
        expect![[r#"
            <module> -> a.py::fast (scope)
            <module> -> a.py::fast~2 (other_build, possible)
        "#]],
    );
}

#[test]
fn a_default_does_not_rule_out_the_projects_own_types() {
    check_calls(
        r#"
=== a.py
class Hasher:
    def must_update(self): ...
def pick(algorithm="default"):
    if hasattr(algorithm, "name"): return algorithm
    return load(algorithm.lower())
def verify(): pick().must_update()
"#,
        expect![[r#"
            pick -> ?load (unknown_name)
            verify -> a.py::pick (scope)
            verify -> ?must_update (unknown_receiver)
            verify -> a.py::Hasher.must_update (name_guess, possible)
        "#]],
    );
}

#[test]
fn a_module_has_no_default_export() {
    check_calls(
        r#"
=== queues.py
def drain(): ...
def connect(): globals()["default"] = object()
=== main.py
import queues
def stop(): queues.default.drain()
"#,
        expect![[r#"
            stop -> ?drain (unknown_receiver)
        "#]],
    );
}
