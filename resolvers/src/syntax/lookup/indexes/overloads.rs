//! The overloads of one name, by the types of the project that their parameters have.
//!
//! A type of the project takes only its own instances and those of its subtypes, which are all known.
//! So `write(Disc)` need not be tried for a `Square`. Every other parameter is always tried.

use kg_languages::modules::standard::POINTER;
use kg_languages::modules::{BindingRef, ExprRef, In};
use kg_languages::semantics::Constness;
use kg_model::facts::{ParameterKind, Receiver};
use kg_model::{SymbolKind, node_key};
use rustc_hash::FxHashMap;

use super::{Allowed, with_plain_engine};
use crate::syntax::engine::Engine;
use crate::syntax::value::{Head, Value};
use crate::syntax::world::World;

/// How many of the first parameters are indexed.
const INDEXED_PARAMETERS: usize = 4;

/// Overloads are given by their places in `bindings`.
#[derive(Default)]
pub(super) struct OverloadIndex {
    pub bindings: Vec<BindingRef>,
    /// For the receiver of an extension function.
    pub receiver: Column,
    pub parameters: [Column; INDEXED_PARAMETERS],
    /// Whether a call through the type passes the receiver of some overload first.
    pub has_named_receivers: bool,
    /// By the hash of the parameters as they are written, which is 0 where that is not known.
    by_spelling: FxHashMap<u32, Vec<usize>>,
}

/// What the overloads take in one place. One that has no parameter there is in neither list.
#[derive(Default)]
pub(super) struct Column {
    /// By a hash of the type's name. Which of several namesakes is meant may depend on the caller.
    by_type: FxHashMap<i64, Vec<usize>>,
    first_by_type: Option<usize>,
    pub kinds: Vec<SymbolKind>,
    others: Vec<usize>,
}

impl OverloadIndex {
    pub fn new(world: &World<'_>, list: Vec<(BindingRef, bool)>) -> Self {
        let mut index = Self::default();
        for of_file in list.chunk_by(|a, b| a.0.0 == b.0.0) {
            with_plain_engine(world, of_file[0].0.0, Allowed::Globs, |engine| {
                of_file
                    .iter()
                    .for_each(|&(binding, is_optional)| index.add(engine, binding, is_optional));
            });
        }
        index
    }

    pub fn spelled(&self, spelling: u32) -> &[usize] {
        self.by_spelling.get(&spelling).map_or(&[], Vec::as_slice)
    }

    fn add(&mut self, engine: &mut Engine<'_>, binding: BindingRef, is_optional: bool) {
        let (world, file, place) = (engine.world, binding.0, self.bindings.len());
        self.bindings.push(binding);
        engine.begin_site();
        let symbol = engine.symbol_at(binding).filter(|_| is_optional).map(|it| &world[it]);
        let Some((symbol, &[callable])) = symbol.map(|it| (it, &it.callables[..])) else {
            self.by_spelling.entry(0).or_default().push(place);
            let columns = self.parameters.iter_mut().chain([&mut self.receiver]);
            return columns.for_each(|column| column.others.push(place));
        };
        let callable = &world[In(file, callable)];
        self.by_spelling.entry(callable.spelling).or_default().push(place);
        self.has_named_receivers |= callable.receiver != Receiver::Implicit;
        self.receiver.add(engine, place, callable.extends.map(|it| In(file, it)));
        // The arguments of a call go to what a property holds, or are packed into an array.
        let mut takes_any = !symbol.kind.is_function() || symbol.is_property;
        for (at, column) in self.parameters.iter_mut().enumerate() {
            let parameter = callable.parameters.get(at);
            takes_any |= parameter.is_some_and(|it| it.kind == ParameterKind::Variadic);
            match parameter {
                _ if takes_any => column.others.push(place),
                Some(parameter) => column.add(engine, place, parameter.ty.map(|it| In(file, it))),
                None => {}
            }
        }
    }
}

impl Column {
    fn add(&mut self, engine: &mut Engine<'_>, place: usize, ty: Option<ExprRef>) {
        let (world, ty) = (engine.world, ty.map_or(Value::Unknown, |it| engine.ty(it)));
        let ty = engine.behind_pointer(&ty);
        match *ty {
            Value::Instance(Head::Symbol(symbol), _)
                if world.is_project(symbol)
                    && !engine.is_associated_type(symbol)
                    && !engine.declares_conversions(ty) =>
            {
                self.by_type.entry(node_key(&world[symbol].name)).or_default().push(place);
                self.first_by_type.get_or_insert(place);
                if !self.kinds.contains(&world[symbol].kind) {
                    self.kinds.push(world[symbol].kind);
                }
            }
            _ => self.others.push(place),
        }
    }

    /// How many types of the project the overloads take here.
    pub fn types(&self) -> usize {
        self.by_type.len()
    }

    /// The overloads that may take one of these types. `None` if the column rules out none.
    pub fn lists(&self, keys: impl IntoIterator<Item = i64>) -> Option<Vec<&[usize]>> {
        let first = std::slice::from_ref(self.first_by_type.as_ref()?);
        let found = keys.into_iter().filter_map(|key| self.by_type.get(&key));
        let mut lists = Vec::from_iter(found.map(Vec::as_slice));
        if lists.is_empty() {
            lists.push(first);
        }
        lists.push(&self.others);
        Some(lists)
    }
}

impl Engine<'_> {
    /// `write(Disc *)` is listed under `Disc`, since no pointer to a `Square` can be passed for it.
    pub(super) fn behind_pointer<'v>(&self, ty: &'v Value) -> &'v Value {
        let Constness::OfReceiver { pointer_suffix } = self.semantics.overloads.constness else {
            return ty;
        };
        match (self.outside_name(ty), ty.arguments()) {
            (Some(name), [pointee]) if name == POINTER || name.ends_with(pointer_suffix) => pointee,
            _ => ty,
        }
    }

    /// The key under which the parameters of this type are listed.
    pub(super) fn type_key(&self, ty: &Value) -> Option<i64> {
        Some(node_key(match self.behind_pointer(ty).head()? {
            Head::Symbol(symbol) => &self.world[*symbol].name,
            Head::Foreign(name) => name,
        }))
    }
}
