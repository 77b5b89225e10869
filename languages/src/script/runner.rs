//! JavaScript's runners, started as the package's own scripts start them.

use kg_model::RepoPath;
use serde_json::Value;

use crate::runners::{Invocation, Runners};

struct Runner {
    /// What a test file that is written for it imports.
    module: &'static str,
    package: &'static str,
    /// The word that names it in a script.
    program: &'static str,
    /// What follows the program, and what precedes the files.
    command: &'static [&'static str],
    before_files: &'static [&'static str],
    /// Its options that take the next word as their value.
    valued: &'static str,
}

const PLAIN: Runner =
    Runner { module: "", package: "", program: "", command: &[], before_files: &[], valued: "" };
/// Those that take any test file come first.
const RUNNERS: [Runner; 5] = [
    Runner {
        module: "vitest",
        package: "vitest",
        program: "vitest",
        command: &["run"],
        valued: "-c --config -r --root --mode --environment --pool --project --reporter --testTimeout",
        ..PLAIN
    },
    Runner {
        module: "@jest/globals",
        package: "jest",
        program: "jest",
        before_files: &["--runTestsByPath"],
        valued: "-c --config --env --testEnvironment --rootDir --preset -w --maxWorkers --testTimeout",
        ..PLAIN
    },
    Runner {
        module: "mocha",
        package: "mocha",
        program: "mocha",
        valued: "-r --require --import --loader -u --ui -t --timeout -R --reporter --config --file \
                 --extension -n --node-option --retries -j --jobs",
        ..PLAIN
    },
    Runner {
        module: "node:test",
        program: "--test",
        valued: "-r --require --import --loader --experimental-loader --env-file -C --conditions \
                 --test-reporter --test-timeout --test-concurrency",
        ..PLAIN
    },
    Runner {
        module: "@playwright/test",
        program: "playwright",
        command: &["test"],
        valued: "-c --config --project --workers --reporter --timeout",
        ..PLAIN
    },
];
/// Options that start with one of these choose other tests, keep running, or fail a part of a suite.
const UNWANTED: &str = "--watch --coverage --passWithNoTests --testPathPattern --testPathIgnore \
    --testNamePattern --test-name-pattern --grep --fgrep --invert --spec --recursive --changed \
    --onlyChanged --shard --dir --ignore --exclude --run --experimental-test-coverage";

impl Runners<'_> {
    pub(super) fn node(&mut self, file: &RepoPath) -> Option<Invocation> {
        let source = self.text(file).unwrap_or_default();
        let imports = |it: &&Runner| {
            ['"', '\''].iter().any(|q| source.contains(&format!("{q}{}{q}", it.module)))
        };
        // Playwright's specs often import its `test` from the project's own fixtures.
        let is_for_browser = source.contains("async ({ page").then_some(&RUNNERS[4]);
        let imported = RUNNERS.iter().find(imports).or(is_for_browser);
        let packages = self.above(file, "package.json");
        let packages = packages.filter_map(|(folder, text)| {
            Some((folder, serde_json::from_str::<Value>(&text).ok()?))
        });
        let packages = Vec::from_iter(packages);
        let found = packages.iter().find_map(|(folder, manifest)| {
            let candidates = imported.map_or(&RUNNERS[..4], std::slice::from_ref);
            let scripted = scripts(manifest, file)
                .find_map(|it| candidates.iter().find_map(|runner| runner.as_in(&it)));
            let is_installed = |it: &&Runner| {
                ["devDependencies", "dependencies"]
                    .iter()
                    .any(|list| !manifest[list][it.package].is_null())
            };
            Some((folder, scripted.or_else(|| candidates.iter().find(is_installed)?.unscripted())?))
        });
        let (folder, words) =
            found.or_else(|| Some((&packages.first()?.0, imported?.unscripted()?)))?;
        Some(Invocation::with_path(
            folder.clone(),
            &Vec::from_iter(words.iter().map(String::as_str)),
            file,
        ))
    }
}

/// The commands of the scripts that may run `file`, the likeliest first: `test:e2e` for a file with
/// `e2e` in its path, then `test`.
fn scripts<'a>(
    manifest: &'a Value,
    file: &RepoPath,
) -> impl Iterator<Item = Vec<String>> + use<'a> {
    let all = manifest["scripts"].as_object().into_iter().flatten();
    let mut scripts =
        Vec::from_iter(all.filter(|(name, _)| name.contains("test") || name.contains("e2e")));
    scripts.sort_by_key(|(name, _)| {
        let mut parts = name.split([':', '-']).filter(|it| !["test", "tests"].contains(it));
        (
            !parts.any(|it| file.as_str().split(['/', '.', '-', '_']).any(|part| part == it)),
            name.len(),
        )
    });
    scripts.into_iter().flat_map(|(_, script)| {
        let words = shell_words::split(script.as_str().unwrap_or_default()).unwrap_or_default();
        Vec::from_iter(
            words.split(|it| ["&&", "||", ";", "|"].contains(&it.as_str())).map(<[_]>::to_vec),
        )
    })
}

impl Runner {
    fn unscripted(&self) -> Option<Vec<String>> {
        self.as_in(&["node", self.program].map(String::from))
    }

    /// The words before the files, with the variables and options of `script`, if that starts this runner.
    fn as_in(&self, script: &[String]) -> Option<Vec<String>> {
        let is_program = |word: &String| {
            word.rsplit('/').next().is_some_and(|it| it.trim_end_matches(".js") == self.program)
        };
        let (before, after) = script.split_at(script.iter().position(is_program)?);
        let is_variable = |word: &&String| !word.starts_with('-') && word.contains('=');
        let mut words = Vec::from_iter(before.iter().filter(is_variable).cloned());
        words.splice(..0, (!words.is_empty()).then(|| "env".to_owned()));
        let node = before.iter().position(|it| it == "node" || it == "tsx");
        let node_options = RUNNERS[3].options(node.map_or(&[][..], |at| &before[at + 1..]));
        let npx = |program: &str| ["npx", "--no", "--", program].map(String::from);
        match node {
            Some(at) if before[at] == "tsx" => {
                words.extend(npx("tsx").into_iter().chain(node_options).chain([after[0].clone()]))
            }
            Some(_) if self.program == "--test" || after[0].contains('/') => {
                words.extend(
                    ["node".to_owned()].into_iter().chain(node_options).chain([after[0].clone()]),
                );
            }
            _ if self.program == "--test" => return None,
            _ => words.extend(npx(self.program)),
        }
        words.extend(self.command.iter().map(|it| it.to_string()));
        words.extend(self.options(&after[1..]));
        words.extend(self.before_files.iter().map(|it| it.to_string()));
        Some(words)
    }

    /// Without the files, and without what only a shell could work out.
    fn options(&self, words: &[String]) -> Vec<String> {
        let (mut words, mut kept) = (words.iter(), Vec::new());
        while let Some(word) = words.next() {
            let value = self.valued.split(' ').any(|it| it == word).then(|| words.next()).flatten();
            let is_unwanted = UNWANTED.split(' ').any(|it| word.starts_with(it))
                && word != "--runInBand"
                || value.is_none()
                    && ["--", "-w", "-t", "-g", "-f", "-u", "--ui"].contains(&word.as_str());
            let option = [word].into_iter().chain(value);
            if word.starts_with('-') && !is_unwanted && !option.clone().any(|it| it.contains('$')) {
                kept.extend(option.cloned());
            }
        }
        kept
    }
}
