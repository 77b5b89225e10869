//! Which project a folder of sources belongs to.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use kg_model::RepoPath;

pub(super) const MAVEN: &[&str] = &["pom.xml"];
pub(super) const GRADLE: &[&str] =
    &["settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"];
const PYTHON: &[&str] = &["pyproject.toml", "setup.py", "setup.cfg", "pyrightconfig.json"];
const SCRIPT: &[&str] = &["tsconfig.json", "jsconfig.json"];

/// `files` by project, without those that have none. `project` is asked once for each folder.
pub(super) fn group<'a>(
    files: impl Iterator<Item = &'a RepoPath>,
    project: impl Fn(&RepoPath) -> Option<RepoPath>,
) -> BTreeMap<RepoPath, Vec<RepoPath>> {
    let mut known = BTreeMap::new();
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for file in files {
        if let Some(found) = known.entry(file.folder()).or_insert_with_key(&project) {
            groups.entry(found.clone()).or_default().push(file.clone());
        }
    }
    groups
}

pub(super) fn go_module(root: &Path, folder: &RepoPath) -> Option<RepoPath> {
    holding(&["go.mod"], root, folder).next()
}

/// The outermost, which builds its modules.
pub(super) fn java_build(root: &Path, folder: &RepoPath) -> Option<RepoPath> {
    holding(&[MAVEN, GRADLE].concat(), root, folder).last()
}

/// Python needs no manifest.
pub(super) fn python_project(root: &Path, folder: &RepoPath) -> Option<RepoPath> {
    Some(holding(PYTHON, root, folder).next().unwrap_or_default())
}

/// As Cargo finds it: the nearest workspace that does not exclude the package, else the package.
pub(super) fn cargo_workspace(root: &Path, folder: &RepoPath) -> Option<RepoPath> {
    let package = holding(&["Cargo.toml"], root, folder).next()?;
    let workspace = holding(&["Cargo.toml"], root, &package).find(|candidate| {
        cargo_exclusions(root, candidate)
            .is_some_and(|excluded| !excluded.iter().any(|folder| package.is_within(folder)))
    });
    Some(workspace.unwrap_or(package))
}

/// The nearest configuration file.
pub(super) fn script_config(root: &Path, folder: &RepoPath) -> Option<RepoPath> {
    let folder = holding(SCRIPT, root, folder).next()?;
    SCRIPT.iter().filter_map(|name| folder.join(name)).find(|path| path.on_disk(root).is_file())
}

pub(super) fn holds(names: &[&str], folder: &Path) -> bool {
    names.iter().any(|name| folder.join(name).is_file())
}

/// `folder` and those above it that hold one of `names`, nearest first.
fn holding(names: &[&str], root: &Path, folder: &RepoPath) -> impl Iterator<Item = RepoPath> {
    let outwards = std::iter::successors(Some(folder.clone()), |folder| {
        (!folder.is_root()).then(|| folder.folder())
    });
    outwards.filter(move |folder| holds(names, &folder.on_disk(root)))
}

/// `None` unless `folder` is a workspace.
fn cargo_exclusions(root: &Path, folder: &RepoPath) -> Option<Vec<RepoPath>> {
    let text = fs::read_to_string(folder.on_disk(root).join("Cargo.toml")).ok()?;
    let manifest: toml::Table = text.parse().ok()?;
    let listed = manifest.get("workspace")?.get("exclude").and_then(toml::Value::as_array);
    Some(listed.into_iter().flatten().filter_map(|path| folder.join(path.as_str()?)).collect())
}
