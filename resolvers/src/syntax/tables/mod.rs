//! The indexes of a checkout. They depend on interfaces alone, but for those of each file's bodies,
//! and borrow nothing. So they stay in memory across edits that change no interface.

mod file;
mod names;

use std::sync::OnceLock;

use kg_languages::modules::Modules;
use kg_languages::semantics::SharedScopes;
use kg_languages::{HasSpec, main_language};
use kg_model::liveness::Entrance;
use kg_model::{Family, FileIx, Role, SourceFile, SymbolIx, SymbolKind, SymbolRef, node_key};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub(super) use self::file::FileTables;
pub(super) use self::names::Names;
use super::framework::active::ActiveFrameworks;
use super::namespaces::Namespaces;

/// Stands for a name. At 64 bits, two do not collide.
type NameHash = i64;

pub(super) struct Tables {
    pub frameworks: ActiveFrameworks,
    /// Sorted by family.
    pub families: Vec<(Family, Names, Namespaces)>,
    /// For the project's files, and then for the standard types of each family.
    pub files: Vec<FileTables>,
    pub entrances: OnceLock<Vec<(FileIx, Entrance)>>,
    definitions: OnceLock<FxHashMap<NameHash, Vec<SymbolRef>>>,
}

impl Tables {
    /// `modules` has one for each of `families`.
    pub fn new(
        files: &[SourceFile],
        frameworks: ActiveFrameworks,
        families: &[Family],
        modules: &[Box<dyn Modules + '_>],
    ) -> Self {
        let of_family = |(index, &family): (usize, &Family)| {
            let (names, namespaces) = rayon::join(
                || Names::new(family, files, frameworks.standard_types(family)),
                || match shares_scopes(family) {
                    true => Namespaces::new(family, files, &*modules[index]),
                    false => Namespaces::default(),
                },
            );
            (family, names, namespaces)
        };
        Self {
            families: families.par_iter().enumerate().map(of_family).collect(),
            frameworks,
            files: (0..files.len() + families.len()).map(|_| FileTables::default()).collect(),
            entrances: OnceLock::new(),
            definitions: OnceLock::new(),
        }
    }

    /// Takes in an edit that left the file's interface as it was.
    pub fn renew(&mut self, file: FileIx, source: &SourceFile, modules: &[Box<dyn Modules + '_>]) {
        self.files[file.index()] = FileTables::default();
        for ((family, _, namespaces), modules) in self.families.iter_mut().zip(modules) {
            if *family == source.facts.language.family() && shares_scopes(*family) {
                namespaces.renew(file, source, &**modules);
            }
        }
    }

    /// See [`World::definitions_named`](super::world::World::definitions_named).
    pub fn definitions_named(&self, files: &[SourceFile], name: &str) -> &[SymbolRef] {
        use SymbolKind::{Class, Constant, Function, Variable};
        let definitions = self.definitions.get_or_init(|| {
            let mut definitions = FxHashMap::<_, Vec<_>>::default();
            let files = files.iter().enumerate().filter(|(_, it)| {
                it.role != Role::Test && it.facts.language.spec().dialect.has_open_objects
            });
            for (file, source) in files {
                for (index, it) in source.facts.symbols.iter().enumerate() {
                    if matches!(it.kind, Class | Function | Constant | Variable) {
                        let symbol =
                            SymbolRef { file: FileIx::new(file), symbol: SymbolIx::new(index) };
                        definitions.entry(node_key(&it.name)).or_default().push(symbol);
                    }
                }
            }
            definitions
        });
        definitions.get(&node_key(name)).map_or(&[], Vec::as_slice)
    }
}

fn shares_scopes(family: Family) -> bool {
    !matches!(main_language(family).spec().rules.semantics.names.shared_scopes, SharedScopes::None)
}
