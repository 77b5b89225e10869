//! A scratch folder to ingest.

use std::fs;
use std::path::PathBuf;

use kg_model::Checkout;
use tempfile::TempDir;

pub struct Tree(TempDir);

impl Tree {
    /// In `files`, each line `=== path` starts a file. `../name` lies outside the root.
    pub fn new(files: &str) -> Self {
        let tree = Self(TempDir::new().unwrap());
        fs::create_dir(tree.path("")).unwrap();
        for file in format!("\n{files}").split("\n=== ").skip(1) {
            let (path, text) = file.split_once('\n').unwrap_or((file, ""));
            tree.write(path, text);
        }
        tree
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join("root").join(relative)
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    /// Adds an empty file for each word of `paths`.
    pub fn with(self, paths: &str) -> Self {
        for path in paths.split_whitespace() {
            self.write(path, "");
        }
        self
    }

    pub fn ingest(&self) -> Checkout {
        self.ingest_from("")
    }

    pub fn ingest_from(&self, folder: &str) -> Checkout {
        kg_ingest::ingest(&self.path(folder)).unwrap()
    }
}

pub fn paths(checkout: &Checkout) -> Vec<&str> {
    checkout.files.iter().map(|file| file.path.as_str()).collect()
}

pub fn skipped(checkout: &Checkout) -> Vec<String> {
    checkout.skipped.iter().map(|file| format!("{} {}", file.path, file.reason)).collect()
}
