//! `pyproject.toml`, `setup.cfg`, pytest's settings, and `setup.py`, which is read as text and
//! never run.

use std::collections::BTreeSet;

use kg_model::RepoPath;
use serde_json::Value;

use super::layout::PythonDependency;
use super::requirements::{self, Dependencies};
use crate::manifests::{ManifestReader, Manifests, distinct, fields, follow, items, strings};
use crate::python::PYTHON;
use crate::python::layout::PythonProject;

pub(super) const READER: ManifestReader = ManifestReader {
    has_name: |path| {
        [NAMES, requirements::NAMES].iter().any(|it| it.contains(&path.file_name()))
            || is_wheel_record(path)
    },
    is_list: requirements::is_list,
    unlisted_names: &[],
    named_extensions: &[],
    read: |manifests, layout| {
        let (projects, dependencies) = read(manifests);
        layout.add(projects);
        layout.add(dependencies.into_iter().map(PythonDependency).collect());
    },
};

const NAMES: &[&str] = &[
    "pyproject.toml",
    "setup.cfg",
    "setup.py",
    "pytest.toml",
    ".pytest.toml",
    "pytest.ini",
    ".pytest.ini",
    "tox.ini",
];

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
    "/pytest/pythonpath",
    "/tool/pyright/extraPaths",
    "/tool/mypy/mypy_path",
];
/// Settings that list the folders of packages, which lie in import roots.
const PACKAGE_SETTINGS: &[&str] =
    &["/tool/hatch/build/packages", "/tool/hatch/build/targets/wheel/packages"];

/// A dotted package name and its folder, as written. The empty name stands for every package.
type PackageDir = (String, String);

/// What the manifests of one folder say.
#[derive(Default)]
struct Settings {
    /// Whether one of them describes a project, and not just its tests.
    is_project: bool,
    is_library: bool,
    package_dirs: Vec<PackageDir>,
    entry_points: Vec<String>,
    scripts: Vec<(String, String)>,
}

/// The projects, and the modules of their dependencies.
fn read(manifests: &mut Manifests) -> (Vec<PythonProject>, BTreeSet<String>) {
    let mut dependencies = Dependencies::listed(manifests);
    let mut projects = Vec::<PythonProject>::new();
    for paths in manifests.named(NAMES).chunk_by(|a, b| a.folder() == b.folder()) {
        let (folder, mut settings) = (paths[0].folder(), Settings::default());
        paths.iter().for_each(|path| settings.add(manifests, path, &mut dependencies));
        if settings.is_project {
            settings.package_dirs.push(root("src"));
        } else if settings.package_dirs.is_empty() {
            continue;
        } else {
            let around = projects.iter().rfind(|outer| folder.is_within(&outer.folder));
            settings.is_library = around.is_some_and(|outer| outer.is_library);
        }
        projects.push(settings.into_project(manifests, folder));
    }
    // An unpacked wheel has no other manifest, and is there to be imported.
    let wheels = manifests.named(&["WHEEL"]).into_iter().filter(|it| is_wheel_record(it));
    for folder in wheels.map(|it| it.folder().folder()) {
        if projects.iter().all(|it| it.folder != folder) {
            let settings = Settings { is_library: true, ..Settings::default() };
            let place = projects.partition_point(|it| it.folder < folder);
            projects.insert(place, settings.into_project(manifests, folder));
        }
    }
    (projects, dependencies.into_modules())
}

fn is_wheel_record(path: &RepoPath) -> bool {
    path.as_str().ends_with(".dist-info/WHEEL")
}

impl Settings {
    fn add(&mut self, manifests: &mut Manifests, path: &RepoPath, dependencies: &mut Dependencies) {
        let name = path.file_name();
        self.is_project |= name == "pyproject.toml" || path.stem() == "setup";
        if name.contains("pytest") {
            dependencies.add("pytest");
        }
        if path.extension() == Some("toml") {
            let toml = manifests.toml(path).unwrap_or_default();
            self.package_dirs.extend(pyproject_package_dirs(&toml));
            self.entry_points.extend(pyproject_entry_points(&toml));
            self.scripts.extend(pyproject_scripts(&toml));
            self.is_library |= is_packaged(&toml);
            return dependencies.add_pyproject(&toml);
        }
        let Some(text) = manifests.text(path) else { return };
        if name == "setup.py" {
            self.package_dirs.extend(setup_py_package_dirs(&text));
            dependencies.add_setup_py(&text);
        } else {
            let settings = ini_lines(&text);
            self.package_dirs.extend(ini_package_dirs(&settings));
            dependencies.add_ini(&settings);
        }
        if path.stem() == "setup" {
            self.entry_points.extend(setup_entry_points(&text));
            self.scripts.extend(setup_scripts(&text));
            self.is_library |= name == "setup.py" || text.contains("[metadata]");
        }
    }

    fn into_project(self, manifests: &Manifests, folder: RepoPath) -> PythonProject {
        let has_python = |root: &RepoPath| {
            manifests.sources_in(root).iter().any(|(_, language)| *language == PYTHON)
        };
        let (mut roots, mut renamed) = (Vec::new(), Vec::new());
        for (package, written) in self.package_dirs {
            let Some(home) = follow(&folder, &written).filter(has_python) else { continue };
            match root_of_package(&package, &home) {
                Some(root) => roots.push(root),
                None => renamed.push((package, home)),
            }
        }
        roots.push(folder.clone());
        let Self { entry_points, scripts, is_library, .. } = self;
        PythonProject { folder, roots: distinct(roots), renamed, entry_points, scripts, is_library }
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

fn pyproject_scripts(toml: &Value) -> impl Iterator<Item = (String, String)> {
    let tables = [&toml["project"]["scripts"], &toml["tool"]["poetry"]["scripts"]];
    let scripts = tables.into_iter().flat_map(fields);
    scripts.filter_map(|(name, it)| Some((name.to_string(), dotted_start(it.as_str()?).to_owned())))
}

/// The entries between `console_scripts` and the end of its list, or the next group.
fn setup_scripts(text: &str) -> impl Iterator<Item = (String, String)> {
    let after = text.split_once("console_scripts").map_or("", |(_, after)| after);
    let entries = after.split(['\n', '"', '\'']).skip(1).take_while(|it| !it.contains(']'));
    let pairs = entries
        .filter_map(|it| it.split_once('='))
        .map(|(name, it)| (name.trim(), dotted_start(it)));
    pairs.take_while(|(_, target)| target.contains(':')).map(|(name, it)| (name.into(), it.into()))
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

fn pyproject_package_dirs(toml: &Value) -> Vec<PackageDir> {
    let setting = |pointer: &str| toml.pointer(pointer).unwrap_or(&Value::Null);
    let package_dirs = fields(setting("/tool/setuptools/package-dir"))
        .filter_map(|(package, folder)| Some((package.clone(), folder.as_str()?.to_owned())));
    let poetry = items(setting("/tool/poetry/packages")).filter_map(|it| it["from"].as_str());
    let packages = PACKAGE_SETTINGS.iter().flat_map(|pointer| strings(setting(pointer)));
    let parents = packages.filter_map(|it| Some(it.trim_end_matches('/').rsplit_once('/')?.0));
    let named = ROOT_SETTINGS.iter().flat_map(|pointer| strings(setting(pointer)));
    package_dirs.chain(poetry.chain(parents).chain(named).map(root)).collect()
}

/// Each line of a value, with its section and key.
fn ini_lines(text: &str) -> Vec<[&str; 3]> {
    let (mut section, mut key, mut lines) = ("", "", Vec::new());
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
        lines.push([section, key, value]);
    }
    lines
}

fn ini_package_dirs(lines: &[[&str; 3]]) -> Vec<PackageDir> {
    let mut dirs = Vec::new();
    for &[section, key, value] in lines {
        match (section, key) {
            ("[options]", "package_dir") => {
                let pair = value.split_once('=');
                dirs.extend(pair.map(|(name, to)| (name.trim().into(), to.trim().into())));
            }
            ("[options.packages.find]", "where") | ("[tool:pytest]" | "[pytest]", "pythonpath") => {
                let folders = shell_words::split(&value.replace('\\', "/")).unwrap_or_default();
                dirs.extend(folders.iter().map(|folder| root(folder)));
            }
            _ => {}
        }
    }
    dirs
}

/// Finds `package_dir={"": "lib"}` and `find_packages("lib")`, where the strings are literals.
fn setup_py_package_dirs(text: &str) -> Vec<PackageDir> {
    let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let code: String =
        lines.flat_map(str::split_whitespace).collect::<String>().replace('\'', "\"");
    let literal = |text: &str| Some(text.strip_prefix('"')?.split_once('"')?.0.to_owned());
    let mut roots = Vec::new();
    for rest in code.split("package_dir={").skip(1) {
        roots.extend(rest.split('}').take(1).flat_map(|map| map.split(',')).filter_map(|pair| {
            let (package, folder) = pair.split_once(':')?;
            Some((literal(package)?, literal(folder)?))
        }));
    }
    for finder in ["find_packages(", "find_namespace_packages("] {
        let arguments = code.split(finder).skip(1);
        let folders = arguments.filter_map(|rest| literal(rest.trim_start_matches("where=")));
        roots.extend(folders.map(|folder| root(&folder)));
    }
    roots
}

fn root(folder: &str) -> PackageDir {
    (String::new(), folder.to_owned())
}

/// The import root that puts `package` at `home`. `None` if that folder has another name.
fn root_of_package(package: &str, home: &RepoPath) -> Option<RepoPath> {
    let mut names = package.rsplit('.').filter(|name| !name.is_empty());
    names.try_fold(home.clone(), |folder, name| {
        (folder.file_name() == name).then(|| folder.folder())
    })
}
