//! One evaluator for every language: lazy, memoised and bounded.

mod ancestry;
mod calls;
mod evaluate;
mod generics;
mod members;
mod modules;
mod overloads;
mod projections;
mod scopes;
mod types;

use std::hash::Hash;
use std::rc::Rc;

use kg_model::facts::Extension;
use kg_model::{Family, FileIx, SymbolRef};
use rustc_hash::FxHashMap;

pub(super) use self::calls::Plan;
pub(super) use self::overloads::same_type;
use super::extensions::{Extended, Extensions};
use super::languages::{Modules, Rules, Want};
use super::value::{BindingRef, ExprRef, In, Named, Value};
use super::world::{Dialect, World};

/// How many evaluations may wait on each other. Chains of imports, aliases, bases and calls all
/// end here, and a cycle among them ends where it closes.
const MAX_DEPTH: u32 = 200;
/// The evaluations that one site may start.
const MAX_STEPS_PER_SITE: u32 = 20_000;
const STACK_RED_ZONE: usize = 256 << 10;
const STACK_SEGMENT: usize = 4 << 20;

/// Answers questions about the sites of one file.
pub(super) struct Engine<'w> {
    pub world: &'w World<'w>,
    pub file: FileIx,
    pub dialect: &'w Dialect<'w>,
    pub rules: &'static Rules,
    pub modules: &'w dyn Modules,
    family: Family,
    extensions: &'w Extensions<'w>,
    memos: Memos,
    depth: u32,
    steps: u32,
    /// The shallowest unfinished evaluation that the current one has run into.
    cycle_depth: u32,
}

#[derive(Default)]
struct Memos {
    names: Memo<(ExprRef, Want), Named>,
    values: Memo<ExprRef, Value>,
    types: Memo<ExprRef, Value>,
    plans: Memo<ExprRef, Option<Rc<Plan>>>,
    supertypes: Memo<SymbolRef, Rc<[ancestry::Supertype]>>,
    generics: Memo<SymbolRef, Rc<[BindingRef]>>,
}

type Memo<K, V> = FxHashMap<K, Slot<V>>;

enum Slot<V> {
    Pending { depth: u32 },
    Done(V),
}

impl<'w> Engine<'w> {
    pub fn new(world: &'w World<'w>, extensions: &'w Extensions<'w>, file: FileIx) -> Self {
        let dialect = world.dialect(file);
        Self {
            world,
            file,
            dialect,
            rules: dialect.rules,
            modules: &*dialect.modules,
            family: world.facts(file).language.family(),
            extensions,
            memos: Memos::default(),
            depth: 0,
            steps: 0,
            cycle_depth: u32::MAX,
        }
    }

    /// Renews the budget of steps.
    pub fn begin_site(&mut self) {
        (self.steps, self.cycle_depth) = (0, u32::MAX);
    }

    pub fn extensions_of(&self, target: Extended) -> &'w [In<&'w Extension>] {
        self.extensions.of(self.family, target)
    }

    /// Runs one level of a recursion within the bounds, or gives `None`.
    fn nested<T>(&mut self, compute: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth >= MAX_DEPTH || self.steps >= MAX_STEPS_PER_SITE {
            self.cycle_depth = 0;
            return None;
        }
        self.depth += 1;
        self.steps += 1;
        let result = stacker::maybe_grow(STACK_RED_ZONE, STACK_SEGMENT, || compute(self));
        self.depth -= 1;
        Some(result)
    }

    /// Computes `key` once. `None` when it depends on itself, or a bound is reached.
    fn memoised<K: Copy + Eq + Hash, V: Clone>(
        &mut self,
        memo: fn(&mut Memos) -> &mut Memo<K, V>,
        key: K,
        compute: impl FnOnce(&mut Self) -> V,
    ) -> Option<V> {
        match memo(&mut self.memos).get(&key) {
            Some(Slot::Done(value)) => return Some(value.clone()),
            Some(&Slot::Pending { depth }) => {
                self.cycle_depth = self.cycle_depth.min(depth);
                return None;
            }
            None => {}
        }
        let depth = self.depth;
        memo(&mut self.memos).insert(key, Slot::Pending { depth });
        let outer_cycle = std::mem::replace(&mut self.cycle_depth, u32::MAX);
        let result = self.nested(compute);
        // An answer that lacked an outer one may be better next time.
        match result.clone().filter(|_| self.cycle_depth >= depth) {
            Some(value) => {
                memo(&mut self.memos).insert(key, Slot::Done(value));
                self.cycle_depth = outer_cycle;
            }
            None => {
                memo(&mut self.memos).remove(&key);
                self.cycle_depth = self.cycle_depth.min(outer_cycle);
            }
        }
        result
    }
}
