//! Namespaces whose blocks merge, and the global names of files that are not modules.

use std::cmp::Reverse;
use std::rc::Rc;

use kg_languages::modules::{ScopeRef, shared_folders};
use kg_languages::semantics::{SharedScopes, Want};
use kg_model::facts::{ScopeIx, protocol};
use kg_model::{FileIx, Rule, SymbolKind, SymbolRef};

use crate::syntax::engine::Engine;
use crate::syntax::namespaces::Entry;
use crate::syntax::value::{Candidate, Named};

/// How many files may add to one interface, nearest first.
const MAX_MERGED_FILES: usize = 16;

impl Engine<'_> {
    /// An interface that a block of a namespace exports is one with its namesakes in the other blocks.
    pub fn merged_with(
        &mut self,
        own: Option<Named>,
        block: ScopeRef,
        name: &str,
        want: Want,
    ) -> Option<Named> {
        let world = self.world;
        let is_open =
            |it: SymbolRef| world[it].kind == SymbolKind::Interface && world[it].is_exported();
        if own.as_ref().is_none_or(|own| own.first().is_some_and(is_open)) {
            self.merged_member(block, name, want).or(own)
        } else {
            own
        }
    }

    /// What any block of the namespace exports, where `block` is one of them.
    pub fn merged_member(&mut self, block: ScopeRef, name: &str, want: Want) -> Option<Named> {
        let path = self.world.facts(block.0).shared_path(block.1);
        let merges = self.semantics.names.shared_scopes == SharedScopes::MergedDeclarations;
        let path = path.filter(|path| merges && !path.is_empty())?;
        let is_local = path.starts_with(protocol::FILE_LOCAL);
        let entries = self.dialect.namespaces.entries(path, name).iter();
        let entries = entries.filter(|it| !is_local || it.binding.0 == block.0);
        let is_exported = |it: &&Entry| {
            self.symbol_at(it.binding).is_none_or(|symbol| self.world[symbol].is_exported())
        };
        let entries = entries.filter(is_exported).collect();
        self.nearest(entries, block.0, want)
    }

    /// A module sees only the global namespaces: any other name that it leaves unbound is far more
    /// likely the runtime's, as a test runner's `setup` is.
    pub fn script_global(&mut self, from: FileIx, name: &str, want: Want) -> Option<Named> {
        let is_script = self.world.facts(from).shared_path(ScopeIx::FILE).is_some();
        let entries = self.dialect.namespaces.entries("", name).iter();
        let entries = entries.filter(|it| is_script || it.kind == Some(SymbolKind::Namespace));
        self.nearest(entries.collect(), from, want)
    }

    fn nearest(&mut self, mut entries: Vec<&Entry>, from: FileIx, want: Want) -> Option<Named> {
        let world = self.world;
        let path = |file: FileIx| &world.files[file.index()].path;
        entries.retain(|it| it.kind.is_none_or(|kind| self.accepts_kind(kind, want)));
        entries.sort_by_cached_key(|it| {
            let file = it.binding.0;
            (file != from, Reverse(shared_folders(path(file), path(from))))
        });
        let mut files = entries.chunk_by(|a, b| a.binding.0 == b.binding.0);
        let bindings = files.next()?.iter().map(|it| it.binding);
        let mut named = self.choose(bindings, want, &Rc::default(), Rule::Scope)?;
        if let Named::Symbols(found) = &mut named
            && want == Want::Type
        {
            let others = files.take(MAX_MERGED_FILES).flatten();
            let interfaces = others.filter(|it| it.kind == Some(SymbolKind::Interface));
            let symbols = interfaces.filter_map(|it| self.symbol_at(it.binding));
            let candidate = |symbol| Candidate { symbol, substitution: Rc::default() };
            Rc::make_mut(found).candidates.extend(symbols.map(candidate));
        }
        Some(named)
    }
}
