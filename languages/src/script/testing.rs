//! What a test is in JavaScript and TypeScript.

use crate::conventions::ends_with_any;
use crate::testing::{LoadedTogether, TestFile, Tests, is_runtime_called};

pub(super) const TESTS: Tests = Tests {
    // Its tests are closures, which the walk marks.
    is_case: |_| false,
    is_collected: |_| false,
    holds_tests,
    runs_uncalled: is_runtime_called,
    registers_plain_functions: true,
    declarations_run: true,
    types_make_values: false,
    loaded_together: LoadedTogether::Nothing,
    doctests: None,
    runner: |runners, test| runners.node(test),
};

/// A file that imports one of these may give `test` any name.
pub(super) const RUNNER_MODULES: &[&str] =
    &["node:test", "bun:test", "vitest", "@jest/globals", "@playwright/test"];
const SUPPORT_FOLDERS: &[&str] = &["fixtures", "__fixtures__", "__mocks__", "testdata", "support"];

fn holds_tests(file: &TestFile) -> Option<bool> {
    let is_support = || file.path.as_str().split('/').any(|part| SUPPORT_FOLDERS.contains(&part));
    // A runner takes a benchmark only under another command.
    if file.path.stem().ends_with(".bench") {
        return Some(false);
    }
    file.is_test().then(|| {
        ends_with_any(file.path.stem(), &[".test", ".spec"]) || !(file.is_imported || is_support())
    })
}
