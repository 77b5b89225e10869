//! The language servers and the indexer for JavaScript and TypeScript.

use std::io;
use std::path::Path;
use std::process::Command;

use kg_model::RepoPath;
use serde_json::{Value, json};

use crate::tools::{Indexer, LanguageServer, Setting, Tools, group, holding};

pub(super) const TOOLS: Tools = Tools {
    servers: &[
        LanguageServer {
            program: "typescript-language-server",
            install: "npm install -g typescript@5 typescript-language-server",
            works: |program| has_tsserver(program) != Some(false),
            // While the project loads, the syntax server would answer from one file alone.
            options: |_| {
                json!({"tsserver": {"useSyntaxServer": "never"},
                   "disableAutomaticTypingAcquisition": true})
            },
            arguments: &["--stdio"],
            reports_status: false,
            redirect: None,
        },
        LanguageServer {
            program: "tsc",
            install: "npm install -g typescript",
            arguments: &["--lsp", "--stdio"],
            works: |program| has_tsserver(program) == Some(false),
            reports_status: false,
            redirect: None,
            options: |_| Value::Null,
        },
    ],
    project_files: &["tsconfig.json", "jsconfig.json", "package.json"],
    forwarders: &[],
    finds_installed_copies: false,
    indexer: Some(Indexer {
        program: "scip-typescript",
        install: "npm install -g @sourcegraph/scip-typescript",
        // One run takes every configuration, and parses the files that they share once.
        project: |_, _| Some(RepoPath::default()),
        copy: None,
        configure: scip_typescript,
    }),
    byte_counting_indexers: &[],
    line_separators: &['\u{2028}', '\u{2029}'],
};

const SCRIPT: &[&str] = &["tsconfig.json", "jsconfig.json"];

/// The nearest configuration file.
fn script_config(root: &Path, folder: &RepoPath) -> Option<RepoPath> {
    let folder = holding(SCRIPT, root, folder).next()?;
    SCRIPT.iter().filter_map(|name| folder.join(name)).find(|path| path.on_disk(root).is_file())
}

/// Of the TypeScript that is installed with `program`. From version 7 on, `tsc` is the server instead.
fn has_tsserver(program: &Path) -> Option<bool> {
    let program = program.canonicalize().ok()?;
    let mut packages = program.ancestors().map(|folder| folder.join("node_modules/typescript"));
    Some(packages.find(|it| it.is_dir())?.join("lib/tsserver.js").exists())
}

fn scip_typescript(command: &mut Command, setting: &Setting<'_>) -> io::Result<()> {
    let Setting { root, files, .. } = setting;
    // The root stands for "no configuration", since it is no file's path.
    let config = |folder: &_| Some(script_config(root, folder).unwrap_or_default());
    command.args(["index", "--no-progress-bar"]);
    for (number, (config, files)) in group(files.iter(), config).into_iter().enumerate() {
        command.arg(match config.file_name() {
            // References name the folder, and a project under two names is indexed twice.
            "tsconfig.json" => config.on_disk(root).parent().unwrap_or(root).to_owned(),
            "" => setting.write("jsconfig.json", &lenient_config(root, &files))?,
            // It reads this like a tsconfig.json, which takes no JavaScript unless it says so.
            _ => {
                let wrapper = json!({
                    "extends": config.on_disk(root).to_string_lossy(),
                    "compilerOptions": {"allowJs": true},
                    "files": whole_paths(root, &files),
                });
                setting.write(&format!("jsconfig.{number}.json"), &wrapper.to_string())?
            }
        });
    }
    Ok(())
}

/// `--infer-tsconfig` would write one into the checkout.
fn lenient_config(root: &Path, files: &[RepoPath]) -> String {
    let options = json!({
        "allowJs": true,
        "jsx": "preserve",
        "module": "preserve",
        "moduleResolution": "bundler",
        "target": "esnext",
        "typeRoots": [root.join("node_modules/@types").to_string_lossy()],
    });
    json!({"compilerOptions": options, "files": whole_paths(root, files)}).to_string()
}

fn whole_paths(root: &Path, files: &[RepoPath]) -> Vec<String> {
    files.iter().map(|file| file.on_disk(root).to_string_lossy().into_owned()).collect()
}
