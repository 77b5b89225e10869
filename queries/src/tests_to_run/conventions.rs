//! What test runners and languages run without a call that the graph could hold.

use kg_model::{EdgeKind, Family, ReferenceKind, RepoPath, Role, SymbolKind};

use crate::Context;
use crate::dependencies::{Dependencies, File, Node, NodeIx};

const CONFTEST: &str = "conftest.py";
const SUPPORT_FOLDERS: &[&str] = &["fixtures", "__fixtures__", "__mocks__", "testdata", "support"];
/// Go's standard library calls these through its own interfaces, which the graph does not hold.
const GO_STANDARD_METHODS: &str = "As Close Deadline Done Err Error Flush Format Header Hijack Is Len \
    Less MarshalJSON MarshalText MarshalXML Open Pop Push Read ReadFrom Readdir RoundTrip Scan Seek \
    ServeHTTP Set Stat String Swap UnmarshalJSON UnmarshalText UnmarshalXML Unwrap Value Write \
    WriteHeader WriteString WriteTo";

/// Whether a runner would find tests in it.
pub(super) fn holds_tests(map: &Dependencies, file: &File) -> bool {
    let (stem, mut nodes) = (file.path.stem(), map.nodes[file.nodes.clone()].iter());
    let is_support = || file.path.as_str().split('/').any(|part| SUPPORT_FOLDERS.contains(&part));
    match file.family {
        Family::Rust => {
            file.path.folder().file_name() == "tests" || nodes.any(|it| is_case(it, file.family))
        }
        // Its own text shows it: a `TestCase`, a `@Test`, or a `describe` at its top.
        _ if file.role != Role::Test => {
            nodes.any(|it| is_case(it, file.family) || it.is_test && it.kind == SymbolKind::Module)
        }
        Family::Go => stem.ends_with("_test") && nodes.any(|it| is_case(it, file.family)),
        Family::Python => {
            stem.starts_with("test_")
                || stem.ends_with("_test")
                || stem == "tests"
                || nodes.any(|it| is_case(it, file.family) && !it.has_decorator("fixture"))
        }
        // Pest's tests are closures.
        Family::Php if stem.ends_with("Test") => true,
        Family::Java => {
            stem.ends_with("Test")
                || stem.ends_with("Tests")
                || nodes.any(|it| is_case(it, file.family))
        }
        Family::Script => {
            let is_imported =
                map.nodes[file.nodes.start].uses.iter().any(|it| it.kind == EdgeKind::Loads);
            stem.ends_with(".test") || stem.ends_with(".spec") || !(is_imported || is_support())
        }
        Family::Ruby => {
            stem.ends_with("_spec")
                || stem.ends_with("_test")
                || stem.starts_with("test_") && stem != "test_helper"
                || nodes.any(|it| is_case(it, file.family))
        }
        // Without a framework, a test in C is a program.
        Family::C => nodes.any(|it| is_case(it, file.family) || it.name == "main"),
        family if family.is_resolved() => nodes.any(|it| is_case(it, family)),
        _ => ["_test", "_spec", "Test", "Spec", "Suite"].iter().any(|end| stem.ends_with(end)),
    }
}

/// Whether it is one test. Those of JavaScript are closures, and have no symbol.
pub(super) fn is_case(node: &Node, family: Family) -> bool {
    let is_marked = |mark| node.decorators.iter().any(|it| it.contains(mark));
    (node.is_test && node.kind.is_function())
        && match family {
            Family::Go => {
                ["Test", "Example", "Fuzz", "Benchmark"]
                    .iter()
                    .any(|start| node.name.starts_with(start))
                    && node.name != "TestMain"
            }
            Family::Python => node.name.starts_with("test"),
            Family::Rust => is_marked("test"),
            Family::Java => is_marked("Test") || node.name.starts_with("test"),
            Family::C => is_marked("TEST") || is_marked("SCENARIO"),
            Family::CSharp => ["Test", "Fact", "Theory"].into_iter().any(is_marked),
            Family::Php | Family::Ruby | Family::Swift => {
                is_marked("Test") || node.name.starts_with("test")
            }
            _ => false,
        }
}

/// Whether the function may run with no call of it in the project.
pub(super) fn runs_uncalled(map: &Dependencies, at: NodeIx) -> bool {
    let (node, family) = (&map.nodes[at], map.file_of(at).family);
    if !node.kind.is_function() {
        return false;
    }
    let is_member = node.kind != SymbolKind::Function;
    let is_known_way = match family {
        Family::Go if is_member => GO_STANDARD_METHODS.split(' ').any(|name| name == node.name),
        Family::Go => return matches!(node.name.as_str(), "init" | "TestMain"),
        Family::Python => {
            (node.name.starts_with("__") && node.name.ends_with("__"))
                || ["property", "cached_property", "setter"].iter().any(|it| node.has_decorator(it))
        }
        // The id of a trait's method names the trait.
        Family::Rust => return node.id.contains(">#") && !overrides_own(node),
        Family::Java if !is_member => false,
        Family::Java => node.has_decorator("Override") && !overrides_own(node),
        Family::C => node.name.starts_with("operator") || node.name.starts_with('~'),
        Family::Php => node.name.starts_with("__"),
        _ => false,
    };
    let is_called =
        node.uses.iter().any(|edge| !edge.is_import() && edge.kind != EdgeKind::Overrides)
            || map.called_as(at).is_some_and(|name| map.loose_calls(name).next().is_some());
    let may_be_registered = is_member || family == Family::Script || !node.decorators.is_empty();
    is_known_way || (!is_called && may_be_registered && (is_member || !node.is_test))
}

/// Whether the project makes the values of this type itself. A framework may make a decorated one.
pub(super) fn is_made_in_sight(map: &Dependencies, ty: NodeIx) -> bool {
    let node = &map.nodes[ty];
    let made = EdgeKind::References(ReferenceKind::Instantiate);
    matches!(node.kind, SymbolKind::Class | SymbolKind::Struct)
        && node.decorators.is_empty()
        && node.uses.iter().any(|edge| edge.kind == made)
}

/// The modules that run whenever the module `node` does, though they do not import it.
pub(super) fn loaded_together(map: &Dependencies, node: NodeIx) -> Vec<NodeIx> {
    let file = map.file_of(node);
    let is_conftest = file.path.file_name() == CONFTEST;
    if node != file.nodes.start || !(is_conftest || file.family == Family::Go) {
        return Vec::new();
    }
    let folder = file.path.folder();
    let near = files_within(map, &folder, file.family);
    near.filter(|it| is_conftest || it.path.folder() == folder).map(|it| it.nodes.start).collect()
}

/// A pytest fixture or hook.
pub(super) struct Fixture<'a> {
    node: &'a Node,
    /// Tests get it without naming it, or name it otherwise.
    is_for_all: bool,
}

impl<'a> Fixture<'a> {
    pub fn at(context: &Context, map: &'a Dependencies, at: NodeIx) -> Option<Self> {
        let node = &map.nodes[at];
        if map.file_of(at).family != Family::Python {
            return None;
        }
        if node.name.starts_with("pytest_") && node.path.file_name() == CONFTEST {
            return Some(Self { node, is_for_all: true });
        }
        node.has_decorator("fixture").then(|| {
            let text = context.source(&node.path).unwrap_or_default();
            let mut decorators =
                text.lines().take(node.line as usize - 1).skip(node.start_line as usize - 1);
            Self {
                node,
                is_for_all: decorators.any(|it| it.contains("autouse") || it.contains("name=")),
            }
        })
    }

    pub fn users(&self, map: &Dependencies) -> Vec<NodeIx> {
        let own = &map.files[self.node.file];
        // A fixture outside a test file or a conftest belongs to a plugin, and is seen everywhere.
        let scope = match own.path.file_name() {
            CONFTEST => own.path.folder(),
            _ if holds_tests(map, own) => own.path.clone(),
            _ => RepoPath::default(),
        };
        let takes_it = |&user: &NodeIx| {
            let user = &map.nodes[user];
            let mut words =
                user.test_signature.split(|it: char| !it.is_alphanumeric() && it != '_');
            (self.is_for_all && is_case(user, Family::Python))
                || user.has_decorator("usefixtures")
                || words.any(|word| word == self.node.name)
        };
        let files = files_within(map, &scope, Family::Python).filter(|it| it.role == Role::Test);
        files.flat_map(|file| file.nodes.clone()).filter(takes_it).collect()
    }
}

fn overrides_own(method: &Node) -> bool {
    method.uses.iter().any(|edge| edge.kind == EdgeKind::Dispatches)
}

fn files_within<'a>(
    map: &'a Dependencies,
    folder: &'a RepoPath,
    family: Family,
) -> impl Iterator<Item = &'a File> {
    let later = &map.files[map.files.partition_point(|file| file.path < *folder)..];
    let near = later.iter().take_while(|file| file.path.as_str().starts_with(folder.as_str()));
    near.filter(move |file| file.family == family && file.path.is_within(folder))
}
