//! PHP.

use expect_test::expect;

use crate::check::{check_calls, check_edges, link};

#[test]
fn a_function_falls_back_to_the_global_namespace_and_a_class_does_not() {
    check_calls(
        r#"
=== global.php
<?php
class Clock { static function now() {} }
function trim_all() {}
function pad() {}
=== text.php
<?php
namespace App\Text;
function pad() {}
function wrap() {}
=== main.php
<?php
namespace App;
use App\Text as T;
use function App\Text\{wrap as fold};
function run() { trim_all(); pad(); T\pad(); namespace\Text\pad(); fold(); Clock::now(); \Clock::now(); strlen(''); }
"#,
        expect![[r#"
            run -> global.php::trim_all (scope)
            run -> global.php::pad (scope)
            run -> text.php::pad (import)
            run -> text.php::pad (import)
            run -> text.php::wrap (import)
            run -> global.php::Clock.now (static)
        "#]],
    );
}

#[test]
fn traits_come_before_the_parent_and_parent_skips_them() {
    check_calls(
        r#"
=== a.php
<?php
class Base { function __construct() {} function log() {} static function make(): static { return new static(); } }
trait Loud { function log() {} function say() { $this->volume(); $this->pitch(); } }
trait Quiet { function say() {} }
class Other { function pitch() {} }
class Child extends Base {
  use Loud, Quiet { Quiet::say insteadof Loud; Loud::say as shout; }
  function __construct() { parent::__construct(); }
  function __call($name, $arguments) {}
  function volume() {}
  function run() { $this->log(); parent::log(); $this->say(); $this->shout(); self::make()->volume(); $this->magic(); }
}
"#,
        expect![[r#"
            Base.make -> a.php::Base.__construct (constructor)
            Loud.say -> a.php::Child.volume (self)
            Loud.say -> ?pitch (unknown_member)
            Child.__construct -> a.php::Base.__construct (static)
            Child.run -> a.php::Loud.log (self)
            Child.run -> a.php::Base.log (static)
            Child.run -> a.php::Quiet.say (self)
            Child.run -> a.php::Loud.say (self)
            Child.run -> a.php::Base.make (self)
            Child.run -> a.php::Child.volume (self)
            Child.run -> ?magic (unknown_member)
        "#]],
    );
}

#[test]
fn comments_and_overridden_methods_give_types() {
    check_calls(
        r#"
=== a.php
<?php
class Cat { function feed() {} }
class Dog { function feed() {} }
/** @template T */
class Box { /** @return T */ function open() {} }
/** @extends Box<Dog> */
class Kennel extends Box {}
interface Shelter {
  /**
   * @param Dog[] $dogs
   * @return array<string, Cat>
   */
  function swap(array $dogs): array;
}
class Home implements Shelter {
  function swap(array $dogs): array { $dogs[0]->feed(); }
  /**
   * @template T
   * @param class-string<T> $class
   * @return T|null
   */
  function find(string $class) {}
  /** @param callable(Cat): void $visit */
  function each(callable $visit) {}
  function run(Kennel $kennel, $any) {
    foreach ($this->swap([]) as $name => $cat) { $cat->feed(); }
    $kennel->open()->feed();
    $this->find(Cat::class)?->feed();
    $this->each(fn ($it) => $it->feed());
    /** @var Dog $pet */
    $pet = $any->pet();
    $pet->feed();
  }
}
"#,
        expect![[r#"
            Home.swap -> a.php::Dog.feed (inferred_type)
            Home.run -> a.php::Home.swap (self)
            Home.run -> a.php::Cat.feed (inferred_type)
            Home.run -> a.php::Box.open (declared_type)
            Home.run -> a.php::Dog.feed (inferred_type)
            Home.run -> a.php::Home.find (self)
            Home.run -> a.php::Cat.feed (inferred_type)
            Home.run -> a.php::Home.each (self)
            Home.run -> a.php::Cat.feed (declared_type)
            Home.run -> a.php::Dog.feed (inferred_type)
        "#]],
    );
}

#[test]
fn a_variable_holds_what_was_last_assigned_or_tested() {
    check_calls(
        r#"
=== a.php
<?php
class Cat { function feed() {} }
class Dog { function feed() {} }
$outer = new Cat();
class Home {
  function __construct(private Dog $dog, Cat $cat) { $this->cat = $cat; }
  function fields() { $this->dog->feed(); $this->cat->feed(); $outer->feed(); }
  function replaced($any) { $any->feed(); $pet = new Cat(); $pet = $any; $pet->feed(); $any = new Dog(); }
  function branches($any) { if ($any) { $pet = new Cat(); } else { $pet = new Dog(); $pet->feed(); } $pet->feed(); }
  function tested($pet) { if ($pet instanceof Cat) { $pet->feed(); } $pet->feed(); if (!$pet instanceof Dog) { return; } $pet->feed(); }
  private $cat;
}
"#,
        expect![[r#"
            Home.fields -> a.php::Dog.feed (declared_type)
            Home.fields -> a.php::Cat.feed (inferred_type)
            Home.fields -> ?feed (unknown_receiver)
            Home.replaced -> ?feed (unknown_receiver)
            Home.replaced -> ?feed (unknown_receiver)
            Home.branches -> a.php::Dog.feed (declared_type)
            Home.branches -> a.php::Cat.feed (union)
            Home.branches -> a.php::Dog.feed (union)
            Home.tested -> a.php::Cat.feed (inferred_type)
            Home.tested -> ?feed (unknown_receiver)
            Home.tested -> a.php::Dog.feed (inferred_type)
        "#]],
    );
}

#[test]
fn every_use_of_a_name_is_a_reference() {
    check_edges(
        &["REFERENCES", "IMPLEMENTS", "OVERRIDES"],
        r#"
=== a.php
<?php
define('LIMIT', 1);
class Route {}
class Failure extends Exception {}
enum Suit: string { case Hearts = 'h'; const WILD = self::Hearts; }
interface Job { function run(); }
class Table {
  static $count;
  #[Route]
  function deal(Suit|null $suit) {
    self::$count = LIMIT;
    try { throw new Failure(Suit::WILD); } catch (Failure $e) {}
    return new class implements Job { function run() {} };
  }
}
"#,
        expect![[r#"
            a.php::Suit.WILD value a.php::Suit.Hearts
            a.php::Table.deal instantiate a.php::Route
            a.php::Table.deal decorate a.php::Route
            a.php::Table.deal type a.php::Suit
            a.php::Table.deal read a.php::LIMIT
            a.php::Table.deal write a.php::Table.count
            a.php::Table.deal instantiate a.php::Failure
            a.php::Table.deal type a.php::Suit
            a.php::Table.deal read a.php::Suit.WILD
            a.php::Table.deal raise a.php::Failure
            a.php::Table.deal catch a.php::Failure
            a.php::Table.deal.<Job> type a.php::Job
            a.php::Table.deal instantiate a.php::Table.deal.<Job>
            a.php::Table.deal.<Job> IMPLEMENTS a.php::Job
            a.php::Table.deal.<Job>.run OVERRIDES a.php::Job.run
        "#]],
    );
}

#[test]
fn imports_name_classes_and_includes_name_files() {
    check_edges(
        &["IMPORTS"],
        r#"
=== composer.json
{"autoload": {"psr-4": {"App\\": "src/"}}}
=== bin/Cart.php
<?php namespace App; class Cart {}
=== src/Cart.php
<?php namespace App; class Cart {}
=== config.php
<?php
=== bin/setup.php
<?php
=== bin/run.php
<?php
use App\Cart;
use Psr\Log\LoggerInterface;
use Exception;
require_once dirname(__DIR__) . '/config.php';
require $root . '/config.php';
function later() { include 'setup.php'; }
"#,
        expect![[r#"
            bin/run.php IMPORTS src/Cart.php
            bin/run.php IMPORTS package Psr\Log
            bin/run.php IMPORTS config.php
            bin/run.php IMPORTS bin/setup.php deferred
        "#]],
    );
}

#[test]
fn deep_and_broken_code_still_links() {
    for text in [
        "if ($a instanceof A) { $a = $a->b();\n".repeat(1000),
        format!("/** @var {} */ $a;", "array<(\n".repeat(3000)),
        "class A extends A { use A { é as; } function ( { new ; parent::".into(),
    ] {
        assert_eq!(link(&format!("\n=== a.php\n<?php {text}")).checkout.files.len(), 1);
    }
}
