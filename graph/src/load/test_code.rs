//! Which files and symbols are tests.

use kg_languages::HasSpec;
use kg_languages::testing::{TestFile, TestSymbol};
use kg_model::{EdgeKind, FileIx, Links, Role, SourceFile, Symbol};
use rustc_hash::FxHashSet;

/// For each file, whether a runner would find tests in it.
pub(super) fn holds_tests(files: &[SourceFile], links: &Links) -> Vec<bool> {
    let loads = links.edges.iter().filter(|edge| edge.kind == EdgeKind::Loads);
    let imported = FxHashSet::from_iter(loads.map(|edge| edge.to.file));
    let files = files.iter().enumerate();
    files.map(|(at, file)| holds_tests_if(file, imported.contains(&FileIx::new(at)))).collect()
}

pub(crate) fn holds_tests_if(
    file @ SourceFile { path, role, facts }: &SourceFile,
    is_imported: bool,
) -> bool {
    let symbols = Vec::from_iter(facts.symbols.iter().map(|it| TestSymbol {
        name: &it.name,
        kind: it.kind,
        flags: it.flags,
        is_test: is_test(it, file),
        overrides: false,
    }));
    let as_tests = TestFile { path, role: *role, symbols: &symbols, is_imported };
    facts.language.is_code() && facts.language.family().spec().tests.finds_tests_in(&as_tests)
}

pub(crate) fn is_test(symbol: &Symbol, file: &SourceFile) -> bool {
    symbol.is_test || file.role == Role::Test
}
