//! The rows of `Commit`, `TOUCHED` and `CO_CHANGES`.

use std::path::Path;

use kg_model::history::{History, Touch};
use kg_model::node_key;
use parquet::errors::Result;

use super::part::Cell::{Float, Integer, Text};
use super::part::{Sink, TablePart};
use super::staging::{Staged, TableWriter};
use crate::schema::{CO_CHANGES, COMMIT, FILE, SYMBOL, TOUCHED};

const MICROSECONDS: i64 = 1_000_000;

/// Writes one file per table and pair of ends, and lists them with the nodes first.
pub(super) fn stage(folder: &Path, history: &History) -> Result<Vec<Staged>> {
    let create = |table, ends| TableWriter::create(folder, "", TablePart { table, ends });
    let keys: Vec<_> = history.commits.iter().map(|commit| node_key(&commit.sha)).collect();
    let mut commits = create(&COMMIT, None)?;
    for (commit, &key) in history.commits.iter().zip(&keys) {
        commits.row([
            Integer(key),
            Text(&commit.sha),
            Integer(commit.time * MICROSECONDS),
            Text(&commit.author),
            Text(&commit.email),
            Text(&commit.subject),
        ])?;
    }
    let mut staged = vec![commits.finish()?];
    for (to, touches) in [(FILE, &history.file_touches), (SYMBOL, &history.symbol_touches)] {
        let mut out = create(&TOUCHED, Some((COMMIT.name, to.name)))?;
        for &Touch { commit, key, added, deleted } in touches {
            out.row([keys[commit], key, added.into(), deleted.into()].map(Integer))?;
        }
        staged.push(out.finish()?);
    }
    let mut out = create(&CO_CHANGES, Some((FILE.name, FILE.name)))?;
    for pair in &history.co_changes {
        let commits = Integer(pair.commits.into());
        out.row([Integer(pair.from), Integer(pair.to), commits, Float(pair.share)])?;
    }
    staged.push(out.finish()?);
    Ok(staged)
}
