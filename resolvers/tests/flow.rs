//! The same shapes of branching code in each language, and the types that calls see in them.
//!
//! `Dog` and `Cat` both have a method `run`. A line that calls it ends in a comment, `is Dog`, which
//! lists every class that the call must reach. `is ?` means that it must reach none.

use kg_model::{DEFAULT_MIN_CONFIDENCE, EdgeKind};

use crate::check::link;

#[track_caller]
fn check_receivers(path: &str, source: &str) {
    let linked = link(&format!("\n=== {path}\n{source}"));
    assert_eq!(linked.checkout.files[0].facts.problems, []);
    let (mut checked, mut wrong) = (0, Vec::new());
    for (text, line) in source.lines().zip(1..) {
        let Some((_, expected)) = text.split_once("# is ").or(text.split_once("// is ")) else {
            continue;
        };
        let calls = linked.links.edges.iter().filter(|edge| {
            edge.kind == EdgeKind::Calls
                && edge.evidence.position.line == line
                && edge.evidence.confidence >= DEFAULT_MIN_CONFIDENCE
        });
        let mut classes: Vec<_> = calls
            .filter_map(|edge| linked.name(edge.to).strip_suffix(".run").map(String::from))
            .collect();
        classes.sort();
        let found = if classes.is_empty() { "?".into() } else { classes.join(" ") };
        checked += 1;
        if found != expected {
            wrong.push(format!("line {line} reaches {found}: {}", text.trim()));
        }
    }
    assert!(checked > 0 && wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn python_narrows_by_conditions_and_exits() {
    check_receivers(
        "a.py",
        r#"
class Dog:
    def run(self): ...
class Cat:
    def run(self): ...
def operators(pet, ok):
    if ok and isinstance(pet, Dog):
        pet.run() # is Dog
    if ok or isinstance(pet, Dog):
        pet.run() # is ?
    if not (ok or not isinstance(pet, Cat)):
        pet.run() # is Cat
    pet.run() # is ?
def guard(pets):
    for pet in pets:
        pet.run() # is ?
        if not isinstance(pet, Dog):
            break
        pet.run() # is Dog
def else_leaves(pet):
    if isinstance(pet, Dog):
        pass
    else:
        return
    pet.run() # is Dog
def all_leave(pet, ok):
    if not isinstance(pet, Dog):
        if ok: return
        else: raise ValueError()
    pet.run() # is Dog
def some_leave(pet, ok):
    if not isinstance(pet, Dog):
        if ok: return
    pet.run() # is ?
def chain(pet: Dog | Cat, ok):
    if isinstance(pet, Dog): pass
    elif ok: pet.run() # is Cat
    else: pet.run() # is Cat
    pet.run() # is Cat Dog
"#,
    );
}

#[test]
fn python_joins_what_arms_assign() {
    check_receivers(
        "a.py",
        r#"
class Dog:
    def run(self): ...
class Cat:
    def run(self): ...
def both(ok):
    if ok:
        pet = Dog()
        pet.run() # is Dog
    else:
        pet = Cat()
    pet.run() # is Cat Dog
def one_leaves(ok):
    pet = Dog()
    if ok:
        pet = Cat()
        return
    pet.run() # is Dog
def search(names):
    pet = Dog()
    for name in names:
        if name:
            pet = Cat()
            break
        pet.run() # is Dog
    pet.run() # is Cat Dog
def handler():
    try:
        pet = Dog()
    except ValueError:
        pet = Cat()
    pet.run() # is Cat Dog
def convert(pet: Dog | Cat):
    if isinstance(pet, Cat):
        pet = Dog()
    pet.run() # is Dog
def test_stays_in_its_arm(pet, groom):
    if isinstance(pet, Dog):
        pass
    else:
        pet = groom(pet.run()) # is ?
def unknown_value(groom, dirty):
    pet = Dog()
    if dirty:
        pet = groom(pet)
        pet.run() # is Dog
def walrus(ok, names):
    if ok:
        pet = Dog()
        [pet := Cat() for name in names]
        pet.run() # is Cat
shared = None
def writes_global(ok):
    global shared
    if ok:
        shared = Cat()
def reads_global():
    shared.run() # is Cat
"#,
    );
}

#[test]
fn a_python_call_reaches_the_function_that_each_arm_defines() {
    let linked = link(
        r#"
=== a.py
def pick(size):
    if size == 1:
        def convert(): ...
    elif size == 2:
        def convert(): ...
    elif size == 3:
        def convert(): ...
        return
    else:
        def convert(): ...
    convert()
"#,
    );
    let calls = linked.links.edges.iter().filter(|edge| edge.kind == EdgeKind::Calls);
    let mut lines: Vec<_> =
        calls.map(|edge| edge.to.get(&linked.checkout.files).position.line).collect();
    lines.sort_unstable();
    assert_eq!(lines, [3, 5, 10]);
}

#[test]
fn typescript_narrows_by_conditions_and_exits() {
    check_receivers(
        "a.ts",
        r#"
class Dog { run() {} }
class Cat { run() {} }
function isCat(pet: any): pet is Cat { return true; }
function operators(pet: any, ok: boolean) {
    if (ok && pet instanceof Dog) pet.run(); // is Dog
    if (ok || pet instanceof Dog) pet.run(); // is ?
    if (!(ok || !isCat(pet))) pet.run(); // is Cat
    pet.run(); // is ?
}
function guard(pet: any) {
    for (;;) {
        if (!(pet instanceof Dog)) break;
        pet.run(); // is Dog
    }
    pet.run(); // is ?
}
function elseLeaves(pet: any) {
    if (pet instanceof Dog) {} else return;
    pet.run(); // is Dog
}
function allLeave(pet: any, ok: boolean) {
    if (!(pet instanceof Dog)) { if (ok) return; else throw ok; }
    pet.run(); // is Dog
}
function someLeave(pet: any, ok: boolean) {
    if (!(pet instanceof Dog)) { if (ok) return; }
    pet.run(); // is ?
}
function chain(pet: Dog | Cat, ok: boolean) {
    if (pet instanceof Dog) {}
    else if (ok) pet.run(); // is Cat
    else pet.run(); // is Cat
    pet.run(); // is Cat Dog
}
"#,
    );
}

#[test]
fn kotlin_narrows_by_conditions_and_exits() {
    check_receivers(
        "a.kt",
        r#"
class Dog {
    fun run() {}
}
class Cat {
    fun run() {}
}
fun operators(pet: Any, ok: Boolean) {
    if (ok && pet is Dog) pet.run() // is Dog
    if (ok || pet is Dog) pet.run() // is ?
    if (!(ok || pet !is Cat)) pet.run() // is Cat
    pet.run() // is ?
}
fun guard(pet: Any) {
    while (true) {
        if (pet !is Dog) break
        pet.run() // is Dog
    }
    pet.run() // is ?
}
fun elseLeaves(pet: Any) {
    if (pet is Dog) {} else return
    pet.run() // is Dog
}
fun allLeave(pet: Any, ok: Boolean) {
    if (pet !is Dog) {
        if (ok) return else throw Error()
    }
    pet.run() // is Dog
}
fun someLeave(pet: Any, ok: Boolean) {
    if (pet !is Dog) {
        if (ok) return
    }
    pet.run() // is ?
}
"#,
    );
}

#[test]
fn php_narrows_and_joins() {
    check_receivers(
        "a.php",
        r#"<?php
class Dog { function run() {} }
class Cat { function run() {} }
function operators($pet, $ok) {
    if ($ok && $pet instanceof Dog) $pet->run(); // is Dog
    if ($ok || $pet instanceof Dog) $pet->run(); // is ?
    if (!($ok || !$pet instanceof Cat)) $pet->run(); // is Cat
    $pet->run(); // is ?
}
function guard($pets) {
    foreach ($pets as $pet) {
        $pet->run(); // is ?
        if (!$pet instanceof Dog) break;
        $pet->run(); // is Dog
    }
}
function guardOfProperty($box) {
    $box->pet->run(); // is ?
    if (!$box->pet instanceof Dog) return;
    $box->pet->run(); // is Dog
}
function elseLeaves($pet) {
    if ($pet instanceof Dog) {} else return;
    $pet->run(); // is Dog
}
function allLeave($pet, $ok) {
    if (!$pet instanceof Dog) { if ($ok) return; else throw $ok; }
    $pet->run(); // is Dog
}
function someLeave($pet, $ok) {
    if (!$pet instanceof Dog) { if ($ok) return; }
    $pet->run(); // is ?
}
function chain(Dog|Cat $pet, $ok) {
    if ($pet instanceof Dog) {}
    elseif ($ok) $pet->run(); // is Cat
    else $pet->run(); // is Cat
    $pet->run(); // is Cat Dog
}
function both($ok) {
    if ($ok) $pet = new Dog; else $pet = new Cat;
    $pet->run(); // is Cat Dog
}
function oneLeaves($ok) {
    $pet = new Dog;
    if ($ok) { $pet = new Cat; return; }
    $pet->run(); // is Dog
}
function search($names) {
    $pet = new Dog;
    foreach ($names as $name) {
        if ($name) { $pet = new Cat; break; }
        $pet->run(); // is Dog
    }
    $pet->run(); // is Cat Dog
}
"#,
    );
}

#[test]
fn ruby_narrows_and_joins() {
    check_receivers(
        "a.rb",
        r#"
class Dog
  def run; end
end
class Cat
  def run; end
end
def operators(pet, ok)
  pet.run if ok && pet.is_a?(Dog) # is Dog
  pet.run if ok || pet.is_a?(Dog) # is ?
  pet.run unless ok || !pet.is_a?(Cat) # is Cat
  pet.run # is ?
end
def guard(pet)
  while true
    pet.run # is ?
    break unless pet.is_a?(Dog)
    pet.run # is Dog
  end
end
def else_leaves(pet)
  if pet.is_a?(Dog) then 1 else return end
  pet.run # is Dog
end
def all_leave(pet, ok)
  unless pet.is_a?(Dog)
    if ok then return else raise "no" end
  end
  pet.run # is Dog
end
def some_leave(pet, ok)
  unless pet.is_a?(Dog)
    return if ok
  end
  pet.run # is ?
end
def chain(ok)
  pet = ok ? Dog.new : Cat.new
  if pet.is_a?(Dog) then 1
  elsif ok then pet.run # is Cat
  else pet.run # is Cat
  end
  pet.run # is Cat Dog
end
def one_leaves(ok)
  pet = Dog.new
  if ok
    pet = Cat.new
    return
  end
  pet.run # is Dog
end
def search(ok)
  pet = Dog.new
  while ok
    if ok
      pet = Cat.new
      break
    end
    pet.run # is Dog
  end
  pet.run # is Cat Dog
end
"#,
    );
}

#[test]
fn a_test_in_java_csharp_or_swift_binds_a_new_name_and_narrows_no_other() {
    check_receivers(
        "A.java",
        r#"
class Cat { void run() {} }
class Dog extends Cat { void run() {} }
class A {
    void walk(Cat pet) {
        if (pet instanceof Dog dog) dog.run(); // is Dog
        if (pet instanceof Dog) pet.run(); // is Cat
    }
}
"#,
    );
    check_receivers(
        "A.cs",
        r#"
class Cat { public void run() {} }
class Dog : Cat { public new void run() {} }
class A {
    void Walk(Cat pet) {
        if (pet is Dog dog) dog.run(); // is Dog
        if (pet is Dog) pet.run(); // is Cat
    }
}
"#,
    );
    check_receivers(
        "a.swift",
        r#"
class Cat { func run() {} }
class Dog: Cat { override func run() {} }
func walk(pet: Cat) {
    if let dog = pet as? Dog { dog.run() } // is Dog
    if pet is Dog { pet.run() } // is Cat
}
"#,
    );
}

#[test]
fn the_script_walk_names_the_parameters_that_callers_give_by_position() {
    let linked = link(
        r#"
=== a.js
function plain(a, b = [1, 2], { c }, ...d) {}
const bare = e => e;
=== b.ts
function typed<T extends (x: 1) => 2>(this: T, f: Map<1, 2>, g = ")", h?: T, ...i: T[]) {}
class Box { constructor(private field: 1, j: 2) {} }
"#,
    );
    let mut names = Vec::new();
    for facts in linked.checkout.files.iter().map(|file| &file.facts) {
        let positional = kg_languages::HasSpec::spec(facts.language).dialect.positional_parameters;
        for symbol in &facts.symbols {
            names.extend(symbol.callables.iter().flat_map(|&it| positional(&facts[it])));
        }
    }
    assert_eq!(names, ["a", "b", "d", "e", "f", "g", "h", "i", "j"]);
}

#[test]
fn a_local_that_holds_either_of_two_calls_both() {
    crate::check::check_calls(
        "
=== a.py
class Disc:
    def __init__(self): ...
class Square:
    def __init__(self): ...
def grow(): ...
def shrink(): ...
def by_statement(round):
    if round:
        make = Disc
    else:
        make = Square
    make()
def by_expression(up):
    change = grow if up else shrink
    change()
",
        expect_test::expect![[r#"
            by_statement -> a.py::Disc.__init__ (union)
            by_statement -> a.py::Square.__init__ (union)
            by_expression -> a.py::grow (union)
            by_expression -> a.py::shrink (union)
        "#]],
    );
}

#[test]
fn a_string_that_is_replaced_by_something_unknown_is_no_string() {
    crate::check::check_calls(
        "
=== a.py
class Rule:
    def apply(self): ...
def run(rules):
    for rule in ['vat']:
        rule = rules.load(rule)
        rule.apply()
",
        expect_test::expect![[r#"
            run -> ?load (unknown_receiver)
            run -> ?apply (unknown_receiver)
            run -> a.py::Rule.apply (name_guess, possible)
        "#]],
    );
}
