//! Remembers the stamp of every file and folder that a scan saw. The next freshness check then only
//! has to `stat` them, and lists no folder.
//!
//! This relies on a folder's stamp changing with its entries, which only some file systems promise.
//! On others there is no such cache, and every check is a full scan.

use std::fs;
use std::hash::BuildHasher;
use std::io;
use std::path::{Path, PathBuf};

use kg_ingest::{ReadError, Stamp, Worktree, git_environment, stamps_tell_entries};
use kg_model::SkipReason;
use kg_store::{Store, Table};
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use crate::evidence::EvidenceStamp;
use crate::inputs::Inputs;
use crate::scan::Scan;
use crate::version;

const KEY: &[u8] = b"paths";
/// A job with fewer paths than this is not worth waking another thread for.
const MIN_PATHS_PER_JOB: usize = 128;

#[derive(Serialize, Deserialize)]
struct StatCache<'a> {
    global_inputs: GlobalInputs,
    /// Each path, relative to the root, with a hash of its stamp.
    #[serde(borrow)]
    paths: Vec<(&'a str, [u8; 8])>,
}

/// The inputs other than files, which are cheap enough to read again for each check.
#[derive(PartialEq, Serialize, Deserialize)]
struct GlobalInputs {
    snapshot: PathBuf,
    worktree: Option<PathBuf>,
    /// A hash of the variables that lead git to its configuration.
    environment: u64,
    evidence: Option<EvidenceStamp>,
}

/// Whether a scan would find `snapshot` fresh. On `false`, only a scan can tell.
pub(crate) fn is_untouched(
    root: &Path,
    store: &Store,
    snapshot: &Path,
    evidence: Option<EvidenceStamp>,
) -> bool {
    let bytes = store.get(table(), KEY).unwrap_or_default();
    let Ok(stat_cache) = postcard::from_bytes::<StatCache>(&bytes) else {
        return false;
    };
    let worktree = Worktree::enclosing(root);
    let now = GlobalInputs {
        snapshot: snapshot.to_owned(),
        worktree: worktree.map(|it| it.top().to_owned()),
        environment: FxBuildHasher.hash_one(git_environment()),
        evidence,
    };
    let is_same = |(path, then): &(&str, _)| stamp(root, path).is_ok_and(|it| hash(it) == *then);
    now == stat_cache.global_inputs
        && stat_cache.paths.par_iter().with_min_len(MIN_PATHS_PER_JOB).all(is_same)
}

/// Saves the stamps of `scan`, which found the `inputs` of `snapshot`. If this fails, the next
/// check is a full scan.
pub(crate) fn save(scan: &Scan, inputs: &Inputs, snapshot: &Path) {
    let Some(paths) = settled_paths(scan, inputs) else { return };
    let global_inputs = GlobalInputs {
        snapshot: snapshot.to_owned(),
        worktree: scan.worktree.clone(),
        environment: FxBuildHasher.hash_one(git_environment()),
        evidence: inputs.evidence.clone(),
    };
    let bytes = postcard::to_stdvec(&StatCache { global_inputs, paths }).unwrap_or_default();
    scan.stamps.store.iter().for_each(|store| drop(store.write(|it| it.put(table(), KEY, &bytes))));
}

fn table() -> Table {
    Table { name: "stat cache", version: version::of_index() }
}

/// Returns `None` unless every stamp is older than the scan. A newer stamp may belong to an edit
/// that the scan missed.
fn settled_paths<'a>(scan: &'a Scan, inputs: &'a Inputs) -> Option<Vec<(&'a str, [u8; 8])>> {
    let Scan { root, started, listing, .. } = scan;
    let contents = inputs.contents();
    // An unreadable file may become readable without any change to its stamp.
    let has_failure = inputs.unlisted.iter().any(|it| it.reason == SkipReason::Unreadable)
        || contents.clone().any(|(_, content)| {
            matches!(content, Err(ReadError::Skipped { reason: SkipReason::Unreadable, .. }))
        });
    let mut files =
        listing.sources.iter().map(|it| &it.0).chain(listing.texts.iter().map(|it| &it.0));
    if has_failure || !files.all(|file| file.stamp.is_settled(*started)) {
        return None;
    }
    let device = stamp(root, "").ok()??.device();
    stamps_tell_entries(root).then_some(())?;
    let folders = listing.folders.iter().map(|folder| Some((folder.as_str(), true)));
    let files = contents.map(|(path, _)| Some((path.as_str(), false)));
    let rules = listing.rule_files.iter().map(|path| Some((path.to_str()?, false)));
    let paths: Vec<_> = folders.chain(files).chain(rules).collect::<Option<_>>()?;
    let stamped = paths.into_par_iter().with_min_len(MIN_PATHS_PER_JOB).map(|(path, is_folder)| {
        let stamp = stamp(root, path).ok()?;
        let is_sound = |it: Stamp| it.is_settled(*started) && (!is_folder || it.device() == device);
        stamp.map_or(!is_folder, is_sound).then(|| (path, hash(stamp)))
    });
    stamped.collect()
}

/// `None` for what is missing.
fn stamp(root: &Path, path: &str) -> io::Result<Option<Stamp>> {
    match fs::symlink_metadata(root.join(path)) {
        Ok(metadata) => Ok(Some(Stamp::of(&metadata))),
        Err(error) => match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Ok(None),
            _ => Err(error),
        },
    }
}

fn hash(stamp: Option<Stamp>) -> [u8; 8] {
    FxBuildHasher.hash_one(stamp).to_le_bytes()
}
