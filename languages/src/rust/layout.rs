//! What its manifests add to the [`Layout`](kg_model::Layout).

use kg_model::RepoPath;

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
    /// The name and the root file of each binary.
    pub binaries: Vec<(String, RepoPath)>,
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
