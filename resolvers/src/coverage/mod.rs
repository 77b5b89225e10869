//! Coverage reports as evidence: which tests ran which functions.
//!
//! A report is streamed twice by one of the `formats`. The first pass gives an `overview` of each
//! file, from which `placement` finds the files in the checkout and `fit` checks their text. The
//! second pass gives each line that ran to its function in `attribution`, under the test that
//! `test_names` finds. The `records` are stored with the other evidence, and `observed` reads them
//! for today's text.

mod attribution;
mod fit;
mod formats;
mod importer;
mod observed;
mod overview;
mod own_lines;
mod placement;
mod records;
mod source;
mod stored;
mod test_names;

use std::io;

use schemars::JsonSchema;
use serde::Serialize;

pub use self::formats::Format;
pub use self::importer::{Importer, Recorded, Runs};
pub(crate) use self::stored::StoredCoverage;

const MAX_EXAMPLES: usize = 5;

/// Why a report gave nothing. [`Error::advice`] names the next step.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot be read: {0}")]
    Unreadable(#[from] io::Error),
    #[error("is not a coverage report that kg can read")]
    UnknownFormat,
    #[error("is JaCoCo's binary data, which names no lines")]
    JacocoData,
    #[error("is truncated or damaged ({0})")]
    Corrupt(String),
    #[error("holds no lines")]
    Empty,
    #[error("matches no file under this root")]
    NoFile { example: String },
    #[error("fits several folders equally well: {}", .0.join(", "))]
    SeveralFolders(Vec<String>),
    #[error("is for other sources ({example})")]
    OtherSources { example: String },
}

/// What one report held, and how much of it kg could use.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct ReportSummary {
    pub format: Format,
    /// The files of the checkout that it measured.
    pub files: usize,
    /// Its paths that are no source file here.
    pub unknown_files: Examples,
    /// The files that were left out because their text differs, each as `path: cause`.
    pub changed_files: Examples,
    /// The tests of the checkout that it named.
    pub tests: usize,
    /// Its test names that are no test here, or that fit several.
    pub unknown_tests: Examples,
}

/// A count, with the first few of what was counted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Examples {
    pub count: usize,
    pub examples: Vec<String>,
}

impl Error {
    pub fn advice(&self) -> String {
        match self {
            Self::Unreadable(_) => {
                "name the file that the coverage tool wrote, such as .coverage or lcov.info".into()
            }
            Self::UnknownFormat => "kg reads coverage.py's data file and JSON, LCOV, Go profiles, \
                                    and JaCoCo's and Cobertura's XML"
                .into(),
            Self::JacocoData => {
                "make an XML report of it, with `mvn jacoco:report` or `jacococli report --xml`"
                    .into()
            }
            Self::Corrupt(_) => "write the report again, or download the file again".into(),
            Self::Empty => "the tool measured no source; check its output and run it again".into(),
            Self::NoFile { example } => format!(
                "its paths look like `{example}`; try --prefix, or run from the repository's top folder"
            ),
            Self::SeveralFolders(_) => "name the folder that was measured with --prefix".into(),
            Self::OtherSources { .. } => {
                "run the tests again, or name the commit that they ran at with --rev".into()
            }
        }
    }
}

impl<T: Into<String>> FromIterator<T> for Examples {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut items = items.into_iter();
        let examples: Vec<_> = items.by_ref().take(MAX_EXAMPLES).map(Into::into).collect();
        Self { count: examples.len() + items.count(), examples }
    }
}
