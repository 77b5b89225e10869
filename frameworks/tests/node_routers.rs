use expect_test::expect;

use crate::check::{check_dead, check_dependents, check_routes};

#[test]
fn express_composes_routers_and_keeps_the_order_of_middleware() {
    check_routes(
        r#"
=== app.js
const express = require('express');
const app = express();
function log(req, res, next) {}
function admin(req, res, next) {}
app.get('/early', (req, res) => {});
app.use(log);
app.use('/admin', admin, require('./users'));
[{ path: '/shop', router: require('./shop')() }].forEach((it) => app.use(it.path, it.router));
require('./pages')(app);
app.use((error, req, res, next) => {});
app.get('env');
new Map().get('/decoy', log);
module.exports = app;
=== users.js
const router = require('express').Router();
const actions = require('./actions');
router.route('/:id').get(actions.read).put([actions.allow('edit')], actions.write);
router.get('/', actions.catching(async (req, res) => {}));
router.delete('/:id', actions.remove);
module.exports = router;
=== actions.js
const catching = (run) => (req, res, next) => run(req, res).catch(next);
exports.catching = catching;
exports.allow = (right) => (req, res, next) => {};
exports.read = function (req, res) {};
exports.write = function (req, res) {};
exports.remove = catching(async (req, res) => {});
=== shop.js
const { Router } = require('express');
module.exports = function () {
  const router = Router();
  router.post(['/cart', '/basket'], function (req, res) {});
  return router;
};
=== pages.js
module.exports = (app) => {
  app.get('/about', (req, res) => {});
};
=== lost.js
require('express').Router().get('/lost', (req, res) => {});
=== test/app.test.js
const request = require('supertest');
const app = require('../app');
it('writes', () => request(app).put('/admin/7'));
"#,
        expect![[r#"
            GET /early -> app.js::<GET /early>
            GET /{?}/lost -> lost.js::<GET /lost>
            GET /about -> pages.js::default.<GET /about> behind app.js::log
            POST /shop/basket -> shop.js::default.<POST> behind app.js::log
            POST /shop/cart -> shop.js::default.<POST> behind app.js::log
            GET /admin/{id} -> actions.js::exports.read behind app.js::log behind app.js::admin
            PUT /admin/{id} -> actions.js::exports.write behind app.js::log behind app.js::admin behind actions.js::exports.allow
              from test/app.test.js:3 <it writes>
            GET /admin -> users.js::<GET /> behind app.js::log behind app.js::admin
            DELETE /admin/{id} -> actions.js::<remove> behind app.js::log behind app.js::admin
        "#]],
    );
}

#[test]
fn express_mounts_the_router_of_each_class_that_implements_an_interface() {
    check_routes(
        r#"
=== app.ts
import express, { Application, Router } from 'express';
export interface Part { router: Router }
export class App {
  app: Application;
  constructor(parts: Part[]) {
    this.app = express();
    parts.forEach((part) => this.app.use(process.env.BASE || '/api', part.router));
    this.app.listen(80);
  }
}
=== users.ts
import { Router } from 'express';
import { Part } from './app';
export class Users implements Part {
  path = '/users';
  router = Router();
  constructor() { this.router.get(`${this.path}/:id`, this.read.bind(this)); }
  read() {}
}
"#,
        expect![[r#"
            GET /api/users/{id} -> users.ts::Users.read
        "#]],
    );
}

#[test]
fn each_inline_handler_has_its_own_dependencies() {
    check_dependents(
        "load",
        r#"
=== app.js
import express from 'express';
function load() {}
const app = express();
app.get('/a', (req, res) => load());
app.get('/b', (req, res) => {});
"#,
        expect![[r#"
            app.js:4 <GET /a>
            app.js:4 <module>
        "#]],
    );
}

#[test]
fn fastify_composes_plugins_and_loaded_folders() {
    check_routes(
        r#"
=== app.js
import Fastify from 'fastify';
import fp from 'fastify-plugin';
import autoload from '@fastify/autoload';
import { join } from 'node:path';
function check(request) {}
export const app = Fastify();
app.register(async (child) => {
  child.addHook('onRequest', check);
  child.route({ method: ['GET', 'PUT'], url: '/:id', handler(request) {} });
}, { prefix: '/users' });
app.register(fp(async (child) => child.get('/shared', (request) => {})), { prefix: '/ignored' });
app.register(import('./lazy.js'), { prefix: '/lazy' });
app.register(autoload, { dir: join(__dirname, 'routes'), autoHooks: true, options: { prefix: '/api' } });
app.post('/login', { preHandler: [check] }, async (request) => {});
=== lazy.js
export default async function (scope) { scope.get('/', (request) => {}); }
=== routes/shop/cart.js
export default async function (scope) { scope.get('/cart', (request) => {}); }
=== routes/shop/autohooks.js
export default async function (scope) { scope.addHook('preHandler', async (request) => {}); }
=== routes/old.js
export const autoPrefix = '/legacy';
export default async function (scope) { scope.get('/', (request) => {}); }
=== app.test.js
import { app } from './app.js';
app.inject({ method: 'PUT', url: '/users/7' });
container.inject('/login');
"#,
        expect![[r#"
            GET /users/{id} -> app.js::handler behind app.js::check
            PUT /users/{id} -> app.js::handler behind app.js::check
              from app.test.js:2 <module>
            GET /shared -> app.js::<GET /shared>
            POST /login -> app.js::<POST /login> behind app.js::check
            GET /lazy -> lazy.js::default.<GET />
            GET /api/legacy -> routes/old.js::default.<GET />
            GET /api/shop/cart -> routes/shop/cart.js::default.<GET /cart> behind routes/shop/autohooks.js::default.<addHook preHandler>
        "#]],
    );
}

#[test]
fn hono_composes_base_paths_chains_and_routers_of_one_factory() {
    check_routes(
        r#"
=== make.ts
import { Hono } from 'hono';
export const createRouter = () => new Hono();
=== app.ts
import { Hono } from 'hono';
import { createRoute } from '@hono/zod-openapi';
import { createRouter } from './make';
function check(c, next) {}
function show(c) {}
export const books = createRouter().get('/:id{[0-9]+}', show).put((c) => {});
const authors = createRouter().openapi(createRoute({ method: 'get', path: '/{name}' }), show);
export const app = new Hono().basePath('/api');
app.use('/books/*', check);
app.route('/books', books).route('/authors', authors);
app.on(['PUT', 'DELETE'], '/cache', show);
app.get('/user', (c) => c.get('user'));
=== app.test.ts
import { app, books } from './app';
app.request('/api/user');
let id = '';
id = made();
books.request(`/${id}`, { method: 'PUT' });
"#,
        expect![[r#"
            GET /api/books/{id} -> app.ts::show behind app.ts::check
            PUT /api/books/{id} -> app.ts::books.<PUT /:id{[0-9]+}> behind app.ts::check
              from app.test.ts:5 <module>
            GET /api/authors/{name} -> app.ts::show
            DELETE /api/cache -> app.ts::show
            PUT /api/cache -> app.ts::show
            GET /api/user -> app.ts::<GET /user>
              from app.test.ts:2 <module>
        "#]],
    );
}

#[test]
fn an_unpublished_package_that_starts_a_server_is_an_application() {
    check_dead(
        r#"
=== shop/package.json
{ "main": "index.js", "dependencies": { "express": "5" } }
=== shop/src/server.js
import express from 'express';
import { list } from './cart.js';
export const app = express();
app.get('/cart', list);
app.listen(3000);
=== shop/src/cart.js
export function list(req, res) {}
export function unusedInShop() {}
=== shop/src/old.js
export function neverImported() {}
=== shop/src/worker.js
export default function work() {}
=== shop/src/migrations/first.js
export function up() {}
=== edge/package.json
{ "private": true, "dependencies": { "hono": "4" } }
=== edge/src/index.ts
import { Hono } from 'hono';
import { ping } from './ping';
const app = new Hono();
app.get('/ping', ping);
export default app;
=== edge/src/ping.ts
export function ping(c) {}
export function unusedOnEdge() {}
=== jobs/package.json
{ "private": true, "dependencies": { "fastify": "5" } }
=== jobs/src/main.js
import Fastify from 'fastify';
import { readdirSync } from 'node:fs';
import autoload from '@fastify/autoload';
import { run } from './run.js';
const app = Fastify();
app.register(autoload, { dir: path.join(import.meta.dirname, 'plugins') });
function listen() { app.listen({ port: 1 }); }
function start() { readdirSync('.').forEach(run); process.once('ready', listen); }
start();
=== jobs/src/plugins/cache.js
export default async function cache(fastify) {}
export const autoConfig = {};
export function unusedInPlugin() {}
=== jobs/src/plugins/cors.js
import cors from '@fastify/cors';
export const autoConfig = {};
export { cors as default };
=== jobs/src/run.js
export function run() {}
export function unusedInJobs() {}
=== jobs/src/listed.js
export function foundByListing() {}
=== library/package.json
{ "name": "library", "main": "lib/index.js", "dependencies": { "express": "5" } }
=== library/lib/index.js
export * from './tools.js';
=== library/lib/tools.js
export function used() {}
export function offered() {}
=== library/lib/preview.js
import express from 'express';
import { used } from './tools.js';
express().use(used).listen(3000);
"#,
        expect![[r#"
            edge/src/ping.ts:2 unusedOnEdge
            jobs/src/plugins/cache.js:3 unusedInPlugin
            jobs/src/run.js:2 unusedInJobs
            shop/src/cart.js:2 unusedInShop
            shop/src/old.js:1 neverImported
        "#]],
    );
}
