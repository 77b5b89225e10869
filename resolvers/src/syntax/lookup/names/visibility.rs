//! Which of several namesakes in a shared scope is nearest to the file that uses the name.

use std::cmp::Reverse;

use kg_languages::modules::{BindingRef, In, shared_folders};
use kg_model::{FileIx, SymbolRef};

use crate::syntax::engine::Engine;
use crate::syntax::linker::key_of_surroundings;
use crate::syntax::namespaces::Entry;

/// How many rivals of the chosen symbol get a weak edge.
pub const MAX_RIVALS: usize = 6;

/// How many namesakes are looked at, nearest first.
const MAX_NAMESAKES: usize = 96;

/// Lower is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    /// The file that declares it is not included or otherwise visible.
    pub is_unseen: bool,
    pub is_inactive: bool,
    pub is_in_other_file: bool,
    pub is_second_choice: bool,
    pub nearness: Reverse<usize>,
}

impl Engine<'_> {
    pub fn ranked<'e>(
        &self,
        entries: impl Iterator<Item = &'e Entry>,
        from: FileIx,
    ) -> Vec<(Rank, &'e Entry)> {
        let is_seen =
            |it: &&Entry| !it.is_file_local || it.binding.0 == from || self.sees_file(it.binding.0);
        let mut ranked: Vec<_> =
            entries.filter(is_seen).map(|it| (self.rank(it, from), it)).collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.truncate(MAX_NAMESAKES);
        ranked
    }

    pub fn rank(&self, entry: &Entry, from: FileIx) -> Rank {
        self.rank_of(entry.binding, entry.is_inactive, from)
    }

    pub fn rank_of(&self, In(file, _): BindingRef, is_inactive: bool, from: FileIx) -> Rank {
        let path = |file: FileIx| &self.world.files[file.index()].path;
        Rank {
            is_unseen: file != from && !self.sees_file(file),
            is_inactive,
            is_in_other_file: file != from,
            is_second_choice: self.modules.is_second_choice(file, self.file),
            nearness: Reverse(shared_folders(path(file), path(from))),
        }
    }

    pub fn sees_file(&self, file: FileIx) -> bool {
        let visible = || {
            key_of_surroundings(self.file).note();
            self.modules.visible_files(self.file)
        };
        file == self.file || self.visible_files.get_or_init(visible).contains(&file)
    }

    pub fn symbol_of(&self, entry: &Entry) -> Option<SymbolRef> {
        self.symbol_at(entry.binding)
    }
}
