//! One file's bytes → its rewritten bytes.

use std::fs;
use std::path::PathBuf;

use kg_model::{Language, RepoPath};
use kg_project::{ReadError, language_in};
use kg_queries::Context;
use kg_queries::questions::search::{Filter, role_with};
use kg_search::structural::{Rewritten, Structure};

use crate::encoding::Encoding;

/// A file with a match.
pub(super) struct FileEdit {
    pub path: PathBuf,
    pub encoding: Encoding,
    /// The text as it was saved: with its line ends and its byte order mark, and with no secret
    /// masked.
    pub old: String,
    pub new: Rewritten,
}

/// `None` if nothing matches. An error says why the file cannot be rewritten.
pub(super) fn rewrite(
    context: &Context,
    structure: &Structure,
    filter: &Filter,
    file: &RepoPath,
) -> Result<Option<FileEdit>, String> {
    // The text that a search would see. It may differ from the file's own.
    let Ok(shown) = context.source(file) else { return Ok(None) };
    let is_wanted = |&language: &Language| {
        structure.may_match(language, &shown) && filter.admits_role(role_with(file, &shown))
    };
    let Some(language) = language_in(file, &shown).filter(is_wanted) else { return Ok(None) };
    let read = context.project().real_path(file).and_then(|path| Ok((fs::read(&path)?, path)));
    let (bytes, path) = match read {
        Err(ReadError::Missing) => return Ok(None),
        read => read.map_err(|cause| format!("it cannot be read ({cause})"))?,
    };
    let encoding = Encoding::of(&bytes);
    match encoding.decode(bytes) {
        Some(old) => {
            Ok(structure.rewrite(language, &old).map(|new| FileEdit { path, encoding, old, new }))
        }
        None if structure.find(language, &shown).is_empty() => Ok(None),
        None => Err("it is not valid text; save it as UTF-8".into()),
    }
}
