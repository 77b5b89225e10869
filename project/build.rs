//! Hashes the sources that shape a snapshot, so that no version number is raised by hand.

use std::path::PathBuf;
use std::{fs, io};

use xxhash_rust::xxh3::Xxh3;

fn main() -> io::Result<()> {
    println!("cargo::rustc-env=KG_MODEL_VERSION={}", hash(&["../model/src"])?);
    let pipeline = hash(&["../ingest/src", "../graph/src", "src"])?;
    println!("cargo::rustc-env=KG_PIPELINE_VERSION={pipeline}");
    Ok(())
}

fn hash(folders: &[&str]) -> io::Result<String> {
    for folder in folders {
        println!("cargo::rerun-if-changed={folder}");
    }
    let mut pending: Vec<_> = folders.iter().map(PathBuf::from).collect();
    let mut hasher = Xxh3::new();
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            for entry in fs::read_dir(path)? {
                pending.push(entry?.path());
            }
            pending.sort();
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            hasher.update(&fs::read(path)?);
        }
    }
    Ok(format!("{:016x}", hasher.digest()))
}
