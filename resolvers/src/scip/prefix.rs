//! Finds how an index's paths map to the checkout's.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use kg_model::{FileIx, RepoPath};
use rustc_hash::FxHashMap;

use super::Error;
use super::stream::IndexOverview;
use crate::ladder::Ladder;

const MAX_SAMPLED_PATHS: usize = 500;
/// Each candidate costs one pass over the index.
const MAX_CANDIDATES: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Mapping {
    /// The prefix to remove from the index's paths. It is empty or ends in `/`.
    pub strip: String,
    /// The folder of the checkout that the index's paths are relative to.
    pub folder: RepoPath,
    /// How strongly the index's location and project root suggest this mapping. It only breaks
    /// ties.
    pub hints: u8,
}

impl Mapping {
    /// `None` for a path that leaves the root.
    pub fn path(&self, document: &str) -> Option<RepoPath> {
        let relative = document.strip_prefix("./").unwrap_or(document).strip_prefix(&self.strip)?;
        self.folder.join(relative).filter(|_| !relative.starts_with('/'))
    }

    pub fn file(&self, document: &str, ladder: &Ladder) -> Option<FileIx> {
        ladder.file_at(self.path(document)?.as_str())
    }
}

impl fmt::Display for Mapping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.strip.as_str(), self.folder.is_root()) {
            ("", true) => f.write_str("the root"),
            ("", false) => write!(f, "{}/", self.folder),
            (strip, _) => write!(f, "the root, without {strip}"),
        }
    }
}

/// The mappings that match about as many files as the best one. The caller chooses among them by
/// comparing names.
pub(super) fn candidates(
    contents: &IndexOverview,
    index: &Path,
    ladder: &Ladder,
    given: Option<&str>,
) -> Result<Vec<Mapping>, Error> {
    let paths = &contents.paths;
    let proposed = given.map_or_else(|| proposals(paths, ladder), either_way);
    let mut counted = Vec::new();
    for mut mapping in proposed {
        mapping.hints = hints(&mapping, &contents.metadata.project_root, index);
        counted.push((paths.iter().filter_map(|it| mapping.file(it, ladder)).count(), mapping));
    }
    counted.sort_by_key(|(files, mapping)| std::cmp::Reverse((*files, mapping.hints)));
    let best = counted.first().map_or(0, |(files, _)| *files);
    if best == 0 {
        let example = paths.iter().find(|path| !path.starts_with("../")).or(paths.first());
        return Err(Error::NoFile { example: example.cloned().unwrap_or_default() });
    }
    let close = counted.into_iter().take_while(|(files, _)| files * 2 > best);
    Ok(close.map(|(_, mapping)| mapping).take(MAX_CANDIDATES).collect())
}

/// The user's prefix is the indexed folder, or what the index's paths start with.
fn either_way(prefix: &str) -> Vec<Mapping> {
    let prefix = prefix.replace('\\', "/");
    let prefix = prefix.strip_prefix("./").unwrap_or(&prefix).trim_end_matches('/');
    let below =
        RepoPath::default().join(prefix).map(|folder| Mapping { folder, ..Mapping::default() });
    let above = Mapping { strip: format!("{prefix}/"), ..Mapping::default() };
    below.into_iter().chain([above]).collect()
}

fn proposals(paths: &[String], ladder: &Ladder) -> Vec<Mapping> {
    let mut namesakes = FxHashMap::<_, Vec<_>>::default();
    for file in ladder.files() {
        namesakes.entry(file.path.file_name()).or_default().push(file.path.as_str());
    }
    let mut votes = BTreeMap::<(&str, &str), usize>::new();
    for path in paths.iter().step_by(paths.len().div_ceil(MAX_SAMPLED_PATHS)) {
        let path = path.strip_prefix("./").unwrap_or(path);
        let name = path.rsplit('/').next().unwrap_or(path);
        for &file in namesakes.get(name).into_iter().flatten() {
            let is_folder = |lead: &&str| lead.is_empty() || lead.ends_with('/');
            let below = file.strip_suffix(path).filter(is_folder).map(|folder| ("", folder));
            let above = path.strip_suffix(file).filter(is_folder).map(|strip| (strip, ""));
            if let Some(vote) = below.or(above).filter(|(strip, _)| !strip.contains("../")) {
                *votes.entry(vote).or_default() += 1;
            }
        }
    }
    let best = votes.values().copied().max().unwrap_or(0);
    let close = votes.into_iter().filter(|(_, votes)| votes * 2 > best);
    let mapping = |((strip, folder), _): ((&str, &str), usize)| {
        let folder = RepoPath::default().join(folder)?;
        Some(Mapping { strip: strip.to_owned(), folder, hints: 0 })
    };
    close.filter_map(mapping).collect()
}

/// `project_root` is a URI from the machine that indexed, so only its end can be compared.
fn hints(mapping: &Mapping, project_root: &str, index: &Path) -> u8 {
    if mapping.folder.is_root() {
        return u8::from(mapping.strip.is_empty());
    }
    let folder = mapping.folder.as_str();
    let root = project_root.replace("%20", " ").replace('\\', "/");
    let is_named = root.trim_end_matches('/').ends_with(&format!("/{folder}"));
    let lies_there =
        index.canonicalize().is_ok_and(|it| it.parent().is_some_and(|it| it.ends_with(folder)));
    2 * (u8::from(is_named) + u8::from(lies_there))
}
