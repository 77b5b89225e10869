//! Routes in the real binary: `routes`, a route as a target, and what the other questions say of them.

use expect_test::expect;
use serde_json::json;

use crate::manual::check_schema;
use crate::repo::{Repo, column};

const SHOP: &str = r#"
=== api/store.py
def load(user_id): ...
=== api/users.py
from fastapi import APIRouter
from api.store import load
router = APIRouter(prefix="/users")

@router.get("/me")
def me(): ...

@router.get("/{user_id}")
def read(user_id):
    return load(user_id)

@router.post("/signup")
def register(): ...

spare = APIRouter()

@spare.get("/lost")
def lost(): ...
=== api/main.py
from fastapi import FastAPI
from api import users
app = FastAPI()
app.include_router(users.router, prefix="/v1")
=== tests/test_users.py
from fastapi.testclient import TestClient
from api.main import app
client = TestClient(app)

def test_read():
    client.get("/v1/users/7")

def test_register():
    client.post("/v1/users/signup")
    client.delete("/v1/gone")
"#;

#[test]
fn routes_have_full_paths_and_none_is_dropped() {
    let repo = Repo::new(SHOP);
    expect![[r#"
        4 routes
          GET   /v1/users/me         me api/users.py:6         as me
          POST  /v1/users/signup     register api/users.py:13  as register; 1 client
            from tests/test_users.py:9 test_register  client.post("/v1/users/signup")  syntax ~.85
          GET   /v1/users/{user_id}  read api/users.py:9       as read; 1 client
            from tests/test_users.py:6 test_read  client.get("/v1/users/7")  syntax ~.85
          GET   /{?}/lost            lost api/users.py:18      as lost
        requests without a sure route: 1
        tests/test_users.py
          10 DELETE /v1/gone  client.delete("/v1/gone")
        warning: {?} stands for what could not be worked out, in 1 path
    "#]]
    .assert_eq(&repo.ok(&["routes"]));
    let found = &repo.json(&["routes", "get /v1/users/7"])["results"];
    assert_eq!(column(found, "path"), ["/v1/users/{user_id}"]);
    assert_eq!(
        json!([found[0]["id"], found[0]["file"], found[0]["line"]]),
        json!(["api/users.py::read#function", "api/users.py", 9])
    );
    assert_eq!(column(&repo.json(&["routes", "SIGNUP"])["results"], "method"), ["POST"]);
    assert_eq!(repo.json(&["routes", "DELETE"])["unmatched"][0]["called"], "DELETE /v1/gone");
    check_schema(&repo, "routes", &["routes"]);
}

#[test]
fn the_routes_of_a_test_are_listed_only_on_request() {
    let repo = Repo::new(SHOP);
    let own =
        "from fastapi import FastAPI\napp = FastAPI()\n@app.get('/v1/users/me')\ndef fake(): ...";
    repo.write("tests/test_own.py", own);
    assert!(repo.ok(&["routes"]).contains("left out 1 route that tests declare"));
    assert_eq!(column(&repo.json(&["routes", "--path=tests"])["results"], "name"), ["fake"]);
    assert_eq!(repo.json(&["callers", "GET /v1/users/me"])["target"]["name"], "me");
}

#[test]
fn a_route_is_a_target() {
    let repo = Repo::new(SHOP);
    for (typed, handler) in [
        ("GET /v1/users/7", "read"),
        ("get /v1/users/:id", "read"),
        ("GET /v1/users/me", "me"),
        ("POST http://localhost:8000/v1/users/signup?next=1", "register"),
        ("api/users.py::GET /v1/users/me#endpoint", "me"),
    ] {
        assert_eq!(repo.json(&["callers", typed])["target"]["name"], handler, "{typed}");
    }
    assert_eq!(
        column(&repo.json(&["callers", "GET /v1/users/7"])["results"], "rule"),
        ["framework:fastapi"]
    );
    assert!(repo.ok(&["read", "GET /v1/users/7"]).contains("return load(user_id)"));
    assert!(repo.fails(&["impact", "PUT /v1/users/7"]).contains("no endpoint fits"));
}

#[test]
fn impact_names_the_endpoints_at_any_depth_and_selects_their_tests() {
    let repo = Repo::new(SHOP);
    repo.write("api/store.py", "def connect(): ...\ndef load(user_id): connect()\n");
    let impact = repo.json(&["impact", "connect", "--depth=1"]);
    assert_eq!(column(&impact["endpoints"], "path"), ["/v1/users/{user_id}"]);
    let tests = &repo.json(&["impact", "connect", "--tests"])["results"];
    assert_eq!(json!([tests[0]["name"], tests[0]["evidence"]]), json!(["test_read", "edges"]));
}

#[test]
fn a_change_goes_through_middleware_to_its_clients_but_not_through_a_link() {
    let repo = Repo::new(
        r#"
=== app.py
from flask import Flask, url_for
app = Flask(__name__)
def total(): ...
@app.before_request
def log_in(): ...
@app.get("/cart")
def cart(): return total()
def menu(): return url_for("cart")
@app.get("/about")
def about(): return menu()
=== test_about.py
from app import app
def test_about(): app.test_client().get("/about")
"#,
    );
    let names = |target| column(&repo.json(&["impact", target, "--depth=0"])["results"], "name");
    assert_eq!((names("total"), names("cart")), (vec!["cart".to_owned()], vec!["menu".to_owned()]));
    assert_eq!(names("log_in"), ["test_about"]);
    assert_eq!(repo.json(&["impact", "log_in"])["endpoints_total"], 2);
}

#[test]
fn the_callers_of_a_route_are_not_those_of_another_with_its_handler() {
    let repo = Repo::new(
        r#"
=== app.py
from flask import Flask
app = Flask(__name__)
@app.route("/cart", methods=["GET", "POST"])
def cart(): ...
=== test_cart.py
from app import app
def test_show(): app.test_client().get("/cart")
def test_add(): app.test_client().post("/cart")
"#,
    );
    let names = |target| column(&repo.json(&["callers", target])["results"], "name");
    assert_eq!(names("POST /cart"), ["test_add"]);
    assert_eq!(names("app.py::cart"), ["test_show", "test_add"]);
}

#[test]
fn the_column_of_a_schema_wins_over_that_of_a_migration() {
    let repo = Repo::new(
        "=== prisma/schema.prisma\nmodel Group {\n  notes String\n}
=== prisma/migrations/1/migration.sql\nCREATE TABLE \"Group\" (\"notes\" TEXT);",
    );
    assert_eq!(repo.json(&["refs", "Group.notes"])["target"]["file"], "prisma/schema.prisma");
}

#[test]
fn a_column_is_a_target_by_the_name_of_its_model() {
    let repo = Repo::new(
        "=== config/application.rb\nrequire 'rails/all'\nmodule Shop\n  class Application < Rails::Application\n  end\nend
=== db/migrate/1_create.rb\nclass Create < ActiveRecord::Migration[7.0]\n  def change\n    create_table :stories do |t|\n      t.string :title\n    end\n  end\nend
=== app/models/story.rb\nclass Story < ActiveRecord::Base\n  def heading = title.upcase\nend",
    );
    assert_eq!(column(&repo.json(&["refs", "Story.title"])["results"], "name"), ["Story.heading"]);
}

#[test]
fn a_moved_route_comes_with_the_clients_that_still_ask_for_the_old_one() {
    let repo = Repo::committed(SHOP);
    repo.write(
        "api/users.py",
        repo.read("api/users.py").replace("/signup", "/join").replace("def read", "def show"),
    );
    let changes = repo.json(&["changes"]);
    let route = &changes["routes"][0];
    assert_eq!(
        json!([route["change"], route["path"], route["old"]["path"]]),
        json!(["modified", "/v1/users/join", "/v1/users/signup"])
    );
    assert_eq!(column(&route["remaining_clients"], "name"), ["test_register"]);
    assert_eq!(changes["routes_total"], 1);
    // A request does not name the handler, so the rename breaks nothing.
    assert!(repo.ok(&["changes"]).contains("0 untouched uses"));
    assert!(
        column(&repo.json(&["impact", "--diff"])["results"], "name")
            .contains(&"test_register".to_owned())
    );

    repo.write("tests/test_users.py", repo.read("tests/test_users.py").replace("/signup", "/join"));
    assert_eq!(repo.json(&["changes"])["routes"][0]["remaining_clients_total"], 0);
}

#[test]
fn a_patched_graph_has_the_endpoints_of_a_cold_one() {
    const EDGES: &str =
        "MATCH (e:Endpoint)-[r]-(s:Symbol) RETURN e, label(r), r.line, s.id ORDER BY e.id, s.id";
    let (repo, cold) = (Repo::new(SHOP), Repo::new(SHOP));
    let before = repo.ok(&["cypher", EDGES]);
    for repo in [&repo, &cold] {
        repo.write("api/users.py", format!("\n{}", repo.read("api/users.py").replace("/me", "/7")));
        repo.write("tests/test_users.py", format!("\n\n{}", repo.read("tests/test_users.py")));
    }
    assert_ne!(repo.ok(&["cypher", EDGES]), before);
    assert_eq!(repo.ok(&["cypher", EDGES]), cold.ok(&["cypher", EDGES]));
}

#[test]
fn an_outline_opens_with_the_frameworks_and_the_routes() {
    let outline = Repo::new(SHOP).ok(&["outline"]);
    assert!(
        outline.starts_with("frameworks: fastapi\nroutes: 4, most under /v1/users (3)"),
        "{outline}"
    );
    assert!(outline.contains("read first: api/users.py"), "{outline}");
}

#[test]
fn callees_go_through_an_interface_and_show_an_inherited_method() {
    let repo = Repo::new(
        "=== Shop.java\nimport org.store.Repository;
interface Owners extends Repository {}
interface Mailer { void send(); }
class Smtp implements Mailer { public void send() { connect(); } void connect() {} }
class Shop { Owners owners; Mailer mailer; void add() { owners.save(1); mailer.send(); } }",
    );
    let names = |depth| column(&repo.json(&["callees", "Shop.add", depth])["results"], "name");
    assert_eq!(names("--depth=1"), ["Owners", "Mailer.send"]);
    assert_eq!(names("--depth=0"), ["Owners", "Mailer.send", "Smtp.send", "Smtp.connect"]);
}
