//! What a rename changes in each language, and what it leaves.

use expect_test::expect;

use super::changed;

const PYTHON: &str = r#"
=== shop/__init__.py
from .tax import rate as rate, Line
__all__ = ["rate", "Line"]
=== shop/tax.py
from dataclasses import dataclass
def rate(): return 1
@dataclass
class Line:
    price: int
    def total(self): return self.price * rate()
class Gift(Line):
    def total(self): return 0
class Other:
    def total(self): ...
=== app.py
from shop import rate as vat, Line
def run(rate, price):
    line = Line(price=price)
    return vat() + rate() + line.total() + line.price
"#;

#[test]
fn python_imports_reexports_overrides_and_keywords() {
    expect![[r#"
        app.py
        from shop import levy as vat, Line
        shop/__init__.py
        from .tax import levy as levy, Line
        __all__ = ["levy", "Line"]
        shop/tax.py
        def levy(): return 1
        def total(self): return self.price * levy()
    "#]]
    .assert_eq(&changed(PYTHON, &["rate", "levy"]));
    expect![[r#"
        app.py
        return vat() + rate() + line.amount() + line.price
        shop/tax.py
        def amount(self): return self.price * rate()
        def amount(self): return 0
    "#]]
    .assert_eq(&changed(PYTHON, &["Gift.total", "amount"]));
    expect![[r#"
        app.py
        line = Line(cost=price)
        return vat() + rate() + line.total() + line.cost
        shop/tax.py
        cost: int
        def total(self): return self.cost * rate()
    "#]]
    .assert_eq(&changed(PYTHON, &["Line.price", "cost"]));
}

const TYPESCRIPT: &str = r#"
=== cart.tsx
export interface Line { price: number; note?: string }
export function total(line: Line) { const { price } = line; return price; }
export class Cart { constructor(private size: number) { console.log(size); } grow() { this.size++; } }
export function Badge(props: Line) { return <b>{props.price}</b>; }
=== index.ts
export { total } from "./cart";
=== app.tsx
import { total } from "./index";
import { Badge } from "./cart";
const price = 2;
total({ price });
export const tools = { total };
tools.total({ price: 3 });
export const badge = <Badge price={1}></Badge>;
"#;

#[test]
fn typescript_shorthands_keep_their_other_half() {
    expect![[r#"
        app.tsx
        total({ cost: price });
        tools.total({ cost: 3 });
        export const badge = <Badge cost={1}></Badge>;
        cart.tsx
        export interface Line { cost: number; note?: string }
        export function total(line: Line) { const { cost: price } = line; return price; }
        export function Badge(props: Line) { return <b>{props.cost}</b>; }
    "#]]
    .assert_eq(&changed(TYPESCRIPT, &["Line.price", "cost"]));
    expect![[r#"
        app.tsx
        import { sum } from "./index";
        sum({ price });
        export const tools = { total: sum };
        cart.tsx
        export function sum(line: Line) { const { price } = line; return price; }
        index.ts
        export { sum } from "./cart";
    "#]]
    .assert_eq(&changed(TYPESCRIPT, &["total", "sum"]));
    expect![[r#"
        cart.tsx
        export class Cart { constructor(private count: number) { console.log(count); } grow() { this.count++; } }
    "#]].assert_eq(&changed(TYPESCRIPT, &["Cart.size", "count"]));
    expect![[r#"
        app.tsx
        import { Tag } from "./cart";
        export const badge = <Tag price={1}></Tag>;
        cart.tsx
        export function Tag(props: Line) { return <b>{props.price}</b>; }
    "#]]
    .assert_eq(&changed(TYPESCRIPT, &["Badge", "Tag"]));
}

#[test]
fn commonjs_exports_and_requires() {
    let files = "=== tax.js\nfunction rate() {}\nmodule.exports = { rate };\n\
        === app.js\nconst { rate } = require('./tax');\nrate();\nrequire('./tax').rate();";
    expect![[r#"
        app.js
        const { levy } = require('./tax');
        levy();
        require('./tax').levy();
        tax.js
        function levy() {}
        module.exports = { levy };
    "#]]
    .assert_eq(&changed(files, &["rate", "levy"]));
}

const RUST: &str = r#"
=== Cargo.toml
[package]
name = "shop"
edition = "2021"
=== README.md
```
let line = shop::Line::new(1);
```
=== src/lib.rs
#![doc = include_str!("../README.md")]
mod cart;
pub use cart::{Kind::Gift, Line};
const LIMIT: u8 = 3;
pub fn show(Line { ref price }: Line) -> String { format!("{price} of {LIMIT}") }
=== src/cart.rs
pub enum Kind { Gift }
/// ```
/// assert_eq!(shop::Line::new(1).price, 1);
/// ```
pub struct Line { pub price: u8 }
impl Line { pub fn new(price: u8) -> Self { Line { price } } }
"#;

#[test]
fn rust_patterns_paths_captures_and_examples() {
    expect![[r#"
        src/cart.rs
        /// assert_eq!(shop::Line::new(1).cost, 1);
        pub struct Line { pub cost: u8 }
        impl Line { pub fn new(price: u8) -> Self { Line { cost: price } } }
        src/lib.rs
        pub fn show(Line { cost: ref price }: Line) -> String { format!("{price} of {LIMIT}") }
    "#]]
    .assert_eq(&changed(RUST, &["Line.price", "cost"]));
    expect![[r#"
        README.md
        let line = shop::Item::new(1);
        src/cart.rs
        /// assert_eq!(shop::Item::new(1).price, 1);
        pub struct Item { pub price: u8 }
        impl Item { pub fn new(price: u8) -> Self { Item { price } } }
        src/lib.rs
        pub use cart::{Kind::Gift, Item};
        pub fn show(Item { ref price }: Item) -> String { format!("{price} of {LIMIT}") }
    "#]]
    .assert_eq(&changed(RUST, &["Line", "Item"]));
    expect![[r#"
        src/cart.rs
        pub enum Sort { Gift }
        src/lib.rs
        pub use cart::{Sort::Gift, Line};
    "#]]
    .assert_eq(&changed(RUST, &["Kind", "Sort"]));
    expect![[r#"
        src/lib.rs
        const MOST: u8 = 3;
        pub fn show(Line { ref price }: Line) -> String { format!("{price} of {MOST}") }
    "#]]
    .assert_eq(&changed(RUST, &["LIMIT", "MOST"]));
}

const GO: &str = r#"
=== go.mod
module example.com/shop
=== cart.go
package shop
type Priced interface{ Total() int }
// Line is one item.
type Line struct{ n int }
func (l Line) Total() int { return l.n }
type Gift struct{ Line }
func sum(p Priced, g Gift) int { return p.Total() + g.Line.n + Gift{Line: Line{}}.n }
=== cart_test.go
package shop
func ExampleLine_Total() {}
"#;

#[test]
fn go_interfaces_embedded_fields_and_examples() {
    expect![[r#"
        cart.go
        type Priced interface{ Amount() int }
        func (l Line) Amount() int { return l.n }
        func sum(p Priced, g Gift) int { return p.Amount() + g.Line.n + Gift{Line: Line{}}.n }
        cart_test.go
        func ExampleLine_Amount() {}
    "#]]
    .assert_eq(&changed(GO, &["Line.Total", "Amount"]));
    expect![[r#"
        cart.go
        // Item is one item.
        type Item struct{ n int }
        func (l Item) Total() int { return l.n }
        type Gift struct{ Item }
        func sum(p Priced, g Gift) int { return p.Total() + g.Item.n + Gift{Item: Item{}}.n }
        cart_test.go
        func ExampleItem_Total() {}
    "#]]
    .assert_eq(&changed(GO, &["Line", "Item"]));
}

#[test]
fn a_java_class_takes_its_constructors_and_its_file_along() {
    let files = "=== src/shop/Cart.java\npackage shop;\npublic class Cart {\n  public Cart() {}\n  \
        public static class Line {}\n  public void add(int count) {}\n  public void add(String name) {}\n}\n\
        === src/app/App.java\npackage app;\nimport shop.Cart;\nimport shop.Cart.Line;\n\
        class App {\n  void run(Line line) {\n    new Cart().add(1);\n    new Cart().add(\"a\");\n  }\n}";
    expect![[r#"
        src/app/App.java
        import shop.Basket;
        import shop.Basket.Line;
        new Basket().add(1);
        new Basket().add("a");
        src/shop/Basket.java
        public class Basket {
        public Basket() {}
    "#]]
    .assert_eq(&changed(files, &["src/shop/Cart.java::Cart#class", "Basket"]));
    expect![[r#"
        src/app/App.java
        new Cart().put(1);
        src/shop/Cart.java
        public void put(int count) {}
    "#]]
    .assert_eq(&changed(files, &["src/shop/Cart.java:5", "put"]));
}

#[test]
fn the_uses_that_frameworks_and_templates_make() {
    let files = r#"
=== requirements.txt
flask
=== app.py
from flask import Flask, render_template, url_for
app = Flask(__name__)
class Cart:
    def total_price(self): ...
@app.route("/cart")
def cart():
    return render_template("cart.html", basket=Cart())
def link(): return url_for("cart")
def test_page(): app.test_client().get("/cart")
=== templates/cart.html
<p>{{ basket.total_price() }}</p>
"#;
    expect![[r#"
        app.py
        def amount_due(self): ...
        templates/cart.html
        <p>{{ basket.amount_due() }}</p>
    "#]]
    .assert_eq(&changed(files, &["total_price", "amount_due"]));
    expect![[r#"
        app.py
        def show():
        def link(): return url_for("show")
    "#]]
    .assert_eq(&changed(files, &["app.py::cart", "show"]));
}
