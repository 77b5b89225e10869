//! Rust.

use expect_test::expect;

use crate::check::{check_calls, check_edges};

#[test]
fn paths_follow_the_module_tree() {
    check_calls(
        r#"
=== Cargo.toml
[package]
name = "my-shop"
=== src/lib.rs
#[path = "elsewhere.rs"]
mod tax;
pub mod cart;
pub use tax::rate as vat;
fn total() {}
=== src/elsewhere.rs
pub fn rate() { super::total() }
=== src/cart.rs
mod line;
pub fn total() { crate::vat(); self::line::sum(); std::mem::drop(1) }
=== src/cart/line.rs
use super::*;
pub fn sum() { total() }
=== tests/it.rs
fn check() { assert_eq!(my_shop::vat(), vec![my_shop::cart::total(); 2]); }
"#,
        expect![[r#"
            total -> src/elsewhere.rs::rate (import)
            total -> src/cart/line.rs::sum (import)
            sum -> src/cart.rs::total (import)
            rate -> src/lib.rs::total (import)
            check -> src/elsewhere.rs::rate (import)
            check -> src/cart.rs::total (import)
        "#]],
    );
}

#[test]
fn types_flow_through_wrappers_patterns_and_closures() {
    check_calls(
        r#"
=== main.rs
use std::{collections::HashMap, sync::{Arc, Mutex}};
struct Link;
impl Link { fn new() -> Self { Link } fn get(&self) {} fn open() -> Result<Self, ()> { todo!() } }
struct Decoy;
impl Decoy { fn get(&self) {} }
enum Slot { Full(Link), Named { link: Box<Link> } }
fn run(pool: Arc<Mutex<HashMap<u8, Link>>>, slot: Slot, all: &[Link]) -> Option<()> {
    pool.lock().unwrap().get(&1)?.get();
    all.iter().enumerate().for_each(|(_, link)| link.get());
    match slot { Slot::Full(link) => link.get(), Slot::Named { link } => link.get() }
    if let Ok(link) = Link::open() { Arc::new(link).get() }
    None
}
"#,
        expect![[r#"
            run -> main.rs::Link.get (inferred_type)
            run -> main.rs::Link.get (inferred_type)
            run -> main.rs::Link.get (inferred_type)
            run -> main.rs::Link.get (inferred_type)
            run -> main.rs::Link.open (static)
            run -> main.rs::Link.get (inferred_type)
        "#]],
    );
}

#[test]
fn a_bound_calls_the_trait_and_a_concrete_type_its_impl() {
    check_calls(
        r#"
=== main.rs
trait Valve { fn shut(&self); fn reset(&self) { self.shut() } }
struct Gate;
impl Valve for Gate { fn shut(&self) {} }
impl From<u8> for Gate { fn from(_: u8) -> Self { Gate } }
impl From<&str> for Gate { fn from(_: &str) -> Self { Gate } }
fn run<V>(gate: Gate, any: V, boxed: Box<dyn Valve>) where V: Valve {
    gate.shut(); gate.reset(); any.shut(); boxed.shut(); Gate::from("a");
}
"#,
        expect![[r#"
            Valve.reset -> main.rs::Valve.shut (self)
            run -> main.rs::Gate.shut<Valve> (declared_type)
            run -> main.rs::Valve.reset (declared_type)
            run -> main.rs::Valve.shut (declared_type)
            run -> main.rs::Valve.shut (declared_type)
            run -> main.rs::Gate.from<From<&str>> (static)
        "#]],
    );
}

#[test]
fn impls_and_imports() {
    check_edges(
        &["IMPLEMENTS", "OVERRIDES", "IMPORTS"],
        r#"
=== main.rs
mod valve;
use serde::Serialize;
struct Gate;
impl valve::Valve for Gate { fn shut(&self) {} }
=== valve.rs
use crate::Gate;
pub trait Valve { fn shut(&self); }
"#,
        expect![[r#"
            main.rs::Gate IMPLEMENTS valve.rs::Valve
            main.rs::Gate.shut<valve::Valve> OVERRIDES valve.rs::Valve.shut
            main.rs IMPORTS valve.rs
            main.rs IMPORTS package serde
            valve.rs IMPORTS main.rs
        "#]],
    );
}
