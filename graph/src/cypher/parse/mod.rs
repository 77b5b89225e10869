//! Parses tokens into a syntax tree. It accepts Neo4j's reading clauses and Kuzu's additions to
//! them.

mod atoms;
mod clauses;
mod expressions;
mod patterns;

use rustc_hash::FxHashSet;

use super::ast::Statement;
use super::{Token, TokenKind, code};
use crate::{Params, QueryError};

/// Keeps this parser, the translation and the engine within their stacks.
const MAX_DEPTH: usize = 60;
const SHOWN_CHARACTERS: usize = 60;

type Parsed<T> = Result<T, QueryError>;

pub(super) fn parse(text: &str, params: &Params) -> Parsed<Statement> {
    let (tokens, clause_words_as_names) = (code(text), FxHashSet::default());
    Parser { text, params, tokens, at: 0, depth: 0, bar_ends: false, clause_words_as_names }
        .statement()
}

struct Parser<'a> {
    text: &'a str,
    params: &'a Params,
    tokens: Vec<Token<'a>>,
    at: usize,
    depth: usize,
    /// In a list comprehension, `|` ends an expression and is no operator.
    bar_ends: bool,
    clause_words_as_names: FxHashSet<&'a str>,
}

impl<'a> Parser<'a> {
    fn peek(&self, ahead: usize) -> Option<Token<'a>> {
        self.tokens.get(self.at + ahead).copied()
    }

    fn is_kind(&self, ahead: usize, kind: TokenKind) -> bool {
        self.peek(ahead).is_some_and(|token| token.kind == kind)
    }

    fn is_name(&self, ahead: usize) -> bool {
        self.peek(ahead).is_some_and(|token| token.is_word())
    }

    /// How many tokens, from `ahead` on, spell these words or this operator.
    fn length_of(&self, ahead: usize, spelling: &str) -> Option<usize> {
        let is_words = spelling.starts_with(char::is_alphabetic) || spelling == "..";
        let parts = spelling.split_inclusive(|c| !is_words || c == ' ').map(str::trim_end);
        let mut length = 0;
        for part in parts {
            self.peek(ahead + length).filter(|token| token.is(part))?;
            length += 1;
        }
        Some(length)
    }

    fn sees_at(&self, ahead: usize, spelling: &str) -> bool {
        self.length_of(ahead, spelling).is_some()
    }

    fn sees(&self, spelling: &str) -> bool {
        self.sees_at(0, spelling)
    }

    fn eat(&mut self, spelling: &str) -> bool {
        self.length_of(0, spelling).inspect(|length| self.at += length).is_some()
    }

    fn expect(&mut self, spelling: &str) -> Parsed<()> {
        if self.eat(spelling) { Ok(()) } else { Err(self.expected(&format!("`{spelling}`"))) }
    }

    /// What `parse` reads, if `opener` comes first.
    fn after<T>(
        &mut self,
        opener: &str,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        self.eat(opener).then(|| parse(self)).transpose()
    }

    fn separated<T>(&mut self, mut parse: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut all = vec![parse(self)?];
        while self.eat(",") {
            all.push(parse(self)?);
        }
        Ok(all)
    }

    /// Any number of items, and then `closer`.
    fn until<T>(
        &mut self,
        closer: &str,
        parse: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let all = if self.sees(closer) { Vec::new() } else { self.separated(parse)? };
        self.expect(closer).map(|()| all)
    }

    fn name(&mut self) -> Parsed<String> {
        let token = self.peek(0).filter(Token::is_word).ok_or_else(|| self.expected("a name"))?;
        self.at += 1;
        if token.is_any(atoms::CLAUSE_WORDS) {
            self.clause_words_as_names.insert(token.text);
        }
        Ok(match token.text.strip_prefix('`') {
            Some(quoted) => quoted[..quoted.len() - 1].replace("``", "`"),
            None => token.text.to_owned(),
        })
    }

    fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            let problem = format!("the query nests more than {MAX_DEPTH} levels deep");
            return Err(self.error(&problem, "name the inner parts with WITH"));
        }
        Ok(())
    }

    fn expected(&self, what: &str) -> QueryError {
        let hint =
            "check the text at the mark; clauses go MATCH, WHERE, RETURN, ORDER BY, SKIP, LIMIT";
        self.error(&format!("expected {what}"), hint)
    }

    /// Points at the next token.
    fn error(&self, problem: &str, hint: &str) -> QueryError {
        let offset = self.peek(0).map_or(self.text.trim_end().len(), |token| token.start);
        let (before, after) = self.text.split_at(offset);
        let line = before.matches('\n').count() + 1;
        let before: Vec<_> = before.rsplit('\n').next().unwrap_or_default().chars().collect();
        let left = &before[before.len().saturating_sub(SHOWN_CHARACTERS)..];
        let right = after.chars().take_while(|&c| c != '\n').take(SHOWN_CHARACTERS);
        let shown = String::from_iter(left.iter().copied().chain(right));
        let (column, indent) = (before.len() + 1, " ".repeat(left.len()));
        let message = format!("{problem} (line {line}, column {column})\n{shown}\n{indent}^");
        QueryError::failed(message, hint)
    }
}
