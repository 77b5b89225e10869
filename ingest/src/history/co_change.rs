//! Which files change in the same commits.

use kg_model::history::CoChange;
use rustc_hash::FxHashMap;

/// A commit that changes more source files than this is a bulk edit, and does not show which files
/// belong together.
const MAX_FILES: usize = 30;
/// Changing together only once may be chance.
const MIN_COMMITS: u32 = 2;

#[derive(Default)]
pub(super) struct CoChanges {
    commits: FxHashMap<i64, u32>,
    pairs: FxHashMap<(i64, i64), u32>,
}

impl CoChanges {
    /// Records a commit that changed `size` source files, of which `files` still exist.
    pub fn add(&mut self, files: impl Iterator<Item = i64> + Clone, size: usize) {
        if size > MAX_FILES {
            return;
        }
        for from in files.clone() {
            *self.commits.entry(from).or_default() += 1;
            for to in files.clone().filter(|&to| to != from) {
                *self.pairs.entry((from, to)).or_default() += 1;
            }
        }
    }

    pub fn finish(self) -> Vec<CoChange> {
        let pairs = self.pairs.into_iter().filter(|&(_, commits)| commits >= MIN_COMMITS);
        let pairs = pairs.map(|((from, to), commits)| {
            let share = f64::from(commits) / f64::from(self.commits[&from]);
            CoChange { from, to, commits, share }
        });
        pairs.collect()
    }
}
