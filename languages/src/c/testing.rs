//! What a test is in C and C++.

use crate::testing::{LoadedTogether, Tests, is_marked, is_runtime_called};

pub(super) const TESTS: Tests = Tests {
    is_case: |it| is_marked(it, &["TEST", "SCENARIO"]),
    is_collected: |_| false,
    // Without a framework, a test is a program.
    holds_tests: |file| {
        (file.is_test() && file.symbols.iter().any(|it| it.name == "main")).then_some(true)
    },
    runs_uncalled: is_runtime_called,
    registers_plain_functions: false,
    declarations_run: false,
    types_make_values: false,
    loaded_together: LoadedTogether::Nothing,
    doctests: None,
    runner: |_, _| None,
};
