//! What its manifests add to the [`Layout`](kg_model::Layout).

use kg_model::RepoPath;

use crate::modules::Using;

/// A folder with a `.csproj`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct DotnetProject {
    pub folder: RepoPath,
    pub usings: Vec<Using>,
    /// The namespace of a Razor file that lies directly in the folder.
    pub root_namespace: String,
    /// Whether its SDK makes a server, a worker or a program for the browser.
    pub is_hosted: bool,
    /// Whether it has settings that only a published package needs.
    pub is_package: bool,
    /// The folders of the projects that it refers to.
    pub references: Vec<RepoPath>,
}
