//! What keeps a rename from being made.

use expect_test::expect;

use super::{changed, refused};

#[test]
fn a_capture_or_a_collision_is_named_with_its_place() {
    let files = "=== tax.py\ndef rate(): ...\ndef fee(): ...\ndef total(levy):\n    return rate() + len([])\n\
        class Base:\n    def load(self): ...\nclass Cart(Base):\n    def save(self): ...\n\
        === app.py\nfrom tax import rate\nimport os\ndef vat(): ...";
    let said = [
        ("rate", "levy"),
        ("rate", "len"),
        ("rate", "fee"),
        ("rate", "vat"),
        ("rate", "os"),
        ("save", "load"),
        ("rate", "class"),
        ("rate", "a b"),
        ("save", "__len__"),
    ];
    expect![[r#"
        error: renaming `rate` to `levy` would change the graph:
          tax.py:4: would no longer lead to rate (tax.py:1)
          nothing was written; those places hide the new name or depend on the old one
        error: renaming `rate` to `len` would change the graph:
          tax.py:4: would be captured by rate (tax.py:1)
          nothing was written; choose another name, or change those places first
        error: cannot rename rate at tax.py:1: it would collide with fee at tax.py:2
          nothing was written; choose another name
        error: the import of `rate` would collide with the `vat` at app.py:3
          nothing was written; choose another name
        error: the import of `rate` would collide with the `os` at app.py:2
          nothing was written; choose another name
        error: cannot rename Cart.save at tax.py:8: it would collide with Base.load at tax.py:6
          nothing was written; choose another name
        error: cannot rename rate: `class` is a reserved word
          nothing was written; choose another name
        error: cannot rename rate: `a b` is no name
          nothing was written; give letters, digits and underscores, without the owner
        error: with the name `__len__`, tax.py:8 would mean something else to the runtime or to a test runner
          nothing was written; choose another name
    "#]].assert_eq(&said.map(|(old, new)| refused(files, &[old, new])).concat());
}

#[test]
fn a_go_name_that_another_package_uses_stays_exported() {
    let files = "=== go.mod\nmodule a.b/c\n=== tax/tax.go\npackage tax\nfunc Rate() {}\n\
        === main.go\npackage main\nimport \"a.b/c/tax\"\nfunc main() { tax.Rate() }";
    expect![[r#"
        error: with the name `rate`, tax/tax.go:2 would be private, and main.go:3 uses it
          nothing was written; choose another name
    "#]]
    .assert_eq(&refused(files, &["Rate", "rate"]));
}

#[test]
fn a_name_that_an_outside_type_or_a_stored_format_dictates() {
    let files = r#"
=== requirements.txt
django
=== shop/models.py
from django.db import models
class Order(models.Model):
    placed = models.DateField()
    def save(self): super().save()
=== go.mod
module a.b/c
=== wire.go
package wire
import "encoding/json"
type Tagged struct {
    Pinned int `json:"pinned"`
    Loose int
}
type Plain struct{ Size int }
func (p Plain) String() string { return "" }
func write(all []Plain) { json.Marshal(all) }
=== src/lib.rs
#[derive(serde::Serialize)]
struct Row { width: u8 }
impl Drop for Row { fn drop(&mut self) {} }
=== shop.proto
syntax = "proto3";
message Receipt { int32 number = 1; }
"#;
    let targets = [
        "Order.placed",
        "Order",
        "Order.save",
        "Loose",
        "Size",
        "Plain.String",
        "width",
        "drop",
        "Receipt.number",
    ];
    expect![[r#"
        error: cannot rename Order.placed at shop/models.py:3: Order is stored in a database, under the names of its fields
          nothing was written; spell the stored name out in the declaration first, or migrate the data and rename by hand
        error: cannot rename Order at shop/models.py:2: its table in the database is named after it
          nothing was written; spell the stored name out in the declaration first, or migrate the data and rename by hand
        error: cannot rename Order.save at shop/models.py:4: it overrides or implements a member of a type outside the checkout
          nothing was written; the name is not this checkout's to choose
        error: cannot rename Tagged.Loose at wire.go:5: Tagged is encoded under the names of its fields (it has tags)
          nothing was written; spell the stored name out in the declaration first, or migrate the data and rename by hand
        error: cannot rename Plain.Size at wire.go:7: wire.go:9 encodes Plain under the names of its fields
          nothing was written; spell the stored name out in the declaration first, or migrate the data and rename by hand
        error: cannot rename Plain.String at wire.go:8: the language or its libraries call it by this name
          nothing was written; the name is not this checkout's to choose
        error: cannot rename Row.width at src/lib.rs:2: Row is encoded under the names of its fields (it has Serialize)
          nothing was written; spell the stored name out in the declaration first, or migrate the data and rename by hand
        error: cannot rename Row.drop at src/lib.rs:3: it overrides or implements a member of a type outside the checkout
          nothing was written; the name is not this checkout's to choose
        error: cannot rename Receipt.number: messages and generated code keep the name
          nothing was written; `kg refs` lists the uses that it knows
    "#]].assert_eq(&targets.map(|it| refused(files, &[it, "Other"])).concat());
    expect![[r#"
        wire.go
        Fixed int `json:"pinned"`
    "#]]
    .assert_eq(&changed(files, &["Pinned", "Fixed"]));
}

const DOUBTFUL: &str = r#"
=== mail.py
class Mailer:
    def send_mail(self): ...
def run(anything):
    anything.send_mail()
    return getattr(anything, "send_mail")
=== jobs.yml
task: send_mail
"#;

#[test]
fn each_possible_or_unexplained_use_needs_a_decision() {
    expect![[r#"
        cannot rename Mailer.send_mail to post yet: 3 places may use it
        jobs.yml
          1 column 7   task: send_mail                        an unexplained place
        mail.py
          4 column 14  anything.send_mail()                   a possible use
          5 column 31  return getattr(anything, "send_mail")  a string
        nothing was written; rename each with --include PLACE or keep it with --leave PLACE, where PLACE is path:line, a pattern of files, or all
    "#]].assert_eq(&refused(DOUBTFUL, &["send_mail", "post"]));
    let partly = refused(DOUBTFUL, &["send_mail", "post", "--include=mail.py"]);
    assert!(partly.contains("1 place may") && partly.contains("jobs.yml"), "{partly}");
    expect![[r#"
        jobs.yml
        task: post
        mail.py
        def post(self): ...
        anything.post()
    "#]]
    .assert_eq(&changed(DOUBTFUL, &["send_mail", "post", "--include=all", "--leave=mail.py:5"]));
    let astray = refused(DOUBTFUL, &["send_mail", "post", "--include=all", "--leave=mail.py:1"]);
    assert!(astray.contains("mail.py:1 is none of the undecided places"), "{astray}");
}

#[test]
fn a_name_that_a_look_up_puts_together_needs_a_look() {
    let files = "=== tree.py\nclass Leaf: ...\nclass Visitor:\n    def visit(self, node):\n        \
        getattr(self, f'visit_{type(node).__name__}')()\n    def visit_Leaf(self): ...\n    def reset(self): ...";
    assert!(refused(files, &["visit_Leaf", "on_leaf"]).contains("put together"));
    assert!(refused(files, &["Leaf", "Tip"]).contains("by the name of the type"));
    assert_eq!(changed(files, &["reset", "clear"]), "tree.py\ndef clear(self): ...\n");
}

#[test]
fn a_language_server_settles_the_possible_uses() {
    use crate::lsp::servers::PYTHON;
    if crate::installed::is_installed(PYTHON.server) {
        for name in [PYTHON.found, PYTHON.refuted] {
            assert!(refused(PYTHON.files, &[name, "other"]).contains("1 place may use it"));
        }
        assert!(
            changed(PYTHON.files, &[PYTHON.found, "other", "--lsp=auto"]).contains("all).other()")
        );
        assert_eq!(
            changed(PYTHON.files, &[PYTHON.refuted, "other", "--lsp=auto"]),
            "store.py\ndef other(self): ...\n"
        );
    }
}

#[test]
fn a_typescript_variant_has_a_name_only_where_its_enum_is_used_whole() {
    let files = "=== a.ts\nenum Quiet { TooLow }\nenum Shown { TooHigh }\n\
        export const said = [Quiet.TooLow, 'TooLow'];\nexport const name = Shown[Shown.TooHigh];";
    assert!(changed(files, &["TooLow", "Low"]).contains("[Quiet.Low, 'TooLow']"));
    assert!(refused(files, &["TooHigh", "High"]).contains("may show the names of its members"));
}

#[test]
fn a_namesake_that_arguments_lead_to_is_left_alone() {
    let files = "=== a.py\ndef indent(it): it.indent += 1\n\
        class Page:\n    def __init__(self): self.indent = 0\n    def run(self): indent(self)";
    assert_eq!(
        changed(files, &["a.py::indent#function", "shift"]),
        "a.py\ndef shift(it): it.indent += 1\ndef run(self): shift(self)\n"
    );
}

#[test]
fn a_keyword_may_become_an_attribute() {
    let files = "=== bar.py\nclass Bar:\n    def __init__(self): self.show_pos = False\n\
        === test_bar.py\nfrom bar import Bar\ndef make(**all):\n    bar = Bar()\n    \
        for key in all: setattr(bar, key, all[key])\ndef test_it(): make(show_pos=True)";
    assert!(refused(files, &["show_pos", "shown"]).contains("a keyword argument"));
}

#[test]
fn a_message_is_no_use_of_a_function_but_a_list_of_names_may_be() {
    let files = "=== a.py\ndef load_all(): raise ValueError('load_all has failed')\n\
        def save_all(): ...\nSTEPS = 'save_all quit'.split()";
    assert!(
        changed(files, &["load_all", "load"]).contains("def load(): raise ValueError('load_all")
    );
    assert!(refused(files, &["save_all", "save"]).contains("a string"));
}

#[test]
fn a_closure_has_no_name_to_change() {
    let files = "=== a.rs\nfn run(all: &[u8]) {\n    all.iter().any(|it| {\n        run(&[]);\n        true\n    });\n}";
    assert!(refused(files, &["a.rs::run.<any>#function", "other"]).contains("no name of its own"));
}

#[test]
fn the_values_of_a_test_may_have_types_that_kg_did_not_see() {
    let files = "=== shapes.py\nclass Disc:\n    def area(self): ...\nclass Box:\n    def area(self): ...\nBOX = list(map(lambda it: it(), [Box]))[:1] + extra\n\
        === test_shapes.py\nimport pytest\nfrom shapes import *\n\
        @pytest.mark.parametrize('shape', [Disc(), pytest.param(*BOX)])\n\
        def test_area(shape): shape.area()";
    for target in ["Disc.area", "Box.area"] {
        assert!(refused(files, &[target, "size"]).contains("shape.area()"));
    }
}

#[test]
fn an_attribute_that_a_method_sets_may_be_an_outside_bases() {
    let files = "=== a.py\nimport textwrap\nclass Wrapper(textwrap.TextWrapper):\n    \
        def shift(self): self.initial_indent = ' '";
    assert!(refused(files, &["initial_indent", "first"]).contains("TextWrapper is outside"));
}
