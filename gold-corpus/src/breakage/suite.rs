//! A project's real tests, run one file at a time in a copy with probes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use kg_languages::named;
use kg_model::{Checkout, Family, RepoPath, Role, SourceFile};
use tempfile::TempDir;

use super::probes;
use crate::sources::files_below;

/// A file that takes longer has hung, and counts as failed.
const TIME_LIMIT: Duration = Duration::from_secs(180);
const POLL: Duration = Duration::from_millis(2);
const OUTPUT: &str = "output";
const INSTALLED: &str = "node_modules";

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Runner {
    Go,
    Mocha,
    Pytest,
}

pub struct Suite {
    /// The ids of the functions that can be broken.
    pub functions: Vec<String>,
    /// Each test file, with the names of its tests where the runner needs them.
    pub files: BTreeMap<RepoPath, Vec<String>>,
    runner: Runner,
    arguments: Vec<String>,
    scratch: TempDir,
}

#[derive(Default)]
pub struct SuiteRun {
    /// The tests that passed. Mocha runs a file as one test, whose name is empty.
    pub passed: BTreeSet<String>,
    /// The ids of the functions that ran.
    pub entered: BTreeSet<String>,
}

impl Suite {
    pub fn prepare(
        root: &Path,
        checkout: &Checkout,
        runner: Runner,
        arguments: &[String],
    ) -> Result<Self> {
        let scratch = tempfile::tempdir()?;
        let copy = scratch.path().join("copy");
        for file in files_below(root)? {
            if !file.starts_with(".git") && !file.starts_with(INSTALLED) {
                fs::create_dir_all(copy.join(&file).parent().unwrap_or(&copy))?;
                fs::write(copy.join(&file), fs::read(root.join(&file))?)?;
            }
        }
        #[cfg(unix)]
        std::os::unix::fs::symlink(root.join(INSTALLED), copy.join(INSTALLED))?;
        let functions = probes::plant(&copy, checkout, runner.family())?;
        let tests = |file: &SourceFile| Some((file.path.clone(), runner.tests_in(file)?));
        let files: BTreeMap<_, _> = checkout.files.iter().filter_map(tests).collect();
        ensure!(!files.is_empty(), "{} has no test for that runner", root.display());
        Ok(Self { functions, files, runner, arguments: arguments.to_vec(), scratch })
    }

    /// Runs the tests of `file`, with the function `broken` throwing.
    pub fn run(&self, file: &RepoPath, broken: Option<&str>) -> Result<SuiteRun> {
        let mut run = SuiteRun::default();
        // A panic ends a Go test binary, so each test gets a run of its own.
        let apart =
            if self.runner == Runner::Go { &self.files[file][..] } else { &[String::new()] };
        for test in apart {
            let (succeeded, trace) = self.trace(self.command(file, test)?, broken)?;
            let id = |line: &str| self.functions.get(line.parse::<usize>().ok()?).cloned();
            run.entered.extend(trace.lines().filter_map(id));
            let marked =
                |mark| BTreeSet::from_iter(trace.lines().filter_map(|it| it.strip_prefix(mark)));
            match self.runner {
                Runner::Pytest => run.passed.extend(
                    marked("passed ").difference(&marked("failed ")).map(|&it| it.to_owned()),
                ),
                Runner::Go | Runner::Mocha => run.passed.extend(succeeded.then(|| test.clone())),
            }
        }
        Ok(run)
    }

    /// What the runner prints for the first test of `file` that fails, with the function `broken`
    /// throwing. Go runs only `test`.
    pub fn output(&self, file: &RepoPath, test: &str, broken: &str) -> Result<String> {
        let mut command = self.command(file, test)?;
        // The probes move Python's lines, and only this style names the functions too.
        command
            .args(["--tb=short", "--exitfirst"].iter().filter(|_| self.runner == Runner::Pytest));
        self.trace(command, Some(broken))?;
        Ok(String::from_utf8_lossy(&fs::read(self.scratch.path().join(OUTPUT))?).into_owned())
    }

    /// Whether `command` succeeded, and what the probes wrote.
    fn trace(&self, mut command: Command, broken: Option<&str>) -> Result<(bool, String)> {
        let trace = self.scratch.path().join("trace");
        fs::write(&trace, "")?;
        let number = self.functions.iter().position(|id| Some(id.as_str()) == broken);
        command.env(probes::TRACE, &trace);
        command.env(probes::BROKEN, number.map_or("none".to_owned(), |it| it.to_string()));
        let output = fs::File::create(self.scratch.path().join(OUTPUT))?;
        command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output);
        let program = command.get_program().display().to_string();
        let mut child = command.spawn().with_context(|| format!("cannot run {program}"))?;
        let started = Instant::now();
        while child.try_wait()?.is_none() {
            if started.elapsed() > TIME_LIMIT {
                child.kill()?;
            }
            std::thread::sleep(POLL);
        }
        Ok((child.wait()?.success(), fs::read_to_string(trace)?))
    }

    fn command(&self, file: &RepoPath, test: &str) -> Result<Command> {
        let copy = self.scratch.path().join("copy");
        let mut command;
        match self.runner {
            Runner::Go => {
                let package = file.folder().on_disk(&copy);
                command = Command::new(go_test_binary(&package)?);
                command.current_dir(package).arg(format!("-test.run=^{test}$"));
            }
            Runner::Mocha => {
                command = Command::new("node");
                command.current_dir(&copy).arg("--require").arg(copy.join(probes::SCRIPT_FILE));
                command.args(["node_modules/mocha/bin/_mocha", "--bail", "--exit"]);
                command.arg(format!("./{file}"));
            }
            Runner::Pytest => {
                command = Command::new("pytest");
                command
                    .current_dir(&copy)
                    .args(["--tb=no", "-p", "kg_probe"])
                    .arg(format!("./{file}"));
                command.env("PYTHONPATH", std::env::join_paths([copy.join("src"), copy])?);
            }
        }
        command.args(&self.arguments);
        Ok(command)
    }
}

impl Runner {
    fn family(self) -> Family {
        match self {
            Self::Go => named("go").family(),
            Self::Mocha => named("typescript").family(),
            Self::Pytest => named("python").family(),
        }
    }

    /// `None` for a file that holds no test.
    fn tests_in(self, SourceFile { path, role, facts }: &SourceFile) -> Option<Vec<String>> {
        let functions = facts.symbols.iter().filter(|symbol| symbol.kind.is_function());
        let prefix = if self == Self::Go { "Test" } else { "test" };
        let names = functions.map(|symbol| symbol.name.to_string());
        let names: Vec<_> = names.filter(|name| name.starts_with(prefix)).collect();
        let holds_tests = match self {
            Self::Go => !names.is_empty(),
            Self::Pytest => !names.is_empty() && path.stem().contains("test"),
            Self::Mocha => facts.references.iter().any(|it| facts.last_name(it.expr) == Some("it")),
        };
        let is_ours = facts.language.family() == self.family() && !facts.inactive;
        (*role == Role::Test && is_ours && holds_tests).then_some(names)
    }
}

/// The tests of a package share one build.
fn go_test_binary(package: &Path) -> Result<PathBuf> {
    let binary = package.join("kg_probe.test");
    if !binary.exists() {
        let mut go = Command::new("go");
        go.current_dir(package).args(["test", "-vet=off", "-c", "-o"]).arg(&binary);
        let built = go.output().context("cannot run `go`; is it installed?")?;
        let said = String::from_utf8_lossy(&built.stderr);
        ensure!(built.status.success(), "the tests do not build: {}", said.trim());
    }
    Ok(binary)
}
