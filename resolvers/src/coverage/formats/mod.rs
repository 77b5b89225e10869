//! Streams a report of any format as the same few items.

mod go_profile;
mod lcov;
mod python_data;
mod python_json;
mod xml;

use std::fmt;
use std::io::{self, BufRead, Read};
use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;
use tempfile::NamedTempFile;

use super::Error;
use crate::unzip;

/// The format shows within this many bytes.
const HEAD_BYTES: u64 = 8 << 10;
/// No source file is this long, so a higher line number means damage.
const MAX_LINE_NUMBER: u32 = 10_000_000;
/// No path or name is this long, so a longer line in a report means damage.
const MAX_LINE_BYTES: u64 = 1 << 20;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    CoveragePy,
    CoveragePyJson,
    Lcov,
    GoProfile,
    Jacoco,
    Cobertura,
}

/// One piece of a report. Lines and functions belong to the last file and the last test.
#[derive(Clone, Copy)]
pub(super) enum Item<'a> {
    /// A folder that the paths may be relative to.
    Root(&'a str),
    /// A name of the whole report, which may be that of a test.
    Title(&'a str),
    File(&'a str),
    /// An empty name stands for no test.
    Test(&'a str),
    /// An executable line.
    Line {
        line: u32,
        has_run: bool,
    },
    /// A line that the interpreter passed. It need not be the first of its statement.
    Traced(u32),
    /// Statements between two places, each a line and a column in bytes.
    Block {
        start: (u32, u32),
        end: (u32, u32),
        has_run: bool,
    },
    /// `has_run` is `None` where the tool does not count calls.
    Function {
        name: &'a str,
        line: u32,
        has_run: Option<bool>,
    },
}

pub(super) type Take<'t> = &'t mut dyn FnMut(Item);

/// A report's file, which can be read more than once.
pub(super) struct Report<'p> {
    pub path: &'p Path,
    pub format: Format,
    /// SQLite cannot read a gzipped file.
    unpacked: Option<NamedTempFile>,
}

impl Format {
    /// Whether a file that is cut at the end of a record still looks whole.
    pub fn can_hide_a_cut(self) -> bool {
        matches!(self, Self::Lcov | Self::GoProfile)
    }

    fn of(head: &[u8]) -> Result<Self, Error> {
        if head.starts_with(python_data::MAGIC) {
            return Ok(Self::CoveragePy);
        }
        if head.starts_with(b"\x01\xc0\xc0") {
            return Err(Error::JacocoData);
        }
        let text = String::from_utf8_lossy(head.strip_prefix(BYTE_ORDER_MARK).unwrap_or(head));
        let text = text.trim_start();
        let is_lcov = || {
            let first = text.lines().find(|line| !line.is_empty() && !line.starts_with('#'));
            first.is_some_and(|line| line.starts_with("TN:") || line.starts_with("SF:"))
        };
        match text.chars().next() {
            None => Err(Error::Empty),
            Some('{') if text.contains("\"meta\"") || text.contains("\"executed_lines\"") => {
                Ok(Self::CoveragePyJson)
            }
            Some('<') => xml::format_of(text),
            _ if text.starts_with(go_profile::HEADER) => Ok(Self::GoProfile),
            _ if is_lcov() => Ok(Self::Lcov),
            _ => Err(Error::UnknownFormat),
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::CoveragePy => "coverage.py",
            Self::CoveragePyJson => "coverage.py JSON",
            Self::Lcov => "LCOV",
            Self::GoProfile => "Go profile",
            Self::Jacoco => "JaCoCo",
            Self::Cobertura => "Cobertura",
        })
    }
}

impl<'p> Report<'p> {
    pub fn open(path: &'p Path) -> Result<Self, Error> {
        let mut head = Vec::new();
        unzip::open(path)?.take(HEAD_BYTES).read_to_end(&mut head).map_err(damage)?;
        let mut report = Self { path, format: Format::of(&head)?, unpacked: None };
        if report.format == Format::CoveragePy {
            if unzip::is_gzipped(path)? {
                let copy = report.unpacked.insert(NamedTempFile::new()?);
                io::copy(&mut unzip::open(path)?, copy).map_err(damage)?;
            }
            python_data::check(report.database())?;
        }
        Ok(report)
    }

    pub fn read(&self, take: Take) -> Result<(), Error> {
        let text = || {
            let mut input = unzip::open(self.path)?;
            if input.fill_buf().map_err(damage)?.starts_with(BYTE_ORDER_MARK) {
                input.consume(BYTE_ORDER_MARK.len());
            }
            Ok::<_, Error>(input)
        };
        match self.format {
            Format::CoveragePy => python_data::read(self.database(), take),
            Format::CoveragePyJson => python_json::read(text()?, take),
            Format::Lcov => lcov::read(text()?, take),
            Format::GoProfile => go_profile::read(text()?, take),
            Format::Jacoco | Format::Cobertura => xml::read(text()?, self.format, take),
        }
    }

    fn database(&self) -> &Path {
        self.unpacked.as_ref().map_or(self.path, NamedTempFile::path)
    }
}

/// Gives each line that is not blank to `take`, which says what is wrong with it.
fn for_each_line(
    mut input: impl BufRead,
    mut take: impl FnMut(&str) -> Result<(), &'static str>,
) -> Result<(), Error> {
    let mut bytes = Vec::new();
    for number in 1_u64.. {
        bytes.clear();
        let length = (&mut input).take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes);
        let outcome = match length.map_err(damage)? as u64 {
            0 => break,
            MAX_LINE_BYTES => Err("an overlong line"),
            _ if bytes.trim_ascii().is_empty() => Ok(()),
            _ => take(&String::from_utf8_lossy(bytes.trim_ascii())),
        };
        outcome.map_err(|cause| Error::Corrupt(format!("{cause} on line {number}")))?;
    }
    Ok(())
}

fn line_number(text: &str) -> Option<u32> {
    text.parse().ok().filter(|&line| line <= MAX_LINE_NUMBER)
}

/// Reads a count of runs. Some tools write one that overflowed as negative, or in the form `1e+21`.
fn is_nonzero(count: &str) -> Option<bool> {
    match count {
        "0" => Some(false),
        "1" => Some(true),
        _ => count.parse::<f64>().ok().map(|count| count != 0.0),
    }
}

/// An error that is not the system's comes from unpacking.
fn damage(error: io::Error) -> Error {
    match error.raw_os_error() {
        Some(_) => Error::Unreadable(error),
        None => Error::Corrupt(error.to_string()),
    }
}
