//! `search`.

mod hub;
mod lines;
mod prose;
mod ranked;
mod rewrite;
#[cfg(unix)]
mod semantic;
mod summaries;

use crate::repo::{Repo, column};

const SHOP: &str = r#"
=== shop/cart.py
from flask import app

class ShoppingCart:
    """Holds what a customer is about to buy."""

    def add_item(self, item):
        self.items.append(item)

    def total(self):
        """Sums the prices of the items. Tax is not in it."""
        return sum(item.price for item in self.items)

@app.get("/checkout")
def checkout(cart):
    charge_card(cart.total(), retries=3)

def charge_card(amount, retries):
    """Takes a payment from the customer's bank."""
    print(amount)
=== shop/socket.go
package shop

// WebSocket keeps a connection open.
type WebSocket struct{}

func parseHTTPHeaders(raw string) { println(raw) }

func subtotal(total, totals int) int { return total + totals }
=== tests/test_cart.py
from shop.cart import ShoppingCart

def total(): ...

def test_add_item():
    ShoppingCart().add_item("total")
"#;

/// The qualified names of the hits, best first.
#[track_caller]
fn found(repo: &Repo, args: &[&str]) -> Vec<String> {
    column(&repo.json(&[&["search"], args].concat())["results"], "qualified_name")
}
