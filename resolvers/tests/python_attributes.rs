//! Python's attributes that are not plain fields.

use expect_test::expect;

use crate::check::{check_calls, check_edges};

#[test]
fn writing_and_deleting_a_property_run_its_methods() {
    let project = r#"
=== a.py
class Base:
    @property
    def size(self): ...
    @size.setter
    def size(self, value): ...
    @size.deleter
    def size(self): ...
class Cart(Base): ...
def write(cart: Cart): cart.size = 1
def read(cart: Cart): return cart.size
def delete(cart: Cart, other): del cart.size, other.size
"#;
    let linked = crate::check::link(project);
    let line = |it: kg_model::SymbolRef| it.get(&linked.checkout.files).position.line;
    let uses = linked.links.edges.iter().filter(|it| line(it.from) >= 9 && line(it.to) < 8);
    let mut uses = Vec::from_iter(uses.map(|it| (line(it.from), line(it.to))));
    uses.sort();
    // The getter on line 3 stands for the property, so every use leads to it.
    assert_eq!(uses, [(9, 3), (9, 5), (10, 3), (11, 3), (11, 7)]);
}

#[test]
fn getattr_forwards_the_names_that_are_missing() {
    let project = r#"
=== options.py
class Options:
    def load(self): ...
    def save(self): ...
    def get(self): ...
_options = Options()
def save(): ...
def __getattr__(name): return getattr(_options, name)
=== main.py
import options
from collections import UserDict
from options import Options
class Proxy:
    def __init__(self): self.inner = Options()
    def __getattr__(self, name):
        found = getattr(self.inner, name)
        return found
class Renaming:
    def __getattr__(self, name): return getattr(Options(), "_" + name)
class Table(UserDict):
    def __getattr__(self, name): return getattr(Options(), name)
class Endless:
    def __getattr__(self, name): return getattr(self, name)
def module(): options.load(); options.save()
def proxy(it: Proxy): it.load()
def renaming(it: Renaming): it.load()
def table(it: Table): it.get()
def endless(it: Endless): it.load()
"#;
    check_calls(
        project,
        expect![[r#"
        module -> options.py::Options.load (import)
        module -> options.py::save (import)
        proxy -> options.py::Options.load (declared_type)
        renaming -> ?load (unknown_member)
        table -> ?get (unknown_member)
        endless -> ?load (too_complex)
    "#]],
    );
}

#[test]
fn a_descriptor_gives_what_it_gets_only_in_a_class_body() {
    let project = r#"
=== a.py
class Money:
    def round(self): ...
class Price:
    def __get__(self, instance, owner): return Money()
class Cart:
    total = Price()
    def __init__(self): self.own = Price()
    def described(self): self.total.round()
    def plain(self): self.own.round()
"#;
    check_calls(
        project,
        expect![[r#"
        Cart.described -> a.py::Money.round (inferred_type)
        Cart.plain -> ?round (unknown_member)
    "#]],
    );
}

#[test]
fn a_class_method_sets_the_fields_of_the_instance_that_it_makes() {
    let project = r#"
=== a.py
class Lid:
    def close(self): ...
class Jar:
    @classmethod
    def make(cls, other):
        box = other()
        made = cls()
        made.lid = Lid()
        box.top = Lid()
    def own(self): self.lid.close()
    def foreign(self): self.top.close()
"#;
    check_calls(
        project,
        expect![[r#"
        Jar.make -> ?other (local_value)
        Jar.own -> a.py::Lid.close (inferred_type)
        Jar.foreign -> ?close (unknown_receiver)
    "#]],
    );
}

#[test]
fn a_base_uses_what_only_its_subclasses_have() {
    let project = r#"
=== a.py
class Page:
    width = 1
    def show(self, other): return self.render(), self.title, other.render()
class Home(Page):
    def render(self): ...
    @property
    def title(self): ...
    @property
    def width(self): ...
class Chart:
    def render(self): ...
"#;
    check_edges(
        &["CALLS", "REFERENCES", "OVERRIDES"],
        project,
        expect![[r#"
        a.py::Page.show CALLS a.py::Home.render
        a.py::Page.show read a.py::Home.title
        a.py::Home type a.py::Page
        a.py::Home.width OVERRIDES a.py::Page.width
    "#]],
    );
}
