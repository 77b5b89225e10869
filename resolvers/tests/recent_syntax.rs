//! Syntax that is newer than the grammars, or that they reject. None of it may cost a call.

use expect_test::{Expect, expect};

use crate::check::{check_calls, check_edges, link};

#[track_caller]
fn check(project: &str, expected: Expect) {
    for file in link(project).checkout.files {
        assert_eq!(file.facts.problems, [], "{}", file.path);
    }
    check_calls(project, expected);
}

#[test]
fn go_new_takes_a_value_and_methods_take_type_parameters() {
    check(
        r#"
=== a.go
package a
type Box struct{}
func (Box) Open() {}
type Jar struct{}
func (Jar) Open() {}
type T struct{}
func (T) Open() {}
var shelf Jar
func box() Box { return Box{} }
func name() string { return ")" }
func values(jar Jar, pair struct{ left Box }) {
	_ = new("x")
	_ = new(name() + ")")
	_ = new([]int{1})
	_ = new(map[string]interface{})
	_ = make([]*string, len(*new(name())))
	new(box()).Open()
	new(Jar{}).Open()
}
func names(jar Jar, pair struct{ left Box }) {
	new(Box).Open()
	new(jar).Open()
	new(pair.left).Open()
	new(shelf).Open()
}
func (Box) Swap[T any](item T) T { return item }
func swap() { box().Swap(Jar{}).Open() }
func shadowed(make func(int) Box) { make(1).Open() }"#,
        expect![[r#"
            values -> a.go::name (scope)
            values -> a.go::name (scope)
            values -> a.go::box (scope)
            values -> a.go::Box.Open (inferred_type)
            values -> a.go::Jar.Open (declared_type)
            names -> a.go::Box.Open (inferred_type)
            names -> a.go::Jar.Open (declared_type)
            names -> a.go::Box.Open (inferred_type)
            names -> a.go::Jar.Open (inferred_type)
            swap -> a.go::box (scope)
            swap -> a.go::Box.Swap (inferred_type)
            swap -> a.go::Jar.Open (inferred_type)
            shadowed -> ?make (local_value)
            shadowed -> a.go::Box.Open (inferred_type)
        "#]],
    );
}

#[test]
fn go_new_reads_a_constant() {
    check_edges(
        &["REFERENCES"],
        r#"
=== a.go
package a
const limit = 3
type Box struct{}
=== b.go
package a
func run() { _, _ = new(limit), new(Box) }"#,
        expect![[r#"
            b.go::run read a.go::limit
            b.go::run instantiate a.go::Box
        "#]],
    );
}

#[test]
fn kotlin_guards_see_smart_casts() {
    check(
        r#"
=== a.kt
sealed interface Beast
class Goat : Beast { fun calm() = true; fun feed() = 1 }
class Mule : Beast { fun calm() = true; fun feed() = 2 }
fun late() = true
fun sort(beast: Beast, other: Beast) = when (beast) {
    is Goat if beast.calm() -> beast.feed()
    is Mule if (beast.calm() || late()) && other is Goat -> other.feed()
    is Mule if (late()) -> if (late()) -1 else if (late()) .5 else 0
    else if !late() -> 3
    else -> 4
}
fun after() = late()"#,
        expect![[r#"
            sort -> a.kt::Goat.calm (inferred_type)
            sort -> a.kt::Goat.feed (inferred_type)
            sort -> a.kt::Mule.calm (inferred_type)
            sort -> a.kt::late (scope)
            sort -> a.kt::Goat.feed (inferred_type)
            sort -> a.kt::late (scope)
            sort -> a.kt::late (scope)
            sort -> a.kt::late (scope)
            sort -> a.kt::late (scope)
            after -> a.kt::late (scope)
        "#]],
    );
}

#[test]
fn kotlin_context_parameters_and_backing_fields() {
    check(
        r#"
=== a.kt
class Ledger { fun note() = 1 }
class Diary { fun note() = 2 }
context(book: Ledger, _: Diary)
fun jot() = book.note()
fun plain(book: Diary) = book.note()
@Deprecated("x") context(book: Diary) private fun inline() = book.note()
context(Ledger)
fun received() = note()
context(book: Ledger)
val total: Int get() = book.note()
fun within(block: context(Ledger) () -> Unit, more: context(Ledger) Diary.() -> Unit) = jot()
fun context(size: Int) = lazy { size }
fun fresh() = mutableListOf(1)
class Shelf(@all:Deprecated("x") val size: Int) {
    val held by context(1)
    val items: List<Int>
        field = fresh()
    fun last() = fresh()
}"#,
        expect![[r#"
            jot -> a.kt::Ledger.note (declared_type)
            plain -> a.kt::Diary.note (declared_type)
            inline -> a.kt::Diary.note (declared_type)
            received -> a.kt::Ledger.note (inferred_type)
            total -> a.kt::Ledger.note (declared_type)
            within -> a.kt::jot (scope)
            Shelf.held -> a.kt::context (scope)
            Shelf.items -> a.kt::fresh (scope)
            Shelf.last -> a.kt::fresh (scope)
        "#]],
    );
}

#[test]
fn kotlin_templates_need_as_many_dollars_as_their_string() {
    check(
        r#"
=== a.kt
fun shown() = 1
fun hidden() = 2
fun one() = $$"${hidden()} $${shown()} ${a.b:c} ${"
fun two() = $$$"""$${hidden()} $$$${shown()} $$${ "${shown()}" } ${hidden()}"""
fun three() = "$${shown()}""#,
        expect![[r#"
            one -> a.kt::shown (scope)
            two -> a.kt::shown (scope)
            two -> a.kt::shown (scope)
            three -> a.kt::shown (scope)
        "#]],
    );
}

#[test]
fn typescript_imports_in_types() {
    check(
        r#"
=== box.ts
export class Box<T> { item!: T; open() {} }
export class Jar { open() {} }
export function make() { return new Jar(); }
=== a.ts
declare const box: import("./box").Box<import("./box").Jar>;
declare const jars: import('./box').Jar[];
declare const make: typeof import("./box").make;
type Keys = keyof import("./box", { with: { "resolution-mode": "import" } }).Jar;
declare function actual<T>(): T;
function types() { box.open(); box.item.open(); jars[0].open(); make().open(); }
function argument() { actual<typeof import("./box")>().make(); }
async function value() { (await import("./box")).make(); }"#,
        expect![[r#"
            types -> box.ts::Box.open (declared_type)
            types -> box.ts::Jar.open (declared_type)
            types -> box.ts::Jar.open (inferred_type)
            types -> a.ts::make (scope)
            types -> box.ts::Jar.open (inferred_type)
            argument -> a.ts::actual (scope)
            argument -> box.ts::make (import)
            value -> box.ts::make (import)
        "#]],
    );
}

#[test]
fn an_import_in_a_type_does_not_run() {
    check_edges(
        &["IMPORTS"],
        r#"
=== box.ts
export class Box<T> {}
=== lazy.ts
export const late = 1;
=== a.ts
let box: import("./box").Box<string>;
import("./lazy");"#,
        expect![[r#"
            a.ts IMPORTS box.ts type_only
            a.ts IMPORTS lazy.ts deferred
        "#]],
    );
}

#[test]
fn script_modifiers_attributes_and_ampersands() {
    check(
        r#"
=== lib.ts
export function run() { return []; }
=== data.json
{}
=== a.ts
import defer * as lib from "./lib";
export { default as data } from "./data.json" with { type: "json" };
export type * as types from "./lib";
abstract class Cell extends Object {
  static accessor count = lib.run();
  abstract override size: number;
  async each() { for (await using item of lib.run()) {} }
}
=== b.tsx
import { run } from "./lib";
export const Terms = () => <a href="?a=1&b=2">Terms & rules, Q&A &amp; more {run()}</a>;
export const Name = ({ name }) => <p>You & {name} & <b>{name && <Terms />}</b></p>;
=== c.js
import data from "./data.json" assert { type: "json" };
import source code from "./lib.wasm";
import { run } from "./lib";
class Cell { accessor count = run(); }
const Terms = () => <p onClick={() => run()}>Terms & rules</p>;"#,
        expect![[r#"
            Cell.count -> lib.ts::run (import)
            Cell.each -> lib.ts::run (import)
            Terms -> lib.ts::run (import)
            Name -> b.tsx::Terms (scope)
            Cell.count -> lib.ts::run (import)
            Terms -> lib.ts::run (import)
        "#]],
    );
}

#[test]
fn java_patterns_and_statements_before_super() {
    check(
        r#"
=== Shape.java
import module java.base;
sealed interface Shape {
    record Dot(int size) implements Shape { int area() { return 0; } }
    record Pair(Shape left, Dot right) implements Shape { int area() { return 1; } }
}
class Base { Base(int size) {} }
class Tile extends Base {
    Tile(int size) { check(size); super(size); }
    Tile() { int size = check(1); this(size); }
    static int check(int size) { return size; }
    void log(String @Deprecated ... lines) {}
    int area(Shape shape) {
        log("a", "b");
        return switch (shape) {
            case Shape.Pair(Shape.Dot(var size), Shape.Dot right) -> right.area();
            case final Shape.Pair pair when pair.area() > 1 -> 2;
            case Shape.Dot _, Shape.Pair _ -> check(3);
        };
    }
}"#,
        expect![[r#"
            Tile.Tile(int) -> Shape.java::Tile.check (self)
            Tile.Tile(int) -> Shape.java::Base.Base (self)
            Tile.Tile() -> Shape.java::Tile.check (self)
            Tile.Tile() -> Shape.java::Tile.Tile(int) (self)
            Tile.area -> Shape.java::Tile.log (self)
            Tile.area -> Shape.java::Shape.Dot.area (declared_type)
            Tile.area -> Shape.java::Shape.Pair.area (declared_type)
            Tile.area -> Shape.java::Tile.check (self)
        "#]],
    );
}

#[test]
fn python_defaults_of_type_parameters_and_lazy_imports() {
    check(
        r#"
=== lib.py
def rows(): ...
class Jar:
    def open(self): ...
class Can:
    def open(self): ...
=== a.py
lazy import lib
lazy from lib import Jar, Can
type Pair[T = Jar, *Ts = *tuple[int], **P = [int]] = tuple[T, T]
class Box[T = Jar, U: Can = Can]:
    def second(self) -> U: ...
def first[T = Can](item: T) -> T: ...
def use(box: Box[Can, Can]):
    first(Jar()).open()
    box.second().open()
    return [*row for row in lib.rows()]"#,
        expect![[r#"
            use -> a.py::first (scope)
            use -> lib.py::Jar.open (inferred_type)
            use -> a.py::Box.second (declared_type)
            use -> lib.py::Can.open (inferred_type)
            use -> lib.py::rows (import)
        "#]],
    );
}

#[test]
fn php_hooks_pipes_and_modifiers() {
    check(
        r#"
=== a.php
<?php
class Roller { function ink() {} }
class Squid { function ink() {} }
function roller($size): Roller {}
class Poster {
    public Roller $roller { set { $value->ink(); } }
    function __construct(final public Squid $squid { set => $value->ink(); }, readonly public Roller $spare) {}
    function run() {
        (void) $this->spare->ink();
        (1 |> roller(...))->ink();
        $copy = clone($this->squid, ['size' => 1]);
        $copy->ink();
    }
}"#,
        expect![[r#"
            Poster.roller -> a.php::Roller.ink (declared_type)
            Poster.squid -> a.php::Squid.ink (declared_type)
            Poster.run -> a.php::Roller.ink (declared_type)
            Poster.run -> a.php::roller (scope)
            Poster.run -> a.php::Roller.ink (inferred_type)
            Poster.run -> a.php::Squid.ink (inferred_type)
        "#]],
    );
}

#[test]
fn cpp_modules_and_explicit_receivers() {
    check(
        r#"
=== a.cpp
module;
export module shapes.dot:area;
import std;
import <vector>;
export struct Dot {
  int area(this const Dot& self) { return self.side(); }
  int area(int scale) { return scale; }
  int side() const { return 1; }
};
export { int slow() { return 1; } }
export namespace fast { int guess() { return 2; } }
export int measure(Dot dot) { if consteval { return slow(); } else { return dot.area() + fast::guess(); } }
=== b.c
enum Size : unsigned char { SMALL };
static int one(void) { return 1; }
int two(void) { auto size = one(); return size; }"#,
        expect![[r#"
            Dot.area(const Dot&) -> a.cpp::Dot.side (declared_type)
            measure -> a.cpp::slow (scope)
            measure -> a.cpp::Dot.area(const Dot&) (declared_type)
            measure -> a.cpp::fast.guess (import)
            two -> b.c::one (scope)
        "#]],
    );
}

#[test]
fn rust_and_swift() {
    check(
        r#"
=== lib.rs
unsafe extern "C" { pub safe fn tick(); pub safe static RATE: u8; pub unsafe static SEED: u8; }
fn run() { tick(); }
=== a.swift
func load() throws(Failure) {}
func run() { do throws(Failure) { try load() } catch {} }"#,
        expect![[r#"
            run -> a.swift::load (scope)
            run -> lib.rs::tick (scope)
        "#]],
    );
}
