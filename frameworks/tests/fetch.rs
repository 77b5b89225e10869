//! Requests from JavaScript.

use expect_test::{Expect, expect};

use crate::check::check_routes;

const SERVER: &str = r#"
=== server/main.py
from fastapi import FastAPI
app = FastAPI()
@app.get("/api/users")
def users(): ...
@app.post("/api/users")
def create(): ...
@app.delete("/api/users/{id}")
def remove(id): ..."#;

#[track_caller]
fn check(clients: &str, expected: Expect) {
    check_routes(&format!("{SERVER}{clients}"), expected);
}

#[test]
fn clients_give_the_method_and_the_base() {
    check(
        r#"
=== web/calls.ts
import axios from "axios";
import ky from "ky";
import { HttpClient } from "@angular/common/http";
const api = axios.create({ baseURL: "/api" });
const withQuery = (all) => fetch("/api/users" + (all ? "?all=1" : ""));
const withOptions = (id) => fetch(`${process.env.API}/users/${id}`, { method: "DELETE" });
const withInstance = () => api.post("users", {});
const withConfig = () => axios({ url: "/api/users", method: "post" });
const withPrefix = () => ky.create({ prefixUrl: "/api" }).get("users");
const withJquery = () => $.ajax({ url: "/api/users", type: "POST" });
const withXhr = (xhr) => xhr.open("GET", "/api/users");
const missing = () => fetch("/api/teams");
const remote = () => fetch("https://example.com/api/users");
const noClient = (cache) => cache.get("/api/users");
const noRequest = (api) => api.get("/api/users", () => {});
function reassigned(user) { let id = ""; id = user.id; fetch("/api/users/" + id, { method: "DELETE" }); }
class Users {
  constructor(private readonly backend: HttpClient) {}
  list() { return this.backend.get<string[]>("/api/users"); }
}
"#,
        expect![[r#"
            GET /api/users -> server/main.py::users as users
              from web/calls.ts:5 withQuery
              from web/calls.ts:9 withPrefix
              from web/calls.ts:11 withXhr
              from web/calls.ts:19 Users.list
            POST /api/users -> server/main.py::create as create
              from web/calls.ts:7 withInstance
              from web/calls.ts:8 withConfig
              from web/calls.ts:10 withJquery
            DELETE /api/users/{id} -> server/main.py::remove as remove
              from web/calls.ts:6 withOptions
              from web/calls.ts:16 reassigned
            unmatched GET /api/teams from web/calls.ts:12 missing
        "#]],
    );
}

#[test]
fn a_wrapper_makes_its_request_at_the_caller() {
    check(
        r#"
=== web/send.js
export function send({ method, path }) { return fetch(`/api/${path}`, { method }); }
export default function call(url, options) { return fetch("/api" + url, { method: "GET", ...options }); }
=== web/verbs.js
import { send } from "./send";
export const post = (path) => send({ method: "POST", path });
=== web/page.js
import ask from "./send";
import * as verbs from "./verbs";
const address = (path) => `/api/${path}`;
function create() { verbs.post("users"); }
function list() { ask("/users"); }
function remove(id) { ask(`/users/${id}`, { method: "DELETE" }); }
function built() { fetch(address("users")); }
function removeFirst() { remove(1); }
=== web/hook.js
import { useCallback } from "react";
function complete(url) {
  if (url.startsWith("http")) return url;
  return `/api${url}`;
}
const useApi = () => ({ put: useCallback((url) => fetch(complete(url), { method: "POST" }), []) });
function Form() {
  const { put } = useApi();
  put("/users");
}
"#,
        expect![[r#"
            GET /api/users -> server/main.py::users as users
              from web/page.js:5 list
              from web/page.js:7 built
            POST /api/users -> server/main.py::create as create
              from web/hook.js:9 Form
              from web/page.js:4 create
            DELETE /api/users/{id} -> server/main.py::remove as remove
              from web/page.js:6 remove
        "#]],
    );
}

#[test]
fn generated_clients_are_read() {
    check(
        r#"
=== web/sdk.ts
import createClient from "openapi-fetch";
const typed = createClient();
const heyApi = (options) => (options.client ?? client).delete({ url: "/api/users/{id}", ...options });
const orval = () => customInstance({ url: `/users`, method: "POST" });
const openapiFetch = () => typed.GET("/users");
function openapiGenerator(id, options) {
  const localVarPath = `/users/{id}`.replace(`{${"id"}}`, id);
  const localVarUrlObj = new URL(localVarPath, "https://example.com");
  const localVarRequestOptions = { method: "DELETE", ...options };
}
const noRequest = (app) => app.route({ method: "GET", url: "/api/users" });
=== web/users.spec.ts
import { test } from "@playwright/test";
test("lists", async ({ page, request }) => {
  await request.post("/api/users");
  await page.goto("/api/users");
  await page.goto("/settings");
  cy.request("DELETE", "/api/users/7");
});
"#,
        expect![[r#"
            GET /api/users -> server/main.py::users as users
              from web/sdk.ts:5 openapiFetch
              from web/users.spec.ts:4 <test lists>
            POST /api/users -> server/main.py::create as create
              from web/sdk.ts:4 orval
              from web/users.spec.ts:3 <test lists>
            DELETE /api/users/{id} -> server/main.py::remove as remove
              from web/sdk.ts:3 heyApi
              from web/sdk.ts:8 openapiGenerator
              from web/users.spec.ts:6 <test lists>
        "#]],
    );
}
