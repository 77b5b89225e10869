//! `callers` and `callees`.

use expect_test::expect;
use serde_json::json;

use crate::repo::{Repo, column, masked};

const SHAPES: &str = "
=== shapes.py
class Shape:
    def area(self): ...

class Circle(Shape):
    def __init__(self, radius): ...
    def area(self): ...
    def roll(self): ...

class Square(Shape):
    def area(self):
        return super().area()

def unused(): ...
def callback(): ...
=== app.py
from shapes import Circle, Shape, Square, callback

def any_area(shape: Shape):
    return shape.area()

def circle_area():
    circle = Circle(1)
    return circle.area()

def square_area(square: Square):
    return square.area()

def untyped(thing):
    thing.roll()
    return thing.area()

HOOKS = [callback]
=== other.js
function elsewhere(thing) { return thing.area(); }
";

#[test]
fn callers_are_direct_then_dispatched_and_never_a_siblings() {
    let repo = Repo::new(SHAPES);
    expect![[r#"
        callers of Circle.area  shapes.py:6
        app.py
          8 circle_area  return circle.area()  syntax .__
          4 any_area     return shape.area()   syntax ~.90  via Shape.area
        unresolved calls named area: 1
        app.py
          15 untyped  return thing.area()  unknown receiver
    "#]]
    .assert_eq(&masked(&repo.ok(&["callers", "Circle.area"])));
    let reply = repo.json(&["callers", "Circle.area"]);
    assert_eq!(column(&reply["results"], "via"), ["null", "shapes.py::Shape.area#method"]);
    assert_eq!(column(&reply["results"], "line"), ["8", "4"]);
    assert_eq!(column(&reply["unresolved"], "id"), ["app.py::untyped#function"]);
    assert_eq!((&reply["verdict"], &reply["total"]), (&json!("ok"), &json!(2)));
}

#[test]
fn answers_carry_the_evidence_of_their_edges() {
    let repo = Repo::new(SHAPES);
    let evidence = |pattern: &str| {
        let query = format!("MATCH {pattern} RETURN e.confidence AS c, e.measured AS m");
        let edge = &repo.json(&["cypher", &query])["results"][0];
        (edge["c"].as_f64().unwrap(), edge["m"].as_bool().unwrap())
    };
    let direct = evidence("({name: 'circle_area'})-[e:CALLS]->({name: 'area'})");
    let guess = evidence("({name: 'untyped'})-[e:MAY_CALL]->({name: 'roll'})");
    let to_base = evidence("({name: 'any_area'})-[e:CALLS]->()");
    let dispatch = evidence("()-[e:DISPATCHES]->({qualified_name: 'Circle.area'})");
    let chain = (to_base.0.min(dispatch.0), to_base.1 && dispatch.1);
    for (question, list, name, (confidence, measured)) in [
        (["callers", "Circle.area"], "results", "circle_area", direct),
        (["callers", "Circle.area"], "results", "any_area", chain),
        (["callees", "circle_area"], "results", "Circle.area", direct),
        (["callees", "untyped"], "possible", "Circle.roll", guess),
        (["impact", "Circle.area"], "results", "circle_area", direct),
        (["impact", "Circle.area"], "results", "any_area", chain),
    ] {
        let reply = repo.json(&question);
        let item = reply[list].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap();
        assert_eq!(
            [&item["confidence"], &item["measured"]],
            [&json!(confidence), &json!(measured)]
        );
        let mark = if measured { "" } else { "~" };
        let shown = format!("syntax {mark}{confidence:.2}").replace("0.", ".");
        let text = repo.ok(&question);
        assert!(text.lines().any(|line| line.contains(name) && line.contains(&shown)), "{text}");
    }
}

#[test]
fn the_callers_of_a_type_instantiate_it_and_those_of_a_file_lie_outside_it() {
    let repo = Repo::new(SHAPES);
    assert_eq!(
        column(&repo.json(&["callers", "Circle"])["results"], "source"),
        ["circle = Circle(1)"]
    );
    let into_file = repo.json(&["callers", "shapes.py"]);
    assert_eq!(column(&into_file["results"], "file"), ["app.py"; 4]);
    assert_eq!(column(&into_file["results"], "line"), ["4", "7", "8", "11"]);
}

#[test]
fn the_projects_own_source_comes_before_its_tests() {
    let repo = Repo::new(SHAPES);
    repo.write("a_test.py", "from shapes import Circle\nCircle(2).area()\n");
    for question in [["callers", "Circle.area"], ["impact", "Circle.__init__"]] {
        let files = column(&repo.json(&question)["results"], "file");
        assert_eq!((files[0].as_str(), files[files.len() - 1].as_str()), ("app.py", "a_test.py"));
    }
}

#[test]
fn a_decorator_with_arguments_is_a_call_and_no_other_use() {
    let repo = Repo::new("=== a.py\ndef route(path): ...\n@route('/')\ndef home(): ...");
    let reply = repo.json(&["callers", "route"]);
    assert_eq!((&reply["total"], &reply["warnings"]), (&json!(1), &json!([])));
}

#[test]
fn a_guess_is_shown_once_and_apart_until_the_floor_is_lowered() {
    let repo = Repo::new(SHAPES);
    expect![[r#"
        callers of Circle.roll  shapes.py:7
        no known callers
        possible, with confidence under 0.7: 1
        app.py
          14 untyped  thing.roll()  syntax .__
        unresolved calls named roll: 0, besides 1 guessed above
    "#]]
    .assert_eq(&masked(&repo.ok(&["callers", "roll"])));
    let reply = repo.json(&["callers", "roll"]);
    assert_eq!((&reply["verdict"], &reply["total"]), (&json!("low_confidence"), &json!(0)));
    assert_eq!(column(&reply["possible"], "rule"), ["name_guess"]);
    assert_eq!(reply["unresolved"], json!([]));

    let lowered = repo.json(&["callers", "roll", "--min-confidence", "0"]);
    assert_eq!((&lowered["verdict"], &lowered["total"]), (&json!("low_confidence"), &json!(1)));
    assert_eq!(lowered["possible"], json!([]));
}

#[test]
fn no_callers_is_absent_only_when_nothing_could_be_one() {
    let repo = Repo::new(SHAPES);
    assert_eq!(repo.json(&["callers", "unused"])["verdict"], "absent");
    let escaping = repo.json(&["callers", "callback"]);
    assert_eq!(escaping["verdict"], "low_confidence");
    assert!(escaping["warnings"][0].as_str().unwrap().contains("without a call at 1 site"));

    repo.write("broken.py", "def (:\n").write("broken.go", "func unused( {\n");
    assert_eq!(repo.json(&["callers", "unused"])["verdict"], "absent");
    repo.write("broken.py", "def (:\n# unused\n");
    let hidden = repo.json(&["callers", "shapes.py::unused"]);
    assert_eq!(hidden["verdict"], "degraded");
    assert!(hidden["warnings"][0].as_str().unwrap().contains("broken.py:1"));
}

#[test]
fn callees_say_where_each_is_declared_and_what_is_unresolved() {
    let repo = Repo::new(SHAPES);
    expect![[r#"
        callees of circle_area  app.py:6
        app.py
          7 Circle.__init__  circle = Circle(1)    shapes.py:5  syntax ~.85
          8 Circle.area      return circle.area()  shapes.py:6  syntax .__
        unresolved calls: 0
        callees of untyped  app.py:13
        no known callees in this project
        possible, with confidence under 0.7: 1
        app.py
          14 Circle.roll  thing.roll()  shapes.py:7  syntax .__
        unresolved calls: 1, besides 1 guessed above
        app.py
          15 area  return thing.area()  unknown receiver
    "#]]
    .assert_eq(&["circle_area", "untyped"].map(|it| masked(&repo.ok(&["callees", it]))).concat());
    let reply = repo.json(&["callees", "square_area"]);
    let callee = &reply["results"][0];
    assert_eq!(callee["id"], "shapes.py::Square.area#method");
    assert_eq!((&callee["file"], &callee["line"]), (&json!("shapes.py"), &json!(10)));
    assert_eq!((&callee["call_file"], &callee["call_line"]), (&json!("app.py"), &json!(11)));
    assert_eq!(column(&repo.json(&["callees", "Square"])["results"], "name"), ["Shape.area"]);
}
