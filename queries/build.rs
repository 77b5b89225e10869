//! Lists the `.cypher` files under `src`, so that a question needs only to put one in its folder.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=src");
    let mut queries = Vec::new();
    find(Path::new("src"), &mut queries)?;
    queries.sort();
    let (mut code, mut constants) = (String::new(), Vec::new());
    for (name, path) in &queries {
        let constant = name.to_uppercase();
        let text = fs::read_to_string(path)?;
        write!(code, "pub(crate) const {constant}: ShippedQuery = ")?;
        writeln!(code, "ShippedQuery {{ name: {name:?}, text: {text:?} }};")?;
        constants.push(constant);
    }
    writeln!(
        code,
        "/// Sorted by name.\npub const SHIPPED: &[ShippedQuery] = &[{}];",
        constants.join(", ")
    )?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("shipped.rs"), code)?)
}

fn find(folder: &Path, queries: &mut Vec<(String, PathBuf)>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        match name.strip_suffix(".cypher") {
            Some(stem) => queries.push((stem.to_owned(), path)),
            None if path.is_dir() => find(&path, queries)?,
            None => {}
        }
    }
    Ok(())
}
