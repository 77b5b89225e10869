use rustc_hash::FxHashMap;

use crate::{FileFacts, RepoPath};

/// The name of the symbol that stands for a file's top-level code.
pub const MODULE_NAME: &str = "<module>";

/// The id of each symbol of a file, in order: `path::Qualified.name#kind`.
///
/// A symbol's distinction follows its name, and what still collides gets `~2`, `~3` and so on.
pub fn symbol_ids(path: &RepoPath, facts: &FileFacts) -> Vec<String> {
    let mut taken = FxHashMap::<String, u32>::default();
    let mut ids = vec![String::new(); facts.symbols.len()];
    // A definition gets the plain id, though its prototype stands before it.
    for are_declarations in [false, true] {
        let symbols = facts.symbols.iter().zip(&mut ids);
        for (symbol, id) in symbols.filter(|(it, _)| it.is_declaration == are_declarations) {
            let name = format!("{path}::{}{}", symbol.qualified_name, symbol.distinction);
            let plain = format!("{name}#{}", symbol.kind);
            id.clone_from(&plain);
            // More than once only where a quoted name itself ends in `~2`.
            while taken.contains_key(id) {
                let count = taken.entry(plain.clone()).or_default();
                *count += 1;
                *id = format!("{name}~{count}#{}", symbol.kind);
            }
            taken.insert(id.clone(), 1);
        }
    }
    ids
}

/// The primary key of the node with this id, path or name. It is the same in every build.
pub fn node_key(text: &str) -> i64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes()).cast_signed()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Language, Position, Symbol, SymbolKind};

    #[test]
    fn ids_differ_whatever_the_names() {
        let mut facts = FileFacts::new(Language::JavaScript, 1);
        for name in ["f~2", "f", "f", "f~3"] {
            facts.add_symbol(Symbol::new(name, SymbolKind::Method, Position::START));
        }
        let ids = symbol_ids(&RepoPath::new("a").unwrap(), &facts);
        assert_eq!(ids[1..], ["a::f~2#method", "a::f#method", "a::f~3#method", "a::f~3~2#method"]);
    }
}
