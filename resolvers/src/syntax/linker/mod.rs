//! Links a checkout, and keeps from the last run whatever no change since can affect.
//!
//! A result depends on the interfaces and the bodies that it read, on the keys that it looked up in
//! tables that span files, and on the global fingerprint. It holds until one of those changes.

mod changes;
mod memory;
mod shared_reads;
mod steps;
mod stored;

use kg_languages::modules::{self, Modules, reads};
use kg_model::{FileIx, Layout, LinkParts, SourceFile};
use rayon::prelude::*;

use self::changes::Changes;
pub(super) use self::changes::key_of_surroundings;
use self::memory::Memory;
pub(super) use self::shared_reads::SharedReads;
pub use self::stored::StoredLinks;
use super::framework::Frameworks;
use super::framework::active::ActiveFrameworks;
use super::tables::Tables;
use super::world::{View, World};

/// Stands for a file's text.
pub type ContentHash = [u8; 16];

/// It must be given the same frameworks each time.
#[derive(Default)]
pub struct IncrementalLinker {
    memory: Memory,
    /// Those of the last run in this process.
    tables: Option<Tables>,
}

pub struct Relinked {
    pub links: LinkParts,
    /// How many files were linked, rather than remembered.
    pub linked: usize,
}

impl IncrementalLinker {
    /// Gives what [`link`](crate::link) does. `contents` has one hash for each file.
    pub fn link(
        &mut self,
        files: &[SourceFile],
        layout: &Layout,
        frameworks: Frameworks,
        contents: &[ContentHash],
    ) -> Relinked {
        // Both are taken out, so that a panic leaves nothing half changed.
        let Self { mut memory, tables } = std::mem::take(self);
        let mut families = Vec::from_iter(files.iter().map(|file| file.facts.language.family()));
        families.dedup();
        families.sort();
        families.dedup();
        let layout_hash = reads::fingerprint(layout);
        let has_same_interfaces = memory.has_interfaces_of(files, layout_hash);
        let (mut changes, modules) = rayon::join(
            || Changes::of_files(&mut memory, files, &families, contents),
            || -> Vec<Box<dyn Modules>> {
                families.par_iter().map(|&family| modules::modules(family, files, layout)).collect()
            },
        );
        let tables = match tables.filter(|_| has_same_interfaces) {
            Some(mut tables) => {
                changes
                    .edited()
                    .for_each(|it: FileIx| tables.renew(it, &files[it.index()], &modules));
                tables
            }
            None => {
                let frameworks = ActiveFrameworks::among(frameworks, files, layout);
                Tables::new(files, frameworks, &families, &modules)
            }
        };
        let view = View::new(files, &tables, &modules);
        let world = World::new(files, layout, &tables, &view);
        if !has_same_interfaces {
            changes.add_those_of_interfaces(&mut memory, &world, &view, layout_hash);
        }
        changes.add_those_of_shared_work(&mut memory);
        let relinked = steps::run(world, &mut memory, changes);
        drop(view);
        *self = Self { memory, tables: Some(tables) };
        relinked
    }
}
