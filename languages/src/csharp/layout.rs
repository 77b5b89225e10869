//! What its manifests add to the [`Layout`](kg_model::Layout).

use kg_model::RepoPath;

use crate::modules::Using;

/// A folder with a `.csproj`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct DotnetProject {
    pub folder: RepoPath,
    pub usings: Vec<Using>,
}
