//! The answer of `impact --tests`.

use kg_model::RepoPath;
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Selection {
    /// The likeliest first.
    pub results: Vec<SelectedFile>,
}

#[derive(Deserialize)]
pub struct SelectedFile {
    pub file: RepoPath,
    pub evidence: String,
    tests: Vec<SelectedTest>,
    whole_file: bool,
}

#[derive(Deserialize)]
struct SelectedTest {
    name: String,
}

impl Selection {
    pub fn of(&self, file: &RepoPath) -> Option<&SelectedFile> {
        self.results.iter().find(|it| it.file == *file)
    }
}

impl SelectedFile {
    pub fn is_sure(&self) -> bool {
        ["changed", "coverage", "edges", "fixture"].contains(&self.evidence.as_str())
    }

    /// The runner's `TestCart::test_add` is kg's `TestCart.test_add`, and is run with `TestCart`.
    /// An empty name stands for a file whose tests are not told apart.
    pub fn holds(&self, test: &str) -> bool {
        let name = test.replace("::", ".");
        let is_selected = |selected: &SelectedTest| {
            name.strip_prefix(&selected.name)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        self.whole_file || name.is_empty() || self.tests.iter().any(is_selected)
    }
}
