//! The indexers that kg can run, and the command line of each.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use kg_model::{Family, RepoPath};
use serde_json::json;

use super::{Job, projects};
use crate::programs::{SearchPath, go};

#[derive(Debug)]
pub(super) struct Indexer {
    pub program: &'static str,
    pub family: Family,
    pub install: &'static str,
    /// From the root and a folder of sources, the folder to run in.
    pub project: fn(&Path, &RepoPath) -> Option<RepoPath>,
    /// Whether it must run in a copy of the checkout, because no flag stops it from changing files.
    pub needs_copy: bool,
    /// Adds all arguments but `--output`, which every indexer takes.
    pub configure: fn(&mut Command, &Setting<'_>) -> io::Result<()>,
}

pub(super) struct Setting<'a> {
    pub job: &'a Job<'a>,
    pub programs: &'a SearchPath,
    /// For whatever would otherwise be written into the checkout.
    pub scratch: &'a Path,
}

pub(super) const INDEXERS: &[Indexer] = &[
    Indexer {
        program: "scip-go",
        family: Family::Go,
        install: "go install github.com/scip-code/scip-go/cmd/scip-go@latest",
        project: projects::go_module,
        needs_copy: false,
        configure: scip_go,
    },
    Indexer {
        program: "scip-java",
        family: Family::Java,
        install: "cs install --contrib scip-java",
        project: projects::java_build,
        needs_copy: true,
        configure: scip_java,
    },
    Indexer {
        program: "scip-python",
        family: Family::Python,
        install: "npm install -g @sourcegraph/scip-python",
        project: projects::python_project,
        needs_copy: false,
        configure: scip_python,
    },
    Indexer {
        program: "rust-analyzer",
        family: Family::Rust,
        install: "rustup component add rust-analyzer rust-src",
        project: projects::cargo_workspace,
        needs_copy: false,
        configure: rust_analyzer,
    },
    Indexer {
        program: "scip-typescript",
        family: Family::Script,
        install: "npm install -g @sourcegraph/scip-typescript",
        // One run takes every configuration, and parses the files that they share once.
        project: |_, _| Some(RepoPath::default()),
        needs_copy: false,
        configure: scip_typescript,
    },
];

/// Indexers would ask git for a version, and fail without it. kg joins by position and needs none.
const ANY_VERSION: &str = "0";

fn scip_go(command: &mut Command, setting: &Setting<'_>) -> io::Result<()> {
    command.args(["--module-version", ANY_VERSION]);
    let folder = setting.job.folder.on_disk(setting.job.root);
    go::spare_module_files(command, setting.programs, &[folder], setting.scratch)
}

fn scip_java(command: &mut Command, setting: &Setting<'_>) -> io::Result<()> {
    // It refuses to choose where a folder has both.
    let folder = setting.job.folder.on_disk(setting.job.root);
    let tool = if projects::holds(projects::MAVEN, &folder) { "maven" } else { "gradle" };
    command.args(["index", "--build-tool", tool]);
    command.arg("--targetroot").arg(setting.scratch.join("semanticdb"));
    Ok(())
}

fn scip_python(command: &mut Command, setting: &Setting<'_>) -> io::Result<()> {
    command.args(["index", "--project-version", ANY_VERSION]);
    let Job { root, layout, folder, .. } = setting.job;
    // Left alone, it takes `src/pkg` for the module `src.pkg`, and loses most imports of `pkg`.
    let own = layout.python_projects.iter().filter(|project| project.folder.is_within(folder));
    let roots = own.flat_map(|project| project.roots.iter().filter(|it| **it != project.folder));
    prepend(command, "PYTHONPATH", roots.map(|it| it.on_disk(root)), env::var_os("PYTHONPATH"))?;
    // It finds the dependencies through the interpreter of the environment that the user activated.
    let activated = env::var_os("VIRTUAL_ENV").map(PathBuf::from).filter(|it| it.starts_with(root));
    let scripts = activated.map(|it| it.join(if cfg!(windows) { "Scripts" } else { "bin" }));
    prepend(command, "PATH", scripts, Some(setting.programs.variable()))?;
    // It asks pip for the names of the installed packages, and fails where there is no pip.
    if ["pip3", "pip"].iter().all(|pip| setting.programs.find(pip).is_none()) {
        command.arg("--environment").arg(setting.write("environment.json", "[]")?);
    }
    Ok(())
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

fn scip_typescript(command: &mut Command, setting: &Setting<'_>) -> io::Result<()> {
    let Job { root, files, .. } = setting.job;
    // The root stands for "no configuration", since it is no file's path.
    let config = |folder: &_| Some(projects::script_config(root, folder).unwrap_or_default());
    command.args(["index", "--no-progress-bar"]);
    for (number, (config, files)) in projects::group(files.iter(), config).into_iter().enumerate() {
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

fn prepend(
    command: &mut Command,
    variable: &str,
    folders: impl IntoIterator<Item = PathBuf>,
    rest: Option<OsString>,
) -> io::Result<()> {
    let folders = folders.into_iter().chain(rest.iter().flat_map(env::split_paths));
    command.env(variable, env::join_paths(folders).map_err(io::Error::other)?);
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

impl Setting<'_> {
    fn write(&self, name: &str, text: &str) -> io::Result<PathBuf> {
        let path = self.scratch.join(name);
        fs::write(&path, text).map(|()| path)
    }
}
