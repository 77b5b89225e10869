//! The summaries that the user had a model write for a checkout.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use kg_graph::Snapshot;
use kg_search::semantic::{Summaries, Summariser};

use crate::{Error, Project};

/// Holds the path of the store that this checkout is searched with.
const CHOICE_FILE: &str = "summaries";

/// The loaded summaries, cached with a snapshot. They are loaded again if the store's path or
/// length changes.
#[derive(Default)]
struct Opened(Mutex<Option<(PathBuf, u64, Arc<Summaries>)>>);

impl Project {
    pub fn summary_store(&self, summariser: &Summariser) -> PathBuf {
        summariser.store(self.folders.cache())
    }

    /// Makes every later search use the summaries in `store`.
    pub fn choose_summaries(&self, store: Option<&Path>) -> Result<(), Error> {
        let path = self.index_folder().join(CHOICE_FILE);
        let chosen = store.map(Path::to_string_lossy).unwrap_or_default();
        fs::write(&path, chosen.as_bytes()).map_err(Error::cache(&path))
    }

    /// Never contacts the endpoint.
    pub fn summaries(&self, snapshot: &Snapshot) -> Result<Option<Arc<Summaries>>, Error> {
        let chosen = fs::read_to_string(self.index_folder().join(CHOICE_FILE));
        let store = PathBuf::from(chosen.unwrap_or_default());
        let Ok(bytes) = fs::metadata(&store).map(|it| it.len()) else { return Ok(None) };
        let opened = snapshot.derived(|| Ok::<_, Error>(Opened::default()))?;
        let mut opened = opened.0.lock().unwrap_or_else(PoisonError::into_inner);
        if opened.as_ref().is_none_or(|(path, length, _)| (path, *length) != (&store, bytes)) {
            let summaries = Summaries::open(&store, &*self.symbol_index(snapshot)?);
            *opened = Some((store, bytes, Arc::new(summaries.map_err(crate::search::unusable)?)));
        }
        Ok(opened.as_ref().map(|(.., summaries)| Arc::clone(summaries)))
    }
}
