//! Finds the matches that came out wrong, in the syntax tree of the new text.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use kg_languages::HasSpec;
use kg_languages::rewriting::Flaw;
use tree_sitter::Node;

use super::clash::{self, Moved};
use super::output::Output;
use super::site::{Site, trimmed};
use super::splice::{Operand, Spliced};
use super::syntax::{self};
use super::{Job, Template};

/// What came out wrong for one match.
pub(super) enum Fault {
    Syntax,
    /// These operands no longer form one node, as when `a + b` is put into `$X * 2`. Each says
    /// whether it can be parenthesised.
    Split(Vec<(Operand, bool)>),
    /// A trailing comma has changed its meaning, as when `f(a,)` becomes the tuple `(a,)`.
    Comma,
    Unnamed,
}

/// One attempt at a file, parsed.
pub(super) struct Attempt<'a, 't> {
    pub template: &'a Template,
    pub old: &'a str,
    pub out: &'a Output<'a>,
    pub root: Node<'a>,
    pub jobs: &'a [Job<'t>],
    /// The matches that changed, in order, each with the index of its job.
    pub changed: &'a [(usize, Spliced<'t>)],
}

impl Attempt<'_, '_> {
    /// The faults, by index in `changed`. If there are new syntax errors only those are reported,
    /// since the rest of the tree cannot be trusted.
    pub fn faults(&self, known: &[Flaw]) -> BTreeMap<usize, Fault> {
        let broken = self.broken(known);
        if !broken.is_empty() {
            return broken.into_iter().map(|at| (at, Fault::Syntax)).collect();
        }
        let mut faults: BTreeMap<_, _> =
            (0..self.changed.len()).filter_map(|at| Some((at, self.fault(at)?))).collect();
        for &(owner, at) in &self.out.moved {
            let node = self.root.descendant_for_byte_range(at, at + 1);
            if !std::iter::successors(node, Node::parent).take(2).any(syntax::is_comment) {
                let after = self.changed.partition_point(|it| self.site(it.0).range.start <= owner);
                faults.insert(after.saturating_sub(1), Fault::Unnamed);
            }
        }
        faults
    }

    /// The matches to blame for syntax errors that the file did not have.
    fn broken(&self, known: &[Flaw]) -> BTreeSet<usize> {
        let mut unseen = HashMap::<_, usize>::new();
        for flaw in known {
            *unseen.entry((flaw.kind, flaw.range.start)).or_default() += 1;
        }
        let mut alone = HashMap::new();
        let mut parses_alone = |at: usize| {
            let (job, spliced) = &self.changed[at];
            let old = &self.old[self.site(*job).range.clone()];
            let new = &self.out.edited.text[spliced.range.clone()];
            *alone
                .entry(at)
                .or_insert_with(|| syntax::parses_like(self.template.language, old, new))
        };
        let (mut broken, mut suspects) = (BTreeSet::new(), BTreeSet::new());
        for Flaw { kind, range } in
            syntax::flaws(self.template.language, self.root, &self.out.edited.text)
        {
            let touched = self.touching(&range);
            let count = unseen.get_mut(&(kind, self.out.edited.origin(range.start)));
            if let Some(count) = count.filter(|it| **it > 0) {
                *count -= 1;
                // A match inside an existing syntax error is parsed alone, because that error would
                // hide a new one.
                let is_inside = |at: &usize| {
                    let own = &self.changed[*at].1.range;
                    range.start <= own.start && own.end <= range.end
                };
                broken
                    .extend(touched.filter(is_inside).filter(|&at| parses_alone(at) != Some(true)));
                continue;
            }
            let culprits: Vec<_> =
                touched.clone().filter(|&at| parses_alone(at) == Some(false)).collect();
            match (culprits.is_empty(), touched.is_empty()) {
                (false, _) => broken.extend(culprits),
                (true, false) => suspects.extend(touched),
                (true, true) => suspects.extend([self.nearest(&range, touched.start)]),
            }
        }
        if broken.is_empty() {
            // Code that the pattern does not name is the likelier cause.
            let has_unnamed = |at: &&usize| self.changed[**at].1.has_unnamed_code();
            broken.extend(suspects.iter().filter(has_unnamed));
        }
        if broken.is_empty() { suspects } else { broken }
    }

    fn fault(&self, at: usize) -> Option<Fault> {
        let ((job, spliced), new) = (&self.changed[at], &self.out.edited.text);
        for &(start, old) in spliced.unnamed.iter().filter(|(_, old)| old.kind() != ";") {
            let same = syntax::starting_at(self.root, start).find(|it| it.kind() == old.kind());
            let parent = same.and_then(|it| it.parent());
            if old.kind() == "," {
                // A comma after a single item could make a tuple of it.
                let is_list = |it: Node| {
                    it.named_children(&mut it.walk()).filter(|it| !it.is_extra()).count() > 1
                };
                let old_kind = old.parent().map(|it| it.kind());
                if !parent.is_some_and(|it| Some(it.kind()) == old_kind || is_list(it)) {
                    return Some(Fault::Comma);
                }
            } else if parent.is_none_or(|it| {
                !new[it.start_byte().min(spliced.range.start)..spliced.range.start]
                    .trim()
                    .is_empty()
            }) {
                return Some(Fault::Unnamed);
            }
        }
        let site = self.site(*job);
        if self.loses_statement(site.node, &spliced.range) {
            return Some(Fault::Split(vec![(Operand::Whole, false)]));
        }
        let split = spliced.operands.iter().filter_map(|&(operand, ref range, can_wrap)| {
            let ends_there = operand != Operand::Whole || site.tail.is_empty();
            let captured = spliced.captured.iter().find(|it| it.0 == operand).map(|it| it.1);
            let old = captured.or((operand == Operand::Whole && can_wrap).then_some(site.node));
            let moved = old.and_then(|old| self.moved(old, range, captured.is_some()));
            if moved.as_ref().is_some_and(Moved::is_stranded) {
                return Some((operand, false));
            }
            let is_split = syntax::is_split(self.root, new, range.clone(), ends_there)
                || moved.is_some_and(|it| it.clashes());
            is_split.then_some((operand, can_wrap))
        });
        let split: Vec<_> = split.collect();
        (!split.is_empty()).then_some(Fault::Split(split))
    }

    fn moved<'n>(
        &'n self,
        old: Node<'n>,
        new: &Range<usize>,
        is_captured: bool,
    ) -> Option<Moved<'n>> {
        let range = trimmed(&self.out.edited.text, new.clone());
        let new = self.root.named_descendant_for_byte_range(range.start, range.end)?;
        let (language, is_exact) = (self.template.language, new.byte_range() == range);
        (!range.is_empty()).then_some(Moved { language, old, new, is_exact, is_captured })
    }

    /// Whether a JavaScript statement now continues the previous one, as `(a)` does after a line
    /// `b = c` with no semicolon.
    fn loses_statement(&self, old: Node, new: &Range<usize>) -> bool {
        let new = trimmed(&self.out.edited.text, new.clone());
        let top = std::iter::successors(Some(old), Node::parent).last().unwrap_or(old);
        self.template.language.spec().rewriting.joins_lines
            && !new.is_empty()
            && clash::starts_statement(top, old.start_byte())
            && !clash::starts_statement(self.root, new.start)
    }

    fn touching(&self, range: &Range<usize>) -> Range<usize> {
        let start = self.changed.partition_point(|(_, it)| it.range.end < range.start);
        start..self.changed.partition_point(|(_, it)| it.range.start <= range.end)
    }

    /// The match before `range`, or the one after it if only white space lies between.
    fn nearest(&self, range: &Range<usize>, next: usize) -> usize {
        let follows = self.changed.get(next).is_some_and(|(_, it)| {
            self.out.edited.text[range.end..it.range.start].trim_start().is_empty()
        });
        if follows { next } else { next.saturating_sub(1) }
    }

    fn site(&self, job: usize) -> &Site<'_> {
        &self.jobs[job].site
    }
}
