//! What its manifests add to the [`Layout`](kg_model::Layout).

use kg_model::RepoPath;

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
    /// The commands that installing it makes, each with its `package.module:name`.
    pub scripts: Vec<(String, String)>,
    /// Whether it is built into a package that others can import.
    pub is_library: bool,
}

/// A top-level module that a declared dependency may provide, in lower case. They are sorted.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PythonDependency(pub String);
