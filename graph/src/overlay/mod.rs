//! The nodes and edges of a checkout as the linker holds them, before they are folded into a snapshot.
//!
//! It offers a few look-ups, each of which costs a glance at every file and then what it finds.

mod keys;

use std::sync::{Arc, OnceLock};

use kg_model::{
    Edge, EdgeKind, FileIx, Flag, Flags, HasLinks, LinkParts, SourceFile, SymbolIx, SymbolRef,
    UnresolvedCall, node_key,
};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::keys::FileKeys;
use crate::load::{holders, holds_tests_if, is_test, propagates};

#[derive(Clone)]
pub struct Overlay {
    /// Sorted by path.
    pub files: Vec<SourceFile>,
    pub links: LinkParts,
    /// Sorted.
    models: Vec<SymbolRef>,
    /// By file. They are worked out on first use, and shared with later overlays.
    keys: Vec<Arc<OnceLock<FileKeys>>>,
}

impl Overlay {
    pub fn new(files: Vec<SourceFile>, links: LinkParts, last: Option<&Self>) -> Self {
        let known = last.into_iter().flat_map(|it| it.files.iter().zip(&it.keys));
        let known = FxHashMap::from_iter(known.map(|it| (Arc::as_ptr(&it.0.facts), it)));
        let keys = files.iter().map(|file| match known.get(&Arc::as_ptr(&file.facts)) {
            Some((same, keys)) if same.path == file.path => Arc::clone(keys),
            _ => Arc::default(),
        });
        let models = links.0.iter().flat_map(|it| &it.links.models).copied().collect();
        Self { keys: keys.collect(), files, links, models }
    }

    pub fn id(&self, at: SymbolRef) -> String {
        self.keys_of(at.file).id(&self.files[at.file.index()], at.symbol)
    }

    pub fn key(&self, at: SymbolRef) -> i64 {
        self.keys_of(at.file).keys[at.symbol.index()]
    }

    /// Whether a runner would find tests in the file.
    pub fn holds_tests(&self, file: FileIx) -> bool {
        let source = &self.files[file.index()];
        let [alone, imported] = *(self.keys_of(file).holds_tests)
            .get_or_init(|| [false, true].map(|is_imported| holds_tests_if(source, is_imported)));
        let is_imported = || {
            let mut edges = self.links.parts_into(&[file]).into_iter().flat_map(|it| &it.edges);
            edges.any(|edge| edge.kind == EdgeKind::Loads && edge.to.file == file)
        };
        if alone != imported && is_imported() { imported } else { alone }
    }

    pub fn is_test(&self, at: SymbolRef) -> bool {
        is_test(at.get(&self.files), &self.files[at.file.index()])
    }

    /// The symbol's own, and those that linking adds.
    pub fn flags(&self, at: SymbolRef) -> Flags {
        let mut flags = at.get(&self.files).flags;
        let is_model = self.models.binary_search(&at).is_ok();
        flags.add_if(Flag::Model, is_model);
        flags
    }

    pub fn propagates(&self, edge: &Edge) -> bool {
        propagates(edge, &self.files)
    }

    pub fn with_keys(&self, keys: &[i64]) -> Vec<SymbolRef> {
        self.find(keys, |file| &file.by_key)
    }

    /// The symbols that have one of these as their name or as their qualified name.
    pub fn named(&self, names: &[&str]) -> Vec<SymbolRef> {
        self.find(&Vec::from_iter(names.iter().map(|it| node_key(it))), |file| &file.by_name)
    }

    /// The edges that end at these symbols, other than `DISPATCHES`, which are `OVERRIDES` reversed.
    pub fn edges_into(&self, symbols: &[SymbolRef]) -> impl Iterator<Item = &Edge> + use<'_> {
        let edges = self.links.parts_into(&files_of(symbols)).into_iter().flat_map(|it| &it.edges);
        let wanted = FxHashSet::from_iter(symbols.iter().copied());
        edges.filter(move |it| wanted.contains(&it.to) && it.kind != EdgeKind::Dispatches)
    }

    /// The same for the edges that start at them.
    pub fn edges_from(&self, symbols: &[SymbolRef]) -> impl Iterator<Item = &Edge> + use<'_> {
        let edges = self.links.parts_from(&files_of(symbols)).into_iter().flat_map(|it| &it.edges);
        let wanted = FxHashSet::from_iter(symbols.iter().copied());
        edges.filter(move |it| wanted.contains(&it.from) && it.kind != EdgeKind::Dispatches)
    }

    pub fn unresolved(
        &self,
        is_wanted: impl Fn(&UnresolvedCall) -> bool + Sync,
    ) -> Vec<&UnresolvedCall> {
        let calls = self.links.0.par_iter().flat_map_iter(|it| &it.links.unresolved);
        calls.filter(|call| is_wanted(call)).collect()
    }

    /// The symbols to which `CONTAINS` leads from these.
    pub fn contained_in(&self, symbols: &[SymbolRef]) -> Vec<SymbolRef> {
        let wanted = FxHashSet::from_iter(symbols.iter().copied());
        let owners = self.links.0.iter().flat_map(|it| &it.links.owners);
        let owners = FxHashMap::from_iter(owners.map(|it| (it.member, it.owner)));
        let elsewhere = owners.iter().filter(|it| it.0.file != it.1.file && wanted.contains(it.1));
        let near = files_of(symbols).into_iter().flat_map(|file| self.symbols_in(file));
        let mut found = Vec::from_iter(near.chain(elsewhere.map(|(member, _)| *member)));
        found.retain(|&it| {
            holders(it, &owners, &self.files).iter().flatten().any(|it| wanted.contains(it))
        });
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Each of these with each symbol from which `CONTAINS` leads to it.
    pub fn holders(&self, members: &[SymbolRef]) -> Vec<(SymbolRef, SymbolRef)> {
        let parts = self.links.parts_into(&files_of(members));
        let owners = parts.into_iter().flat_map(|it| &it.owners);
        let owners = FxHashMap::from_iter(owners.map(|it| (it.member, it.owner)));
        let of = |&member| holders(member, &owners, &self.files).map(|it| Some((member, it?)));
        members.iter().flat_map(of).flatten().collect()
    }

    pub fn symbols_in(&self, file: FileIx) -> impl Iterator<Item = SymbolRef> + use<> {
        let symbols = 0..self.files[file.index()].facts.symbols.len();
        symbols.map(move |index| SymbolRef { file, symbol: SymbolIx::new(index) })
    }

    fn keys_of(&self, file: FileIx) -> &FileKeys {
        self.keys[file.index()].get_or_init(|| FileKeys::of(&self.files[file.index()]))
    }

    fn find(&self, hashes: &[i64], index: fn(&FileKeys) -> &keys::Index) -> Vec<SymbolRef> {
        let mut hashes = hashes.to_vec();
        hashes.sort_unstable();
        let files = (0..self.files.len()).into_par_iter().map(FileIx::new);
        let mut found: Vec<_> = files
            .flat_map_iter(|file| {
                let found = index(self.keys_of(file)).find(&hashes);
                found.into_iter().map(move |symbol| SymbolRef { file, symbol })
            })
            .collect();
        found.sort_unstable();
        found.dedup();
        found
    }
}

fn files_of(symbols: &[SymbolRef]) -> Vec<FileIx> {
    let mut files = Vec::from_iter(symbols.iter().map(|it| it.file));
    files.sort_unstable();
    files.dedup();
    files
}
