//! Finds how the paths in another tool's output map to the checkout's.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use kg_model::{FileIx, RepoPath};
use rustc_hash::FxHashMap;

use crate::ladder::Ladder;

const MAX_SAMPLED_PATHS: usize = 500;
/// Each candidate has to be compared with the source text.
const MAX_CANDIDATES: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Mapping {
    /// The prefix to remove from the tool's paths. It is empty or ends in `/`.
    pub strip: String,
    /// The folder of the checkout that the rest of each path is relative to.
    pub folder: RepoPath,
    /// How strongly the [`Origin`] suggests this mapping. It only breaks ties.
    pub hints: u8,
}

/// Where a tool's output comes from.
#[derive(Clone, Copy)]
pub(crate) struct Origin<'a> {
    pub file: &'a Path,
    /// The folders that it says its paths are relative to. They are from another machine, so only
    /// their ends can be compared.
    pub roots: &'a [String],
}

/// A tool's path and a file of the checkout, cut where they begin to be the same. `/ci/shop/tax.py`
/// and `src/shop/tax.py` give `/ci/`, `src/` and `shop/tax.py`.
#[derive(Clone, Copy)]
pub(crate) struct Overlap<'a> {
    pub strip: &'a str,
    pub folder: &'a str,
    pub shared: &'a str,
}

/// The checkout's paths by their file name.
pub(crate) struct Namesakes<'a>(FxHashMap<&'a str, Vec<&'a str>>);

impl Mapping {
    /// The user's prefix is the folder that the tool ran in, or what its paths start with.
    pub fn either_way(prefix: &str) -> Vec<Self> {
        let prefix = prefix.replace('\\', "/");
        let prefix = prefix.strip_prefix("./").unwrap_or(&prefix).trim_end_matches('/');
        let below =
            RepoPath::default().join(prefix).map(|folder| Self { folder, ..Self::default() });
        let above = Self { strip: format!("{prefix}/"), ..Self::default() };
        below.into_iter().chain([above]).collect()
    }

    /// `None` for a path that leaves the root.
    pub fn path(&self, document: &str) -> Option<RepoPath> {
        let relative = document.strip_prefix("./").unwrap_or(document).strip_prefix(&self.strip)?;
        self.folder.join(relative).filter(|_| !relative.starts_with('/'))
    }

    pub fn file(&self, document: &str, ladder: &Ladder) -> Option<FileIx> {
        ladder.file_at(self.path(document)?.as_str())
    }

    fn hints_from(&self, origin: Origin) -> u8 {
        if self.folder.is_root() {
            return u8::from(self.strip.is_empty());
        }
        let folder = self.folder.as_str();
        let is_named = origin.roots.iter().any(|root| {
            let root = root.replace("%20", " ").replace('\\', "/");
            root.trim_end_matches('/').ends_with(&format!("/{folder}"))
        });
        let file = origin.file.canonicalize();
        let lies_there = file.is_ok_and(|it| it.parent().is_some_and(|it| it.ends_with(folder)));
        2 * (u8::from(is_named) + u8::from(lies_there))
    }
}

impl fmt::Display for Mapping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.strip.as_str(), self.folder.is_root()) {
            ("", true) => f.write_str("the root"),
            ("", false) => write!(f, "{}/", self.folder),
            (strip, true) => write!(f, "the root, without {strip}"),
            (strip, false) => write!(f, "{}/, without {strip}", self.folder),
        }
    }
}

impl<'a> Overlap<'a> {
    /// The two must have the same file name.
    pub fn of(path: &'a str, file: &'a str) -> Self {
        let parts = path.rsplit('/').zip(file.rsplit('/')).take_while(|(a, b)| a == b);
        let length = parts.map(|(part, _)| part.len() + 1).sum::<usize>().saturating_sub(1);
        let (strip, shared) = path.split_at(path.len() - length);
        Self { strip, folder: &file[..file.len() - length], shared }
    }

    /// Whether one of the two paths is the end of the other.
    pub fn is_one_sided(self) -> bool {
        self.strip.is_empty() || self.folder.is_empty()
    }
}

impl<'a> Namesakes<'a> {
    pub fn of(ladder: &Ladder<'a>) -> Self {
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for file in ladder.files() {
            by_name.entry(file.path.file_name()).or_default().push(file.path.as_str());
        }
        Self(by_name)
    }

    /// The checkout's paths that have the file name of `path`.
    pub fn of_path(&self, path: &str) -> &[&'a str] {
        self.0.get(path.rsplit('/').next().unwrap_or(path)).map_or(&[], Vec::as_slice)
    }

    /// The mappings that most of a sample of `paths` suggest, counting the plausible overlaps only.
    pub fn propose(
        &self,
        paths: &[impl AsRef<str>],
        is_plausible: impl Fn(Overlap) -> bool,
    ) -> Vec<Mapping> {
        let mut votes = BTreeMap::<(&str, &str), usize>::new();
        for path in paths.iter().step_by(paths.len().div_ceil(MAX_SAMPLED_PATHS).max(1)) {
            let path = path.as_ref().strip_prefix("./").unwrap_or(path.as_ref());
            let overlaps = self.of_path(path).iter().map(|file| Overlap::of(path, file));
            for overlap in overlaps.filter(|&it| is_plausible(it)) {
                *votes.entry((overlap.strip, overlap.folder)).or_default() += 1;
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
}

/// The proposed mappings that match about as many files as the best one. The caller chooses among
/// them by comparing the text.
pub(crate) fn candidates(
    proposed: Vec<Mapping>,
    paths: &[impl AsRef<str>],
    origin: Origin,
    ladder: &Ladder,
) -> Vec<Mapping> {
    let mut counted = Vec::new();
    for mut mapping in proposed {
        mapping.hints = mapping.hints_from(origin);
        let files = paths.iter().filter_map(|it| mapping.file(it.as_ref(), ladder));
        counted.push((files.count(), mapping));
    }
    counted.sort_by_key(|(files, mapping)| std::cmp::Reverse((*files, mapping.hints)));
    let best = counted.first().map_or(0, |(files, _)| *files);
    let close = counted.into_iter().take_while(|(files, _)| files * 2 > best);
    close.map(|(_, mapping)| mapping).take(MAX_CANDIDATES).collect()
}

/// A path to show to a user when none matched.
pub(crate) fn example(paths: &[impl AsRef<str>]) -> String {
    let mut paths = paths.iter().map(AsRef::as_ref);
    let inside = paths.clone().find(|path| !path.starts_with("../"));
    inside.or(paths.next()).unwrap_or_default().to_owned()
}
