//! The model that the user chose for a checkout.

use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use kg_search::semantic::{self, Choice, RetryPolicy, SemanticModel};

use crate::Error;
use crate::cache::{Folders, temp_file};

const CHOICE_FILE: &str = "embedding.json";

#[derive(Debug)]
pub struct Embedding {
    index_folder: PathBuf,
    cache: PathBuf,
    /// Keeps the model and its vectors in memory for a server's next question.
    last: Mutex<Option<Arc<SemanticModel>>>,
}

impl Embedding {
    pub(crate) fn new(folders: &Folders) -> Self {
        Self {
            index_folder: folders.index().into(),
            cache: folders.cache().into(),
            last: Mutex::default(),
        }
    }

    pub fn choice(&self) -> Option<Choice> {
        serde_json::from_slice(&fs::read(self.index_folder.join(CHOICE_FILE)).ok()?).ok()
    }

    /// The chosen model, loaded. Never downloads.
    pub fn current(&self) -> Result<Option<Arc<SemanticModel>>, semantic::Error> {
        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        let choice = self.choice();
        if last.as_ref().map(|meaning| meaning.choice()) != choice.as_ref() {
            *last = choice
                .map(|choice| {
                    SemanticModel::open(choice, &self.cache, RetryPolicy::Brief).map(Arc::new)
                })
                .transpose()?;
        }
        Ok(last.clone())
    }

    /// Loads any model, chosen or not, and downloads it first if necessary.
    pub fn fetch(&self, choice: Choice) -> Result<SemanticModel, semantic::Error> {
        choice.download(&self.cache)?;
        SemanticModel::open(choice, &self.cache, RetryPolicy::Long)
    }

    /// Makes every later search use `choice`. Vectors are kept, whichever model gave them.
    pub fn choose(&self, choice: Option<&Choice>) -> Result<(), Error> {
        temp_file::replace_json(&self.index_folder.join(CHOICE_FILE), choice)
    }
}
