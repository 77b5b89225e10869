//! Valid Go that the grammar rejects.

use crate::extract::parse;
use crate::extract::rewrite::{BLANK, Pattern, Rewriter, Spelling, bracketed, inside_brackets};
use crate::go::GO;

static ALLOCATION: Pattern = Pattern::new(r"\b(new|make)\(");
static GENERIC_METHOD: Pattern = Pattern::new(r"(?m)^func\s*\([^()]*\)\s*\w+(\[)");

pub(super) fn repair(source: &str) -> Option<String> {
    let mut text = Rewriter::new(source);
    // The grammar wants a type after these two names, and an expression after any other.
    for name in ALLOCATION.ranges(source) {
        let arguments = bracketed(source, name.end).map(|range| &source[range]);
        if !arguments.is_some_and(starts_with_type) {
            text.write(name, Spelling::Filled(b'x'));
        }
    }
    // The walk parses the type parameters apart.
    for open in GENERIC_METHOD.ranges(source) {
        if let Some(list) = bracketed(source, open.start) {
            text.write(open.start..list.end + 1, BLANK);
        }
    }
    text.finish()
}

fn starts_with_type(arguments: &str) -> bool {
    // Only the first matters: later ones may need a repair of their own.
    let call = format!("({arguments})");
    let mut outermost = inside_brackets(&call, 0);
    let end = outermost.find(|&at| matches!(call.as_bytes()[at], b',' | b')'));
    let trial = format!("var _ = new{})\n", &call[..end.unwrap_or(1)]);
    parse(GO, &trial, &trial).is_ok_and(|tree| tree.first_error.is_none())
}
