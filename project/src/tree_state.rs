//! A record of a tree that is small enough to keep, and from which that tree can be linked again.
//! Facts are cached by content, so that needs neither git nor the old text.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use kg_ingest::{ReadError, export_revision};
use kg_languages::manifests::read_layout;
use kg_languages::{listed_as, name_after, role_of};
use kg_model::{Layout, Links, RepoPath, SourceFile};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::cache::{CachedLinker, FactsCache};
use crate::deadline::Deadline;
use crate::extraction::{Extracted, Extraction};
use crate::inputs::{Digest, listed_manifests};
use crate::lock::WriterLock;
use crate::pool::in_own_pool;
use crate::scan::{Scan, ScanMemory};
use crate::snapshot_meta::SnapshotMeta;
use crate::{Error, Project};

/// The parsed files of a tree, sorted by path.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TreeState(Vec<(RepoPath, Digest)>);

/// A tree with the edges of the syntax rung.
pub struct LinkedTree {
    /// Sorted by path. A file that two trees have alike shares its facts between them.
    pub files: Vec<SourceFile>,
    pub layout: Arc<Layout>,
    pub links: Links,
}

pub struct TreeChange {
    pub state: TreeState,
    /// The earlier tree and the present one. `None` if they are alike, or if the cache has lost a
    /// file of the earlier one.
    pub trees: Option<[LinkedTree; 2]>,
    /// Whether a file has gained a syntax error. Half of its symbols may then seem to be gone, so
    /// `state` and the present tree still have its earlier version.
    pub is_unfinished: bool,
}

impl Project {
    /// The tree of the last snapshot. `None` until there is one. It never builds or waits.
    pub fn indexed_tree(&self) -> Option<TreeState> {
        Some(TreeState::of_snapshot(&*self.last_meta()?))
    }

    /// Whether some process is writing the index just now.
    pub fn is_being_indexed(&self) -> bool {
        let lock = WriterLock::take_by(self.index_folder(), Deadline(Some(Instant::now())), || {});
        matches!(lock, Err(Error::OutOfTime(_)))
    }

    /// The tree as it is now. It parses what is new, and links nothing.
    pub fn tree_now(&self) -> Result<TreeState, Error> {
        let scan = self.scan_now()?;
        match self.last_meta().filter(|meta| scan.finds(&meta.inputs)) {
            Some(meta) => Ok(TreeState::of_snapshot(&meta)),
            None => in_own_pool(|| TreeState::of(&self.extract_all(&scan))),
        }
    }

    pub fn tree_at(&self, revision: &str) -> Result<TreeState, Error> {
        let export = tempfile::tempdir().map_err(Error::cache(&std::env::temp_dir()))?;
        let (folder, memory): (&Path, _) = (export.path(), ScanMemory::default());
        export_revision(self.root(), revision, folder)?;
        let scan = Scan::of(folder, None, &memory, None)?;
        in_own_pool(|| TreeState::of(&self.extract_all(&scan)))
    }

    /// Links both `earlier` and the tree as it is now, with today's manifests.
    pub fn change_since(&self, earlier: &TreeState) -> Result<TreeChange, Error> {
        let scan = self.scan_now()?;
        in_own_pool(|| {
            let extracted = self.extract_all(&scan);
            let (mut state, mut now) = (TreeState::of(&extracted), extracted.files);
            let Some(before) = self.recall(earlier, &state, &now) else {
                return TreeChange { state, trees: None, is_unfinished: false };
            };
            let mut is_unfinished = false;
            for (file, entry) in now.iter_mut().zip(&mut state.0) {
                let Some(at) = earlier.position(&file.path) else { continue };
                if file.facts.language.is_code()
                    && !file.facts.problems.is_empty()
                    && before[at].facts.problems.is_empty()
                {
                    (*file, *entry) = (before[at].clone(), earlier.0[at].clone());
                    is_unfinished = true;
                }
            }
            let trees = (state != *earlier).then(|| {
                let store = self.folders.store();
                let mut cached = CachedLinker::load(&store);
                let before = earlier.link(before, layout_of(earlier, &scan).into(), &mut cached);
                let now = state.link(now, extracted.layout, &mut cached);
                cached.save(&store);
                [before, now]
            });
            TreeChange { state, trees, is_unfinished }
        })
    }

    /// The files of `earlier`, taken from the present ones or else from the cache.
    fn recall(
        &self,
        earlier: &TreeState,
        state: &TreeState,
        now: &[SourceFile],
    ) -> Option<Vec<SourceFile>> {
        let cache = FactsCache::open(self.folders.facts());
        let files = earlier.0.par_iter().map(|(path, digest)| {
            if let Some(at) = state.position(path).filter(|&at| state.0[at].1 == *digest) {
                return Some(now[at].clone());
            }
            let mut facts = cache.get(listed_as(path)?, digest)?;
            name_after(path, &mut facts);
            let role = role_of(path, facts.language, digest.has_generated_header);
            Some(SourceFile { path: path.clone(), role, facts: facts.into() })
        });
        files.collect()
    }

    fn last_meta(&self) -> Option<Arc<SnapshotMeta>> {
        SnapshotMeta::shared(&self.snapshots.current().ok()??)
    }

    fn scan_now(&self) -> Result<Scan<'_>, Error> {
        let (store, evidence) = (self.folders.store(), self.evidence.stamp());
        Scan::of(self.root(), Some(store), &self.resident.scans, evidence)
    }

    fn extract_all(&self, scan: &Scan) -> Extracted {
        let (cache, meta) = (FactsCache::open(self.folders.facts()), self.last_meta());
        let (last, deadline) = (meta.as_deref(), Deadline::NONE);
        Extraction { scan, cache, last, earlier: None, deadline, progress: &|_| {} }.run()
    }
}

impl TreeState {
    /// It ignores documents and data.
    pub fn hash_of_code(&self) -> u64 {
        let code = self.0.iter().filter(|(path, _)| listed_as(path).is_some_and(|it| it.is_code()));
        code.fold(0, |hash, (path, digest)| {
            xxh3_64_with_seed(&[path.as_str().as_bytes(), &digest.hash].concat(), hash)
        })
    }

    /// Whether both have the file with the same text, or neither has it.
    pub fn agrees_on(&self, other: &Self, path: &RepoPath) -> bool {
        let digest = |tree: &Self| tree.position(path).map(|at| tree.0[at].1);
        digest(self) == digest(other)
    }

    fn of(extracted: &Extracted) -> Self {
        let is_parsed = |path| extracted.files.binary_search_by(|it| it.path.cmp(path)).is_ok();
        let sources = extracted.inputs.sources.iter().filter(|(path, _)| is_parsed(path));
        Self(sources.filter_map(|(path, it)| Some((path.clone(), *it.as_ref().ok()?))).collect())
    }

    fn of_snapshot(meta: &SnapshotMeta) -> Self {
        Self(meta.indexed().map(|(path, digest)| (path.clone(), digest)).collect())
    }

    fn position(&self, path: &RepoPath) -> Option<usize> {
        self.0.binary_search_by(|it| it.0.cmp(path)).ok()
    }

    fn link(
        &self,
        files: Vec<SourceFile>,
        layout: Arc<Layout>,
        with: &mut CachedLinker,
    ) -> LinkedTree {
        let contents = Vec::from_iter(self.0.iter().map(|(_, digest)| digest.hash));
        let linked = with.linker.link(&files, &layout, kg_frameworks::ALL, &contents);
        LinkedTree { links: linked.links.into_links(), files, layout }
    }
}

/// A layout also depends on which sources there are, such as the files that make a folder a package.
fn layout_of(tree: &TreeState, scan: &Scan) -> Layout {
    let listed = scan.listing.sources.iter().map(|(file, language)| (&file.path, *language));
    let is_parsed = |path| tree.position(path).is_some();
    let recorded = tree.0.iter().filter_map(|(path, _)| Some((path, listed_as(path)?)));
    // A file that could not be parsed is listed but not recorded. Leaving it out would give another
    // layout than the index has, and so link every file again.
    let is_same = listed.clone().filter(|it| is_parsed(it.0)).count() == tree.0.len();
    let sources = if is_same { Vec::from_iter(listed) } else { Vec::from_iter(recorded) };
    let manifests = listed_manifests(&scan.listing);
    let mut read = |path: &RepoPath| match scan.stamps.read_manifest(path) {
        Ok((_, text)) => Ok(Some(text.into())),
        Err(ReadError::Missing) => Ok(None),
        Err(error) => Err(error.to_string()),
    };
    read_layout(&sources, &Vec::from_iter(&manifests), &mut read)
}
