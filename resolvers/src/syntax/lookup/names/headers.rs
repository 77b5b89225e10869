//! Which definition a declaration stands for, where the two are written apart.

use std::cmp::Reverse;
use std::rc::Rc;

use kg_languages::HasSpec;
use kg_languages::modules::{In, shared_folders};
use kg_languages::semantics::Want;
use kg_model::facts::protocol;
use kg_model::{FileIx, Rule, SymbolKind, SymbolRef};

use super::visibility::MAX_RIVALS;
use crate::syntax::engine::Engine;
use crate::syntax::extensions::Extended;
use crate::syntax::lookup::indexes::inquiry::Purpose;
use crate::syntax::namespaces::Entry;
use crate::syntax::value::{Candidate, Found, Head};

impl<'w> Engine<'w> {
    /// What a use of `declared` leads to. A declaration that nothing defines stands for itself.
    pub fn definitions(&mut self, declared: SymbolRef) -> Rc<Found> {
        let compute = |this: &mut Self| Rc::new(this.find_definitions(declared));
        let found = self.memoised(|memos| &mut memos.definitions, declared, compute);
        found.unwrap_or_else(|| Rc::new(Found::of(declared, Rule::Scope)))
    }

    /// The visible declarations that `definition` defines.
    pub fn declarations(
        &mut self,
        definition: SymbolRef,
        owner: Option<SymbolRef>,
    ) -> Vec<SymbolRef> {
        let (world, symbol) = (self.world, &self.world[definition]);
        let name = binding_name(symbol);
        let list = |this: &mut Self| match owner.and_then(|owner| world.members(owner)) {
            Some(members) => {
                let bindings = this.bindings_to_try(members, name, false);
                bindings.filter_map(|it| this.symbol_at(it)).collect()
            }
            None => {
                let entries = this.entries_like(definition);
                let seen = |it: &&Entry| it.is_declaration && this.sees_file(it.binding.0);
                entries.filter(seen).filter_map(|entry| this.symbol_of(entry)).collect()
            }
        };
        let mut declared: Vec<_> = self.inquire(Purpose::Like(definition), list).0;
        declared.retain(|&it| {
            world[it].is_declaration && {
                let found = self.definitions(it);
                found.candidates.iter().any(|it| it.symbol == definition)
                    || found.twins.contains(&definition)
            }
        });
        declared
    }

    /// Whether two functions spell their parameters alike, or nothing tells them apart. A header's
    /// prototypes are spelled for the languages that overload, and the others ignore that.
    pub fn is_spelled_alike(&self, a: SymbolRef, b: SymbolRef) -> bool {
        if self.world.facts(self.file).language.spec().dialect.ignores_parameter_types {
            return true;
        }
        let [a, b] = [a, b].map(|it| {
            let first = self.world[it].callables.first();
            first.map_or(0, |&callable| self.world[In(it.file, callable)].spelling)
        });
        a == b || a == 0 || b == 0
    }

    pub fn has_like_parameters(&mut self, a: SymbolRef, b: SymbolRef) -> bool {
        let (a, b) = (self.parameter_types(a), self.parameter_types(b));
        a.iter()
            .zip(&b)
            .all(|(a, b)| a.head() == b.head() || a.head().is_none() || b.head().is_none())
    }

    /// The namesakes of `at` in its namespace that may take the same parameters.
    fn entries_like(&mut self, at: SymbolRef) -> impl Iterator<Item = &'w Entry> + use<'w> {
        let symbol = &self.world[at];
        let (path, name) = (path_of(symbol), binding_name(symbol));
        let all = self.dialect.namespaces.entries(path, name);
        self.inquire(Purpose::Like(at), |this| this.entries_to_try(all, path, name, Want::Value)).0
    }

    fn find_definitions(&mut self, declared: SymbolRef) -> Found {
        let (world, symbol) = (self.world, &self.world[declared]);
        let name = binding_name(symbol);
        let defines = |entry: &&Entry| {
            !entry.is_declaration
                && entry.kind.is_some_and(|kind| {
                    kind.is_function() && symbol.kind.is_function()
                        || kind.is_data() && symbol.kind.is_data()
                })
        };
        let entries = self.entries_like(declared);
        let ranked = self.ranked(entries.filter(defines), self.file).into_iter();
        let mut symbols: Vec<_> =
            ranked.filter_map(|(rank, entry)| Some((rank, self.symbol_of(entry)?))).collect();
        // After `using namespace`, only the engine knows whose member a definition is.
        if let Some(owner) = world.parent(declared).filter(|&it| world[it].kind.is_type()) {
            let owner = Extended::Type(Head::Symbol(owner));
            let list = |this: &mut Self| this.extensions_to_try(owner, name, false);
            let (extensions, _) = self.inquire(Purpose::Like(declared), list);
            let bindings =
                extensions.iter().flat_map(|it| world.bindings(In(it.0, it.1.members), name));
            let own: Vec<_> = bindings
                .filter_map(|it| {
                    Some((self.rank_of(it, world.is_inactive(it), self.file), self.symbol_at(it)?))
                })
                .collect();
            if !own.is_empty() || !symbol.is_file_local {
                symbols = own;
                symbols.sort_by_key(|(rank, _)| *rank);
            }
        }
        let arity = |it: SymbolRef| {
            world[it]
                .callables
                .first()
                .map(|&callable| world[In(it.file, callable)].parameters.len())
        };
        if symbols.iter().any(|&(_, it)| self.is_spelled_alike(it, declared)) {
            symbols.retain(|&(_, it)| self.is_spelled_alike(it, declared));
        } else {
            // The two may name one type differently.
            symbols.retain(|&(_, it)| arity(it) == arity(declared));
            symbols.retain(|&(_, it)| self.has_like_parameters(it, declared));
        }
        let Some(&(best, _)) = symbols.first() else { return Found::of(declared, Rule::Scope) };
        // Of equals, the one that belongs with the declaration.
        let stem = |file: FileIx| world.files[file.index()].path.stem();
        let apart = |it: SymbolRef| {
            let [own, declared_in] =
                [it.file, declared.file].map(|it| &world.files[it.index()].path);
            (stem(it.file) != stem(declared.file), Reverse(shared_folders(own, declared_in)))
        };
        symbols.sort_by_key(|&(rank, it)| (rank != best, apart(it)));
        let mut found = Found::of(symbols[0].1, Rule::Scope);
        for &(rank, rival) in symbols[1..].iter().take(MAX_RIVALS) {
            if rank == best
                && apart(rival) == apart(symbols[0].1)
                && rival.file != symbols[0].1.file
            {
                found.candidates.push(Candidate { symbol: rival, substitution: Rc::default() });
                found.rule = Rule::Ambiguous;
            } else if rank.is_inactive || rank.is_second_choice || rival.file == symbols[0].1.file {
                found.twins.push(rival);
            }
        }
        found
    }
}

fn binding_name(symbol: &kg_model::Symbol) -> &str {
    if symbol.kind == SymbolKind::Constructor { protocol::CONSTRUCTOR } else { &symbol.name }
}

/// Where a language has declarations, a qualified name starts with the namespace.
fn path_of(symbol: &kg_model::Symbol) -> &str {
    let path = symbol.qualified_name.strip_suffix(symbol.name.as_str()).unwrap_or_default();
    path.trim_end_matches('.')
}
