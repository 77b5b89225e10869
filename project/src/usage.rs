//! A log of the questions that were answered. It holds no arguments, and never leaves the machine.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::Project;

/// At this size the log is rotated, and only one older file is kept.
const MAX_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UsageRecord {
    /// In seconds since 1970.
    pub time: u64,
    pub tool: String,
    pub micros: u64,
    pub failed: bool,
    pub tokens: u64,
    /// The size of the files that the answer named.
    pub file_bytes: u64,
}

impl Project {
    pub fn record_use(&self, used: &UsageRecord) -> io::Result<()> {
        let [older, newer] = self.usage_files();
        let mut file = File::options().append(true).create(true).open(&newer)?;
        // One write, so that the lines of several processes never mix.
        file.write_all(format!("{}\n", serde_json::to_string(used)?).as_bytes())?;
        if fs::metadata(&newer)?.len() > MAX_BYTES { fs::rename(newer, older) } else { Ok(()) }
    }

    /// Oldest first.
    pub fn uses(&self) -> Vec<UsageRecord> {
        let bytes = self.usage_files().map(|path| fs::read(path).unwrap_or_default()).concat();
        let lines = bytes.split(|&byte| byte == b'\n');
        lines.filter_map(|line| serde_json::from_slice(line).ok()).collect()
    }

    fn usage_files(&self) -> [PathBuf; 2] {
        ["usage-older.jsonl", "usage.jsonl"].map(|name| self.index_folder().join(name))
    }
}
