//! Pairs removed files with added ones that have much the same lines. Git does so only for tracked files.

use rustc_hash::{FxHashMap, FxHashSet};

use super::deltas::{Delta, Side};

/// The similarity at which files count as renamed, which is git's default too.
const MIN_SHARED_PERCENT: usize = 50;
/// A line that occurs in more removed files than this does not help to tell which one was renamed.
const MAX_HOLDERS: usize = 50;

pub(super) fn pair(mut deltas: Vec<Delta>) -> Vec<Delta> {
    let mut holders = FxHashMap::<&[u8], Vec<usize>>::default();
    let mut removed = FxHashMap::default();
    for (at, Delta { old, new }) in deltas.iter().enumerate() {
        if let (Some(old), None) = (old, new) {
            let own = lines(old);
            own.iter().for_each(|line| holders.entry(line).or_default().push(at));
            removed.insert(at, (old, own));
        }
    }
    let mut pairs = Vec::new();
    for (at, Delta { old, new }) in deltas.iter().enumerate().filter(|_| !removed.is_empty()) {
        let (None, Some(new)) = (old, new) else { continue };
        let own = lines(new);
        let sharing =
            own.iter().filter_map(|line| holders.get(line)).filter(|it| it.len() <= MAX_HOLDERS);
        let mut shared = FxHashMap::<usize, usize>::default();
        sharing.flatten().for_each(|&from| *shared.entry(from).or_default() += 1);
        // Those counts are only estimates, so the best few candidates are compared exactly.
        let mut shared = Vec::from_iter(shared);
        shared.sort_unstable_by_key(|&(from, count)| (std::cmp::Reverse(count), from));
        for (from, _) in shared.into_iter().take(MAX_HOLDERS) {
            let (old, theirs) = &removed[&from];
            let percent =
                100 * size(own.intersection(theirs)) / size(own.iter()).max(size(theirs.iter()));
            let has_same_name = old.path.file_name() == new.path.file_name();
            pairs.extend((percent >= MIN_SHARED_PERCENT).then_some((
                percent,
                has_same_name,
                from,
                at,
            )));
        }
    }
    pairs.sort_unstable_by_key(|&(percent, has_same_name, from, to)| {
        (std::cmp::Reverse((percent, has_same_name)), from, to)
    });
    for (.., from, to) in pairs {
        if deltas[to].old.is_none() {
            deltas[to].old = deltas[from].old.take();
        }
    }
    deltas.retain(|delta| delta.old.is_some() || delta.new.is_some());
    deltas
}

fn lines(side: &Side) -> FxHashSet<&[u8]> {
    let lines = side.bytes.iter().flat_map(|bytes| bytes.split(|&byte| byte == b'\n'));
    lines.map(<[u8]>::trim_ascii).filter(|line| !line.is_empty()).collect()
}

fn size<'a>(lines: impl Iterator<Item = &'a &'a [u8]>) -> usize {
    lines.map(|line| line.len()).sum()
}
