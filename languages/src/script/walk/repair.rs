//! Valid TypeScript and JavaScript that the grammars reject, repaired at the same length.

use crate::extract::rewrite::{BLANK, Pattern, Rewriter, Spelling};

/// `|` parses wherever `&` does, should the match be code after all.
const NO_AMPERSAND: Spelling = Spelling::Swapped(b'&', b'|');

static BOTH: [(Pattern, Spelling); 6] = [
    (Pattern::new(r"\bimport\s+(defer\s*|source\s+)(?:\*|[\w$]+\s+from\b)"), BLANK),
    (Pattern::new(r"\bimport(\.(?:defer|source))\("), BLANK),
    (Pattern::new(r#"\bfrom\s*["'][^"'\n]*["'][ \t]*((?:with|assert)\s*\{[^{}]*\})"#), BLANK),
    (Pattern::new(r"\b(accessor)[ \t]+#?[\w$]+[ \t]*[=:;!?}\n]"), BLANK),
    // In JSX, an `&` that starts no entity: in text, and in the value of an attribute.
    (
        Pattern::new(r#"(&(?:&#?\w+;|[^<>{};=])*)(?:</|\s<[A-Za-z]|<\w+ ?/>|\{[\w.]+[}(]|\{["'])"#),
        NO_AMPERSAND,
    ),
    (Pattern::new(r#"\w=("[^"\n]*"|'[^'\n]*')"#), NO_AMPERSAND),
];

static TYPESCRIPT: [(Pattern, Spelling); 4] = [
    (Pattern::new(r"\bexport\s+(type)\s*\*"), BLANK),
    (Pattern::new(r"\babstract\s+(override)\s"), BLANK),
    (
        Pattern::new(r"\bfor\s*(?:await\s*)?\(\s*((?:await\s+)?using)\s+[\w$]+\s+of\b"),
        Spelling::Text("const"),
    ),
    // A name can stand in every type where `import("x")` can. The walk knows it by its text.
    (
        Pattern::new(r#"\b(import\(\s*["'][^"'\s+,]+["']\s*(?:,\s*\{[^()]*\}\s*)?\))"#),
        Spelling::Filled(b'_'),
    ),
];

pub(super) fn javascript(source: &str) -> Option<String> {
    Rewriter::new(source).apply(&BOTH).finish()
}

pub(super) fn typescript(source: &str) -> Option<String> {
    let rewritten = Rewriter::new(source).apply(&BOTH).apply(&TYPESCRIPT).finish();
    let mut text = rewritten.unwrap_or_else(|| source.to_owned());
    blank_variance(source, &mut text);
    separate_generic_signatures(source, &mut text);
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
