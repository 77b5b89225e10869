//! Which files have changed on disk since a server last heard of them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use kg_languages::HasSpec;
use kg_model::{Family, RepoPath};
use lsp_types::FileChangeType;

use super::Sources;

type Stamp = (u64, Option<SystemTime>);

#[derive(Default)]
pub(super) struct Stamps {
    sources: BTreeMap<RepoPath, Stamp>,
    manifests: BTreeMap<RepoPath, Stamp>,
}

impl Stamps {
    /// Takes the stamps of the files in `family`, or of all files if that is `None`.
    pub fn take(sources: Sources<'_, '_>, family: Option<Family>) -> Self {
        let stamped = |path: RepoPath| {
            let metadata = path.on_disk(sources.root).metadata().ok()?;
            Some((path, (metadata.len(), metadata.modified().ok())))
        };
        let (mut stamps, mut folders) = (Self::default(), BTreeSet::new());
        for file in sources.files() {
            let own = file.facts.language.family();
            if family.is_none_or(|family| family == own) {
                stamps.sources.extend(stamped(file.path.clone()));
                folders.extend(file.path.ancestors().map(|folder| (folder, own)));
            }
        }
        for (folder, family) in folders {
            let paths =
                family.spec().tools.project_files.iter().filter_map(|name| folder.join(name));
            stamps.manifests.extend(paths.filter_map(stamped));
        }
        stamps
    }

    /// The manifests that have no other manifest in a folder above them.
    pub fn outermost_manifests(&self, root: &Path) -> Vec<PathBuf> {
        let folders: BTreeSet<_> = self.manifests.keys().map(RepoPath::folder).collect();
        let is_outermost =
            |path: &&RepoPath| !path.ancestors().skip(1).any(|it| folders.contains(&it));
        self.manifests.keys().filter(is_outermost).map(|path| path.on_disk(root)).collect()
    }

    pub fn has_same_manifests(&self, earlier: &Self) -> bool {
        self.manifests == earlier.manifests
    }

    pub fn changes_since(&self, earlier: &Self) -> Vec<(RepoPath, FileChangeType)> {
        let written =
            self.sources.iter().filter_map(|(path, stamp)| match earlier.sources.get(path) {
                None => Some((path.clone(), FileChangeType::CREATED)),
                Some(old) => (old != stamp).then(|| (path.clone(), FileChangeType::CHANGED)),
            });
        let gone = earlier.sources.keys().filter(|path| !self.sources.contains_key(*path));
        written.chain(gone.map(|path| (path.clone(), FileChangeType::DELETED))).collect()
    }
}
