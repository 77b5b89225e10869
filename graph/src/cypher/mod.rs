//! Cypher as text: its tokens, its statements, the guard, and hints for the engine's errors.

mod columns;
mod guard;
mod hints;
mod lexer;
mod words;

pub(crate) use columns::column_names;
pub(crate) use guard::guard;
pub(crate) use hints::explain;
pub use lexer::{Token, TokenKind, tokens};
pub use words::{FUNCTIONS, KEYWORDS, PROCEDURES};

/// The statements of a script, without the `;` between them. Those that hold only comments are left out.
pub fn statements(script: &str) -> Vec<&str> {
    let tokens = tokens(script);
    let pieces = tokens.split(|token| token.is(";")).filter_map(|piece| {
        let first = piece.iter().find(|token| token.kind != TokenKind::Comment)?;
        Some(&script[first.start..piece.last()?.end()])
    });
    pieces.collect()
}

/// The tokens that the grammar reads.
fn code(text: &str) -> Vec<Token<'_>> {
    let mut tokens = tokens(text);
    tokens.retain(|token| token.kind != TokenKind::Comment);
    tokens
}

/// The names of the parameters in `text`, each once.
pub(crate) fn parameters(text: &str) -> Vec<&str> {
    let named = tokens(text).into_iter().filter(|token| token.kind == TokenKind::Parameter);
    let mut names: Vec<_> = named.map(|token| &token.text[1..]).collect();
    names.sort_unstable();
    names.dedup();
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bare_semicolon_ends_a_statement() {
        let script = "// a;\nRETURN ';' AS `;`;; /* ; */ RETURN \"\\\";\" ; // done";
        assert_eq!(statements(script), ["RETURN ';' AS `;`", "RETURN \"\\\";\""]);
        assert_eq!(statements(" /* nothing */ ;"), [""; 0]);
    }
}
