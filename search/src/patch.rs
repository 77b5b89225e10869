//! Turns two versions of a file into a unified diff that `git apply` accepts, and that shows no
//! secret.

use std::fmt::Write;
use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

const CONTEXT_LINES: usize = 2;

/// Gives the byte ranges of the secrets in a text.
pub type FindSecrets = fn(&str) -> Vec<Range<usize>>;

/// Returns the hunks, or `None` if they would have to show a line that holds a secret.
///
/// Context stops short of such a line. But git accepts a hunk with no context after it only at the
/// end of a file, so the line after a change is always needed.
pub fn hunks(old: &str, new: &str, find_secrets: FindSecrets) -> Option<Vec<String>> {
    let [old, new] = [old, new].map(|text| Lines::new(text, find_secrets));
    let mut groups: Vec<Vec<(Range<usize>, Range<usize>)>> = Vec::new();
    for step in capture_diff_slices(Algorithm::Myers, &old.lines, &new.lines) {
        let (tag, removed, added) = step.as_tag_tuple();
        if tag == DiffTag::Equal {
            continue;
        }
        if old.has_secret(removed.start..removed.end + 1) || new.has_secret(added.clone()) {
            return None;
        }
        let is_near = |(last, _): &(Range<usize>, _)| {
            removed.start - last.end <= 2 * CONTEXT_LINES
                && !old.has_secret(last.end..removed.start)
        };
        match groups.last_mut().filter(|group| group.last().is_some_and(is_near)) {
            Some(group) => group.push((removed, added)),
            None => groups.push(vec![(removed, added)]),
        }
    }
    Some(groups.iter().map(|changes| hunk(&old, &new, changes)).collect())
}

/// The lines that name a file.
///
/// In a sub-folder, `git apply` reads the path of a header in git's own style from the top of the
/// repository, and that of a plain header from the sub-folder.
pub fn header(path: &str, in_git_style: bool) -> String {
    let [old, new] = ["a", "b"].map(|side| quoted(&format!("{side}/{path}")));
    let first = if in_git_style { format!("diff --git {old} {new}\n") } else { String::new() };
    format!("{first}--- {old}\n+++ {new}\n")
}

/// The lines that name a file which moves. Only git's own style can say that.
pub fn header_of_move(from: &str, to: &str) -> String {
    let (old, new) = (quoted(&format!("a/{from}")), quoted(&format!("b/{to}")));
    let (from, to) = (quoted(from), quoted(to));
    format!("diff --git {old} {new}\nrename from {from}\nrename to {to}\n--- {old}\n+++ {new}\n")
}

struct Lines<'a> {
    /// The lines as git counts them, where only `\n` ends a line.
    lines: Vec<&'a str>,
    is_secret: Vec<bool>,
}

impl<'a> Lines<'a> {
    fn new(text: &'a str, find_secrets: FindSecrets) -> Self {
        let lines: Vec<_> = text.split_inclusive('\n').collect();
        let ends: Vec<_> = text.match_indices('\n').map(|(at, _)| at).collect();
        let line_of = |at: usize| ends.partition_point(|&end| end < at);
        let mut is_secret = vec![false; lines.len()];
        for secret in find_secrets(text).into_iter().filter(|it| !it.is_empty()) {
            is_secret[line_of(secret.start)..=line_of(secret.end - 1)].fill(true);
        }
        Self { lines, is_secret }
    }

    fn has_secret(&self, mut lines: Range<usize>) -> bool {
        lines.any(|at| self.is_secret.get(at) == Some(&true))
    }

    fn write(&self, lines: Range<usize>, sign: char, hunk: &mut String) {
        for line in &self.lines[lines] {
            let end = if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
            let _ = write!(hunk, "{sign}{line}{end}");
        }
    }
}

/// Each change is the lines that it removes and those that it adds.
fn hunk(old: &Lines, new: &Lines, changes: &[(Range<usize>, Range<usize>)]) -> String {
    let (first, last) = (&changes[0], &changes[changes.len() - 1]);
    let is_plain = |at: &usize| !old.is_secret[*at];
    let before = (0..first.0.start).rev().take(CONTEXT_LINES).take_while(is_plain).count();
    let after = (last.0.end..old.lines.len()).take(CONTEXT_LINES).take_while(is_plain).count();
    let span = |start: usize, end: usize| match end + after - (start - before) {
        0 => format!("{start},0"),
        1 => format!("{}", start - before + 1),
        lines => format!("{},{lines}", start - before + 1),
    };
    let mut hunk = format!(
        "@@ -{} +{} @@\n",
        span(first.0.start, last.0.end),
        span(first.1.start, last.1.end)
    );
    let mut done = first.0.start - before;
    for (removed, added) in changes {
        old.write(done..removed.start, ' ', &mut hunk);
        old.write(removed.clone(), '-', &mut hunk);
        new.write(added.clone(), '+', &mut hunk);
        done = removed.end;
    }
    old.write(done..done + after, ' ', &mut hunk);
    hunk
}

/// Quotes an unusual path with C escapes, as git does.
fn quoted(path: &str) -> String {
    let is_plain = |it: char| it.is_alphanumeric() || it.is_ascii_graphic() && !"\"\\".contains(it);
    if path.chars().all(is_plain) {
        return path.to_owned();
    }
    let escaped = path.bytes().map(|byte| match byte {
        b'"' | b'\\' => format!("\\{}", byte as char),
        b' '..=b'~' => (byte as char).to_string(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
