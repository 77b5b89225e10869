//! Which files hold tests, and the commands that run them.

use kg_languages::runners::{Runners, SelectedTest, TestProject, commands};
use kg_languages::testing::{TestFile, TestSymbol};
use kg_languages::{HasSpec, language_of, named, role_of};
use kg_model::{Flag, Flags, RepoPath, SymbolKind};

/// Paths with their texts. Every file has the test `TestA`.
struct Project(&'static [(&'static str, &'static str)]);

impl TestProject for Project {
    fn text(&self, path: &RepoPath) -> Option<String> {
        self.0.iter().find(|(own, _)| *own == path.as_str()).map(|(_, text)| (*text).into())
    }

    fn files_in(&self, _: &RepoPath) -> Vec<RepoPath> {
        Vec::new()
    }

    fn declared_at(&self, file: &RepoPath) -> Option<(RepoPath, u32)> {
        (file.as_str() == "src/cart.rs").then(|| (path("src/lib.rs"), 1))
    }

    fn symbols(&self, _: &RepoPath) -> Vec<TestSymbol<'_>> {
        vec![case()]
    }
}

fn case() -> TestSymbol<'static> {
    let flags = Flags::when(Flag::TestCase, true);
    TestSymbol { name: "TestA", kind: SymbolKind::Function, flags, is_test: true, overrides: false }
}

fn path(text: &str) -> RepoPath {
    RepoPath::new(text).expect("the path is relative")
}

#[test]
fn each_runner_makes_its_command() {
    let project = Project(&[
        ("api/go.mod", ""),
        ("pom.xml", "<project/>"),
        ("Gemfile", ""),
        ("composer.json", "{}"),
        ("pytest.ini", ""),
        ("Cargo.toml", "[package]"),
        ("src/lib.rs", "mod cart;"),
        ("package.json", r#"{"devDependencies": {"vitest": "1"}}"#),
    ]);
    for (file, expected) in [
        ("api/x/a_test.go", "(cd ./api && go test ./x -run '^(TestA)$')"),
        ("src/test/java/ATest.java", "mvn test -Dtest=ATest"),
        ("spec/a_spec.rb", "bundle exec rspec spec/a_spec.rb"),
        ("tests/ATest.php", "vendor/bin/phpunit tests/ATest.php"),
        ("test_a.py", "pytest test_a.py"),
        ("src/cart.rs", "cargo test --lib -- cart::"),
        ("a.test.ts", "npx --no -- vitest run a.test.ts"),
        ("a_spec.lua", ""),
    ] {
        let file = &path(file);
        let family = language_of(file).unwrap().family();
        let test = SelectedTest { family, file, nearest: "TestA", is_doctest: false, cases: &[] };
        let invocation = Runners::new(&project).invocation(&test);
        assert_eq!(commands(invocation.iter()).concat(), expected);
    }
}

#[test]
fn a_file_holds_tests_by_its_name_or_its_cases() {
    let holds = |file: &str, symbols: &[TestSymbol]| {
        let path = &path(file);
        let language = language_of(path).unwrap();
        let file =
            TestFile { path, role: role_of(path, language, false), symbols, is_imported: true };
        language.family().spec().tests.finds_tests_in(&file)
    };
    for file in ["test_a.py", "ATest.java", "a.spec.ts", "tests/a.rs", "a_spec.rb", "a_spec.lua"] {
        assert!(holds(file, &[]), "{file}");
    }
    for file in ["conftest.py", "a_test.go", "test/a.ts", "test/test_helper.rb", "ATests.cs"] {
        assert!(!holds(file, &[]), "{file}");
    }
    assert!(holds("test/a_SUITE.erl", &[]) && holds("test/a_tests.erl", &[]));
    assert!(!holds("test/test_helper.exs", &[]));
    assert!(holds("a_test.go", &[case()]) && holds("ATests.cs", &[case()]));
    assert!(!holds("testdata/a.go", &[case()]));
}

#[test]
fn only_examples_that_run_are_doctests() {
    let examples = |language| named(language).family().spec().tests.doctests.unwrap();
    assert_eq!(
        examples("rust")("/// ```text\n/// a()\n/// ```\n/// ```\n/// b()\n/// ```"),
        [(5, "b()")]
    );
    assert_eq!(examples("python")("Adds.\n  >>> a()\n  1"), [(2, "a()")]);
}
