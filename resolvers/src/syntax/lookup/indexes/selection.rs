//! Which of very many overloads are worth trying for the current inquiry.

use kg_languages::HasSpec;
use kg_languages::modules::{BindingRef, ExprRef, In, Module, ScopeRef};
use kg_languages::semantics::{ArgumentMatching, OverloadFilter, SharedScopes, TypeFit, Want};
use kg_model::facts::Expr;
use kg_model::{SymbolKind, SymbolRef, node_key};

use super::inquiry::{Narrowing, Purpose};
use super::overloads::{Column, OverloadIndex};
use super::{Allowed, MAX_UNINDEXED};
use crate::syntax::engine::Engine;
use crate::syntax::extensions::Extended;
use crate::syntax::lookup::overloads::MAX_OVERLOADS;
use crate::syntax::namespaces::Entry;
use crate::syntax::value::Value;
use crate::syntax::world::World;

/// Where a list of overloads is declared.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Source {
    Scope(ScopeRef),
    /// By the hash of its path.
    Namespace(i64),
    Package(Module),
    Extensions(Extended),
}

/// One search among a list of overloads.
pub(super) struct Search<'s> {
    pub source: Source,
    pub name: &'s str,
    pub via_type: bool,
}

/// The overloads that are worth trying, in their order. There is at least one, so that the name
/// still hides those of outer scopes.
pub(super) struct Selection {
    pub overloads: Vec<(usize, BindingRef)>,
    narrowing: Narrowing,
}

impl<'w> Engine<'w> {
    /// The bindings of `name` in `scope`, without the overloads that the inquiry rules out.
    pub fn bindings_to_try(
        &mut self,
        scope: ScopeRef,
        name: &str,
        via_type: bool,
    ) -> impl Iterator<Item = BindingRef> + Clone + use<'w> {
        let (world, all) = (self.world, self.world.bindings(scope, name));
        let (mut kept, mut selected) = (usize::MAX, Vec::new());
        if all.size_hint().1.is_none_or(|it| it > MAX_UNINDEXED) && self.may_select() {
            let search = Search { source: Source::Scope(scope), name, via_type };
            let list = || world.bindings(scope, name).map(|it| (it, true)).collect();
            if all.clone().nth(MAX_UNINDEXED).is_some()
                && let Some(selection) = self.select(search, list)
            {
                (kept, selected) = (0, self.accept(selection).map(|it| it.1).collect());
            }
        }
        all.take(kept).chain(selected)
    }

    /// The same for `all` the entries of `name` in the shared scope with this path.
    pub fn entries_to_try(
        &mut self,
        all: &'w [Entry],
        path: &str,
        name: &str,
        want: Want,
    ) -> impl Iterator<Item = &'w Entry> + Clone + use<'w> {
        let (mut kept, mut selected) = (all, Vec::new());
        // A partial type may have a part in every file, and is no overload.
        if all.len() > MAX_UNINDEXED && want != Want::Type && self.may_select() {
            // Whether a call goes through the type is not known here.
            let search = Search { source: Source::Namespace(node_key(path)), name, via_type: true };
            let list = || all.iter().map(|entry| (entry.binding, true)).collect();
            if let Some(selection) = self.select(search, list)
                && self.holds_for_included(&selection, all)
            {
                (kept, selected) = (&[], self.accept(selection).map(|it| &all[it.0]).collect());
            }
        }
        kept.iter().chain(selected)
    }

    /// Whether overloads are chosen by the declared types of their parameters alone.
    pub(super) fn may_select(&self) -> bool {
        let rules = &self.semantics.overloads;
        self.allowed_indexes == Allowed::All
            && rules.set.are_functions()
            && rules.fit != TypeFit::Structural
            && rules.arguments != ArgumentMatching::Labels
            && rules.filters.iter().any(|it| matches!(it, OverloadFilter::Arity))
            && rules.filters.iter().any(|it| matches!(it, OverloadFilter::Types))
            && !self.world.facts(self.file).language.spec().dialect.ignores_parameter_types
    }

    /// `None` if all must be tried. `list` gives each overload, and whether it may be left out.
    pub(super) fn select(
        &mut self,
        Search { source, name, via_type }: Search<'_>,
        list: impl FnOnce() -> Vec<(BindingRef, bool)> + Send,
    ) -> Option<Selection> {
        let world = self.world;
        let receiver = self.inquiry.receiver.clone().filter(|_| name.starts_with('.'));
        let is_about = |at: ExprRef| {
            let spelled = world.facts(at.0).spelled_name(at.1);
            spelled.is_some_and(|it| it.trim_start_matches('.') == name.trim_start_matches('.'))
        };
        let purpose = match self.inquiry.purpose {
            Purpose::Name(at) | Purpose::Call { callee: at, .. } if !is_about(at) => Purpose::All,
            // Another language passes the receiver of an extension function as an argument.
            Purpose::Call { .. } if receiver.is_none() && name.starts_with('.') => Purpose::All,
            purpose => purpose,
        };
        if matches!(purpose, Purpose::All) && receiver.is_none() {
            return None;
        }
        let (key, build) =
            ((self.family, source, node_key(name)), || OverloadIndex::new(world, list()));
        let recorded = world.lookup_indexes.open(&world.lookup_indexes.overloads, key, build);
        let index = &recorded.index;

        let mut given = Vec::from_iter(receiver.map(|it| (&index.receiver, it, Narrowing::Exact)));
        match purpose {
            Purpose::Like(function) => {
                let lists = self.like(index, function)?;
                return Some(Selection::of(index, &lists, Narrowing::Exact));
            }
            Purpose::Name(_) if given.is_empty() => {
                let mut columns = index.parameters.iter().chain([&index.receiver]);
                return columns.find_map(|column| Selection::too_many(index, column));
            }
            Purpose::Call { callee, call } => {
                let is_bare = matches!(world[callee], Expr::Name { .. });
                let is_shifted = index.has_named_receivers && (via_type || is_bare);
                let arguments =
                    positional_arguments(world, call).into_iter().filter(|_| !is_shifted);
                for (column, argument) in index.parameters.iter().zip(arguments) {
                    if column.types() > 0 {
                        given.push((column, self.value(argument), Narrowing::ByArguments));
                    }
                }
            }
            _ => {}
        }
        let lists = given.iter().filter_map(|(column, value, narrowing)| {
            Some((column.lists(self.supertype_keys(value, &column.kinds)?)?, *narrowing))
        });
        let shortest = lists.min_by_key(|(lists, _)| length(lists));
        let too_many = || {
            let mut unknown =
                given.iter().filter(|(_, value, _)| !self.behind_pointer(value).is_known());
            unknown.find_map(|(column, ..)| Selection::too_many(index, column))
        };
        match shortest {
            Some((lists, narrowing)) if length(&lists) <= MAX_OVERLOADS => {
                Some(Selection::of(index, &lists, narrowing))
            }
            _ => too_many()
                .or_else(|| shortest.map(|(lists, how)| Selection::of(index, &lists, how))),
        }
    }

    /// Tells the inquiry that the search goes on with `selection` alone.
    pub(super) fn accept(
        &mut self,
        selection: Selection,
    ) -> impl Iterator<Item = (usize, BindingRef)> + use<> {
        self.inquiry.narrowing = self.inquiry.narrowing.max(selection.narrowing);
        selection.overloads.into_iter()
    }

    /// The overloads that may have the parameters of `function`.
    fn like<'i>(
        &mut self,
        index: &'i OverloadIndex,
        function: SymbolRef,
    ) -> Option<Vec<&'i [usize]>> {
        let (world, symbol) = (self.world, &self.world[function]);
        let spelling =
            symbol.callables.first().map_or(0, |&it| world[In(function.file, it)].spelling);
        // A declaration and a definition that are spelled alike belong together.
        let is_counterpart = |&place: &usize| {
            let other = self.symbol_at(index.bindings[place]).map(|it| &world[it]);
            other.is_some_and(|it| it.is_declaration != symbol.is_declaration && !it.is_file_local)
        };
        let has_headers = self.semantics.names.shared_scopes == SharedScopes::Headers;
        if has_headers && spelling != 0 && index.spelled(spelling).iter().any(is_counterpart) {
            return Some(vec![index.spelled(spelling), index.spelled(0)]);
        }
        let types = index.parameters.iter().zip(self.parameter_types(function));
        types
            .filter_map(|(column, ty)| column.lists([self.type_key(&ty)?]))
            .min_by_key(|it| length(it))
    }

    /// What the included headers declare hides all else, even if it does not fit.
    fn holds_for_included(&self, selection: &Selection, all: &[Entry]) -> bool {
        let is_included = |In(file, _): BindingRef| self.sees_file(file);
        match selection.narrowing {
            _ if self.semantics.names.shared_scopes != SharedScopes::Headers => true,
            Narrowing::ByArguments => selection.overloads.iter().any(|it| is_included(it.1)),
            Narrowing::TooMany => {
                all.iter().filter(|it| is_included(it.binding)).nth(MAX_OVERLOADS).is_some()
            }
            Narrowing::None | Narrowing::Exact => true,
        }
    }

    /// The keys of all types of the project that take `value`, if those are known.
    fn supertype_keys(&mut self, value: &Value, kinds: &[SymbolKind]) -> Option<Vec<i64>> {
        let value = self.behind_pointer(value);
        if !matches!(value.plain(), Value::Instance(..)) || self.may_convert(value.plain(), kinds) {
            return None;
        }
        let ancestry = self.ancestry(value);
        let keys = ancestry.iter().filter_map(|ancestor| self.type_key(ancestor));
        (!ancestry.contains(&Value::Unknown)).then(|| keys.collect())
    }
}

impl Selection {
    fn of(index: &OverloadIndex, lists: &[&[usize]], narrowing: Narrowing) -> Self {
        let mut places = lists.concat();
        places.sort_unstable();
        places.dedup();
        let overloads = places.into_iter().map(|place| (place, index.bindings[place])).collect();
        Self { overloads, narrowing }
    }

    /// If the column has too many types to list, one overload stands for all that take one of them.
    fn too_many(index: &OverloadIndex, column: &Column) -> Option<Self> {
        let lists = column.lists([]).filter(|_| column.types() > MAX_OVERLOADS)?;
        Some(Self::of(index, &lists, Narrowing::TooMany))
    }
}

fn length(lists: &[&[usize]]) -> usize {
    lists.iter().map(|list| list.len()).sum()
}

/// The arguments before the first one that is given by name.
fn positional_arguments(world: &World<'_>, call: ExprRef) -> Vec<ExprRef> {
    let Expr::Call { arguments, .. } = &world[call] else { return Vec::new() };
    let arguments = arguments.iter().map(|&it| In(call.0, it));
    arguments.take_while(|&it| !matches!(world[it], Expr::Keyword { .. })).collect()
}
