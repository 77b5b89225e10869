//! Puts a checkout's text into Markdown, where it can neither format, link nor mention anyone.

/// An inline code span.
pub fn code(text: &str) -> String {
    let (text, fence) = (text.replace('\n', " "), fence(text, 1));
    let pad = if text.is_empty() || text.contains('`') { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// `lines` ends with a line end.
pub fn block(language: &str, lines: &str) -> String {
    let fence = fence(lines, 3);
    format!("{fence}{language}\n{lines}{fence}\n")
}

fn fence(text: &str, least: usize) -> String {
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest_run + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_end_its_span_or_block() {
        assert_eq!(code("@all <b>"), "`@all <b>`");
        assert_eq!(code("`a``\n\n# b"), "``` `a``  # b ```");
        assert_eq!(block("sh", "````\n"), "`````sh\n````\n`````\n");
    }
}
