//! pytest, Django's runner and unittest.

mod django;
mod names;

use kg_model::RepoPath;

use crate::runners::{Invocation, Runners, SelectedTest, below, path_argument};

/// A folder with one of these is a project of its own, whose settings and import paths start there.
const PROJECT_FILES: [&str; 6] =
    ["pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg", "setup.py", "manage.py"];
const REQUIREMENTS: [&str; 4] =
    ["requirements.txt", "requirements-dev.txt", "requirements-test.txt", "Pipfile"];

impl Runners<'_> {
    pub(super) fn python(&mut self, test: &SelectedTest) -> Invocation {
        let file = test.file;
        let source = self.text(file).unwrap_or_default();
        let has_bare_tests = source.lines().any(is_bare_test);
        let has_pytest = self.settings_mention(file, "pytest");
        let is_for_django = !has_pytest
            || source.contains("django.test")
                && !has_bare_tests
                && !self.pytest_sets_up_django(file);
        if !source.contains("pytest")
            && is_for_django
            && let Some(invocation) = self.django(test)
        {
            return invocation;
        }
        if has_bare_tests || has_pytest || source.contains("pytest") || !source.contains("unittest")
        {
            return self.pytest(test, &source);
        }
        let project = self.python_project(file);
        let labels = self.labels(test, &module_in(&project, file));
        Invocation::with_path(project, &["python", "-m", "unittest"], file).narrowed(labels)
    }

    /// `None` where the project does not run its doctests.
    pub(super) fn python_doctests(&mut self, file: &RepoPath) -> Option<Invocation> {
        let words = ["pytest", "--doctest-modules"];
        let are_run = self.settings_mention(file, "doctest");
        are_run.then(|| Invocation::with_path(self.python_project(file), &words, file))
    }

    fn pytest(&mut self, test: &SelectedTest, source: &str) -> Invocation {
        let (file, project) = (test.file, self.python_project(test.file));
        let django_settings = self.settings_for_pytest_django(file).map(|it| format!("--ds={it}"));
        let mut words = Vec::from_iter(["pytest"].into_iter().chain(django_settings.as_deref()));
        // The last `-m` counts, so an empty one brings back the tests that the settings leave out.
        let is_left_out = source.contains("mark.")
            && ["-m \"not", "-m 'not", "-m \\\"not", "\"-m\", \"not"]
                .iter()
                .any(|it| self.settings_mention(file, it));
        words.extend(if is_left_out { &["-m", ""][..] } else { &[] });
        let ids = self.node_ids(test, &path_argument(&project, file));
        Invocation::with_path(project, &words, file).narrowed(ids)
    }

    fn python_project(&mut self, file: &RepoPath) -> RepoPath {
        self.nearest(file, &PROJECT_FILES).map(|(folder, _)| folder).unwrap_or_default()
    }

    fn settings_mention(&mut self, file: &RepoPath, word: &str) -> bool {
        let mut names = PROJECT_FILES.iter().chain(&REQUIREMENTS).chain(&["conftest.py"]);
        names.any(|name| {
            let is_its_own = word == "pytest" && ["pytest.ini", "conftest.py"].contains(name);
            self.above(file, name).any(|(_, text)| is_its_own || text.contains(word))
        })
    }
}

/// Whether the line opens a function, or a class without a base, whose tests only pytest would run.
fn is_bare_test(line: &str) -> bool {
    line.trim_start_matches("async ").starts_with("def test")
        || line.starts_with("class Test") && !line.contains('(')
}

/// The name by which `file` is imported from `folder`.
fn module_in(folder: &RepoPath, file: &RepoPath) -> String {
    below(folder, file).trim_end_matches(".py").trim_end_matches("/__init__").replace('/', ".")
}
