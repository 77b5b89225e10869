//! What the hooks remember of one of an agent's sessions, in a file beside the index.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use crate::cache::{checksummed, create_private};
use crate::{Error, Project, version};

const FOLDER: &str = "sessions";
const UNUSED_AFTER: Duration = Duration::from_secs(24 * 3600);

/// It is locked while it is open, so that the hooks of parallel edits take turns.
pub struct SessionFile(File);

impl Project {
    /// Waits for any other hook of that session.
    pub fn session_file(&self, id: &str) -> Result<SessionFile, Error> {
        self.folders.create(self.root())?;
        let folder = self.index_folder().join(FOLDER);
        let path = folder.join(format!("{:016x}", xxh3_64(id.as_bytes())));
        let open = || {
            create_private(&folder)?;
            if !path.exists() {
                remove_unused(&folder);
            }
            let file =
                File::options().read(true).write(true).create(true).truncate(false).open(&path)?;
            file.lock().map(|()| SessionFile(file))
        };
        open().map_err(Error::cache(&path))
    }
}

impl SessionFile {
    /// `None` for a new session, and for a file that is damaged or that another build wrote.
    pub fn read<T: DeserializeOwned>(&mut self) -> Option<T> {
        let mut bytes = Vec::new();
        self.0.rewind().and_then(|()| self.0.read_to_end(&mut bytes)).ok()?;
        checksummed::decode(&bytes, version::of_index())
    }

    pub fn write(&mut self, value: &impl Serialize) -> io::Result<()> {
        let bytes = checksummed::encode(value, version::of_index());
        self.0.rewind()?;
        self.0.write_all(&bytes)?;
        self.0.set_len(bytes.len() as u64)
    }
}

fn remove_unused(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if age().is_some_and(|age| age > UNUSED_AFTER) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
