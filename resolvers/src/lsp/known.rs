//! The servers that kg knows by name. Any other works too, without these settings.

use std::path::PathBuf;

use kg_model::Family;
use serde_json::{Value, json};

#[derive(Debug)]
pub(super) struct Known {
    pub program: &'static str,
    pub install: &'static str,
    /// Added to a command that has none.
    pub arguments: &'static [&'static str],
    pub family: Family,
    /// Whether it says when it has loaded the project.
    pub reports_status: bool,
    /// The flag by which it takes a folder for its own files.
    pub data_flag: Option<&'static str>,
    /// Its `initializationOptions`, given the outermost manifests of its language.
    pub options: fn(&[PathBuf]) -> Value,
}

/// `auto` takes the first that is installed for each family.
pub(super) const KNOWN: &[Known] = &[
    PYRIGHT,
    Known { program: "basedpyright-langserver", ..PYRIGHT },
    Known {
        program: "typescript-language-server",
        install: "npm install -g typescript typescript-language-server",
        family: Family::Script,
        // While the project loads, the syntax server would answer from one file alone.
        options: |_| {
            json!({"tsserver": {"useSyntaxServer": "never"},
                   "disableAutomaticTypingAcquisition": true})
        },
        ..PYRIGHT
    },
    Known {
        program: "gopls",
        install: "go install golang.org/x/tools/gopls@latest",
        arguments: &[],
        family: Family::Go,
        options: |_| json!({"diagnosticsTrigger": "Save", "staticcheck": false}),
        ..PYRIGHT
    },
    Known {
        program: "rust-analyzer",
        install: "rustup component add rust-analyzer rust-src",
        arguments: &[],
        family: Family::Rust,
        reports_status: true,
        data_flag: None,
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
        reports_status: true,
        data_flag: Some("-data"),
        // Without class file support, a definition in a jar is an empty answer. Finding
        // its line would mean decompiling the class, for every call.
        options: |_| {
            json!({"extendedClientCapabilities": {"classFileContentsSupport": true},
                   "settings": {"java": {"autobuild": {"enabled": false},
                                         "edit": {"validateAllOpenBuffersOnChanges": false},
                                         "references": {"includeDecompiledSources": false}}}})
        },
    },
];

const PYRIGHT: Known = Known {
    program: "pyright-langserver",
    install: "npm install -g pyright",
    arguments: &["--stdio"],
    family: Family::Python,
    reports_status: false,
    data_flag: None,
    options: |_| Value::Null,
};

/// The servers that `auto` looks for, each with the command that installs one.
pub fn servers_for(family: Family) -> impl Iterator<Item = (&'static str, &'static str)> {
    KNOWN.iter().filter(move |it| it.family == family).map(|it| (it.program, it.install))
}

/// The files that tell a server what the project is.
pub(super) fn manifests(family: Family) -> &'static [&'static str] {
    match family {
        Family::Go => &["go.mod", "go.work"],
        Family::Java => &["pom.xml", "build.gradle", "build.gradle.kts"],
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
