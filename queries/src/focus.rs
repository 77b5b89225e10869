//! The symbols whose uncertain sites are worth a language server's time.

use std::collections::{BTreeMap, BTreeSet};

use kg_model::RepoPath;

use crate::target::symbol::Symbol;

/// The symbols that an answer is about.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Focus {
    /// Sites that lead to these, or may do so because they have the name.
    pub used: SymbolIds,
    /// Sites inside these.
    pub using: SymbolIds,
    pub calls_only: bool,
}

/// By file.
pub type SymbolIds = BTreeMap<RepoPath, BTreeSet<String>>;

impl Focus {
    pub fn on_uses_of(symbols: &[Symbol]) -> Self {
        let mut focus = Self::default();
        symbols.iter().for_each(|symbol| focus.add_uses_of(&symbol.file, &symbol.id));
        focus
    }

    pub fn on_calls_in(symbols: &[Symbol]) -> Self {
        Self { using: Self::on_uses_of(symbols).used, calls_only: true, ..Self::default() }
    }

    pub fn on_both_ends(symbols: &[Symbol]) -> Self {
        let focus = Self::on_uses_of(symbols);
        Self { using: focus.used.clone(), ..focus }
    }

    pub(crate) fn add_uses_of(&mut self, file: &RepoPath, id: &str) {
        self.used.entry(file.clone()).or_default().insert(id.to_owned());
    }
}
