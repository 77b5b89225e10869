//! What a name means in a scope that files share, and which definition a declaration stands for.

use std::cmp::Reverse;
use std::rc::Rc;

use kg_languages::HasSpec;
use kg_languages::modules::{BindingRef, In, ScopeRef, Using, shared_folders};
use kg_languages::semantics::{UnknownNames, Want};
use kg_model::facts::{Meaning, protocol};
use kg_model::{FileIx, Rule, SymbolKind, SymbolRef, UnresolvedReason};

use super::Engine;
use crate::syntax::extensions::Extended;
use crate::syntax::namespaces::Entry;
use crate::syntax::value::{Candidate, Found, Head, Named, Substitution, Value};

/// How many namesakes are looked at, nearest first.
const MAX_NAMESAKES: usize = 96;
/// How many rivals of the chosen symbol get a weak edge.
const MAX_RIVALS: usize = 6;

/// Lower is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_out_of_sight: bool,
    is_dormant: bool,
    is_in_other_file: bool,
    is_second_choice: bool,
    nearness: Reverse<usize>,
}

impl<'w> Engine<'w> {
    pub(super) fn in_namespace(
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
    pub(super) fn namespace_member(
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
    pub(super) fn qualified(&mut self, number: usize, name: &str, want: Want) -> Named {
        let path = self.dialect.namespaces.path(number);
        match self.namespace_member(path, self.file, name, want) {
            Some(found) => found,
            None if self.rules.unknown_names == UnknownNames::External
                || !self.dialect.has_name(name) =>
            {
                self.outside_member(name, want)
            }
            None => Named::Unknown(UnresolvedReason::UnknownMember),
        }
    }

    /// What the files in sight bring into the namespace `path` as a whole.
    pub(super) fn used_namespaces(&mut self, path: &str, from: FileIx) -> Vec<Value> {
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
            if !self.rank(entry, from).is_out_of_sight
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

    /// The best of the symbols that any file declares under this path and name, with its overloads.
    pub(super) fn shared(
        &mut self,
        path: &str,
        from: FileIx,
        name: &str,
        want: Want,
        substitution: &Rc<Substitution>,
        is_wanted: &dyn Fn(SymbolRef) -> bool,
    ) -> Option<Named> {
        let may_fit = |entry: &&Entry| {
            entry.kind.is_none_or(|kind| want == Want::Method || self.accepts_kind(kind, want))
        };
        let mut entries = self.dialect.namespaces.entries(path, name);
        // Any part leads to the whole, and a Ruby module may have one in every file.
        if let [first, _, ..] = entries
            && first.kind.is_some_and(SymbolKind::is_type)
            && !first.is_file_local
            && self.symbol_of(first).is_some_and(|it| self.parts(it).count() == entries.len())
        {
            entries = &entries[..1];
        }
        let ranked = self.ranked(entries.iter().filter(may_fit), from);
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
        if let Some(&(Rank { is_dormant: true, .. }, first)) = symbols.first()
            && self.world[first].kind.is_type()
            && self.world[first].parent == Some(kg_model::SymbolIx::MODULE)
            && let standard @ Some(_) = self.standard(name, Want::Type)
        {
            return standard;
        }
        match symbols.first() {
            Some((rank, _)) if outside.is_none() || !rank.is_out_of_sight => {
                Some(Named::Symbols(Rc::new(self.settle(&symbols, substitution))))
            }
            _ => outside,
        }
    }

    /// All the declarations of a type, of which the first stands for it.
    pub fn parts(&self, ty: SymbolRef) -> impl Iterator<Item = SymbolRef> + use<'_> {
        let symbol = &self.world[ty];
        let members = symbol.members.filter(|_| symbol.is_partial);
        let path = members.and_then(|members| self.world.facts(ty.file).shared_path(members));
        let parts = path.map_or(&[][..], |path| self.dialect.namespaces.parts(path, &symbol.name));
        parts.iter().copied().chain(parts.is_empty().then_some(ty))
    }

    pub fn whole(&self, part: SymbolRef) -> SymbolRef {
        self.parts(part).next().unwrap_or(part)
    }

    /// What a use of `declared` leads to. A declaration that nothing defines stands for itself.
    pub fn definitions(&mut self, declared: SymbolRef) -> Rc<Found> {
        let compute = |this: &mut Self| Rc::new(this.find_definitions(declared));
        let found = self.memoised(|memos| &mut memos.definitions, declared, compute);
        found.unwrap_or_else(|| Rc::new(Found::of(declared, Rule::Scope)))
    }

    /// The declarations in sight that `definition` defines.
    pub fn declarations(
        &mut self,
        definition: SymbolRef,
        owner: Option<SymbolRef>,
    ) -> Vec<SymbolRef> {
        let (world, symbol) = (self.world, &self.world[definition]);
        let name = binding_name(symbol);
        let mut declared: Vec<_> = match owner.and_then(|owner| world.members(owner)) {
            Some(members) => {
                world.bindings(members, name).filter_map(|it| self.symbol_at(it)).collect()
            }
            None => {
                let entries = self.dialect.namespaces.entries(path_of(symbol), name).iter();
                let seen = |it: &&Entry| it.is_declaration && self.is_in_sight(it.binding.0);
                entries.filter(seen).filter_map(|entry| self.symbol_of(entry)).collect()
            }
        };
        declared.retain(|&it| {
            world[it].is_declaration && {
                let found = self.definitions(it);
                found.candidates.iter().any(|it| it.symbol == definition)
                    || found.twins.contains(&definition)
            }
        });
        declared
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
        let entries = self.dialect.namespaces.entries(path_of(symbol), name).iter().filter(defines);
        let ranked = self.ranked(entries, self.file).into_iter();
        let mut symbols: Vec<_> =
            ranked.filter_map(|(rank, entry)| Some((rank, self.symbol_of(entry)?))).collect();
        // After `using namespace`, only the engine knows whose member a definition is.
        if let Some(owner) = world.parent(declared).filter(|&it| world[it].kind.is_type()) {
            let extensions = self.extensions_of(Extended::Type(Head::Symbol(owner))).iter();
            let bindings = extensions.flat_map(|it| world.bindings(In(it.0, it.1.members), name));
            let own: Vec<_> = bindings
                .filter_map(|it| {
                    Some((self.rank_of(it, world.is_dormant(it), self.file), self.symbol_at(it)?))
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
            } else if rank.is_dormant || rank.is_second_choice || rival.file == symbols[0].1.file {
                found.twins.push(rival);
            }
        }
        found
    }

    /// `symbols` are ranked, and never empty.
    fn settle(&self, symbols: &[(Rank, SymbolRef)], substitution: &Rc<Substitution>) -> Found {
        let world = self.world;
        let (rank, _) = symbols[0];
        // A macro replaces the name before anything else sees it, and a function hides a type.
        let precedence = |symbol: SymbolRef| match world[symbol].kind {
            SymbolKind::Macro => 0,
            kind if kind.is_function() => 1,
            SymbolKind::Type => 4,
            kind if kind.is_type() => 3,
            _ => 2,
        };
        let is_peer = |other: &Rank| {
            (other.is_out_of_sight, other.is_dormant) == (rank.is_out_of_sight, rank.is_dormant)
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
        let is_overloaded = self.rules.overloads_by_type && may_overload(best);
        for &(other_rank, other) in symbols.iter().filter(|(_, other)| *other != best) {
            let is_seen = !other_rank.is_out_of_sight || !self.rules.has_includes;
            let same =
                found.candidates.iter().position(|it| self.is_spelled_alike(it.symbol, other));
            let is_rival = !world[other].is_declaration
                && !world[best].is_partial
                && found.twins.len() + found.candidates.len() <= MAX_RIVALS;
            match same {
                None if is_overloaded && may_overload(other) => {
                    let is_in_build = !other_rank.is_dormant || rank.is_dormant;
                    if is_in_build && (is_seen || rank.is_out_of_sight) {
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
                _ if is_rival && is_seen && other_rank.is_dormant != rank.is_dormant => {
                    found.twins.push(other);
                }
                Some(0)
                    if is_rival
                        && other_rank == rank
                        && other.file != best.file
                        && !world[best].is_declaration
                        && world[other].kind == world[best].kind
                        && (rank.is_out_of_sight || !self.rules.has_includes) =>
                {
                    found.twins.push(other);
                    found.rule = Rule::Ambiguous;
                }
                _ => {}
            }
        }
        found
    }

    /// A language without overloads records no spelling. C records that of prototypes, for C++ alone.
    fn is_spelled_alike(&self, a: SymbolRef, b: SymbolRef) -> bool {
        if self.world.facts(self.file).language.spec().dialect.ignores_parameter_types {
            return true;
        }
        let [a, b] = [a, b].map(|it| {
            let first = self.world[it].callables.first();
            first.map_or(0, |&callable| self.world[In(it.file, callable)].spelling)
        });
        a == b || a == 0 || b == 0
    }

    pub(super) fn has_like_parameters(&mut self, a: SymbolRef, b: SymbolRef) -> bool {
        let (a, b) = (self.parameter_types(a), self.parameter_types(b));
        a.iter()
            .zip(&b)
            .all(|(a, b)| a.head() == b.head() || a.head().is_none() || b.head().is_none())
    }

    fn ranked<'e>(
        &self,
        entries: impl Iterator<Item = &'e Entry>,
        from: FileIx,
    ) -> Vec<(Rank, &'e Entry)> {
        let is_seen = |it: &&Entry| {
            !it.is_file_local || it.binding.0 == from || self.is_in_sight(it.binding.0)
        };
        let mut ranked: Vec<_> =
            entries.filter(is_seen).map(|it| (self.rank(it, from), it)).collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.truncate(MAX_NAMESAKES);
        ranked
    }

    fn rank(&self, entry: &Entry, from: FileIx) -> Rank {
        self.rank_of(entry.binding, entry.is_dormant, from)
    }

    fn rank_of(&self, In(file, _): BindingRef, is_dormant: bool, from: FileIx) -> Rank {
        let path = |file: FileIx| &self.world.files[file.index()].path;
        Rank {
            is_out_of_sight: file != from && !self.is_in_sight(file),
            is_dormant,
            is_in_other_file: file != from,
            is_second_choice: self.modules.is_second_choice(file, self.file),
            nearness: Reverse(shared_folders(path(file), path(from))),
        }
    }

    fn is_in_sight(&self, file: FileIx) -> bool {
        file == self.file
            || self.sight.get_or_init(|| self.modules.sight(self.file)).contains(&file)
    }

    fn symbol_of(&self, entry: &Entry) -> Option<SymbolRef> {
        self.symbol_at(entry.binding)
    }

    pub(super) fn symbol_at(&self, binding: BindingRef) -> Option<SymbolRef> {
        match self.world[binding].meaning {
            Meaning::Symbol(symbol) => Some(SymbolRef { file: binding.0, symbol }),
            _ => None,
        }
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
