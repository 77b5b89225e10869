//! Finds the symbols of one file by their keys and their names.

use std::sync::OnceLock;

use kg_model::{SourceFile, SymbolIx, node_key, plain_id, symbol_ids};

pub(super) struct FileKeys {
    /// By symbol.
    pub keys: Vec<i64>,
    pub by_key: Index,
    /// By a hash of the name, and by one of the qualified name.
    pub by_name: Index,
    /// The ids that have a number, sorted by symbol. The others are quick to make again.
    numbered: Vec<(SymbolIx, String)>,
    /// Where no other file imports it, and where one does.
    pub holds_tests: OnceLock<[bool; 2]>,
}

/// Hashes, sorted, each with a symbol.
pub(super) struct Index(Vec<(i64, SymbolIx)>);

impl FileKeys {
    pub fn of(SourceFile { path, facts, .. }: &SourceFile) -> Self {
        let (mut keys, mut names, mut numbered) = (Vec::new(), Vec::new(), Vec::new());
        for (index, (symbol, id)) in facts.symbols.iter().zip(symbol_ids(path, facts)).enumerate() {
            let at = SymbolIx::new(index);
            keys.push((node_key(&id), at));
            names.extend([&symbol.name, &symbol.qualified_name].map(|name| (node_key(name), at)));
            numbered.extend((id != plain_id(path, symbol)).then_some((at, id)));
        }
        let in_order = keys.iter().map(|it| it.0).collect();
        let [by_key, by_name] = [keys, names].map(|mut entries| {
            entries.sort_unstable();
            entries.dedup();
            entries.shrink_to_fit();
            Index(entries)
        });
        Self { keys: in_order, by_key, by_name, numbered, holds_tests: OnceLock::new() }
    }

    pub fn id(&self, file: &SourceFile, symbol: SymbolIx) -> String {
        match self.numbered.binary_search_by_key(&symbol, |it| it.0) {
            Ok(at) => self.numbered[at].1.clone(),
            Err(_) => plain_id(&file.path, &file.facts[symbol]),
        }
    }
}

impl Index {
    /// `hashes` are sorted.
    pub fn find(&self, hashes: &[i64]) -> Vec<SymbolIx> {
        if self.0.len() < hashes.len() {
            let found = self.0.iter().filter(|(hash, _)| hashes.binary_search(hash).is_ok());
            return found.map(|it| it.1).collect();
        }
        let found = hashes.iter().flat_map(|&hash| {
            let later = &self.0[self.0.partition_point(|it| it.0 < hash)..];
            later.iter().take_while(move |it| it.0 == hash)
        });
        found.map(|it| it.1).collect()
    }
}
