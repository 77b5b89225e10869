//! Recycles the graph file of a replaced snapshot, since it is nearly the copy that the next patch
//! needs.
//!
//! Comparing two files costs far less than writing one and syncing it to disk.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::Xxh3;

use super::GRAPH_FILE;
use super::fingerprint::hash_file;
use crate::load;

const RECYCLED_FILE: &str = "spare";
const BLOCK_BYTES: usize = 1 << 18;
const PAGE_BYTES: usize = 1 << 12;

/// Saves the graph file of an unused snapshot for recycling. A graph without a digest is never
/// patched, so it is not saved.
pub(super) fn keep_from(snapshot: &Path) {
    let graph = snapshot.join(GRAPH_FILE);
    if load::digest_of(&graph).exists() {
        let _ = fs::rename(graph, recycled_path(snapshot));
    }
}

/// Removes the recycled file. If that fails, the next patch uses it.
pub(super) fn remove_from(snapshots: &Path) {
    let _ = fs::remove_file(snapshots.join(RECYCLED_FILE));
}

/// Makes the graph of `pending` a copy of that of `base`, syncs it to disk, and returns its hash.
pub(super) fn copy_graph(base: &Path, pending: &Path) -> io::Result<u64> {
    let (from, to) = (base.join(GRAPH_FILE), pending.join(GRAPH_FILE));
    let hash = match fs::rename(recycled_path(pending), &to) {
        Ok(()) => make_equal(&from, &to)?,
        Err(_) => fs::copy(&from, &to).and_then(|_| hash_file(&to))?,
    };
    File::options().write(true).open(to)?.sync_all().map(|()| hash)
}

fn recycled_path(snapshot: &Path) -> PathBuf {
    snapshot.with_file_name(RECYCLED_FILE)
}

/// Writes only the pages that differ. Returns the hash of both files.
fn make_equal(original: &Path, copy: &Path) -> io::Result<u64> {
    let (mut original, mut old) = (File::open(original)?, File::open(copy)?);
    let (mut copy, length) = (File::options().write(true).open(copy)?, original.metadata()?.len());
    copy.set_len(length)?;
    let (mut wanted, mut present, mut hasher) =
        (vec![0; BLOCK_BYTES], vec![0; BLOCK_BYTES], Xxh3::new());
    for start in (0..length).step_by(BLOCK_BYTES) {
        let size = (length - start).min(BLOCK_BYTES as u64) as usize;
        let (wanted, present) = (&mut wanted[..size], &mut present[..size]);
        original.read_exact(wanted)?;
        old.read_exact(present)?;
        hasher.update(wanted);
        let pages = wanted.chunks(PAGE_BYTES).zip(present.chunks(PAGE_BYTES));
        for (offset, (page, _)) in
            (start..).step_by(PAGE_BYTES).zip(pages).filter(|(_, (a, b))| a != b)
        {
            copy.seek(SeekFrom::Start(offset))?;
            copy.write_all(page)?;
        }
    }
    Ok(hasher.digest())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_of_any_length_and_content_becomes_the_copy() {
        let folder = tempfile::tempdir().unwrap();
        let [original, copy] = ["original", "copy"].map(|name| folder.path().join(name));
        let bytes = Vec::from_iter((0..BLOCK_BYTES + 5000).map(|at| (at % 251) as u8));
        fs::write(&original, &bytes).unwrap();
        let mut nearly = bytes.clone();
        nearly[BLOCK_BYTES + 4999] ^= 1;
        for before in [Vec::new(), bytes[..9999].to_vec(), bytes.repeat(2), nearly] {
            fs::write(&copy, before).unwrap();
            assert_eq!(make_equal(&original, &copy).unwrap(), hash_file(&original).unwrap());
            assert!(fs::read(&copy).unwrap() == bytes);
        }
    }
}
