//! The examples in documentation that run as tests. The graph does not hold them.

use std::collections::{BTreeMap, HashSet};

use kg_languages::HasSpec;
use kg_model::occurrence::is_in_word;
use kg_model::{Role, module_id};
use kg_reply::Error;

use super::ground::{Ground, Reason};
use super::reach::Distances;
use super::{TestFile, commands};
use crate::questions::impact::subgraph::Subgraph;

/// The files that surely reach the change, and whose examples have the name of a symbol that does.
pub(super) fn select(graph: &Subgraph, distances: &Distances) -> Result<Vec<TestFile>, Error> {
    let (mut names, mut nearest) = (HashSet::new(), BTreeMap::new());
    for &(node, distance) in distances.iter().take_while(|it| it.1.ground.is_sure()) {
        names.insert(&*graph[node].name);
        nearest.entry(graph[node].file).or_insert(distance.depth);
    }
    let candidates = nearest.into_iter().filter_map(|(file, depth)| {
        let (file, family) = (&graph.files[file], graph.files[file].language.family());
        (file.role == Role::Src && family.spec().tests.doctests.is_some()).then(|| TestFile {
            id: module_id(&file.path).into(),
            name: "doctest".into(),
            file: file.path.clone(),
            line: 0,
            ground: Ground::Name,
            depth: depth + 1,
            reached: 1,
            tests: Vec::new(),
            whole_file: true,
            doubt: Reason::name(1).1,
            family,
            is_doctest: true,
        })
    });
    let candidates = Vec::from_iter(candidates);
    let invocations = commands::invocations(graph.context, &candidates)?;
    let runnable = candidates.into_iter().zip(invocations).filter(|(_, run)| run.is_some());
    let tests = runnable.filter_map(|(test, _)| {
        let source = graph.context.source(&test.file).ok()?;
        let has_name =
            |(_, code): &(u32, &str)| code.split(|it| !is_in_word(it)).any(|it| names.contains(it));
        let line = test.family.spec().tests.doctests?(&source).into_iter().find(has_name)?.0;
        Some(TestFile { line, ..test })
    });
    Ok(tests.collect())
}
