//! Everything that a snapshot was built from. It is fresh for as long as these stay the same.

use std::collections::BTreeSet;

use kg_ingest::{Listing, ReadError, Text};
use kg_languages::has_generated_header;
use kg_model::{RepoPath, Skipped};
use kg_search::symbols::hash_text;
use serde::{Deserialize, Serialize};

use crate::evidence::EvidenceStamp;

/// Ignore files are not listed, because they matter only through the paths that they let in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Inputs {
    pub sources: Vec<(RepoPath, Content)>,
    /// The files that are only searched for names.
    pub texts: Vec<(RepoPath, Content)>,
    pub listed_manifests: Vec<RepoPath>,
    /// The files that the layout read or looked for without finding them, including ignored ones.
    pub read_manifests: Vec<(RepoPath, Content)>,
    pub unlisted: Vec<Skipped>,
    pub evidence: Option<EvidenceStamp>,
}

pub(crate) type Content = Result<Digest, ReadError>;

/// The hashes and properties of a file's decoded text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Digest {
    /// The hash of the text as it is written, which also changes when a masked secret does.
    pub hash: [u8; 16],
    /// The hash of the text as it is shown and searched, with secrets masked.
    pub shown_hash: [u8; 16],
    /// Whether it was decoded without replacing any byte.
    pub is_valid: bool,
    /// Kept here so that a file with cached facts gets its role without being opened.
    pub has_generated_header: bool,
}

impl Digest {
    pub fn of(text: &Text) -> Self {
        let shown_hash = hash_text(text);
        Self {
            hash: text.unmasked().map_or(shown_hash, hash_text),
            shown_hash,
            is_valid: text.is_valid(),
            has_generated_header: has_generated_header(text),
        }
    }
}

impl Inputs {
    pub fn contents(&self) -> impl Iterator<Item = &(RepoPath, Content)> + Clone {
        self.sources.iter().chain(&self.texts).chain(&self.read_manifests)
    }

    /// The files in which bytes were replaced, sorted.
    pub fn invalid(&self) -> Vec<RepoPath> {
        let contents = self.contents();
        let invalid = contents.filter(|(_, content)| content.as_ref().is_ok_and(|it| !it.is_valid));
        Vec::from_iter(BTreeSet::from_iter(invalid.map(|(path, _)| path.clone())))
    }

    /// The paths that were added, removed or edited, sorted.
    pub fn changes(&self, now: &Self) -> Vec<String> {
        let mut paths = BTreeSet::new();
        paths.extend(differing(&self.sources, &now.sources, |it| it.0.as_str()));
        paths.extend(differing(&self.texts, &now.texts, |it| it.0.as_str()));
        paths.extend(differing(&self.listed_manifests, &now.listed_manifests, RepoPath::as_str));
        paths.extend(differing(&self.read_manifests, &now.read_manifests, |it| it.0.as_str()));
        paths.extend(differing(&self.unlisted, &now.unlisted, |it| &it.path));
        paths.into_iter().map(String::from).collect()
    }
}

pub(crate) fn listed_manifests(listing: &Listing) -> Vec<RepoPath> {
    listing.manifests.iter().map(|file| file.path.clone()).collect()
}

/// The paths of the items that only one of two lists has. Both are sorted by path.
fn differing<'a, T: PartialEq>(
    old: &'a [T],
    new: &'a [T],
    path: fn(&T) -> &str,
) -> impl Iterator<Item = &'a str> {
    [(old, new), (new, old)].into_iter().flat_map(move |(these, others)| {
        let is_in_others = move |item: &T| {
            let found = others.binary_search_by(|other| path(other).cmp(path(item)));
            found.is_ok_and(|at| others[at] == *item)
        };
        these.iter().filter(move |item| !is_in_others(item)).map(path)
    })
}
