//! A file to import. Importers read it twice, so one that comes through a pipe is copied to a file.

use std::fmt::Display;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use kg_reply::{Error, ErrorKind};
use tempfile::NamedTempFile;

const STANDARD_INPUT: &str = "-";

pub(crate) struct Input<'p> {
    pub name: String,
    given: &'p Path,
    copy: Option<NamedTempFile>,
}

impl<'p> Input<'p> {
    /// `refuse` describes a file that cannot be read.
    pub fn all(
        files: &'p [PathBuf],
        refuse: impl Fn(&Self, io::Error) -> Error,
    ) -> Result<Vec<Self>, Error> {
        let open = |given: &'p PathBuf| {
            let is_piped = given == Path::new(STANDARD_INPUT);
            let name = if is_piped { "standard input".into() } else { given.display().to_string() };
            let input = Self { name, given, copy: None };
            let copy = match is_piped {
                true => copy_of(&mut io::stdin().lock()).map(Some),
                false if given.is_file() => Ok(None),
                false => File::open(given).and_then(|mut pipe| copy_of(&mut pipe)).map(Some),
            };
            Ok(Self { copy: copy.map_err(|cause| refuse(&input, cause))?, ..input })
        };
        files.iter().map(open).collect()
    }

    pub fn path(&self) -> &Path {
        self.copy.as_ref().map_or(self.given, NamedTempFile::path)
    }

    pub fn refuse(&self, problem: &dyn Display, advice: &str) -> Error {
        Error::new(ErrorKind::BadRequest, format!("{} {problem}", self.name)).with_advice(advice)
    }
}

fn copy_of(from: &mut impl io::Read) -> io::Result<NamedTempFile> {
    let mut copy = NamedTempFile::new()?;
    io::copy(from, &mut copy).map(|_| copy)
}
