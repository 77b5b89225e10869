//! The servers that kg knows by name. Any other works too, without these settings.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use kg_model::Family;
use serde_json::{Value, json};

use crate::programs::{SearchPath, go};

const ECLIPSE_PROJECT: &str = ".project";

#[derive(Debug)]
pub(super) struct Known {
    pub program: &'static str,
    pub install: &'static str,
    /// Added to a command that has none.
    pub arguments: &'static [&'static str],
    pub family: Family,
    /// Whether the program at this path can serve at all.
    pub works: fn(&Path) -> bool,
    /// Whether it says when it has loaded the project.
    pub reports_status: bool,
    /// For one that would write into the checkout, or into a folder that all projects share.
    pub redirect: Option<Redirect>,
    /// Its `initializationOptions`, given the outermost manifests of its language.
    pub options: fn(&[PathBuf]) -> Value,
}

/// Tells a server to keep its files in [`Launch::folder`].
pub(super) type Redirect = fn(&mut Command, Launch<'_>) -> io::Result<()>;

pub(super) struct Launch<'a> {
    pub root: &'a Path,
    /// The outermost ones of its language.
    pub manifests: &'a [PathBuf],
    /// In kg's cache. No other process uses it.
    pub folder: &'a Path,
}

/// `auto` takes the first that is installed for each family.
pub(super) const KNOWN: &[Known] = &[
    PYRIGHT,
    Known { program: "basedpyright-langserver", ..PYRIGHT },
    Known {
        program: "typescript-language-server",
        install: "npm install -g typescript@5 typescript-language-server",
        family: Family::Script,
        works: |program| has_tsserver(program) != Some(false),
        // While the project loads, the syntax server would answer from one file alone.
        options: |_| {
            json!({"tsserver": {"useSyntaxServer": "never"},
                   "disableAutomaticTypingAcquisition": true})
        },
        ..PYRIGHT
    },
    Known {
        program: "tsc",
        install: "npm install -g typescript",
        arguments: &["--lsp", "--stdio"],
        family: Family::Script,
        works: |program| has_tsserver(program) == Some(false),
        ..PYRIGHT
    },
    Known {
        program: "gopls",
        install: "go install golang.org/x/tools/gopls@latest",
        arguments: &[],
        family: Family::Go,
        redirect: Some(|command, Launch { root, manifests, folder }| {
            let modules: Vec<_> = manifests.iter().map(|it| it.with_file_name("")).collect();
            go::spare_module_files(command, &SearchPath::outside(root), &modules, folder)
        }),
        options: |_| json!({"diagnosticsTrigger": "Save", "staticcheck": false}),
        ..PYRIGHT
    },
    Known {
        program: "rust-analyzer",
        install: "rustup component add rust-analyzer rust-src",
        arguments: &[],
        family: Family::Rust,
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
    },
    Known {
        program: "jdtls",
        install: "micromamba install -c conda-forge jdtls",
        arguments: &["--jvm-arg=-Djava.import.generatesMetadataFilesAtProjectRoot=false"],
        family: Family::Java,
        works: |_| true,
        reports_status: true,
        redirect: Some(|command, launch| {
            if !command.get_args().any(|word| word == "-data") {
                command.arg("-data").arg(launch.folder);
            }
            Ok(())
        }),
        // Without class file support, a definition in a jar is an empty answer. Finding
        // its line would mean decompiling the class, for every call.
        options: |manifests| {
            let mut java = json!({"autobuild": {"enabled": false},
                                  "edit": {"validateAllOpenBuffersOnChanges": false},
                                  "references": {"includeDecompiledSources": false}});
            // Importing the build, or adding filters, would rewrite the user's own Eclipse files.
            if manifests.iter().any(|path| path.ends_with(ECLIPSE_PROJECT)) {
                java["import"] = json!({"maven": {"enabled": false}, "gradle": {"enabled": false}});
                java["project"] = json!({"resourceFilters": []});
            }
            json!({"extendedClientCapabilities": {"classFileContentsSupport": true},
                   "settings": {"java": java}})
        },
    },
];

const PYRIGHT: Known = Known {
    program: "pyright-langserver",
    install: "npm install -g pyright",
    arguments: &["--stdio"],
    family: Family::Python,
    works: |_| true,
    reports_status: false,
    redirect: None,
    options: |_| Value::Null,
};

/// The server that `auto` looks for first, and the command that installs it.
pub fn usual_server(family: Family) -> Option<(&'static str, &'static str)> {
    KNOWN.iter().find(|it| it.family == family).map(|it| (it.program, it.install))
}

/// Of the TypeScript that is installed with `program`. From version 7 on, `tsc` is the server instead.
fn has_tsserver(program: &Path) -> Option<bool> {
    let program = program.canonicalize().ok()?;
    let mut packages = program.ancestors().map(|folder| folder.join("node_modules/typescript"));
    Some(packages.find(|it| it.is_dir())?.join("lib/tsserver.js").exists())
}

/// The files that tell a server what the project is.
pub(super) fn manifests(family: Family) -> &'static [&'static str] {
    match family {
        Family::Go => &["go.mod", "go.work"],
        Family::Java => &["pom.xml", "build.gradle", "build.gradle.kts", ECLIPSE_PROJECT],
        Family::Python => &["pyproject.toml", "pyrightconfig.json"],
        Family::Rust => &["Cargo.toml"],
        Family::Script => &["tsconfig.json", "jsconfig.json", "package.json"],
        Family::C => &["compile_commands.json", "compile_flags.txt"],
        Family::Php => &["composer.json"],
        Family::Ruby => &["Gemfile"],
        Family::Swift => &["Package.swift"],
        _ => &[],
    }
}
