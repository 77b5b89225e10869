//! The language servers and the indexer for Go.

use std::io;
use std::path::Path;
use std::process::Command;

use kg_model::RepoPath;
use serde_json::json;

use super::module_files;
use crate::tools::{
    ANY_VERSION, Indexer, LanguageServer, Launch, SearchPath, Setting, Tools, holding,
};

pub(super) const TOOLS: Tools = Tools {
    servers: &[LanguageServer {
        program: "gopls",
        install: "go install golang.org/x/tools/gopls@latest",
        arguments: &[],
        redirect: Some(|command, Launch { root, manifests, folder }| {
            let modules: Vec<_> = manifests.iter().map(|it| it.with_file_name("")).collect();
            module_files::spare_module_files(command, &SearchPath::outside(root), &modules, folder)
        }),
        options: |_| json!({"diagnosticsTrigger": "Save", "staticcheck": false}),
        works: |_| true,
        reports_status: false,
    }],
    project_files: &["go.mod", "go.work"],
    forwarders: &[],
    finds_installed_copies: false,
    indexer: Some(Indexer {
        program: "scip-go",
        install: "go install github.com/scip-code/scip-go/cmd/scip-go@latest",
        project: go_module,
        copy: None,
        configure: scip_go,
    }),
    byte_counting_indexers: &["scip-go"],
    line_separators: &[],
};

fn go_module(root: &Path, folder: &RepoPath) -> Option<RepoPath> {
    holding(&["go.mod"], root, folder).next()
}

fn scip_go(command: &mut Command, setting: &Setting<'_>) -> io::Result<()> {
    command.args(["--module-version", ANY_VERSION]);
    let folder = setting.folder.on_disk(setting.root);
    module_files::spare_module_files(command, setting.programs, &[folder], setting.scratch)
}
