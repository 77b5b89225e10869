//! Whether stored evidence is about the code below a root, judged by a sample of its files.

use std::path::Path;

use kg_ingest::{check_real_path, facts_of, read_source};
use kg_languages::listed_as;
use kg_model::RepoPath;
use kg_resolvers::ladder::EvidenceStore;

use crate::pool::in_own_pool;

const SAMPLED_FILES: usize = 32;
/// The share of files that must match for evidence to be from the same project. It is well under a
/// half, because evidence also covers files that were since deleted or rewritten. It is above what
/// unrelated projects share, such as a framework's start-up file.
pub(super) const SAME_PROJECT: f64 = 0.25;
/// At the path where the evidence was taken, one matching file is enough.
pub(super) const ANY: f64 = f64::MIN_POSITIVE;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Similarity {
    Unrelated,
    /// The files exist but their text differs, so an edit or another branch may make the evidence
    /// valid again.
    SamePaths,
    SameText,
}

/// `least` is the share of the evidence's files that must match.
pub(super) fn similarity(store: &EvidenceStore, root: &Path, least: f64) -> Similarity {
    let paths = store.paths().filter_map(RepoPath::new);
    let present: Vec<_> = paths.filter(|path| path.on_disk(root).is_file()).collect();
    let present_share = present.len() as f64 / store.paths().len().max(1) as f64;
    if present_share < least {
        return Similarity::Unrelated;
    }
    let has_text = |path: &&RepoPath| {
        let language = listed_as(path).filter(|_| check_real_path(root, path).is_ok());
        let text = language.and_then(|language| read_source(root, path, language).ok());
        let facts = text.and_then(|text| facts_of(path, &text).ok());
        facts.is_some_and(|facts| store.is_about(path, &facts))
    };
    let sample = present.iter().step_by(present.len().div_ceil(SAMPLED_FILES));
    let needed = (least / present_share * sample.len() as f64).ceil() as usize;
    // The parser needs the pool's large stacks.
    match in_own_pool(|| sample.filter(has_text).take(needed).count()) {
        Ok(found) if found == needed => Similarity::SameText,
        _ => Similarity::SamePaths,
    }
}
