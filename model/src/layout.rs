//! What manifests say about how module names map to files.

use crate::RepoPath;

/// Every list is sorted by path. A folder with no manifest has an empty layout, and still resolves.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Layout {
    pub ts_configs: Vec<TsConfig>,
    pub node_packages: Vec<NodePackage>,
    pub python_projects: Vec<PythonProject>,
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

/// A `tsconfig.json` or `jsconfig.json`, with its `extends` chain and its `references` merged in.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct TsConfig {
    pub folder: RepoPath,
    pub base_url: Option<RepoPath>,
    pub paths: Vec<PathMapping>,
    pub out_dir: Option<RepoPath>,
    pub root_dir: Option<RepoPath>,
}

/// Maps a specifier to files. Pattern and targets may each hold one `*`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PathMapping {
    pub pattern: String,
    /// In order of preference. They may lack an extension, or name built files.
    pub targets: Vec<RepoPath>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct NodePackage {
    pub folder: RepoPath,
    pub name: Option<String>,
    /// From `source`, `types`, `module` and `main`, in that order.
    pub entries: Vec<RepoPath>,
    /// From `exports`, with every condition's target. Patterns are `.` or start with `./`.
    pub exports: Vec<PathMapping>,
    /// From `imports`. Patterns start with `#`.
    pub imports: Vec<PathMapping>,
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

/// A folder with a `pyproject.toml`, `setup.py` or `setup.cfg`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct PythonProject {
    pub folder: RepoPath,
    /// Where top-level packages lie, in order: those configured, `src`, then the folder itself.
    pub roots: Vec<RepoPath>,
    /// Scripts and plug-ins, as `package.module:name` or `package.module`.
    pub entry_points: Vec<String>,
    /// Whether it is built into a package that others can import.
    pub is_library: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct GoModule {
    pub folder: RepoPath,
    pub path: String,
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

/// The files that `compile_commands.json` builds with the same search path.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Compilation {
    pub files: Vec<RepoPath>,
    /// In the order of the search. Those outside the root are left out.
    pub include_folders: Vec<RepoPath>,
}

/// A folder with a `.csproj`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct DotnetProject {
    pub folder: RepoPath,
    /// The namespaces that `<Using Include>` brings into each of its files.
    pub usings: Vec<String>,
}

/// A folder with a `composer.json`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ComposerPackage {
    pub folder: RepoPath,
    /// From `psr-4`: each namespace, dotted, with a folder that holds it.
    pub autoload: Vec<(String, RepoPath)>,
    pub is_library: bool,
}
