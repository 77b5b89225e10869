//! What a test is in Rust.

use kg_model::Flag;

use crate::testing::{LoadedTogether, Tests, is_marked};

pub(super) const TESTS: Tests = Tests {
    is_case: |it| is_marked(it, &["test"]),
    is_collected: |_| false,
    holds_tests: |file| Some(file.path.folder().file_name() == "tests" || file.has_case()),
    runs_uncalled: |it| Some(it.flags.has(Flag::TraitItem) && !it.overrides),
    registers_plain_functions: false,
    declarations_run: false,
    types_make_values: false,
    loaded_together: LoadedTogether::Nothing,
    doctests: Some(examples),
    runner: |runners, test| runners.cargo(test),
};

/// The lines of code, with their numbers.
fn examples(source: &str) -> Vec<(u32, &str)> {
    // Of the block that is open, whether rustdoc runs it.
    let mut open = None;
    (1..)
        .zip(source.lines().map(str::trim))
        .filter_map(move |(number, line)| {
            let text = line.strip_prefix("///").or(line.strip_prefix("//!"))?.trim();
            let Some(kind) = text.strip_prefix("```") else {
                return (open == Some(true)).then_some((number, text));
            };
            let is_run = kind
                .split(',')
                .all(|it| ["", "rust", "should_panic", "no_run"].contains(&it.trim()));
            open = open.is_none().then_some(is_run);
            None
        })
        .collect()
}
