//! Every place where a name stands is explained, or listed.

use expect_test::expect;
use serde_json::Value;

use crate::repo::{Repo, column};

const LAMP: &str = "
=== lamp.py
class Lamp:
    def glow(self): ...
    def dim(self): ...
    def _warm(self): ...
=== main.py
from lamp import Lamp
if __name__ == '__main__':
    Lamp()
";

fn places(reply: &Value) -> Vec<String> {
    let lines = reply["unexplained"].as_array().unwrap().iter();
    lines.map(|it| format!("{}:{}", it["file"].as_str().unwrap(), it["line"])).collect()
}

fn dead(repo: &Repo) -> Vec<String> {
    column(&repo.json(&["dead-code"])["results"], "name")
}

#[test]
fn each_kind_of_place_is_listed_and_nothing_else() {
    let counting = [
        ("a.html", "<img src=\"{{ lamp.glow }}\">"),
        ("b.html", "<button onclick='glow()'>"),
        ("c.html", "<!-- {% if lamp.glow %} -->"),
        ("d.ejs", "<p><%= link(name, glow) %></p>"),
        ("e.vbhtml", "<p>@Model.glow</p>"),
        ("f.haml", "%p= glow"),
        ("g.xml", "<bean init-method=\"glow\"/>"),
        ("h.yaml", "hook: lamp.Lamp.glow"),
        ("i.json", r#"{"a": 1, "call": ["glow"]}"#),
        ("j.ini", "hook = lamp:glow"),
        ("k.ipynb", r#"{"cells": [{"cell_type": "code", "source": "a = 1\nglow()"}]}"#),
        ("l.pas", "begin glow; end."),
        ("m.py", "getattr(a, 'glow')"),
        ("n.py", "def f(a): return a.glow"),
        ("o.py", "a.filter('lamp__glow__gt')"),
        ("p.rb", "before_action :glow"),
        ("q.lua", "lamp.glow()"),
        ("r.php", "<b>{{ $lamp->glow() }}</b>"),
        ("s.vue", "<template><i v-tip=\"a.glow\"/></template>"),
        ("templates/t.txt", "Dear {{ lamp.glow }}"),
        ("Makefile", "a: ; python -c 'import lamp; lamp.glow()'"),
    ];
    let others = [
        ("README.md", "Call `glow()` or {{ glow }}."),
        ("notes.txt", "glow"),
        ("u.html", "<p class=\"glow\">They glow at night. {# glow #}<!-- glow() --></p>"),
        ("v.py", "# glow()\ndef f(glow):\n    '''glow'''\n    glow()\n    print('it will glow')"),
        ("w.py", "class Moon:\n    def glow(self): ...\nMoon().glow()"),
        ("x.yaml", "# glow\nhelp: Makes the lamp glow"),
        ("y.pas", "(* glow *) // glow"),
        ("z.ipynb", r##"{"cells": [{"cell_type": "markdown", "source": "glow()"}]}"##),
        ("style.css", ".glow {}"),
        ("afterglow.html", "{{ afterglow }} {{ glows }}"),
    ];
    let repo = Repo::new(LAMP);
    for (file, text) in counting.iter().chain(&others) {
        repo.write(file, text);
    }
    let mut expected = counting.map(|(file, _)| format!("{file}:1"));
    expected.sort();
    for question in [&["callers"][..], &["refs"], &["impact"], &["dead-code", "--why"]] {
        let reply = repo.json(&[question, &["Lamp.glow"]].concat());
        let mut found = places(&reply);
        found.sort();
        assert_eq!(found, expected, "{question:?}");
        assert_eq!(reply["unexplained_total"], counting.len());
        assert_eq!(reply["verdict"], "low_confidence", "{question:?}");
    }
}

#[test]
fn a_template_keeps_a_symbol_and_all_that_it_calls_alive_until_it_is_edited() {
    let repo = Repo::new(&LAMP.replace("def glow(self): ...", "def glow(self): self._warm()"));
    repo.write("lamp.html", "<p>\n{{ lamp.glow }}");
    assert_eq!(dead(&repo), ["Lamp.dim"]);
    expect![[r#"
        callers of Lamp.glow  lamp.py:2
        no known callers
        unresolved calls named glow: 0
        unexplained places with the name: 1
        lamp.html
          2 {{ lamp.glow }}
    "#]]
    .assert_eq(&repo.ok(&["callers", "glow"]));
    let risk = &repo.json(&["impact", "glow"])["risk"];
    assert!(risk["reasons"].to_string().contains("1 unexplained place"), "{risk}");

    repo.write("lamp.html", "{{ lamp.dim }}");
    assert_eq!(dead(&repo), ["Lamp.glow", "Lamp._warm"]);
    assert_eq!(repo.json(&["callers", "glow"])["verdict"], "absent");
}

#[test]
fn what_kg_itself_wrote_keeps_nothing_alive() {
    let repo = Repo::new(LAMP);
    let before = dead(&repo);
    repo.write("kg.toml", "[check]\nno_dead_code = true\n[dead_code.allow]\nnames = ['Moon.glow']");
    repo.write("dead.json", repo.ok(&["dead-code", "--format=json"]));
    repo.ok(&["check", "--update-baseline"]);
    repo.ok(&["report"]);
    assert_eq!((dead(&repo), before.len()), (before, 3));
}

#[test]
fn the_likeliest_places_come_first_and_the_total_outlasts_a_limit() {
    let repo = Repo::new(LAMP);
    repo.write("a.sh", "run glow now")
        .write("tests/b.py", "'lamp.glow'[0]")
        .write("c.html", "{{ glow }}");
    assert_eq!(places(&repo.json(&["refs", "glow"])), ["c.html:1", "tests/b.py:1", "a.sh:1"]);
    let page = repo.json(&["refs", "glow", "--limit=1", "--offset=1"]);
    assert_eq!(
        (places(&page), &page["unexplained_total"]),
        (vec!["tests/b.py:1".into()], &3.into())
    );
    assert_eq!(repo.json(&["refs", "glow", "--path=*.html"])["unexplained_total"], 1);
}

#[test]
fn a_template_reads_a_getter_and_a_keyword_names_a_field() {
    let repo = Repo::new(
        "=== Owner.java\nclass Owner { String getPhone() { return null; } }
=== owner.html\n<td th:text=\"*{phone}\">Phone</td>
=== models.py\nfrom orm import find\nclass Post:\n    title = 1\n    def size(self): ...\nfind(title__in=[], size=1)",
    );
    assert_eq!(places(&repo.json(&["impact", "getPhone"])), ["owner.html:1"]);
    assert_eq!(places(&repo.json(&["refs", "Post.title"])), ["models.py:5"]);
    assert_eq!(repo.json(&["refs", "Post.size"])["verdict"], "absent");
}

#[test]
fn a_plain_word_in_a_string_cannot_mean_a_function_that_has_no_name_at_run_time() {
    let repo = Repo::new(
        r#"=== go.mod
module m
=== a.go
package main
func ring() {}
func each(ring func()) { ring(); println("ring") }
func main() { each(nil) }
=== src/main.rs
fn name() {}
fn zero() {}
#[derive(Deserialize)]
struct A { #[serde(default = "zero")] a: u8 }
fn main() { println!("name") }
=== Cargo.toml
[package]
name = "a"
"#,
    );
    let verdicts = ["ring", "src/main.rs::name", "zero"]
        .map(|it| repo.json(&["callers", it])["verdict"].clone());
    assert_eq!(verdicts, ["absent", "absent", "low_confidence"]);
    assert!(dead(&repo).contains(&"ring".to_owned()));
}

#[test]
fn an_answer_says_who_may_call_from_outside() {
    let repo = Repo::new(
        "=== a.py\nfrom web import app, View\n@app.get('/')\ndef home(): ...
class Page(View):\n    def dispatch(self): ...\n    def __len__(self): ...
class Walker:\n    def visit_leaf(self): ...\n    def walk(self, kind): getattr(self, 'visit_' + kind)()
=== main.go\npackage main\nfunc main() {}",
    );
    let cases = [
        ("home", "its decorator"),
        ("dispatch", "through a base"),
        ("__len__", "the language"),
        ("visit_leaf", "computes the name"),
        ("main.go::main", "the start of a program"),
    ];
    for (target, caller) in cases {
        for question in ["callers", "refs", "impact"] {
            let reply = repo.json(&[question, target]);
            assert_eq!(reply["verdict"], "low_confidence", "{question} {target}");
            assert!(reply["warnings"].to_string().contains(caller), "{reply}");
        }
    }
}

#[test]
fn a_rename_names_every_line_that_still_has_the_old_name() {
    let repo = Repo::committed(
        "=== app/shop.rb
class Shop < Base
  before_action :check_stock
  def check_stock
    log(1)
  end
  def other(thing) = thing.check_stock
  def local(check_stock) = check_stock
end
=== app/shop.html.erb
<%= check_stock %> <%# check_stock %>
=== a.go
package a
func count() int { return 1 }
",
    );
    repo.write(
        "app/shop.rb",
        repo.read("app/shop.rb").replace("def check_stock", "def check_shelf"),
    );
    repo.write("a.go", "package a\nfunc total() int { return 1 }\nvar n = count()\n");
    let expected = ["a.go:3", "app/shop.rb:2", "app/shop.rb:6", "app/shop.html.erb:1"];
    let named = |reply: &Value| {
        let uses = reply["results"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|it| it["untouched_callers"].as_array());
        let uses =
            uses.flatten().map(|it| format!("{}:{}", it["file"].as_str().unwrap(), it["line"]));
        std::collections::BTreeSet::from_iter(places(reply).into_iter().chain(uses))
    };
    assert_eq!(named(&repo.json(&["changes"])), expected.map(String::from).into());
    assert_ne!(repo.json(&["impact", "--diff"])["risk"]["level"], "low");
    assert_eq!(named(&repo.json(&["changes", "--exclude=*.erb"])).len(), 3);

    // A range is answered for its own end, whatever is checked out.
    repo.commit().git(&["switch", "--quiet", "--detach", "main~"]);
    assert_eq!(named(&repo.json(&["changes", "main^!"])), expected.map(String::from).into());
}

#[test]
fn files_that_are_not_parsed_are_named_and_a_miss_in_them_is_not_absent() {
    let repo =
        Repo::new("=== a.py\nx = 1\n=== kiln.pas\nprocedure FireKiln;\n=== a.ejs\n=== b.ejs\n");
    for question in ["status", "outline"] {
        let text = repo.ok(&[question]);
        assert!(text.contains("only searched for names: 2 .ejs, 1 .pas"), "{text}");
    }
    let miss = repo.json(&["search", "FireKiln"]);
    assert!(
        miss["verdict"] == "degraded" && miss["warnings"].to_string().contains("kiln.pas"),
        "{miss}"
    );
    assert!(repo.fails(&["refs", "FireKiln"]).contains("kiln.pas"));
    assert_eq!(repo.json(&["search", "zebra"])["verdict"], "absent");
}

#[test]
fn a_warning_appears_only_where_it_could_change_the_answer() {
    let repo = Repo::new(
        "=== a.py\ndef f(): ...\n=== a.js\nexport function g() {}\nexport function h() {}",
    );
    repo.write("b.min.js", "var a=1;".repeat(5000) + "g();");
    let verdicts = || ["f", "g", "h"].map(|it| repo.json(&["callers", it])["verdict"].clone());
    assert_eq!(verdicts(), ["absent", "degraded", "absent"]);
    assert_eq!(repo.json(&["cycles"])["verdict"], "absent");
    repo.write("package.json", "{{");
    assert_eq!(verdicts(), ["absent", "degraded", "degraded"]);
}

#[test]
fn a_check_that_could_not_look_does_not_pass() {
    let repo = Repo::new(
        "=== ui/a.py\n=== db/b.py\n=== kg.toml\n[[check.forbid]]\nfrom = ['ui']\nto = ['db']",
    );
    assert_eq!(repo.run(&["check"]).code, Some(0));
    assert_eq!(repo.write("db/c.py", "def (").run(&["check"]).code, Some(0));
    let run = repo.write("ui/c.py", "def (").run(&["check"]);
    assert!(run.code == Some(2) && run.stdout.contains("ui/c.py"), "{run:?}");
    let run = repo.write("kg.toml", "[check]\nno_dead_code = true").run(&["check"]);
    assert!(run.code == Some(2) && run.stdout.contains("no entry point"), "{run:?}");
}

#[test]
fn every_word_of_a_long_query_is_searched() {
    let noise =
        Vec::from_iter(('a'..='z').flat_map(|a| ['a', 'b', 'c'].map(|b| format!("zq{a}{b}x"))));
    let reply =
        Repo::new("=== a.py\ndef kindle(): ...").json(&["search", &(noise.join(" ") + " kindle")]);
    assert_eq!(reply["results"][0]["name"], "kindle");
}

#[test]
fn a_rename_names_constructors_directives_columns_and_keys() {
    let repo = Repo::committed(
        "=== Basket.cs\nclass Basket\n{\n    public Basket(int size) { }\n    public int weight;\n}
=== Basket.vbhtml\n@model Basket\n<p>Basket</p>
=== schema.sql\nCREATE TABLE baskets (\n  weight INT\n);
=== lint.yml\nBasket:\n  enabled: false
=== memo.rb\nclass Memo < Base\n  def note=(text)\n  end\nend\nMemo.create(note: 1)",
    );
    let left_by = |file: &str, old: &str, new: &str| {
        let text = repo.read(file);
        let left = places(&repo.write(file, text.replace(old, new)).json(&["changes"]));
        repo.write(file, text);
        left
    };
    let of_class = ["Basket.cs:3", "Basket.vbhtml:1", "lint.yml:1"];
    assert_eq!(left_by("Basket.cs", "class Basket", "class Bag"), of_class);
    assert_eq!(left_by("Basket.cs", "weight", "mass"), ["schema.sql:2"]);
    assert_eq!(left_by("memo.rb", "def note", "def text"), ["memo.rb:5"]);
}

#[test]
fn only_its_own_file_or_a_string_can_reach_a_private_java_method() {
    let repo = Repo::new(
        r#"=== A.java
class A {
    private void far() {}
    private void near() {}
    private void looked() {}
    void open() {}
    public static void main(String[] all) { lost().near(); }
}
=== B.java
class B {
    void near(B other) {}
    public static void main(String[] all) { lost().far(); lost().open(); find("looked"); }
}
class C { void far() {} }
"#,
    );
    let verdicts = ["A.far", "A.near", "A.looked", "A.open"]
        .map(|it| repo.json(&["refs", it])["verdict"].clone());
    assert_eq!(verdicts, ["absent", "low_confidence", "low_confidence", "low_confidence"]);
    let dead = dead(&repo);
    assert_eq!(Vec::from_iter(dead.iter().filter(|it| it.starts_with("A."))), ["A.far"]);
}

#[test]
fn an_outside_object_a_facade_or_a_directive_may_lead_to_the_project() {
    let repo = Repo::new(
        r#"=== requirements.txt
flask-login
=== app.py
import os
from flask_login import current_user
class User:
    def ban(self): ...
    def join(self): ...
    def full_name(self): ...
current_user.ban()
os.path.join("Hello to you, {user.full_name}")
=== test_page.py
def test_page():
    render("{% ban user %}")
=== pay.php
<?php
class Bank { function charge() {} function refund() {} function rows() {} }
\Pay::charge();
(new Bank)->REFUND();
/** @dataProvider rows */
=== page.js
function submit() {}
function badge() {}
=== page.html
<form onsubmit=submit()>
=== templates/badge.svg
<text>{{ badge() }}</text>
"#,
    );
    let expected: [(_, &[_]); 8] = [
        ("ban", &["app.py:7", "test_page.py:2"]),
        ("join", &[]),
        ("full_name", &["app.py:8"]),
        ("charge", &["pay.php:3"]),
        ("refund", &["pay.php:4"]),
        ("rows", &["pay.php:5"]),
        ("submit", &["page.html:1"]),
        ("badge", &["templates/badge.svg:1"]),
    ];
    for (name, lines) in expected {
        assert_eq!(places(&repo.json(&["refs", name])), lines, "{name}");
    }
    let tests = repo.json(&["impact", "ban", "--tests"]);
    assert_eq!(column(&tests["results"], "file"), ["test_page.py"]);
}

#[test]
fn what_a_filter_hides_is_not_absent() {
    let repo = Repo::new("=== a.py\ndef _f(): ...\n=== b.py\nfrom a import _f\n_f()");
    for question in ["callers", "refs"] {
        let reply = repo.json(&[question, "_f", "--path=a.py"]);
        assert_eq!(reply["verdict"], "low_confidence");
        assert!(reply["warnings"].to_string().contains("the path filters hide"), "{reply}");
    }
}

#[test]
fn a_check_does_not_pass_over_files_that_it_lacks_or_skipped() {
    let repo = Repo::committed(
        "=== kg.toml\n[[check.forbid]]\nfrom = ['core']\nto = ['web']
=== core/a.py\n=== core/sub/b.py\nfrom web import c\n=== web/c.py\n=== other/d.py",
    );
    let status = |left_out| {
        repo.git(&["sparse-checkout", "set", "--no-cone", "/*", left_out]);
        repo.run(&["check"]).code.unwrap()
    };
    assert_eq!(["!/other/", "!/core/sub/"].map(status), [1, 2]);
    repo.git(&["sparse-checkout", "disable"]);
    repo.remove("core/sub/b.py").commit();
    assert_eq!(status("!/other/"), 0);
    repo.write("core/long.js", "var a=x+1;".repeat(3000));
    assert_eq!(status("!/other/"), 2);
}

#[test]
fn a_private_rust_method_is_within_reach_of_macros_and_submodules() {
    let repo = Repo::new(
        "=== Cargo.toml\n[package]\nname = 'a'\nedition = '2021'
=== src/main.rs
macro_rules! poke { ($it:expr) => { $it.poked() }; }
mod leaf;
mod outer;
fn main() { lost().far(); lost().inner(); }
struct Twin;
impl Twin { pub fn far(&self) {} pub fn inner(&self) {} pub fn poked(&self) {} }
=== src/leaf.rs
pub struct A;
impl A { fn far(&self) {} fn poked(&self) {} }
=== src/outer.rs
mod below;
pub struct B;
impl B { fn inner(&self) {} }
=== src/outer/below.rs
",
    );
    let verdicts =
        ["A.far", "A.poked", "B.inner"].map(|it| repo.json(&["refs", it])["verdict"].clone());
    assert_eq!(verdicts, ["absent", "low_confidence", "low_confidence"]);
}
