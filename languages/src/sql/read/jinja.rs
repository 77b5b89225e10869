//! The Jinja in a dbt file: macros, snapshots, and calls, of which `ref` and `source` name tables.

use std::ops::Range;

use kg_model::facts::Usage;
use kg_model::{ReferenceKind, SymbolIx, SymbolKind};
use rustc_hash::FxHashSet;

use super::tokens::{self, HOLE, Kind, Token};
use super::{Reader, space};
use crate::extract::text;

const KEYWORDS: &str = "if elif else in not and or is do set for call return";

/// The text without its Jinja, at the same length, then where its tags and its comments were.
pub(super) fn mask(source: &str) -> (Vec<u8>, Vec<Range<usize>>, Vec<Range<usize>>) {
    let (mut masked, mut tags, mut comments) = (source.as_bytes().to_vec(), Vec::new(), Vec::new());
    let (mut at, mut unclosed) = (0, Vec::new());
    while let Some(start) = tokens::find(&masked, at, b"{") {
        at = start + 1;
        let (closer, filler) = match masked.get(at) {
            Some(b'{') => (b"}}", HOLE),
            Some(b'%') => (b"%}", b' '),
            Some(b'#') => (b"#}", b' '),
            _ => continue,
        };
        if unclosed.contains(&closer) {
            continue;
        }
        let Some(end) = tokens::find(&masked, start + 2, closer) else {
            unclosed.push(closer);
            continue;
        };
        at = end + 2;
        masked[start..at].fill(filler);
        if closer == b"#}" { &mut comments } else { &mut tags }.push(start..at);
    }
    (masked, tags, comments)
}

impl<'s> Reader<'s> {
    pub(super) fn jinja_blocks(&mut self, tags: &[Range<usize>]) {
        let mut open = None;
        for tag in tags.iter().filter(|tag| self.source[tag.start..].starts_with("{%")) {
            match &self.words_of(tag)[..] {
                [keyword, name, ..] if keyword.is_any("macro snapshot test materialization") => {
                    let is_table = keyword.is("snapshot");
                    let kind = if is_table { SymbolKind::Table } else { SymbolKind::Macro };
                    let named = (name.text, name.start);
                    let block = self.sheet.declare(kind, named, tag.clone(), SymbolIx::MODULE);
                    let head = self.source.get(keyword.start..tag.end - 2).unwrap_or_default();
                    self.sheet.facts.description_mut(block).signature =
                        text::signature(head.trim_end_matches('-'));
                    self.sheet.facts.description_mut(block).doc = self.comment_above(tag.start);
                    if is_table {
                        self.sheet.publish(space::MODEL, name.text, block);
                        self.link_description(name.text, block, name.start);
                    } else if keyword.is("macro") {
                        self.sheet.publish(space::MACRO, name.text, block);
                    }
                    open = Some((tag.start, block));
                }
                [keyword] if keyword.is_any("endmacro endsnapshot endtest endmaterialization") => {
                    if let Some((start, block)) = open.take() {
                        self.sheet.facts[block].end_line =
                            self.sheet.lines.line(tag.end as u32 - 1);
                        self.owners.push((start..tag.end, block));
                    }
                }
                _ => {}
            }
        }
    }

    pub(super) fn jinja_calls(&mut self, tags: &[Range<usize>]) {
        let mut locals = FxHashSet::default();
        for tag in tags {
            let words = self.words_of(tag);
            let from = self.owner_at(tag.start);
            match &words[..] {
                [keyword, _, parameters @ ..] if keyword.is_any("macro test") => {
                    locals.extend(parameters.iter().filter_map(Token::name).map(|it| (from, it)));
                    continue;
                }
                [keyword, name, ..] if keyword.is_any("set for") => {
                    _ = locals.insert((from, name.text))
                }
                _ => {}
            }
            for at in 0..words.len() {
                let (before, [name, open, arguments @ ..]) = words.split_at(at) else { break };
                if name.kind != Kind::Word || !open.is("(") || name.is_any(KEYWORDS) {
                    continue;
                }
                let package = match before {
                    [.., package, dot] if dot.is(".") => package.text,
                    [.., bar] if bar.is("|") => continue,
                    _ if name.is_any("ref source") => {
                        self.table_call(name, arguments, from);
                        continue;
                    }
                    _ if locals.contains(&(from, name.text)) => continue,
                    _ => "",
                };
                let callee = self.sheet.published(&within(space::MACRO, package), name.text);
                self.sheet.refer(callee, Usage::Call, from, name.start);
            }
        }
    }

    fn table_call(&mut self, function: &Token<'_>, arguments: &[Token<'_>], from: SymbolIx) {
        let literal = |pair: &[Token<'_>]| matches!(pair, [text, next] if matches!(text.kind, Kind::String | Kind::Quoted) && next.is_any(", )"));
        let table = match arguments {
            [first, comma, second, end, ..]
                if comma.is(",") && literal(&[*first, *comma]) && literal(&[*second, *end]) =>
            {
                if function.is("ref") {
                    self.sheet.published(&within(space::MODEL, first.inner()), second.inner())
                } else {
                    self.sheet.published(space::SOURCE, &[first.inner(), second.inner()].join("."))
                }
            }
            [name, next, rest @ ..] if function.is("ref") && literal(&[*name, *next]) => {
                if next.is(",") && !rest.first().is_some_and(|it| it.is_any("v version )")) {
                    return;
                }
                self.sheet.published(space::MODEL, name.inner())
            }
            _ => return,
        };
        self.sheet.refer(table, Usage::Other(ReferenceKind::Read), from, function.start);
        self.sheet.import(table, function.start, false);
    }

    fn words_of(&self, tag: &Range<usize>) -> Vec<Token<'s>> {
        let inner = self.source.get(tag.start + 2..tag.end - 2).unwrap_or_default();
        let (mut words, _) = tokens::split(inner, inner.as_bytes());
        words.retain(|word| !word.is("-"));
        words.iter_mut().for_each(|word| word.start += tag.start + 2);
        words
    }
}

fn within(space: &str, package: &str) -> String {
    if package.is_empty() { space.to_owned() } else { format!("{space} {package}") }
}
