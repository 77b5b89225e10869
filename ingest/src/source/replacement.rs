//! Gives a file another text, saved as the old one was.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use kg_model::RepoPath;
use tempfile::TempPath;

use super::{check_real_path, decode, read_bytes};

/// A new version that lies ready beside its file. Dropping it leaves the file as it is.
pub struct Replacement {
    draft: TempPath,
    file: PathBuf,
}

impl Replacement {
    /// Fails, with the reason, unless the file's text is still `old`.
    pub fn prepare(
        root: &Path,
        path: &RepoPath,
        old: &str,
        new: &str,
    ) -> Result<Self, Box<dyn std::error::Error>> {
        check_real_path(root, path)?;
        let file = path.on_disk(root);
        let bytes = read_bytes(&file)?;
        if decode::decode_lines(&bytes).is_none_or(|(text, _)| text != old) {
            return Err("it has just been edited".into());
        }
        let saved = encode_like(new, old, &bytes)
            .ok_or("its line ends are mixed, or it is not valid text")?;
        let permissions = fs::metadata(&file)?.permissions();
        if permissions.readonly() {
            return Err("it is read-only".into());
        }
        let mut draft =
            tempfile::Builder::new().prefix(".kg-").tempfile_in(file.parent().unwrap_or(root))?;
        draft.write_all(&saved)?;
        draft.as_file().set_permissions(permissions)?;
        draft.as_file().sync_all()?;
        Ok(Self { draft: draft.into_temp_path(), file })
    }

    /// A reader sees the old file or the new one, never a part.
    pub fn commit(self) -> std::io::Result<()> {
        Ok(self.draft.persist(self.file)?)
    }
}

/// `new`, saved in the way that gives `bytes` for `old`. `None` if there is no such way, as with
/// mixed line ends or invalid bytes.
fn encode_like(new: &str, old: &str, bytes: &[u8]) -> Option<Vec<u8>> {
    type Encode = fn(&str) -> Option<Vec<u8>>;
    let encodings: [Encode; 3] = [
        |text| Some(text.into()),
        |text| Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        |text| Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect()),
    ];
    for encode in encodings {
        for (mark, end) in
            ["", "\u{feff}"].into_iter().flat_map(|it| ["\n", "\r\n", "\r"].map(|end| (it, end)))
        {
            let save = |text: &str| encode(&[mark, &text.replace('\n', end)].concat());
            if save(old).is_some_and(|saved| saved == bytes) {
                return save(new);
            }
        }
    }
    None
}
