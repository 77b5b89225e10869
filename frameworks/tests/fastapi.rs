use expect_test::expect;

use crate::check::{check_dead, check_dependents, check_edges, check_routes, check_uses};

const SHOP: &str = r#"
=== shop/config.py
class Settings:
    API: str = "/api/v1"
settings = Settings()
=== shop/users.py
from fastapi import APIRouter
router = APIRouter(prefix="/users")
@router.get("/{user_id}")
def read(user_id): ...
@router.get("/me")
def me(): ...
spare = APIRouter()
@spare.post("/lost")
def lost(): ...
def _unused(): ...
=== shop/main.py
from fastapi import FastAPI
from shop import users
from shop.config import settings
app = FastAPI()
app.include_router(users.router, prefix=settings.API)
=== tests/test_users.py
from fastapi.testclient import TestClient
from shop.config import settings
from shop.main import app
client = TestClient(app)
def test_read(id):
    client.get(f"{settings.API}/users/{id}")
def test_me():
    client.get(settings.API + "/users/me?full=1")
    client.post("/nowhere")
"#;

#[test]
fn prefixes_are_composed_and_a_test_client_reaches_the_handler() {
    check_routes(
        SHOP,
        expect![[r#"
        GET /api/v1/users/{user_id} -> shop/users.py::read
          from tests/test_users.py:6 test_read
        GET /api/v1/users/me -> shop/users.py::me
          from tests/test_users.py:8 test_me
        POST /{?}/lost -> shop/users.py::lost
        unmatched POST /nowhere from tests/test_users.py:9 test_me
    "#]],
    );
    check_edges(
        SHOP,
        expect![[r#"
        tests/test_users.py:6 test_read calls shop/users.py::read (framework:fastapi)
        tests/test_users.py:8 test_me calls shop/users.py::me (framework:fastapi)
    "#]],
    );
    check_uses(
        SHOP,
        expect![[r#"
        shop/main.py:5 <module> read shop/main.py::app (scope)
        shop/main.py:5 <module> read shop/users.py::router (import)
        shop/main.py:5 <module> read shop/config.py::settings (import)
        shop/main.py:5 <module> read shop/config.py::Settings.API (inferred_type)
        shop/users.py:3 read read shop/users.py::router (scope)
        shop/users.py:5 me read shop/users.py::router (scope)
        shop/users.py:8 lost read shop/users.py::spare (scope)
        tests/test_users.py:4 client read shop/main.py::app (import)
        tests/test_users.py:6 test_read read tests/test_users.py::client (scope)
        tests/test_users.py:6 test_read calls shop/users.py::read (framework:fastapi)
        tests/test_users.py:6 test_read read shop/config.py::settings (import)
        tests/test_users.py:6 test_read read shop/config.py::Settings.API (inferred_type)
        tests/test_users.py:8 test_me read tests/test_users.py::client (scope)
        tests/test_users.py:8 test_me calls shop/users.py::me (framework:fastapi)
        tests/test_users.py:8 test_me read shop/config.py::settings (import)
        tests/test_users.py:8 test_me read shop/config.py::Settings.API (inferred_type)
        tests/test_users.py:9 test_me read tests/test_users.py::client (scope)
    "#]],
    );
    check_dead(
        SHOP,
        expect![[r#"
        shop/users.py:10 _unused
    "#]],
    );
    check_dependents(
        "me",
        SHOP,
        expect![[r#"
        tests/test_users.py:8 test_me
    "#]],
    );
}
