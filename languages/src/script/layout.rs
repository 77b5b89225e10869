//! What its manifests add to the [`Layout`](kg_model::Layout).

use std::collections::BTreeMap;

use kg_model::RepoPath;

/// A `tsconfig.json` or `jsconfig.json`, or a config that one refers to, with all that it extends.
/// Those that a config refers to come directly after it in the layout.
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

/// The aliases that one bundler or test runner gives the files below `folder`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Aliases {
    pub folder: RepoPath,
    pub mappings: Vec<PathMapping>,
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
    /// From `bin`, each with the name of its command.
    pub binaries: Vec<(String, RepoPath)>,
    pub is_private: bool,
}

impl NodePackage {
    /// Whether it is published for others to import.
    pub fn is_library(&self) -> bool {
        !self.is_private
            && (self.programs.is_empty() || !self.entries.is_empty() || !self.exports.is_empty())
    }
}
