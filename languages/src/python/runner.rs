//! pytest, Django's runner and unittest.

use kg_model::RepoPath;

use crate::runners::{Invocation, Runners, as_arguments, below};

/// A folder with one of these is a project of its own, whose settings and import paths start there.
const PROJECT_FILES: [&str; 6] =
    ["pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg", "setup.py", "manage.py"];
const REQUIREMENTS: [&str; 4] =
    ["requirements.txt", "requirements-dev.txt", "requirements-test.txt", "Pipfile"];

impl Runners<'_> {
    pub(super) fn python(&mut self, file: &RepoPath) -> Invocation {
        let project = self.python_project(file);
        let source = self.text(file).unwrap_or_default();
        if source.contains("pytest") || self.settings_mention(file, "pytest") {
            // The last `-m` counts, so an empty one brings back the tests that the settings leave out.
            let is_left_out = source.contains("mark.")
                && ["-m \"not", "-m 'not", "-m \\\"not", "\"-m\", \"not"]
                    .iter()
                    .any(|it| self.settings_mention(file, it));
            let words = ["pytest", "-m", ""];
            return Invocation::with_path(project, &words[..if is_left_out { 3 } else { 1 }], file);
        }
        if let Some((site, _)) = self.above(file, "manage.py").next() {
            let module = below(&site, file).trim_end_matches(".py").replace('/', ".");
            return Invocation::new(
                site,
                &["python", "manage.py", "test"],
                vec![module],
                as_arguments,
            );
        }
        // unittest runs no bare function.
        match source.contains("unittest") && !source.contains("\ndef test") {
            true => Invocation::with_path(project, &["python", "-m", "unittest"], file),
            false => Invocation::with_path(project, &["pytest"], file),
        }
    }

    /// `None` where the project does not run its doctests.
    pub(super) fn python_doctests(&mut self, file: &RepoPath) -> Option<Invocation> {
        let words = ["pytest", "--doctest-modules"];
        let are_run = self.settings_mention(file, "doctest");
        are_run.then(|| Invocation::with_path(self.python_project(file), &words, file))
    }

    fn python_project(&mut self, file: &RepoPath) -> RepoPath {
        let folders =
            PROJECT_FILES.iter().filter_map(|name| Some(self.above(file, name).next()?.0));
        folders.max_by_key(|folder| folder.as_str().len()).unwrap_or_default()
    }

    fn settings_mention(&mut self, file: &RepoPath, word: &str) -> bool {
        let mut names = PROJECT_FILES.iter().chain(&REQUIREMENTS).chain(&["conftest.py"]);
        names.any(|name| {
            let is_its_own = word == "pytest" && ["pytest.ini", "conftest.py"].contains(name);
            self.above(file, name).any(|(_, text)| is_its_own || text.contains(word))
        })
    }
}
