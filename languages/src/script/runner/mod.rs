//! JavaScript's runners, started as the package's own scripts start them.

mod titles;

use kg_model::RepoPath;
use serde_json::Value;

use crate::runners::{Invocation, Runners, SelectedTest, as_arguments, escaped, path_argument};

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
    filter: Filter,
}

/// How a runner is told to run single tests.
#[derive(Clone, Copy, PartialEq)]
enum Filter {
    TestNamePattern,
    Grep,
    OwnName,
    Line,
}

const PLAIN: Runner = Runner {
    module: "",
    package: "",
    program: "",
    command: &[],
    before_files: &[],
    valued: "",
    filter: Filter::TestNamePattern,
};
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
        filter: Filter::Grep,
        ..PLAIN
    },
    Runner {
        module: "node:test",
        program: "--test",
        valued: "-r --require --import --loader --experimental-loader --env-file -C --conditions \
                 --test-reporter --test-timeout --test-concurrency",
        filter: Filter::OwnName,
        ..PLAIN
    },
    Runner {
        module: "@playwright/test",
        program: "playwright",
        command: &["test"],
        valued: "-c --config --project --workers --reporter --timeout",
        filter: Filter::Line,
        ..PLAIN
    },
];
/// Options that start with one of these choose other tests, keep running, or fail a part of a suite.
const UNWANTED: &str = "--watch --coverage --passWithNoTests --testPathPattern --testPathIgnore \
    --testNamePattern --test-name-pattern --grep --fgrep --invert --spec --recursive --changed \
    --onlyChanged --only-changed --last-failed --test-only --test-skip-pattern --test-shard \
    --shard --dir --ignore --exclude --run --experimental-test-coverage";
const MOCHA_CONFIGS: [&str; 7] = [
    ".mocharc.js",
    ".mocharc.cjs",
    ".mocharc.yaml",
    ".mocharc.yml",
    ".mocharc.json",
    ".mocharc.jsonc",
    "package.json",
];
const PLAYWRIGHT_CONFIGS: [&str; 4] = [
    "playwright.config.ts",
    "playwright.config.js",
    "playwright.config.mjs",
    "playwright.config.cjs",
];

impl Runners<'_> {
    pub(super) fn node(&mut self, test: &SelectedTest) -> Option<Invocation> {
        let file = test.file;
        let source = self.text(file).unwrap_or_default();
        let imports = |it: &&Runner| {
            ['"', '\''].iter().any(|q| source.contains(&format!("{q}{}{q}", it.module)))
        };
        // Playwright's specs often import its `test` from the project's own fixtures.
        let is_for_browser = (self.is_in_playwright_folder(file) == Some(true)
            || source.contains("async ({ page"))
        .then_some(&RUNNERS[4]);
        let imported = RUNNERS.iter().find(imports).or(is_for_browser);
        let packages = self.above(file, "package.json");
        let packages = packages.filter_map(|(folder, text)| {
            Some((folder, serde_json::from_str::<Value>(&text).ok()?))
        });
        let packages = Vec::from_iter(packages);
        let found = packages.iter().find_map(|(folder, manifest)| {
            let candidates = imported.map_or(&RUNNERS[..4], std::slice::from_ref);
            let scripted = scripts(manifest, file).find_map(|it| {
                candidates.iter().find_map(|runner| Some((runner, runner.as_in(&it)?)))
            });
            let is_installed = |it: &&Runner| {
                ["devDependencies", "dependencies"]
                    .iter()
                    .any(|list| !manifest[list][it.package].is_null())
            };
            Some((folder, scripted.or_else(|| candidates.iter().find(is_installed)?.unscripted())?))
        });
        let (folder, (runner, words)) =
            found.or_else(|| Some((&packages.first()?.0, imported?.unscripted()?)))?;
        let words = Vec::from_iter(words.iter().map(String::as_str));
        let whole = Invocation::with_path(folder.clone(), &words, file);
        Some(match runner.filter {
            Filter::Line => self.playwright(test, folder, &words),
            Filter::TestNamePattern => {
                whole.filtered(self.name_cases(test, titles::full_name), |files, names| {
                    [files, vec!["-t".into(), format!("({})", names.join("|"))]].concat()
                })
            }
            Filter::Grep if self.mocha_has_filter(folder, &words) => whole,
            Filter::Grep => {
                whole.filtered(self.name_cases(test, titles::full_name), |files, names| {
                    [files, vec!["--grep".into(), format!("({})", names.join("|"))]].concat()
                })
            }
            Filter::OwnName => {
                whole.filtered(self.name_cases(test, titles::own_name), |files, names| {
                    [vec![format!("--test-name-pattern=^({})$", names.join("|"))], files].concat()
                })
            }
        })
    }

    /// Playwright reads the configuration of the folder in which it starts, and takes each file as a
    /// regular expression.
    fn playwright(
        &mut self,
        test: &SelectedTest,
        package: &RepoPath,
        words: &[&str],
    ) -> Invocation {
        let names_config = words.iter().any(|it| *it == "-c" || it.starts_with("--config"));
        let configured = self.nearest(test.file, &PLAYWRIGHT_CONFIGS).filter(|_| !names_config);
        let folder = configured.map_or_else(|| package.clone(), |(folder, _)| folder);
        let path = path_argument(&folder, test.file);
        let pattern = escaped(&path).replace(r"\/", "/").replace(r"\.", ".");
        let pattern = pattern.trim_start_matches("./").replace(':', ".");
        let pattern = if pattern.starts_with('-') { format!(".{pattern}") } else { pattern };
        let lines = self.name_cases(test, |file, case| {
            Some(format!("{pattern}:{}", titles::line(file, case)?))
        });
        Invocation::new(folder, words, vec![pattern], as_arguments).narrowed(lines)
    }

    /// Whether `file` is below the `testDir` of a Playwright configuration.
    fn is_in_playwright_folder(&mut self, file: &RepoPath) -> Option<bool> {
        let (folder, config) = self.nearest(file, &PLAYWRIGHT_CONFIGS)?;
        let value = config.split_once("testDir")?.1.trim_start_matches([':', ' ']);
        let tests = folder.join(value.strip_prefix(['"', '\''])?.split(['"', '\'']).next()?)?;
        // Such a folder may hold another runner's tests too, and those need no import of `test`.
        let source = self.text(file)?;
        let imports_test = source.lines().any(|line| {
            (line.starts_with("import ") || line.contains("require("))
                && line.split(['{', '}', ',']).any(|name| name.trim() == "test")
        });
        Some(file.is_within(&tests) && imports_test)
    }

    /// With `invert` in its settings, mocha would run all but the selected tests.
    fn mocha_has_filter(&mut self, folder: &RepoPath, words: &[&str]) -> bool {
        let named = words.iter().skip_while(|it| !it.starts_with("--config")).take(2);
        let named = named.map(|it| it.trim_start_matches("--config="));
        named.chain(MOCHA_CONFIGS).any(|name| {
            let text = self.text_in(folder, name).unwrap_or_default();
            ["invert\"", "invert:", "invert'", "fgrep", "grep\":", "grep:"]
                .iter()
                .any(|it| text.contains(it))
        })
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
    fn unscripted(&self) -> Option<(&Self, Vec<String>)> {
        Some((self, self.as_in(&["node", self.program].map(String::from))?))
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
                    && ["--", "-w", "-t", "-g", "-f", "-u", "--ui"].contains(&word.as_str())
                || self.filter == Filter::Grep && word == "-i";
            let option = [word].into_iter().chain(value);
            if word.starts_with('-') && !is_unwanted && !option.clone().any(|it| it.contains('$')) {
                kept.extend(option.cloned());
            }
        }
        kept
    }
}
