//! Python's declared dependencies, and the modules that they provide.
//!
//! No manifest says which modules a distribution holds, so they are derived from its name.

use std::collections::BTreeSet;

use kg_model::RepoPath;
use serde_json::Value;

use crate::manifests::{Manifests, fields, items, strings, yaml_list};

pub(super) const NAMES: &[&str] = &[
    "Pipfile",
    "Pipfile.lock",
    "poetry.lock",
    "uv.lock",
    "pdm.lock",
    "pylock.toml",
    "environment.yml",
    "environment.yaml",
];

/// Settings in `pyproject.toml` with a list of requirements, or a table of such lists.
const LISTS: &[&str] = &[
    "/project/dependencies",
    "/project/optional-dependencies",
    "/dependency-groups",
    "/build-system/requires",
    "/tool/uv/dev-dependencies",
    "/tool/pdm/dev-dependencies",
    "/tool/rye/dev-dependencies",
    "/tool/flit/metadata/requires",
    "/tool/flit/metadata/requires-extra",
];
/// Those whose keys are the names.
const TABLES: &[&str] = &[
    "/tool/poetry/dependencies",
    "/tool/poetry/dev-dependencies",
    "/tool/pixi/dependencies",
    "/tool/pixi/pypi-dependencies",
];
/// What a distribution's name often has before the name of its module.
const PREFIXES: &[&str] = &["python_", "py_", "py", "django_", "types_"];
/// Well-known distributions whose modules do not follow from their names.
const EXCEPTIONS: &[(&str, &[&str])] = &[
    ("apache_airflow", &["airflow"]),
    ("attrs", &["attr"]),
    ("beautifulsoup4", &["bs4"]),
    ("biopython", &["bio"]),
    ("django_cors_headers", &["corsheaders"]),
    ("django_filter", &["django_filters"]),
    ("djangorestframework", &["rest_framework"]),
    ("djangorestframework_simplejwt", &["rest_framework_simplejwt"]),
    ("dnspython", &["dns"]),
    ("gitpython", &["git"]),
    ("grpcio", &["grpc"]),
    ("matplotlib", &["mpl_toolkits", "pylab"]),
    ("mysqlclient", &["mysqldb"]),
    ("opencv_contrib_python", &["cv2"]),
    ("opencv_python", &["cv2"]),
    ("opencv_python_headless", &["cv2"]),
    ("pillow", &["pil"]),
    ("protobuf", &["google"]),
    ("pycryptodome", &["crypto"]),
    ("pycryptodomex", &["cryptodome"]),
    ("pygobject", &["gi"]),
    ("pymongo", &["bson", "gridfs"]),
    ("pymupdf", &["fitz"]),
    ("pytest", &["_pytest"]),
    ("pywin32", &["pywintypes", "win32api", "win32com", "win32con", "win32file"]),
    ("scikit_image", &["skimage"]),
    ("scikit_learn", &["sklearn"]),
    ("setuptools", &["pkg_resources"]),
];

/// `requirements-dev.txt`, `test_requirements.in`, `requirements/base.txt` and their like.
pub(super) fn is_list(path: &RepoPath) -> bool {
    matches!(path.extension(), Some("txt" | "in"))
        && path.as_str().rsplit('/').take(2).any(|name| name.contains("requirements"))
}

/// Those of the whole checkout, since its projects often share one environment.
#[derive(Default)]
pub(super) struct Dependencies {
    modules: BTreeSet<String>,
}

impl Dependencies {
    /// From the files that hold nothing but dependencies.
    pub fn listed(manifests: &mut Manifests) -> Self {
        let mut all = Self::default();
        let listed = manifests.paths.iter().copied();
        for path in listed.filter(|path| is_list(path)) {
            manifests.text(path).unwrap_or_default().lines().for_each(|line| all.add(line));
        }
        for path in manifests.named(NAMES) {
            match (path.stem(), path.extension()) {
                ("Pipfile", None) => all.add_groups(&manifests.toml(path).unwrap_or_default()),
                ("Pipfile", _) => all.add_groups(&manifests.json(path).unwrap_or_default()),
                ("environment", _) => {
                    let text = manifests.text(path).unwrap_or_default();
                    for item in yaml_list(&text, "dependencies") {
                        all.add(item.rsplit("::").next().unwrap_or(item));
                    }
                }
                // Tools write these in one form, and megabytes of hashes are slow to parse. One that
                // is too large to read deserves no warning, since it only adds indirect dependencies.
                _ => {
                    let text = (manifests.read)(path).ok().flatten().unwrap_or_default();
                    let names = text.lines().filter_map(|line| line.strip_prefix("name = \""));
                    names.for_each(|name| all.add(name));
                }
            }
        }
        all
    }

    pub fn into_modules(self) -> BTreeSet<String> {
        self.modules
    }

    /// Takes a line such as `PyYAML[extra]>=6` or `git+https://host/repository#egg=name`.
    pub fn add(&mut self, requirement: &str) {
        let text = requirement.split_once("#egg=").map_or(requirement, |(_, name)| name).trim();
        let end = text.find(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_' | '.'));
        let (name, rest) = text.split_at(end.unwrap_or(text.len()));
        if !name.starts_with(char::is_alphanumeric) || rest.starts_with(['+', ':', '/']) {
            return;
        }
        let name = name.to_lowercase().replace(['-', '.'], "_");
        let exceptions = EXCEPTIONS.iter().filter(|(known, _)| *known == name).flat_map(|it| it.1);
        self.modules.extend(exceptions.map(|&module| module.to_owned()));
        for stem in PREFIXES.iter().filter_map(|it| name.strip_prefix(it)).chain([name.as_str()]) {
            // `google-cloud-storage` is in `google`, and `markdown-it-py` is `markdown_it`.
            let starts = stem.match_indices('_').map(|(end, _)| &stem[..end]).chain([stem]);
            self.modules.extend(starts.map(String::from));
        }
    }

    pub fn add_pyproject(&mut self, toml: &Value) {
        let setting = |pointer: &&str| toml.pointer(pointer);
        let environments = fields(&toml["tool"]["hatch"]["envs"]).map(|(_, it)| it);
        let hatch = environments.flat_map(|it| [&it["dependencies"], &it["extra-dependencies"]]);
        for list in LISTS.iter().filter_map(setting).chain(hatch) {
            let grouped = fields(list).flat_map(|(_, group)| items(group));
            items(list).chain(grouped).flat_map(strings).for_each(|it| self.add(it));
        }
        let groups = fields(&toml["tool"]["poetry"]["group"]).map(|(_, it)| &it["dependencies"]);
        let tables = TABLES.iter().filter_map(setting).chain(groups);
        tables.flat_map(fields).for_each(|(name, _)| self.add(name));
        if toml["tool"]["pytest"].is_object() {
            self.add("pytest");
        }
    }

    /// Takes the lines of `setup.cfg` or `tox.ini`, each with its section and key.
    pub fn add_ini(&mut self, lines: &[[&str; 3]]) {
        for &[section, key, value] in lines {
            match (section, key) {
                ("[options]", "install_requires" | "setup_requires" | "tests_require")
                | ("[options.extras_require]", _) => value.split(';').for_each(|it| self.add(it)),
                // tox writes a condition as `py312: name`.
                (_, "deps") => self.add(value.rsplit(": ").next().unwrap_or(value)),
                _ => {}
            }
        }
    }

    /// Takes the strings in each list or table that is given to a name like `install_requires`.
    pub fn add_setup_py(&mut self, text: &str) {
        self.add("setuptools");
        let (mut depth, mut is_named) = (0_usize, false);
        for line in text.to_lowercase().lines().filter(|it| !it.trim_start().starts_with('#')) {
            for (index, part) in line.split(['"', '\'']).enumerate() {
                let is_string = index % 2 == 1;
                if is_string && depth > 0 {
                    self.add(part);
                }
                for piece in part.split_inclusive(['[', '{', ']', '}', ',', ')']) {
                    is_named |= ["require", "depend", "deps"].iter().any(|it| piece.contains(it));
                    match piece.chars().next_back().filter(|_| !is_string) {
                        Some('[' | '{') if is_named || depth > 0 => depth += 1,
                        Some(']' | '}') => (depth, is_named) = (depth.saturating_sub(1), false),
                        Some(',' | ')') => is_named = false,
                        _ => {}
                    }
                }
            }
        }
    }

    /// Pipenv keeps each group of packages in a top-level table.
    fn add_groups(&mut self, document: &Value) {
        let is_group = |name: &str| !matches!(name, "_meta" | "requires" | "scripts" | "pipenv");
        let groups = fields(document).filter(|(name, _)| is_group(name));
        groups.flat_map(|(_, group)| fields(group)).for_each(|(name, _)| self.add(name));
    }
}
