//! What files provide under a key, for other files to look up.

use std::hash::Hash;

use kg_languages::modules::ExprRef;
use kg_languages::modules::reads::{self, DependencyKey, Table};
use kg_model::{FileIx, Name, SymbolRef};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Code;
use crate::syntax::engine::Engine;
use crate::syntax::extensions::Extensions;
use crate::syntax::world::World;

/// What stands behind a key. Each framework decides what the parts mean.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Provided {
    pub symbol: SymbolRef,
    /// Whoever looks it up may evaluate this, and then sees all that is provided.
    pub expr: Option<ExprRef>,
    pub text: Name,
}

/// What one file provides.
#[derive(Default, Serialize, Deserialize)]
pub struct Provisions(Vec<(u64, Provided)>);

pub(in crate::syntax) struct ProvidedTable(FxHashMap<u64, Vec<Provided>>);

impl Provisions {
    /// A key is any value, and should start with a word of its own: `("listener", event)`.
    pub fn add(&mut self, key: impl Hash, provided: impl Into<Provided>) {
        self.0.push((reads::fingerprint(&key), provided.into()));
    }
}

impl From<SymbolRef> for Provided {
    fn from(symbol: SymbolRef) -> Self {
        Self { symbol, expr: None, text: Name::default() }
    }
}

impl From<ExprRef> for Provided {
    fn from(expr: ExprRef) -> Self {
        Self { expr: Some(expr), ..SymbolRef::module_of(expr.0).into() }
    }
}

impl ProvidedTable {
    pub fn new(by_file: impl Iterator<Item = impl AsRef<Provisions>>) -> Self {
        let mut by_key = FxHashMap::<_, Vec<_>>::default();
        for provisions in by_file {
            for (key, provided) in &provisions.as_ref().0 {
                by_key.entry(*key).or_default().push(provided.clone());
            }
        }
        Self(by_key)
    }

    pub fn table(&self) -> Table {
        let entries = self.0.iter();
        entries.map(|(key, all)| (DependencyKey::of(key), reads::fingerprint(all))).collect()
    }
}

impl<'w> Code<'_, 'w> {
    /// What any file provides under `key`, in the order of their paths. It is empty while the files
    /// are still providing.
    pub fn provided(&self, key: impl Hash) -> &'w [Provided] {
        let (table, key) = (self.engine.world.provided, reads::fingerprint(&key));
        DependencyKey::of(&key).note();
        let found = table.and_then(|it| it.0.get(&key)).map_or(&[][..], Vec::as_slice);
        found.iter().for_each(|it| reads::note_file(it.symbol.file));
        found
    }
}

pub(in crate::syntax) fn provided_by(
    world: &World<'_>,
    extensions: &Extensions<'_>,
    file: FileIx,
) -> Provisions {
    let (mut engine, mut provisions) =
        (Engine::new(world, extensions, file), Provisions::default());
    for framework in engine.frameworks {
        (framework.spec.provide)(&mut Code::at_top(&mut engine), &mut provisions);
    }
    provisions.0.iter().filter_map(|it| it.1.expr).for_each(|at| world.note_exactly(at.0));
    provisions
}
