//! PHPUnit and Pest.

use serde_json::Value;

use crate::runners::{Invocation, Runners, SelectedTest, as_arguments, path_argument};

impl Runners<'_> {
    pub(super) fn phpunit_or_pest(&mut self, test: &SelectedTest) -> Option<Invocation> {
        let (package, manifest) = self.above(test.file, "composer.json").next()?;
        let manifest: Value = serde_json::from_str(&manifest).unwrap_or_default();
        let required = |name: &str| {
            ["require-dev", "require"].iter().find_map(|it| manifest[it][name].as_str())
        };
        let (runner, takes_many_files) = match required("pestphp/pest") {
            Some(versions) => ("vendor/bin/pest", oldest_major(versions) >= 3),
            None => {
                ("vendor/bin/phpunit", required("phpunit/phpunit").map_or(0, oldest_major) >= 11)
            }
        };
        let names = self.name_cases(test, |file, case| {
            let symbol = &file.facts[case];
            // A test is skipped if one that it depends on is filtered out.
            let is_independent = !["@depends", "Depends"].iter().any(|it| file.source.contains(it));
            (symbol.kind.is_function() && symbol.name.is_ascii() && is_independent)
                .then(|| symbol.name.to_string())
        });
        let invocation = match takes_many_files {
            true => Invocation::with_path(package, &[runner], test.file),
            // Older versions run the first file and ignore the others, so each gets a command.
            false => {
                let path = path_argument(&package, test.file);
                Invocation::new(package, &[runner, &path], Vec::new(), as_arguments)
            }
        };
        // The name of a data set follows the method's.
        Some(invocation.filtered(names, |files, names| {
            [files, vec!["--filter".into(), format!(r"/::({})\b/", names.join("|"))]].concat()
        }))
    }
}

/// 9 for `^9.6 || ^10.5`.
fn oldest_major(versions: &str) -> u32 {
    let numbers = versions.split(|it: char| !it.is_ascii_digit() && it != '.');
    numbers.filter_map(|it| it.split('.').next()?.parse().ok()).min().unwrap_or(0)
}
