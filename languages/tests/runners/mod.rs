//! The commands for single tests. Where the real runner is quick, it must run exactly the expected ones.

#![cfg(unix)]

mod commands;
mod compiled;
mod python;
mod ruby_and_php;
mod script;

use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use kg_languages::runners::{self, Runners, SelectedCase, SelectedTest, TestProject};
use kg_languages::testing::TestSymbol;
use kg_languages::{extract, language_of};
use kg_model::{FileFacts, RepoPath};

/// Each file starts with a line `=== path`. A test reports that it ran by printing `ran:NAME;`.
struct Project(Vec<(RepoPath, String, Option<FileFacts>)>);

impl Project {
    fn new(files: &str) -> Self {
        let files = files.split("=== ").skip(1).map(|file| {
            let (path, text) = file.split_once('\n').expect("a line ends the path");
            let path = RepoPath::new(path).expect("the path is relative");
            let facts = language_of(&path).and_then(|it| extract(it, text).ok());
            (path, text.to_owned(), facts)
        });
        Self(files.collect())
    }

    /// Each of `selected` is a path, followed by the qualified names of its cases, each after a `|`.
    #[track_caller]
    fn commands(&self, selected: &[&str]) -> Vec<String> {
        let mut runners = Runners::new(self);
        let invocations = Vec::from_iter(selected.iter().filter_map(|selected| {
            let mut parts = selected.split('|');
            let path = parts.next()?;
            let (file, _, facts) = self.0.iter().find(|it| it.0.as_str() == path).expect(path);
            let facts = facts.as_ref().expect(path);
            let cases = Vec::from_iter(parts.map(|name| {
                let names = || Vec::from_iter(facts.symbols.iter().map(|it| &it.qualified_name));
                let symbol = facts.symbols.iter().find(|it| it.qualified_name == name);
                let symbol = symbol.unwrap_or_else(|| panic!("no {name} in {:?}", names()));
                SelectedCase { qualified_name: name, line: symbol.position.line, kind: symbol.kind }
            }));
            let family = facts.language.family();
            runners.invocation(&SelectedTest {
                family,
                file,
                nearest: "",
                is_doctest: false,
                cases: &cases,
            })
        }));
        runners::commands(invocations.iter())
    }

    /// Runs the commands, all of which must succeed. `expected` names the tests that ran, sorted.
    #[track_caller]
    fn runs(&self, program: &str, selected: &[&str], expected: &str) {
        let Some(program) = installed(program) else { return };
        let top = tempfile::tempdir().expect("a folder can be made");
        let root = top.path().join("checkout");
        for (path, text, _) in &self.0 {
            let file = path.on_disk(&root);
            std::fs::create_dir_all(file.with_file_name("")).expect("a folder can be made");
            std::fs::write(&file, text).expect("a file can be written");
            if text.starts_with("#!") {
                let mode = std::os::unix::fs::PermissionsExt::from_mode(0o755);
                std::fs::set_permissions(&file, mode).expect("the file is ours");
            }
        }
        // JavaScript's runners are installed side by side, and npx looks above the checkout too.
        if let Some(modules) = program.ancestors().find(|it| it.ends_with("node_modules")) {
            std::os::unix::fs::symlink(modules, top.path().join("node_modules"))
                .expect("a link can be made");
        }
        // As when pytest's environment is active, `python` is the one beside it.
        let folders = [program.with_file_name("")].into_iter().chain(search_path());
        let path = std::env::join_paths(folders).expect("the folders came from a path");
        let (commands, mut ran) = (self.commands(selected), Vec::new());
        for command in &commands {
            let mut shell = Command::new("bash");
            shell.args(["-c", command]).current_dir(&root).env_remove("CARGO_TARGET_DIR");
            shell
                .env("PATH", &path)
                .env("CI", "true")
                .env("PYTEST_ADDOPTS", "-s")
                .env("RUST_TEST_NOCAPTURE", "1");
            let output = shell.env("GOFLAGS", "-v").output().expect("bash starts");
            let printed =
                String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
            assert!(output.status.success(), "{command}\n{printed}");
            ran.extend(
                printed
                    .split("ran:")
                    .skip(1)
                    .filter_map(|it| Some(it.split_once(';')?.0.to_owned())),
            );
        }
        ran.sort();
        assert_eq!(ran.join(" "), expected, "{commands:#?}");
    }
}

impl TestProject for Project {
    fn text(&self, path: &RepoPath) -> Option<String> {
        self.0.iter().find(|it| it.0 == *path).map(|it| it.1.clone())
    }

    fn files_in(&self, folder: &RepoPath) -> Vec<RepoPath> {
        self.0.iter().map(|it| it.0.clone()).filter(|it| it.folder() == *folder).collect()
    }

    fn declared_at(&self, file: &RepoPath) -> Option<(RepoPath, u32)> {
        let declaration = format!("mod {};", file.stem());
        self.0.iter().find_map(|(path, text, _)| {
            Some((path.clone(), text.lines().position(|it| it == declaration)? as u32 + 1))
        })
    }

    fn symbols(&self, path: &RepoPath) -> Vec<TestSymbol<'_>> {
        let facts = self.0.iter().filter(|it| it.0 == *path).flat_map(|it| &it.2);
        let symbols = facts.flat_map(|it| &it.symbols).map(|it| TestSymbol {
            name: &it.name,
            kind: it.kind,
            flags: it.flags,
            is_test: true,
            overrides: false,
        });
        symbols.collect()
    }
}

fn search_path() -> Vec<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect()
}

/// Without `program`, says that the test is skipped. Under `CI=true`, it fails the test if
/// `scripts/install-tools` or the toolchains provide that program.
fn installed(program: &str) -> Option<PathBuf> {
    let found = search_path().iter().find_map(|it| it.join(program).canonicalize().ok());
    if found.is_none() {
        let is_required = ["pytest", "jest", "go", "cargo", "mvn"].contains(&program);
        assert!(
            !is_required || std::env::var("CI").as_deref() != Ok("true"),
            "{program} is missing"
        );
        // The test harness would capture `eprintln!`.
        _ = writeln!(std::io::stderr(), "skipped: {program} is missing");
    }
    found
}
