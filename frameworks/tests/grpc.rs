use expect_test::expect;

use crate::check::check_edges;

const PROTO: &str = r#"
=== protos/shop.proto
syntax = "proto3";
package shop;
message Cart {}
service Carts { rpc GetCart(Cart) returns (Cart); }
"#;

#[test]
fn stubs_call_the_rpc_without_generated_code() {
    let clients = r#"
=== a.go
package a
import pb "example.com/gen"
type front struct{ carts pb.CartsClient; other pb.OrdersClient }
func (f front) show() { f.carts.GetCart(nil); f.other.GetCart(nil) }
func direct() { pb.NewCartsClient(nil).GetCart(nil) }
=== b.py
import shop_pb2_grpc
class CartsClient:
    def GetCart(self): ...
def show(channel):
    shop_pb2_grpc.CartsStub(channel).GetCart()
    CartsClient().GetCart()
=== c.js
const shop = require("./loaded");
function show() { new shop.Carts("host", null).getCart({}); }
=== D.java
class D { void show() { CartsGrpc.newBlockingStub(null).withWaitForReady().getCart(null); } }
=== E.cs
class E { void Show(Carts.CartsClient carts) { carts.GetCartAsync(null); } }
=== f.rs
use gen::carts_client::CartsClient;
async fn show() { let mut carts = CartsClient::connect("host").await?; carts.get_cart(()); }
"#;
    check_edges(
        &[PROTO, clients].concat(),
        expect![[r#"
        D.java:1 D.show calls protos/shop.proto::Carts.GetCart (framework:grpc)
        E.cs:1 E.Show calls protos/shop.proto::Carts.GetCart (framework:grpc)
        a.go:4 front.show calls protos/shop.proto::Carts.GetCart (framework:grpc)
        a.go:5 direct calls protos/shop.proto::Carts.GetCart (framework:grpc)
        b.py:5 show calls protos/shop.proto::Carts.GetCart (framework:grpc)
        c.js:2 show calls protos/shop.proto::Carts.GetCart (framework:grpc)
        f.rs:2 show calls protos/shop.proto::Carts.GetCart (framework:grpc)
    "#]],
    );
}

#[test]
fn implementations_override_the_rpc() {
    let servers = r#"
=== a.go
package a
import pb "example.com/gen"
type embedding struct{ pb.UnimplementedCartsServer }
func (embedding) GetCart() {}
type registered struct{}
func (registered) GetCart() {}
type decoy struct{}
func (decoy) GetCart() {}
func start() { pb.RegisterCartsServer(nil, &registered{}) }
=== b.py
import shop_pb2_grpc
class Shop(shop_pb2_grpc.CartsServicer):
    def GetCart(self): ...
=== c.js
function find() {}
server.addService(shop.Carts.service, { getCart: find });
=== D.java
class D extends CartsGrpc.CartsImplBase { public void getCart() {} }
=== E.cs
class E : Carts.CartsBase { public override void GetCart() {} }
=== f.rs
use gen::carts_server::Carts;
struct Shop;
impl Carts for Shop { async fn get_cart(&self) {} }
"#;
    check_edges(
        &[PROTO, servers].concat(),
        expect![[r#"
        D.java:1 D.getCart overrides protos/shop.proto::Carts.GetCart (framework:grpc)
        E.cs:1 E.GetCart overrides protos/shop.proto::Carts.GetCart (framework:grpc)
        a.go:4 embedding.GetCart overrides protos/shop.proto::Carts.GetCart (framework:grpc)
        a.go:6 registered.GetCart overrides protos/shop.proto::Carts.GetCart (framework:grpc)
        b.py:3 Shop.GetCart overrides protos/shop.proto::Carts.GetCart (framework:grpc)
        c.js:1 find overrides protos/shop.proto::Carts.GetCart (framework:grpc)
        f.rs:3 Shop.get_cart overrides protos/shop.proto::Carts.GetCart (framework:grpc)
        protos/shop.proto:1 Carts.GetCart dispatches c.js::find (framework:grpc)
        protos/shop.proto:1 Carts.GetCart dispatches E.cs::E.GetCart (framework:grpc)
        protos/shop.proto:1 Carts.GetCart dispatches D.java::D.getCart (framework:grpc)
        protos/shop.proto:3 Carts.GetCart dispatches b.py::Shop.GetCart (framework:grpc)
        protos/shop.proto:3 Carts.GetCart dispatches f.rs::Shop.get_cart (framework:grpc)
        protos/shop.proto:4 Carts.GetCart dispatches a.go::embedding.GetCart (framework:grpc)
        protos/shop.proto:6 Carts.GetCart dispatches a.go::registered.GetCart (framework:grpc)
    "#]],
    );
}

#[test]
fn copies_are_one_service_and_imports_choose_a_version() {
    let copy = PROTO.replace("protos/", "front/protos/");
    let second = PROTO.replace("protos/", "protos/v2/").replace("shop;", "shop.v2;");
    let users = r#"
=== front/show.py
import shop_pb2_grpc
def show(): shop_pb2_grpc.CartsStub(None).GetCart()
=== next/show.py
from shop.v2 import shop_pb2_grpc
def show(): shop_pb2_grpc.CartsStub(None).GetCart()
"#;
    check_edges(
        &[PROTO, &copy, &second, users].concat(),
        expect![[r#"
        front/protos/shop.proto:4 Carts.GetCart declaration protos/shop.proto::Carts.GetCart (framework:grpc)
        front/show.py:2 show calls front/protos/shop.proto::Carts.GetCart (framework:grpc)
        next/show.py:2 show calls protos/v2/shop.proto::Carts.GetCart (framework:grpc)
    "#]],
    );
}
