//! Where the cache lies, and how it is laid out.

use std::path::{Path, PathBuf};
use std::{env, fs};

use etcetera::BaseStrategy;
use xxhash_rust::xxh3::xxh3_64;

use crate::Error;

/// Names the checkout that an index belongs to.
const ROOT_FILE: &str = "root";
/// Backup tools skip a folder with this tag, and so does kg's own walk.
const TAG: (&str, &str) = ("CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n");
const MAX_LABEL_CHARS: usize = 32;

#[derive(Debug)]
pub(crate) struct Folders {
    cache: PathBuf,
    index: PathBuf,
}

impl Folders {
    pub fn locate(root: &Path, kg_home: Option<&Path>) -> Result<Self, Error> {
        let from_env = || env::var_os("KG_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        let cache = match kg_home.map(Path::to_owned).or_else(from_env) {
            Some(home) => std::path::absolute(&home).map_err(Error::cache(&home))?.join("cache"),
            None => {
                let platform = etcetera::base_strategy::choose_native_strategy();
                platform.map_err(|_| Error::NoCacheFolder)?.cache_dir().join("kg")
            }
        };
        let name = root.file_name().unwrap_or_default().to_string_lossy();
        let plain = name.chars().filter(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
        let label: String = plain.take(MAX_LABEL_CHARS).collect();
        let hash = xxh3_64(root.as_os_str().as_encoded_bytes());
        Ok(Self { index: cache.join("indexes").join(format!("{label}-{hash:016x}")), cache })
    }

    pub fn index(&self) -> &Path {
        &self.index
    }

    pub fn snapshots(&self) -> PathBuf {
        self.index.join("snapshots")
    }

    pub fn facts(&self) -> PathBuf {
        self.cache.join("facts")
    }

    pub fn create(&self, root: &Path) -> Result<(), Error> {
        let mut builder = fs::DirBuilder::new();
        // The index holds names and comments from code that others may not be allowed to read.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        for folder in [&self.facts(), &self.index] {
            builder.recursive(true).create(folder).map_err(Error::cache(folder))?;
        }
        let notes = [
            (self.cache.join(TAG.0), TAG.1.as_bytes()),
            (self.index.join(ROOT_FILE), root.as_os_str().as_encoded_bytes()),
        ];
        for (path, content) in notes {
            if !fs::read(&path).is_ok_and(|present| present == content) {
                fs::write(&path, content).map_err(Error::cache(&path))?;
            }
        }
        Ok(())
    }

    pub fn is_created(&self) -> bool {
        self.index.join(ROOT_FILE).exists()
    }
}
