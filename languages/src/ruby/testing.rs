//! What a test is in Ruby.

use crate::conventions::ends_with_any;
use crate::testing::{LoadedTogether, Tests, is_marked, is_not_private, is_runtime_called};

pub(super) const TESTS: Tests = Tests {
    is_case: |it| is_marked(it, &["Test"]) || it.name.starts_with("test"),
    is_collected: is_not_private,
    holds_tests: |file| (file.is_test() && is_run(file.path.stem())).then_some(true),
    runs_uncalled: is_runtime_called,
    registers_plain_functions: false,
    declarations_run: true,
    types_make_values: false,
    loaded_together: LoadedTogether::Nothing,
    doctests: None,
    runner: |runners, test| runners.ruby(test),
};

fn is_run(stem: &str) -> bool {
    ends_with_any(stem, &["_spec", "_test"]) || stem.starts_with("test_") && stem != "test_helper"
}
