//! What a name means in a scope that files share.

use std::rc::Rc;

use kg_languages::modules::reads;
use kg_languages::modules::{BindingRef, In, ScopeRef, Using};
use kg_languages::semantics::{SharedScopes, UnknownNames, Want};
use kg_model::facts::{Meaning, protocol};
use kg_model::{FileIx, Rule, SymbolIx, SymbolKind, SymbolRef, UnresolvedReason};

use super::visibility::{MAX_RIVALS, Rank};
use crate::syntax::engine::Engine;
use crate::syntax::namespaces::Entry;
use crate::syntax::value::{Candidate, Found, Named, Substitution, Value};

impl<'w> Engine<'w> {
    /// The dotted path under which `scope` is merged with others, if it is.
    pub fn shared_path(&self, scope: ScopeRef) -> Option<&'w str> {
        let written = self.world.facts(scope.0).shared_path(scope.1)?;
        Some(self.modules.placed_path(scope).unwrap_or(written))
    }

    pub fn in_namespace(
        &mut self,
        scope: ScopeRef,
        path: &str,
        name: &str,
        want: Want,
    ) -> Option<Named> {
        let world = self.world;
        let is_own = |&binding: &BindingRef| {
            matches!(
                world[binding].meaning,
                Meaning::Local(_) | Meaning::Alias { reexported: false, .. }
            )
        };
        let own = world.bindings(scope, name).filter(is_own);
        (self.choose(own, want, &Rc::default(), Rule::Scope))
            .or_else(|| self.namespace_member(path, scope.0, name, want))
            .or_else(|| self.through_globs(scope, name, want))
    }

    /// As code in the file `from` sees it.
    pub fn namespace_member(
        &mut self,
        path: &str,
        from: FileIx,
        name: &str,
        want: Want,
    ) -> Option<Named> {
        if let found @ Some(_) = self.shared(path, from, name, want, &Rc::default(), &|_| true) {
            return found;
        }
        if let Some(child) =
            self.dialect.namespaces.child(path, name).filter(|_| want != Want::Method)
        {
            return Some(Named::Value(Value::Module(child)));
        }
        let mut usings = self.configured_usings(path, from).iter();
        if let Some(using) = usings.find(|using| using.alias.as_deref() == Some(name)) {
            return Some(self.at_path(&using.path, from).by(Rule::Import));
        }
        let sources = self.used_namespaces(path, from);
        let found = sources.iter().find_map(|source| self.member_of_glob(source, name, want));
        found.map(|found| found.by(Rule::Import))
    }

    /// `namespace.name`, where outside code may add to the namespace too.
    pub fn qualified(&mut self, number: usize, name: &str, want: Want) -> Named {
        let path = self.dialect.namespaces.path(number);
        match self.namespace_member(path, self.file, name, want) {
            Some(found) => found,
            None if self.semantics.names.unknown == UnknownNames::External
                || !self.dialect.has_name(name) =>
            {
                self.outside_member(name, want)
            }
            None => Named::Unknown(UnresolvedReason::UnknownMember),
        }
    }

    /// What the visible files bring into the namespace `path` as a whole.
    pub fn used_namespaces(&mut self, path: &str, from: FileIx) -> Vec<Value> {
        let namespaces = &self.dialect.namespaces;
        let mut sources = Vec::new();
        for using in self.configured_usings(path, from).iter().filter(|it| it.alias.is_none()) {
            if using.is_static {
                let ty = self.at_path(&using.path, from);
                sources.push(self.value_of(&ty));
            } else {
                sources.extend(namespaces.find(&using.path).map(Value::Module));
            }
        }
        for entry in namespaces.entries(path, protocol::EVERYTHING) {
            let is_shared = self.modules.shares_usings(entry.binding.0, from);
            if (is_shared || !self.rank(entry, from).is_unseen)
                && let Meaning::Alias { target, .. } = self.world[entry.binding].meaning
            {
                let source = self.glob_source(In(entry.binding.0, target));
                let is_itself = namespaces.find(path).map(Value::Module).as_ref() == Some(&source);
                if !is_itself && !sources.contains(&source) {
                    sources.push(source);
                }
            }
        }
        sources
    }

    /// The best of the symbols that any file declares under this path and name, with its overloads.
    pub fn shared(
        &mut self,
        path: &str,
        from: FileIx,
        name: &str,
        want: Want,
        substitution: &Rc<Substitution>,
        is_wanted: &dyn Fn(SymbolRef) -> bool,
    ) -> Option<Named> {
        let all = self.dialect.namespaces.entries(path, name);
        let entries = self.entries_to_try(all, path, name, want);
        let may_fit = |entry: &&Entry| {
            entry.kind.is_none_or(|kind| want == Want::Method || self.accepts_kind(kind, want))
                && !self.modules.is_hidden(entry.binding.0, from)
        };
        // Any part of a type leads to the whole, so one is enough even if every file has a part.
        let ranked = if let [first, _, ..] = all
            && first.kind.is_some_and(SymbolKind::is_type)
            && !first.is_file_local
            && !self.modules.is_hidden(first.binding.0, from)
            && self.symbol_of(first).is_some_and(|it| self.parts(it).count() == all.len())
        {
            self.ranked([first].into_iter().filter(may_fit), from)
        } else {
            self.ranked(entries.filter(may_fit), from)
        };
        let mut symbols = Vec::new();
        let mut outside = None;
        for (rank, entry) in ranked {
            match self.symbol_of(entry) {
                Some(symbol) if self.accepts(symbol, want) && is_wanted(symbol) => {
                    symbols.push((rank, symbol));
                }
                Some(_) => {}
                None if symbols.is_empty() => {
                    match self.choose([entry.binding].into_iter(), want, substitution, Rule::Scope)
                    {
                        Some(found)
                            if found.first().is_some_and(|it| !self.world.is_project(it)) =>
                        {
                            outside = Some(found);
                        }
                        Some(Named::Value(value)) if value.is_outside() => {
                            outside = Some(Named::Value(value));
                        }
                        Some(found) if !found.is_unknown() => return Some(found),
                        _ => {}
                    }
                }
                None => {}
            }
        }
        // What only other builds declare under a standard type's name stands in for that type there.
        if let Some(&(Rank { is_inactive: true, .. }, first)) = symbols.first()
            && self.world[first].kind.is_type()
            && self.world[first].parent == Some(SymbolIx::MODULE)
            && let standard @ Some(_) = self.standard(name, Want::Type)
        {
            return standard;
        }
        match symbols.first() {
            Some((rank, _)) if outside.is_none() || !rank.is_unseen => {
                Some(Named::Symbols(Rc::new(self.settle(&symbols, substitution))))
            }
            _ => outside,
        }
    }

    /// All the declarations of a type, of which the first stands for it.
    pub fn parts(&self, ty: SymbolRef) -> impl Iterator<Item = SymbolRef> + use<'_> {
        let symbol = &self.world[ty];
        let members = symbol.members.filter(|_| symbol.is_partial);
        let path = members.and_then(|members| self.shared_path(In(ty.file, members)));
        let parts = path.map_or(&[][..], |path| self.dialect.namespaces.parts(path, &symbol.name));
        parts.iter().copied().chain(parts.is_empty().then_some(ty))
    }

    pub fn whole(&self, part: SymbolRef) -> SymbolRef {
        self.parts(part).next().inspect(|first| reads::note_file(first.file)).unwrap_or(part)
    }

    /// A manifest's usings lie in the global namespace.
    fn configured_usings(&self, path: &str, from: FileIx) -> &'w [Using] {
        if path.is_empty() { self.modules.usings(from) } else { &[] }
    }

    /// The type or namespace with this whole dotted path. No using takes part in the search.
    fn at_path(&mut self, path: &str, from: FileIx) -> Named {
        let (outer, name) = path.rsplit_once('.').unwrap_or(("", path));
        if let Some(ty) = self.shared(outer, from, name, Want::Type, &Rc::default(), &|_| true) {
            return ty;
        }
        if let Some(namespace) = self.dialect.namespaces.find(path) {
            return Named::Value(Value::Module(namespace));
        }
        let around = (!outer.is_empty()).then(|| self.nested(|this| this.at_path(outer, from)));
        match around.flatten().filter(|it| it.first().is_some()) {
            Some(around) => {
                let around = self.value_of(&around);
                self.member(&around, name, Want::Type)
            }
            None => self.outside_member(name, Want::Type),
        }
    }

    /// `symbols` are ranked, and never empty.
    fn settle(&self, symbols: &[(Rank, SymbolRef)], substitution: &Rc<Substitution>) -> Found {
        let world = self.world;
        let (rank, _) = symbols[0];
        let needs_include = self.semantics.names.shared_scopes == SharedScopes::Headers;
        // A macro replaces the name before anything else sees it, and a function hides a type.
        let precedence = |symbol: SymbolRef| match world[symbol].kind {
            SymbolKind::Macro => 0,
            kind if kind.is_function() => 1,
            SymbolKind::Type => 4,
            kind if kind.is_type() => 3,
            _ => 2,
        };
        let is_peer = |other: &Rank| {
            (other.is_unseen, other.is_inactive) == (rank.is_unseen, rank.is_inactive)
        };
        let peers = symbols.iter().filter(|(other, _)| is_peer(other));
        let &(rank, best) = peers.min_by_key(|(_, it)| precedence(*it)).unwrap_or(&symbols[0]);
        let candidate = |symbol| Candidate { symbol, substitution: substitution.clone() };
        let mut found = Found::new(vec![candidate(self.whole(best))], Rule::Scope);
        // Extension properties are overloaded by their receivers.
        let may_overload = |it: SymbolRef| {
            let mut callables = world[it].callables.iter();
            world[it].kind.is_function()
                || callables.any(|&own| world[In(it.file, own)].extends.is_some())
        };
        let is_overloaded = self.semantics.overloads.set.are_functions() && may_overload(best);
        for &(other_rank, other) in symbols.iter().filter(|(_, other)| *other != best) {
            let is_seen = !other_rank.is_unseen || !needs_include;
            let same =
                found.candidates.iter().position(|it| self.is_spelled_alike(it.symbol, other));
            let is_rival = !world[other].is_declaration
                && !world[best].is_partial
                && found.twins.len() + found.candidates.len() <= MAX_RIVALS;
            match same {
                None if is_overloaded && may_overload(other) => {
                    let is_in_build = !other_rank.is_inactive || rank.is_inactive;
                    if is_in_build && (is_seen || rank.is_unseen) {
                        found.candidates.push(candidate(other));
                    }
                }
                // Only the declaration has the default arguments.
                Some(at)
                    if is_overloaded && world[other].is_declaration && is_peer(&other_rank) =>
                {
                    let definition = found.candidates[at].symbol;
                    if !world[definition].is_file_local || other.file == definition.file {
                        found.candidates[at] = candidate(other);
                    }
                }
                _ if is_rival && is_seen && other_rank.is_inactive != rank.is_inactive => {
                    found.twins.push(other);
                }
                Some(0)
                    if is_rival
                        && other_rank == rank
                        && other.file != best.file
                        && !world[best].is_declaration
                        && world[other].kind == world[best].kind
                        && (rank.is_unseen || !needs_include) =>
                {
                    found.twins.push(other);
                    found.rule = Rule::Ambiguous;
                }
                _ => {}
            }
        }
        found
    }
}
