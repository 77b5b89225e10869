use super::Project;

#[test]
fn rspec_takes_lines() {
    let project = Project::new(
        r#"=== Gemfile
gem "rspec"
=== spec/a_spec.rb
RSpec.describe "Cart" do
  it "adds" do puts "ran:adds;" end
  it "drops" do puts "ran:no;" end
  [1, 2].each do |n|
    specify("holds #{n}") { puts "ran:holds#{n};" }
  end
  context "when empty" do
    it { puts "ran:empty;" }
  end
end
=== spec/b_spec.rb
RSpec.shared_examples "a list" do
  it("counts") { puts "ran:counts;" }
end
RSpec.describe("List") { it_behaves_like "a list" }
"#,
    );
    let selected = [
        "spec/a_spec.rb|<describe Cart>.<it adds>|<describe Cart>.<specify holds {n}>|<describe Cart>.<context when empty>",
        "spec/b_spec.rb|<shared_examples a list>.<it counts>",
    ];
    assert_eq!(
        project.commands(&selected),
        ["bundle exec rspec spec/a_spec.rb:2:5:7 spec/b_spec.rb"]
    );
    project.runs("rspec", &selected, "adds counts empty holds1 holds2");
}

#[test]
fn minitest_takes_a_pattern() {
    let project = Project::new(
        r#"=== Rakefile
=== test/a_test.rb
require "minitest/autorun"
class CartTest < Minitest::Test
  def test_adds; puts "ran:adds;" end
  def test_adds_twice; puts "ran:no;" end
end
=== test/b_test.rb
require "minitest/autorun"
describe "Tax" do
  it "is 1/5 (net)" do puts "ran:net;" end
  it "is low" do puts "ran:no;" end
end
=== test/c_test.rb
describe("C") { it("c") { puts "ran:c;" } }
"#,
    );
    let selected = [
        "test/a_test.rb|CartTest.test_adds",
        "test/b_test.rb|<describe Tax>.<it is 1/5 net>",
        "test/c_test.rb",
    ];
    project.runs("ruby", &selected, "adds c net");
}

#[test]
fn rails_takes_lines_apart_from_whole_files() {
    let project = Project::new(
        r#"=== Gemfile
=== bin/rails
#!/usr/bin/env ruby
require "rails"
require "rails/test_unit/railtie"
require "rails/test_unit/runner"
ARGV.shift
Rails::TestUnit::Runner.parse_options(ARGV)
ActiveSupport::TestCase.extend(Rails::LineFiltering)
Rails::TestUnit::Runner.run(ARGV)
=== test/a_test.rb
class CartTest < ActiveSupport::TestCase
  test "adds up" do
    puts "ran:adds;"
  end
  test("drops") { puts "ran:no;" }
  # A comment.
  def test_plain
    puts "ran:plain;"
  end
end
=== test/shared.rb
module Shared
  def test_shared; puts "ran:shared;" end
end
=== test/b_test.rb
require_relative "shared"
class ListTest < ActiveSupport::TestCase
  include Shared
end
"#,
    );
    let selected =
        ["test/a_test.rb|CartTest.<test adds up>|CartTest.test_plain", "test/b_test.rb|ListTest"];
    assert_eq!(
        project.commands(&selected),
        ["bin/rails test test/a_test.rb:2:7", "bin/rails test test/b_test.rb"]
    );
    project.runs("rails", &selected, "adds plain shared");
}

#[test]
fn phpunit_filters_by_method_and_old_versions_take_one_file() {
    let files = r#"=== vendor/bin/phpunit
#!/bin/sh
exec phpunit "$@"
=== tests/ATest.php
<?php
class ATest extends PHPUnit\Framework\TestCase {
  /** @dataProvider rows */
  function testAdds($n) { echo "ran:adds$n;"; $this->assertTrue(true); }
  function testAddsTwice() { echo "ran:no;"; }
  static function rows() { return [[1], "named" => [2]]; }
}
=== tests/BTest.php
<?php
class BTest extends PHPUnit\Framework\TestCase {
  function testFirst() { echo "ran:first;"; $this->assertTrue(true); }
  /** @depends testFirst */
  function testSecond() { echo "ran:second;"; $this->assertTrue(true); }
}
=== composer.json
"#;
    let selected = ["tests/ATest.php|ATest.testAdds", "tests/BTest.php|BTest.testSecond"];
    let project = |versions: &str| {
        Project::new(&format!(r#"{files}{{"require-dev": {{"phpunit/phpunit": "{versions}"}}}}"#))
    };
    project("^9.6 || ^11.0").runs("phpunit", &selected, "adds1 adds2 first second");
    let whole = ["tests/ATest.php", "tests/BTest.php"];
    assert_eq!(project("^9.6 || ^11.0").commands(&whole).len(), 2);
    assert_eq!(
        project("^11.0").commands(&whole),
        ["vendor/bin/phpunit tests/ATest.php tests/BTest.php"]
    );
}
