//! CodeGraph, with all that would reach the network or outlive it turned off.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::sources::copy_folder;

const SETTINGS: [(&str, &str); 5] = [
    ("DO_NOT_TRACK", "1"),
    ("CODEGRAPH_TELEMETRY", "0"),
    ("CODEGRAPH_NO_UPDATE_CHECK", "1"),
    ("CODEGRAPH_NO_DOWNLOAD", "1"),
    ("CODEGRAPH_NO_DAEMON", "1"),
];

pub struct CodeGraph {
    program: PathBuf,
    home: PathBuf,
    /// A copy of its own, since it keeps its index in the checkout.
    pub root: PathBuf,
}

impl CodeGraph {
    pub fn beside(program: &Path, sources: &Path, scratch: &Path) -> Result<Self> {
        let (home, root) = (scratch.join("rival-home"), scratch.join("rival"));
        fs::create_dir(&home)?;
        copy_folder(sources, &root)?;
        Ok(Self { program: std::path::absolute(program)?, home, root })
    }

    pub fn cold_index(&self) -> Result<Command> {
        let index = self.root.join(".codegraph");
        if index.exists() {
            fs::remove_dir_all(index)?;
        }
        Ok(self.command(&["init", "--yes", "."]))
    }

    pub fn sync(&self) -> Command {
        self.command(&["sync", "."])
    }

    pub fn callers(&self, name: &str) -> Command {
        self.command(&["callers", name, "--json", "--limit", "1000"])
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        command.args(arguments).current_dir(&self.root).env("HOME", &self.home).envs(SETTINGS);
        command
    }
}
