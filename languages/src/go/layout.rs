//! What its manifests add to the [`Layout`](kg_model::Layout).

use kg_model::RepoPath;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct GoModule {
    pub folder: RepoPath,
    pub path: String,
    /// The module paths that it requires.
    pub requirements: Vec<String>,
    /// Module paths that `replace` maps to folders below the root, here or in a `go.work`.
    pub replacements: Vec<(String, RepoPath)>,
}
