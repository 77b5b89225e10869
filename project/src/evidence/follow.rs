//! Finds a checkout's evidence after the checkout was moved or renamed.
//!
//! If the checkout's folder still has its id, the evidence is moved. After a move across file
//! systems only the text is the same, which is also true of a copy. So then the evidence is copied
//! and the original stays.

use std::cmp::Reverse;
use std::path::Path;
use std::{fs, io};

use kg_ingest::Worktree;
use kg_resolvers::ladder::EvidenceStore;
use xxhash_rust::xxh3::xxh3_64;

use super::folder::{EvidenceFolder, move_aside};
use super::similarity::{ANY, SAME_PROJECT, Similarity, similarity};
use super::{EvidenceFile, lock_all};
use crate::Error;
use crate::cache::{Folders, checksummed};
use crate::folder_id::FolderId;
use crate::home::entries;

/// This file in the index's folder records a search that found nothing, so that the next question
/// does not repeat it.
const LAST_SEARCH_FILE: &str = "evidence-search";
/// A project that is cloned to one path again and again, as in CI, leaves an evidence folder behind
/// each time. Only this many are kept.
const MAX_LEFT_AT_ONE_PATH: usize = 4;

impl EvidenceFile {
    /// Fetches the evidence that this checkout stored under an earlier path, and moves aside any
    /// that another checkout stored under this path. Once a checkout has evidence of its own, this
    /// reads only one small file.
    pub fn follow(&self) -> Result<(), Error> {
        self.follow_unless(|_| true)
    }

    /// Like [`EvidenceFile::follow`], for a tree that has changed since that was called.
    pub fn follow_after_edit(&self) -> Result<(), Error> {
        self.follow_unless(|edits_matter| !edits_matter)
    }

    /// Looks for this checkout's evidence. The caller must hold [`lock_all`]. Returns whether an
    /// edit to the checkout could change the result.
    pub(super) fn search(&self, id: FolderId) -> io::Result<bool> {
        let own = &self.folder;
        if own.path.exists() {
            match own.owner() {
                Some(owner) if owner == id => return Ok(false),
                None if is_in_place(own) => return own.assign_to(id).map(|()| false),
                _ if own.files().is_empty() => fs::remove_dir_all(&own.path)?,
                _ => {
                    Folders::create_for(&own.root, &own.path)?;
                    move_aside(&own.path, "left")?;
                }
            }
        }
        let candidates = self.candidates();
        let Some(found) = candidates.iter().find(|it| id.is_unique() && it.owner() == Some(id))
        else {
            return self.copy_alike(candidates, id);
        };
        // The `root` file is written before the rename, so that the next search completes an
        // interrupted move.
        Folders::create_for(&own.root, &found.path)?;
        fs::rename(&found.path, &own.path).map(|()| false)
    }

    /// `is_final` gets the result of the last search, and says whether that search need not be
    /// repeated while the candidates are the same.
    fn follow_unless(&self, is_final: impl Fn(bool) -> bool) -> Result<(), Error> {
        let root = &self.folder.root;
        // A missing root is left for the scan to report.
        let Ok(id) = FolderId::of(root) else { return Ok(()) };
        if self.folder.owner() == Some(id) {
            return Ok(());
        }
        let (candidates, note) = (self.candidates(), self.index_folder.join(LAST_SEARCH_FILE));
        let state = state_of(root, &candidates);
        let last_search = || checksummed::decode(&fs::read(&note).ok()?, state);
        if !self.folder.path.exists()
            && (candidates.is_empty() || last_search().is_some_and(is_final))
        {
            return Ok(());
        }
        let _lock = lock_all(&self.home)?;
        let edits_matter = self.search(id).map_err(Error::evidence(&self.folder.path))?;
        if !self.folder.path.exists() {
            // A failure only costs another search.
            let _ = fs::write(note, checksummed::encode(&edits_matter, state));
        }
        Ok(())
    }

    /// The folders whose checkouts may have become this one.
    fn candidates(&self) -> Vec<EvidenceFolder> {
        let mut all = EvidenceFolder::all_in(&self.home.evidence());
        all.retain(|it| it.owner().is_none() || has_lost_its_checkout(it));
        all
    }

    /// Copies the evidence of every candidate whose text matches, since the text cannot tell which
    /// of them was this checkout.
    fn copy_alike(&self, mut candidates: Vec<EvidenceFolder>, id: FolderId) -> io::Result<bool> {
        let root = &self.folder.root;
        candidates.retain(|it| may_have_been_at(root, &it.root));
        candidates.sort_by_cached_key(|it| {
            Reverse((it.root.file_name() == root.file_name(), it.written_at()))
        });
        let (mut taken, mut left_here, mut edits_matter) =
            (EvidenceStore::default(), Vec::new(), false);
        for candidate in candidates {
            let Ok(store) = candidate.read() else { continue };
            let was_here = candidate.root == *root;
            match similarity(&store, root, if was_here { ANY } else { SAME_PROJECT }) {
                Similarity::Unrelated => {}
                _ if !has_lost_its_checkout(&candidate) && is_in_place(&candidate) => {}
                Similarity::SamePaths => edits_matter = true,
                Similarity::SameText => {
                    taken.merge_older(store);
                    left_here.extend(was_here.then_some(candidate));
                }
            }
        }
        if !taken.is_empty() {
            self.folder.write(&taken)?;
            self.folder.assign_to(id)?;
        }
        for oldest in left_here.iter().skip(MAX_LEFT_AT_ONE_PATH).filter(|it| it.files().len() == 1)
        {
            fs::remove_dir_all(&oldest.path)?;
        }
        Ok(edits_matter)
    }
}

/// A folder with only hidden files counts as gone too, because that is what `mv old/* new` leaves.
fn has_lost_its_checkout(folder: &EvidenceFolder) -> bool {
    let is_hidden = |entry: fs::DirEntry| entry.file_name().as_encoded_bytes().starts_with(b".");
    folder.is_left_behind() || entries(&folder.root).all(is_hidden)
}

/// For evidence with no recorded owner: whether it was written by the checkout that is now at its
/// root.
fn is_in_place(folder: &EvidenceFolder) -> bool {
    let (Ok(id), Some(written_at)) = (FolderId::of(&folder.root), folder.written_at()) else {
        return !folder.files().is_empty();
    };
    match folder.read() {
        Ok(store) => {
            !id.is_younger_than(written_at)
                && similarity(&store, &folder.root, ANY) == Similarity::SameText
        }
        // Unreadable evidence stays in place, so that answers keep warning about it.
        Err(_) => true,
    }
}

/// Whether the checkout at `root` could have been moved from `earlier`. Worktrees of one repository
/// share their text, so only the original name, which git keeps, tells a moved worktree from a new
/// one.
fn may_have_been_at(root: &Path, earlier: &Path) -> bool {
    let Some(worktree) = Worktree::enclosing(root).filter(|it| it.top() == root) else {
        return true;
    };
    let git_folder = worktree.git_folder();
    !git_folder.parent().is_some_and(|parent| parent.ends_with("worktrees"))
        || [root.file_name(), git_folder.file_name()].contains(&earlier.file_name())
}

/// A hash of all that the outcome of a search depends on, apart from the text of files.
fn state_of(root: &Path, candidates: &[EvidenceFolder]) -> u64 {
    let describe = |it: &EvidenceFolder| {
        (it.path.clone(), it.written_at(), has_lost_its_checkout(it), FolderId::of(&it.root).ok())
    };
    let described: Vec<_> = candidates.iter().map(describe).collect();
    let modified = fs::metadata(root).and_then(|metadata| metadata.modified()).ok();
    xxh3_64(format!("{modified:?} {described:?}").as_bytes())
}
