use expect_test::expect;

use crate::check::check_routes;

#[test]
fn requests_lead_to_the_services_of_the_checkout() {
    let project = r#"
=== users/main.py
from fastapi import FastAPI
app = FastAPI()
@app.api_route("/v1/users/{id}", methods=["GET", "POST"])
def user(id): ...
=== orders/calls.py
import os, aiohttp, httpx, requests
from urllib.parse import urljoin
from urllib.request import urlopen
USERS = os.getenv("USERS", "http://users:8000")
def plain(id): requests.get("%s/v1/users/%s" % (USERS, id))
def joined(): requests.Session().post(urljoin(USERS + "/v1/", "users/7"))
def standard(id): urlopen("{base}/v1/users/{0}".format(id, base=USERS), data=b"")
class Users:
    def __init__(self): self.http = httpx.Client(base_url=USERS + "/v1")
    def read(self): self.http.get("users/7")
async def awaited():
    async with aiohttp.ClientSession(USERS) as session:
        await session.get("/v1/users/7")
def anyones(base): httpx.get(f"{base}/v1/users/7")
def remote(): requests.get("https://example.com/v1/users/7")
def decoy(table): table.get("/v1/users/7")
"#;
    check_routes(
        project,
        expect![[r#"
        GET /v1/users/{id} -> users/main.py::user as user
          from orders/calls.py:5 plain
          from orders/calls.py:10 Users.read
          from orders/calls.py:13 awaited
          from orders/calls.py:14 anyones, possible
        POST /v1/users/{id} -> users/main.py::user as user
          from orders/calls.py:6 joined
          from orders/calls.py:7 standard
    "#]],
    );
}
