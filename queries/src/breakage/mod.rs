//! What an edit has broken, from the linked trees before and after it. It needs no graph.
//!
//! An agent is told of these unasked, so whatever is in doubt is left out.

mod arguments;
mod names;
mod pair;
mod removed_files;
mod uses;

pub use self::uses::{BrokenUses, broken_uses};
pub use crate::questions::check::unaccepted::{RuleBreak, rule_breaks};
pub use crate::questions::cycles::appeared::{NewCycle, new_cycles};
