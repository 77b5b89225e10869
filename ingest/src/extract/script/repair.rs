//! Valid TypeScript that the grammar rejects, respelled at the same length so that it parses.

/// `None` when there is nothing to respell.
pub(super) fn repair(source: &str) -> Option<String> {
    let mut text = source.to_owned();
    blank_variance(source, &mut text);
    separate_generic_signatures(source, &mut text);
    for (start, phrase) in source.match_indices("export type *") {
        text.replace_range(start..start + phrase.len(), "export      *");
    }
    (text != source).then_some(text)
}

/// `interface Source<out T>`
fn blank_variance(source: &str, text: &mut String) {
    for word in ["in ", "out "] {
        for (start, _) in source.match_indices(word) {
            let (before, after) = (text[..start].trim_end(), &source[start + word.len()..]);
            let follows_comment = before.ends_with("*/")
                || before.rsplit('\n').next().is_some_and(|line| line.contains("//"));
            let starts_word = !source[..start].ends_with(|c: char| c.is_alphanumeric() || c == '_');
            let names_type = after.starts_with(|c: char| c.is_uppercase() || c == '$')
                || after.starts_with("out ");
            if starts_word && names_type && (before.ends_with(['<', ',']) || follows_comment) {
                text.replace_range(start..start + word.len(), &" ".repeat(word.len()));
            }
        }
    }
}

/// Without a semicolon before it, a member `<T>(value: T): T` joins the type on the line above.
fn separate_generic_signatures(source: &str, text: &mut String) {
    let (mut offset, mut is_open) = (0, false);
    for line in source.split_inclusive('\n') {
        let code = line.split("//").next().unwrap_or(line).trim();
        let is_signature = code.starts_with('<') && (code.contains(">(") || code == "<");
        if is_signature && is_open && line.starts_with([' ', '\t']) {
            text.replace_range(offset..=offset, ";");
        }
        if !code.is_empty() && !code.starts_with(['*', '/']) {
            is_open = !code.ends_with([';', ',', '{', '(', '=', ':', '?', '|', '&'])
                && !code.ends_with("=>");
        }
        offset += line.len();
    }
}
