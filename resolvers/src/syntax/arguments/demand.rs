//! Which slots can lead to an edge. The arguments for the others are not worth a second look.

use rustc_hash::{FxHashMap, FxHashSet};

use super::flows::Slot;
use super::variables::Variable;

#[derive(Default)]
pub(super) struct Demand {
    wanted: FxHashSet<Slot>,
    /// For each slot that is not wanted yet, those that feed it.
    sources: FxHashMap<Slot, Vec<Slot>>,
}

impl Demand {
    pub fn is_wanted(&self, slot: Slot) -> bool {
        self.wanted.contains(&slot)
    }

    pub fn want(&mut self, slot: Slot) {
        if self.is_wanted(slot) {
            return;
        }
        let mut slots = vec![slot];
        while let Some(slot) = slots.pop() {
            if self.wanted.insert(slot) {
                slots.extend(self.sources.remove(&slot).into_iter().flatten());
                if let Slot::Held(Variable::Parameter(parameter)) = slot {
                    slots.push(Slot::Dispatch(parameter));
                }
            }
        }
    }

    /// What `to` holds depends on what `from` does.
    pub fn add_source(&mut self, from: Slot, to: Slot) {
        match self.is_wanted(to) {
            true => self.want(from),
            false => self.sources.entry(to).or_default().push(from),
        }
    }
}
