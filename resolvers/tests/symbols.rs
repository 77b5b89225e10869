//! What becomes a symbol, and what it is called.

use expect_test::{Expect, expect};

use crate::check::link;

#[track_caller]
fn check_symbols(project: &str, expected: Expect) {
    let mut lines = String::new();
    for file in link(project).checkout.files {
        assert_eq!(file.facts.problems, []);
        for ((symbol, shown), id) in file
            .facts
            .described_symbols()
            .zip(kg_model::symbol_ids(&file.path, &file.facts))
            .skip(1)
        {
            let marks = [(symbol.is_exported(), " exported"), (symbol.is_test, " test")];
            let marks: String =
                marks.into_iter().filter_map(|(is_set, mark)| is_set.then_some(mark)).collect();
            lines += &format!(
                "{id} {}-{}{marks} `{}`",
                symbol.start_line, symbol.end_line, shown.signature
            );
            lines.extend(symbol.decorators.iter().map(|name| format!(" @{name}")));
            lines.extend(
                (symbol.complexity > 1).then(|| format!(" complexity {}", symbol.complexity)),
            );
            lines.extend(shown.doc.lines().map(|line| format!(" // {line}")));
            lines.push('\n');
        }
    }
    expected.assert_eq(&lines);
}

#[test]
fn script() {
    check_symbols(
        r#"
=== a.js
/** Sends it. */
res.send = function send(body) { if (body && body.length) return 1; };
exports.etag = function () {};
Foo.prototype.bar = function () {};
const twice = (n) => n * 2, LIMIT = 3;
=== b.ts
export enum Mode { On, Off = 2 }
export function parse(text: string): void;
export function parse(text: unknown) {}
@Injectable()
export class Box<T> {
  #size = 0;
  @Input() open = () => {};
  constructor(readonly item: T) {}
}
"#,
        expect![[r#"
            a.js::res.send#method 2-2 exported `res.send = function send(body)` complexity 3 // Sends it.
            a.js::exports.etag#function 3-3 exported `exports.etag = function ()`
            a.js::Foo.bar#method 4-4 exported `Foo.prototype.bar = function ()`
            a.js::twice#function 5-5 `const twice = (n) =>`
            a.js::LIMIT#constant 5-5 `LIMIT = 3`
            b.ts::Mode#enum 1-1 exported `enum Mode`
            b.ts::Mode.On#variant 1-1 exported `On`
            b.ts::Mode.Off#variant 1-1 exported `Off = 2`
            b.ts::parse#function 2-3 exported `function parse(text: unknown)`
            b.ts::Box#class 4-9 exported `class Box<T>` @Injectable
            b.ts::Box.#size#field 6-6 `#size = 0`
            b.ts::Box.open#method 7-7 exported `@Input() open = () =>` @Input
            b.ts::Box.constructor#constructor 8-8 exported `constructor(readonly item: T)`
            b.ts::Box.item#field 8-8 exported `readonly item: T`
        "#]],
    );
}

#[test]
fn python() {
    check_symbols(
        r#"
=== a.py
LIMIT = 3
class Mode(Enum):
    ON = 1
class Box:
    """Holds it."""
    size: int
    def __init__(self):
        self._item = None
    @property
    def item(self): ...
    @item.setter
    def item(self, value): ...
"#,
        expect![[r#"
            a.py::LIMIT#constant 1-1 exported `LIMIT = 3`
            a.py::Mode#enum 2-3 exported `class Mode(Enum)`
            a.py::Mode.ON#variant 3-3 exported `ON = 1`
            a.py::Box#class 4-12 exported `class Box` // Holds it.
            a.py::Box.size#field 6-6 exported `size: int`
            a.py::Box.__init__#constructor 7-8 exported `def __init__(self)`
            a.py::Box.item#method 9-10 exported `def item(self)` @property
            a.py::Box.item~2#method 11-12 exported `def item(self, value)` @item.setter
            a.py::Box._item#field 8-8 `self._item`
        "#]],
    );
}

#[test]
fn go() {
    check_symbols(
        r#"
=== a.go
package a
const (
	// On is first.
	On = iota
	off
)
// Box holds it.
type Box[T any] struct { Item T `json:"item"` }
func (b *Box[T]) Open(force bool) error { for { if force { break } }; return nil }
func init() {}
func init() {}
"#,
        expect![[r#"
            a.go::On#constant 4-4 exported `On = iota` // On is first.
            a.go::off#constant 5-5 `off`
            a.go::Box#struct 8-8 exported `type Box[T any] struct` // Box holds it.
            a.go::Box.Item#field 8-8 exported `Item T`
            a.go::Box.Open#method 9-9 exported `func (b *Box[T]) Open(force bool) error` complexity 3
            a.go::init#function 10-10 `func init()`
            a.go::init~2#function 11-11 `func init()`
        "#]],
    );
}

#[test]
fn rust() {
    check_symbols(
        r#"
=== a.rs
/// Holds it.
#[derive(Clone)]
pub struct Box<T> { pub item: T }
pub enum Mode { On, Off(u8) }
impl<T> Box<T> { const SIZE: u8 = 1; pub(crate) fn fmt(&self) {} }
impl<T> fmt::Debug for Box<T> { fn fmt(&self) {} }
macro_rules! twice { () => {} }
cfg_fast! { pub fn hurry() {} }
#[cfg(test)]
mod tests { #[test] fn opens() {} }
"#,
        expect![[r#"
            a.rs::Box#struct 2-3 exported `pub struct Box<T>` @derive // Holds it.
            a.rs::Box.item#field 3-3 exported `pub item: T`
            a.rs::Mode#enum 4-4 exported `pub enum Mode`
            a.rs::Mode.On#variant 4-4 exported `On`
            a.rs::Mode.Off#variant 4-4 exported `Off(u8)`
            a.rs::Box.SIZE#constant 5-5 `const SIZE: u8 = 1`
            a.rs::Box.fmt#method 5-5 `pub(crate) fn fmt(&self)`
            a.rs::Box.fmt<fmt::Debug>#method 6-6 exported `fn fmt(&self)`
            a.rs::twice#macro 7-7 `macro_rules! twice`
            a.rs::hurry#function 8-8 exported `pub fn hurry()`
            a.rs::tests#namespace 9-10 test `mod tests` @cfg
            a.rs::tests.opens#function 10-10 test `fn opens()` @test
        "#]],
    );
}

#[test]
fn java() {
    check_symbols(
        r#"
=== Box.java
/** Holds it. */
public class Box<T> {
  public static final int SIZE = 1;
  private T item;
  Box() {}
  @Deprecated
  public void put(List<T> items, int[] at) {}
  public void put(String... names) {}
  @Test void opens() {}
  enum Mode { ON }
}
"#,
        expect![[r#"
            Box.java::Box#class 2-11 exported `public class Box<T>` // Holds it.
            Box.java::Box.SIZE#constant 3-3 exported `public static final int SIZE = 1`
            Box.java::Box.item#field 4-4 `private T item`
            Box.java::Box.Box#constructor 5-5 `Box()`
            Box.java::Box.put(List,int[])#method 6-7 exported `public void put(List<T> items, int[] at)` @Deprecated
            Box.java::Box.put(String...)#method 8-8 exported `public void put(String... names)`
            Box.java::Box.opens#method 9-9 test `void opens()` @Test
            Box.java::Box.Mode#enum 10-10 `enum Mode`
            Box.java::Box.Mode.ON#variant 10-10 exported `ON`
        "#]],
    );
}
