//! A repository and a cache of its own for the real binary. Archives are planted in the cache.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use sha2::{Digest, Sha256};
use tempfile::TempDir;

pub struct Fixture(TempDir);

pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Fixture {
    pub fn new() -> Self {
        let fixture = Self(tempfile::tempdir().unwrap());
        let markers =
            "<!-- scores: written by `gold-corpus score --update` -->\n<!-- end of scores -->";
        fixture.write("gold-corpus/scores.md", &format!("Before.\n{markers}\nAfter.\n"));
        fixture.write("resolvers/src/syntax/confidence.tsv", "");
        fs::create_dir(fixture.path("gold-corpus/suites")).unwrap();
        // A test must never reach a registry.
        fixture.script("bin/npm", "echo 'the registry is down' >&2; exit 1");
        fixture
    }

    /// Adds a project, and returns the path of its archive. In `answers`, a space is a tab.
    pub fn project(
        &self,
        name: &str,
        split: &str,
        files: &[(&str, &str)],
        answers: &str,
    ) -> String {
        let folder = format!("packed/{name}");
        for (path, text) in files {
            self.write(&format!("{folder}/package/{path}"), text);
        }
        let mut tar = Command::new("tar");
        let archive = tar
            .args(["-czf", "-", "package"])
            .current_dir(self.path(&folder))
            .output()
            .unwrap()
            .stdout;
        let sha256 = format!("{:x}", Sha256::digest(&archive));
        let cached = format!("cache/archives/{sha256}");
        fs::create_dir_all(self.path("cache/archives")).unwrap();
        fs::write(self.path(&cached), archive).unwrap();
        let recipe = format!(
            "language = 'python'\nsplit = '{split}'\nexclude = []\n[[package]]\nregistry = 'npm'\n\
             name = '{name}'\nversion = '1.0.0'\nsha256 = '{sha256}'\nfrom = 'package'\ninto = ''\n"
        );
        self.write(&format!("gold-corpus/projects/{name}/project.toml"), &recipe);
        self.write(
            &format!("gold-corpus/projects/{name}/answers.tsv"),
            &answers.replace(' ', "\t"),
        );
        cached
    }

    pub fn run(&self, arguments: &str) -> Run {
        let output = Command::new(env!("CARGO_BIN_EXE_gold-corpus"))
            .arg("--repository")
            .arg(self.0.path())
            .args(arguments.split(' '))
            .env("KG_GOLD_CACHE", self.path("cache"))
            .env(
                "PATH",
                format!("{}:{}", self.path("bin").display(), std::env::var("PATH").unwrap()),
            )
            .output()
            .unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Run { status: output.status.code().unwrap(), out, err }
    }

    pub fn ok(&self, arguments: &str) -> String {
        let run = self.run(arguments);
        assert_eq!(run.status, 0, "{}", run.err);
        run.out
    }

    pub fn fails(&self, arguments: &str, status: i32, message: &str) {
        let run = self.run(arguments);
        assert!(run.err.contains(message), "{}", run.err);
        assert_eq!(run.status, status);
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    pub fn write(&self, file: &str, text: &str) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), text).unwrap();
    }

    pub fn edit(&self, file: &str, old: &str, new: &str) {
        let text = self.read(file);
        assert!(text.contains(old), "{text}");
        self.write(file, &text.replace(old, new));
    }

    pub fn script(&self, file: &str, body: &str) {
        // Written by a child: a file that this process had open may be busy in another test's fork.
        self.write(&format!("{file}.txt"), &format!("#!/bin/sh\n{body}\n"));
        assert!(
            Command::new("cp")
                .arg(self.path(&format!("{file}.txt")))
                .arg(self.path(file))
                .status()
                .unwrap()
                .success()
        );
        fs::set_permissions(self.path(file), fs::Permissions::from_mode(0o755)).unwrap();
    }
}
