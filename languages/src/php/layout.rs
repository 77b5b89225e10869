//! What its manifests add to the [`Layout`](kg_model::Layout).

use kg_model::RepoPath;

/// A folder with a `composer.json`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ComposerPackage {
    pub folder: RepoPath,
    /// From `psr-4`: each namespace, dotted, with a folder that holds it.
    pub autoload: Vec<(String, RepoPath)>,
    pub is_library: bool,
}
