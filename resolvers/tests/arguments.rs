//! A parameter without a type has the types that its callers pass.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use expect_test::{Expect, expect};
use kg_model::liveness::EntryReason;
use kg_model::{Checkout, EdgeKind, Links, Rule};
use kg_resolvers::unexplained::Unexplained;
use kg_resolvers::{IncrementalLinker, liveness};

use crate::check::{check_calls, link};

const PETS: &str = "
=== pets.py
class Cat:
    def speak(self): ...
    def friend(self): return Dog()
class Dog:
    def speak(self): ...
    def friend(self): return Cat()
class Fish:
    def speak(self): ...
";

/// The edges that rest on arguments. Also checks that cutting any one file short, and restoring it,
/// relinks to what a cold link gives.
#[track_caller]
fn check(project: &str, expected: Expect) {
    let project = [PETS, project].concat();
    let linked = link(&project);
    let edges = linked.links.edges.iter().filter(|it| it.evidence.rule.rests_on_arguments());
    let lines = edges.map(|edge| {
        let kind = if edge.kind == EdgeKind::Calls { "->" } else { "uses" };
        let doubt = if edge.evidence.rule == Rule::ArgumentGuess { " (guess)" } else { "" };
        format!("{} {kind} {}{doubt}\n", linked.name(edge.from), linked.name(edge.to))
    });
    expected.assert_eq(&String::from_iter(lines));
    for (path, text) in &linked.texts {
        let half = String::from_iter(text.split_inclusive('\n').take(text.lines().count() / 2));
        let cut = link(&format!("{project}\n=== {path}\n{half}"));
        for (before, after) in [(&cut, &linked), (&linked, &cut)] {
            assert!(
                relinked(&before.checkout, &after.checkout).0 == after.links,
                "stale after {path}"
            );
        }
    }
}

/// The links of `after` when `before` was linked last, and how many files had to be linked for them.
pub fn relinked(before: &Checkout, after: &Checkout) -> (Links, usize) {
    let mut linker = IncrementalLinker::default();
    let [_, relinked] = [before, after].map(|Checkout { files, layout, .. }| {
        let hash =
            |lines| u128::from(BuildHasherDefault::<DefaultHasher>::default().hash_one(lines));
        let contents = files.iter().map(|it| hash(&it.facts.line_hashes[..]).to_le_bytes());
        linker.link(files, layout, &[], &Vec::from_iter(contents))
    });
    (relinked.links.into_links(), relinked.linked)
}

#[test]
fn arguments_are_matched_by_place_and_by_name_and_a_default_counts() {
    check(
        "
=== use.py
from pets import Fish
NEMO = Fish()
def first(a, b): a.speak()
def second(a, b=None): b.speak()
def usual(pet=NEMO): pet.speak()
def each(pets):
    for pet in pets: pet.speak()
def after_spread(a, b): b.speak()
def declared(pet: Fish): pet.speak()
def never_called(pet): pet.speak()
=== main.py
from pets import Cat, Dog
from use import *
first(Cat(), Dog())
second(b=Dog(), a=Cat())
usual(Cat())
each([Dog()])
after_spread(*[], Cat())
declared(Cat())
",
        expect![[r#"
            first -> Cat.speak
            second -> Dog.speak
            usual -> Cat.speak
            usual -> Fish.speak
            each -> Dog.speak
        "#]],
    );
}

#[test]
fn a_constructor_gives_its_fields_their_types() {
    check(
        "
=== home.py
from pets import Fish
class Home:
    def __init__(self, pet, spare=None):
        self.pet = pet
        self.spare = spare or Fish()
    def wake(self): self.pet.friend().speak()
    def wake_spare(self): self.spare.speak()
class Flat(Home):
    def __init__(self, pet): super().__init__(pet, pet)
=== visit.py
def visit(home): home.pet.speak()
=== main.py
from home import Flat
from pets import Cat
from visit import visit
visit(Flat(Cat()))
",
        expect![[r#"
            Home.wake -> Cat.friend
            Home.wake -> Dog.speak
            Home.wake_spare -> Cat.speak (guess)
            visit -> Cat.speak
        "#]],
    );
}

#[test]
fn a_call_of_a_base_reaches_its_overrides_but_a_super_call_does_not() {
    check(
        "
=== keepers.py
from pets import Dog, Fish
class Keeper:
    def feed(self, pet): pet.speak()
    def wash(self, pet: Fish): ...
class Vet(Keeper):
    def feed(self, patient): patient.speak()
    def wash(self, pet): pet.speak()
class Surgeon(Vet):
    def feed(self, patient): patient.friend()
class Walker(Keeper):
    def walk(self): super().feed(Dog())
=== main.py
from keepers import Keeper
from pets import Cat
def work(keeper: Keeper): keeper.feed(Cat())
",
        expect![[r#"
            Keeper.feed -> Cat.speak
            Keeper.feed -> Dog.speak
            Vet.feed -> Cat.speak
            Vet.wash -> Fish.speak
            Surgeon.feed -> Cat.friend
        "#]],
    );
}

#[test]
fn an_argument_is_followed_through_functions_results_and_cycles() {
    check(
        "
=== a.py
import b
def start(pet): b.middle(pet)
def end(pet): pet.speak(); start(pet)
def other(pet): pet.speak()
=== b.py
import a
def middle(pet):
    a.end(pet)
    a.other(pet.friend())
=== main.py
import a, pets
a.start(pets.Cat())
",
        expect![[r#"
            end -> Cat.speak
            other -> Dog.speak
            middle -> Cat.friend
        "#]],
    );
}

#[test]
fn a_callback_gets_what_it_is_called_with_and_no_edge_from_its_caller() {
    check(
        "
=== each.py
from pets import Cat, Dog
def each_cat(visit): visit(Cat())
class Kennel:
    def __init__(self, listener): self.listener = listener
    def open(self): self.listener(Dog())
=== main.py
from each import Kennel, each_cat
def greet(pet): pet.speak()
def main():
    each_cat(lambda pet: pet.speak())
    Kennel(greet)
",
        expect![[r#"
            greet -> Dog.speak
            main -> Cat.speak
        "#]],
    );
}

#[test]
fn a_result_does_not_take_on_what_other_callers_pass() {
    check(
        "
=== main.py
from pets import Cat, Dog
def keep(pet): return pet
def friend_of(pet): return pet.friend()
def build(kind): return kind()
def cat(): keep(Cat()).speak()
def dog(): keep(Dog()).speak()
def unknown(pet): keep(pet).speak(); friend_of(pet).speak()
def friend(): friend_of(Cat()).speak()
def built(): build(Cat).speak()
",
        expect![[r#"
            friend_of -> Cat.friend
            cat -> Cat.speak
            dog -> Dog.speak
            friend -> Dog.speak
            built -> Cat.speak
        "#]],
    );
}

#[test]
fn a_fake_is_only_a_guess_for_the_code_that_it_is_passed_to() {
    check(
        "
=== use.py
def greet(pet): pet.speak()
=== tests/test_use.py
from pets import Cat, Dog
from use import greet
class FakePet:
    def speak(self): ...
class QuietDog(Dog): ...
def check(pet): pet.speak()
def test_greet():
    greet(FakePet()); greet(QuietDog()); greet(Cat())
    check(FakePet())
",
        expect![[r#"
            check -> FakePet.speak
            greet -> Cat.speak
            greet -> Dog.speak
            greet -> FakePet.speak (guess)
        "#]],
    );
}

#[test]
fn a_parameter_that_is_passed_many_types_gives_a_bounded_number_of_guesses() {
    let class = |n| format!("class Pet{n}:\n    def speak(self): ...\ngreet(Pet{n}())\n");
    let classes = String::from_iter((0..50).map(class));
    let linked = link(&format!("\n=== many.py\ndef greet(pet): pet.speak()\n{classes}"));
    let calls = linked.links.edges.iter().filter(|it| linked.name(it.from) == "greet");
    assert_eq!(Vec::from_iter(calls.map(|it| it.evidence.rule)), [Rule::ArgumentGuess; 8]);
}

#[test]
fn the_method_that_passed_types_override_is_the_sure_target() {
    check(
        "
=== shapes.py
class Shape:
    def area(self): ...
class Disc(Shape):
    def area(self): ...
class Square(Shape):
    def area(self): ...
def several(shape): shape.area()
def one(shape): shape.area()
def faked(shape): shape.area()
several(Disc()); several(Square()); one(Disc())
=== tests/test_shapes.py
from shapes import Disc, faked
class FakeDisc(Disc):
    def area(self): ...
faked(FakeDisc())
",
        expect![[r#"
            several -> Shape.area
            several -> Disc.area (guess)
            several -> Square.area (guess)
            one -> Disc.area
            faked -> Disc.area
            faked -> FakeDisc.area (guess)
        "#]],
    );
}

#[test]
fn what_is_passed_is_a_guess_where_the_code_may_put_an_outside_value_in_its_place() {
    check(
        "
=== main.py
import io
from pets import Cat
def either(pet): (pet or io.BytesIO()).speak()
def replaced(pet):
    pet = io.BytesIO(pet)
    pet.speak()
either(Cat()); replaced(Cat())
",
        expect![[r#"
            either -> Cat.speak (guess)
            replaced -> Cat.speak (guess)
        "#]],
    );
}

#[test]
fn an_empty_field_holds_what_any_code_stores_in_it() {
    check(
        "
=== zoo.py
from pets import Fish
class Zoo:
    def __init__(self):
        self.pets, self.by_name = [], {}
        self.star = None
        self.typed: Fish = None
    def add(self, name, pet): self.by_name[name] = pet
    def each(self):
        for pet in self.pets: pet.speak()
    def named(self, name): self.by_name.get(name).speak()
    def show(self): self.star.speak(); self.typed.speak()
=== main.py
from pets import Cat, Dog
from zoo import Zoo
zoo = Zoo()
zoo.pets.append(Cat()); zoo.pets.append(Dog())
zoo.add('rex', Dog())
zoo.star = zoo.typed = Cat()
=== bus.js
class Rider { ride() {} }
class Driver { ride() {} }
class Bus {
  constructor() { this.riders = []; this.seats = {}; }
  board(rider, seat) { this.riders.push(rider); this.seats[seat] = new Driver(); }
  go() { this.riders.forEach((it) => it.ride()); }
  seated(seat) { this.seats[seat].ride(); }
}
function start(rider) { rider.ride(); }
function applied(riders) { riders.map((it) => it.ride()); }
new Bus().board(new Rider(), 1);
start.call(null, new Driver());
applied.apply(null, [new Driver()]);
",
        expect![[r#"
            Bus.go -> Rider.ride
            Bus.seated -> Driver.ride
            start -> Driver.ride
            Zoo.each -> Cat.speak
            Zoo.each -> Dog.speak
            Zoo.named -> Dog.speak
            Zoo.show -> Cat.speak
        "#]],
    );
}

#[test]
fn other_languages_without_types_follow_arguments_too() {
    check(
        "
=== shop.js
class Cart { total() {} }
class Bag { total() {} }
function Till(cart) { this.cart = cart; }
Till.prototype.ring = function () { this.cart.total(); };
function weigh(bag = new Bag()) { bag.total(); }
function withCart(use) { use(new Cart()); }
function main() {
  new Till(new Cart());
  withCart((cart) => cart.total());
}
=== door.rb
class Door
  def open; end
end
class Gate
  def open; end
end
class Porter
  def initialize(door)
    @door = door
  end
  def enter(gate:)
    @door.open
    gate.open
  end
end
Porter.new(Door.new).enter(gate: Gate.new)
=== bell.php
<?php
class Bell { function ring() {} }
class Phone { function ring() {} }
function sound($thing) { $thing->ring(); }
sound(new Bell());
",
        expect![[r#"
            sound -> Bell.ring
            Porter.enter -> Door.open
            Porter.enter -> Gate.open
            Till.ring -> Cart.total
            weigh -> Bag.total
            main -> Cart.total
        "#]],
    );
}

#[test]
fn a_site_stays_unresolved_since_unseen_callers_may_pass_anything() {
    let project = "
=== use.py
def greet(pet): pet.speak()
def shout(text): text.upper()
def only(pet): pet.purr()
class Tiger:
    def purr(self): ...
=== main.py
from pets import Cat
from use import *
greet(Cat()); shout('a'); only(Tiger())
";
    let project = [PETS, project].concat();
    check_calls(
        &project,
        expect![[r#"
        <module> -> use.py::greet (import)
        <module> -> use.py::shout (import)
        <module> -> use.py::only (import)
        greet -> ?speak (unknown_receiver)
        greet -> pets.py::Cat.speak (argument_type)
        shout -> ?upper (unknown_receiver)
        only -> ?purr (unknown_receiver)
        only -> use.py::Tiger.purr (argument_type)
    "#]],
    );

    let linked = link(&project);
    let Checkout { files, layout, .. } = &linked.checkout;
    let unexplained = Unexplained::of(files, &[], &linked.links);
    let pets = &files.iter().find(|it| it.path.as_str() == "pets.py").unwrap().path;
    let places = unexplained.places([(pets, "Fish.speak")]);
    assert_eq!(Vec::from_iter(places.iter().map(|(_, it)| it.file.as_str())), ["use.py"]);

    let settings = liveness::Settings { library: Some(false), entries: &[] };
    let entries = liveness::of(files, layout, &linked.links, &unexplained, &settings).entries;
    let kept = entries.iter().filter(|(_, reason)| *reason == EntryReason::UnresolvedCall);
    assert!(kept.map(|&(it, _)| linked.name(it)).any(|name| name == "Fish.speak"));
}

#[test]
fn an_edit_of_a_caller_relinks_the_callee_only_if_it_passes_something_else() {
    let project = |main: &str| {
        let use_it = "\n=== use.py\ndef greet(pet): pet.speak()\ndef pat(pet): pet.friend()";
        let other = "\n=== other.py\nimport pets\ndef feed(pet): pet.speak()\nfeed(pets.Dog())";
        link(&format!("{PETS}{use_it}{other}\n=== main.py\nimport pets, use\n{main}"))
    };
    let before = project("use.greet(pets.Cat())");
    for (main, files) in [
        ("\n\nprint(1)\nuse.greet(pets.Cat())", 1),
        ("use.greet(pets.Dog())", 2),
        ("use.greet(pets.Cat()); use.pat(pets.Cat())", 2),
        ("use.pat(pets.Cat())", 2),
        ("pass", 1),
    ] {
        let after = project(main);
        let relinked = relinked(&before.checkout, &after.checkout);
        assert_eq!(relinked, (after.links, files), "{main}");
    }
}
