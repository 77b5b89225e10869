//! Turns the test code that a search reached into test files, each with its single tests.

use std::collections::BTreeMap;
use std::sync::Arc;

use kg_model::{Family, RepoPath, SymbolKind};
use kg_reply::Error;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::ground::{Distance, Ground};
use super::reach::Distances;
use super::test_code::TestCode;
use crate::questions::impact::subgraph::{IncomingEdge, NodeIx, Subgraph};

/// A test file, by the symbol in it that is nearest to the change.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct TestFile {
    pub(super) id: Arc<str>,
    pub(super) name: Arc<str>,
    pub file: RepoPath,
    pub(super) line: u32,
    #[serde(rename = "evidence")]
    pub(super) ground: Ground,
    pub(super) depth: usize,
    /// How many of its tests were reached on that ground.
    pub(super) reached: usize,
    /// The tests, classes and suites to run, the likeliest first.
    pub(super) tests: Vec<Test>,
    /// All of the file is to be run, whatever `tests` lists.
    pub(super) whole_file: bool,
    #[serde(skip)]
    pub(super) doubt: u8,
    #[serde(skip)]
    pub(super) family: Family,
    #[serde(skip)]
    pub(super) is_doctest: bool,
}

/// A single test, or a class or a suite with all its tests.
#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct Test {
    id: Arc<str>,
    pub name: Arc<str>,
    pub line: u32,
    #[serde(rename = "evidence")]
    pub ground: Ground,
    #[serde(skip)]
    pub kind: SymbolKind,
}

/// What a runner has to run for the test code among `reached`: tests, suites, classes and modules.
pub(super) fn runnable(
    graph: &mut Subgraph,
    code: &mut TestCode,
    reached: &Distances,
) -> Result<Distances, Error> {
    let is_in_test = |node: NodeIx| graph[node].is_test && graph.file_of(node).holds_tests;
    let reached = Vec::from_iter(reached.iter().copied().filter(|it| is_in_test(it.0)));
    code.read(graph.context, reached.iter().map(|it| &graph[it.0].path))?;
    let has_cases = |node: NodeIx| code.cases_in(&graph[node]).next().is_some();
    let others =
        reached.iter().map(|it| it.0).filter(|&it| graph[it].kind.is_type() && !has_cases(it));
    let keys = Vec::from_iter(others.map(|it| graph[it].key));
    code.read_heirs(graph.context, keys)?;

    let (mut found, mut around) = (Vec::new(), Vec::new());
    for (node, distance) in reached {
        let it = &graph[node];
        let is_class =
            it.kind.is_type() && (code.cases_in(it).next().is_some() || code.inherits_tests(it));
        if it.is_case() || it.is_suite() || is_class || it.kind == SymbolKind::Module {
            found.push((node, distance));
        } else if !graph.has_users(node)
            || graph.holder(node).is_none() && graph.uses(node).iter().all(IncomingEdge::is_import)
        {
            // kg does not know what runs it, so its whole file has to.
            around.extend(code.of(&it.path).first().map(|module| (module.key, distance)));
        }
    }
    graph.read(&Vec::from_iter(around.iter().map(|it| it.0)))?;
    found.extend(around.into_iter().filter_map(|(key, it)| Some((graph.find(key)?, it))));
    found.sort_by_key(|it| it.1);
    let mut seen = FxHashSet::default();
    found.retain(|it| seen.insert(it.0));
    Ok(found)
}

/// Groups what [`runnable`] gave by file.
pub(super) fn by_file(graph: &Subgraph, runnable: &Distances) -> BTreeMap<usize, Distances> {
    let mut files = BTreeMap::<_, Vec<_>>::new();
    runnable.iter().for_each(|&it| files.entry(graph[it.0].file).or_default().push(it));
    files
}

impl TestFile {
    /// `reached` is what has to run in one file.
    pub(super) fn of(graph: &Subgraph, code: &TestCode, mut reached: Distances) -> Option<Self> {
        reached.sort_by(|a, b| (a.1, graph[a.0].order()).cmp(&(b.1, graph[b.0].order())));
        let &(nearest, Distance { doubt, ground, depth }) = reached.first()?;
        let (mut tests, mut cases, mut whole_file) = (Vec::new(), FxHashSet::default(), false);
        for &(node, distance) in &reached {
            let (it, before) = (&graph[node], cases.len());
            if it.kind == SymbolKind::Module {
                whole_file = true;
                continue;
            }
            cases.extend(code.cases_in(it).map(|case| case.key));
            if cases.len() > before || !it.is_case() {
                let (id, name) = (Arc::clone(&it.id), Arc::clone(&it.qualified_name));
                tests.push(Test {
                    id,
                    name,
                    line: it.line,
                    ground: distance.ground,
                    kind: it.kind,
                });
            }
        }
        Some(Self {
            id: Arc::clone(&graph[nearest].id),
            name: Arc::clone(&graph[nearest].qualified_name),
            file: graph[nearest].path.clone(),
            line: graph[nearest].line,
            ground,
            depth,
            reached: reached.iter().filter(|it| it.1.ground == ground).count(),
            tests,
            whole_file,
            doubt,
            family: graph.family(nearest),
            is_doctest: false,
        })
    }

    pub fn is_sure(&self) -> bool {
        self.ground.is_sure()
    }
}
