//! Values that a string names, or that a function makes later.

use expect_test::expect;

use crate::check::{check_dead, check_uses};

const SHOP: &str = r#"
=== shop/cart.py
class Cart:
    def total(self): ...
class Bill:
    def total(self): ..."#;

#[test]
fn a_dotted_path_gives_the_class_that_it_names() {
    let project = r#"
=== shop/loading.py
import importlib
def import_attribute(path):
    module, name = path.rsplit(".", 1)
    found = getattr(importlib.import_module(module), name)
    return found
def load_text(path): return getattr(open(path), "name")
=== main.py
from django.conf import settings
from django.utils.module_loading import import_string
from shop.loading import import_attribute, load_text
class Options:
    @property
    def BILL(self): return getattr(settings, "BILL", "shop.cart.Bill")
def literal(): import_string("shop.cart.Cart")().total()
def by_default(): import_attribute(Options().BILL)().total()
def no_loader(): load_text("shop.cart.Cart")().total()
def no_default(pick): import_string(pick("CART", "shop.cart.Cart"))().total()
"#;
    check_uses(
        &[SHOP, project].concat(),
        expect![[r#"
        main.py:7 literal calls shop/cart.py::Cart.total (inferred_type)
        main.py:8 by_default calls shop/loading.py::import_attribute (import)
        main.py:8 by_default read main.py::Options.BILL (inferred_type)
        main.py:8 by_default calls shop/cart.py::Bill.total (inferred_type)
        main.py:9 no_loader calls shop/loading.py::load_text (import)
    "#]],
    );
}

#[test]
fn a_proxy_and_a_factory_give_what_their_function_makes() {
    let project = r#"
=== main.py
import attr
import flask
from django.utils.functional import SimpleLazyObject
from werkzeug.local import LocalProxy
from shop.cart import Bill, Cart
def get_cart(): return Cart()
def local(): LocalProxy(get_cart).total()
def of_attribute(): LocalProxy(get_cart, "bill").total()
def lazy(): SimpleLazyObject(lambda: Bill()).total()
class Till:
    cart = attr.ib(factory=get_cart)
    bill = attr.ib(converter=get_cart)
    def made(self): self.cart.total()
    def converted(self): self.bill.total()
"#;
    check_uses(
        &[SHOP, project].concat(),
        expect![[r#"
        main.py:7 local calls shop/cart.py::Cart.total (inferred_type)
        main.py:9 lazy calls shop/cart.py::Bill.total (inferred_type)
        main.py:13 Till.made read main.py::Till.cart (self)
        main.py:13 Till.made calls shop/cart.py::Cart.total (inferred_type)
        main.py:14 Till.converted read main.py::Till.bill (self)
    "#]],
    );
}

#[test]
fn a_view_gets_the_form_that_it_names() {
    let project = r#"
=== views.py
from django.views.generic import FormView
from shop.cart import Cart
class Checkout(FormView):
    form_class = Cart
    def form_valid(self, form): form.total()
    def post(self, request): self.get_form().total()
    def compare(self, form, other):
        form.total()
        other.get_form().total()
"#;
    check_uses(
        &[SHOP, project].concat(),
        expect![[r#"
        views.py:3 Checkout read views.py::Checkout.form_class (framework:django)
        views.py:3 Checkout calls views.py::Checkout.form_valid (framework:django)
        views.py:5 Checkout.form_valid calls shop/cart.py::Cart.total (inferred_type)
        views.py:6 Checkout.post read views.py::Checkout.form_class (framework:django)
        views.py:6 Checkout.post calls shop/cart.py::Cart.total (inferred_type)
    "#]],
    );
}

#[test]
fn what_a_mixin_expects_stays_alive_in_other_bases() {
    let project = r#"
=== main.py
class Page:
    def show(self): return self.render(), self.title
class Plain:
    def render(self): ...
    @property
    def title(self): ...
    def unused(self): ...
class Home(Page):
    def render(self): ...
    @property
    def title(self): ...
class About(Page, Plain): ...
if __name__ == "__main__":
    Home().show(), About().show()
"#;
    check_dead(
        project,
        expect![[r#"
        main.py:7 Plain.unused
    "#]],
    );
}
