//! Feeds any bytes to what kg parses by hand.
//!
//! Each module has `seeds`, which are sound inputs, and `check`, which panics where kg breaks a
//! promise and says whether the input was accepted.
#![allow(clippy::unwrap_used, reason = "a panic is how a fuzz target reports")]

pub mod cache;
mod checkout;
pub mod coverage;
pub mod cypher;
pub mod extract;
pub mod scip;
pub mod target;

use std::path::PathBuf;
use std::{env, fs};

/// Puts `seeds` into the corpus, which is the first folder that libFuzzer was given.
pub fn sow(seeds: Vec<Vec<u8>>) {
    let Some(corpus) = env::args_os().skip(1).map(PathBuf::from).find(|it| it.is_dir()) else {
        return;
    };
    for (number, seed) in seeds.into_iter().enumerate() {
        fs::write(corpus.join(format!("seed-{number}")), seed).unwrap();
    }
}
