//! What a test is in Java and Kotlin.

use kg_model::Flag;

use crate::conventions::ends_with_any;
use crate::testing::{LoadedTogether, Tests, is_marked, is_not_private, is_runtime_called};

pub(super) const TESTS: Tests = Tests {
    is_case: |it| is_marked(it, &["Test"]) || it.name.starts_with("test"),
    is_collected: is_not_private,
    holds_tests: |file| {
        (file.is_test() && ends_with_any(file.path.stem(), &["Test", "Tests"])).then_some(true)
    },
    runs_uncalled: |it| {
        let is_hook = it.flags.has(Flag::Override) && !it.overrides;
        is_hook.then_some(true).or(is_runtime_called(it))
    },
    registers_plain_functions: false,
    declarations_run: false,
    types_make_values: false,
    loaded_together: LoadedTogether::Nothing,
    doctests: None,
    runner: |runners, test| runners.jvm(test),
};
