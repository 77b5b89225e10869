//! Patches that name lines by number, so that they hold none of Kuzu's text. Cargo checks the
//! source against a checksum, and every number counts in the unpatched file.
//!
//! ```text
//! Why the patch is needed.
//!
//! @@ src/a.cpp replace 10-12
//! the new lines
//! @@ src/a.cpp after 30
//! more new lines
//! ```

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// The edits to each file of Kuzu's source.
pub type Edits = BTreeMap<PathBuf, Vec<Edit>>;

pub struct Edit {
    /// The lines that give way, counted from 0.
    lines: Range<usize>,
    text: String,
}

pub fn read_all(folder: &Path) -> io::Result<Edits> {
    let mut paths =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "patch"));
    paths.sort();
    let mut edits = Edits::new();
    for path in paths {
        parse(&fs::read_to_string(&path)?, &mut edits)
            .map_err(|why| io::Error::other(format!("{}: {why}", path.display())))?;
    }
    Ok(edits)
}

pub fn apply(original: &str, edits: &[Edit]) -> Result<String, String> {
    let lines: Vec<&str> = original.split_inclusive('\n').collect();
    let mut edits: Vec<&Edit> = edits.iter().collect();
    edits.sort_by_key(|edit| (edit.lines.start, edit.lines.end));
    let mut patched = String::new();
    let mut next = 0;
    for Edit { lines: gone, text } in edits {
        if gone.end > lines.len() {
            return Err(format!("there is no line {}", gone.end));
        }
        if gone.start < next {
            return Err(format!("two patches change line {next}"));
        }
        patched.extend(lines[next..gone.start].iter().copied());
        patched.push_str(text);
        next = gone.end;
    }
    patched.extend(lines[next..].iter().copied());
    Ok(patched)
}

fn parse(patch: &str, edits: &mut Edits) -> Result<(), String> {
    let mut lines = patch.lines().skip_while(|line| !is_header(line)).peekable();
    while let Some(header) = lines.next() {
        let (file, gone) = parse_header(header).ok_or(format!("cannot read `{header}`"))?;
        let mut text = String::new();
        while let Some(line) = lines.next_if(|line| !is_header(line)) {
            text.extend([line, "\n"]);
        }
        let edit = Edit { lines: gone, text };
        edits.entry(file.into()).or_default().push(edit);
    }
    Ok(())
}

fn is_header(line: &str) -> bool {
    line.starts_with("@@")
}

fn parse_header(header: &str) -> Option<(&str, Range<usize>)> {
    match header.split_whitespace().collect::<Vec<_>>()[..] {
        ["@@", file, "after", line] => line.parse().ok().map(|line| (file, line..line)),
        ["@@", file, "replace", lines] => {
            let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
            let (first, last) = (first.parse::<usize>().ok()?, last.parse().ok()?);
            (first <= last).then_some((file, first.checked_sub(1)?..last))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patched(patches: &[&str]) -> Result<String, String> {
        let mut edits = Edits::new();
        for patch in patches {
            parse(patch, &mut edits)?;
        }
        apply("a\nb\nc\nd\n", &edits[Path::new("f")])
    }

    #[test]
    fn every_patch_counts_lines_in_the_original() {
        let patches = ["why\n@@ f replace 3-4\nC\n", "@@ f after 1\nx\ny\n@@ f replace 2\n"];
        assert_eq!(patched(&patches), Ok("a\nx\ny\nC\n".into()));
    }

    #[test]
    fn a_patch_that_cannot_apply_is_an_error() {
        let overlap = patched(&["@@ f replace 1-2\n", "@@ f replace 2-3\n"]);
        assert_eq!(overlap, Err("two patches change line 2".into()));
        assert_eq!(patched(&["@@ f after 5\n"]), Err("there is no line 5".into()));
        assert_eq!(patched(&["@@ f replace 0\n"]), Err("cannot read `@@ f replace 0`".into()));
    }
}
