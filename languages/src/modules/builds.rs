//! Which code the build leaves out: that for other platforms, and fallbacks.

use std::ops::RangeInclusive;

use kg_model::facts::{BindingIx, Condition, Meaning};
use kg_model::preprocessor::{Setting, lines_left_out};
use kg_model::{FileFacts, SourceFile};
use rustc_hash::FxHashSet;

use crate::HasSpec;

/// The macros of a checkout that leave out the items given to them.
pub struct ExcludingMacros<'a>(FxHashSet<&'a str>);

/// What is left out of one file.
pub struct Inactive {
    bindings: Vec<bool>,
    /// Both their starts and their ends are in order.
    lines: Vec<RangeInclusive<u32>>,
}

impl<'a> ExcludingMacros<'a> {
    pub fn new(files: &'a [SourceFile]) -> Self {
        Self(
            files
                .iter()
                .flat_map(|file| &file.facts.excluding_macros)
                .map(|name| name.as_str())
                .collect(),
        )
    }

    pub fn fingerprint(&self) -> u64 {
        super::reads::fingerprint_of_set(&self.0)
    }

    pub fn inactive(&self, facts: &FileFacts) -> Inactive {
        let mut inactive = Inactive {
            bindings: facts.bindings.iter().map(|binding| binding.inactive).collect(),
            lines: Vec::new(),
        };
        let excludes = |condition: &&Condition| {
            condition.given_to.as_ref().is_none_or(|name| self.0.contains(name.as_str()))
        };
        for condition in facts.conditions.iter().filter(excludes) {
            inactive.bindings[condition.bindings.clone()].fill(true);
            inactive.lines.push(condition.lines.clone());
        }
        inactive.lines.sort_by_key(|lines| (*lines.start(), std::cmp::Reverse(*lines.end())));
        inactive.lines.dedup_by(|inner, outer| inner.end() <= outer.end());
        inactive
    }
}

impl Inactive {
    /// What a C or C++ file loses when it is compiled with these `-D` and `-U` flags. `None` where
    /// that is what its facts say already.
    pub fn with_flags(facts: &FileFacts, flags: &[Setting]) -> Option<Self> {
        if flags.is_empty() || facts.directives.is_empty() {
            return None;
        }
        let lines = lines_left_out(
            &facts.directives,
            flags,
            facts.language.spec().dialect.has_cpp_keywords,
        );
        let mut inactive = Self { bindings: Vec::new(), lines };
        let bindings = facts.bindings.iter().map(|binding| match binding.meaning {
            Meaning::Symbol(symbol) => inactive.has_line(facts[symbol].position.line),
            _ => false,
        });
        inactive.bindings = bindings.collect();
        Some(inactive)
    }

    pub fn has_binding(&self, binding: BindingIx) -> bool {
        self.bindings[binding.index()]
    }

    pub fn has_line(&self, line: u32) -> bool {
        let next = self.lines.partition_point(|lines| *lines.end() < line);
        self.lines.get(next).is_some_and(|lines| lines.contains(&line))
    }
}
