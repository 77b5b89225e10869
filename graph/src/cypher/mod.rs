//! Prepares Cypher for the engine. The guard checks a statement, the parser reads it, and the
//! translation gives it the meaning that it has in Neo4j.

mod ast;
mod guard;
mod hints;
mod lexer;
mod parse;
mod translate;
mod words;

pub use guard::guard;
pub(crate) use hints::explain;
pub use lexer::{Token, TokenKind, tokens};
pub use translate::Translation;
pub use words::{FUNCTIONS, KEYWORDS, PROCEDURES};

use crate::{Params, QueryError};

/// What the engine is to run for `text`.
pub fn translate(text: &str, params: &Params) -> Result<Translation, QueryError> {
    translate::translate(&parse::parse(&guard(text)?, params)?, text.len(), params)
}

/// The tokens that the grammar reads.
fn code(text: &str) -> Vec<Token<'_>> {
    tokens(text).filter(|token| token.kind != TokenKind::Comment).collect()
}
