//! What a suite did, kept so that a new selection can be scored without running it again.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use kg_model::{Checkout, RepoPath};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::suite::Suite;
use crate::sources::Cache;

/// The names of tests, by their file.
pub type Tests = BTreeMap<RepoPath, BTreeSet<String>>;

#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    /// The tests that pass with nothing broken. Only they count.
    pub passing: Tests,
    /// By function id, the test files that run it. No other can fail when it throws.
    pub entering: BTreeMap<String, BTreeSet<RepoPath>>,
    /// By function id, the tests that failed when it threw.
    pub failing: BTreeMap<String, Tests>,
    #[serde(skip)]
    file: PathBuf,
}

impl Record {
    /// The record of these very sources, run in this `manner`. It may be empty or unfinished.
    pub fn open(cache: &Cache, checkout: &Checkout, manner: &str) -> Result<Self> {
        let mut digest = Sha256::new_with_prefix(manner);
        for file in &checkout.files {
            digest.update(format!("{}{:?}", file.path, file.facts.line_hashes));
        }
        let folder = cache.folder.join("breakage");
        fs::create_dir_all(&folder)?;
        let file = folder.join(format!("{:x}.json", digest.finalize()));
        let kept = fs::read(&file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Ok(Self { file, ..kept.unwrap_or_default() })
    }

    /// Runs each file that has not yet run with nothing broken.
    pub fn run_intact(&mut self, suite: &Suite) -> Result<()> {
        for file in suite.files.keys() {
            if self.passing.contains_key(file) {
                continue;
            }
            let outcome = suite.run(file, None)?;
            for id in outcome.entered {
                self.entering.entry(id).or_default().insert(file.clone());
            }
            self.passing.insert(file.clone(), outcome.passed);
            // A runner that is not set up fails everything, and that is not worth keeping.
            if count(&self.passing) > 0 {
                self.save()?;
            }
        }
        Ok(())
    }

    pub fn run_broken(&mut self, suite: &Suite, id: &str) -> Result<()> {
        if self.failing.contains_key(id) {
            return Ok(());
        }
        let mut failing = Tests::new();
        for file in self.entering.get(id).into_iter().flatten() {
            let failed = &self.passing[file] - &suite.run(file, Some(id))?.passed;
            failing.extend((!failed.is_empty()).then(|| (file.clone(), failed)));
        }
        crate::note(&format!("{id}: {} tests fail", count(&failing)));
        self.failing.insert(id.to_owned(), failing);
        self.save()
    }

    fn save(&self) -> Result<()> {
        let temp = self.file.with_extension(std::process::id().to_string());
        fs::write(&temp, serde_json::to_vec(self)?)?;
        Ok(fs::rename(temp, &self.file)?)
    }
}

pub fn count(tests: &Tests) -> u64 {
    tests.values().map(|names| names.len() as u64).sum()
}
