use expect_test::expect;

use crate::check::{check_dead, check_edges};

#[test]
fn gorm_columns_are_uses_of_fields_and_hooks_are_called() {
    check_edges(
        r#"
=== go.mod
module shop
=== store.go
package shop
import "gorm.io/gorm"
type Cart struct {
	gorm.Model
	OwnerID int
	Desc string
	Total int `gorm:"column:sum"`
	Items []Item
}
type Item struct { CartID int `gorm:"index"`; Name string }
func (c *Cart) BeforeCreate(db *gorm.DB) error { return nil }
func (Item) TableName() string { return "lines" }
type filter struct{}
func (filter) Where(text string) {}
func query(db *gorm.DB) {
	var carts []Cart
	q := db.Where("owner_id = ? AND lines.name = 'sum'", 1)
	q = q.Order("sum desc").Preload("Items")
	q.Find(&carts)
	db.Model(&Item{}).Updates(map[string]any{"name": "owner_id"})
	db.Create(&Cart{})
	db.Where("cart_id > 0")
	filter{}.Where("owner_id = 1")
}
"#,
        expect![[r#"
            store.go:17 query read store.go::Cart.OwnerID (framework:gorm)
            store.go:17 query read store.go::Item.Name (framework:gorm)
            store.go:18 query read store.go::Cart.Total (framework:gorm)
            store.go:18 query read store.go::Cart.Items (framework:gorm)
            store.go:20 query write store.go::Item.Name (framework:gorm)
            store.go:21 query calls store.go::Cart.BeforeCreate (framework:gorm)
            store.go:22 query read store.go::Item.CartID (framework:gorm), possible
        "#]],
    );
}

const SERVER: &str = r#"
=== go.mod
module shop
=== carts/carts.go
package carts
import ("encoding/json"; "example.com/jobs")
type Cart struct{}
func (Cart) Total() int { return 0 }
func (Cart) Unused() {}
func (Cart) Len() int { return 0 }
func (Cart) MarshalLogObject() {}
type passed struct{}
func (passed) Perform() {}
type returned struct{}
func (returned) Retry() {}
type stored struct{}
func (stored) Notify() {}
type embedding struct{ jobs.Base }
func (embedding) Stop() {}
func policy() jobs.Policy { return returned{} }
func Spare() {}
func Run() {
	json.Marshal(Cart{}.Total())
	json.Marshal(Cart{})
	jobs.Start(passed{}, policy(), jobs.Options{Listener: stored{}})
	_ = embedding{}
}
=== pkg/client.go
package pkg
func Offered() {}
=== cmd/shop/main.go
package main
import ("net/http"; "shop/carts")
func main() { carts.Run(); http.ListenAndServe("", nil) }
"#;

#[test]
fn in_a_server_only_what_outside_code_may_call_is_kept() {
    check_dead(
        SERVER,
        expect![[r#"
        carts/carts.go:5 Cart.Unused
        carts/carts.go:17 Spare
    "#]],
    );
}

#[test]
fn a_library_with_a_command_keeps_its_exports() {
    check_dead(
        &format!("{SERVER}=== shop.go\npackage shop\nfunc spare() {{}}\n"),
        expect![[r#"
        shop.go:2 spare
    "#]],
    );
}
