//! What test selection asks of a language.

use kg_model::facts::Visibility;
use kg_model::{Flag, Flags, Name, RepoPath, Role, Symbol, SymbolKind};

use crate::conventions::ends_with_any;
use crate::runners::{Invocation, Runners, SelectedTest};

/// What a test is, and how it is run.
pub struct Tests {
    /// Whether a runner takes this function for one test, if it is in test code. It decides the
    /// flag `test_case`.
    pub(crate) is_case: fn(&Symbol) -> bool,
    /// Whether a runner may find this symbol of test code by itself: a test, a suite or a hook.
    pub is_collected: fn(&Symbol) -> bool,
    /// Whether a runner would find tests in the file. With `None`, its test cases decide.
    pub(crate) holds_tests: fn(&TestFile) -> Option<bool>,
    /// Whether the function runs with no call of it in the project. With `None`, that depends on
    /// whether anything uses it.
    pub runs_uncalled: fn(&TestSymbol) -> Option<bool>,
    /// Whether a function without a decorator may be handed to a framework unseen.
    pub registers_plain_functions: bool,
    /// Whether initialisers, class bodies and decorators run when their file loads.
    pub declarations_run: bool,
    /// Whether naming a type can make a value of it, as `var b Buffer` does.
    pub types_make_values: bool,
    pub loaded_together: LoadedTogether,
    pub doctests: Option<Doctests>,
    /// `None` where no manifest names a runner.
    pub(crate) runner: fn(&mut Runners, &SelectedTest) -> Option<Invocation>,
}

impl Tests {
    /// Whether a runner would find tests in the file.
    pub fn finds_tests_in(&self, file: &TestFile) -> bool {
        (self.holds_tests)(file).unwrap_or_else(|| {
            // Outside test files, the text shows it: a `TestCase`, a `@Test`, or a `describe` at its top.
            let is_suite = |it: &TestSymbol| it.is_test && it.kind == SymbolKind::Module;
            file.has_case() || !file.is_test() && file.symbols.iter().any(is_suite)
        })
    }
}

pub struct TestFile<'a> {
    pub path: &'a RepoPath,
    pub role: Role,
    /// Its module included.
    pub symbols: &'a [TestSymbol<'a>],
    /// Whether another file loads it.
    pub is_imported: bool,
}

impl TestFile<'_> {
    pub(crate) fn is_test(&self) -> bool {
        self.role == Role::Test
    }

    pub(crate) fn has_case(&self) -> bool {
        self.symbols.iter().any(TestSymbol::is_case)
    }
}

/// A symbol as the graph holds it.
#[derive(Clone, Copy)]
pub struct TestSymbol<'a> {
    pub name: &'a str,
    pub kind: SymbolKind,
    pub flags: Flags,
    /// By its own text or by the role of its file.
    pub is_test: bool,
    /// Whether it overrides a method of the project, so that the graph holds the calls that reach it.
    pub overrides: bool,
}

impl TestSymbol<'_> {
    /// Whether it is one test.
    pub fn is_case(&self) -> bool {
        self.is_test && self.flags.has(Flag::TestCase)
    }
}

/// Which files run whenever a file does, though they do not import it.
#[derive(Clone, Copy)]
pub enum LoadedTogether {
    Nothing,
    /// The files of its folder.
    Folder,
    /// If it has this name, the files at any depth below its folder.
    Below(&'static str),
}

/// The lines of code, with their numbers, in the examples of a file's documentation that run as tests.
pub type Doctests = fn(&str) -> Vec<(u32, &str)>;

pub(crate) const OUTLINED: Tests = Tests {
    is_case: |_| false,
    is_collected: |_| false,
    holds_tests: |file| {
        // kg knows no runner here, so it takes all for tests but what looks like their helpers.
        let name = file.path.file_name().to_lowercase();
        let is_named = ["test", "spec", "suite"].iter().any(|it| name.contains(it));
        let is_helper = name.contains("helper") || file.is_imported && !is_named;
        file.is_test().then_some(!is_helper)
    },
    runs_uncalled: is_runtime_called,
    registers_plain_functions: false,
    declarations_run: true,
    types_make_values: false,
    loaded_together: LoadedTogether::Nothing,
    doctests: None,
    runner: |_, _| None,
};

pub(crate) fn is_runtime_called(symbol: &TestSymbol) -> Option<bool> {
    symbol.flags.has(Flag::RuntimeCalled).then_some(true)
}

/// Whether runners call a function of test code like this before or after tests, as they do
/// `setUp`, `teardown_method`, a `@BeforeEach` and the hook `pytest_configure`.
pub fn is_setup(name: &str, decorators: &[Name]) -> bool {
    let is_hook = |word: &str| {
        let word = word.to_ascii_lowercase();
        let word = word.strip_prefix("async").or(word.strip_prefix("onetime")).unwrap_or(&word);
        ["setup", "teardown", "pytest_"].iter().any(|it| word.starts_with(it))
    };
    let is_mark =
        |it: &Name| is_hook(it) || ["Before", "After"].iter().any(|mark| it.starts_with(mark));
    is_hook(name) || decorators.iter().any(is_mark)
}

/// Whether the name of one of its decorators contains one of `marks`.
pub(crate) fn is_marked(symbol: &Symbol, marks: &[&str]) -> bool {
    symbol.decorators.iter().any(|it| marks.iter().any(|mark| it.contains(mark)))
}

pub(crate) fn is_not_private(symbol: &Symbol) -> bool {
    symbol.visibility != Visibility::Private
}

/// As `CartTests.cs` and the files below `Shop.Tests/` are.
pub(crate) fn is_in_test_project(stem: &str, folders: &[&str]) -> bool {
    ends_with_any(stem, &["Test", "Tests"])
        || folders.iter().any(|it| ends_with_any(it, &["Tests", ".Test"]))
}
