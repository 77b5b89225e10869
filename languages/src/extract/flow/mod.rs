//! Control flow: what a condition shows about types, and what locals hold after code that branches.
//!
//! A language takes part by implementing [`Flow`], which classifies its nodes. Java, C# and Swift do
//! not need to: a test of a type there binds a new name, as in `if (pet instanceof Dog dog)`, and the
//! tested name keeps its declared type.

mod arms;
mod branches;
mod conditions;

use std::ops::Range;

pub(crate) use self::arms::{Arm, Jump};
pub(crate) use self::branches::{Clause, Control, Exit, outcomes_in};
pub(crate) use self::conditions::{Condition, NarrowedMember, Outcome, TypeTest};
use super::extractor::Walk;
use super::tree::Node;

pub(crate) trait Flow: Walk {
    /// Whether a local that is given a value of unknown type is taken to keep its earlier type, as
    /// `pet` is in `pet = Dog(); pet = groom(pet)`.
    const KEEPS_EARLIER_TYPE: bool = false;

    /// `None` for a part of a condition that shows nothing about types.
    fn as_condition(node: Node<'_>) -> Option<Condition<'_>>;

    /// `None` for a statement after which the next one runs.
    fn as_control(node: Node<'_>) -> Option<Control<'_>>;

    /// Records that the result of `test` is known while the code in `range` runs.
    fn apply_test(&mut self, test: TypeTest<'_>, range: Range<u32>);
}
