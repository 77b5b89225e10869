//! Keeps the `go` command, which scip-go and gopls run, from changing a project's module files.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::tools::SearchPath;

/// Sets the environment of `command`, which will load the modules in `folders`. Files that stand in
/// for the project's go into `scratch`.
pub(crate) fn spare_module_files(
    command: &mut Command,
    programs: &SearchPath,
    folders: &[PathBuf],
    scratch: &Path,
) -> io::Result<()> {
    // Without a working `go`, the program itself says best what is wrong.
    let Some(go) = programs.find("go") else { return Ok(()) };
    let settings =
        |folder: &PathBuf| ask::<Settings>(&go, folder, &["env", "-json", "GOFLAGS", "GOWORK"]);
    let settings: Vec<_> = folders.iter().filter_map(settings).collect();
    if let Some(Settings { flags, .. }) = settings.iter().find(|it| it.flags.contains("-mod=mod")) {
        command.env("GOFLAGS", flags.replace("-mod=mod", "-mod=readonly"));
    }
    // Even then it rewrites `go.work.sum`. The variable can name only one workspace.
    let mut files: Vec<_> = settings.iter().map(|it| &it.work).filter(|it| it.is_file()).collect();
    files.sort();
    files.dedup();
    let [file] = files[..] else { return Ok(()) };
    let folder = file.parent().unwrap_or(file);
    // With vendored modules it checks no sums.
    if !folder.join("vendor/modules.txt").exists()
        && let Some(workspace) = ask::<Workspace>(&go, folder, &["work", "edit", "-json"])
    {
        fs::create_dir_all(scratch)?;
        fs::write(scratch.join("go.work"), workspace.with_absolute_paths(folder))?;
        let sums = fs::read(file.with_added_extension("sum")).unwrap_or_default();
        fs::write(scratch.join("go.work.sum"), sums)?;
        command.env("GOWORK", scratch.join("go.work"));
    }
    Ok(())
}

#[derive(Deserialize)]
struct Settings {
    #[serde(rename = "GOFLAGS")]
    flags: String,
    #[serde(rename = "GOWORK")]
    work: PathBuf,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Workspace {
    go: Option<String>,
    r#use: Option<Vec<UseDirective>>,
    replace: Option<Vec<Replace>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct UseDirective {
    disk_path: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Replace {
    old: Module,
    new: Module,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Module {
    path: String,
    /// Empty for a folder, and for a replacement of every version.
    #[serde(default)]
    version: String,
}

impl Workspace {
    fn with_absolute_paths(&self, folder: &Path) -> String {
        let absolute = |path: &str| Value::from(cleaned(&folder.join(path)).to_string_lossy());
        let mut text: String = self.go.iter().map(|version| format!("go {version}\n")).collect();
        for used in self.r#use.iter().flatten() {
            text += &format!("use {}\n", absolute(&used.disk_path));
        }
        for Replace { old, new } in self.replace.iter().flatten() {
            let new = match new.version.as_str() {
                "" => absolute(&new.path).to_string(),
                version => format!("{} {version}", new.path),
            };
            text += &format!("replace {} {} => {new}\n", old.path, old.version);
        }
        text
    }
}

/// Without `.` and `..`, since `go` compares the folders of modules as text.
fn cleaned(path: &Path) -> PathBuf {
    let mut cleaned = PathBuf::new();
    for part in path {
        if part == ".." {
            cleaned.pop();
        } else {
            cleaned.push(part);
        }
    }
    cleaned
}

fn ask<T: DeserializeOwned>(go: &Path, folder: &Path, arguments: &[&str]) -> Option<T> {
    let mut command = Command::new(go);
    command.args(arguments).current_dir(folder).stdin(Stdio::null());
    serde_json::from_slice(&command.output().ok()?.stdout).ok()
}
