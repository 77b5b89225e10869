//! Finds sites with `syn`, and takes their targets from rust-analyzer's LSIF index.

mod answers;
mod cfg;
mod index;
mod sites;
mod workspace;

use std::io::Write;
use std::path::Path;

use anyhow::{Result, bail};

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["prepare", root] => workspace::prepare(&Path::new(root).canonicalize()?),
        ["answer", root, lsif] => {
            let text = answers::render(&Path::new(root).canonicalize()?, Path::new(lsif))?;
            Ok(std::io::stdout().write_all(text.as_bytes())?)
        }
        _ => bail!("usage: rust-oracle prepare ROOT | rust-oracle answer ROOT INDEX.lsif"),
    }
}
