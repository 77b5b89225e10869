//! Rewrites a copy of a project into one Cargo workspace with every feature on.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use toml::{Table, Value};

/// Published crates name each other by version, so each is patched to the project's copy.
pub fn prepare(root: &Path) -> Result<()> {
    let mut members = Vec::new();
    let mut patches = Table::new();
    for folder in crate_folders(root)? {
        let mut manifest = read_manifest(&folder)?;
        let Some(name) = manifest.get("package").and_then(|it| it.get("name")?.as_str()) else {
            continue;
        };
        let path = Path::new(".").join(folder.strip_prefix(root)?).display().to_string();
        patches
            .insert(name.into(), Table::from_iter([("path".into(), path.clone().into())]).into());
        members.push(path);
        enable_all_features(&mut manifest);
        drop_missing_targets(&mut manifest, &folder);
        if folder != root {
            manifest.remove("workspace");
        }
        fs::write(folder.join("Cargo.toml"), manifest.to_string())?;
    }

    let mut manifest =
        if root.join("Cargo.toml").exists() { read_manifest(root)? } else { Table::new() };
    let workspace = manifest.entry("workspace").or_insert_with(|| Table::new().into());
    let workspace = workspace.as_table_mut().context("`workspace` is not a table")?;
    workspace.insert("members".into(), members.into());
    workspace.insert("resolver".into(), "3".into());
    manifest
        .insert("patch".into(), Table::from_iter([("crates-io".into(), patches.into())]).into());
    Ok(fs::write(root.join("Cargo.toml"), manifest.to_string())?)
}

fn crate_folders(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            found.extend(crate_folders(&entry.path())?);
        } else if entry.file_name() == "Cargo.toml" {
            found.push(folder.to_owned());
        }
    }
    found.sort();
    Ok(found)
}

fn read_manifest(folder: &Path) -> Result<Table> {
    let path = folder.join("Cargo.toml");
    fs::read_to_string(&path)?.parse().with_context(|| format!("reading {}", path.display()))
}

/// `rust-analyzer lsif` has no option for features: it takes the default ones.
fn enable_all_features(manifest: &mut Table) {
    if let Some(Value::Table(features)) = manifest.get_mut("features") {
        let mut all: Vec<Value> =
            features.keys().filter(|it| *it != "default").map(|it| it.as_str().into()).collect();
        if let Some(Value::Array(default)) = features.remove("default") {
            all.extend(default);
        }
        features.insert("default".into(), all.into());
    }
}

fn drop_missing_targets(manifest: &mut Table, folder: &Path) {
    for kind in ["test", "bench", "example"] {
        if let Some(Value::Array(targets)) = manifest.get_mut(kind) {
            targets.retain(|target| {
                target.get("path").and_then(Value::as_str).is_none_or(|it| folder.join(it).exists())
            });
        }
    }
}
