//! Valid Java that the grammar rejects.

use crate::extract::rewrite::{BLANK, Pattern, Rewriter, Spelling, bracketed};

static RULES: [(Pattern, Spelling); 5] = [
    (Pattern::new(r"\b(import\s+module\s+[\w.]+\s*;)"), BLANK),
    // Statements may come before a call of another constructor, so it is read as a method's.
    (Pattern::new(r"[^.\w](super|this)\s*\("), Spelling::Filled(b'x')),
    // Without their `_`, the patterns of `case A _, B _` are a list of labels.
    (Pattern::new(r"\bcase((?:\s+[\w.]+\s+_\s*,)+\s*[\w.]+\s+_)\b"), Spelling::Swapped(b'_', b' ')),
    (Pattern::new(r"\bcase\s+(final)\s"), BLANK),
    (Pattern::new(r"((?:@[\w.]+\s*)+)\s\.\.\."), BLANK),
];
static RECORD_PATTERN: Pattern = Pattern::new(r"\b(?:case|instanceof)\s+([\w.]+)\s*\(");
static RECORD_NAME: Pattern = Pattern::new(r"([\w.]+)\s*\(");

pub(super) fn repair(source: &str) -> Option<String> {
    let mut text = Rewriter::new(source).apply(&RULES);
    // A record's name in a pattern must be one word, which the walk takes apart again.
    for name in RECORD_PATTERN.ranges(source) {
        let open = source[name.end..].find('(').map(|gap| name.end + gap);
        let Some(components) = open.and_then(|open| bracketed(source, open)) else { continue };
        for inner in RECORD_NAME.ranges(&source[name.start..components.end]) {
            let inner = name.start + inner.start..name.start + inner.end;
            text.write(inner, Spelling::Swapped(b'.', b'_'));
        }
    }
    text.finish()
}
