//! What a checkout brings to the ranking of its files: its history, and the weights learnt from that.

use std::fs;
use std::sync::{Arc, Mutex, PoisonError};

use kg_ingest::history::Repository;
use kg_search::files::{Precedents, Signals};

use crate::cache::temp_file;
use crate::{Error, HistoryError, Project};

const WEIGHTS_FILE: &str = "weights.json";

/// Kept for a server's next question.
#[derive(Debug, Default)]
pub(crate) struct LastPrecedents(Mutex<Option<Arc<Precedents>>>);

impl Project {
    /// The recent commits up to the current `HEAD`.
    pub fn precedents(&self) -> Result<Arc<Precedents>, HistoryError> {
        let repository = Repository::open(self.root())?;
        let mut last = self.precedents.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(last) = last.as_ref().filter(|it| it.is_of(&repository)) {
            return Ok(Arc::clone(last));
        }
        let read = Precedents::of(repository)?;
        let read = read.map_err(|error| Error::from(crate::search::unusable(error)))?;
        Ok(Arc::clone(last.insert(read.into())))
    }

    /// `None` unless `kg tune` has kept some, for the signals that this version has.
    pub fn tuned_weights(&self) -> Option<Signals> {
        serde_json::from_slice(&fs::read(self.index_folder().join(WEIGHTS_FILE)).ok()?).ok()
    }

    /// Makes every later task use `weights`, or else the defaults.
    pub fn choose_weights(&self, weights: Option<&Signals>) -> Result<(), Error> {
        self.folders.create(self.root())?;
        temp_file::replace_json(&self.index_folder().join(WEIGHTS_FILE), weights)
    }
}
