//! Remembering answers, and ending cycles and long chains.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::{Engine, Memos};
use crate::syntax::arguments::variables::UsedVariables;

/// How many evaluations may wait on each other. Chains of imports, aliases, bases and calls all
/// end here, and a cycle among them ends where it closes.
const MAX_DEPTH: usize = 200;
/// The evaluations that one site may start, after earlier sites have left theirs unused.
const MAX_STEPS_PER_SITE: u32 = 50_000;
/// What each site adds to the budget, so that a file's work is linear in its sites.
const STEPS_PER_SITE: u32 = 500;
const STACK_RED_ZONE: usize = 256 << 10;
const STACK_SEGMENT: usize = 4 << 20;

pub(in crate::syntax) type Memo<K, V> = FxHashMap<K, Slot<V>>;

pub(in crate::syntax) enum Slot<V> {
    Pending {
        depth: usize,
    },
    /// Worked out without the answer of an unfinished evaluation, and good until that one ends.
    Provisional {
        value: V,
        used: UsedVariables,
        depth: usize,
        serial: u64,
    },
    Done(V, UsedVariables),
}

pub(super) struct Progress {
    /// A serial number for each unfinished evaluation, outermost first.
    stack: Vec<u64>,
    started: u64,
    budget: u32,
    /// The outermost unfinished evaluation that the current one has run into.
    lacking: usize,
    is_cut_short: bool,
    used: UsedVariables,
}

impl Default for Progress {
    fn default() -> Self {
        Self {
            stack: Vec::new(),
            started: 0,
            budget: MAX_STEPS_PER_SITE,
            lacking: usize::MAX,
            is_cut_short: false,
            used: UsedVariables::default(),
        }
    }
}

impl Engine<'_> {
    pub fn begin_site(&mut self) {
        self.progress.budget = (self.progress.budget + STEPS_PER_SITE).min(MAX_STEPS_PER_SITE);
        self.progress.is_cut_short = false;
        self.progress.used = UsedVariables::default();
    }

    /// The untyped parameters that the current site, or evaluation, has depended on so far.
    pub fn used_variables(&mut self) -> &mut UsedVariables {
        &mut self.progress.used
    }

    /// Also gives the parameters that `compute` depends on, which then do not count for its caller.
    #[inline]
    pub fn apart<T>(&mut self, compute: impl FnOnce(&mut Self) -> T) -> (T, UsedVariables) {
        let outer = std::mem::take(&mut self.progress.used);
        let result = compute(self);
        (result, std::mem::replace(&mut self.progress.used, outer))
    }

    /// Whether the current site met a bound, so that what was not found may exist all the same.
    pub fn is_cut_short(&self) -> bool {
        self.progress.is_cut_short
    }

    /// Runs one level of a recursion within the bounds, or gives `None`.
    pub fn nested<T>(&mut self, compute: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let progress = &mut self.progress;
        if progress.stack.len() >= MAX_DEPTH || progress.budget == 0 {
            (progress.lacking, progress.is_cut_short) = (0, true);
            return None;
        }
        progress.budget -= 1;
        progress.started += 1;
        progress.stack.push(progress.started);
        let result = stacker::maybe_grow(STACK_RED_ZONE, STACK_SEGMENT, || compute(self));
        self.progress.stack.pop();
        Some(result)
    }

    /// Computes `key` once. `None` when it depends on itself, or a bound is reached.
    pub fn memoised<K: Copy + Eq + Hash, V: Clone>(
        &mut self,
        memo: fn(&mut Memos) -> &mut Memo<K, V>,
        key: K,
        compute: impl FnOnce(&mut Self) -> V,
    ) -> Option<V> {
        let progress = &mut self.progress;
        match memo(&mut self.memos).get(&key) {
            Some(Slot::Done(value, used)) => {
                progress.used.extend(used);
                return Some(value.clone());
            }
            Some(Slot::Pending { depth }) => {
                progress.lacking = progress.lacking.min(*depth);
                return None;
            }
            Some(Slot::Provisional { value, used, depth, serial })
                if progress.stack.get(*depth) == Some(serial) =>
            {
                progress.lacking = progress.lacking.min(*depth);
                progress.used.extend(used);
                return Some(value.clone());
            }
            _ => {}
        }
        let depth = progress.stack.len();
        memo(&mut self.memos).insert(key, Slot::Pending { depth });
        let outer = std::mem::replace(&mut progress.lacking, usize::MAX);
        let inquiry = std::mem::take(&mut self.inquiry);
        let (result, used) = self.apart(|this| this.nested(compute));
        self.inquiry = inquiry;
        self.progress.used.extend(&used);
        let (memo, lacking) = (memo(&mut self.memos), self.progress.lacking);
        self.progress.lacking = if lacking < depth { lacking.min(outer) } else { outer };
        match result.clone() {
            Some(value) if lacking < depth => memo.insert(
                key,
                Slot::Provisional {
                    value,
                    used,
                    depth: lacking,
                    serial: self.progress.stack[lacking],
                },
            ),
            Some(value) => memo.insert(key, Slot::Done(value, used)),
            None => memo.remove(&key),
        };
        result
    }

    /// Drops an answer that turned out to hold for one caller only.
    pub fn forget<K: Eq + Hash, V>(&mut self, memo: fn(&mut Memos) -> &mut Memo<K, V>, key: &K) {
        memo(&mut self.memos).remove(key);
    }
}
