//! The scopes that files share, as one table: namespaces, and the members of partial types.
//!
//! An entry holds all that decides among namesakes, so that a look-up reads only the files that it
//! chooses. The linker's memory watches those traits by name.

use kg_languages::modules::builds::Inactive;
use kg_languages::modules::reads::{self, DependencyKey, Table};
use kg_languages::modules::{BindingRef, In, Module, Modules, files_of};
use kg_model::facts::{BindingIx, Meaning, ScopeKind};
use kg_model::{Family, FileIx, Name, SourceFile, SymbolIx, SymbolKind, SymbolRef};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

#[derive(Default)]
pub(super) struct Namespaces {
    /// Sorted, with every prefix of each. A module's number is its place here.
    paths: Vec<Name>,
    /// Sorted by key.
    entries: Vec<Entry>,
    /// By the path of their members. The first stands for the type.
    parts: FxHashMap<Name, Vec<SymbolRef>>,
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    key: u64,
    pub binding: BindingRef,
    /// `None` for an alias.
    pub kind: Option<SymbolKind>,
    pub is_file_local: bool,
    pub is_declaration: bool,
    pub is_inactive: bool,
}

impl Namespaces {
    pub fn new(family: Family, files: &[SourceFile], modules: &dyn Modules) -> Self {
        let mut all = Self::default();
        for (file, source) in files_of(family, files) {
            all.add(file, source, modules);
        }
        all.paths.par_sort_unstable();
        all.paths.dedup();
        all.entries.shrink_to_fit();
        all.entries.par_sort_unstable_by_key(|entry| (entry.key, entry.binding));
        for parts in all.parts.values_mut() {
            parts.sort_by_key(|part| {
                let [stem, name] = [files[part.file.index()].path.stem(), &part.get(files).name]
                    .map(|text| {
                        text.bytes()
                            .filter(u8::is_ascii_alphanumeric)
                            .map(|byte| byte.to_ascii_lowercase())
                    });
                !stem.eq(name)
            });
        }
        all
    }

    /// Takes in an edit of a file that left its interface as it was, and so only moved its bindings.
    pub fn renew(&mut self, file: FileIx, source: &SourceFile, modules: &dyn Modules) {
        let mut own = Self::default();
        own.add(file, source, modules);
        own.entries.sort_unstable_by_key(|entry| (entry.key, entry.binding));
        for alike in own.entries.chunk_by(|a, b| a.key == b.key) {
            let start =
                (self.entries).partition_point(|it| (it.key, it.binding.0) < (alike[0].key, file));
            self.entries[start..][..alike.len()].copy_from_slice(alike);
        }
    }

    pub fn table(&self) -> Table {
        self.paths.iter().map(|path| reads::entry(path, ())).collect()
    }

    pub fn find(&self, path: &str) -> Option<Module> {
        DependencyKey::of_name(path).note();
        self.paths.binary_search_by(|it| (**it).cmp(path)).ok().map(Module::Package)
    }

    pub fn child(&self, parent: &str, name: &str) -> Option<Module> {
        if parent.is_empty() { self.find(name) } else { self.find(&[parent, name].join(".")) }
    }

    pub fn path(&self, number: usize) -> &str {
        &self.paths[number]
    }

    pub fn entries(&self, path: &str, name: &str) -> &[Entry] {
        DependencyKey::of_name(name).note();
        let key = key(xxh3_64(path.as_bytes()), name);
        let later = &self.entries[self.entries.partition_point(|entry| entry.key < key)..];
        &later[..later.partition_point(|entry| entry.key == key)]
    }

    /// Of the type called `name`, whose members have this path.
    pub fn parts(&self, path: &str, name: &str) -> &[SymbolRef] {
        DependencyKey::of_name(name).note();
        self.parts.get(path).map_or(&[], Vec::as_slice)
    }

    fn add(&mut self, file: FileIx, source: &SourceFile, modules: &dyn Modules) {
        let facts = &source.facts;
        let by_flags = Inactive::with_flags(facts, modules.macro_flags(file));
        for (scope, path) in &facts.shared_scopes {
            let owner = facts[*scope].owner;
            let path = modules.placed_path(In(file, *scope)).unwrap_or(path);
            let up_to = |end: usize| Name::from(&path[..end]);
            if facts[*scope].kind == ScopeKind::Module {
                self.paths.extend(path.match_indices('.').map(|(dot, _)| up_to(dot)));
                self.paths.push(up_to(path.len()));
            } else if owner != SymbolIx::MODULE
                && facts[owner].is_partial
                && facts[owner].members == Some(*scope)
            {
                let parts = self.parts.entry(up_to(path.len())).or_default();
                parts.push(SymbolRef { file, symbol: owner });
            }
        }
        for (index, binding) in facts.bindings.interface() {
            let symbol = match binding.meaning {
                Meaning::Symbol(symbol) => Some(&facts[symbol]),
                Meaning::Alias { reexported: true, .. } => None,
                _ => continue,
            };
            let Some(path) = facts.shared_path(binding.scope) else { continue };
            let path = modules.placed_path(In(file, binding.scope)).unwrap_or(path);
            let at = BindingIx::new(index);
            self.entries.push(Entry {
                key: key(xxh3_64(path.as_bytes()), &binding.name),
                binding: In(file, at),
                kind: symbol.map(|symbol| symbol.kind),
                is_file_local: symbol.is_none_or(|symbol| symbol.is_file_local),
                is_declaration: symbol.is_some_and(|symbol| symbol.is_declaration),
                is_inactive: by_flags
                    .as_ref()
                    .map_or(binding.inactive, |it| it.has_binding(facts, at)),
            });
        }
    }
}

fn key(path: u64, name: &str) -> u64 {
    xxh3_64_with_seed(name.as_bytes(), path)
}
