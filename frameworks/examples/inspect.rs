//! Prints what the frameworks make of a real application, without building the graph engine.
//!
//! `cargo run -p kg-frameworks --example inspect -- FOLDER routes edges all-edges dead dependents:NAME`

#[path = "../tests/application.rs"]
mod application;

use std::io::{self, Write};
use std::path::Path;

use self::application::Application;

fn main() -> io::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let folder = arguments.next().ok_or_else(|| io::Error::other("name a folder"))?;
    let (application, mut out) = (Application::at(Path::new(&folder)), io::stdout().lock());
    for list in arguments {
        let lines = match list.split_once(':').unwrap_or((&list, "")) {
            ("routes", _) => application.routes(),
            ("edges", _) => application.edges(|it| it.evidence.rule.is_framework()),
            ("all-edges", _) => application.edges(|_| true),
            ("dead", _) => application.dead(),
            ("dependents", name) => application.dependents(name),
            _ => return Err(io::Error::other(format!("there is no list called {list}"))),
        };
        writeln!(out, "== {list}: {}", lines.len())?;
        lines.iter().try_for_each(|line| writeln!(out, "{line}"))?;
    }
    Ok(())
}
