//! What manifests say about how module names map to files.

use std::any::{Any, type_name};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use xxhash_rust::xxh3::Xxh3Default;

use crate::{Name, RepoPath};

/// Lists that each language fills with types of its own, sorted by path. A folder with no manifest
/// has an empty layout, and still resolves.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Layout {
    lists: Vec<List>,
    /// The names under which the checkout's own packages are published.
    pub package_names: Vec<Name>,
    /// The folder of a manifest, and a package that it depends on. They show which frameworks are used.
    pub dependencies: Vec<(RepoPath, Name)>,
    /// Manifests that could not be understood, each as a sentence that starts with its path.
    pub warnings: Vec<String>,
    /// The paths of the manifests in `warnings`.
    pub broken: Vec<RepoPath>,
}

impl Layout {
    /// Adds a language's list. Call this at most once for each type `T`.
    pub fn add<T: Any + Hash + Send + Sync>(&mut self, items: Vec<T>) {
        if !items.is_empty() {
            let mut hasher = Xxh3Default::new();
            (type_name::<T>(), &items).hash(&mut hasher);
            self.lists.push(List { fingerprint: hasher.finish(), items: Arc::new(items) });
        }
    }

    pub fn all<T: Any>(&self) -> &[T] {
        let found = self.lists.iter().find_map(|list| list.items.downcast_ref::<Vec<T>>());
        found.map_or(&[], Vec::as_slice)
    }
}

#[derive(Clone, Debug)]
struct List {
    /// A hash of the items, used to compare them without knowing their type.
    fingerprint: u64,
    items: Arc<dyn Any + Send + Sync>,
}

impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint
    }
}

impl Eq for List {}

impl Hash for List {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.fingerprint.hash(state);
    }
}
