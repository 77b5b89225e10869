//! Tells a minifier's output from source that merely holds a long line of data.

use kg_languages::HasSpec;
use kg_languages::spec::Minifiers;
use kg_model::{Language, RepoPath};

/// Minifiers that wrap their output do so at 500 bytes or more.
const LONG_LINE_BYTES: usize = 400;
/// Less packed code than this does no harm to the graph.
const MIN_PACKED_BYTES: usize = 2000;
const MIN_PACKED_STATEMENTS: usize = 20;
/// Long lines are code when they have a statement at least this often. Real bundles have one in
/// 50 bytes, but a quote in a regular expression can hide most of them from [`statements`].
const MAX_BYTES_PER_STATEMENT: usize = 1000;
/// In a language that has no bundlers, a file with more ordinary lines than this is real source
/// that embeds packed code in a string.
const MAX_LINES_BESIDE_PACKED: usize = 5;

/// Why `text` counts as minified, if it does.
pub(super) fn evidence(path: &RepoPath, language: Language, text: &str) -> Option<String> {
    let minifiers = language.spec().files.minifiers;
    let is_bundled = minifiers == Minifiers::Bundle;
    if minifiers != Minifiers::None && path.stem().ends_with(".min") {
        return Some("named .min".into());
    }
    let long_lines = || text.lines().filter(|line| line.len() > LONG_LINE_BYTES);
    let packed: usize = long_lines().map(str::len).sum();
    if packed < MIN_PACKED_BYTES.max(text.len() / 2)
        || (!is_bundled && text.lines().count() - long_lines().count() > MAX_LINES_BESIDE_PACKED)
    {
        return None;
    }
    let needed = MIN_PACKED_STATEMENTS.max(packed / MAX_BYTES_PER_STATEMENT);
    let longest = long_lines().map(str::len).max()?;
    (long_lines().map(statements).sum::<usize>() >= needed)
        .then(|| format!("lines of code up to {longest} bytes long"))
}

/// Counts `;`, `=>` and `function` outside quotes.
fn statements(line: &str) -> usize {
    // A bundle's lines often start inside a template string, so backticks count as quotes only if
    // the line has exactly two.
    let has_one_template = line.matches('`').count() == 2;
    let mut rest = line.as_bytes();
    let (mut count, mut quote) = (0, None);
    while let [byte, tail @ ..] = rest {
        match (*byte, quote) {
            (b'\\', _) => rest = tail,
            (_, Some(open)) => quote = (*byte != open).then_some(open),
            (b'"' | b'\'', None) => quote = Some(*byte),
            (b'`', None) if has_one_template => quote = Some(*byte),
            (b';', None) => count += 1,
            _ => count += usize::from(rest.starts_with(b"=>") || rest.starts_with(b"function")),
        }
        rest = rest.get(1..).unwrap_or_default();
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_minified(name: &str, text: &str) -> bool {
        let path = RepoPath::new(name).unwrap();
        evidence(&path, kg_languages::language_of(&path).unwrap(), text).is_some()
    }

    #[test]
    fn packed_code_is_minified_whether_wrapped_or_not() {
        let line = "function a(b){return b+\"x\"};var c=a(1);".repeat(13);
        assert!(is_minified("bundle.js", &format!("/*! licence */\n{}", line.repeat(20))));
        assert!(is_minified("bundle.js", &format!("{line}\n").repeat(20)));
        assert!(is_minified("bundle.js", &format!("var newline=`\n`;{}", line.repeat(20))));
        assert!(is_minified("tiny.min.js", "a()"));
        assert!(!is_minified("admin.js", &line));
    }

    #[test]
    fn a_long_line_of_data_is_not() {
        let data = [
            format!("\"{}\"", "QUJD".repeat(50_000)),
            format!("`{}`", "a{top:0;}".repeat(9_000)),
            format!("[{}]", "{\"a\":1,b:[2,3]},".repeat(9_000)),
            format!("\"{}\"", "a{content:\\\"x\\\";top:0;}".repeat(9_000)),
        ];
        for data in data {
            assert!(!is_minified("a.js", &format!("const DATA = {data};\nfunction f() {{}}\n")));
        }
        let page = format!("PAGE = '''\n{}\n'''\n\ndef f():\n    pass\n\n", "f();".repeat(9_000));
        assert!(!is_minified("page.py", &page));
    }
}
