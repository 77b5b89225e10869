//! A project's sources with a made-up git history, the same on every machine.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::json;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::server::Server;
use crate::sources::{copy_folder, files_below};

const COMMITS: u32 = 60;
const AUTHORS: u32 = 5;
/// Later commits change only these many, so that some change together.
const BUSY_FILES: usize = 14;

/// All that generated queries read. A confidence changes with each measurement, so they read none.
const CONTENTS: [&str; 3] = [
    "MATCH (s:Symbol) RETURN s.id, s.line, s.end_line, s.complexity, s.doc, s.signature, \
     s.decorators, s.exported, s.is_test",
    "MATCH (n) RETURN id(n), n.role, n.lines",
    "MATCH (a)-[e:CONTAINS|IMPORTS|CALLS|REFERENCES|EXTENDS|IMPLEMENTS|OVERRIDES|UNRESOLVED|\
     TOUCHED|CO_CHANGES]->(b) RETURN id(a), type(e), id(b), e.line, e.col, e.rule, e.added, e.share",
];

pub struct Checkout(TempDir);

impl Checkout {
    pub fn of(sources: &Path) -> Result<Self> {
        let checkout = Self(TempDir::new()?);
        let root = checkout.root();
        copy_folder(sources, root)?;
        let mut files = files_below(root)?;
        files.retain(|file| !file.to_string_lossy().starts_with('.'));
        files.sort();
        let mut random = fastrand::Rng::with_seed(0);
        random.shuffle(&mut files);
        checkout.git(0, &["init", "--quiet"])?;
        let mut additions = files.chunks(files.len().div_ceil(COMMITS as usize / 2));
        for number in 0..COMMITS {
            for file in additions.next().unwrap_or_default() {
                checkout.git(number, &["add", "--", &file.to_string_lossy()])?;
            }
            for _ in 0..random.usize(1..5) {
                let file = root.join(&files[random.usize(..BUSY_FILES.min(files.len()))]);
                let text = fs::read(&file)?;
                let mut lines = Vec::from_iter(text.split_inclusive(|&byte| byte == b'\n'));
                lines.insert(random.usize(..=lines.len()), b"\n");
                fs::write(&file, lines.concat())?;
            }
            let subject = format!("{} {number}", ["Fix", "Add", "Tidy"][random.usize(..3)]);
            checkout
                .git(number, &["commit", "--quiet", "--all", "--allow-empty", "-m", &subject])?;
        }
        Ok(checkout)
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    fn git(&self, commit: u32, arguments: &[&str]) -> Result<()> {
        let author = format!("author-{}", commit * commit % AUTHORS);
        // Never a whole minute, which Neo4j prints without its seconds.
        let time = format!("{} +0000", 1_700_000_001 + commit * 400_020);
        let mut git = Command::new("git");
        git.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["GIT_AUTHOR", "GIT_COMMITTER"] {
            git.env(format!("{role}_NAME"), &author).env(format!("{role}_DATE"), &time);
            git.env(format!("{role}_EMAIL"), format!("{author}@example.com"));
        }
        let status = git.current_dir(self.root()).args(arguments).status()?;
        ensure!(status.success(), "`git {}` failed", arguments[0]);
        Ok(())
    }
}

pub fn fingerprint(server: &mut Server) -> Result<String> {
    let mut rows = Vec::new();
    for query in CONTENTS {
        let reply = server.json("cypher", json!({"query": query, "budget": 0}))?;
        rows.extend(reply["results"].as_array().into_iter().flatten().map(|row| row.to_string()));
    }
    rows.sort();
    Ok(Sha256::digest(rows.concat())[..8].iter().map(|byte| format!("{byte:02x}")).collect())
}
