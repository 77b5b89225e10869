//! Writes a file whole or not at all, and tells the user what was written.

use std::fs::File;
use std::ops::Range;
use std::path::Path;

use kg_project::writer;
use kg_reply::{Answer, Error, ErrorKind, Outcome, Typed, record};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Debug, Default)]
pub struct Written {
    files: Vec<WrittenFile>,
    pub(crate) warnings: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct WrittenFile {
    path: String,
    bytes: u64,
    /// Only a table has any.
    rows: Option<usize>,
}

pub(crate) type Failure = Box<dyn std::error::Error>;

impl Written {
    /// `fill` says how many rows it wrote.
    pub(crate) fn write(
        &mut self,
        path: &Path,
        fill: impl FnOnce(&File) -> Result<Option<usize>, Failure>,
    ) -> Result<(), Error> {
        let written = writer::overwrite(path, |file| -> Result<_, Failure> {
            let rows = fill(file)?;
            Ok(WrittenFile {
                path: path.display().to_string(),
                bytes: file.metadata()?.len(),
                rows,
            })
        });
        self.files.push(written.map_err(|cause| {
            match cause.downcast::<Error>() {
                Ok(own) => *own,
                Err(cause) => Error::new(
                    ErrorKind::Failed,
                    format!("cannot write {}: {cause}", path.display()),
                )
                .with_advice("name another place with --out"),
            }
        })?);
        Ok(())
    }
}

impl Answer for Written {
    fn entries(&self) -> usize {
        self.files.len()
    }

    fn outcome(&self) -> Outcome {
        Outcome::done().noting(self.warnings.clone())
    }

    fn text(&self, page: Range<usize>) -> String {
        let line = |WrittenFile { path, bytes, rows }: &WrittenFile| match rows {
            Some(rows) => format!("wrote {path} (rows: {rows})\n"),
            None => format!("wrote {path} ({} kB)\n", bytes.div_ceil(1000)),
        };
        self.files[page].iter().map(line).collect()
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        record! { results: &self.files[page] }
    }
}
