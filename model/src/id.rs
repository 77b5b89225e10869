use std::fmt::Write;

use rustc_hash::FxHashMap;

use crate::{FileFacts, RepoPath};

/// The name of the symbol that stands for a file's top-level code.
pub const MODULE_NAME: &str = "<module>";

/// The id of each symbol of a file, in order: `path::Qualified.name#kind`.
///
/// A symbol's distinction follows its name, and what still collides gets `~2`, `~3` and so on.
pub fn symbol_ids(path: &RepoPath, facts: &FileFacts) -> Vec<String> {
    let mut seen = FxHashMap::default();
    let ids = facts.symbols.iter().map(|symbol| {
        let mut id = format!("{path}::{}{}", symbol.qualified_name, symbol.distinction);
        let count = seen.entry((id.clone(), symbol.kind)).or_insert(0u32);
        *count += 1;
        // Writing to a string cannot fail.
        let _ = match *count {
            1 => write!(id, "#{}", symbol.kind),
            nth => write!(id, "~{nth}#{}", symbol.kind),
        };
        id
    });
    ids.collect()
}

/// The primary key of the node with this id, path or name. It is the same in every build.
pub fn node_key(text: &str) -> i64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes()).cast_signed()
}
