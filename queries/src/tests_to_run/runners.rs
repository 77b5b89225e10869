//! Shell commands that run test files. Each is run from the root, and kg never runs one.

use std::collections::HashMap;

use kg_model::{Family, RepoPath};
use serde_json::Value;

use super::{TestFile, conventions};
use crate::Context;
use crate::dependencies::Dependencies;

/// With more, `go test` runs the whole package.
const MAX_GO_TESTS_NAMED: usize = 12;

/// How one file is run. Files that differ only in `selects` share a command.
#[derive(Debug)]
pub(super) struct Invocation {
    folder: RepoPath,
    words: Vec<String>,
    selects: Vec<String>,
    style: Style,
}

/// How a runner is told what to select.
#[derive(Clone, Copy, Debug)]
enum Style {
    Arguments,
    GoPattern,
    MavenList,
    /// Filters after `--`, where an empty one takes everything.
    CargoFilters,
}

pub(super) struct Runners<'a> {
    context: &'a Context,
    map: &'a Dependencies,
    manifests: HashMap<RepoPath, Option<String>>,
}

impl<'a> Runners<'a> {
    pub fn new(context: &'a Context, map: &'a Dependencies) -> Self {
        Self { context, map, manifests: HashMap::new() }
    }

    /// `None` where no manifest names a runner.
    pub fn invocation(&mut self, test: &TestFile) -> Option<Invocation> {
        let file = &test.file;
        match test.family {
            Family::Python => Some(Invocation::with_path(RepoPath::default(), &["pytest"], file)),
            Family::Go => Some(self.go(file)),
            Family::Rust => self.cargo(file),
            Family::Java => self.maven(file),
            Family::Script => self.node(file),
            Family::Php => {
                let (package, _) = self.above(file, "composer.json").next()?;
                Some(Invocation::with_path(package, &["vendor/bin/phpunit"], file))
            }
            Family::Ruby if file.stem().ends_with("_spec") => {
                let (project, _) = self.above(file, "Gemfile").next()?;
                Some(Invocation::with_path(project, &["bundle", "exec", "rspec"], file))
            }
            _ => None,
        }
    }

    fn go(&mut self, file: &RepoPath) -> Invocation {
        let module =
            self.above(file, "go.mod").next().map(|(folder, _)| folder).unwrap_or_default();
        let package = format!("./{}", below(&module, &file.folder()));
        let nodes = self.map.file_at(file).map_or(&[][..], |it| &self.map.nodes[it.nodes.clone()]);
        let tests = nodes.iter().filter(|node| conventions::is_case(node, Family::Go));
        let selects = tests.map(|node| node.name.to_string()).collect();
        Invocation::new(module, &["go", "test", &package], selects, Style::GoPattern)
    }

    fn cargo(&mut self, file: &RepoPath) -> Option<Invocation> {
        let (package, manifest) = self.above(file, "Cargo.toml").next()?;
        let has = |path| package.join(path).is_some_and(|path| self.map.file_at(&path).is_some());
        let parts: Vec<_> = below(&package, file).trim_end_matches(".rs").split('/').collect();
        let finds_its_tests = !manifest.contains("[[test]]") && !manifest.contains("autotests");
        let (targets, module): (Vec<&str>, &[&str]) = match parts.as_slice() {
            ["tests", name] | ["tests", name, "main"] if finds_its_tests => {
                (vec!["--test", name], &[])
            }
            ["src", "lib"] => (vec!["--lib"], &[]),
            ["src", "main"] | ["src", "bin", ..] => (vec!["--bins"], &[]),
            ["src", module @ ..] if has("src/lib.rs") && !has("src/main.rs") => {
                (vec!["--lib"], module)
            }
            ["src", module @ ..] => (vec!["--tests"], module),
            _ => (vec!["--tests"], &[]),
        };
        let filter = module.iter().filter(|&&part| part != "mod").map(|part| format!("{part}::"));
        let words = [&["cargo", "test"], targets.as_slice()].concat();
        Some(Invocation::new(package.clone(), &words, vec![filter.collect()], Style::CargoFilters))
    }

    fn maven(&mut self, file: &RepoPath) -> Option<Invocation> {
        let poms: Vec<_> = self.above(file, "pom.xml").map(|(folder, _)| folder).collect();
        let (module, top) = (poms.first()?, poms.last()?);
        let project = format!("./{}", below(top, module));
        let mut words = vec!["mvn", "test"];
        if module != top {
            words.extend(["-pl", &project, "-am", "-Dsurefire.failIfNoSpecifiedTests=false"]);
        }
        Some(Invocation::new(top.clone(), &words, vec![file.stem().to_owned()], Style::MavenList))
    }

    fn node(&mut self, file: &RepoPath) -> Option<Invocation> {
        self.above(file, "package.json").find_map(|(folder, text)| {
            let manifest: Value = serde_json::from_str(&text).ok()?;
            let script = manifest["scripts"]["test"].as_str().unwrap_or_default();
            let script = shell_words::split(script).unwrap_or_default();
            let is_installed = |name: &&str| {
                ["devDependencies", "dependencies"]
                    .iter()
                    .any(|list| !manifest[list][name].is_null())
            };
            let known = ["vitest", "jest", "mocha"];
            let scripted =
                script.iter().map(String::as_str).find(|it| known.contains(it) || *it == "--test");
            let mut words = vec!["npx", "--no", "--"];
            match scripted.or(known.into_iter().find(is_installed))? {
                "vitest" => words.extend(["vitest", "run"]),
                "jest" => words.extend(["jest", "--runTestsByPath"]),
                "mocha" => {
                    let preloads =
                        script.windows(2).filter(|it| it[0] == "--require" || it[0] == "-r");
                    words.push("mocha");
                    words.extend(preloads.flatten().map(String::as_str));
                }
                _ => words = vec!["node", "--test"],
            }
            Some(Invocation::with_path(folder, &words, file))
        })
    }

    /// Each folder above `file` that has a manifest of this name, nearest first, with its text.
    fn above(&mut self, file: &RepoPath, name: &str) -> impl Iterator<Item = (RepoPath, String)> {
        file.ancestors().filter_map(move |folder| {
            let read = |path: &RepoPath| self.context.read_admitted(path).ok();
            let text = self.manifests.entry(folder.join(name)?).or_insert_with_key(read).clone()?;
            Some((folder, text))
        })
    }
}

/// In the order of each command's first file.
pub(super) fn commands<'a>(invocations: impl Iterator<Item = &'a Invocation>) -> Vec<String> {
    let mut groups: Vec<(&Invocation, Vec<&str>)> = Vec::new();
    for next in invocations {
        let selects = next.selects.iter().map(String::as_str);
        match groups.iter_mut().find(|(it, _)| it.folder == next.folder && it.words == next.words) {
            Some((_, selected)) => selected.extend(selects),
            None => groups.push((next, selects.collect())),
        }
    }
    groups.into_iter().map(|(invocation, selected)| invocation.command(&selected)).collect()
}

impl Invocation {
    fn new(folder: RepoPath, words: &[&str], selects: Vec<String>, style: Style) -> Self {
        Self { folder, words: words.iter().map(|&word| word.to_owned()).collect(), selects, style }
    }

    fn with_path(folder: RepoPath, words: &[&str], file: &RepoPath) -> Self {
        let path = below(&folder, file);
        // A runner would take `-x.py` for an option, and pytest `@x.py` for a file of options.
        let lead = if path.starts_with(['-', '@']) { "./" } else { "" };
        let selects = vec![format!("{lead}{path}")];
        Self::new(folder, words, selects, Style::Arguments)
    }

    fn command(&self, selected: &[&str]) -> String {
        let mut words = self.words.clone();
        let owned = selected.iter().map(|&word| word.to_owned());
        match self.style {
            Style::Arguments => words.extend(owned),
            Style::GoPattern if selected.len() > MAX_GO_TESTS_NAMED => {}
            Style::GoPattern => {
                words.extend(["-run".into(), format!("^({})$", selected.join("|"))])
            }
            Style::MavenList => words.push(format!("-Dtest={}", selected.join(","))),
            Style::CargoFilters
                if selected.iter().any(|it| it.is_empty() || it.starts_with('-')) => {}
            Style::CargoFilters => words.extend(["--".to_owned()].into_iter().chain(owned)),
        }
        let command = words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ");
        match self.folder.is_root() {
            true => command,
            false => format!("(cd {} && {command})", quoted(&format!("./{}", self.folder))),
        }
    }
}

/// `shell_words` leaves braces and `!` bare, which bash would expand.
fn quoted(word: &str) -> String {
    let is_plain = |it: char| it.is_alphanumeric() || "-_./:,=@+".contains(it);
    match !word.is_empty() && word.chars().all(is_plain) {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

fn below<'a>(folder: &RepoPath, path: &'a RepoPath) -> &'a str {
    path.as_str()[folder.as_str().len()..].trim_start_matches('/')
}
