//! What test runners and languages run without a call that the graph could hold. Each language's folder
//! has the rules, and this applies them to the graph.

use kg_languages::HasSpec;
use kg_languages::testing::{LoadedTogether, TestSymbol};
use kg_model::{EdgeKind, Family, Flag, ReferenceKind, RepoPath, Role, SymbolKind, module_key};
use kg_reply::Error;

use super::test_code::TestCode;
use crate::context::IndexedFile;
use crate::questions::impact::subgraph::{NodeIx, Subgraph};
use crate::target::symbol::has_decorator;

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
            !is_called && (is_member || is_registered && !is_test)
        },
    )
}

/// Whether the project makes the values of this type itself. A framework may make a decorated one.
pub(super) fn is_made_in_sight(graph: &Subgraph, ty: NodeIx) -> bool {
    let made = EdgeKind::References(ReferenceKind::Instantiate);
    matches!(graph[ty].kind, SymbolKind::Class | SymbolKind::Struct)
        && graph[ty].decorators.is_empty()
        && graph.uses(ty).iter().any(|edge| edge.kind == made)
}

/// The keys of the modules that run whenever the module `node` does, though they do not import it.
pub(super) fn loaded_together(graph: &Subgraph, node: NodeIx) -> Vec<i64> {
    let (path, family) = (&graph[node].path, graph.family(node));
    let at_any_depth = match family.spec().tests.loaded_together {
        _ if graph[node].kind != SymbolKind::Module => return Vec::new(),
        LoadedTogether::Folder => false,
        LoadedTogether::Below(name) if name == path.file_name() => true,
        LoadedTogether::Below(_) | LoadedTogether::Nothing => return Vec::new(),
    };
    let folder = path.folder();
    let near = files_within(graph.files, &folder, family);
    let near = near.filter(|it| at_any_depth || it.path.folder() == folder);
    near.map(|it| module_key(&it.path)).collect()
}

/// The keys of the tests and fixtures that get `node`, if it is a fixture or a runner's hook.
pub(super) fn fixture_users(
    graph: &Subgraph,
    test_code: &mut TestCode,
    node: NodeIx,
) -> Result<Vec<i64>, Error> {
    let (own, family, node) = (graph.file_of(node), graph.family(node), &graph[node]);
    let Some(rules) = &family.spec().tests.fixtures else { return Ok(Vec::new()) };
    let is_shared = own.path.file_name() == rules.shared_file;
    let is_for_all = if is_shared && node.name.starts_with(rules.hook_prefix) {
        true
    } else if node.flags.has(Flag::Fixture) {
        let text = graph.context.source(&node.path).unwrap_or_default();
        let mut decorators =
            text.lines().take(node.line as usize - 1).skip(node.start_line as usize - 1);
        decorators.any(|line| rules.implicit_marks.iter().any(|mark| line.contains(mark)))
    } else {
        return Ok(Vec::new());
    };
    // A fixture outside a test file or a shared file belongs to a plugin, and is seen everywhere.
    let scope = match (is_shared, own.holds_tests) {
        (true, _) => own.path.folder(),
        (false, true) => own.path.clone(),
        (false, false) => RepoPath::default(),
    };
    let files = files_within(graph.files, &scope, family).filter(|it| it.role == Role::Test);
    let users = test_code.of(graph.context, files.map(|file| &file.path))?.filter(|user| {
        (is_for_all && user.flags.has(Flag::TestCase))
            || has_decorator(&user.decorators, rules.user_decorator)
            || user.fixtures.contains(&node.name)
    });
    Ok(users.map(|user| user.key).collect())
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
