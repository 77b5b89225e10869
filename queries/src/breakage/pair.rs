//! Finds a file, a line or a symbol of the tree before an edit in the tree after it.

use std::sync::Arc;

use kg_model::{Edge, EdgeKind, FileFacts, FileIx, Position, SymbolIx, SymbolRef};
use kg_project::LinkedTree;
use rayon::slice::ParallelSliceMut;
use rustc_hash::FxHashMap;

pub(super) struct Pair<'a> {
    pub before: &'a LinkedTree,
    pub after: &'a LinkedTree,
    /// By file of `before`.
    files: Vec<Option<FileIx>>,
    /// For each edited file of `before`, the new number of each line that is still there.
    lines: FxHashMap<FileIx, FxHashMap<u32, u32>>,
    /// Those of `after`, sorted by their sites.
    edges: Vec<&'a Edge>,
}

/// A place in the tree after the edit.
pub(super) type Site = (FileIx, Position);

impl<'a> Pair<'a> {
    pub fn of([before, after]: &'a [LinkedTree; 2]) -> Self {
        let find = |path| after.files.binary_search_by(|it| it.path.cmp(path)).ok();
        let files = Vec::from_iter(before.files.iter().map(|it| find(&it.path).map(FileIx::new)));
        let lines = before.files.iter().zip(&files).enumerate().filter_map(|(at, (old, new))| {
            let (old, new) = (&old.facts, &after.files[(*new)?.index()].facts);
            let lines = || kept_lines(&old.line_hashes, &new.line_hashes);
            (!Arc::ptr_eq(old, new)).then(|| (FileIx::new(at), lines()))
        });
        let edges = after.links.edges.iter().filter(|it| it.kind != EdgeKind::Dispatches);
        let mut edges = Vec::from_iter(edges);
        edges.par_sort_by_key(|it| site_of(it));
        Self { before, after, lines: lines.collect(), files, edges }
    }

    pub fn old(&self, file: FileIx) -> &'a FileFacts {
        &self.before.files[file.index()].facts
    }

    pub fn new_facts(&self, file: FileIx) -> &'a FileFacts {
        &self.after.files[file.index()].facts
    }

    pub fn file_now(&self, old: FileIx) -> Option<FileIx> {
        self.files[old.index()]
    }

    pub fn file_before(&self, new: FileIx) -> Option<FileIx> {
        let path = &self.after.files[new.index()].path;
        self.before.files.binary_search_by(|it| it.path.cmp(path)).ok().map(FileIx::new)
    }

    pub fn is_edited(&self, old: FileIx) -> bool {
        self.lines.contains_key(&old)
    }

    /// `None` if the edit changed or removed its line.
    pub fn site_now(&self, old: FileIx, position: Position) -> Option<Site> {
        let line = match self.lines.get(&old) {
            Some(lines) => *lines.get(&position.line)?,
            None => position.line,
        };
        Some((self.file_now(old)?, Position { line, ..position }))
    }

    /// The symbols that have its file and its qualified name.
    pub fn symbols_now(&self, old: SymbolRef) -> Vec<SymbolRef> {
        let name = &old.get(&self.before.files).qualified_name;
        self.file_now(old.file).map(|file| self.named(file, name)).unwrap_or_default()
    }

    pub fn named(&self, file: FileIx, qualified_name: &str) -> Vec<SymbolRef> {
        let symbols = self.new_facts(file).symbols.iter().enumerate();
        let found = symbols.filter(|(_, it)| it.qualified_name == qualified_name);
        found.map(|(at, _)| SymbolRef { file, symbol: SymbolIx::new(at) }).collect()
    }

    /// The edges from a site, other than guesses from a name, which any namesake would attract.
    pub fn edges_at(&self, site: Site) -> impl Iterator<Item = &'a Edge> {
        self.edges_between(site, site)
    }

    pub fn edges_on_line(&self, (file, at): Site) -> impl Iterator<Item = &'a Edge> {
        let [first, last] = [0, u32::MAX].map(|col| (file, Position { col, ..at }));
        self.edges_between(first, last)
    }

    fn edges_between(&self, first: Site, last: Site) -> impl Iterator<Item = &'a Edge> {
        let later = &self.edges[self.edges.partition_point(|it| site_of(it) < first)..];
        let edges = later.iter().copied().take_while(move |it| site_of(it) <= last);
        edges.filter(|it| !it.evidence.rule.rests_on_names())
    }
}

fn site_of(edge: &Edge) -> Site {
    (edge.from.file, edge.evidence.position)
}

/// The lines before and after the edited part stay. Within it, equal lines are paired in their order,
/// unless their number has changed.
fn kept_lines(old: &[u32], new: &[u32]) -> FxHashMap<u32, u32> {
    let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let ends = old[head..].iter().rev().zip(new[head..].iter().rev());
    let tail = ends.take_while(|(a, b)| a == b).count();
    let mut by_hash = FxHashMap::<u32, [Vec<usize>; 2]>::default();
    for (side, hashes) in [old, new].into_iter().enumerate() {
        (head..hashes.len() - tail)
            .for_each(|at| by_hash.entry(hashes[at]).or_default()[side].push(at));
    }
    let paired = by_hash.into_values().filter(|[old, new]| old.len() == new.len());
    let middle = paired.flat_map(|[old, new]| old.into_iter().zip(new));
    let last = (1..=tail).map(|back| (old.len() - back, new.len() - back));
    let all = (0..head).map(|at| (at, at)).chain(middle).chain(last);
    all.map(|(old, new)| (old as u32 + 1, new as u32 + 1)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_followed_unless_it_cannot_be_told_from_its_twin() {
        let mut kept =
            Vec::from_iter(kept_lines(&[1, 2, 7, 3, 7, 4, 5], &[1, 9, 9, 3, 7, 8, 8, 5]));
        kept.sort_unstable();
        assert_eq!(kept, [(1, 1), (4, 4), (7, 8)]);
    }
}
