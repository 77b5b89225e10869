//! `#if`: which branches a build without symbols leaves out, and a text that parses without them.
//!
//! The grammar takes every first branch and skips the others, so it is never shown the directives.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashSet;

/// A condition that nests deeper is false.
const MAX_NESTING: u32 = 32;

#[derive(Default)]
pub(super) struct Directives {
    lines: Vec<Range<usize>>,
    /// The outermost ones, in order.
    branches: Vec<InactiveBranch>,
}

struct InactiveBranch {
    range: Range<usize>,
    /// It holds whole declarations or statements, so it can be read beside the other branches.
    is_whole: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keep {
    WholeBranches,
    DefaultBuild,
}

/// An `#if` that has not ended.
struct Open {
    is_taken: bool,
    is_live: bool,
}

impl Directives {
    pub fn of(source: &str) -> Self {
        let mut all = Self::default();
        let (mut open, mut defined) = (Vec::<Open>::new(), FxHashSet::default());
        let (mut end, mut inactive_since) = (0, None);
        for line in source.split_inclusive('\n') {
            let start = end;
            end += line.len();
            let Some((keyword, rest)) = directive(line) else { continue };
            let holds = || Condition { rest, defined: &defined }.either(0);
            match (keyword, open.last_mut()) {
                ("if", _) => {
                    let is_live = inactive_since.is_none() && holds();
                    open.push(Open { is_taken: is_live || inactive_since.is_some(), is_live });
                }
                ("elif" | "else", Some(last)) => {
                    last.is_live = !last.is_taken && (keyword == "else" || holds());
                    last.is_taken |= last.is_live;
                }
                ("endif", Some(_)) => _ = open.pop(),
                ("define", _) if inactive_since.is_none() => _ = defined.insert(rest),
                ("undef", _) if inactive_since.is_none() => _ = defined.remove(rest),
                _ => continue,
            }
            all.lines.push(start..end);
            let is_over = |(_, depth): &mut (usize, usize)| {
                open.len() < *depth || open.len() == *depth && matches!(keyword, "elif" | "else")
            };
            if let Some((from, _)) = inactive_since.take_if(is_over).filter(|it| it.0 < start) {
                let is_whole = source.get(from..start).is_some_and(is_whole);
                all.branches.push(InactiveBranch { range: from..start, is_whole });
            }
            if open.last().is_some_and(|last| !last.is_live) {
                inactive_since.get_or_insert((end, open.len()));
            }
        }
        all
    }

    pub fn inactive(&self) -> impl Iterator<Item = Range<usize>> {
        self.left_out(Keep::DefaultBuild)
    }

    pub fn is_inactive(&self, offset: u32) -> bool {
        let next = self.branches.partition_point(|branch| branch.range.end <= offset as usize);
        self.branches.get(next).is_some_and(|branch| branch.range.start <= offset as usize)
    }

    pub fn left_out(&self, keep: Keep) -> impl Iterator<Item = Range<usize>> {
        let is_left_out = move |it: &&InactiveBranch| keep == Keep::DefaultBuild || !it.is_whole;
        self.branches.iter().filter(is_left_out).map(|branch| branch.range.clone())
    }

    /// `source` with spaces in place of the directives and of what is left out.
    pub fn repair<'s>(&self, source: &'s str, keep: Keep) -> Cow<'s, str> {
        if self.lines.is_empty() {
            return source.into();
        }
        let mut bytes = source.as_bytes().to_vec();
        for range in self.lines.iter().cloned().chain(self.left_out(keep)) {
            let blanked = bytes.get_mut(range).unwrap_or_default().iter_mut();
            blanked.filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        }
        String::from_utf8(bytes).map_or(source.into(), Cow::Owned)
    }
}

fn directive(line: &str) -> Option<(&str, &str)> {
    let text = without_comment(line).strip_prefix('#')?.trim_start();
    let end = text.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(text.len());
    text.split_at_checked(end).map(|(keyword, rest)| (keyword, rest.trim_start()))
}

fn without_comment(line: &str) -> &str {
    line.split("//").next().unwrap_or_default().trim()
}

/// A guess from its brackets and its end. The parser has the last word.
fn is_whole(branch: &str) -> bool {
    let mut code = branch.lines().map(without_comment);
    let last = code.rfind(|line| !line.is_empty() && !line.starts_with('#'));
    let is_balanced = |open, close| branch.matches(open).count() == branch.matches(close).count();
    is_balanced('{', '}') && last.is_none_or(|line| line.ends_with([';', '}', ']']))
}

struct Condition<'c> {
    rest: &'c str,
    defined: &'c FxHashSet<&'c str>,
}

impl Condition<'_> {
    fn either(&mut self, depth: u32) -> bool {
        let mut holds = self.both(depth);
        while self.take("||") {
            holds |= self.both(depth);
        }
        holds
    }

    fn both(&mut self, depth: u32) -> bool {
        let mut holds = self.comparison(depth);
        while self.take("&&") {
            holds &= self.comparison(depth);
        }
        holds
    }

    fn comparison(&mut self, depth: u32) -> bool {
        let left = self.operand(depth);
        match () {
            () if self.take("==") => left == self.operand(depth),
            () if self.take("!=") => left != self.operand(depth),
            () => left,
        }
    }

    fn operand(&mut self, depth: u32) -> bool {
        if depth > MAX_NESTING {
            return false;
        }
        if self.take("!") {
            return !self.operand(depth + 1);
        }
        if self.take("(") {
            let holds = self.either(depth + 1);
            self.take(")");
            return holds;
        }
        let end = self.rest.find(|c: char| !c.is_alphanumeric() && c != '_');
        let (name, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        name == "true" || self.defined.contains(name)
    }

    fn take(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }
}
