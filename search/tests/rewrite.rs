//! What a rewrite makes of a text.

use std::collections::BTreeSet;
use std::ops::Range;

use kg_languages::named;
use kg_model::Language;
use kg_search::structural::{Obstacle, Structure};
use tree_sitter::{Node, Parser};

const C: Language = named("c");
const GO: Language = named("go");
const JAVA: Language = named("java");
const JAVASCRIPT: Language = named("javascript");
const KOTLIN: Language = named("kotlin");
const LUA: Language = named("lua");
const PHP: Language = named("php");
const PYTHON: Language = named("python");
const RUBY: Language = named("ruby");
const RUST: Language = named("rust");
const TYPESCRIPT: Language = named("typescript");

fn structure(language: Language, rule: &str) -> Result<Structure, String> {
    let (pattern, rewrite) = rule.split_once(" ==>").unwrap();
    Structure::new(pattern, Some(rewrite), &BTreeSet::from([language])).map_err(|it| it.to_string())
}

/// Each case is a rule, a text, and the text that the rule must make of it.
#[track_caller]
fn check(language: Language, cases: &[(&str, &str, &str)]) {
    let wrong = cases.iter().filter_map(|(rule, old, new)| {
        let found = structure(language, rule).unwrap().rewrite(language, old);
        let is_right = found.as_ref().is_some_and(|it| it.text == *new && it.left.is_empty());
        (!is_right).then(|| format!("{rule:?} on {old:?}\n  wanted {new:?}\n  {found:?}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[track_caller]
fn check_left(language: Language, rule: &str, old: &str, obstacle: Obstacle) {
    let found = structure(language, rule).unwrap().rewrite(language, old).unwrap();
    assert_eq!(found.text, old);
    assert_eq!(Vec::from_iter(found.left.iter().map(|it| it.1)), [obstacle]);
}

#[test]
fn captures_and_layout_are_copied() {
    check(
        PYTHON,
        &[
            (
                "f($A, $B) ==> g($A, $B)",
                "if x:\n    f(a, '''b\nc\n''')\n",
                "if x:\n    g(a, '''b\nc\n''')\n",
            ),
            ("f($A, $B) ==> g($B, $A)", "f(\n  a,\n  b,\n)\n", "g(\n  b,\n  a,\n)\n"),
            ("f($A) ==> w(f($A))", "f(\n  a,\n)\n", "w(f(\n  a,\n))\n"),
            ("f($A) ==> f($A, 1)", "f(\n  a,\n)\n", "f(\n  a, 1,\n)\n"),
            ("f($A,$B) ==> f($A, $B)", "f(a,b)\n", "f(a, b)\n"),
            ("f($A) ==> g('''x\ny''', $A)", "if x:\n    f(a)\n", "if x:\n    g('''x\ny''', a)\n"),
            ("f($$$) ==> g($$$)", "f(a, b)\n", "g(a, b)\n"),
            ("f($_, $A, $_) ==> g($_, $_)", "f(a, b, c)\n", "g(a, c)\n"),
            ("f($A) ==> get_$A()", "f(a.b)\n", "get_a.b()\n"),
        ],
    );
}

#[test]
fn line_ends_and_the_byte_order_mark_stay() {
    check(
        PYTHON,
        &[
            (
                "f($A) ==> g($A)",
                "\u{feff}f('''a\r\nb\n''')\r\nx\nf(1)",
                "\u{feff}g('''a\r\nb\n''')\r\nx\ng(1)",
            ),
            ("f($A) ==> x()\nf($A)", "f(1)\r\nf(2)\n", "x()\r\nf(1)\r\nx()\nf(2)\n"),
            ("f($A) ==> g($A)", "x\rf(1)\r", "x\rg(1)\r"),
        ],
    );
}

#[test]
fn comments_stay_with_what_they_are_about() {
    check(
        PYTHON,
        &[
            ("f($A, $B) ==> g($A, $B)", "f(a,  # A\n  b)\n", "g(a,  # A\n  b)\n"),
            (
                "f($A, $B) ==> f($B, $A)",
                "f(\n  a, # A\n  b, # B\n)\n",
                "f(\n  b, # B\n  a, # A\n)\n",
            ),
            ("f($A, $B) ==> $A + $B", "x = f(a, # A\n  b).c\n", "x = (a + b).c # A\n"),
            ("f($$$A) ==> f($$$A, z)", "f(\n  a,\n  b, # B\n)\n", "f(\n  a,\n  b, z, # B\n)\n"),
            ("f($A, $B) ==> f($A)", "f(\n  a,\n  b, # B\n)\n", "f(\n  a, # B\n)\n"),
        ],
    );
    check(
        JAVASCRIPT,
        &[
            ("f($A, $B) ==> f($B, $A)", "f(/* A */ a, b /* B */);", "f(b /* B */, /* A */ a);"),
            ("f($$$A, z) ==> g($$$A)", "f(a, b, /* Z */ z);", "g(a, b /* Z */);"),
            (
                "f($A) ==> return $A",
                "function g() { f(\n// A\na)\n}",
                "function g() { return a // A\n}",
            ),
            ("$A.f() ==> $A.g()", "a // A\n  .f();", "a // A\n  .g();"),
        ],
    );
}

#[test]
fn code_that_the_pattern_does_not_name_stays() {
    check(
        TYPESCRIPT,
        &[
            (
                "function f() { $$$B } ==> function g() { $$$B }",
                "async function f() { a; }",
                "async function g() { a; }",
            ),
            (
                "function f() { $$$B } ==> export function f() { $$$B }",
                "async function f() {}",
                "export async function f() {}",
            ),
            (
                "function f() { $$$B } ==> async function g() { $$$B }",
                "async function f() {}",
                "async function g() {}",
            ),
            (
                "f() { $$$B } ==> g() { $$$B }",
                "class A { static async f() {} }",
                "class A { static async g() {} }",
            ),
            ("var $A = $B ==> let $A = $B", "var a = 1, b = 2;", "let a = 1, b = 2;"),
            ("var $A = $B ==> let $A = $B;", "var a = 1;", "let a = 1;"),
            (
                "if ($A) $B ==> if (ok($A)) $B",
                "if (a) b; else if (c) d;",
                "if (ok(a)) b; else if (ok(c)) d;",
            ),
        ],
    );
    check(
        PYTHON,
        &[
            (
                "def f($A): $$$B ==> def g($A): $$$B",
                "@d\nasync def f(a,):\n    # c\n    b\n",
                "@d\nasync def g(a,):\n    # c\n    b\n",
            ),
            (
                "for $A in $B: $$$C ==> for $A in f($B): $$$C",
                "async for a in b:\n  c\nelse:\n  d\n",
                "async for a in f(b):\n  c\nelse:\n  d\n",
            ),
        ],
    );
    check(
        JAVA,
        &[(
            "public void f() { $$$B } ==> private int f() { $$$B }",
            "class A { public static void f() {} }",
            "class A { private static int f() {} }",
        )],
    );
}

#[test]
fn a_match_whose_unnamed_code_has_no_place_is_left() {
    let arrow = "function $F() { $$$B } ==> const $F = () => { $$$B }";
    check_left(JAVASCRIPT, arrow, "async function f() { a; }", Obstacle::Unnamed);
    check_left(JAVASCRIPT, "if (a) $B ==> $B", "if (x) if (a) b; else c;", Obstacle::Unnamed);
    check_left(RUBY, "f($A) ==> w(f($A))", "f(1) do |x|\nend\n", Obstacle::Unnamed);
    check_left(KOTLIN, "f($A) ==> w(f($A))", "fun m() { f(1) { it } }\n", Obstacle::Unnamed);
    check_left(RUST, "eq!($A, $B) ==> eq!($B, $A)", "fn f() { eq!(a?, b); }", Obstacle::Unnamed);
    check_left(PYTHON, "f('a\\n') ==> g()", "f('b\\n')\n", Obstacle::Inexact);
}

#[test]
fn commas_fit_the_items_that_there_are() {
    check(
        PYTHON,
        &[
            ("f($$$A) ==> g($$$A, z)", "f()\nf(a)\nf(a,)\n", "g(z)\ng(a, z)\ng(a, z,)\n"),
            ("f($$$A) ==> g(z, $$$A)", "f()\nf(a)\n", "g(z)\ng(z, a)\n"),
            ("f($$$A) ==> g(y, $$$A, z)", "f()\n", "g(y, z)\n"),
            ("f($$$A, $$$B) ==> g($$$B, $$$A)", "f(a, b, c)\n", "g(b, c, a)\n"),
            ("f($A) ==> 2 * ($A)", "f(a,)\n", "2 * (a)\n"),
            ("f($A, $B) ==> $A + $B", "f(a, b,)\n", "a + b\n"),
            ("f($A) ==> f()", "f(a,)\n", "f()\n"),
        ],
    );
}

#[test]
fn an_operand_stays_one_operand() {
    check(
        JAVASCRIPT,
        &[
            ("twice($A) ==> $A * 2", "twice(a + b); twice(c);", "(a + b) * 2; c * 2;"),
            ("f($A) ==> await g($A)", "x = f(a).b;", "x = (await g(a)).b;"),
            ("or($A, $B) ==> $A || $B", "x = or(a, () => {});", "x = a || (() => {});"),
            ("run($A) ==> $A()", "run(() => {}); run(() => a);", "(() => {})(); (() => a)();"),
            ("neg($A) ==> -$A", "x = neg(-a);", "x = -(-a);"),
            ("f($A) ==> this.$A", "f(g(1));", "this.g(1);"),
            ("f($A) ==> log(); f($A)", "f(a);", "log(); f(a);"),
            ("($A) ==> $A", "function f() { return(a); }", "function f() { return a; }"),
        ],
    );
    check(PYTHON, &[("f($A) ==> $A", "x = f(a +\n  b)\n", "x = (a +\n  b)\n")]);
    check_left(JAVASCRIPT, "f($A) ==> log(); f($A)", "if (x) f(a);", Obstacle::Grouping);
    check_left(JAVASCRIPT, "f($A); ==>", "if (x) f(a);\nb();", Obstacle::Grouping);
}

#[test]
fn a_python_block_is_indented_for_its_new_place_but_its_strings_are_not() {
    let old = "def f():\n  if a:\n    b = '''\n    x'''\n\n    c\n";
    check(
        PYTHON,
        &[
            (
                "if $A:\n    $$$B ==> with l:\n    if $A:\n        $$$B",
                old,
                "def f():\n  with l:\n    if a:\n        b = '''\n    x'''\n\n        c\n",
            ),
            ("if $A:\n    $$$B ==> $$$B", old, "def f():\n  b = '''\n    x'''\n\n  c\n"),
            ("if $A:\n    $$$B ==> if $A:\n    $$$B\n    z", "if a: b\n", "if a:\n    b\n    z\n"),
        ],
    );
}

#[test]
fn a_body_keeps_its_comments_and_does_not_include_the_later_branches() {
    check(
        PYTHON,
        &[
            (
                "if $A:\n    $$$B ==> if $A:\n    $$$B\n    z",
                "if a:\n  b\nelse:\n  c\n",
                "if a:\n  b\n  z\nelse:\n  c\n",
            ),
            (
                "for $A in $B: $$$C ==> with l:\n  for $A in $B:\n    $$$C",
                "for a in b:\n  # c\n  d\n",
                "with l:\n  for a in b:\n    # c\n    d\n",
            ),
        ],
    );
    check(
        LUA,
        &[(
            "if $A then $$$B end ==> if $A then $$$B z() end",
            "if a then b() else c() end",
            "if a then b() z() else c() end",
        )],
    );
    check_left(PYTHON, "if a: $$$B ==>", "if a:\n  b\nelse:\n  c\n", Obstacle::Unnamed);
}

#[test]
fn a_file_gains_no_syntax_error_even_if_it_had_one() {
    let c = "API int CALL f(void) { return old(1); }\n";
    check(C, &[("old($A) ==> nw($A)", c, &c.replace("old", "nw"))]);
    check_left(C, "old($A) ==> nw($A", c, Obstacle::Syntax);
    check_left(C, "old($A) ==> nw($A))", c, Obstacle::Syntax);
    check(PYTHON, &[("f($A) ==> g($A)", "x = 1 $ 2\ny = 1\nf(1)\n", "x = 1 $ 2\ny = 1\ng(1)\n")]);
    check_left(PYTHON, "f($A) ==> g($A", "x = 1 $ 2\ny = 1\nf(1)\n", Obstacle::Syntax);
    check_left(GO, "f($A, $B) ==> f($B, $A)", "package a\nvar x = f(a, b...)\n", Obstacle::Syntax);
    check_left(PYTHON, "f($A) ==>", "if a:\n    f(1)\nb\n", Obstacle::Syntax);
    check_left(PYTHON, "f($$$A) ==> f($$$A, z)", "f(a=1)\n", Obstacle::Syntax);
    check_left(PYTHON, "f($A) ==> f($A)\n  g()", "f(1)\n", Obstacle::Syntax);
}

#[test]
fn one_match_that_cannot_be_rewritten_does_not_stop_the_others() {
    let rule = structure(PYTHON, "f($$$A) ==> f($$$A, z)").unwrap();
    let found = rule.rewrite(PYTHON, "f(a)\nf(b=1)\nf(c)\n").unwrap();
    assert_eq!(found.text, "f(a, z)\nf(b=1)\nf(c, z)\n");
    assert_eq!((found.replacements, found.left), (2, vec![(2, Obstacle::Syntax)]));
}

#[test]
fn a_misspelt_hole_is_refused() {
    for (rule, message) in [
        ("f($$$ARGS) ==> g($ARGS)", "uses $ARGS, but the pattern calls that hole $$$ARGS"),
        ("f($A) ==> g($$$A)", "uses $$$A, but the pattern calls that hole $A"),
        ("f($$$A) ==> g($$A)", "uses $$A, but the pattern calls that hole $$$A"),
        ("f($ARG) ==> g($arg)", "uses $arg, but the pattern calls that hole $ARG"),
        ("f($A) ==> g($Arg)", "uses $Arg, which the pattern does not capture"),
        ("f($$$A) ==> g($$$)", "uses $$$, which the pattern does not capture"),
        ("f($A) ==> g($_)", "uses $_, which the pattern does not capture"),
        ("f($_, $_) ==> g($_)", "does not have $_ as often as the pattern"),
    ] {
        let error = structure(JAVASCRIPT, rule).err().unwrap();
        assert!(error.contains(message), "{error}");
    }
    check(PHP, &[("f($A) ==> $this->f($A, $b)", "<?php f($a);", "<?php $this->f($a, $b);")]);
}

/// Code with odd layout, comments, modifiers, trailing commas and strings of several lines.
fn sample(language: Language) -> &'static str {
    match language.as_str() {
        "bash" => {
            "f() {\n  echo  \"a\nb\" $x # c\n  if  [ -f a ]; then g  1 \\\n 2; else h; fi\n}\nfor i in 1  2; do f \"$i\" | sort; done\n"
        }
        "c" | "cpp" | "cuda" | "glsl" => {
            "static int f(int a, /* c */ int b) {\n\tif (a)  return g( a, // d\n\t\tb );\n\telse { int x = a+b, y = 2; }\n\twhile (a < b) a = h(a , g(b, 1));\n\treturn h(a, b);\n}\n"
        }
        "csharp" => {
            "class A {\n  [B] public static async Task<int> F(int a, /* c */ int b) {\n    if (a>b) return await G( a, // d\n      @\"x\ny\" ); else { var z = new[] { 1, 2, }; }\n    return a?.H(b) ?? G(a, b);\n  }\n}\n"
        }
        "dart" => {
            "class A {\n  static Future<int> f(int a, /* c */ int b,) async {\n    if (a>b) return g( a, // d\n      '''x\ny''', ); else { var z = [1, 2,]; }\n    return a + g(a, b);\n  }\n}\n"
        }
        "elixir" => {
            "defmodule A do\n  def f(a,  b) do\n    g( a, # d\n      \"\"\"\n      x\n      \"\"\" )\n    [1, 2,] |> h(b)\n    if a>b, do: g(a, b), else: 2\n  end\nend\n"
        }
        "go" => {
            "package a\n\nfunc (r *R) f(a int, /* c */ b int) int {\n\tif x := 1; a>b {\n\t\treturn g( a, // d\n\t\t\t`x\ny`,\n\t\t)\n\t} else {\n\t\tz := []int{1, 2,}\n\t}\n\treturn r.h(a, g(a, b))\n}\n"
        }
        "hcl" => {
            "resource \"a\"  \"b\" {\n  x = f( 1, # d\n    2, )\n  y = [1, /* c */ 2,]\n  z = <<E\n a\nE\n  w = a>b ? f(3, 4) : { k = 1 }\n}\n"
        }
        "java" => {
            "class A {\n  @B public static <T> int f(int a, /* c */ final int b) throws E {\n    if (a>b) return g( a, // d\n      \"\"\"\n x\"\"\" ); else { int[] z = {1, 2,}; }\n    return this.<T>h(a).i(g(a, b));\n  }\n}\n"
        }
        "javascript" | "typescript" | "tsx" => {
            "export async function* f(a, /* c */ b,) {\n  if (a>b) return g( a, // d\n    `x\n${ b }y`, ); else { var z = [1, , 2,], y = {a, b,} }\n  return a?.h(b) ?? g?.(a, b)\n}\nclass A { static async m() { g(1, 'a\\nb'); } }\n"
        }
        "kotlin" => {
            "class A {\n  @B private suspend fun f(a: Int, /* c */ b: Int,): Int {\n    if (a>b) return g( a, // d\n      \"\"\"x\ny\"\"\", ) else { val z = h(1); h(2) { it } }\n    return a?.h(b) ?: g(a, b)\n  }\n}\n"
        }
        "lua" => {
            "local function f(a, --[[ c ]] b)\n  if a>b then return g( a, -- d\n    [[x\ny]] ) else local z = {1, 2,}; end\n  return a:h(g(a, b))\nend\n"
        }
        "php" => {
            "<?php\nclass A {\n  #[B] public static function f($a, /* c */ &$b,): int {\n    IF ($a>$b) return g( $a, // d\n      \"x\ny\", ); else { $z = [1, 2,]; }\n    if ($a) return $a?->h(g($a, $b));\n  }\n}\n"
        }
        "python" => {
            "@d\nasync def f(a,  b,) -> int:\n    # c\n    if a>b:\n        return g( a, # d\n            '''x\ny''', )\n    else:\n        z = [1, 2,]; y = a + \\\n  b\n    return a.h(g(a, b), k=f'{a}\\n')\n"
        }
        "ruby" => {
            "class A\n  def self.f(a,  b)\n    if a>b then g( a, # d\n      \"x\ny\", ) else z = [1, 2,] end\n    a&.h(g(a, b)) { |x| x }\n    g <<~E, 1\n      x\n    E\n  end\nend\n"
        }
        "rust" => {
            "#[b]\npub async fn f<T>(a: i32, /* c */ mut b: i32,) -> i32 {\n    /// e\n    if a>b { return g( a, // d\n        \"x\ny\", ); } else { let z = vec![1, 2,]; }\n    match a { 1 => g(a, b), _ => a.h::<T>(b)?, }\n}\n"
        }
        "scala" => {
            "object A {\n  @b private def f(a: Int, /* c */ b: Int): Int = {\n    if (a>b) g( a, // d\n      \"\"\"x\ny\"\"\" ) else { val z = h(1); h(2) }\n    a.h(g(a, b))\n  }\n}\n"
        }
        "swift" => {
            "class A {\n  @b static func f(a: Int, /* c */ b: Int) async -> Int {\n    if a>b { return g( a, // d\n      \"\"\"\n x\n \"\"\" ) } else { let z = [1, 2,]; h(2) { 1 } }\n    return a?.h(b) ?? g(a, b)\n  }\n}\n"
        }
        _ => panic!("{language:?} needs a sample"),
    }
}

fn visit<'t>(node: Node<'t>, enter: &mut dyn FnMut(Node<'t>) -> bool) {
    if enter(node) {
        node.children(&mut node.walk()).for_each(|child| visit(child, enter));
    }
}

/// The code of a random node, with some of the nodes in it turned into holes or left out.
fn random_pattern(language: Language, text: &str, random: &mut fastrand::Rng) -> String {
    let mut parser = Parser::new();
    parser.set_language(&kg_languages::grammar_of(language).unwrap()).unwrap();
    let tree = parser.parse(text, None).unwrap();
    let mut nodes = Vec::new();
    visit(tree.root_node(), &mut |node| {
        nodes.extend((node.child_count() > 1).then_some(node));
        true
    });
    let top = nodes[random.usize(..nodes.len())];
    let (mut pattern, mut done) = (String::new(), top.start_byte());
    let mut replace = |range: Range<usize>, hole: &str| {
        let gap = &text[done..range.start];
        pattern += &(if gap.starts_with("  ") { " " } else { "" }.to_owned() + gap + hole);
        done = range.end;
    };
    visit(top, &mut |node| {
        let (name, children) = (format!("H{}", node.start_byte()), node.child_count() as usize);
        let code = &text[node.byte_range()];
        match random.u8(..12) {
            _ if node == top => return true,
            _ if node.kind().contains("comment") => replace(node.byte_range(), ""),
            ..6 if matches!(code, "async" | "static" | ";") => replace(node.byte_range(), ""),
            ..4 if node.is_named() && children > 2 && code.starts_with(['(', '[', '{']) => {
                let hole = if random.bool() { "$$$".to_owned() } else { format!("$$${name}") };
                replace(node.start_byte() + 1..node.end_byte() - 1, &hole);
            }
            4..7 if node.is_named() => replace(node.byte_range(), &format!("${name}")),
            7 if node.is_named() => replace(node.byte_range(), "$_"),
            _ => return true,
        }
        false
    });
    replace(top.end_byte()..top.end_byte(), "");
    pattern
}

#[test]
fn rewriting_a_pattern_to_itself_changes_no_byte_in_any_language() {
    const PATTERNS: usize = 200;
    let mut random = fastrand::Rng::with_seed(14);
    for language in kg_languages::all().filter(|&it| Structure::can_search(it)) {
        let (text, mut matched) = (sample(language), 0);
        let saved = [text.to_owned(), format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"))];
        for n in 0..PATTERNS {
            let (pattern, old) = (random_pattern(language, text, &mut random), &saved[n % 2]);
            let Ok(rule) = structure(language, &format!("{pattern} ==>{pattern}")) else {
                continue;
            };
            let Some(found) = rule.rewrite(language, old) else { continue };
            assert_eq!(&found.text, old, "{language:?}: {pattern}");
            assert!(found.replacements == 0 && found.left.is_empty(), "{pattern}: {found:?}");
            matched += 1;
        }
        assert!(matched >= PATTERNS / 20, "{language:?}: only {matched} patterns matched");
    }
}

#[test]
fn no_rewrite_loses_a_comment() {
    let comments = |text: &str| {
        [" c */", "# c", "c ]]", "/ d", "# d", "- d"].map(|it| text.matches(it).count())
    };
    let mut changed = 0;
    for language in kg_languages::all().filter(|&it| Structure::can_search(it)) {
        for rewrite in
            ["z($B, $A)", "z(y($A), $B, 1)", "$A + $B", "z($A).y($B)", "z(\n$B,\n$A)", "z()"]
        {
            let Ok(rule) = structure(language, &format!("g($A, $B) ==> {rewrite}")) else {
                continue;
            };
            let Some(found) = rule.rewrite(language, sample(language)) else { continue };
            assert_eq!(comments(&found.text), comments(sample(language)), "{}", found.text);
            changed += found.replacements;
        }
    }
    assert!(changed > 100, "{changed}");
}

#[test]
fn parentheses_keep_what_the_grammar_alone_would_let_change() {
    let unwrap = "id($A) ==> $A";
    check(
        JAVASCRIPT,
        &[
            (unwrap, "f = () => id({a: 1});\n", "f = () => ({a: 1});\n"),
            (unwrap, "id(function () {});\n", "(function () {});\n"),
            (unwrap, "id({a: 1}).a;\n", "({a: 1}).a;\n"),
            (unwrap, "z = id(a?.b).c;\n", "z = (a?.b).c;\n"),
            (unwrap, "z = a ?? id(b || c);\n", "z = a ?? (b || c);\n"),
            (unwrap, "z = id(-a) ** 2;\n", "z = (-a) ** 2;\n"),
            (unwrap, "z = id({a: 1});\n", "z = {a: 1};\n"),
            ("$A.c ==> $A.d", "z = a?.b.c;\n", "z = a?.b.d;\n"),
            ("twice($A) ==> $A * 2", "q = twice(z).foo();\n", "q = (z * 2).foo();\n"),
        ],
    );
    let equal = "eq($A, $B) ==> $A == $B";
    check(
        PYTHON,
        &[
            (equal, "b = eq(x < 1, y)\n", "b = (x < 1) == y\n"),
            (equal, "c = eq(x, y) == z\n", "c = (x == y) == z\n"),
            (unwrap, "z = id(n := 1)\n", "z = (n := 1)\n"),
            ("g($A) ==> lambda: $A", "f'{g(a)}'\n", "f'{(lambda: a)}'\n"),
            ("id($A) ==> g($A)", "id(k=1)\nid(*a)\n", "g(k=1)\ng(*a)\n"),
        ],
    );
    check(
        RUST,
        &[
            (unwrap, "fn f() { id(x as u8) < 3; }\n", "fn f() { (x as u8) < 3; }\n"),
            (unwrap, "fn f() { id(a == b) == c; }\n", "fn f() { (a == b) == c; }\n"),
        ],
    );
    check_left(JAVASCRIPT, unwrap, "let x = y\nid([1, 2]).map(g)\n", Obstacle::Grouping);
    check_left(PYTHON, unwrap, "r = id(k=1)\n", Obstacle::Grouping);
    check_left(PYTHON, unwrap, "q = id(*a)\n", Obstacle::Grouping);
}
