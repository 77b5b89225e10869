//! `pyproject.toml`, `setup.cfg` and `setup.py`, which is read as text and never run.

use kg_model::layout::PythonProject;
use kg_model::{Language, RepoPath};
use serde_json::Value;

use super::{Manifests, distinct, fields, follow, items, strings};

pub(super) const NAMES: &[&str] = &["pyproject.toml", "setup.cfg", "setup.py"];

/// Settings in `pyproject.toml` whose value is an import root, or a list of them.
const ROOT_SETTINGS: &[&str] = &[
    "/tool/setuptools/packages/find/where",
    "/tool/hatch/build/sources",
    "/tool/hatch/build/targets/wheel/sources",
    "/tool/pdm/build/package-dir",
    "/tool/maturin/python-source",
    "/tool/uv/build-backend/module-root",
    "/tool/pytest/ini_options/pythonpath",
    "/tool/pytest/pythonpath",
    "/tool/pyright/extraPaths",
    "/tool/mypy/mypy_path",
];
/// Settings that list the folders of packages, which lie in import roots.
const PACKAGE_SETTINGS: &[&str] =
    &["/tool/hatch/build/packages", "/tool/hatch/build/targets/wheel/packages"];

pub(super) fn projects(manifests: &mut Manifests) -> Vec<PythonProject> {
    let paths = manifests.named(NAMES);
    let by_folder = paths.chunk_by(|a, b| a.folder() == b.folder());
    by_folder.map(|paths| project(manifests, paths)).collect()
}

fn project(manifests: &mut Manifests, paths: &[&RepoPath]) -> PythonProject {
    let folder = paths[0].folder();
    let (mut written, mut entry_points, mut is_library) = (Vec::new(), Vec::new(), false);
    for path in paths {
        if path.file_name() == "pyproject.toml" {
            let toml = manifests.toml(path).unwrap_or_default();
            written.extend(pyproject_roots(&toml));
            entry_points.extend(pyproject_entry_points(&toml));
            is_library |= is_packaged(&toml);
        } else if let Some(text) = manifests.text(path) {
            let is_code = path.file_name() == "setup.py";
            written.extend(if is_code { setup_py_roots(&text) } else { setup_cfg_roots(&text) });
            entry_points.extend(setup_entry_points(&text));
            is_library |= is_code || text.contains("[metadata]");
        }
    }
    written.push("src".into());
    let has_python = |root: &RepoPath| {
        manifests.sources_in(root).iter().any(|(_, language)| *language == Language::Python)
    };
    let roots = written.iter().filter_map(|root| follow(&folder, root)).filter(has_python);
    PythonProject {
        roots: distinct(roots.chain([folder.clone()])),
        folder,
        entry_points,
        is_library,
    }
}

/// Without a build system, a project that has scripts is taken for an application.
fn is_packaged(toml: &Value) -> bool {
    let (project, tool) = (&toml["project"], &toml["tool"]);
    let is_declined = tool["uv"]["package"] == false
        || tool["poetry"]["package-mode"] == false
        || strings(&project["classifiers"]).any(|it| it.starts_with("Private ::"));
    !is_declined
        && (toml["build-system"].is_object()
            || tool["poetry"].is_object()
            || project.is_object() && project["scripts"].is_null())
}

fn pyproject_entry_points(toml: &Value) -> Vec<String> {
    let (project, poetry) = (&toml["project"], &toml["tool"]["poetry"]);
    let groups = fields(&project["entry-points"]).chain(fields(&poetry["plugins"]));
    let tables = [&project["scripts"], &project["gui-scripts"], &poetry["scripts"]];
    let targets = tables.into_iter().chain(groups.map(|(_, group)| group)).flat_map(fields);
    targets.filter_map(|(_, target)| Some(dotted_start(target.as_str()?).to_owned())).collect()
}

/// Finds `name = package.module:function`, which both `setup.cfg` and `setup.py` spell out.
fn setup_entry_points(text: &str) -> impl Iterator<Item = String> {
    let after = text.split_once("entry_points").map_or("", |(_, after)| after);
    let targets = after.split('=').skip(1).map(dotted_start);
    targets
        .filter(|it| it.split_once(':').is_some_and(|(_, name)| !name.is_empty()))
        .map(String::from)
}

fn dotted_start(text: &str) -> &str {
    let is_part = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | ':');
    text.trim_start().split(|c| !is_part(c)).next().unwrap_or_default()
}

fn pyproject_roots(toml: &Value) -> Vec<String> {
    let setting = |pointer: &str| toml.pointer(pointer).unwrap_or(&Value::Null);
    let package_dirs = fields(setting("/tool/setuptools/package-dir"))
        .filter_map(|(package, folder)| root_of_package(package, folder.as_str()?));
    let poetry = items(setting("/tool/poetry/packages")).filter_map(|it| it["from"].as_str());
    let packages = PACKAGE_SETTINGS.iter().flat_map(|pointer| strings(setting(pointer)));
    let parents = packages.filter_map(|it| Some(it.trim_end_matches('/').rsplit_once('/')?.0));
    let named = ROOT_SETTINGS.iter().flat_map(|pointer| strings(setting(pointer)));
    package_dirs.chain(poetry.chain(parents).chain(named).map(String::from)).collect()
}

fn setup_cfg_roots(text: &str) -> Vec<String> {
    let (mut section, mut key, mut roots) = ("", "", Vec::new());
    for line in text.lines().filter(|line| !line.trim_start().starts_with(['#', ';'])) {
        let value = if line.starts_with('[') {
            (section, key) = (line.trim(), "");
            continue;
        } else if line.starts_with([' ', '\t']) {
            line.trim()
        } else if let Some((name, value)) = line.split_once(['=', ':']) {
            key = name.trim();
            value.trim()
        } else {
            continue;
        };
        match (section, key) {
            ("[options]", "package_dir") => {
                let pair = value.split_once('=');
                roots.extend(pair.and_then(|(name, to)| root_of_package(name.trim(), to.trim())));
            }
            ("[options.packages.find]", "where") | ("[tool:pytest]", "pythonpath") => {
                roots.extend(value.split_whitespace().map(String::from));
            }
            _ => {}
        }
    }
    roots
}

/// Finds `package_dir={"": "lib"}` and `find_packages("lib")`, where the strings are literals.
fn setup_py_roots(text: &str) -> Vec<String> {
    let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let code: String =
        lines.flat_map(str::split_whitespace).collect::<String>().replace('\'', "\"");
    let literal = |text: &str| Some(text.strip_prefix('"')?.split_once('"')?.0.to_owned());
    let mut roots = Vec::new();
    for rest in code.split("package_dir={").skip(1) {
        roots.extend(rest.split('}').take(1).flat_map(|map| map.split(',')).filter_map(|pair| {
            let (package, folder) = pair.split_once(':')?;
            root_of_package(&literal(package)?, &literal(folder)?)
        }));
    }
    for finder in ["find_packages(", "find_namespace_packages("] {
        let arguments = code.split(finder).skip(1);
        roots.extend(arguments.filter_map(|rest| literal(rest.trim_start_matches("where="))));
    }
    roots
}

/// The import root that puts `package` at `folder`. The empty name stands for every package.
fn root_of_package(package: &str, folder: &str) -> Option<String> {
    if package.is_empty() {
        return Some(folder.to_owned());
    }
    let suffix = format!("/{}", package.replace('.', "/"));
    folder.trim_end_matches('/').strip_suffix(&suffix).map(String::from)
}
