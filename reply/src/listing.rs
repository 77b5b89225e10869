//! The pieces that text answers are made of.

use kg_model::RepoPath;

/// A longer cell sticks out of its column, rather than widening it for every row.
const MAX_PADDED_CHARS: usize = 40;
const GAP: &str = "  ";

/// One line of a file, and what there is to say about it.
pub struct Row<'a> {
    pub file: &'a RepoPath,
    pub line: u32,
    pub cells: Vec<String>,
    /// Further lines, below the cells.
    pub notes: Vec<String>,
}

/// Each run of rows under the name of its file.
pub fn by_file<'a>(rows: impl IntoIterator<Item = Row<'a>>) -> String {
    let rows: Vec<_> = rows.into_iter().collect();
    let digits = rows.iter().map(|row| row.line.to_string().len()).max().unwrap_or(0);
    let lines = aligned(&rows.iter().map(|row| row.cells.as_slice()).collect::<Vec<_>>());
    let (mut text, mut file) = (String::new(), None);
    for (row, cells) in rows.iter().zip(lines) {
        if file.replace(row.file) != Some(row.file) {
            text += &format!("{}\n", row.file);
        }
        text += &format!("  {:>digits$} {cells}\n", row.line);
        text.extend(row.notes.iter().map(|note| format!("  {:digits$}   {note}\n", "")));
    }
    text
}

/// One line per row, with its cells in columns. A column that is empty throughout takes no room.
pub fn aligned(rows: &[impl AsRef<[String]>]) -> Vec<String> {
    let mut widths = Vec::new();
    for cells in rows.iter().map(AsRef::as_ref) {
        widths.resize(widths.len().max(cells.len()), 0);
        for (width, cell) in widths.iter_mut().zip(cells) {
            let chars = cell.chars().count();
            *width = (*width).max(if chars > MAX_PADDED_CHARS { 1 } else { chars });
        }
    }
    let line = |cells: &[String]| {
        let used = cells.iter().zip(&widths).filter(|(_, width)| **width > 0);
        let padded: Vec<_> = used.map(|(cell, &width)| format!("{cell:width$}")).collect();
        padded.join(GAP).trim_end().to_owned()
    };
    rows.iter().map(|cells| line(cells.as_ref())).collect()
}

/// `text` cut to `most` characters, with a mark where it was cut.
pub fn clipped(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text.to_owned(),
    }
}

/// As in `1 file` and `2 files`.
pub fn counted<N: std::fmt::Display>(count: N, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// The first `most` items, and how many more there are.
pub fn some_of(items: &[impl AsRef<str>], most: usize) -> String {
    let shown: Vec<_> = items.iter().take(most).map(AsRef::as_ref).collect();
    match items.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Rounded down, so that 100% means all.
pub fn percent(share: f64) -> String {
    // The small addend keeps 0.57, which floating point stores slightly too low, from showing as
    // 56.9%.
    format!("{:.1}%", (share * 1000.0 + 1e-9).floor() / 10.0)
}
