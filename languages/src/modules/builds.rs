//! Which code the build leaves out: that for other platforms, and fallbacks.

use std::ops::{Range, RangeInclusive};

use kg_model::facts::{BindingIx, Condition, Meaning};
use kg_model::preprocessor::{Setting, lines_left_out};
use kg_model::{FileFacts, SourceFile};
use rustc_hash::FxHashSet;

use crate::HasSpec;

/// The macros of a checkout that leave out the items given to them.
pub struct ExcludingMacros<'a>(FxHashSet<&'a str>);

/// What is left out of one file.
pub struct Inactive {
    /// The bindings that conditions leave out, in order. `None` where flags decide.
    bindings: Option<Vec<Range<usize>>>,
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
        let excludes = |condition: &&Condition| {
            condition.given_to.as_ref().is_none_or(|name| self.0.contains(name.as_str()))
        };
        let conditions = facts.conditions.iter().filter(excludes);
        let (mut bindings, mut lines): (Vec<_>, Vec<_>) =
            conditions.map(|it| (it.bindings.clone(), it.lines.clone())).unzip();
        bindings.sort_by_key(|range| (range.start, std::cmp::Reverse(range.end)));
        bindings.dedup_by(|inner, outer| inner.end <= outer.end);
        lines.sort_by_key(|lines| (*lines.start(), std::cmp::Reverse(*lines.end())));
        lines.dedup_by(|inner, outer| inner.end() <= outer.end());
        Inactive { bindings: Some(bindings), lines }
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
        Some(Self { bindings: None, lines })
    }

    /// `facts` are those that this was made for.
    pub fn has_binding(&self, facts: &FileFacts, binding: BindingIx) -> bool {
        let Some(ranges) = &self.bindings else {
            let Meaning::Symbol(symbol) = facts[binding].meaning else { return false };
            return self.has_line(facts[symbol].position.line);
        };
        let next = ranges.get(ranges.partition_point(|range| range.end <= binding.index()));
        facts[binding].inactive || next.is_some_and(|range| range.contains(&binding.index()))
    }

    pub fn has_line(&self, line: u32) -> bool {
        let next = self.lines.partition_point(|lines| *lines.end() < line);
        self.lines.get(next).is_some_and(|lines| lines.contains(&line))
    }
}
