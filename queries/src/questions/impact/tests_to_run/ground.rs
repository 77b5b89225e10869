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
    /// It calls the method of a base type, and is not known to have a value of the changed type.
    Dispatch,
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
            Self::Dispatch => "possible, through a base type",
            Self::WeakEdge => "possible, by a weak edge",
            Self::Name => "possible, by a name",
            Self::Implicit => "possible, by an implicit call",
            Self::Import => "possible, by an import",
        }
    }
}

/// One step of a chain: its ground, and the doubt that it adds. The doubts were chosen on the
/// tuning suites of `gold-corpus runtime`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Reason(pub Ground, pub u8);

impl Reason {
    pub const EDGE: Self = Self(Ground::Edges, 0);
    pub const FIXTURE: Self = Self(Ground::Fixture, 0);
    pub const COVERAGE: Self = Self(Ground::Coverage, 0);
    pub const CALLER: Self = Self(Ground::Caller, 1);
    pub const WEAK_EDGE: Self = Self(Ground::WeakEdge, 1);
    /// A test names the route, as in `assertRedirects(response, reverse("cart"))`.
    pub const LINK_IN_TEST: Self = Self(Ground::WeakEdge, 1);
    /// A page or a redirect leads there, and a test may follow it.
    pub const LINK: Self = Self(Ground::WeakEdge, 4);
    pub const NO_MAKER: Self = Self(Ground::Dispatch, 4);
    /// A constructor, or a field that only a framework reads, as `form_class = CartForm` is.
    pub const PART_OF_TYPE: Self = Self(Ground::Implicit, 1);
    pub const IMPLICIT: Self = Self(Ground::Implicit, 2);
    /// A property, or code that the settings name.
    pub const SELDOM_IMPLICIT: Self = Self(Ground::Implicit, 3);
    /// Any public method of a type with a base from a dependency.
    pub const OUTSIDE_BASE: Self = Self(Ground::Implicit, 4);
    pub const RUNS_ON_LOAD: Self = Self(Ground::Import, 4);
    pub const RAN_ON_LOAD: Self = Self(Ground::Import, 1);
    /// Once code runs as its file loads, each import of that file runs it.
    pub const IMPORT: Self = Self(Ground::Import, 0);

    /// An unresolved call of a name that `declarations` symbols have.
    pub fn name(declarations: u32) -> Self {
        Self(Ground::Name, 1 + declarations.max(1).ilog2().min(4) as u8)
    }

    /// With the weaker ground, and both doubts.
    pub fn and(self, other: Self) -> Self {
        Self(self.0.max(other.0), self.1.saturating_add(other.1))
    }
}

impl Distance {
    pub const CHANGED: Self = Self { doubt: 0, ground: Ground::Changed, depth: 0 };

    /// One step further.
    pub fn then(self, reason: Reason) -> Self {
        Self { depth: self.depth + 1, ..self.weakened(reason) }
    }

    pub fn weakened(self, reason: Reason) -> Self {
        let Reason(ground, doubt) = Reason(self.ground, self.doubt).and(reason);
        // A chain that is not sure must never come before one that is.
        Self { doubt: doubt.max((!ground.is_sure()).into()), ground, ..self }
    }
}
