//! Finding a file by the path that an include, a `require` or an import spells.

use std::cmp::Reverse;

use kg_model::{Family, FileIx, RepoPath, SourceFile};
use rustc_hash::FxHashMap;

use super::files_of;
use super::reads::{self, DependencyKey, Table};

pub(crate) struct Paths<'a> {
    pub files: &'a [SourceFile],
    by_name: FxHashMap<&'a str, Vec<FileIx>>,
}

impl<'a> Paths<'a> {
    pub fn new(family: Family, files: &'a [SourceFile]) -> Self {
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for (file, source) in files_of(family, files) {
            by_name.entry(source.path.file_name()).or_default().push(file);
        }
        Self { files, by_name }
    }

    pub fn path(&self, file: FileIx) -> &'a RepoPath {
        &self.files[file.index()].path
    }

    pub fn below(&self, folder: &RepoPath, written: &str) -> Option<FileIx> {
        let path = folder.join(written)?;
        let named = self.named(path.file_name());
        named.binary_search_by_key(&&path, |&file| self.path(file)).ok().map(|at| named[at])
    }

    pub fn beside(&self, from: FileIx, written: &str) -> Option<FileIx> {
        self.below(&self.path(from).folder(), written)
    }

    /// The files whose paths end in `written`, each with the folder that it would be searched in.
    /// The nearest to `from` come first.
    pub fn ending_in(&self, from: FileIx, written: &str) -> Vec<(&'a str, FileIx)> {
        let name = written.rsplit('/').next().unwrap_or(written);
        let named = self.named(name).iter().filter(|&&file| file != from);
        let mut found: Vec<_> = named
            .filter_map(|&file| match self.path(file).as_str().strip_suffix(written)? {
                "" => Some(("", file)),
                folder => Some((folder.strip_suffix('/')?, file)),
            })
            .collect();
        found.sort_by_cached_key(|&(folder, file)| {
            (Reverse(shared_folders(self.path(file), self.path(from))), folder.len())
        });
        found
    }

    pub fn table(&self) -> Table {
        self.by_name.iter().map(|(name, files)| reads::entry(name, files)).collect()
    }

    fn named(&self, name: &str) -> &[FileIx] {
        DependencyKey::of_name(name).note();
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }
}

/// How many folders two files have in common.
pub fn shared_folders(a: &RepoPath, b: &RepoPath) -> usize {
    let same = a.as_str().bytes().zip(b.as_str().bytes()).take_while(|(a, b)| a == b);
    same.filter(|(byte, _)| *byte == b'/').count()
}
