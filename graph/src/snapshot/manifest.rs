//! What a snapshot held when it was published, so that damage is found before the engine meets it.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::{GRAPH_FILE, SEARCH_FILE, SIDECAR_FILE};
use crate::{Counts, Error, schema};

/// Raise this when the same tables come to mean something else. New columns need no raise.
const FORMAT_VERSION: u32 = 2;
const MANIFEST_FILE: &str = "manifest.json";
/// More than any file system's clock tick, so that a write right after publishing shows.
const BACKDATE: Duration = Duration::from_secs(4);
const READ_BUFFER_BYTES: usize = 1 << 18;

#[derive(Serialize, Deserialize)]
pub(super) struct Manifest {
    format: String,
    pub counts: Counts,
    pub graph: Fingerprint,
    search: Fingerprint,
    sidecar_hash: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Fingerprint {
    pub bytes: u64,
    modified: SystemTime,
    hash: u64,
}

impl Manifest {
    /// Completes a folder that holds a closed graph, and forces all of it to disk.
    pub fn write(snapshot: &Path, counts: Counts, sidecar: &[u8]) -> Result<Self, Error> {
        let [graph, search] = [GRAPH_FILE, SEARCH_FILE]
            .map(|name| snapshot.join(name))
            .map(|path| seal(&path).map_err(Error::io(&path)));
        let (graph, search, sidecar_hash) = (graph?, search?, xxh3_64(sidecar));
        let manifest = Self { format: format(), counts, graph, search, sidecar_hash };
        let json = serde_json::to_vec(&manifest).map_err(|e| Error::Load(e.to_string()))?;
        write_durably(&snapshot.join(SIDECAR_FILE), sidecar)?;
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

    /// Costs three `stat` calls, unless a file was touched or copied since it was published.
    pub fn check(&self, snapshot: &Path) -> Result<(), Error> {
        let path = snapshot.join(GRAPH_FILE);
        self.graph.check(&path)?;
        self.search.check(&snapshot.join(SEARCH_FILE))?;
        if crate::engine::log_of(&path).exists() {
            return Err(damaged(&path, "something opened it for writing"));
        }
        Ok(())
    }

    pub fn check_graph_hash(&self, snapshot: &Path, hash: u64) -> Result<(), Error> {
        let changed = || damaged(&snapshot.join(GRAPH_FILE), "its content changed");
        (hash == self.graph.hash).then_some(()).ok_or_else(changed)
    }

    pub fn read_search(&self, snapshot: &Path) -> Result<Vec<u8>, Error> {
        let path = snapshot.join(SEARCH_FILE);
        let bytes = fs::read(&path).map_err(unreadable(&path))?;
        if xxh3_64(&bytes) != self.search.hash {
            // Damage that left the file's time alone would otherwise pass every later check.
            let _ = fs::remove_file(&path);
            return Err(damaged(&path, "its content changed"));
        }
        Ok(bytes)
    }

    pub fn read_sidecar(&self, snapshot: &Path) -> Result<Vec<u8>, Error> {
        let path = snapshot.join(SIDECAR_FILE);
        let sidecar = fs::read(&path).map_err(unreadable(&path))?;
        if xxh3_64(&sidecar) != self.sidecar_hash {
            return Err(damaged(&path, "its content changed"));
        }
        Ok(sidecar)
    }
}

impl Fingerprint {
    fn check(&self, path: &Path) -> Result<(), Error> {
        let metadata = fs::metadata(path).map_err(unreadable(path))?;
        if metadata.len() != self.bytes {
            return Err(damaged(path, "its size changed"));
        }
        let touched = metadata.modified().ok() != Some(self.modified);
        if touched && hash_file(path).map_err(unreadable(path))? != self.hash {
            return Err(damaged(path, "its content changed"));
        }
        Ok(())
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

fn seal(path: &Path) -> io::Result<Fingerprint> {
    let file = File::options().write(true).open(path)?;
    file.set_modified(SystemTime::now() - BACKDATE)?;
    file.sync_all()?;
    let metadata = file.metadata()?;
    Ok(Fingerprint {
        bytes: metadata.len(),
        modified: metadata.modified()?,
        hash: hash_file(path)?,
    })
}

pub(super) fn hash_file(path: &Path) -> io::Result<u64> {
    let (mut file, mut hasher) = (File::open(path)?, Xxh3::new());
    let mut buffer = vec![0; READ_BUFFER_BYTES];
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hasher.digest()),
            read => hasher.update(&buffer[..read]),
        }
    }
}
