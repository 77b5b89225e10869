use serde::{Deserialize, Serialize};

use crate::coverage::Coverage;
use crate::liveness::{Liveness, LivenessFacts};
use crate::routes::{Endpoint, EndpointUse};
use crate::{
    Evidence, FileIx, FrameworkId, Name, Position, ReferenceKind, SymbolRef, spelled_enum,
};

/// Everything that linking learns about a checkout. The same files give the same order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Links {
    pub edges: Vec<Edge>,
    pub imports: Vec<ImportEdge>,
    pub unresolved: Vec<UnresolvedCall>,
    /// Each member has at most one owner.
    pub owners: Vec<Ownership>,
    /// Sorted by the place of their declaration.
    pub endpoints: Vec<Endpoint>,
    pub endpoint_uses: Vec<EndpointUse>,
    /// The requests to other hosts, each named by its method and its path.
    pub remote_requests: Vec<UnresolvedCall>,
    /// The classes and tables whose rows a framework stores, sorted.
    pub models: Vec<SymbolRef>,
    /// The frameworks that found anything, sorted.
    pub frameworks: Vec<FrameworkId>,
    /// The call counts of each file.
    pub calls: Vec<CallCounts>,
    pub liveness_facts: LivenessFacts,
    /// Empty until it is worked out, after the last rung.
    #[serde(skip)]
    pub liveness: Liveness,
    /// Empty until it is taken from the stored evidence, before liveness is worked out.
    #[serde(skip)]
    pub coverage: Coverage,
}

impl Links {
    /// Adds a later [part](crate::LinkParts). Only one part may have endpoints, models or coverage.
    pub fn append(&mut self, later: Self) {
        self.edges.extend(later.edges);
        self.imports.extend(later.imports);
        self.unresolved.extend(later.unresolved);
        self.owners.extend(later.owners);
        self.endpoints.extend(later.endpoints);
        self.endpoint_uses.extend(later.endpoint_uses);
        self.remote_requests.extend(later.remote_requests);
        self.models.extend(later.models);
        self.frameworks.extend(later.frameworks);
        self.calls.extend(later.calls);
        self.liveness_facts.append(later.liveness_facts);
        self.coverage.symbols.extend(later.coverage.symbols);
        self.coverage.tests.extend(later.coverage.tests);
    }

    /// Makes the `DISPATCHES` edges the reverse of the `OVERRIDES` edges.
    pub fn renew_dispatches(&mut self) {
        self.edges.retain(|edge| edge.kind != EdgeKind::Dispatches);
        let overrides = self.edges.iter().filter(|edge| edge.kind == EdgeKind::Overrides);
        let reversed = |edge: &Edge| Edge {
            from: edge.to,
            to: edge.from,
            kind: EdgeKind::Dispatches,
            ..*edge
        };
        let dispatches: Vec<_> = overrides.map(reversed).collect();
        self.edges.extend(dispatches);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edge {
    pub from: SymbolRef,
    pub to: SymbolRef,
    pub kind: EdgeKind,
    pub evidence: Evidence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum EdgeKind {
    Calls,
    References(ReferenceKind),
    Extends,
    Implements,
    Overrides,
    Dispatches,
    Loads,
}

impl EdgeKind {
    /// The edge's table in the graph.
    pub fn label(self) -> &'static str {
        match self {
            Self::Calls => "CALLS",
            Self::References(_) => "REFERENCES",
            Self::Extends => "EXTENDS",
            Self::Implements => "IMPLEMENTS",
            Self::Overrides => "OVERRIDES",
            Self::Dispatches => "DISPATCHES",
            Self::Loads => "LOADS",
        }
    }

    /// One of the kinds that have this label.
    pub fn labelled(label: &str) -> Option<Self> {
        use EdgeKind::*;
        let reference = References(ReferenceKind::Value);
        let kinds = [Calls, reference, Extends, Implements, Overrides, Dispatches, Loads];
        kinds.into_iter().find(|kind| kind.label() == label)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImportEdge {
    pub from: FileIx,
    pub to: ImportTarget,
    pub type_only: bool,
    pub deferred: bool,
    pub evidence: Evidence,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum ImportTarget {
    File(FileIx),
    /// A dependency outside the root.
    Package(Name),
}

/// A member declared outside its type's body, such as a Go method or an item of a Rust `impl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ownership {
    pub owner: SymbolRef,
    pub member: SymbolRef,
}

/// A call site with no known target. A guess from its name may stand beside it as a weak edge.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnresolvedCall {
    pub from: SymbolRef,
    pub name: Name,
    pub position: Position,
    pub reason: UnresolvedReason,
}

spelled_enum! {
    UnresolvedReason {
        /// The receiver's type is not known.
        UnknownReceiver = "unknown_receiver",
        /// The receiver is known, and has no member of that name.
        UnknownMember = "unknown_member",
        /// Nothing in scope has that name.
        UnknownName = "unknown_name",
        /// It comes from an import that neither a manifest nor the standard library explains.
        UnknownImport = "unknown_import",
        /// The callee is a parameter or a local whose value is not known.
        LocalValue = "local_value",
        /// Following it took more steps, or went deeper, than one site may.
        TooComplex = "too_complex",
        /// A request that no one endpoint surely fits. Its name is its method and its path, or the
        /// name of a route.
        UnknownRoute = "unknown_route",
    }
}

/// What became of call sites.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema,
)]
pub struct CallCounts {
    /// Bound to a symbol of the project.
    pub internal: u64,
    /// Known to leave the project.
    pub external: u64,
    pub unresolved: u64,
}

impl CallCounts {
    pub fn total(self) -> u64 {
        self.internal + self.external + self.unresolved
    }

    /// The share of sites that are internal or external. `None` without any site.
    pub fn resolved_share(self) -> Option<f64> {
        (self.total() > 0).then(|| (self.internal + self.external) as f64 / self.total() as f64)
    }
}

impl std::iter::Sum for CallCounts {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), |sum, next| Self {
            internal: sum.internal + next.internal,
            external: sum.external + next.external,
            unresolved: sum.unresolved + next.unresolved,
        })
    }
}
