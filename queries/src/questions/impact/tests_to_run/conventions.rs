//! What test runners and languages run without a call that the graph could hold. Each language's folder
//! has the rules, and this applies them to the graph.

use kg_languages::HasSpec;
use kg_languages::testing::{LoadedTogether, TestSymbol, is_setup};
use kg_model::{EdgeKind, Family, ReferenceKind, RepoPath, SymbolKind, module_key};
use rustc_hash::FxHashSet;

use crate::context::IndexedFile;
use crate::questions::impact::subgraph::{NodeIx, Subgraph};

/// Files that run together.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Folder {
    path: RepoPath,
    family: Family,
    at_any_depth: bool,
}

/// Whether the function may run with no call of it in the project.
pub(super) fn runs_uncalled(graph: &Subgraph, at: NodeIx) -> bool {
    let (node, tests, uses) = (&graph[at], &graph.family(at).spec().tests, graph.uses(at));
    if !node.kind.is_function() {
        return false;
    }
    let overrides = uses.iter().any(|edge| edge.kind == EdgeKind::Dispatches);
    let (name, kind, flags, is_test) = (&*node.name, node.kind, node.flags, node.is_test);
    (tests.runs_uncalled)(&TestSymbol { name, kind, flags, is_test, overrides }).unwrap_or_else(
        || {
            let is_member = kind != SymbolKind::Function;
            let is_called = uses.iter().any(|it| !it.is_import() && it.kind != EdgeKind::Overrides)
                || graph.unresolved_calls(at).next().is_some();
            let is_registered = tests.registers_plain_functions || !node.decorators.is_empty();
            let is_hook = is_test && is_setup(name, &node.decorators);
            !is_called && (is_member || is_hook || is_registered && !is_test)
        },
    )
}

/// Whether the project makes the values of this type itself. A framework may make a decorated one.
pub(super) fn is_made_in_sight(graph: &Subgraph, ty: NodeIx) -> bool {
    let made = EdgeKind::References(ReferenceKind::Instantiate);
    graph[ty].decorators.is_empty() && graph.uses(ty).iter().any(|edge| edge.kind == made)
}

/// The files that run whenever the module `node` does, though they do not import it.
pub(super) fn loaded_together(graph: &Subgraph, node: NodeIx) -> Option<Folder> {
    let (path, family) = (&graph[node].path, graph.family(node));
    let at_any_depth = match family.spec().tests.loaded_together {
        _ if graph[node].kind != SymbolKind::Module => return None,
        LoadedTogether::Folder => false,
        LoadedTogether::Below(name) if name == path.file_name() => true,
        LoadedTogether::Below(_) | LoadedTogether::Nothing => return None,
    };
    Some(Folder { path: path.folder(), family, at_any_depth })
}

impl Folder {
    /// The keys of its modules.
    pub fn modules<'a>(&'a self, graph: &'a Subgraph) -> impl Iterator<Item = i64> + 'a {
        let near = files_within(graph.files, &self.path, self.family);
        let near = near.filter(|it| self.at_any_depth || it.path.folder() == self.path);
        near.map(|it| module_key(&it.path))
    }
}

/// Whether a runner calls this member of a test class around each of its tests, or they read it.
pub(super) fn prepares_tests(graph: &Subgraph, at: NodeIx) -> bool {
    let node = &graph[at];
    let is_setting =
        node.kind.is_data() && graph.uses(at).iter().all(|it| it.kind == EdgeKind::Dispatches);
    node.is_test && (is_setting || is_setup(&node.name, &node.decorators))
}

/// Whether one of `tests` asks for the fixture `at`, or is in the class that it sets up.
pub(super) fn served_by(graph: &Subgraph, at: NodeIx, tests: &FxHashSet<NodeIx>) -> bool {
    let (mut waiting, mut seen) = (vec![at], FxHashSet::from_iter([at]));
    while let Some(next) = waiting.pop() {
        let holds_one = || tests.iter().any(|&test| graph[next].holds(&graph[test]));
        if tests.contains(&next) || !graph[next].kind.is_function() && holds_one() {
            return true;
        }
        if graph.has_users(next) {
            let users = graph.uses(next).iter().filter(|it| !it.is_import()).map(|it| it.user);
            let class = graph.holder(next).filter(|_| prepares_tests(graph, next));
            waiting.extend(users.chain(class).filter(|&it| graph[it].is_test && seen.insert(it)));
        }
    }
    false
}

fn files_within<'a>(
    files: &'a [IndexedFile],
    folder: &'a RepoPath,
    family: Family,
) -> impl Iterator<Item = &'a IndexedFile> + Clone {
    let later = &files[files.partition_point(|file| file.path < *folder)..];
    let near = later.iter().take_while(|file| file.path.as_str().starts_with(folder.as_str()));
    near.filter(move |file| file.language.family() == family && file.path.is_within(folder))
}
