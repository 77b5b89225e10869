//! Deletes the findings in a copy, and listens for what the compiler misses.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fmt, fs};

use anyhow::Result;

use super::Finding;
use crate::corpus::ProjectLanguage;
use crate::prepared::Prepared;
use crate::sources::copy_folder;

/// An error that the intact project does not have.
pub struct Complaint(String);

impl Complaint {
    /// Errs against kg: a complaint about a namesake counts too.
    pub fn names(&self, finding: &Finding) -> bool {
        let own_name = finding.name.rsplit('.').next().unwrap_or_default();
        let message = self.0.split_once(' ').map_or("", |(_, message)| message);
        super::planting::words(message).any(|word| word == own_name.trim_start_matches('#'))
    }
}

impl fmt::Display for Complaint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

pub fn complaints(
    prepared: &Prepared<'_>,
    language: ProjectLanguage,
    findings: &[Finding],
) -> Result<Vec<Complaint>> {
    // Beside the prepared copy, so that it finds the same dependencies.
    let copy = tempfile::Builder::new().prefix("pruned").tempdir_in(prepared.folder())?;
    copy_folder(&prepared.root(), copy.path())?;
    let before = prepared.errors(language, copy.path())?;
    let before: BTreeSet<_> = before.lines().collect();
    for own in findings.chunk_by(|a, b| a.file == b.file) {
        delete(copy.path(), own, language)?;
    }
    let after = prepared.errors(language, copy.path())?;
    Ok(after.lines().filter(|it| !before.contains(it)).map(|it| Complaint(it.into())).collect())
}

/// Lines are emptied, so that the other errors keep their positions. `findings` share a file.
fn delete(root: &Path, findings: &[Finding], language: ProjectLanguage) -> Result<()> {
    let file = &findings[0].file;
    let text = kg_ingest::read_text(root, file)?;
    let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
    for finding in findings {
        let (first, end) = (finding.start_line as usize - 1, finding.end_line as usize);
        let indent = lines[first].chars().take_while(|it| it.is_whitespace()).collect::<String>();
        let is_live = lines[first..end].iter().any(|line| !line.is_empty());
        lines[first..end].fill(String::new());
        let above = lines[..first].iter_mut().rev();
        above.take_while(|line| line.trim_start().starts_with("///")).for_each(String::clear);
        if language == ProjectLanguage::Python && is_live {
            lines[first] = format!("{indent}pass");
        }
    }
    Ok(fs::write(file.on_disk(root), lines.join("\n") + "\n")?)
}
