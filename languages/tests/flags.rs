//! The flags that each walk sets.

use kg_languages::{extract, named};
use kg_model::{Flag, Flags};

/// `expected` lists every symbol that has a flag, as `name:flag+flag`.
#[track_caller]
fn check(language: &str, source: &str, expected: &str) {
    let facts = extract(named(language), source).expect("it parses");
    let flagged = facts.symbols.iter().filter(|it| it.flags != Flags::NONE);
    let found =
        flagged.map(|it| format!("{}:{}", it.name, Vec::from_iter(it.flags.names()).join("+")));
    assert_eq!(Vec::from_iter(found).join(" "), expected);
}

#[test]
fn names_parse_back() {
    let all = Flags::from_iter(Flag::ALL.iter().copied());
    assert_eq!(all.names().count(), Flag::ALL.len());
    assert_eq!(Flags::parse(all.names()), all);
    assert_eq!(Flags::parse(["later", "override"]), Flags::when(Flag::Override, true));
}

#[test]
fn a_go_constant_is_positional_by_its_value_and_not_by_its_text() {
    let source =
        "package a\nconst (\nA = iota\nB\n)\nconst Idiot = \"idiota\"\nconst Long = `a\nb`\n";
    check("go", source, "A:positional B:positional");
}

#[test]
fn javascript_s_tests_are_cases_and_its_suites_and_hooks_are_not() {
    let source = "describe.each([1])('Cart.add()', () => {\nbeforeEach('hook', () => {})\nit.only('adds', () => {})\n\
                  test.concurrent.each([1])(`row`, { retry: 1 }, function () {})\nit.todo('later')\n})\n\
                  test.describe.serial('web', () => { test('a', async (t) => {\nawait t.test('sub', () => {})\n\
                  await test.step('step', () => {})\nschema.test('even', () => {})\n}) })\ntest.skip(() => slow, 'why')";
    check(
        "javascript",
        source,
        "<describe Cart add>:test_suite <it adds>:test_case <test row>:test_case <describe web>:test_suite <test a>:test_case <test sub>:test_case",
    );
}

#[test]
fn closures_are_test_code_in_a_file_of_any_name_that_opens_a_suite() {
    let source = "function own() {}\ndescribe('a', () => { it('b', () => own()) })";
    let facts = extract(named("javascript"), source).expect("it parses");
    let tests = facts.symbols.iter().filter(|it| it.is_test).map(|it| it.qualified_name.as_str());
    assert_eq!(Vec::from_iter(tests), ["<module>", "<describe a>", "<describe a>.<it b>"]);
}

#[test]
fn ruby_s_examples_are_cases_and_its_groups_and_hooks_are_not() {
    let source = "RSpec.describe Shop::Cart do\nlet(:a) { 1 }\nbefore { a }\nit('adds') { a }\nit { is_expected.to be_ok }\nend\n\
                  class ATest < Base\ntest 'drops' do end\nsetup do end\ndef helper; test('no') {} end\nend";
    check(
        "ruby",
        source,
        "<describe Shop Cart>:test_suite <it adds>:test_case <it is_expected to be_ok>:test_case <test drops>:test_case",
    );
}

#[test]
fn go_methods_and_tests() {
    let source = "package a\ntype T struct{}\nfunc (T) Flush() {}\nfunc (T) GoString() {}\nfunc Flush() {}\n\
                  func TestA() {}\nfunc TestMain() {}\ntype I interface{ Run() }\n";
    check(
        "go",
        source,
        "Flush:runtime_called GoString:runtime_called TestA:test_case Run:abstract",
    );
}

#[test]
fn a_modifier_counts_only_before_the_name() {
    let java = "@interface A {}\ninterface I { default void a() {} }\n\
                class C { protected void b() {} @Override void c() {} void d(int override, int operator ) {} String e = \"a protected b\"; }";
    check("java", java, "A:annotation a:default_method b:protected c:override");
    let kotlin = "class A(val a: Int, protected val b: Int) {\n  operator fun plus(o: A) = o\n  companion object Made {}\n}\n";
    check("kotlin", kotlin, "b:protected plus:operator+runtime_called Made:companion");
    check("csharp", "class A { protected override void B() {} }", "B:override+protected");
    check(
        "php",
        "<?php class A { protected function b() {} function __get($c) {} }",
        "b:protected __get:operator+runtime_called",
    );
    check("swift", "class A: B {\n  override func c() {}\n}\n", "c:override");
}

#[test]
fn cpp_overrides_follow_the_name() {
    let source = "class A : protected B { void c() const override; int operator+(int); };";
    check("cpp", source, "c:override operator+:operator+runtime_called");
}

#[test]
fn typescript() {
    let source = "declare const a: string;\ndeclare interface I {}\nexport declare class K {}\nclass B { protected override c() {} d(@Inject() e: E) {} f(g = 'a@b') {} }";
    check("typescript", source, "a:ambient I:ambient c:override+protected d:decorated_parameter");
}

#[test]
fn python() {
    let source = "class A(Protocol):\n  def __len__(self): pass\n  @property\n  def b(self): pass\n\
                  class MyProtocol: pass\n@pytest.fixture\ndef test_data(): pass\ndef test_it(): pass\n";
    check(
        "python",
        source,
        "A:protocol __len__:operator+runtime_called b:accessor test_data:fixture test_it:test_case",
    );
}

#[test]
fn rust() {
    let source = "struct A;\nimpl A { fn b() {} }\nimpl Drop for A { fn drop(&mut self) {} }\n#[test]\nfn c() {}";
    check("rust", source, "drop:trait_item c:test_case");
}
