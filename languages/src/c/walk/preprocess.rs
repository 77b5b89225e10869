//! Takes the directives out of a file, so that the grammar sees plain code in which nothing has moved.
//!
//! Every branch of an `#if` stays where each is made of whole statements. Otherwise only the one that
//! the default build takes does.

use std::ops::Range;

use kg_model::preprocessor::{DirectiveKind, Macros, Setting, Test};
use rustc_hash::FxHashSet;

use super::condition::test_of;
use super::lexer::{Kind, Token, tokens};

/// These guard text that is in another language.
const OTHER_LANGUAGES: &[&str] = &["__cplusplus", "__ASSEMBLY__", "__ASSEMBLER__", "__OBJC__"];
/// Deeper conditionals keep all their branches without a check, so that the work stays linear.
const MAX_CHECKED_DEPTH: usize = 16;

#[derive(Default)]
pub(super) struct Preprocessed<'s> {
    /// What is left for the grammar.
    pub tokens: Vec<Token<'s>>,
    /// In order.
    pub directives: Vec<Token<'s>>,
    /// What the default build leaves out, in order and without overlaps.
    pub inactive: Vec<Range<u32>>,
    /// The branches that the grammar does not get, though some build may use them.
    pub unparsed: Vec<Range<u32>>,
    /// The branches that no build of this language uses, such as `#if 0`.
    pub discarded: Vec<Range<u32>>,
    /// Where each branch starts or ends, in order.
    boundaries: Vec<(u32, DirectiveKind)>,
    /// Each `#define` and `#undef`, in order.
    settings: Vec<(u32, &'s str, Option<&'s str>)>,
}

struct Branch {
    start: u32,
    first_token: usize,
    /// The index of the directive that starts it, among the boundaries.
    boundary: usize,
    is_taken: bool,
    is_discarded: bool,
}

#[derive(Default)]
struct Conditional {
    branches: Vec<Branch>,
    has_taken: bool,
    /// Whether every build of this language takes the same branch, as with `#ifdef __cplusplus`.
    is_settled: bool,
}

impl<'s> Preprocessed<'s> {
    pub fn of(source: &'s str, is_cpp: bool) -> Self {
        let (mut all, mut macros) = (Self::default(), Macros::new(is_cpp));
        let (mut open, mut inactive_since) = (Vec::<Conditional>::new(), None);
        let mut words = Vec::new();
        for token in tokens(source, 0..source.len() as u32) {
            if token.kind != Kind::Directive {
                all.tokens.push(token);
                continue;
            }
            all.directives.push(token);
            words.clear();
            words.extend(tokens(source, token.start + 1..token.end()));
            let Some((keyword, rest)) = words.split_first() else { continue };
            let name = rest.first().map_or("", |it| it.text);
            let Some(test) = test_of(keyword.text, rest) else {
                if matches!(keyword.text, "define" | "undef") {
                    let body = rest.get(1).map_or("", |it| it.text);
                    let body = (keyword.text == "define").then_some(body);
                    all.settings.push((token.start, name, body));
                    if inactive_since.is_none() {
                        macros.set(name, body);
                    }
                }
                continue;
            };
            let (holds, boundary) = (macros.holds(&test), all.boundaries.len());
            all.boundaries.push(match keyword.text {
                "endif" => (token.start, DirectiveKind::End),
                "if" | "ifdef" | "ifndef" => {
                    open.push(Conditional::default());
                    (token.start, DirectiveKind::If(test))
                }
                _ => (token.start, DirectiveKind::Else(test)),
            });
            let depth = open.len();
            if let Some((_, start)) = inactive_since.take_if(|(since, _)| *since == depth) {
                all.inactive.push(start..token.start);
            }
            if keyword.text == "endif" {
                open.pop().into_iter().for_each(|it| all.close(&it, token.start, depth));
            } else if let Some(conditional) = open.last_mut() {
                let is_taken = holds && !conditional.has_taken;
                let is_fixed =
                    name == "0" || rest.iter().any(|it| OTHER_LANGUAGES.contains(&it.text));
                // In C++, a test of `__cplusplus` is one of its version.
                let is_fixed = is_fixed && (name == "0" || !is_cpp || rest.len() == 1);
                let is_discarded = conditional.is_settled || is_fixed && !holds;
                conditional.has_taken |= is_taken;
                conditional.is_settled |= is_taken && is_fixed;
                let (start, first_token) = (token.end(), all.tokens.len());
                let branch = Branch { start, first_token, boundary, is_taken, is_discarded };
                conditional.branches.push(branch);
                inactive_since = inactive_since.or((!is_taken).then_some((depth, start)));
            }
        }
        all
    }

    pub fn is_inactive(&self, offset: u32) -> bool {
        let next = self.inactive.partition_point(|range| range.end <= offset);
        self.inactive.get(next).is_some_and(|range| range.start <= offset)
    }

    /// Whether a branch starts or ends in `range`.
    pub fn branches_within(&self, range: Range<u32>) -> bool {
        let next = self.boundaries.partition_point(|(at, _)| *at < range.start);
        self.boundaries.get(next).is_some_and(|(at, _)| *at < range.end)
    }

    /// The directives that another build needs to choose its branches, in order. A `#define` is among
    /// them only if a condition depends on it.
    pub fn deciding_directives(&self) -> Vec<(u32, DirectiveKind)> {
        let tests = self.boundaries.iter().filter_map(|(_, kind)| match kind {
            DirectiveKind::If(test) | DirectiveKind::Else(test) => Some(test),
            _ => None,
        });
        let mut asked: FxHashSet<_> = tests.flat_map(Test::names).collect();
        let mut directives = self.boundaries.clone();
        // This goes backwards, since `#define B A` makes the earlier definition of `A` matter too.
        for &(at, name, body) in self.settings.iter().rev() {
            if asked.contains(name) {
                asked.extend(body);
                let setting = Setting { name: name.into(), value: body.map(Into::into) };
                directives.push((at, DirectiveKind::Set(setting)));
            }
        }
        directives.sort_by_key(|(at, _)| *at);
        directives
    }

    fn close(&mut self, conditional: &Conditional, end: u32, depth: usize) {
        let branches = &conditional.branches;
        let extent = |at: usize, tokens: usize| {
            let (next, branch) = (branches.get(at + 1), &branches[at]);
            let last = next.map_or(tokens, |it| it.first_token);
            (branch.first_token..last, branch.start..next.map_or(end, |it| it.start))
        };
        let count = self.tokens.len();
        let before =
            branches.first().and_then(|it| self.tokens.get(it.first_token.checked_sub(1)?));
        let follows_statement = before.is_none_or(|it| !matches!(it.text, "=" | "(" | "else"));
        let keeps_all = depth > MAX_CHECKED_DEPTH
            || branches.iter().all(|it| it.is_taken)
            || follows_statement
                && (0..branches.len()).all(|at| {
                    branches[at].is_discarded || is_whole(&self.tokens[extent(at, count).0])
                });
        for (at, branch) in branches.iter().enumerate().rev() {
            let (tokens, text) = extent(at, count);
            // No flag can choose a branch that has no facts, so the default build's choice stands.
            if (branch.is_discarded || !keeps_all)
                && let (_, DirectiveKind::If(test) | DirectiveKind::Else(test)) =
                    &mut self.boundaries[branch.boundary]
            {
                *test = Test::constant(branch.is_taken);
            }
            if branch.is_discarded || !branch.is_taken && !keeps_all {
                self.tokens.drain(tokens);
                if branch.is_discarded { &mut self.discarded } else { &mut self.unparsed }
                    .push(text);
            }
        }
    }
}

/// Whether a branch is made of whole statements, so that it parses next to the other branches.
/// One that holds only `if (a) {` is not.
fn is_whole(tokens: &[Token<'_>]) -> bool {
    let mut depth = 0i64;
    let is_balanced = tokens.iter().all(|token| {
        depth += match token.text {
            "{" | "(" => 1,
            "}" | ")" => -1,
            _ => 0,
        };
        depth >= 0
    });
    let starts_anew = tokens.first().is_none_or(|it| it.text != "else");
    is_balanced
        && depth == 0
        && starts_anew
        && tokens.last().is_none_or(|it| matches!(it.text, ";" | "}" | "," | ":"))
}
