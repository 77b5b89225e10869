//! Swift.

use expect_test::expect;

use crate::check::{check_calls, check_edges, link};

#[test]
fn overloads_go_by_label_then_by_type() {
    check_calls(
        r#"
=== Out.swift
struct Out {
  init(size: Int) {}
  init() { self.init(size: 1) }
  func put(_ n: Int) -> Int { n }
  func put(_ text: String) {}
  func put(at n: Int, then: (Out) -> Void, flag: Bool = false) {}
  func run() {
    _ = 1 + put(2); put("a")
    put(at: 1) { $0.run() }
    let _: Out = .init(size: 2)
  }
}
"#,
        expect![[r#"
            Out.init() -> Out.swift::Out.init(size:Int) (self)
            Out.run -> Out.swift::Out.put(_:Int) (self)
            Out.run -> Out.swift::Out.put(_:String) (self)
            Out.run -> Out.swift::Out.put(at:Int,then:(Out)->Void,flag:Bool) (self)
            Out.run -> Out.swift::Out.run (inferred_type)
            Out.run -> Out.swift::Out.init(size:Int) (constructor)
        "#]],
    );
}

#[test]
fn private_names_stay_in_their_file() {
    check_calls(
        r#"
=== A.swift
class Box {}
private func help() {}
private extension Box { func seal() {} }
=== B.swift
private func help() {}
private extension Box { func seal() {} }
func pack(box: Box?) { help(); box?.seal() }
"#,
        expect![[r#"
            pack -> B.swift::help (scope)
            pack -> B.swift::Box.seal (declared_type)
        "#]],
    );
}

#[test]
fn patterns_and_loops_type_their_names() {
    check_calls(
        r#"
=== A.swift
struct Cat { func feed() {} }
struct Dog { func feed() {} }
enum Pet { case cat(Cat), dog(name: String, Dog) }
func care(pet: Pet, cats: [Cat], dogs: [String: Dog], any: Any) {
  switch pet {
  case .cat(let it): it.feed()
  case let .dog(_, it): it.feed()
  }
  for it in cats { it.feed() }
  if let it = dogs["a"] { it.feed() }
  guard let it = any as? Cat else { return }
  it.feed()
}
"#,
        expect![[r#"
            care -> A.swift::Cat.feed (inferred_type)
            care -> A.swift::Dog.feed (inferred_type)
            care -> A.swift::Cat.feed (inferred_type)
            care -> A.swift::Dog.feed (inferred_type)
            care -> A.swift::Cat.feed (declared_type)
        "#]],
    );
}

#[test]
fn extensions_add_members_types_and_conformances() {
    check_edges(
        &["CALLS", "EXTENDS", "IMPLEMENTS", "OVERRIDES"],
        r#"
=== A.swift
protocol Shape { func draw(done: () -> Void) }
extension Shape { func draw(done: () -> Void) {} }
class Base { func reset() {} }
class Dot: Base { override func reset() { super.reset() } }
=== B.swift
extension Dot: Shape, Equatable {
  struct Style { static func plain() {} }
  func draw(done: () -> Void) {}
}
extension String { func shout() {} }
=== C.swift
func show(dot: Dot, shape: Shape) { dot.draw {}; shape.draw {}; Dot.Style.plain(); "a".shout() }
"#,
        expect![[r#"
            A.swift::Dot.reset CALLS A.swift::Base.reset
            A.swift::Dot EXTENDS A.swift::Base
            A.swift::Dot.reset OVERRIDES A.swift::Base.reset
            A.swift::Shape.draw~2 OVERRIDES A.swift::Shape.draw
            A.swift::Dot IMPLEMENTS A.swift::Shape
            B.swift::Dot.draw OVERRIDES A.swift::Shape.draw
            C.swift::show CALLS B.swift::Dot.draw
            C.swift::show CALLS A.swift::Shape.draw
            C.swift::show CALLS B.swift::Dot.Style.plain
            C.swift::show CALLS B.swift::String.shout
        "#]],
    );
}

#[test]
fn a_file_may_end_anywhere() {
    let text =
        r#"extension A: P { func f(_ é: [T] = []) { if case let .a(b) = c { d(e: .f) { $0 } } } }"#;
    let cuts = text.char_indices().map(|(end, _)| format!("\n=== f{end}.swift\n{}", &text[..end]));
    assert_eq!(link(&cuts.collect::<String>()).checkout.files.len(), text.chars().count());
}
