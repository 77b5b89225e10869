//! The `kg` binary under test.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use crate::server::Server;

/// Its indexes lie in a folder of their own, and go with it.
pub struct Kg {
    binary: PathBuf,
    home: PathBuf,
    _scratch: Option<TempDir>,
}

impl Kg {
    pub fn new(binary: &Path) -> Result<Self> {
        let scratch = TempDir::new()?;
        Ok(Self {
            binary: binary.to_owned(),
            home: scratch.path().to_owned(),
            _scratch: Some(scratch),
        })
    }

    /// With a home that stays, for what takes long to make.
    pub fn at_home(binary: &Path, home: PathBuf) -> Self {
        Self { binary: binary.to_owned(), home, _scratch: None }
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    pub fn serve(&self, root: &Path) -> Result<Server> {
        let started = Server::start(self.command(root).args(["mcp", "--wait", "3600"]));
        started.context("cannot start kg; name it with --kg")
    }

    pub fn command(&self, root: &Path) -> Command {
        let mut command = Command::new(&self.binary);
        command.env("KG_HOME", self.home()).arg("--root").arg(root);
        command
    }

    /// The JSON envelope.
    pub fn ask<T: DeserializeOwned>(&self, root: &Path, arguments: &[&str]) -> Result<T> {
        self.ask_with_input(root, arguments, &[])
    }

    pub fn ask_with_input<T: DeserializeOwned>(
        &self,
        root: &Path,
        arguments: &[&str],
        input: &[u8],
    ) -> Result<T> {
        let mut file = tempfile::tempfile()?;
        file.write_all(input)?;
        file.rewind()?;
        let output = self.command(root).arg("--format=json").args(arguments).stdin(file).output();
        let output = output.with_context(|| format!("cannot run {}", self.binary.display()))?;
        ensure!(output.status.success(), "kg failed: {}", String::from_utf8_lossy(&output.stderr));
        Ok(serde_json::from_slice(&output.stdout)?)
    }
}
