//! Which lines an edit changed, and where a stretch of lines was before it.

use std::ops::Range;

use git2::{DiffOptions, Error, Patch};
use serde::{Deserialize, Serialize};

/// Counted from 0.
pub(super) type Lines = Range<u32>;

/// The lines `old` became the lines `new`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Hunk {
    pub old: Lines,
    pub new: Lines,
}

/// What an edit did to a stretch of lines.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct RangeEdit {
    /// `None` when the edit wrote all of it.
    pub before: Option<Lines>,
    pub added: u32,
    pub deleted: u32,
}

/// In order, and without context.
pub(super) fn hunks(old: &str, new: &str) -> Result<Vec<Hunk>, Error> {
    if old == new {
        return Ok(Vec::new());
    }
    let mut options = DiffOptions::new();
    options.context_lines(0).interhunk_lines(0).indent_heuristic(true).force_text(true);
    let patch =
        Patch::from_buffers(old.as_bytes(), None, new.as_bytes(), None, Some(&mut options))?;
    // Git gives an empty side the number of the line before it.
    let lines = |start: u32, count: u32| {
        let start = start.saturating_sub(count.min(1));
        start..start + count
    };
    let hunks = (0..patch.num_hunks()).map(|at| {
        let (hunk, _) = patch.hunk(at)?;
        Ok(Hunk {
            old: lines(hunk.old_start(), hunk.old_lines()),
            new: lines(hunk.new_start(), hunk.new_lines()),
        })
    });
    hunks.collect()
}

/// Follows the non-empty range `lines` back through an edit.
///
/// As in `git log -L`, a range that ends inside a hunk grows to cover all that the hunk replaced.
/// Two exceptions keep a symbol from inheriting its neighbour's history: a hunk that keeps its
/// length is mapped line by line, and a range that lies wholly inside any other hunk counts as new.
pub(super) fn step_back(lines: &Lines, hunks: &[Hunk]) -> RangeEdit {
    let first = hunks.partition_point(|hunk| hunk.new.end <= lines.start);
    let end = hunks.partition_point(|hunk| hunk.new.start < lines.end).max(first);
    let within = &hunks[first..end];
    let keeps_length = |hunk: &Hunk| hunk.old.len() == hunk.new.len();
    if let [only] = within
        && overlap(&only.new, lines) == length(lines)
        && only.new != *lines
        && !keeps_length(only)
    {
        return RangeEdit { before: None, added: length(lines), deleted: 0 };
    }
    let after = |hunks: &[Hunk], line: u32| {
        hunks.last().map_or(line, |hunk| line - hunk.new.end + hunk.old.end)
    };
    let start = match within.first().filter(|hunk| hunk.new.start <= lines.start) {
        Some(hunk) if keeps_length(hunk) => hunk.old.start + lines.start - hunk.new.start,
        Some(hunk) => hunk.old.start,
        None => after(&hunks[..first], lines.start),
    };
    let end = match within.last().filter(|hunk| hunk.new.end >= lines.end) {
        Some(hunk) if keeps_length(hunk) => hunk.old.start + lines.end - hunk.new.start,
        Some(hunk) => hunk.old.end,
        None => after(&hunks[..end], lines.end),
    };
    let before = start..end;
    RangeEdit {
        added: within.iter().map(|hunk| overlap(&hunk.new, lines)).sum(),
        deleted: within.iter().map(|hunk| overlap(&hunk.old, &before)).sum(),
        before: Some(before).filter(|before| !before.is_empty()),
    }
}

pub(super) fn length(lines: &Lines) -> u32 {
    lines.end.saturating_sub(lines.start)
}

fn overlap(a: &Lines, b: &Lines) -> u32 {
    length(&(a.start.max(b.start)..a.end.min(b.end)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each character is a line, and brackets in `new` mark the stretch. Gives what it was before,
    /// and how many of its lines were added and deleted.
    fn back(old: &str, new: &str) -> (String, u32, u32) {
        let text = |lines: &str| lines.chars().flat_map(|line| [line, '\n']).collect::<String>();
        let lines = new.find('[').unwrap() as u32..new.find(']').unwrap() as u32 - 1;
        let hunks = hunks(&text(old), &text(&new.replace(['[', ']'], ""))).unwrap();
        let RangeEdit { before, added, deleted } = step_back(&lines, &hunks);
        let before = before.map(|it| old[it.start as usize..it.end as usize].to_owned());
        (before.unwrap_or_default(), added, deleted)
    }

    #[test]
    fn edits_around_a_stretch_only_move_it() {
        for new in ["XYab[cd]ef", "[cd]", "abX[cd]Yef", "aXYZ[cd]Wf", "a[cd]f"] {
            assert_eq!(back("abcdef", new), ("cd".into(), 0, 0), "{new}");
        }
    }

    #[test]
    fn edits_within_a_stretch_are_counted() {
        assert_eq!(back("abcdef", "a[bXYde]f"), ("bcde".into(), 2, 1));
        assert_eq!(back("abcdef", "Xa[be]f"), ("bcde".into(), 0, 2));
        assert_eq!(back("abcdef", "a[bcX]def"), ("bc".into(), 1, 0));
        assert_eq!(back("abcdef", "a[XYcZ]f"), ("bcde".into(), 3, 3));
        assert_eq!(back("abc", "a[XY]c"), ("b".into(), 2, 1));
    }

    #[test]
    fn a_new_stretch_does_not_inherit_a_neighbours_past() {
        assert_eq!(back("ab", "a[XY]b"), (String::new(), 2, 0));
        assert_eq!(back("abc", "aB[XY]c"), (String::new(), 2, 0));
        assert_eq!(back("abcdef", "AB[CD]EF"), ("cd".into(), 2, 2));
    }
}
