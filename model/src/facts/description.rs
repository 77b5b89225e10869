//! What is shown of a symbol. It is more text than all else of a declaration, and linking hardly
//! reads it, so it is kept with the file's bodies.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{FileFacts, Name, Symbol, SymbolIx};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Description {
    /// The declaration up to its body, on one line.
    pub signature: String,
    pub doc: String,
}

impl FileFacts {
    pub fn description(&self, at: SymbolIx) -> &Description {
        &self.descriptions[at.index()]
    }

    pub fn description_mut(&mut self, at: SymbolIx) -> &mut Description {
        &mut self.descriptions[at.index()]
    }

    pub fn described_symbols(&self) -> impl Iterator<Item = (&Symbol, &Description)> {
        self.symbols.iter().zip(&self.descriptions)
    }

    /// A hash of the symbol's name, kind, signature and decorators. Stored evidence depends on it.
    pub fn head_hash(&self, at: SymbolIx) -> u64 {
        let Symbol { qualified_name, kind, decorators, .. } = &self[at];
        let texts = [qualified_name.as_str(), kind.as_str(), &self.description(at).signature];
        let texts = texts.into_iter().chain(decorators.iter().map(Name::as_str));
        texts.fold(0, |hash, text| xxh3_64_with_seed(text.as_bytes(), hash))
    }
}
