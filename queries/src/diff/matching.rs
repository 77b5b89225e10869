//! Pairs the declarations before a diff with those after it.

use std::collections::HashMap;
use std::hash::Hash;

use kg_model::SymbolKind;

use super::Change;
use super::outline::{Declaration, Outline};

/// The share of its lines that a symbol must keep to count as renamed although it was edited.
const RENAME_SIMILARITY: f64 = 0.7;
/// Shorter ones are alike by chance, and must be equal.
const LEAST_LINES_TO_COMPARE: usize = 4;

/// The declarations that have no partner yet.
#[derive(Default)]
struct Unpaired {
    old: Vec<Declaration>,
    new: Vec<Declaration>,
}

/// Takes the two versions of each file. One that is absent has no declarations.
pub(super) fn changes(files: Vec<(Outline, Outline)>) -> Vec<Change> {
    let (mut changes, mut rest) = (Vec::new(), Unpaired::default());
    for (old, new) in files {
        let (drops_import, has_other_imports) =
            (!old.imported.is_subset(&new.imported), old.imported != new.imported);
        let mut own = Unpaired { old: old.declarations, new: new.declarations };
        // Overloads and namesakes shift each other's ids, so the unchanged ones go first.
        let mut pairs = own.pair_by(|it| (it.name.clone(), it.kind, it.own_lines.clone()));
        pairs.extend(own.pair_by(|it| it.local_id().to_owned()));
        pairs.extend(own.pair_by(|it| (it.name.clone(), it.kind)));
        pairs.extend(own.pair_by(|it| it.name.clone()));
        pairs.extend(own.pair_by(|it| (it.kind, it.nameless_lines.clone())));
        pairs.extend(own.pair_similar());
        let differs = |(old, new): &(Declaration, Declaration)| {
            (&old.own_lines, &old.file, &old.name) != (&new.own_lines, &new.file, &new.name)
        };
        // An added import serves the code that changed with it, unless nothing else changed.
        let is_alone = !pairs.iter().any(differs) && own.old.is_empty() && own.new.is_empty();
        let imports_count = drops_import || (has_other_imports && is_alone);
        pairs.retain(|pair| differs(pair) || (pair.0.kind == SymbolKind::Module && imports_count));
        changes.extend(pairs.into_iter().map(|(old, new)| change(Some(old), Some(new))));
        rest.old.extend(own.old);
        rest.new.extend(own.new);
    }
    let moved = rest.pair_by(|it| (it.kind, it.name.clone(), it.nameless_lines.clone()));
    changes.extend(moved.into_iter().map(|(old, new)| change(Some(old), Some(new))));
    changes.extend(rest.old.into_iter().map(|old| change(Some(old), None)));
    changes.extend(rest.new.into_iter().map(|new| change(None, Some(new))));
    changes.sort_by_cached_key(|it| {
        (it.latest().file.clone(), it.latest().line, it.latest().id.clone())
    });
    changes
}

fn change(old: Option<Declaration>, new: Option<Declaration>) -> Change {
    Change { old, new, untouched: Vec::new(), unexplained: Vec::new() }
}

impl Unpaired {
    /// Takes out the pairs whose key no other declaration has.
    fn pair_by<K: Hash + Eq>(
        &mut self,
        key: impl Fn(&Declaration) -> K,
    ) -> Vec<(Declaration, Declaration)> {
        let mut groups = HashMap::<K, [Vec<usize>; 2]>::new();
        for (side, declarations) in [&self.old, &self.new].into_iter().enumerate() {
            for (at, declaration) in declarations.iter().enumerate() {
                groups.entry(key(declaration)).or_default()[side].push(at);
            }
        }
        let single = groups.into_values().filter(|[old, new]| old.len() == 1 && new.len() == 1);
        self.take(single.map(|[old, new]| (old[0], new[0])).collect())
    }

    fn pair_similar(&mut self) -> Vec<(Declaration, Declaration)> {
        let mut pairs: Vec<(usize, usize)> = Vec::new();
        for (at, old) in self.old.iter().enumerate() {
            let mut alike = (0..self.new.len()).filter(|&new| are_alike(old, &self.new[new]));
            if let (Some(new), None) = (alike.next(), alike.next())
                && pairs.iter().all(|pair| pair.1 != new)
            {
                pairs.push((at, new));
            }
        }
        self.take(pairs)
    }

    fn take(&mut self, pairs: Vec<(usize, usize)>) -> Vec<(Declaration, Declaration)> {
        let [mut old, mut new] =
            [&mut self.old, &mut self.new].map(|side| Vec::from_iter(side.drain(..).map(Some)));
        let taken =
            pairs.into_iter().filter_map(|(a, b)| old[a].take().zip(new[b].take())).collect();
        self.old.extend(old.into_iter().flatten());
        self.new.extend(new.into_iter().flatten());
        taken
    }
}

fn are_alike(old: &Declaration, new: &Declaration) -> bool {
    let (before, after) = (&old.nameless_lines, &new.nameless_lines);
    let (shorter, longer) = (before.len().min(after.len()), before.len().max(after.len()));
    let is_enough = |lines: usize| lines as f64 >= RENAME_SIMILARITY * longer as f64;
    (old.kind == new.kind && shorter >= LEAST_LINES_TO_COMPARE && is_enough(shorter))
        && is_enough(before.iter().filter(|line| after.contains(line)).count())
}
