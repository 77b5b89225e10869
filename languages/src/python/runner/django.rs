//! Django's runner, started in the way that the project starts it.

use kg_model::RepoPath;

use super::module_in;
use crate::runners::{Invocation, Runners, SelectedTest, as_arguments};

const SETTINGS_VARIABLE: &str = "DJANGO_SETTINGS_MODULE";
/// Where a project without a `manage.py` writes down how its tests are run.
const TASK_FILES: [&str; 4] = ["tox.ini", "Makefile", "setup.cfg", "justfile"];
const SCRIPTS: [&str; 2] = ["runtests.py", "run_tests.py"];

impl Runners<'_> {
    /// `None` if no folder above the file shows a way to start Django's runner.
    pub(super) fn django(&mut self, test: &SelectedTest) -> Option<Invocation> {
        let (folder, words, takes_labels) = test.file.ancestors().find_map(|folder| {
            let (words, takes_labels) = self.django_command(&folder)?;
            Some((folder, words, takes_labels))
        })?;
        let words = Vec::from_iter(words.iter().map(String::as_str));
        if !takes_labels {
            return Some(Invocation::new(folder, &words, Vec::new(), as_arguments));
        }
        let module = module_in(&folder, test.file);
        let labels = self.labels(test, &module);
        Some(Invocation::new(folder, &words, vec![module], as_labels).narrowed(labels))
    }

    pub(super) fn pytest_sets_up_django(&mut self, file: &RepoPath) -> bool {
        self.has_pytest_django(file) || self.pytest_knows_settings(file)
    }

    /// The settings that `manage.py` uses, where pytest-django has been given none. Without any, it
    /// skips the tests that need Django.
    pub(super) fn settings_for_pytest_django(&mut self, file: &RepoPath) -> Option<String> {
        let (_, script) = self.above(file, "manage.py").next()?;
        settings_in(&script)
            .filter(|_| self.has_pytest_django(file) && !self.pytest_knows_settings(file))
    }

    fn has_pytest_django(&mut self, file: &RepoPath) -> bool {
        ["pytest-django", "pytest_django"].iter().any(|it| self.settings_mention(file, it))
    }

    fn pytest_knows_settings(&mut self, file: &RepoPath) -> bool {
        let marks = [SETTINGS_VARIABLE, "--ds", "settings.configure", "django.setup"];
        let names = ["pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg", "conftest.py"];
        let mut mention =
            |name| self.above(file, name).any(|it| marks.iter().any(|mark| it.1.contains(mark)));
        names.into_iter().any(&mut mention)
    }

    /// The words that start the runner in `folder`, and whether labels may follow them.
    fn django_command(&mut self, folder: &RepoPath) -> Option<(Vec<String>, bool)> {
        let owned = as_arguments;
        for name in SCRIPTS {
            if let Some(script) = self.text_in(folder, name)
                && script.contains("django")
                && !script.contains("pytest")
            {
                let takes_labels = ["argv[1:]", "nargs="].iter().any(|it| script.contains(it));
                return Some((owned(&["python", name]), takes_labels));
            }
        }
        let task = TASK_FILES.iter().find_map(|name| options_in(&self.text_in(folder, name)?));
        let has_script = self.text_in(folder, "manage.py").is_some_and(|it| it.contains("django"));
        let mut words = match has_script {
            true => owned(&["python", "manage.py", "test"]),
            false => task.as_ref().map(|_| owned(&["python", "-m", "django", "test"]))?,
        };
        words.extend(task.unwrap_or_default());
        Some((words, true))
    }
}

/// The settings and the import path of a line such as `django-admin test --settings=tests.settings`.
fn options_in(tasks: &str) -> Option<Vec<String>> {
    let starts = ["-m django test", "django-admin test", "django-admin.py test", "manage.py test"];
    let line = tasks.lines().find(|line| starts.iter().any(|it| line.contains(it)))?;
    let value = |option: &str| value_after(line.split_once(option)?.1);
    let settings = value("--settings").or_else(|| settings_in(tasks))?;
    let path = value("--pythonpath").map(|it| format!("--pythonpath={it}"));
    Some([format!("--settings={settings}")].into_iter().chain(path).collect())
}

/// The module in `DJANGO_SETTINGS_MODULE = shop.settings` or `setdefault("DJANGO_SETTINGS_MODULE", "shop.settings")`.
fn settings_in(text: &str) -> Option<String> {
    let rests = text.split(SETTINGS_VARIABLE).skip(1);
    rests.filter_map(|rest| value_after(rest.lines().next()?)).next()
}

/// `None` for a value that a shell or tox would have to work out.
fn value_after(text: &str) -> Option<String> {
    let rest = text.trim_start_matches([' ', '=', ',', '"', '\'', ']', '?', ':']);
    let value = rest.split([' ', '"', '\'']).next()?;
    let is_plain = value.chars().all(|it| it.is_alphanumeric() || "_./".contains(it));
    (is_plain && !value.is_empty()).then(|| value.to_owned())
}

fn as_labels(selected: &[&str]) -> Vec<String> {
    let end_of_options = selected.iter().any(|it| it.starts_with('-')).then_some("--");
    as_arguments(&Vec::from_iter(end_of_options.into_iter().chain(selected.iter().copied())))
}
