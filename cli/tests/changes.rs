//! `changes` and `impact --diff`, on real git repositories.

use expect_test::expect;
use serde_json::json;

use crate::repo::{Repo, column, masked};

const SHOP: &str = "
=== tax.py
def rate(country):
    return 1

def rounded(value):
    return round(value)

def legacy():
    return 2

def old_name(value):
    return value * 3
=== cart.py
import tax

def total():
    return tax.rate('de')

def preview():
    return tax.rate(
        'fr',
    )

def archive():
    return tax.legacy()

def tripled():
    return tax.old_name(1)
=== test_cart.py
from cart import archive

def test_archive():
    archive()
";

const NEW_TAX: &str = "# A comment changes no symbol.
def rate(country, year):
    return 1

def rounded(value):
    return round(value, 2)

def new_name(value):
    return value * 3

def fresh(): ...
";

fn edited_shop() -> Repo {
    let repo = Repo::committed(SHOP);
    let cart = std::fs::read_to_string(repo.path("cart.py")).unwrap();
    repo.write("cart.py", format!("\n{}", cart.replace("'fr',", "'fr', 2020,")));
    repo.write("tax.py", NEW_TAX).write("notes.txt", "untracked");
    repo
}

/// Without the first line, which names a commit.
fn below_title(text: &str) -> String {
    masked(text.split_once('\n').unwrap().1)
}

fn changes(repo: &Repo, args: &[&str]) -> Vec<String> {
    let results = &repo.json(&[&["changes"], args].concat())["results"];
    let pairs = column(results, "change").into_iter().zip(column(results, "id"));
    pairs.map(|(change, id)| format!("{change} {id}")).collect()
}

#[test]
fn each_kind_of_change_comes_with_the_callers_that_the_diff_left_alone() {
    let repo = edited_shop();
    expect![[r#"
        6 symbols in 3 changed files: 1 added, 1 removed, 1 renamed, 3 modified; 3 untouched uses
        0 breaking changes for outside users; only endpoints were compared, since no package here is known as a library
        tax.py
           2 modified  rate      signature
               was def rate(country)
               now def rate(country, year)
               untouched: cart.py:5 total calls it  return tax.rate('de')  syntax .__
           7 removed   legacy    function
               untouched: cart.py:13 archive calls it  return tax.legacy()  syntax .__
           8 renamed   new_name  from old_name
               untouched: cart.py:16 tripled calls it  return tax.old_name(1)  syntax .__
        cart.py
           7 modified  preview   body
        tax.py
           5 modified  rounded   body
          11 added     fresh     function
        warning: 1 changed file not analysed: notes.txt
    "#]]
    .assert_eq(&below_title(&repo.ok(&["changes"])));
    expect![[r#"

        6 symbols in 3 changed files: 1 added, 1 removed, 1 renamed, 3 modified; 3 untouched uses

        #### Breaking changes

        0 breaking changes for outside users; only endpoints were compared, since no package here is known as a library

        #### Used where the diff changed nothing

        - **modified** `rate` (signature) in `tax.py:2`
          - was `def rate(country)`
          - now `def rate(country, year)`
          - untouched: `cart.py:5` `total` calls it  `return tax.rate('de')`  syntax .__
        - **removed** `legacy` (function) in `tax.py:7`
          - untouched: `cart.py:13` `archive` calls it  `return tax.legacy()`  syntax .__
        - **renamed** `new_name` (from `old_name`) in `tax.py:8`
          - untouched: `cart.py:16` `tripled` calls it  `return tax.old_name(1)`  syntax .__

        #### Symbols

        - **modified** `preview` (body) in `cart.py:7`
        - **modified** `rounded` (body) in `tax.py:5`
        - **added** `fresh` (function) in `tax.py:11`

        > `warning: 1 changed file not analysed: notes.txt`
    "#]]
    .assert_eq(&below_title(&repo.ok(&["changes", "--format", "markdown"])));
    let reply = repo.json(&["changes", "--path", "tax.py"]);
    let rate = &reply["results"][0];
    assert_eq!((&rate["change"], &rate["modified"]), (&json!("modified"), &json!("signature")));
    assert_eq!(column(&rate["untouched_callers"], "id"), ["cart.py::total#function"]);
    assert_eq!(reply["total"], 5);
}

#[test]
fn the_impact_of_a_diff_includes_the_users_of_what_it_removed() {
    let repo = edited_shop();
    expect![[r#"
        5 dependents in 2 files, 2 of them in tests
        risk high: 2 remaining uses of what was removed or renamed; 1 changed signature; 3 direct dependents outside tests
        depth 1: 3
        cart.py
           5 total    calls rate      syntax .__
               return tax.rate('de')
          13 archive  calls legacy    syntax .__
               return tax.legacy()
          16 tripled  calls old_name  syntax .__
               return tax.old_name(1)
        depth 2: 2
        test_cart.py
          1 <module>      imports archive > legacy  syntax ~.90
              from cart import archive
          4 test_archive  calls archive > legacy    syntax .__
              archive()
        other unresolved calls with a changed name: 0
        tests to run: 1 file
          test_cart.py:3  test_archive  depth 2, by edges
        run: pytest test_cart.py
        warning: 1 changed file not analysed: notes.txt
    "#]].assert_eq(&below_title(&repo.ok(&["impact", "--diff"])));
}

#[test]
fn deleted_untracked_and_moved_files_count() {
    let repo = Repo::committed(SHOP);
    assert_eq!(repo.json(&["changes"])["verdict"], "absent");
    repo.remove("tax.py").write("new/test_new.py", "def test_new(): ...\n");
    let reply = repo.json(&["impact", "--diff", "--depth", "1"]);
    assert_eq!(
        column(&reply["results"], "name"),
        ["<module>", "total", "preview", "archive", "tripled"]
    );
    assert_eq!(column(&reply["tests"], "file"), ["new/test_new.py", "test_cart.py"]);
    assert_eq!(reply["risk"]["level"], "high");

    repo.git(&["checkout", "--quiet", "tax.py"]);
    std::fs::rename(repo.path("tax.py"), repo.path("levy.py")).unwrap();
    let moved = repo.json(&["changes", "--path", "levy.py"]);
    assert_eq!(column(&moved["results"], "change"), ["renamed"; 5]);
    assert_eq!(column(&moved["results"], "untouched_callers_total"), ["1", "2", "1", "1", "0"]);
}

#[test]
fn a_move_that_keeps_its_callers_working_has_no_untouched_use() {
    let repo = Repo::committed(
        "=== go.mod\nmodule m\n=== a.go\npackage m\n\nfunc A() { b() }\n\nfunc b() {}\n=== c.go\npackage m",
    );
    repo.write("a.go", "package m\n\nfunc A() { b() }\n")
        .write("c.go", "package m\n\nfunc b() {}\n");
    assert_eq!(changes(&repo, &[]), ["renamed c.go::b#function"]);
    assert_eq!(repo.json(&["changes"])["results"][0]["untouched_callers_total"], 0);
}

#[test]
fn a_revision_or_a_range_starts_at_the_merge_base() {
    let repo = Repo::committed(SHOP);
    repo.git(&["branch", "topic"]);
    repo.write("on_main.py", "");
    repo.commit();
    repo.git(&["checkout", "--quiet", "topic"]);
    repo.write("on_topic.py", "");
    repo.commit();
    repo.write("untracked.py", "");
    let (topic, untracked) =
        ("added on_topic.py::<module>#module", "added untracked.py::<module>#module");
    assert_eq!(changes(&repo, &["main"]), [topic, untracked]);
    assert_eq!(changes(&repo, &["main..topic"]), [topic]);
    assert_eq!(changes(&repo, &["main..."]), [topic]);
    let elsewhere = repo.ok(&["impact", "--diff", "topic..main"]);
    assert!(elsewhere.contains("working tree, which lacks 1 changed symbol"), "{elsewhere}");
}

#[test]
fn a_root_below_the_top_sees_only_its_own_changes() {
    let repo = Repo::committed(
        "=== app/a.py\ndef f(): ...\n=== app/b.py\nfrom a import f\n=== apple.py\nx = 1",
    );
    repo.write("app/a.py", "").write("apple.py", "x = 2\n");
    let reply = repo.json(&["changes", "--root", "app"]);
    assert_eq!(column(&reply["results"], "id"), ["a.py::f#function"]);
    assert_eq!(column(&reply["results"][0]["untouched_callers"], "file"), ["b.py"]);
}

#[test]
fn markdown_keeps_the_checkouts_text_inside_code_spans() {
    let repo = Repo::committed(
        "=== a.js\nexport function f() {}\n=== @all <b>.js\nimport { f } from './a.js';\nf(`[x](y)`);",
    );
    repo.write("a.js", "export function f(x) {}\n");
    let comment = repo.ok(&["changes", "--format", "markdown"]);
    assert!(
        comment.contains("`@all <b>.js:2` `<module>` calls it  `` f(`[x](y)`); ``"),
        "{comment}"
    );
    assert!(repo.ok(&["impact", "--diff", "--format", "markdown"]).contains("- `@all <b>.js:2`"));
    assert!(repo.fails(&["callers", "f", "--format", "markdown"]).contains("only `kg changes`"));
}

#[test]
fn what_git_cannot_compare_is_an_error_with_a_next_step() {
    let repo = Repo::new("=== a.py\ndef f(): ...");
    assert!(repo.fails(&["changes"]).contains("not in a git repository\n  run `git init`"));
    repo.init();
    assert!(repo.fails(&["impact", "--diff"]).contains("no commit yet\n  make a first commit"));
    repo.commit();
    assert!(repo.fails(&["changes", "mian"]).contains("git has no commit `mian`"));
    assert!(repo.fails(&["impact", "f", "--diff"]).contains("cannot be combined"));

    repo.git(&["branch", "topic"]);
    repo.commit();
    let origin = format!("file://{}", repo.root().display());
    repo.git(&["clone", "--quiet", "--depth=1", "--no-single-branch", &origin, "../shallow"]);
    let error = repo.fails(&["changes", "origin/topic", "--root", "../shallow"]);
    assert!(error.contains("no commit in common") && error.contains("--unshallow"), "{error}");
}

#[test]
fn a_use_that_the_diff_changed_in_a_template_is_not_untouched() {
    let app = "from flask import Flask, render_template\napp = Flask(__name__)\n\
        class Cart:\n    def old_total(self): ...\n\
        @app.route('/')\ndef page(): return render_template('a.html', cart=Cart())";
    let repo = Repo::committed(&format!(
        "=== requirements.txt\nflask\n=== app.py\n{app}\n\
         === templates/a.html\n{{{{ cart.old_total() }}}}\n<p>\n{{{{ cart.old_total() }}}} again"
    ));
    repo.write("app.py", app.replace("old_total", "new_total"));
    repo.write(
        "templates/a.html",
        "<h1>\n{{ cart.new_total() }}\n<p>\n{{ cart.old_total() }} again\n",
    );
    let text = repo.ok(&["changes"]);
    assert!(text.contains("1 untouched use") && text.contains("templates/a.html:4"), "{text}");
}
