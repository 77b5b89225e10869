use expect_test::expect;

use crate::check::{check_dead, check_dependents, check_routes, check_uses};

#[test]
fn prefixes_mounts_and_factories_give_the_full_paths() {
    let project = r#"
=== shop/config.py
class Settings:
    API: str = "/api/v1"
settings = Settings()
=== shop/routers.py
from fastapi import APIRouter
def make_router(prefix):
    return APIRouter(prefix=prefix)
class AdminRouter(APIRouter):
    def __init__(self): super().__init__(prefix="/admin")
users = make_router("/users")
orders = make_router("/orders")
admin = AdminRouter()
spare = APIRouter()
@users.get("/{user_id}")
def read(user_id): ...
@orders.api_route("/", methods=["PUT", "POST"], name="order")
def save(): ...
@admin.websocket("/feed")
async def feed(socket): ...
@spare.post("/lost")
def lost(): ...
class Cache:
    def get(self, key): ...
cache = Cache()
@cache.get("/decoy")
def decoy(): ...
=== shop/main.py
from fastapi import FastAPI
from shop import routers
from shop.config import settings
def health(): ...
def file(rest): ...
def install(target):
    for router in (routers.users, routers.orders):
        target.include_router(router, prefix=settings.API)
def create_app():
    app = FastAPI()
    inner = FastAPI()
    inner.include_router(routers.admin)
    inner.get("/files/{rest:path}")(file)
    app.add_api_route("/health", health)
    app.mount("/inner", inner)
    install(app)
    return app
"#;
    check_routes(
        project,
        expect![[r#"
        GET /inner/files/{rest} -> shop/main.py::file as file
        GET /health -> shop/main.py::health as health
        GET /api/v1/users/{user_id} -> shop/routers.py::read as read
        POST /api/v1/orders/ -> shop/routers.py::save as order
        PUT /api/v1/orders/ -> shop/routers.py::save as order
        GET /inner/admin/feed -> shop/routers.py::feed as feed
        POST /{?}/lost -> shop/routers.py::lost as lost
    "#]],
    );
}

#[test]
fn dependencies_are_calls_and_middleware_and_give_their_values() {
    let project = r#"
=== requirements.txt
fastapi
=== deps.py
from typing import Annotated
from fastapi import Depends, Security
class Store:
    def save(self): ...
class Paging:
    def __init__(self, page=1): ...
class Role:
    def __call__(self): ...
def connect():
    yield Store()
def user(store=Depends(connect)):
    store.save()
def audit(): ...
def unused(): ...
User = Annotated[str, Security(user)]
=== main.py
from fastapi import APIRouter, Depends, FastAPI
from deps import Paging, Role, User, audit
app = FastAPI()
router = APIRouter(dependencies=[Depends(audit)])
@app.middleware("http")
async def timed(request, call_next): ...
@router.get("/a", dependencies=[Depends(Role())])
def first(who: User, paging: Paging = Depends()): ...
app.include_router(router)
"#;
    check_routes(
        project,
        expect![[r#"
        GET /a -> main.py::first as first behind main.py::timed behind deps.py::audit behind deps.py::Role.__call__ behind deps.py::user behind deps.py::Paging.__init__
    "#]],
    );
    check_uses(
        project,
        expect![[r#"
        deps.py:11 user calls deps.py::connect (framework:fastapi)
        deps.py:12 user calls deps.py::Store.save (inferred_type)
        deps.py:15 User calls deps.py::user (framework:fastapi)
        main.py:4 router calls deps.py::audit (framework:fastapi)
        main.py:5 timed read main.py::app (scope)
        main.py:7 first read main.py::router (scope)
        main.py:7 first calls deps.py::Role.__call__ (framework:fastapi)
        main.py:8 first calls deps.py::user (framework:fastapi)
        main.py:8 first calls deps.py::Paging.__init__ (framework:fastapi)
        main.py:9 <module> read main.py::app (scope)
        main.py:9 <module> read main.py::router (scope)
    "#]],
    );
    check_dependents(
        "Store.save",
        project,
        expect![[r#"
        deps.py:12 user
        deps.py:15 User
        main.py:8 first
    "#]],
    );
    check_dead(
        project,
        expect![[r#"
        deps.py:14 unused
    "#]],
    );
}

#[test]
fn a_test_client_reaches_the_handler_however_it_arrives() {
    let project = r#"
=== requirements.txt
fastapi
httpx
=== shop.py
from fastapi import FastAPI
app = FastAPI()
@app.get("/users/{id}")
def read(id): ...
@app.get("/users/me")
def me(request): return request.url_for("read", id=1)
=== tests/conftest.py
import pytest
from fastapi.testclient import TestClient
from httpx import ASGITransport, AsyncClient
from shop import app
@pytest.fixture
def client():
    with TestClient(app) as opened:
        yield opened
@pytest.fixture
async def users():
    yield AsyncClient(transport=ASGITransport(app=app), base_url="http://shop.example/users")
=== tests/test_shop.py
from fastapi.testclient import TestClient
from shop import app
def test_fixture(client): client.get("/users/%d" % 7)
async def test_base(users): await users.get("/me")
def typed(browser: TestClient): browser.request("GET", "/users/{}".format("me"))
def test_name(client): client.get(app.url_path_for("me"))
def url(path): return "/users" + path
def test_helper(client): client.get(url("/me"))
def test_missing(client): client.post("/nowhere")
def test_decoy(cache): cache.get("/users/me")
"#;
    check_routes(
        project,
        expect![[r#"
        GET /users/{id} -> shop.py::read as read
          from shop.py:6 me
          from tests/test_shop.py:3 test_fixture
        GET /users/me -> shop.py::me as me
          from tests/test_shop.py:4 test_base
          from tests/test_shop.py:5 typed
          from tests/test_shop.py:6 test_name
          from tests/test_shop.py:8 test_helper
        unmatched POST /nowhere from tests/test_shop.py:9 test_missing
    "#]],
    );
}

#[test]
fn pydantic_keywords_and_validators_use_the_fields() {
    let project = r#"
=== requirements.txt
pydantic
=== models.py
from pydantic import BaseModel, field_validator
class User(BaseModel):
    name: str
    email: str
    @field_validator("name")
    def _trim(cls, value): ...
    def model_post_init(self, context): ...
    def _unused(self): ...
class Plain:
    name = ""
def make(data):
    User(name="Ann", other=1)
    Plain(name="decoy")
    user = User.model_validate(data).model_copy(update={"email": ""})
    return user.name
make({})
"#;
    check_uses(
        project,
        expect![[r#"
        models.py:5 User calls models.py::User._trim (framework:pydantic)
        models.py:5 User._trim read models.py::User.name (framework:pydantic)
        models.py:12 make write models.py::User.name (framework:pydantic)
        models.py:14 make write models.py::User.email (framework:pydantic)
        models.py:15 make read models.py::User.name (inferred_type)
        models.py:16 <module> calls models.py::make (scope)
    "#]],
    );
    check_dead(
        project,
        expect![[r#"
        models.py:8 User._unused
    "#]],
    );
}
