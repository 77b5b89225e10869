//! Walks the folders below a root. A second walk reads only those that have changed.
//!
//! That relies on a folder's stamp changing with its entries, which only some file systems promise.
//! On others, every folder is read each time.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use std::{fs, io};

use kg_model::{RepoPath, SkipReason};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::rules::{RuleSources, Rules};
use super::{Folder, Listing, MAX_SOURCE_FILES, Visit, Wanted};
use crate::{Stamp, stamps_tell_entries};

const FOLDERS_PER_BATCH: usize = 1024;

/// It must be given the same root each time.
#[derive(Default)]
pub struct Walker {
    folders: FxHashMap<RepoPath, Arc<Known>>,
    /// The files that decided what is ignored. One that is missing has no stamp.
    rule_files: Vec<(PathBuf, Option<Stamp>)>,
}

struct Known {
    visit: Visit,
    /// From before the folder was read. `None` if it may stay the same although the visit would not.
    stamp: Option<Stamp>,
}

impl Walker {
    /// Gives what [`discover`](super::discover) does.
    pub fn discover(&mut self, root: &Path) -> io::Result<Listing> {
        let (mut last, started) = (std::mem::take(self), SystemTime::now());
        let device = stamp_of(root).filter(|_| stamps_tell_entries(root)).map(|it| it.device());
        if last.rule_files.iter().any(|(path, stamp)| stamp_of(&root.join(path)) != *stamp) {
            last.folders.clear();
        }
        let is_trusted =
            |stamp: &Stamp| stamp.is_settled(started) && Some(stamp.device()) == device;
        let stamp = |folder: &RepoPath| stamp_of(&folder.on_disk(root)).filter(is_trusted);
        let wanted = Wanted::Indexed { at_most: MAX_SOURCE_FILES };
        let (listing, known) = last.walk(root, wanted, stamp)?;
        let stamps = listing.rule_files.iter().map(|it| (it.clone(), stamp_of(&root.join(it))));
        let rule_files = Vec::from_iter(stamps);
        // A newer stamp may belong to an edit that this walk has missed, and a file may have gone
        // after it was read.
        let existed = last.rule_files.iter().filter(|it| it.1.is_some()).map(|it| &it.0);
        let existed = FxHashSet::from_iter(existed);
        let is_certain = |(path, stamp): &(PathBuf, Option<Stamp>)| match stamp {
            Some(stamp) => stamp.is_settled(started),
            None => !existed.contains(path),
        };
        if rule_files.iter().all(is_certain) {
            *self = Self { folders: known, rule_files };
        }
        Ok(listing)
    }

    fn walk(
        &self,
        root: &Path,
        wanted: Wanted,
        stamp: impl Fn(&RepoPath) -> Option<Stamp> + Sync,
    ) -> io::Result<(Listing, FxHashMap<RepoPath, Arc<Known>>)> {
        fs::read_dir(root)?;
        let mut reading = RuleSources::default();
        let top = Folder { path: RepoPath::default(), rules: Rules::above(root, &mut reading) };
        let has_same_rules =
            self.rule_files.iter().map(|it| &it.0).take(reading.files.len()).eq(&reading.files);
        let mut listing = Listing { rule_files: reading.files, ..Listing::default() };
        let mut all = FxHashMap::with_capacity_and_hasher(self.folders.len(), <_>::default());
        let mut pending = vec![(Arc::new(top), has_same_rules)];
        // Folders are visited in batches, so that deep nesting cannot overflow the stack and the limit
        // on files is noticed early.
        while !pending.is_empty() {
            let batch = pending.par_drain(pending.len().saturating_sub(FOLDERS_PER_BATCH)..);
            let visits = batch.map(|(folder, has_same_rules)| {
                let last = self.folders.get(&folder.path).filter(|_| has_same_rules);
                let known = visit(root, &folder, wanted, last, stamp(&folder.path));
                let passes_same_rules = last.is_some_and(|last| last.has_rules_of(&known));
                (folder.path.clone(), known, passes_same_rules)
            });
            for (path, known, has_same_rules) in visits.collect::<Vec<_>>() {
                listing.extend(&known.visit.found);
                pending
                    .extend(known.visit.folders.iter().map(|it| (Arc::clone(it), has_same_rules)));
                all.insert(path, known);
            }
            if matches!(wanted, Wanted::Indexed { at_most } if listing.sources.len() > at_most) {
                return Err(io::ErrorKind::QuotaExceeded.into());
            }
        }
        listing.sort();
        Ok((listing, all))
    }
}

/// Reads every folder. The second list has the paths that are wanted without their stamps.
pub(super) fn walk(root: &Path, wanted: Wanted) -> io::Result<(Listing, Vec<RepoPath>)> {
    let (listing, known) = Walker::default().walk(root, wanted, |_| None)?;
    let mut paths = Vec::from_iter(known.values().flat_map(|it| &it.visit.paths).cloned());
    paths.sort_unstable();
    Ok((listing, paths))
}

fn visit(
    root: &Path,
    folder: &Folder,
    wanted: Wanted,
    last: Option<&Arc<Known>>,
    stamp: Option<Stamp>,
) -> Arc<Known> {
    let is_same = |last: &&Arc<Known>| {
        let mut files = last.visit.stamped.iter();
        stamp.is_some()
            && stamp == last.stamp
            && files.all(|file| stamp_of(&file.path.on_disk(root)) == Some(file.stamp))
    };
    last.filter(is_same).cloned().unwrap_or_else(|| {
        let visit = Visit::of(root, folder, wanted);
        // What could not be read may become readable without any change to a stamp.
        let is_whole = visit.found.skipped.iter().all(|it| it.reason != SkipReason::Unreadable);
        Arc::new(Known { visit, stamp: stamp.filter(|_| is_whole) })
    })
}

impl Known {
    /// Whether two visits of a folder, with the same rules from above, hand the same rules down.
    fn has_rules_of(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|it| &it.visit.found);
        own.rule_files == others.rule_files && own.skipped == others.skipped
    }
}

fn stamp_of(path: &Path) -> Option<Stamp> {
    fs::symlink_metadata(path).ok().map(|metadata| Stamp::of(&metadata))
}
