//! What the whole project passes for each untyped parameter, and stores in each untyped field.

use kg_languages::modules::reads::{self, DependencyKey, Table};
use kg_model::{FileIx, Role};
use rustc_hash::{FxHashMap, FxHashSet};

use super::flows::{Flow, Slot};
use super::passed::Passed;
use super::variables::Variable;
use crate::syntax::value::Value;
use crate::syntax::world::World;

/// A variable keeps this many values. One that has so many is taken to accept nearly anything.
const MAX_VALUES: usize = 8;

/// A value, after whether a test declares it. So the project's own types sort first, and the fakes
/// of many tests cannot push them out.
type Ranked = (bool, Passed);

#[derive(Default)]
pub(in crate::syntax) struct PassedTable {
    /// The least of the values that reach each slot, sorted. They do not depend on which came first.
    values: FxHashMap<Slot, Vec<Ranked>>,
    onward: FxHashMap<Slot, Vec<Slot>>,
    forwards: FxHashSet<(Slot, Slot)>,
    /// How many times flows have been added.
    version: usize,
    /// The version in which each variable last came to hold more.
    grown: FxHashMap<Variable, usize>,
}

impl PassedTable {
    pub(super) fn add<'f>(&mut self, world: &World<'_>, flows: impl Iterator<Item = &'f Flow>) {
        let is_test =
            |file: FileIx| world.files.get(file.index()).is_some_and(|it| it.role == Role::Test);
        let mut arriving = Vec::new();
        for flow in flows {
            match *flow {
                Flow::Value(ref value, to) => {
                    arriving.push(((value.any_file(&is_test), value.clone()), to));
                }
                Flow::Forward(from, to) if self.forwards.insert((from, to)) => {
                    self.onward.entry(from).or_default().push(to);
                    let held = self.values.get(&from).into_iter().flatten();
                    arriving.extend(held.map(|value| (value.clone(), to)));
                }
                Flow::Forward(..) => {}
            }
        }
        // With the least value first, no slot changes more often than it has values.
        arriving.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        self.version += 1;
        for (value, to) in arriving {
            self.spread(&value, to);
        }
    }

    pub(super) fn values(&self, variable: Variable) -> impl Iterator<Item = Value> {
        self.held(variable).iter().map(|(_, passed)| passed.value())
    }

    pub fn count(&self, variable: Variable) -> usize {
        self.held(variable).len()
    }

    /// Whether the variable may be passed more values than are kept.
    pub fn is_full(&self, variable: Variable) -> bool {
        self.count(variable) == MAX_VALUES
    }

    pub(super) fn is_empty(&self) -> bool {
        self.grown.is_empty()
    }

    pub(super) fn version(&self) -> usize {
        self.version
    }

    pub(super) fn has_grown_since(&self, variable: &Variable, version: usize) -> bool {
        self.grown.get(variable).is_some_and(|&grown| grown > version)
    }

    /// What the latest version changed.
    pub(super) fn grown(&self) -> Table {
        let fingerprint = |it| reads::fingerprint(&self.values.get(&Slot::Held(it)));
        let grown = self.grown.iter().filter(|(_, version)| **version == self.version);
        grown.map(|(&it, _)| (DependencyKey::of(&it), fingerprint(it))).collect()
    }

    fn held(&self, variable: Variable) -> &[Ranked] {
        DependencyKey::of(&variable).note();
        self.values.get(&Slot::Held(variable)).map_or(&[], Vec::as_slice)
    }

    fn spread(&mut self, value: &Ranked, start: Slot) {
        let mut slots = vec![start];
        while let Some(slot) = slots.pop() {
            let held = self.values.entry(slot).or_default();
            let Err(place @ ..MAX_VALUES) = held.binary_search(value) else { continue };
            held.truncate(MAX_VALUES - 1);
            held.insert(place, value.clone());
            match slot {
                Slot::Held(variable) => _ = self.grown.insert(variable, self.version),
                Slot::Dispatch(parameter) => slots.push(parameter.into()),
            }
            slots.extend(self.onward.get(&slot).into_iter().flatten());
        }
    }
}
