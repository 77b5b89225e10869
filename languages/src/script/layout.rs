//! What its manifests add to the [`Layout`](kg_model::Layout).

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use kg_model::RepoPath;
use rustc_hash::FxHashMap;

use crate::modules::reads;

/// A `tsconfig.json` or `jsconfig.json`, or a config that one refers to, with all that it extends.
/// Those that a config refers to come directly after it in the layout.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct TsConfig {
    pub folder: RepoPath,
    /// The files that a referenced config includes. `None` for a folder's own config, which
    /// governs the other files below the folder.
    pub files: Option<Vec<RepoPath>>,
    pub base_url: Option<RepoPath>,
    pub paths: PathTable,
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

/// The `paths` of a config. Thousands of packages may extend one table, so clones share it, and it
/// is compared and hashed by a fingerprint.
#[derive(Clone, Debug, Default)]
pub struct PathTable(Arc<IndexedMappings>);

#[derive(Debug, Default)]
struct IndexedMappings {
    mappings: Vec<PathMapping>,
    /// The places of the mappings, by what their patterns have before any `*`.
    by_prefix: FxHashMap<String, Vec<usize>>,
    fingerprint: u64,
}

impl PathTable {
    pub fn new(mappings: Vec<PathMapping>) -> Self {
        if mappings.is_empty() {
            return Self::default();
        }
        let mut by_prefix = FxHashMap::<_, Vec<_>>::default();
        for (place, PathMapping { pattern, .. }) in mappings.iter().enumerate() {
            let prefix = pattern.split_once('*').map_or(pattern.as_str(), |(prefix, _)| prefix);
            by_prefix.entry(prefix.to_owned()).or_default().push(place);
        }
        let fingerprint = reads::fingerprint(&mappings);
        Self(Arc::new(IndexedMappings { mappings, by_prefix, fingerprint }))
    }

    pub fn mappings(&self) -> &[PathMapping] {
        &self.0.mappings
    }

    /// The mappings whose patterns start as `specifier` does.
    pub fn starting_like(&self, specifier: &str) -> impl Iterator<Item = &PathMapping> {
        let longest = if self.mappings().is_empty() { 0 } else { specifier.len() };
        let prefixes = (0..=longest).filter_map(|end| specifier.get(..end));
        let places = prefixes.filter_map(|prefix| self.0.by_prefix.get(prefix)).flatten();
        places.map(|&place| &self.0.mappings[place])
    }
}

impl PartialEq for PathTable {
    fn eq(&self, other: &Self) -> bool {
        self.0.fingerprint == other.0.fingerprint
    }
}

impl Eq for PathTable {}

impl Hash for PathTable {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.fingerprint.hash(state);
    }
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
