//! The facts that the grammar never sees: includes, macros, and the names among removed tokens.

use std::ops::Range;

use kg_model::facts::{
    Condition, Expr, ExprIx, Import, Meaning, Reference, Usage, Visibility, Word,
};
use kg_model::preprocessor::Directive;
use kg_model::{Description, ReferenceKind, Symbol, SymbolIx, SymbolKind};

use super::C;
use super::lexer::{Kind, Token, is_tag, tokens};
use crate::extract::extractor::Extractor;
use crate::extract::text;

/// How much of a macro's body its signature shows.
const MAX_SHOWN_BYTES: usize = 80;
const MAX_ARGUMENT_TOKENS: usize = 400;
const MAX_COMMENT_BYTES: usize = 2000;

impl<'a> Extractor<'_, C<'a>> {
    pub(super) fn directives(&mut self) {
        let C { code, repaired, source, .. } = self.state;
        let mut discarded = code.discarded.clone();
        discarded.sort_by_key(|range| (range.start, std::cmp::Reverse(range.end)));
        discarded.dedup_by(|inner, outer| inner.end <= outer.end);
        let mut words = Vec::new();
        for directive in &code.directives {
            let around = discarded.get(discarded.partition_point(|it| it.end <= directive.start));
            words.clear();
            words.extend(tokens(source, directive.start + 1..directive.end()));
            match words.split_first().map(|(keyword, rest)| (keyword.text, rest)) {
                _ if around.is_some_and(|range| range.start <= directive.start) => {}
                Some(("include" | "include_next" | "import", rest)) => self.include(rest),
                Some(("define", [name, rest @ ..])) if name.kind == Kind::Word => {
                    self.define(directive, name, rest);
                }
                Some(("if" | "elif" | "ifdef" | "ifndef", rest)) => {
                    self.use_tokens(rest, &[], false)
                }
                _ => {}
            }
        }
        for invocation in &repaired.invocations {
            let used: Vec<_> = tokens(source, invocation.clone()).collect();
            self.use_tokens(&used, &[], true);
            // `ATTRIBUTE(size)` may well stand for `size_show` and `size_store`.
            for argument in used.iter().skip(2).take(1).filter(|it| it.is_name()) {
                self.word(argument, "_", true);
            }
        }
        for range in repaired.removed.iter().chain(&code.unparsed) {
            self.words_in(range.clone());
        }
        for range in &code.inactive {
            let lines = self.lines.line(range.start) + 1..=self.lines.line(range.end) - 1;
            self.facts.conditions.push(Condition { given_to: None, lines, bindings: 0..0 });
        }
        let directive = |(at, kind)| Directive { line: self.lines.line(at), kind };
        self.facts.directives = code.deciding_directives().into_iter().map(directive).collect();
    }

    fn include(&mut self, words: &[Token<'_>]) {
        let (Some(first), Some(last)) = (words.first(), words.last()) else { return };
        let written = &self.state.source[first.start as usize..last.end() as usize];
        // The opening mark stays, since it decides where the search starts.
        let Some(path) = written.strip_suffix(['"', '>']).filter(|it| it.starts_with(['"', '<']))
        else {
            return;
        };
        let (source, position) =
            (self.add(Expr::Module(path.into())), self.lines.position(first.start));
        self.facts.imports.push(Import { source, position, type_only: false, deferred: false });
    }

    fn define(&mut self, directive: &Token<'_>, name: &Token<'_>, rest: &[Token<'_>]) {
        let takes_arguments =
            rest.first().is_some_and(|it| it.text == "(" && it.start == name.end());
        let close = rest.iter().position(|it| it.text == ")").filter(|_| takes_arguments);
        let (parameters, body) = rest.split_at(close.map_or(0, |close| close + 1));
        // `#define f f` only says that `f` exists.
        if matches!(body, [only] if only.text == name.text) {
            return;
        }
        let head_end = parameters.last().unwrap_or(name).end();
        let whole = &self.state.source
            [directive.start as usize..body.last().map_or(head_end, Token::end) as usize];
        let is_short = whole.len() <= MAX_SHOWN_BYTES && !whole.contains('\n');
        let mut symbol = Symbol::new(name.text, SymbolKind::Macro, self.lines.position(name.start));
        symbol.end_line = self.lines.line(directive.end() - 1);
        (symbol.parent, symbol.visibility, symbol.is_file_local) =
            (Some(SymbolIx::MODULE), Visibility::Private, true);
        let symbol = self.facts.add_symbol(symbol);
        let head = if is_short { whole } else { &whole[..(head_end - directive.start) as usize] };
        let doc = comment_above(&self.state.source[..directive.start as usize]);
        *self.facts.description_mut(symbol) = Description { signature: text::signature(head), doc };
        self.restoring(|this| {
            (this.here.symbol, this.here.inactive) =
                (symbol, this.state.code.is_inactive(name.start));
            this.bind(name.text, Meaning::Symbol(symbol));
            this.use_tokens(body, &[parameters, std::slice::from_ref(name)].concat(), true);
        });
    }

    /// Records the names among tokens that are not code by themselves.
    fn use_tokens(&mut self, tokens: &[Token<'_>], hidden: &[Token<'_>], may_call: bool) {
        let text = |at: usize| tokens.get(at).map_or("", |token| token.text);
        let hidden: rustc_hash::FxHashSet<_> = hidden.iter().map(|it| it.text).collect();
        let mut qualifier = ExprIx::UNKNOWN;
        for (at, token) in tokens.iter().enumerate().filter(|(_, token)| token.is_name()) {
            let (before, after) = (text(at.wrapping_sub(1)), text(at + 1));
            let is_call = may_call && after == "(";
            let expr = match before {
                _ if hidden.contains(token.text) || before == "##" => ExprIx::UNKNOWN,
                _ if after == "##" => {
                    self.word(token, "", true);
                    ExprIx::UNKNOWN
                }
                "." | "->" if !is_call => ExprIx::UNKNOWN,
                "." | "->" => self.member(ExprIx::UNKNOWN, token.text),
                "::" if tokens
                    .get(at.wrapping_sub(2))
                    .is_some_and(|it| it.is_name() || it.text == ">") =>
                {
                    self.add(Expr::Path { qualifier, name: token.text.into() })
                }
                _ => self.name_at(token.text, token.start),
            };
            qualifier = if after == "::" { expr } else { ExprIx::UNKNOWN };
            let (expr, usage) = match expr {
                ExprIx::UNKNOWN => continue,
                callee if is_call => {
                    let arguments =
                        vec![ExprIx::UNKNOWN; count_arguments(&tokens[at + 2..])].into();
                    (
                        self.add(Expr::Call { callee, arguments, expected: ExprIx::UNKNOWN }),
                        Usage::Call,
                    )
                }
                _ if is_tag(before) || after == "::" => (expr, Usage::Other(ReferenceKind::Type)),
                _ => (expr, Usage::Other(ReferenceKind::Value)),
            };
            let (from, position) = (self.here.symbol, self.lines.position(token.start));
            self.facts.references.push(Reference { expr, usage, from, position });
        }
    }

    fn words_in(&mut self, range: Range<u32>) {
        for token in tokens(self.state.source, range).filter(Token::is_name) {
            self.word(&token, "", false);
        }
    }

    fn word(&mut self, token: &Token<'_>, suffix: &str, is_prefix: bool) {
        let (text, line) = ([token.text, suffix].concat().into(), self.lines.line(token.start));
        self.facts.words.push(Word { text, line, is_prefix });
    }
}

/// `tokens` start after the opening parenthesis.
fn count_arguments(tokens: &[Token<'_>]) -> usize {
    let (mut depth, mut count) = (0, 0);
    for token in tokens.iter().take(MAX_ARGUMENT_TOKENS) {
        match token.text {
            ")" if depth == 0 => break,
            "," if depth == 0 => count += 1,
            "(" | "{" => depth += 1,
            ")" | "}" => depth -= 1,
            _ => {}
        }
        count = count.max(1);
    }
    count
}

/// The comment that ends on the last whole line of `before`, and has its lines to itself.
fn comment_above(before: &str) -> String {
    let near =
        &before[before.floor_char_boundary(before.len().saturating_sub(MAX_COMMENT_BYTES))..];
    let mut lines = near.rsplit('\n').skip(1).map(str::trim).peekable();
    let mut comment = Vec::new();
    if lines.peek().is_some_and(|line| line.ends_with("*/")) {
        for line in lines {
            comment.push(line);
            if line.contains("/*") {
                break;
            }
        }
        if !comment.last().is_some_and(|first| first.starts_with("/*")) {
            comment.clear();
        }
    } else {
        comment.extend(lines.take_while(|line| line.starts_with("//")));
    }
    let bare =
        |line: &'_ str| line.trim_end_matches("*/").trim_start_matches(['/', '*', '!']).to_owned();
    text::doc(Vec::from_iter(comment.into_iter().rev().map(bare)).iter().map(String::as_str))
}
