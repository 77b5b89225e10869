//! What a test is in Python.

use kg_model::Flag;

use crate::testing::{LoadedTogether, Tests, is_runtime_called};

pub(super) const TESTS: Tests = Tests {
    is_case: |it| it.name.starts_with("test") && !it.flags.has(Flag::Fixture),
    is_collected: |it| !it.name.starts_with('_'),
    holds_tests: |file| (file.is_test() && is_test_module(file.path.stem())).then_some(true),
    runs_uncalled: |it| it.flags.has(Flag::Accessor).then_some(true).or(is_runtime_called(it)),
    registers_plain_functions: false,
    declarations_run: true,
    types_make_values: false,
    loaded_together: LoadedTogether::Below(CONFTEST),
    doctests: Some(|source| {
        let lines = (1..).zip(source.lines());
        lines
            .filter_map(|(number, line)| Some((number, line.trim().strip_prefix(">>> ")?)))
            .collect()
    }),
    runner: |runners, test| match test.is_doctest {
        true => runners.python_doctests(test.file),
        false => Some(runners.python(test)),
    },
};

const CONFTEST: &str = "conftest.py";

pub(super) fn is_test_module(stem: &str) -> bool {
    stem.starts_with("test_") || stem.ends_with("_test") || stem == "tests"
}
