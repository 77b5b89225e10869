//! What can speak for a file, and how much each of those things counts.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use kg_model::spelled_enum;
use serde::{Deserialize, Serialize};

spelled_enum! {
    /// Each is between 0 and about 1.
    Signal {
        BestSymbol = "best_symbol",
        OtherSymbols = "other_symbols",
        /// BM25 of its whole text.
        Text = "text",
        /// Its header comment and top-level code.
        Header = "header",
        /// How much of its name the task has.
        NameInTask = "name_in_task",
        /// How much of the task its name has.
        TaskInName = "task_in_name",
        Folder = "folder",
        /// It declares or re-exports a name that the task spells.
        Declares = "declares",
        /// Its text has names that the task spells.
        UsesNames = "uses_names",
        /// The task gives its path, or a route that it serves.
        Mentioned = "mentioned",
        Frame = "frame",
        /// It has the string that gives the task's error message.
        Message = "message",
        /// Commits with messages like the task changed it.
        History = "history",
        /// These two count only as far as its words match.
        Size = "size",
        Importance = "importance",
    }
}

pub(super) const SIGNALS: usize = Signal::ALL.len();

/// A number for each signal: its strength for one file, or its weight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(into = "BTreeMap<Signal, f32>", try_from = "BTreeMap<Signal, f32>")]
pub struct Signals(pub(super) [f32; SIGNALS]);

impl Signals {
    /// For a few words, which mostly describe one symbol or one topic.
    pub const FOR_QUERIES: Self =
        Self([1.0, 0.1, 0.15, 0.15, 0.3, 0.1, 0.15, 0.3, 0.0, 1.0, 1.0, 0.5, 0.0, 0.0, 0.0]);
    /// For a task, whose fix may lie anywhere in a file.
    pub const FOR_TASKS: Self =
        Self([1.0, 0.45, 1.0, 0.25, 0.15, 0.6, 0.5, 0.55, 0.55, 1.0, 1.0, 0.6, 0.5, 0.1, 0.0]);

    pub(super) fn weighed_by(&self, weights: &Self) -> f32 {
        self.0.iter().zip(weights.0).map(|(strength, weight)| strength * weight).sum()
    }

    pub(super) fn raise(&mut self, signal: Signal, strength: f32) {
        self[signal] = self[signal].max(strength);
    }
}

impl Index<Signal> for Signals {
    type Output = f32;

    fn index(&self, signal: Signal) -> &f32 {
        &self.0[signal as usize]
    }
}

impl IndexMut<Signal> for Signals {
    fn index_mut(&mut self, signal: Signal) -> &mut f32 {
        &mut self.0[signal as usize]
    }
}

impl From<Signals> for BTreeMap<Signal, f32> {
    fn from(signals: Signals) -> Self {
        Signal::ALL.iter().map(|&signal| (signal, signals[signal])).collect()
    }
}

impl TryFrom<BTreeMap<Signal, f32>> for Signals {
    type Error = &'static str;

    fn try_from(named: BTreeMap<Signal, f32>) -> Result<Self, Self::Error> {
        let is_sound = named.values().all(|it| it.is_finite() && *it >= 0.0)
            && named.get(&Signal::BestSymbol).is_some_and(|it| *it > 0.0);
        let all = Vec::from_iter(named.into_values()).try_into().ok().filter(|_| is_sound);
        all.map(Self).ok_or("it needs a weight of 0 or more for each signal")
    }
}
