//! The tests of types in a condition, and the narrowing that follows from them.

use std::ops::Range;

use kg_model::facts::{Binding, Expr, ExprIx, Meaning};

use super::Flow;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

/// How many nodes of a condition are searched for tests of a type.
const MAX_CONDITION_TERMS: usize = 16;
/// How many tests of members, such as `self.node`, are remembered.
const MAX_NARROWED_MEMBERS: usize = 16;

/// One node of a condition.
pub(crate) enum Condition<'t> {
    /// Parentheses, or another wrapper that has the value of its content.
    Group(Node<'t>),
    Not(Node<'t>),
    And(Node<'t>, Node<'t>),
    Or(Node<'t>, Node<'t>),
    TypeTest(TypeTest<'t>),
}

/// The claim that `subject` is a `ty`, or that it is not.
#[derive(Clone, Copy)]
pub(crate) struct TypeTest<'t> {
    pub subject: Node<'t>,
    pub ty: Node<'t>,
    pub holds: bool,
}

/// A condition, and whether it was true.
pub(crate) type Outcome<'t> = (Node<'t>, bool);

pub(crate) struct NarrowedMember {
    spelling: Box<str>,
    range: Range<u32>,
    ty: ExprIx,
    holds: bool,
}

impl<'t> Condition<'t> {
    /// For a node with the fields `left` and `right`.
    pub fn and(node: Node<'t>) -> Option<Self> {
        Some(Self::And(node.field("left")?, node.field("right")?))
    }

    /// For a node with the fields `left` and `right`.
    pub fn or(node: Node<'t>) -> Option<Self> {
        Some(Self::Or(node.field("left")?, node.field("right")?))
    }

    /// A test that is true when `subject` is a `ty`.
    pub fn is_instance(subject: Node<'t>, ty: Node<'t>) -> Option<Self> {
        Some(Self::TypeTest(TypeTest { subject, ty, holds: true }))
    }
}

impl<L> Extractor<'_, L>
where
    Self: Flow,
{
    /// The tests whose results follow from `outcome`. A true `a && b` decides both operands, and so
    /// does a false `a || b`. A false `a && b` decides neither.
    pub fn type_tests(outcome: Outcome<'_>) -> Vec<TypeTest<'_>> {
        let (mut tests, mut pending) = (Vec::new(), vec![outcome]);
        for _ in 0..MAX_CONDITION_TERMS {
            let Some((node, is_true)) = pending.pop() else { break };
            match (Self::as_condition(node), is_true) {
                (Some(Condition::Group(inner)), _) => pending.push((inner, is_true)),
                (Some(Condition::Not(inner)), _) => pending.push((inner, !is_true)),
                (Some(Condition::And(left, right)), true)
                | (Some(Condition::Or(left, right)), false) => {
                    pending.extend([(left, is_true), (right, is_true)]);
                }
                (Some(Condition::TypeTest(test)), _) => {
                    tests.push(TypeTest { holds: test.holds == is_true, ..test });
                }
                _ => {}
            }
        }
        tests
    }

    /// Narrows what the condition of `outcome` tests, for the code in `range`.
    pub fn assume(&mut self, outcome: Outcome<'_>, range: Range<u32>) {
        for test in Self::type_tests(outcome) {
            self.apply_test(test, range.clone());
        }
    }

    /// Records whether `subject`, a name or a member, is a `ty` while the code in `range` runs.
    pub fn narrow(&mut self, subject: Node<'_>, ty: ExprIx, holds: bool, range: Range<u32>) {
        if range.is_empty() {
            return;
        }
        if subject.first().is_some() {
            self.narrowed.retain(|test| test.range.end > subject.start());
            if self.narrowed.len() == MAX_NARROWED_MEMBERS {
                self.narrowed.remove(0);
            }
            return self.narrowed.push(NarrowedMember {
                spelling: subject.text().into(),
                range,
                ty,
                holds,
            });
        }
        let name = subject.text().into();
        let subject = self.name(subject);
        let meaning = Meaning::Local(self.add(Expr::Narrow { subject, ty, holds }));
        let (scope, from, until) = (self.here.scope, range.start, range.end);
        self.facts.add_binding(Binding { name, scope, from, until, inactive: false, meaning });
    }

    /// The value of the member at `node`, narrowed by the latest test of the same spelling: in
    /// `if isinstance(self.pet, Dog): self.pet.bark()`, the second `self.pet` is a `Dog`.
    pub fn narrowed(&mut self, node: Node<'_>, subject: ExprIx) -> ExprIx {
        let applies = |test: &&NarrowedMember| {
            test.range.contains(&node.start()) && *test.spelling == *node.text()
        };
        match self.narrowed.iter().rfind(applies) {
            Some(&NarrowedMember { ty, holds, .. }) => {
                self.add(Expr::Narrow { subject, ty, holds })
            }
            None => subject,
        }
    }
}
