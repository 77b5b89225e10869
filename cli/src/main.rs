//! The `kg` binary: commands, the Cypher console and client set-up. It holds no analysis of its own.
#![allow(clippy::print_stdout, clippy::print_stderr, reason = "this is the one crate that prints")]

mod commands;
mod console;
mod globals;
mod hook;
mod logging;
mod output;
mod progress;
mod setup;

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: tikv_jemallocator::Jemalloc = tikv_jemallocator::Jemalloc;

fn main() -> std::process::ExitCode {
    commands::run()
}
