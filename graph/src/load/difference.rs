//! Which nodes' rows differ between two digests of a part.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::digest::PartDigest;

/// Shifting edges by a number of lines takes one statement per distance. Only this many distances
/// are shifted, and the remaining edges are rewritten.
const MAX_DISTANCES: usize = 8;

/// The changes to one part, as lists of node keys.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Difference {
    pub removed: Vec<i64>,
    pub added: Vec<i64>,
    pub reshaped: Vec<i64>,
    /// Nodes of which only numbers changed.
    pub renumbered: Vec<i64>,
    /// For each number of lines, the nodes whose edges moved by that much and are otherwise
    /// unchanged.
    pub shifted: Vec<(i64, Vec<i64>)>,
}

impl Difference {
    pub fn between(before: &PartDigest, now: &PartDigest, is_node: bool) -> Self {
        let (mut found, mut shifted) = (Self::default(), BTreeMap::<i64, Vec<i64>>::new());
        let mut before = before.groups.iter().peekable();
        for group in &now.groups {
            while let Some(gone) = before.next_if(|old| old.key < group.key) {
                found.removed.push(gone.key);
            }
            match before.next_if(|old| old.key == group.key) {
                Some(old) if old == group => {}
                None => found.added.push(group.key),
                Some(old) if old.shape != group.shape => found.reshaped.push(group.key),
                Some(_) if is_node => found.renumbered.push(group.key),
                Some(old) => {
                    let distance = group.place.wrapping_sub(old.place).cast_signed();
                    shifted.entry(distance).or_default().push(group.key);
                }
            }
        }
        found.removed.extend(before.map(|gone| gone.key));
        found.shifted.extend(shifted);
        found.shifted.sort_by_key(|(_, keys)| Reverse(keys.len()));
        let rare = found.shifted.drain(MAX_DISTANCES.min(found.shifted.len())..);
        found.reshaped.extend(rare.flat_map(|(_, keys)| keys));
        found
    }

    /// How many nodes have rows that were added, removed, or changed by more than a shift of lines.
    pub fn rewritten(&self) -> usize {
        self.removed.len() + self.added.len() + self.reshaped.len()
    }

    pub fn moved(&self) -> usize {
        self.shifted.iter().map(|(_, keys)| keys.len()).sum()
    }
}
