//! Valid Python that the grammar rejects.

use crate::extract::rewrite::{BLANK, Pattern, Rewriter, Spelling, inside_brackets};

static RULES: [(Pattern, Spelling); 3] = [
    // The keyword moves to the left, since indentation matters.
    (Pattern::new(r"(?m)^[ \t]*(lazy[ \t]+import)\s"), Spelling::Text("import")),
    (Pattern::new(r"(?m)^[ \t]*(lazy[ \t]+from)\s"), Spelling::Text("from")),
    (Pattern::new(r"[\[({]\s*(\*\*?)[\w.]+(?:\([^()]*\))?\s+(?:async\s+)?for\s"), BLANK),
];
static TYPE_PARAMETERS: Pattern =
    Pattern::new(r"(?m)^[ \t]*(?:async[ \t]+)?(?:def|class|type)[ \t]+\w+[ \t]*(\[)");

pub(super) fn repair(source: &str) -> Option<String> {
    let mut text = Rewriter::new(source).apply(&RULES);
    // The default of a type parameter becomes one more item of the list.
    for open in TYPE_PARAMETERS.ranges(source) {
        for at in inside_brackets(source, open.start).filter(|&at| source.as_bytes()[at] == b'=') {
            let default = source[at + 1..].trim_start_matches([' ', '*']);
            text.write(at..source.len() - default.len(), Spelling::Text(","));
        }
    }
    text.finish()
}
