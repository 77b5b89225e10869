//! What a test is in Ruby.

use crate::conventions::ends_with_any;
use crate::runners::{Invocation, Runners, SelectedTest};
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
    fixtures: None,
    doctests: None,
    runner: rspec,
};

fn is_run(stem: &str) -> bool {
    ends_with_any(stem, &["_spec", "_test"]) || stem.starts_with("test_") && stem != "test_helper"
}

fn rspec(runners: &mut Runners, test: &SelectedTest) -> Option<Invocation> {
    let file = Some(test.file).filter(|it| it.stem().ends_with("_spec"))?;
    let (project, _) = runners.above(file, "Gemfile").next()?;
    Some(Invocation::with_path(project, &["bundle", "exec", "rspec"], file))
}
