//! What has changed since the last run of the linker.

use kg_languages::modules::reads::{self, DependencyKey, Reads, Table};
use kg_model::facts::body_reads::BodyId;
use kg_model::facts::{BindingIx, Meaning, ScopeIx};
use kg_model::{Family, FileFacts, FileIds, FileIx, SourceFile};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::ContentHash;
use super::memory::{FileMemory, FileState, Memory, Results};
use crate::syntax::framework::key_of_path;
use crate::syntax::world::{View, World};

#[derive(Default)]
pub(super) struct Changes {
    edited: Vec<FileIx>,
    interfaces: FxHashSet<FileIx>,
    /// As they were before.
    bodies: FxHashSet<BodyId>,
    keys: FxHashSet<DependencyKey>,
    /// Whether anything changed that look-ups do not note.
    is_global: bool,
}

impl Changes {
    /// Brings `memory` in line with `files`, and drops the results of those that were edited.
    pub fn of_files(
        memory: &mut Memory,
        files: &[SourceFile],
        families: &[Family],
        contents: &[ContentHash],
    ) -> Self {
        let mut changes = Self::default();
        let mut earlier = std::mem::take(&mut memory.files).into_iter().peekable();
        for (index, (source, &content)) in files.iter().zip(contents).enumerate() {
            while let Some(gone) = earlier.next_if(|it| it.state.path < source.path) {
                changes.remove(gone.state, &mut memory.removed);
            }
            let file = FileIx::new(index);
            memory.files.push(match earlier.next_if(|it| it.state.path == source.path) {
                Some(last) if (last.state.content, last.state.role) == (content, source.role) => {
                    last
                }
                Some(last) => changes.edit(file, source, content, last.state),
                None => {
                    memory.globals.ids_given += 1;
                    changes.add(file, source, content, 2 * memory.globals.ids_given)
                }
            });
        }
        earlier.for_each(|gone| changes.remove(gone.state, &mut memory.removed));

        // Files have the even ids, and the standard types of the families the odd ones.
        let standard = families.iter().map(|family| 2 * family.index() as u32 + 1);
        let ids = Vec::from_iter(memory.files.iter().map(|it| it.state.id).chain(standard));
        if ids != memory.ids.as_slice() {
            let (before, now) = (std::mem::take(&mut memory.ids), FileIds::new(ids));
            memory.files.par_iter_mut().for_each(|file| file.renumber(&before, &now));
            memory.ids = now;
        }
        changes
    }

    /// Adds all that follows from a change of the interfaces, the paths or the manifests.
    pub fn add_those_of_interfaces(
        &mut self,
        memory: &mut Memory,
        world: &World<'_>,
        view: &View<'_>,
        layout: u64,
    ) {
        let Memory { globals, files, ids, .. } = memory;
        let dialects = || view.dialects.iter();
        let (fingerprint, table) = ids.apply(|| {
            let modules = dialects().map(|(family, it)| (family, it.modules.global_fingerprint()));
            let modules = reads::fingerprint_of_set(modules.filter(|it| it.1 != 0));
            let all = (layout, modules, view.macros.fingerprint(), world.frameworks.fingerprint());
            let tables = dialects().flat_map(|(_, it)| [it.modules.table(), it.namespaces.table()]);
            (reads::fingerprint(&all), tables.flatten().collect())
        });
        self.is_global |= globals.fingerprint != fingerprint;
        (globals.layout, globals.fingerprint) = (layout, fingerprint);
        self.replace(&mut globals.modules, table);

        let placed = files.par_iter_mut().enumerate().filter_map(|(index, memory)| {
            let file = FileIx::new(index);
            let (sight, names) = ids.apply(|| {
                (renew_surroundings(file, memory, world), self.place(file, memory, world))
            });
            (sight.is_some() || names.is_some()).then_some((file, sight, names))
        });
        for (file, sight, names) in placed.collect::<Vec<_>>() {
            self.interfaces.extend(names.is_some().then_some(file));
            self.keys.extend(names.into_iter().flatten().chain(sight));
        }
        if self.is_global {
            files.iter_mut().for_each(|file| file.results = Results::default());
        }
    }

    /// Adds the key of each piece of shared work that the changes touch. One may have used another.
    pub fn add_those_of_shared_work(&mut self, Memory { globals, ids, .. }: &mut Memory) {
        loop {
            let count = globals.shared.len();
            globals.shared.retain(|shared| {
                let holds =
                    !self.is_global && shared.get(ids).is_some_and(|it| self.leave_alone(&it));
                self.keys.extend((!holds).then(|| shared.key()));
                holds
            });
            if globals.shared.len() == count {
                return;
            }
        }
    }

    /// The files whose text is new.
    pub fn edited(&self) -> impl Iterator<Item = FileIx> {
        self.edited.iter().copied()
    }

    /// Puts `now` in the place of `table`, and notes the keys that differ.
    pub fn replace(&mut self, table: &mut Table, now: Table) {
        let now = summed(now);
        if *table != now {
            self.keys.extend(differing(table, &now));
            *table = now;
        }
    }

    pub fn leave_alone(&self, reads: &Reads) -> bool {
        fn is_apart<T: Eq + std::hash::Hash>(changed: &FxHashSet<T>, read: &[T]) -> bool {
            changed.is_empty() || !read.iter().any(|it| changed.contains(it))
        }
        is_apart(&self.bodies, &reads.bodies)
            && is_apart(&self.interfaces, &reads.files)
            && is_apart(&self.keys, &reads.keys)
    }

    fn add(
        &mut self,
        file: FileIx,
        source: &SourceFile,
        content: ContentHash,
        id: u32,
    ) -> FileMemory {
        self.keys.extend(paths_to(&source.path));
        self.interfaces.insert(file);
        self.edited.push(file);
        unlinked(source, content, id)
    }

    fn edit(
        &mut self,
        file: FileIx,
        source: &SourceFile,
        content: ContentHash,
        last: FileState,
    ) -> FileMemory {
        let mut now = unlinked(source, content, last.id);
        self.edited.push(file);
        self.bodies.insert(last.body);
        self.interfaces.extend((last.interface != now.state.interface).then_some(file));
        self.is_global |= last.traits != now.state.traits;
        let FileState { placement, surroundings, declared, .. } = last;
        now.state = FileState { placement, surroundings, declared, ..now.state };
        now
    }

    fn remove(&mut self, gone: FileState, removed: &mut Vec<u32>) {
        self.keys.extend(paths_to(&gone.path));
        self.keys.extend(decoded(&gone.declared).into_iter().map(|(key, _)| key));
        self.bodies.insert(gone.body);
        removed.push(gone.id);
    }

    /// Renews what other files decide about this one. If that or its interface has changed, returns
    /// the names of which it now declares something else.
    fn place(
        &self,
        file: FileIx,
        memory: &mut FileMemory,
        world: &World<'_>,
    ) -> Option<Vec<DependencyKey>> {
        let FileMemory { state, results, is_saved, .. } = memory;
        let placement = world.dialect(file).modules.placement(file);
        let is_changed = placement != state.placement || self.interfaces.contains(&file);
        if is_changed {
            (state.placement, *results) = (placement, Results::default());
        }
        if !is_changed && !self.is_global {
            return None;
        }
        let now = declarations(world, file, placement);
        let before = std::mem::replace(&mut state.declared, encoded(&now));
        *is_saved = false;
        Some(if self.is_global { Vec::new() } else { differing(&decoded(&before), &now).collect() })
    }
}

/// Stands for the files that are visible from `file`.
pub(in crate::syntax) fn key_of_surroundings(file: FileIx) -> DependencyKey {
    DependencyKey::of(&("surroundings", file))
}

/// Returns their key if they have changed.
fn renew_surroundings(
    file: FileIx,
    FileMemory { state, is_saved, .. }: &mut FileMemory,
    world: &World<'_>,
) -> Option<DependencyKey> {
    let now = world.dialect(file).modules.surroundings(file);
    let is_changed = std::mem::replace(&mut state.surroundings, now) != now;
    *is_saved &= !is_changed;
    is_changed.then(|| key_of_surroundings(file))
}

fn unlinked(source: &SourceFile, content: ContentHash, id: u32) -> FileMemory {
    let FileFacts { language, package, facade, inactive, interface_hash, body, .. } =
        &*source.facts;
    let state = FileState {
        id,
        path: source.path.clone(),
        role: source.role,
        content,
        interface: *interface_hash,
        body: *body,
        traits: reads::fingerprint(&(source.role, language, package, facade, inactive)),
        placement: 0,
        surroundings: 0,
        declared: Vec::new(),
    };
    FileMemory { state, results: Results::default(), encoded: None, is_saved: false }
}

fn paths_to(path: &kg_model::RepoPath) -> impl Iterator<Item = DependencyKey> {
    path.ancestors().map(|folder| key_of_path(&folder)).chain([key_of_path(path)])
}

/// All that decides whether a look-up by name finds something in this file. One that does reads it.
fn declarations(world: &World<'_>, file: FileIx, placement: u64) -> Table {
    let (facts, by_flags) = (world.facts(file), world.inactive_by_flags(file));
    let symbols = facts.symbols.iter().map(|symbol| {
        let path = symbol.members.filter(|_| symbol.is_partial).map(|it| facts.shared_path(it));
        reads::entry(&symbol.name, (symbol.kind, path))
    });
    let bindings = facts.bindings.interface().filter_map(|(index, binding)| {
        let path = facts.shared_path(binding.scope);
        let symbol = match binding.meaning {
            Meaning::Symbol(symbol) => Some(&facts[symbol]),
            Meaning::Alias { reexported: true, .. } if path.is_some() => None,
            _ => return None,
        };
        let own = symbol.map(|it| (it.kind, it.is_exported(), it.is_file_local, it.is_declaration));
        let at = BindingIx::new(index);
        let is_inactive =
            by_flags.as_ref().map_or(binding.inactive, |it| it.has_binding(facts, at));
        let traits = (binding.scope == ScopeIx::FILE, is_inactive, path, own, placement);
        Some(reads::entry(&binding.name, traits))
    });
    summed(symbols.chain(bindings).collect())
}

/// Sorts a table, and gives each key one entry.
fn summed(mut table: Table) -> Table {
    table.sort_unstable_by_key(|(key, _)| *key);
    table.dedup_by(|next, kept| {
        let is_repeat = next.0 == kept.0;
        kept.1 = kept.1.wrapping_add(if is_repeat { next.1 } else { 0 });
        is_repeat
    });
    table
}

/// The keys that only one of two summed tables has, or that they know differently.
fn differing(before: &Table, now: &Table) -> impl Iterator<Item = DependencyKey> {
    let mut known = FxHashMap::from_iter(before.iter().copied());
    let mut keys = Vec::new();
    for (key, fingerprint) in now {
        keys.extend((known.remove(key) != Some(*fingerprint)).then_some(*key));
    }
    keys.into_iter().chain(known.into_keys())
}

fn encoded(table: &Table) -> Vec<u8> {
    let mut bytes = postcard::to_stdvec(table).unwrap_or_default();
    bytes.shrink_to_fit();
    bytes
}

fn decoded(bytes: &[u8]) -> Table {
    postcard::from_bytes(bytes).unwrap_or_default()
}
