//! The language servers and the indexer for Java and Kotlin.

use std::io;
use std::path::Path;
use std::process::Command;

use kg_model::RepoPath;
use serde_json::json;

use super::build_copy::copy_for_build;
use crate::tools::{Indexer, LanguageServer, Setting, Tools, holding, holds};

pub(super) const TOOLS: Tools = Tools {
    servers: &[LanguageServer {
        program: "jdtls",
        install: "micromamba install -c conda-forge jdtls",
        arguments: &["--jvm-arg=-Djava.import.generatesMetadataFilesAtProjectRoot=false"],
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
    }],
    project_files: &["pom.xml", "build.gradle", "build.gradle.kts", ECLIPSE_PROJECT],
    forwarders: &[],
    finds_installed_copies: false,
    indexer: Some(Indexer {
        program: "scip-java",
        install: "cs install --contrib scip-java",
        project: java_build,
        copy: Some(copy_for_build),
        configure: scip_java,
    }),
    byte_counting_indexers: &[],
    line_separators: &[],
};

const ECLIPSE_PROJECT: &str = ".project";

pub(super) const MAVEN: &[&str] = &["pom.xml"];

pub(super) const GRADLE: &[&str] =
    &["settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"];

/// The outermost, which builds its modules.
fn java_build(root: &Path, folder: &RepoPath) -> Option<RepoPath> {
    holding(&[MAVEN, GRADLE].concat(), root, folder).last()
}

fn scip_java(command: &mut Command, setting: &Setting<'_>) -> io::Result<()> {
    // It refuses to choose where a folder has both.
    let folder = setting.folder.on_disk(setting.root);
    let tool = if holds(MAVEN, &folder) { "maven" } else { "gradle" };
    command.args(["index", "--build-tool", tool]);
    command.arg("--targetroot").arg(setting.scratch.join("semanticdb"));
    Ok(())
}
