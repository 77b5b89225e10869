//! Finds symbols by their name, or by how it starts.
//!
//! Most names belong to one symbol, so sorted lists take a fraction of the memory of a map.

use std::cell::OnceCell;

use kg_model::{Family, SourceFile, SymbolRef};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub(super) struct Namesakes<'a> {
    files: &'a [SourceFile],
    /// The [`hash`] of each of `symbols`, sorted.
    hashes: Vec<u64>,
    symbols: Vec<SymbolRef>,
    /// Each symbol with the [`head`] of its name, sorted on the first look-up by a start.
    by_head: OnceCell<Vec<(u64, SymbolRef)>>,
}

impl<'a> Namesakes<'a> {
    pub fn new(files: &'a [SourceFile], symbols: Vec<SymbolRef>) -> Self {
        let hashed = symbols.into_par_iter().map(|at| (hash(name_of(files, at)), at));
        let mut hashed: Vec<_> = hashed.collect();
        hashed.par_sort_unstable();
        let (hashes, symbols) = hashed.into_iter().unzip();
        Self { files, hashes, symbols, by_head: OnceCell::new() }
    }

    pub fn named(&self, name: (Family, &str)) -> &[SymbolRef] {
        let hash = hash(name);
        let first = self.hashes.partition_point(|&it| it < hash);
        &self.symbols[first..][..self.hashes[first..].partition_point(|&it| it == hash)]
    }

    pub fn starting_with(&self, family: Family, start: &str) -> Vec<SymbolRef> {
        let files = self.files;
        let sorted = self.by_head.get_or_init(|| {
            let heads = self.symbols.par_iter().map(|&at| (head(&at.get(files).name, 0), at));
            let mut heads: Vec<_> = heads.collect();
            heads.par_sort_unstable();
            heads
        });
        let (first, last) = (head(start, 0), head(start, u8::MAX));
        let later = sorted[sorted.partition_point(|it| it.0 < first)..].iter();
        let fits =
            |(its_family, name): (Family, &str)| its_family == family && name.starts_with(start);
        later
            .take_while(|it| it.0 <= last)
            .map(|it| it.1)
            .filter(|&at| fits(name_of(files, at)))
            .collect()
    }
}

fn name_of(files: &[SourceFile], at: SymbolRef) -> (Family, &str) {
    (files[at.file.index()].facts.language.family(), &at.get(files).name)
}

/// At 64 bits, two names do not collide.
fn hash((family, name): (Family, &str)) -> u64 {
    xxh3_64_with_seed(name.as_bytes(), xxh3_64_with_seed(family.as_str().as_bytes(), 0))
}

/// The first bytes of `name` as a number, which sorts in the same order and much faster.
fn head(name: &str, padding: u8) -> u64 {
    let mut bytes = name.bytes();
    u64::from_be_bytes(std::array::from_fn(|_| bytes.next().unwrap_or(padding)))
}
