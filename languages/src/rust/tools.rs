//! The language servers and the indexer for Rust.

use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

use kg_model::RepoPath;
use serde_json::json;

use crate::tools::{Indexer, LanguageServer, Setting, Tools, holding};

pub(super) const TOOLS: Tools = Tools {
    servers: &[LanguageServer {
        program: "rust-analyzer",
        install: "rustup component add rust-analyzer rust-src",
        arguments: &[],
        works: |_| true,
        reports_status: true,
        redirect: Some(|command, launch| {
            if env::var_os("CARGO_TARGET_DIR").is_none() {
                command.env("CARGO_TARGET_DIR", launch.folder);
            }
            Ok(())
        }),
        // The graph describes the build with every feature on. Left to itself, this server looks
        // for manifests only one folder deep.
        options: |manifests| {
            let projects: Vec<_> = manifests.iter().filter_map(|path| path.to_str()).collect();
            json!({"linkedProjects": projects, "checkOnSave": false, "cachePriming": {"enable": false},
                   "diagnostics": {"enable": false}, "cargo": {"features": "all"}})
        },
    }],
    project_files: &["Cargo.toml"],
    // These lead on to an implementation of `From`, `FromStr` or `Display`.
    forwarders: &["into", "try_into", "parse", "to_string"],
    finds_installed_copies: false,
    indexer: Some(Indexer {
        program: "rust-analyzer",
        install: "rustup component add rust-analyzer rust-src",
        project: cargo_workspace,
        copy: None,
        configure: rust_analyzer,
    }),
    byte_counting_indexers: &["rust-analyzer"],
    line_separators: &[],
};

/// As Cargo finds it: the nearest workspace that does not exclude the package, else the package.
fn cargo_workspace(root: &Path, folder: &RepoPath) -> Option<RepoPath> {
    let package = holding(&["Cargo.toml"], root, folder).next()?;
    let workspace = holding(&["Cargo.toml"], root, &package).find(|candidate| {
        cargo_exclusions(root, candidate)
            .is_some_and(|excluded| !excluded.iter().any(|folder| package.is_within(folder)))
    });
    Some(workspace.unwrap_or(package))
}

/// `None` unless `folder` is a workspace.
fn cargo_exclusions(root: &Path, folder: &RepoPath) -> Option<Vec<RepoPath>> {
    let text = fs::read_to_string(folder.on_disk(root).join("Cargo.toml")).ok()?;
    let manifest: toml::Table = text.parse().ok()?;
    let listed = manifest.get("workspace")?.get("exclude").and_then(toml::Value::as_array);
    Some(listed.into_iter().flatten().filter_map(|path| folder.join(path.as_str()?)).collect())
}

fn rust_analyzer(command: &mut Command, setting: &Setting<'_>) -> io::Result<()> {
    // The graph describes the build with every feature on.
    let config = json!({"cargo": {"features": "all"}}).to_string();
    command.args(["scip", ".", "--config-path"]).arg(setting.write("config.json", &config)?);
    if env::var_os("CARGO_TARGET_DIR").is_none() {
        command.env("CARGO_TARGET_DIR", setting.scratch.join("target"));
    }
    Ok(())
}
