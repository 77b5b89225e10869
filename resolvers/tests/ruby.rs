//! Ruby.

use expect_test::expect;

use crate::check::{check_calls, check_edges, link};

#[test]
fn the_last_mixin_comes_first_and_a_class_may_be_reopened() {
    check_calls(
        r#"
=== a.rb
module Loud; def say = volume; end
module Quiet; def say = super; end
class Base; def initialize; end; def say; end; def stop; end; end
class Child < Base
  include Loud
  include Quiet
  def initialize = super
  def run; say; later; stop; puts; missing; end
  def stop = super()
end
=== b.rb
class Child; def later; end; def volume; end; end
class Other; def later; end; def missing; end; end
Child.new.run
"#,
        expect![[r#"
            Loud.say -> b.rb::Child.volume (self)
            Quiet.say -> ?say (unknown_member)
            Child.initialize -> a.rb::Base.initialize (self)
            Child.run -> a.rb::Quiet.say (self)
            Child.run -> b.rb::Child.later (self)
            Child.run -> a.rb::Child.stop (self)
            Child.run -> ?missing (unknown_name)
            Child.stop -> a.rb::Base.stop (self)
            <module> -> a.rb::Child.initialize (constructor)
            <module> -> a.rb::Child.run (declared_type)
        "#]],
    );
}

#[test]
fn a_class_and_its_instances_have_different_methods() {
    check_calls(
        r#"
=== a.rb
module Finder; def find; end; end
module Text; module_function; def pad; end; end
module Saved
  def self.included(base) = base.extend(Hooks)
  module Hooks; def on_save; end; end
end
class Record
  extend Finder
  include Saved
  on_save
  def self.load = new.load
  def load; self.class.load; find; end
  class << self
    attr_accessor :table
    def all = find
  end
end
Record.table = Record.all
Text.pad
"#,
        expect![[r#"
            Record -> a.rb::Saved.Hooks.on_save (self)
            Record.load -> a.rb::Record.load~2 (self)
            Record.load -> a.rb::Record.load (self)
            Record.load -> ?find (unknown_name)
            Record.all -> a.rb::Finder.find (self)
            <module> -> a.rb::Record.table= (static)
            <module> -> a.rb::Record.all (static)
            <module> -> a.rb::Text.pad (static)
        "#]],
    );
}

#[test]
fn a_constant_is_lexical_before_it_is_inherited() {
    check_edges(
        &["REFERENCES", "EXTENDS"],
        r#"
=== a.rb
class Error; end
class Base; LIMIT = 1; SIZE = 1; end
module Shop
  LIMIT = 2
  class Error < Error; end
  class Cart < Base
    def add = [LIMIT, SIZE, ::Error]
  end
end
=== b.rb
class Shop::Till
  def add = [LIMIT, Shop::LIMIT]
end
Shop::Till
"#,
        expect![[r#"
            a.rb::Shop.Error type a.rb::Error
            a.rb::Shop.Cart type a.rb::Base
            a.rb::Shop.Cart.add read a.rb::Shop.LIMIT
            a.rb::Shop.Cart.add read a.rb::Base.SIZE
            a.rb::Shop.Cart.add value a.rb::Error
            a.rb::Shop.Error EXTENDS a.rb::Error
            a.rb::Shop.Cart EXTENDS a.rb::Base
            b.rb::<module> value a.rb::Shop
            b.rb::Shop.Till.add type a.rb::Shop
            b.rb::Shop.Till.add read a.rb::Shop.LIMIT
            b.rb::<module> type a.rb::Shop
            b.rb::<module> value b.rb::Shop.Till
        "#]],
    );
}

#[test]
fn types_flow_through_variables_attributes_blocks_and_comments() {
    check_calls(
        r#"
=== a.rb
class Cat; def feed; end; end
class Dog; def feed; end; end
class Home
  attr_reader :cat
  alias pet cat
  def initialize; @cat = Cat.new; end
  def dog = @dog ||= Dog.new
  def own; pet.feed; dog.feed; [dog].each { |it| it.feed }; end
  def shadowed(cat); cat.feed; cat = dog; cat.feed; end
  def tested(any); any.feed if any.is_a?(Cat); case any when Dog then any.feed end; any.feed; end
  # @param dogs [Array<Dog>]
  # @return [Cat, nil]
  def swap(dogs) = dogs.first.feed
  def swapped = swap([]).feed
end
"#,
        expect![[r#"
            Home.pet -> a.rb::Home.cat (self)
            Home.own -> a.rb::Home.pet (self)
            Home.own -> a.rb::Cat.feed (inferred_type)
            Home.own -> a.rb::Home.dog (self)
            Home.own -> a.rb::Dog.feed (inferred_type)
            Home.own -> a.rb::Home.dog (self)
            Home.own -> a.rb::Dog.feed (inferred_type)
            Home.shadowed -> ?feed (unknown_receiver)
            Home.shadowed -> a.rb::Home.dog (self)
            Home.shadowed -> a.rb::Dog.feed (inferred_type)
            Home.tested -> a.rb::Cat.feed (inferred_type)
            Home.tested -> ?is_a? (unknown_receiver)
            Home.tested -> a.rb::Dog.feed (inferred_type)
            Home.tested -> ?feed (unknown_receiver)
            Home.swap -> a.rb::Dog.feed (inferred_type)
            Home.swapped -> a.rb::Home.swap (self)
            Home.swapped -> a.rb::Cat.feed (inferred_type)
        "#]],
    );
}

#[test]
fn a_block_that_is_kept_for_later_has_another_self() {
    check_calls(
        r#"
=== app.rb
class App
  def self.route; end
  def self.render; end
  def render; end
  route { render }
  [1].each { render }
  define_method(:show) { render }
  def run(other); other.instance_eval { render }; tap { render }; end
end
=== script.rb
def build; end
=== spec/helper.rb
def prepare; end
=== spec/app_spec.rb
require "helper"
describe App do
  let(:app) { described_class.new }
  it("runs") { prepare; build; app.show }
end
"#,
        expect![[r#"
            App -> app.rb::App.route (self)
            App -> ?render (unknown_name)
            App -> app.rb::App.render (self)
            App.show -> app.rb::App.render~2 (self)
            App.run -> ?instance_eval (unknown_receiver)
            App.run -> ?render (unknown_name)
            App.run -> app.rb::App.render~2 (self)
            <describe App>.<it runs> -> spec/helper.rb::prepare (scope)
            <describe App>.<it runs> -> ?build (unknown_name)
            <describe App>.<it runs> -> app.rb::App.show (inferred_type)
        "#]],
    );
}

#[test]
fn a_later_definition_wins_unless_it_is_conditional() {
    check_calls(
        r#"
=== a.rb
class Clock
  if MODERN then def now; end else def now; end end
  attr_reader :zone
  def zone; end
  def show; now; zone; end
end
"#,
        expect![[r#"
            Clock.show -> a.rb::Clock.now (self)
            Clock.show -> a.rb::Clock.now~2 (other_build, possible)
            Clock.show -> a.rb::Clock.zone (other_build, possible)
            Clock.show -> a.rb::Clock.zone~2 (self)
        "#]],
    );
}

#[test]
fn require_searches_the_load_path() {
    check_edges(
        &["IMPORTS"],
        r#"
=== lib/shop/json.rb
=== lib/shop/cart.rb
=== lib/shop/till.rb
=== lib/shop/tax.rb
=== lib/shop.rb
require "json"
require "shop/cart"
require_relative "shop/till"
require_relative "gone"
module Shop; autoload :Tax, File.expand_path("shop/tax", __dir__); end
"#,
        expect![[r#"
            lib/shop.rb IMPORTS package json
            lib/shop.rb IMPORTS lib/shop/cart.rb
            lib/shop.rb IMPORTS lib/shop/till.rb
            lib/shop.rb IMPORTS lib/shop/tax.rb deferred
        "#]],
    );
}

#[test]
fn symbols_have_visibility_docs_and_complexity() {
    let linked = link(
        r#"
=== a.rb
class Cart
  # Adds it.
  def add(item)
    if item then send("on_#{item}") end
    send(:valid?) unless item
  end
  private def hide; end
  def show; end
  protected
  attr_writer :total
end
"#,
    );
    let facts = &linked.checkout.files[0].facts;
    let symbols = facts.described_symbols().skip(2);
    let symbols = symbols.map(|(it, shown)| {
        format!("{} {:?} {} {:?}\n", shown.signature, it.visibility, it.complexity, shown.doc)
    });
    let words = facts.words.iter().filter(|it| it.is_prefix || it.text.ends_with('?'));
    let words = words.map(|it| format!("{} {}\n", it.text, it.is_prefix));
    expect![[r#"
        def add(item) Public 3 "Adds it."
        def hide Private 1 ""
        def show Public 1 ""
        attr_writer :total Restricted 1 ""
        on_ true
        valid? false
    "#]]
    .assert_eq(&symbols.chain(words).collect::<String>());
}

#[test]
fn deep_and_broken_code_still_links() {
    for text in [
        format!(
            "{}{}",
            "class A; if a.is_a?(A) then a = a.b\n".repeat(1500),
            "end; end\n".repeat(1500)
        ),
        "module A; include A; extend A; B = B; B::C.new; alias a a; a; end".into(),
        "class < ; def (; attr_reader :, é; case in {".into(),
    ] {
        assert_eq!(link(&format!("\n=== a.rb\n{text}")).checkout.files.len(), 1);
    }
}
