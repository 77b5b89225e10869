//! What a test is in Go.

use kg_model::SymbolKind;

use crate::conventions::starts_with_any;
use crate::testing::{LoadedTogether, Tests, is_runtime_called};

pub(super) const TESTS: Tests = Tests {
    is_case: |it| starts_with_any(&it.name, PREFIXES) && it.name != "TestMain",
    is_collected: |it| it.kind == SymbolKind::Function && starts_with_any(&it.name, PREFIXES),
    holds_tests: |file| (file.is_test() && !file.path.stem().ends_with("_test")).then_some(false),
    runs_uncalled: |it| match it.kind {
        SymbolKind::Function => Some(matches!(it.name, "init" | "TestMain")),
        _ => is_runtime_called(it),
    },
    registers_plain_functions: false,
    declarations_run: true,
    types_make_values: true,
    loaded_together: LoadedTogether::Folder,
    doctests: None,
    runner: |runners, test| Some(runners.go(test)),
};

const PREFIXES: &[&str] = &["Test", "Benchmark", "Example", "Fuzz"];
