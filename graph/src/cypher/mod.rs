//! Cypher as text: its tokens, the guard, and hints for the engine's errors.

mod columns;
mod guard;
mod hints;
mod lexer;
mod words;

pub(crate) use columns::column_names;
pub use guard::guard;
pub(crate) use hints::explain;
pub use lexer::{Token, TokenKind, tokens};
pub use words::{FUNCTIONS, KEYWORDS, PROCEDURES};

/// The names of the parameters in `text`, each once.
pub(crate) fn parameters(text: &str) -> Vec<&str> {
    let named = tokens(text).filter(|token| token.kind == TokenKind::Parameter);
    let mut names: Vec<_> = named.map(|token| &token.text[1..]).collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// The greatest bound that `text` gives a `SHORTEST` path.
pub(crate) fn longest_shortest_path(text: &str) -> Option<u16> {
    let code = code(text);
    let bounds = code.windows(4).filter(|it| it[0].is("SHORTEST") && it[2].is(".."));
    bounds.filter_map(|it| it[3].text.parse().ok()).max()
}

/// The tokens that the grammar reads.
fn code(text: &str) -> Vec<Token<'_>> {
    tokens(text).filter(|token| token.kind != TokenKind::Comment).collect()
}
