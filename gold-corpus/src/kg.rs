//! The `kg` binary under test.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use tempfile::TempDir;

/// Its indexes lie in a folder of their own, and go with it.
pub struct Kg {
    binary: PathBuf,
    home: TempDir,
}

impl Kg {
    pub fn new(binary: &Path) -> Result<Self> {
        Ok(Self { binary: binary.to_owned(), home: TempDir::new()? })
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    pub fn command(&self, root: &Path) -> Command {
        let mut command = Command::new(&self.binary);
        command.env("KG_HOME", self.home()).arg("--root").arg(root);
        command
    }

    /// The JSON envelope.
    pub fn ask<T: DeserializeOwned>(&self, root: &Path, arguments: &[&str]) -> Result<T> {
        let output = self.command(root).arg("--format=json").args(arguments).output();
        let output = output.with_context(|| format!("cannot run {}", self.binary.display()))?;
        ensure!(output.status.success(), "kg failed: {}", String::from_utf8_lossy(&output.stderr));
        Ok(serde_json::from_slice(&output.stdout)?)
    }
}
