use std::ops::Range;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::Audience;

/// Stays under the 10,000 tokens at which MCP clients start to warn.
pub const DEFAULT_BUDGET: usize = 8_000;

#[derive(Clone, Copy, Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[command(next_help_heading = "Bounds")]
pub struct Bounds {
    /// Show at most this many entries; 0 for no limit
    #[arg(long, value_name = "N")]
    pub limit: Option<usize>,
    /// Keep the whole reply within this many tokens; 0 for no budget
    #[arg(long, value_name = "TOKENS")]
    pub budget: Option<usize>,
    /// Skip this many entries, to continue a reply that was cut
    #[arg(long, value_name = "N")]
    pub offset: Option<usize>,
}

impl Bounds {
    /// The entries that the limit and the offset select, out of `entries`.
    pub fn window(self, entries: usize) -> Range<usize> {
        let start = self.offset.unwrap_or(0).min(entries);
        let limit = self.limit.filter(|&limit| limit > 0).unwrap_or(usize::MAX);
        start..start.saturating_add(limit).min(entries)
    }

    /// A limit on the command line replaces the default budget. A server keeps both, since its
    /// client may drop a reply that is too long.
    pub fn effective_budget(
        self,
        audience: Audience,
        unbounded: bool,
        default: usize,
    ) -> Option<usize> {
        let is_lifted = audience == Audience::CommandLine && (unbounded || self.limit.is_some());
        self.budget.or((!is_lifted).then_some(default)).filter(|&budget| budget > 0)
    }
}

/// The greatest count up to `most` that `fits`, or 0. Doubles first, so that the cost follows the
/// size of the page and not that of the answer.
pub fn longest_fit(most: usize, fits: impl Fn(usize) -> bool) -> usize {
    let (mut good, mut bad) = (0, 1);
    while bad < most && fits(bad) {
        (good, bad) = (bad, bad * 2);
    }
    // The last page has no note on how to continue, so it can fit where a shorter one does not.
    if most <= bad * 2 && fits(most) {
        return most;
    }
    bad = bad.min(most);
    while bad - good > 1 {
        let middle = good + (bad - good) / 2;
        if fits(middle) { good = middle } else { bad = middle }
    }
    good
}

/// The part of `list` on `page`, where `before` entries of other lists precede it.
pub fn on_page<'a, T>(list: &'a [T], before: usize, page: &Range<usize>) -> &'a [T] {
    let within = |entry: usize| entry.saturating_sub(before).min(list.len());
    &list[within(page.start)..within(page.end)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_fit_is_exact() {
        for most in 0..40 {
            for room in 0..45 {
                assert_eq!(longest_fit(most, |count| count <= room), most.min(room));
            }
        }
    }

    #[test]
    fn a_window_stays_within_the_entries() {
        let bounds = |limit, offset| Bounds { limit, offset, budget: None };
        assert_eq!(bounds(Some(2), Some(1)).window(5), 1..3);
        assert_eq!(bounds(Some(0), Some(1)).window(5), 1..5);
        assert_eq!(bounds(Some(usize::MAX), Some(9)).window(5), 5..5);
    }
}
