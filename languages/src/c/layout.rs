//! What its manifests add to the [`Layout`](kg_model::Layout).

use kg_model::RepoPath;
use kg_model::preprocessor::Setting;

/// The files that `compile_commands.json` builds with the same search path and macros.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Compilation {
    pub files: Vec<RepoPath>,
    /// In the order of the search. Those outside the root are left out.
    pub include_folders: Vec<RepoPath>,
    /// The `-D` and `-U` flags, in order.
    pub macros: Vec<Setting>,
}
