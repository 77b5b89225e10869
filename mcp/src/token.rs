//! The secret that a client of the HTTP server must show.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use axum::http::{HeaderMap, header};
use kg_reply::{Error, ErrorKind};
use subtle::ConstantTimeEq;

const MIN_CHARACTERS: usize = 16;
const RANDOM_BYTES: usize = 32;

/// It has no `Debug` or `Display`, so that it cannot end up in a log.
pub struct Token(String);

impl Token {
    /// Checks a token that the user chose.
    pub fn given(text: &str) -> Result<Self, Error> {
        Self::checked(text).map_err(|fault| {
            Error::new(ErrorKind::BadRequest, fault).with_advice(
                "set KG_HTTP_TOKEN to what `openssl rand -hex 32` prints, or unset it and kg makes a token",
            )
        })
    }

    /// Reads the token in `file`, and creates one if it is missing. Keeping it in a file lets
    /// clients work across a restart.
    pub fn stored(file: &Path) -> Result<Self, Error> {
        let failed = |cause: String| {
            let message = format!("cannot use the token file {}: {cause}", file.display());
            Error::new(ErrorKind::Failed, message).with_advice(
                "delete it if it exists, and kg makes a new one; or set KG_HTTP_TOKEN to a secret of your own",
            )
        };
        let text = create_missing(file).and_then(|()| read_private(file));
        Self::checked(&text.map_err(|cause| failed(cause.to_string()))?).map_err(failed)
    }

    pub(crate) fn is_in(&self, headers: &HeaderMap) -> bool {
        let given = headers.get(header::AUTHORIZATION);
        given.and_then(|it| it.to_str().ok()?.split_once(' ')).is_some_and(|(scheme, given)| {
            scheme.eq_ignore_ascii_case("bearer")
                && given.trim().as_bytes().ct_eq(self.0.as_bytes()).into()
        })
    }

    fn checked(text: &str) -> Result<Self, String> {
        let text = text.trim_start_matches('\u{feff}').trim();
        if text.len() < MIN_CHARACTERS {
            return Err(format!("the token is shorter than {MIN_CHARACTERS} characters"));
        }
        if !text.bytes().all(|byte| byte.is_ascii_graphic() || byte == b' ') {
            return Err("the token has characters that an HTTP header cannot carry".into());
        }
        Ok(Self(text.to_owned()))
    }
}

/// A temporary file is private from its start, and gets its name only once it is whole.
fn create_missing(file: &Path) -> io::Result<()> {
    let Some(folder) = file.parent().filter(|_| !file.exists()) else { return Ok(()) };
    let mut random = [0; RANDOM_BYTES];
    getrandom::fill(&mut random).map_err(|cause| io::Error::other(cause.to_string()))?;
    fs::create_dir_all(folder)?;
    let mut temp = tempfile::NamedTempFile::new_in(folder)?;
    random.iter().try_for_each(|byte| write!(temp, "{byte:02x}"))?;
    temp.as_file().sync_all()?;
    match temp.persist_noclobber(file) {
        // Another server was faster.
        Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        outcome => outcome.map(drop).map_err(|failure| failure.error),
    }
}

fn read_private(file: &Path) -> io::Result<String> {
    let (mut opened, mut text) = (File::open(file)?, String::new());
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let metadata = opened.metadata()?;
        if metadata.mode() & 0o077 != 0 || metadata.uid() != rustix::process::geteuid().as_raw() {
            return Err(io::Error::other("other users have access to it"));
        }
    }
    opened.read_to_string(&mut text)?;
    Ok(text)
}
