//! Why a test may run a change, and how doubtful that is.

use schemars::JsonSchema;
use serde::Serialize;

/// A chain has the ground of its weakest step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Ground {
    Changed,
    /// Coverage saw the test run the change, or a function that uses it.
    Coverage,
    Edges,
    Fixture,
    /// Coverage saw it run a function that calls the change, but not the change itself.
    Caller,
    WeakEdge,
    /// An unresolved call has the name.
    Name,
    /// The language or a library calls it, on a value of its type.
    Implicit,
    /// It may run while its file loads, or be handed on from there.
    Import,
}

/// The lesser is the likelier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Distance {
    /// The sum of the doubts of the guesses in the chain, which is 0 for a sure one.
    pub doubt: u8,
    pub ground: Ground,
    pub depth: usize,
}

impl Ground {
    pub fn is_sure(self) -> bool {
        self <= Self::Fixture
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Changed => "changed",
            Self::Coverage => "by coverage",
            Self::Edges => "by edges",
            Self::Fixture => "by a fixture",
            Self::Caller => "possible, by the coverage of a caller",
            Self::WeakEdge => "possible, by a weak edge",
            Self::Name => "possible, by a name",
            Self::Implicit => "possible, by an implicit call",
            Self::Import => "possible, by an import",
        }
    }

    /// The doubt that one step on this ground adds.
    fn doubt(self) -> u8 {
        match self {
            Self::Changed | Self::Coverage | Self::Edges | Self::Fixture => 0,
            Self::Caller | Self::WeakEdge | Self::Name | Self::Implicit => 2,
            Self::Import => 4,
        }
    }
}

impl Distance {
    pub const CHANGED: Self = Self { doubt: 0, ground: Ground::Changed, depth: 0 };

    /// One step further, on `ground`.
    pub fn then(self, ground: Ground) -> Self {
        // Once code runs as its file loads, each import of that file runs it.
        let doubt = if ground == Ground::Import && self.ground == ground { 0 } else { ground.doubt() };
        Self {
            doubt: self.doubt.saturating_add(doubt),
            ground: self.ground.max(ground),
            depth: self.depth + 1,
        }
    }
}
