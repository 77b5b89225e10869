//! The cycles among files that an edit has closed, by the imports that `kg cycles` counts by default.

use std::collections::{BTreeMap, VecDeque};

use kg_graph::ModuleTree;
use kg_model::{DEFAULT_MIN_CONFIDENCE, ImportTarget, RepoPath};
use kg_project::LinkedTree;

use super::components::cyclic;

#[derive(Debug)]
pub struct NewCycle {
    /// A shortest loop through a new import, which comes first. Each file comes with the line at which
    /// it imports the next.
    pub steps: Vec<(RepoPath, u32)>,
    /// All files that now depend on each other, sorted.
    pub members: Vec<String>,
}

/// For each importer, the first line at which it imports each file.
type Imports<'a> = BTreeMap<&'a RepoPath, BTreeMap<&'a RepoPath, u32>>;

/// One more import among files that were in one cycle already makes no new one.
pub fn new_cycles(trees: &[LinkedTree; 2]) -> Vec<NewCycle> {
    let [before, after] = trees.each_ref().map(imports);
    let old_groups = groups(&before).into_iter().enumerate();
    let old_group = BTreeMap::from_iter(
        old_groups.flat_map(|(at, members)| members.into_iter().map(move |it| (it, at))),
    );
    let is_new = |from, to| {
        !before.get(from).is_some_and(|it| it.contains_key(to))
            && old_group.get(from).is_none_or(|group| old_group.get(to) != Some(group))
    };
    let mut found = Vec::new();
    for members in groups(&after) {
        let inner = members.iter().flat_map(|&from| after[from].keys().map(move |&to| (from, to)));
        let mut inner = inner.filter(|(_, to)| members.binary_search(to).is_ok());
        if let Some((from, to)) = inner.find(|&(from, to)| is_new(from, to)) {
            let members = members.iter().map(|it| it.to_string()).collect();
            found.push(NewCycle { steps: shortest_loop(&after, from, to), members });
        }
    }
    found
}

fn imports(LinkedTree { files, links, .. }: &LinkedTree) -> Imports<'_> {
    let (modules, mut found) = (ModuleTree::of(&links.imports), Imports::new());
    for import in &links.imports {
        if let ImportTarget::File(to) = import.to
            && to != import.from
            && !(import.type_only || import.deferred || modules.nests(import))
            && import.evidence.confidence >= DEFAULT_MIN_CONFIDENCE
        {
            let imported = found.entry(&files[import.from.index()].path).or_default();
            imported.entry(&files[to.index()].path).or_insert(import.evidence.position.line);
        }
    }
    found
}

fn groups<'a>(imports: &Imports<'a>) -> Vec<Vec<&'a RepoPath>> {
    let edges = imports.iter().flat_map(|(&from, all)| all.keys().map(move |&to| (from, to)));
    cyclic(&Vec::from_iter(edges))
}

fn shortest_loop(imports: &Imports, from: &RepoPath, to: &RepoPath) -> Vec<(RepoPath, u32)> {
    let (mut importers, mut queue) = (BTreeMap::from([(to, from)]), VecDeque::from([to]));
    while let Some(file) = queue.pop_front().filter(|&file| file != from) {
        for &next in imports.get(file).into_iter().flat_map(BTreeMap::keys) {
            importers.entry(next).or_insert_with(|| {
                queue.push_back(next);
                file
            });
        }
    }
    let (mut steps, mut file) = (Vec::new(), from);
    while steps.is_empty() || file != from {
        let importer = importers[file];
        steps.push((importer.clone(), imports[importer][file]));
        file = importer;
    }
    steps.reverse();
    steps
}
