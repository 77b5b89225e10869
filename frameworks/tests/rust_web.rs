use expect_test::expect;

use crate::check::{check_routes, check_uses};

#[test]
fn axum_nests_routers_and_a_layer_covers_what_came_before() {
    check_routes(
        r#"
=== Cargo.toml
[package]
name = "shop"
=== src/carts.rs
use axum::{Router, routing::get};
async fn list() {}
async fn create() {}
pub fn router() -> Router {
    Router::new().route("/", get(list).post(create)).route("/:id", get(|| async {}))
}
=== src/main.rs
use axum::{Router, middleware::from_fn, routing::{delete, get}};
mod carts;
const API: &str = "/api";
async fn auth() {}
async fn log() {}
async fn health() {}
fn with_health(app: Router) -> Router { app.route("/health", get(health)) }
fn versioned(inner: Router) -> Router { Router::new().nest("/v1", inner) }
fn app() -> Router {
    let mut api = Router::new().nest("/carts", carts::router());
    api = api.layer(from_fn(auth));
    api = api.route("/files/{*rest}", delete(health));
    with_health(Router::new().nest(API, versioned(api))).layer(from_fn(log))
}
fn decoy(map: Map) { map.route("/decoy", get(health)); }
#[tokio::test]
async fn creates() {
    app().oneshot(Request::builder().uri(format!("{}/v1/carts", API)).method("POST"));
    Router::new().nest("/test", carts::router());
}
"#,
        expect![[r#"
            GET /api/v1/carts -> src/carts.rs::list behind src/main.rs::log behind src/main.rs::auth
            POST /api/v1/carts -> src/carts.rs::create behind src/main.rs::log behind src/main.rs::auth
              from src/main.rs:18 creates
            GET /api/v1/carts/{id} -> src/carts.rs::router.<get /:id> behind src/main.rs::log behind src/main.rs::auth
            GET /health -> src/main.rs::health behind src/main.rs::log
            DELETE /api/v1/files/{rest} -> src/main.rs::health behind src/main.rs::log
        "#]],
    );
}

#[test]
fn actix_mounts_attributes_scopes_and_configurations() {
    check_routes(
        r#"
=== Cargo.toml
[package]
name = "shop"
=== src/main.rs
use actix_web::{App, get, middleware::from_fn, route, test, web};
struct Auth;
async fn log() {}
#[get("/{id}")]
async fn show() {}
#[route("/files/{rest}*", method = "PUT", method = "PATCH")]
async fn store() {}
#[get("/lost")]
async fn lost() {}
#[doc("/decoy")]
async fn list() {}
fn carts(cfg: &mut web::ServiceConfig) {
    cfg.service(web::resource("").route(web::post().to(list))).service((show, store));
}
fn main() {
    App::new()
        .wrap(from_fn(log))
        .service(web::scope("/carts").wrap(Auth).configure(carts))
        .configure(|cfg| { cfg.route("/ping", web::get().to(|| async {})); });
}
#[test]
fn shows() { App::new().service(store); test::TestRequest::put().uri("/files/7"); }
"#,
        expect![[r#"
            GET /carts/{id} -> src/main.rs::show behind src/main.rs::log behind src/main.rs::Auth
            PATCH /carts/files/{rest} -> src/main.rs::store behind src/main.rs::log behind src/main.rs::Auth
            PUT /carts/files/{rest} -> src/main.rs::store behind src/main.rs::log behind src/main.rs::Auth
              from src/main.rs:22 shows
            GET /{?}/lost -> src/main.rs::lost
            POST /carts -> src/main.rs::list behind src/main.rs::log behind src/main.rs::Auth
            GET /ping -> src/main.rs::main.<to /ping> behind src/main.rs::log
        "#]],
    );
}

#[test]
fn values_keep_their_types_through_container_crates() {
    check_uses(
        r#"
=== Cargo.toml
[package]
name = "shop"
[dependencies]
dashmap = "6"
indexmap = "2"
parking_lot = "0.12"
smallvec = "1"
=== src/lib.rs
use {dashmap::DashMap, indexmap::IndexMap, parking_lot::RwLock, smallvec::SmallVec};
struct Cart;
impl Cart { fn total(&self) {} }
struct Order;
impl Order { fn total(&self) {} }
fn small(all: SmallVec<[Cart; 4]>) { all[0].total(); }
fn ordered(all: IndexMap<Order, Cart>) { all.get_index(0).unwrap().1.total(); }
fn inherited(all: IndexMap<Order, Cart>) { all.get(&Order).unwrap().total(); }
fn shared(all: DashMap<Order, Cart>) { for it in all.iter() { it.key().total(); it.total(); } }
fn locked(one: RwLock<Cart>) { one.upgradable_read().total(); }
"#,
        expect![[r#"
            src/lib.rs:6 small calls src/lib.rs::Cart.total (inferred_type)
            src/lib.rs:7 ordered calls src/lib.rs::Cart.total (inferred_type)
            src/lib.rs:8 inherited calls src/lib.rs::Cart.total (inferred_type)
            src/lib.rs:9 shared calls src/lib.rs::Order.total (inferred_type)
            src/lib.rs:9 shared calls src/lib.rs::Cart.total (inferred_type)
            src/lib.rs:10 locked calls src/lib.rs::Cart.total (inferred_type)
        "#]],
    );
}
