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

#[test]
fn macros_and_attributes_decide_the_default_build() {
    check_calls(
        r#"
=== main.rs
macro_rules! on_windows { ($($item:item)*) => { $(#[cfg(windows)] $item)* } }
on_windows! { mod win; use win::open; }
cfg_if! { if #[cfg(target_os = "macos")] { use win::shut; } else { use nix::shut; } }
mod nix;
use nix::open;
fn run() { open(); shut(); }
=== win.rs
pub fn open() {}
pub fn shut() {}
=== nix.rs
pub fn open() {}
pub fn shut() {}
"#,
        expect![[r#"
            <module> -> main.rs::on_windows (scope)
            run -> nix.rs::open (import)
            run -> win.rs::open (other_build, possible)
            run -> nix.rs::shut (import)
            run -> win.rs::shut (other_build, possible)
        "#]],
    );
}

#[test]
fn a_macro_of_an_enclosing_module_comes_before_a_siblings_namesake() {
    check_calls(
        r#"
=== lib.rs
macro_rules! mark { () => {} }
mod ink;
=== ink/mod.rs
macro_rules! stamp { () => {} }
mod blue;
mod red;
=== ink/blue.rs
macro_rules! mark { () => {} }
macro_rules! stamp { () => {} }
=== ink/red.rs
fn run() {
    mark!();
    stamp!();
}
"#,
        expect![[r#"
            run -> lib.rs::mark (scope)
            run -> ink/mod.rs::stamp (scope)
        "#]],
    );
}

#[test]
fn types_come_from_later_uses_and_from_unwrapping_macros() {
    check_calls(
        r#"
=== main.rs
macro_rules! tri { ($e:expr) => { match $e { Ok(value) => value, Err(e) => return Err(e) } } }
struct Link;
impl Link { fn get(&self) {} fn open() -> Result<Link, ()> { todo!() } }
impl Default for Link { fn default() -> Self { Link } }
fn run(pairs: &[(u8, Link)]) {
    let mut links = Vec::new();
    links.push(Link);
    links[0].get();
    let all: Vec<_> = pairs.iter().map(|pair| &pair.1).collect();
    all[0].get();
    tri!(Link::open()).get();
    let _: Link = Default::default();
}
"#,
        expect![[r#"
            run -> main.rs::Link.get (inferred_type)
            run -> main.rs::Link.get (inferred_type)
            run -> main.rs::tri (scope)
            run -> main.rs::Link.open (static)
            run -> main.rs::Link.get (inferred_type)
            run -> main.rs::Link.default<Default> (inferred_type)
        "#]],
    );
}

#[test]
fn a_pinned_receiver_and_a_trait_out_of_scope() {
    check_calls(
        r#"
=== main.rs
use std::{pin::Pin, task::Waker};
mod wake;
trait Read { fn poll(self: Pin<&mut Self>); }
impl<P> Read for Pin<P> { fn poll(self: Pin<&mut Self>) {} }
struct File;
impl Read for File { fn poll(self: Pin<&mut Self>) {} }
fn run(mut file: File, waker: Waker) { Pin::new(&mut file).poll(); waker.wake(); }
=== wake.rs
trait Wake { fn wake(self); }
impl Wake for std::task::Waker { fn wake(self) { self.wake() } }
"#,
        expect![[r#"
            run -> main.rs::File.poll<Read> (inferred_type)
        "#]],
    );
}
