use std::borrow::Cow;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{FileFacts, RepoPath, Symbol, SymbolKind};

/// The name of the symbol that stands for a file's top-level code.
pub const MODULE_NAME: &str = "<module>";

/// The id of each symbol of a file, in order: `path::Qualified.name#kind`.
///
/// A symbol's distinction follows its name, and what still collides gets `~2`, `~3` and so on.
pub fn symbol_ids(path: &RepoPath, facts: &FileFacts) -> Vec<String> {
    let mut ids: Vec<_> = facts.symbols.iter().map(|it| plain_id(path, it)).collect();
    for (at, numbered) in numbered_ids(&ids, &facts.symbols) {
        ids[at] = numbered;
    }
    ids
}

/// A symbol's id, unless another of its file has that.
pub fn plain_id(path: &RepoPath, symbol: &Symbol) -> String {
    let Symbol { qualified_name, distinction, kind, .. } = symbol;
    [path.as_str(), "::", qualified_name, distinction, "#", kind.as_str()].concat()
}

/// The places of the symbols whose plain id is taken, each with the id that it gets instead.
fn numbered_ids(plain: &[String], symbols: &[Symbol]) -> Vec<(usize, String)> {
    let mut taken =
        FxHashMap::<Cow<str>, u32>::with_capacity_and_hasher(plain.len(), FxBuildHasher);
    let mut numbered = Vec::new();
    // Definitions are numbered first, so that a definition gets the plain id even if its prototype
    // comes earlier.
    for are_declarations in [false, true] {
        for at in (0..plain.len()).filter(|&at| symbols[at].is_declaration == are_declarations) {
            let mut id = Cow::from(&plain[at]);
            // This loops more than once only if a quoted name itself ends in `~2`.
            while taken.contains_key(&id) {
                let count = taken.entry(Cow::from(&plain[at])).or_default();
                *count += 1;
                let (name, kind) = plain[at].rsplit_once('#').unwrap_or_default();
                id = format!("{name}~{count}#{kind}").into();
            }
            if let Cow::Owned(id) = &id {
                numbered.push((at, id.clone()));
            }
            taken.insert(id, 1);
        }
    }
    numbered
}

/// The id of the symbol that stands for the top-level code of the file at `path`.
pub fn module_id(path: &RepoPath) -> String {
    format!("{path}::{MODULE_NAME}#{}", SymbolKind::Module)
}

pub fn module_key(path: &RepoPath) -> i64 {
    node_key(&module_id(path))
}

/// The primary key of the node with this id, path or name. It is the same in every build.
pub fn node_key(text: &str) -> i64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes()).cast_signed()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{FamilyIdentity, Language, LanguageIdentity, Position, SymbolKind};

    static LANGUAGE: LanguageIdentity = LanguageIdentity {
        index: 0,
        key: "any",
        name: "any",
        is_code: true,
        family: FamilyIdentity { index: 0, key: "any", is_resolved: true },
    };

    #[test]
    fn ids_differ_whatever_the_names() {
        let mut facts = FileFacts::new(Language::new(&LANGUAGE), 1);
        for name in ["f~2", "f", "f", "f~3"] {
            facts.add_symbol(Symbol::new(name, SymbolKind::Method, Position::START));
        }
        let ids = symbol_ids(&RepoPath::new("a").unwrap(), &facts);
        assert_eq!(ids[1..], ["a::f~2#method", "a::f#method", "a::f~3#method", "a::f~3~2#method"]);
    }
}
