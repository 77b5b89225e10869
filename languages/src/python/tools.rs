//! The language servers and the indexer for Python.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use kg_model::RepoPath;
use serde_json::Value;

use crate::python::layout::PythonProject;
use crate::tools::{ANY_VERSION, Indexer, LanguageServer, Setting, Tools, holding};

pub(super) const TOOLS: Tools = Tools {
    servers: &[PYRIGHT, LanguageServer { program: "basedpyright-langserver", ..PYRIGHT }],
    project_files: &["pyproject.toml", "pyrightconfig.json"],
    forwarders: &[],
    finds_installed_copies: true,
    indexer: Some(Indexer {
        program: "scip-python",
        install: "npm install -g @sourcegraph/scip-python",
        project: python_project,
        copy: None,
        configure: scip_python,
    }),
    byte_counting_indexers: &[],
    line_separators: &[],
};

const PYRIGHT: LanguageServer = LanguageServer {
    program: "pyright-langserver",
    install: "npm install -g pyright",
    arguments: &["--stdio"],
    works: |_| true,
    reports_status: false,
    redirect: None,
    options: |_| Value::Null,
};

const PYTHON: &[&str] = &["pyproject.toml", "setup.py", "setup.cfg", "pyrightconfig.json"];

/// Python needs no manifest.
fn python_project(root: &Path, folder: &RepoPath) -> Option<RepoPath> {
    Some(holding(PYTHON, root, folder).next().unwrap_or_default())
}

fn scip_python(command: &mut Command, setting: &Setting<'_>) -> io::Result<()> {
    command.args(["index", "--project-version", ANY_VERSION]);
    let Setting { root, layout, folder, .. } = setting;
    // Left alone, it takes `src/pkg` for the module `src.pkg`, and loses most imports of `pkg`.
    let own =
        layout.all::<PythonProject>().iter().filter(|project| project.folder.is_within(folder));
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
