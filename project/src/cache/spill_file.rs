//! Holds the bodies of a very large checkout's files, so that only their interfaces take memory.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use kg_model::facts::Spill;

/// The file has no name, so nothing else can change it, and a killed process leaves nothing behind.
pub(crate) struct SpillFile(Mutex<File>);

impl SpillFile {
    /// `None` if there can be no file in `folder`. The bodies then stay in memory.
    pub fn create(folder: &Path) -> Option<Arc<dyn Spill>> {
        Some(Arc::new(Self(tempfile::tempfile_in(folder).ok()?.into())))
    }
}

impl Spill for SpillFile {
    fn write(&self, bytes: &[u8]) -> Option<u64> {
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let start = file.seek(SeekFrom::End(0)).ok()?;
        file.write_all(bytes).ok().map(|()| start)
    }

    fn read(&self, start: u64, length: usize) -> Vec<u8> {
        let mut bytes = vec![0; length];
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let read = file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(&mut bytes));
        read.expect("the cache's disk gives back what was written to it");
        bytes
    }
}

#[cfg(test)]
mod tests {
    use kg_ingest::extract_isolated;
    use kg_languages::named;

    use super::*;

    #[test]
    fn spilled_facts_are_the_same_facts() {
        let folder = tempfile::tempdir().unwrap();
        let file = Arc::new(SpillFile(tempfile::tempfile_in(folder.path()).unwrap().into()));
        let spilled = ["send", "receive"].map(|name| {
            let text = format!("def run(a):\n{}", format!("    a.{name}(1)\n").repeat(300));
            let facts = extract_isolated(named("python"), &text).unwrap();
            let mut spilled = facts.clone();
            spilled.unload_bodies();
            spilled.spill_bodies(&(Arc::clone(&file) as Arc<dyn Spill>));
            (facts, spilled)
        });
        assert!(file.0.lock().unwrap().metadata().unwrap().len() > 0);
        for (facts, spilled) in spilled {
            assert_eq!(postcard::to_stdvec(&spilled), postcard::to_stdvec(&facts));
            assert_eq!(spilled, facts);
        }
    }
}
