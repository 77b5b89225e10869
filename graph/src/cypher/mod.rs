//! Cypher on its way to the engine: the guard, then a parser, then a translation that gives the
//! statement the meaning that it has in Neo4j.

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
