//! What a snapshot held when it was published, so that damage is found before the engine meets it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::fingerprint::Fingerprint;
use super::{GRAPH_FILE, META_FILE, search};
use crate::{Counts, Error, schema};

/// Raise this when the same tables come to mean something else. New columns need no raise.
const FORMAT_VERSION: u32 = 3;
const MANIFEST_FILE: &str = "manifest.json";

#[derive(Serialize, Deserialize)]
pub(super) struct Manifest {
    format: String,
    pub counts: Counts,
    pub graph: Fingerprint,
    pub search: search::Pieces,
    #[serde(rename = "sidecar_hash")]
    meta_hash: u64,
}

impl Manifest {
    /// Completes a folder that holds a closed graph, and forces all of it to disk.
    pub fn write(
        snapshot: &Path,
        counts: Counts,
        search: search::Pieces,
        meta: &[u8],
    ) -> Result<Self, Error> {
        let graph = snapshot.join(GRAPH_FILE);
        let graph = Fingerprint::seal(&graph).map_err(Error::io(&graph))?;
        let meta_hash = xxh3_64(meta);
        let manifest = Self { format: format(), counts, graph, search, meta_hash };
        let json = serde_json::to_vec(&manifest).map_err(|e| Error::Load(e.to_string()))?;
        write_durably(&snapshot.join(META_FILE), meta)?;
        write_durably(&snapshot.join(MANIFEST_FILE), &json)?;
        Ok(manifest)
    }

    /// `None` for a snapshot in another format.
    pub fn read(snapshot: &Path) -> Result<Option<Self>, Error> {
        let path = snapshot.join(MANIFEST_FILE);
        let bytes = fs::read(&path).map_err(unreadable(&path))?;
        let garbled = |error: serde_json::Error| damaged(&path, &error.to_string());
        let json: serde_json::Value = serde_json::from_slice(&bytes).map_err(garbled)?;
        if json["format"] != format() {
            return Ok(None);
        }
        serde_json::from_value(json).map(Some).map_err(garbled)
    }

    /// Costs a `stat` call for each file, unless one was touched or copied since it was published.
    pub fn check(&self, snapshot: &Path) -> Result<(), Error> {
        let path = snapshot.join(GRAPH_FILE);
        self.graph.check(&path)?;
        self.search.check(snapshot)?;
        if crate::engine::log_of(&path).exists() {
            return Err(damaged(&path, "something opened it for writing"));
        }
        Ok(())
    }

    pub fn check_graph_hash(&self, snapshot: &Path, hash: u64) -> Result<(), Error> {
        let changed = || damaged(&snapshot.join(GRAPH_FILE), "its content changed");
        (hash == self.graph.hash).then_some(()).ok_or_else(changed)
    }

    pub fn read_meta(&self, snapshot: &Path) -> Result<Vec<u8>, Error> {
        let path = snapshot.join(META_FILE);
        let meta = fs::read(&path).map_err(unreadable(&path))?;
        if xxh3_64(&meta) != self.meta_hash {
            return Err(damaged(&path, "its content changed"));
        }
        Ok(meta)
    }
}

pub(super) fn write_durably(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let written = File::create(path).and_then(|mut file| {
        file.write_all(bytes)?;
        file.sync_all()
    });
    written.map_err(Error::io(path))
}

/// A missing part is damage. Any other failure, such as a lack of descriptors, is not.
pub(super) fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |error| match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => damaged(path, "it is missing"),
        _ => Error::io(path)(error),
    }
}

pub(super) fn damaged(path: &Path, reason: &str) -> Error {
    Error::Damaged { path: path.to_owned(), reason: reason.to_owned() }
}

fn format() -> String {
    let ddl: String = schema::TABLES.iter().map(schema::Table::ddl).collect();
    format!("{FORMAT_VERSION}.{}.{:x}", kuzu::get_storage_version(), xxh3_64(ddl.as_bytes()))
}
