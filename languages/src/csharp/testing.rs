//! What a test is in C#.

use crate::testing::{LoadedTogether, Tests, is_marked, is_not_private, is_runtime_called};

pub(super) const TESTS: Tests = Tests {
    is_case: |it| is_marked(it, &["Test", "Fact", "Theory"]),
    is_collected: is_not_private,
    holds_tests: |_| None,
    runs_uncalled: is_runtime_called,
    registers_plain_functions: false,
    declarations_run: false,
    types_make_values: false,
    loaded_together: LoadedTogether::Nothing,
    doctests: None,
    runner: |runners, test| runners.dotnet(test),
};
