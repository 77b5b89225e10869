//! What manifests say about how module names map to files.

use std::collections::{BTreeMap, BTreeSet};

use crate::RepoPath;
use crate::preprocessor::Setting;

/// Every list is sorted by path. A folder with no manifest has an empty layout, and still resolves.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Layout {
    /// Those that a config refers to come directly after it.
    pub ts_configs: Vec<TsConfig>,
    pub node_packages: Vec<NodePackage>,
    pub node_modules: Vec<NodeModules>,
    pub python_projects: Vec<PythonProject>,
    /// The top-level modules that declared dependencies may provide, in lower case.
    pub python_dependencies: BTreeSet<String>,
    pub go_modules: Vec<GoModule>,
    pub cargo_packages: Vec<CargoPackage>,
    pub compilations: Vec<Compilation>,
    pub dotnet_projects: Vec<DotnetProject>,
    pub composer_packages: Vec<ComposerPackage>,
    /// Manifests that could not be understood, each as a sentence that starts with its path.
    pub warnings: Vec<String>,
    /// The paths that those start with.
    pub broken: Vec<RepoPath>,
}

/// A `tsconfig.json` or `jsconfig.json`, or a config that one refers to, with all that it extends.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct TsConfig {
    pub folder: RepoPath,
    /// The files that a referenced config includes. `None` for a folder's own config, which
    /// governs the other files below the folder.
    pub files: Option<Vec<RepoPath>>,
    pub base_url: Option<RepoPath>,
    pub paths: Vec<PathMapping>,
    pub out_dir: Option<RepoPath>,
    pub root_dir: Option<RepoPath>,
    pub root_dirs: Vec<RepoPath>,
    pub module_suffixes: Vec<String>,
    pub custom_conditions: Vec<String>,
    /// What `module` compiles an `import` statement to. `None` where the file's package decides.
    pub loader: Option<Loader>,
    /// Whether `moduleResolution` is `bundler`, which leaves the `node` condition out.
    pub is_bundled: bool,
    /// Whether an import stays in the output although it names only types.
    pub keeps_imports: bool,
    pub emits_decorator_metadata: bool,
}

/// How a JavaScript module is loaded, which chooses among a package's `exports`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Loader {
    Import,
    Require,
}

/// Maps a specifier to files. Pattern and targets may each hold one `*`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PathMapping {
    pub pattern: String,
    /// In order of preference. They may lack an extension, or name built files.
    pub targets: Vec<RepoPath>,
}

/// One entry of `exports`, `imports` or an import map. Pattern and targets may each hold one `*`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PackageMapping {
    pub pattern: String,
    /// Each with the conditions that it needs. The first one whose conditions all hold wins.
    pub targets: Vec<(Vec<String>, PackageTarget)>,
}

impl PackageMapping {
    /// The files that it names under any condition.
    pub fn files(&self) -> impl Iterator<Item = &RepoPath> {
        self.targets.iter().filter_map(|(_, target)| match target {
            PackageTarget::File(file) => Some(file),
            _ => None,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PackageTarget {
    /// It may be a built file.
    File(RepoPath),
    /// A specifier of another package.
    Package(String),
    /// `null`, which forbids the import.
    Hidden,
}

/// The packages that an install makes visible to the files below `folder`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct NodeModules {
    pub folder: RepoPath,
    /// By the name that imports use: the package's folder, or `None` if it is outside the project.
    pub packages: BTreeMap<String, Option<RepoPath>>,
}

/// A folder with a `package.json` or a `deno.json`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct NodePackage {
    pub folder: RepoPath,
    pub name: Option<String>,
    /// From `type`.
    pub loader: Option<Loader>,
    /// From `source`, `types`, `module` and `main`, in that order.
    pub entries: Vec<RepoPath>,
    /// From `exports`. Patterns are `.` or start with `./`.
    pub exports: Vec<PackageMapping>,
    /// From `imports`. Patterns start with `#`.
    pub imports: Vec<PackageMapping>,
    /// Deno's, which also holds in the packages below the folder.
    pub import_map: Vec<PackageMapping>,
    /// From `bin` and `browser`, and the files that `scripts` name.
    pub programs: Vec<RepoPath>,
    pub is_private: bool,
}

impl NodePackage {
    /// Whether it is published for others to import.
    pub fn is_library(&self) -> bool {
        !self.is_private
            && (self.programs.is_empty() || !self.entries.is_empty() || !self.exports.is_empty())
    }
}

/// A folder with a `pyproject.toml`, `setup.py` or `setup.cfg`, or where pytest is given a path.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct PythonProject {
    pub folder: RepoPath,
    /// Where top-level packages lie, in order: those configured, `src`, then the folder itself.
    pub roots: Vec<RepoPath>,
    /// Dotted package names, each with the folder that `package-dir` installs under that name.
    pub renamed: Vec<(String, RepoPath)>,
    /// Scripts and plug-ins, as `package.module:name` or `package.module`.
    pub entry_points: Vec<String>,
    /// Whether it is built into a package that others can import.
    pub is_library: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct GoModule {
    pub folder: RepoPath,
    pub path: String,
    /// The module paths that it requires.
    pub requirements: Vec<String>,
    /// Module paths that `replace` maps to folders below the root, here or in a `go.work`.
    pub replacements: Vec<(String, RepoPath)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CargoPackage {
    pub folder: RepoPath,
    /// As in `[package]`, hyphens included.
    pub name: String,
    pub is_2015_edition: bool,
    /// The library's name in code, and its root file.
    pub library: Option<(String, RepoPath)>,
    /// Root files of binaries, tests, examples, benchmarks and the build script, declared or found.
    pub other_roots: Vec<RepoPath>,
    /// Of every kind and target, with `workspace = true` filled in.
    pub dependencies: Vec<CargoDependency>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CargoDependency {
    /// The package's own name.
    pub package: String,
    /// Its name in code, with underscores, when the manifest renames it.
    pub rename: Option<String>,
    /// Where `path` points, if that is below the root.
    pub folder: Option<RepoPath>,
}

/// The files that `compile_commands.json` builds with the same search path and macros.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Compilation {
    pub files: Vec<RepoPath>,
    /// In the order of the search. Those outside the root are left out.
    pub include_folders: Vec<RepoPath>,
    /// The `-D` and `-U` flags, in order.
    pub macros: Vec<Setting>,
}

/// A folder with a `.csproj`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct DotnetProject {
    pub folder: RepoPath,
    pub usings: Vec<Using>,
}

/// What `<Using Include>` brings into each file of a project.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Using {
    /// The dotted path of a namespace or a type. A generic type ends in its arity, as in ``List`1``.
    pub path: String,
    pub alias: Option<String>,
    pub is_static: bool,
}

/// A folder with a `composer.json`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ComposerPackage {
    pub folder: RepoPath,
    /// From `psr-4`: each namespace, dotted, with a folder that holds it.
    pub autoload: Vec<(String, RepoPath)>,
    pub is_library: bool,
}
