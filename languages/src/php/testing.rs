//! What a test is in PHP.

use crate::testing::{LoadedTogether, Tests, is_marked, is_not_private, is_runtime_called};

pub(super) const TESTS: Tests = Tests {
    is_case: |it| is_marked(it, &["Test"]) || it.name.starts_with("test"),
    is_collected: is_not_private,
    // Pest's tests are closures.
    holds_tests: |file| (file.is_test() && file.path.stem().ends_with("Test")).then_some(true),
    runs_uncalled: is_runtime_called,
    registers_plain_functions: false,
    declarations_run: true,
    types_make_values: false,
    loaded_together: LoadedTogether::Nothing,
    doctests: None,
    runner: |runners, test| runners.phpunit_or_pest(test),
};
