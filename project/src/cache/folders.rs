//! Where a checkout's cache and evidence lie, and how they are laid out.

use std::path::{Path, PathBuf};
use std::{fs, io};

use kg_store::Store;
use xxhash_rust::xxh3::xxh3_64;

use super::removal::remove_unused_builds;
use crate::deadline::Deadline;
use crate::home::{Home, ROOT_FILE};
use crate::lock::WriterLock;
use crate::{Error, version};

/// An index's folder has one below this for each build of kg, so that two builds do not replace each
/// other's work.
pub(crate) const BUILDS: &str = "builds";
/// The subfolders of a build's folder. The history has snapshots of its own.
pub(crate) const SNAPSHOTS: &str = "snapshots";
pub(crate) const HISTORY: &str = "history";
const STORE: &str = "store";

/// Backup tools skip a folder with this tag, and so does kg's own walk.
const TAG: (&str, &str) = ("CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n");
const MAX_LABEL_CHARS: usize = 32;
const MAX_ATTEMPTS: usize = 20;

#[derive(Debug)]
pub(crate) struct Folders {
    home: Home,
    index: PathBuf,
    evidence: PathBuf,
}

impl Folders {
    pub fn locate(root: &Path, kg_home: Option<&Path>) -> Result<Self, Error> {
        let home = Home::locate(kg_home)?;
        let name = Self::name_for(root);
        Ok(Self { index: home.indexes().join(&name), evidence: home.evidence().join(name), home })
    }

    /// The name of the folders of the checkout at `root`.
    pub fn name_for(root: &Path) -> String {
        let name = root.file_name().unwrap_or_default().to_string_lossy();
        let plain = name.chars().filter(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
        let label: String = plain.take(MAX_LABEL_CHARS).collect();
        format!("{label}-{:016x}", xxh3_64(root.as_os_str().as_encoded_bytes()))
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    /// What all checkouts share.
    pub fn cache(&self) -> &Path {
        &self.home.cache
    }

    pub fn index(&self) -> &Path {
        &self.index
    }

    pub fn evidence(&self) -> &Path {
        &self.evidence
    }

    pub fn snapshots(&self) -> PathBuf {
        self.build().join(SNAPSHOTS)
    }

    pub fn history(&self) -> PathBuf {
        self.build().join(HISTORY)
    }

    /// Holds this checkout's caches.
    pub fn store(&self) -> Store {
        Store::in_folder(self.build().join(STORE))
    }

    /// The caller must hold the writer's lock.
    pub fn remove_unused_builds(&self) {
        remove_unused_builds(&self.index, &self.build());
    }

    pub fn facts(&self) -> PathBuf {
        self.home.facts()
    }

    pub fn create(&self, root: &Path) -> Result<(), Error> {
        retry_if_removed(|| {
            create_private(&self.facts()).map_err(Error::cache(&self.facts()))?;
            let tag = self.cache().join(TAG.0);
            write_note(&tag, TAG.1.as_bytes()).map_err(Error::cache(&tag))?;
            let created = Self::create_for(root, &self.index);
            created.and_then(|()| create_private(&self.build())).map_err(Error::cache(&self.index))
        })
    }

    /// Creates the folders, and takes the lock of the index's writer.
    pub fn lock_index(
        &self,
        root: &Path,
        deadline: Deadline,
        on_wait: impl Fn(),
    ) -> Result<WriterLock, Error> {
        retry_if_removed(|| {
            self.create(root)?;
            let lock = WriterLock::take_by(&self.index, deadline, &on_wait)?;
            // `kg clean` may have removed the `root` file between those two steps.
            self.create(root).map(|()| lock)
        })
    }

    /// Creates `folder`, with a `root` file that names the checkout it belongs to.
    pub fn create_for(root: &Path, folder: &Path) -> io::Result<()> {
        create_private(folder)?;
        write_note(&folder.join(ROOT_FILE), root.as_os_str().as_encoded_bytes())
    }

    pub fn is_created(&self) -> bool {
        self.index.join(ROOT_FILE).exists()
    }

    fn build(&self) -> PathBuf {
        self.index.join(BUILDS).join(format!("{:016x}", version::of_index()))
    }
}

/// Tries again when `kg clean` removes a folder in the middle of `attempt`.
fn retry_if_removed<T>(attempt: impl Fn() -> Result<T, Error>) -> Result<T, Error> {
    use io::ErrorKind::{AlreadyExists, NotFound};
    for _ in 1..MAX_ATTEMPTS {
        match attempt() {
            Err(Error::Cache { cause, .. }) if matches!(cause.kind(), NotFound | AlreadyExists) => {
            }
            outcome => return outcome,
        }
    }
    attempt()
}

/// Creates a folder that only the user can read, since the index holds names and comments from code
/// that may be private.
pub(crate) fn create_private(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

fn write_note(path: &Path, content: &[u8]) -> io::Result<()> {
    if fs::read(path).is_ok_and(|present| present == content) {
        Ok(())
    } else {
        fs::write(path, content)
    }
}
