//! `check --update-baseline`.

use std::io::Write;
use std::path::Path;

use kg_project::writer;
use kg_reply::{Error, ErrorKind};

pub fn save_baseline(path: &Path, text: &str) -> Result<(), Error> {
    let written = writer::overwrite::<_, Box<dyn std::error::Error>>(path, |mut file| {
        Ok(file.write_all(text.as_bytes())?)
    });
    written.map_err(|cause| {
        Error::new(ErrorKind::Failed, format!("cannot write {}: {cause}", path.display()))
            .with_advice("name a file that kg may write with --baseline")
    })
}
