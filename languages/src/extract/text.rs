//! Positions, signatures and doc comments, from source text.

use kg_model::Position;

use super::tree::Node;

const MAX_SIGNATURE_BYTES: usize = 300;
const MAX_DOC_BYTES: usize = 2000;
/// Characters are counted from marks this far apart, so a long line does not cost its square.
const MARK_SPACING: usize = 256;

pub(crate) struct Lines<'s> {
    source: &'s str,
    starts: Vec<u32>,
    /// The characters before each mark. Empty for ASCII, where bytes are characters.
    marks: Vec<u32>,
    /// For code that was decoded from the file, the offset of each stretch in the code and in the file.
    stretches: Vec<(u32, u32)>,
}

impl<'s> Lines<'s> {
    pub fn new(source: &'s str) -> Self {
        let breaks = source.match_indices('\n').map(|(offset, _)| offset as u32 + 1);
        let mut marks = Vec::new();
        if !source.is_ascii() {
            marks.push(0);
            let mut total = 0;
            for chunk in source.as_bytes().chunks(MARK_SPACING) {
                total += count_characters(chunk);
                marks.push(total);
            }
        }
        let starts = std::iter::once(0).chain(breaks).collect();
        Self { source, starts, marks, stretches: Vec::new() }
    }

    /// Takes offsets in code that was decoded from `source`, and gives their places in `source`.
    pub fn of_decoded(source: &'s str, stretches: Vec<(u32, u32)>) -> Self {
        Self { stretches, ..Self::new(source) }
    }

    pub fn count(&self) -> u32 {
        let ends_with_break = self.source.is_empty() || self.source.ends_with('\n');
        self.starts.len() as u32 - u32::from(ends_with_break)
    }

    pub fn line(&self, offset: u32) -> u32 {
        let offset = self.in_file(offset);
        self.starts.partition_point(|&start| start <= offset) as u32
    }

    /// The line of a node's last character.
    pub fn last_line(&self, node: Node<'_>) -> u32 {
        self.line(node.start() + node.text().trim_end().len().saturating_sub(1) as u32)
    }

    pub fn position(&self, offset: u32) -> Position {
        let (line, offset) = (self.line(offset), self.in_file(offset));
        let start = self.starts[line as usize - 1];
        Position { line, col: self.characters_before(offset) - self.characters_before(start) + 1 }
    }

    /// The comment that stands directly above `node`, without its markers.
    pub fn doc_above(&self, node: Node<'_>) -> String {
        let mut comments = Vec::new();
        let mut line = self.line(node.start());
        for earlier in node.preceding() {
            let first_line = self.line(earlier.start());
            let indent = self.starts[first_line as usize - 1] as usize..earlier.start() as usize;
            let stands_alone =
                || self.source.get(indent).is_some_and(|s| s.trim_start().is_empty());
            // A documentation block may stand apart, unless it is the file's own header.
            let may_stand_apart =
                comments.is_empty() && earlier.text().starts_with("/**") && first_line > 1;
            let is_apart = self.last_line(earlier) + 1 + u32::from(may_stand_apart) < line;
            if !earlier.is_comment() || is_apart || !stands_alone() {
                break;
            }
            line = first_line;
            if !earlier.text().starts_with("//go:") && !earlier.text().starts_with("//!") {
                comments.push(earlier.text());
            }
        }
        doc(comments.iter().rev().flat_map(|comment| comment_lines(comment)))
    }

    fn in_file(&self, offset: u32) -> u32 {
        let begun = self.stretches.partition_point(|it| it.0 <= offset);
        let Some(&(decoded, written)) = self.stretches[..begun].last() else { return offset };
        (written + (offset - decoded)).min(self.source.len() as u32)
    }

    fn characters_before(&self, offset: u32) -> u32 {
        let mark = offset as usize / MARK_SPACING;
        self.marks.get(mark).map_or(offset, |before| {
            before + count_characters(&self.source.as_bytes()[mark * MARK_SPACING..offset as usize])
        })
    }
}

/// The lines of one comment, without its markers.
pub(crate) fn comment_lines(comment: &str) -> impl Iterator<Item = &str> {
    const BLOCKS: &[(&str, &str)] =
        &[("(**", "*)"), ("(*", "*)"), ("<#", "#>"), ("{- |", "-}"), ("{-|", "-}")];
    let inside = |&(open, close): &(&str, &str)| comment.strip_prefix(open)?.strip_suffix(close);
    let (text, strip): (_, fn(&str) -> &str) = match BLOCKS.iter().find_map(inside) {
        Some(inside) => (inside, str::trim),
        None if comment.starts_with("--") => {
            (comment.strip_prefix("-- |").unwrap_or(comment), strip_dashes)
        }
        None if comment.starts_with('%') => (comment, |line| line.trim_start_matches('%')),
        None if comment.starts_with("#'") => (comment, |line| line.trim_start_matches("#'")),
        None => (comment, strip_markers),
    };
    text.lines().map(strip)
}

/// Joins trimmed lines, up to a bound.
pub(crate) fn doc<'t>(lines: impl Iterator<Item = &'t str>) -> String {
    let mut doc = String::new();
    for line in lines.map(str::trim).skip_while(|line| line.is_empty()) {
        doc.push_str(line);
        doc.push('\n');
        if doc.len() > MAX_DOC_BYTES {
            doc.truncate(doc.floor_char_boundary(MAX_DOC_BYTES));
            break;
        }
    }
    doc.truncate(doc.trim_end().len());
    doc
}

/// `text` on one line, up to a bound, without the punctuation that opens a body.
pub(crate) fn signature(text: &str) -> String {
    let mut line = String::with_capacity(text.len().min(MAX_SIGNATURE_BYTES));
    for word in text.split_whitespace() {
        if word.starts_with(')') && line.ends_with(',') {
            line.pop();
        } else if !line.is_empty() && !line.ends_with('(') && !word.starts_with(')') {
            line.push(' ');
        }
        line.push_str(word);
        if line.len() > MAX_SIGNATURE_BYTES {
            line.truncate(line.floor_char_boundary(MAX_SIGNATURE_BYTES));
            line.push('…');
            return line;
        }
    }
    line.truncate(line.trim_end_matches(['{', ':', ';', ',', '=', ' ']).len());
    line
}

pub(crate) fn strip_dashes(line: &str) -> &str {
    let line = line.trim().trim_start_matches('-');
    line.strip_prefix("[[").unwrap_or(line).trim_end_matches("]]")
}

pub(crate) fn strip_markers(line: &str) -> &str {
    let line = line.trim();
    let line = line.strip_suffix("*/").unwrap_or(line);
    let markers = ["///", "//", "/**", "/*", "*", "#"];
    markers.iter().find_map(|marker| line.strip_prefix(marker)).unwrap_or(line)
}

fn count_characters(bytes: &[u8]) -> u32 {
    bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count() as u32
}
