use expect_test::expect;

use crate::check::check_routes;

#[test]
fn blueprints_nest_and_their_hooks_are_middleware() {
    let project = r#"
=== shop/views.py
from flask import Blueprint, url_for
api = Blueprint("api", __name__, url_prefix="/replaced")
users = Blueprint("users", __name__, url_prefix="/users")
api.register_blueprint(users)
def checked(view): return view
def too_late(view): return view
@users.before_request
def load(): ...
@too_late
@users.route("/<int:id>", methods=["GET", "PUT"])
@checked
def show(id): ...
@api.post("/edit")
def edit(): return url_for("api.users.show", id=1), url_for("static"), url_for("api.gone"), url_for(".edit")
=== shop/__init__.py
from flask import Flask
def create_app():
    app = Flask(__name__)
    from shop.views import api
    app.register_blueprint(api, url_prefix="/api")
    return app
=== tests/conftest.py
import pytest
from shop import create_app
@pytest.fixture
def app(): return create_app()
@pytest.fixture
def client(app): return app.test_client()
=== plugin/conftest.py
import pytest, shop
@pytest.fixture
def app(): yield shop.create_app()
=== plugin/test_edit.py
def test_edit(client): client.post("/api/edit")
=== tests/test_users.py
def log_in(client): client.post("/api/edit")
def test_show(client):
    log_in(client)
    client.open("/api/users/7", method="PUT")
"#;
    check_routes(
        project,
        expect![[r#"
            GET /api/users/{id} -> shop/views.py::show as api.users.show behind shop/views.py::load behind shop/views.py::checked
              from shop/views.py:14 edit
            PUT /api/users/{id} -> shop/views.py::show as api.users.show behind shop/views.py::load behind shop/views.py::checked
              from shop/views.py:14 edit
              from tests/test_users.py:4 test_show
            POST /api/edit -> shop/views.py::edit as api.edit
              from plugin/test_edit.py:1 test_edit
              from shop/views.py:14 edit
              from tests/test_users.py:1 log_in
            unmatched ANY api.gone from shop/views.py:14 edit
        "#]],
    );
}

#[test]
fn rules_views_and_resources_have_their_methods_as_handlers() {
    let project = r#"
=== requirements.txt
flask
flask-restx
=== shop.py
from flask import Blueprint, Flask
from flask.views import MethodView
from flask_restx import Api, Namespace, Resource
app = Flask(__name__)
def checked(view): return view
def about(): ...
class Cart(MethodView):
    def get(self): ...
    def post(self): ...
app.add_url_rule("/about", view_func=checked(about))
app.add_url_rule("/cart", view_func=Cart.as_view("cart"))
def register(router, paths, view, **options):
    for path in paths:
        router.add_url_rule(path, view_func=view, **options)
register(app, ["/basket", "/bag"], Cart.as_view("basket"), methods=["POST"])
v1 = Blueprint("v1", __name__, url_prefix="/v1")
api = Api(v1)
tags = Namespace("tags")
@tags.route("/<id>")
class TagItem(Resource):
    def delete(self, id): ...
class Ping(Resource):
    def get(self): ...
api.add_namespace(tags)
api.add_resource(Ping, "/ping")
app.register_blueprint(v1)
"#;
    check_routes(
        project,
        expect![[r#"
        GET /about -> shop.py::about as about behind shop.py::checked
        GET /cart -> shop.py::Cart.get as cart
        POST /cart -> shop.py::Cart.post as cart
        POST /bag -> shop.py::Cart.post as basket
        POST /basket -> shop.py::Cart.post as basket
        DELETE /v1/tags/{id} -> shop.py::TagItem.delete as v1.tags_tag_item
        GET /v1/ping -> shop.py::Ping.get as v1.ping
    "#]],
    );
}
