//! A listing's manifests → the [`Layout`].

use kg_model::{Layout, RepoPath};

use crate::{Listing, ReadError};

/// The layout depends only on the paths in `listing` and on what `read` returns.
///
/// `read` is asked once per file: for the listed manifests, and for those that they name, which
/// may be ignored, missing or behind a symlink.
pub fn read_layout(
    listing: &Listing,
    mut read: impl FnMut(&RepoPath) -> Result<String, ReadError>,
) -> Layout {
    let sources = listing.sources.iter().map(|(file, language)| (&file.path, *language));
    let manifests = listing.manifests.iter().map(|file| &file.path);
    let mut read = |path: &RepoPath| match read(path) {
        Ok(text) => Ok(Some(text)),
        Err(ReadError::Missing) => Ok(None),
        Err(error) => Err(error.to_string()),
    };
    kg_languages::manifests::read_layout(
        &Vec::from_iter(sources),
        &Vec::from_iter(manifests),
        &mut read,
    )
}
