//! The endpoints of a web application, and the requests that lead to them.

mod pattern;

use serde::{Deserialize, Serialize};

pub use self::pattern::{Fit, PathPattern, UNKNOWN, Url};
use crate::{Evidence, FrameworkId, Name, Position, SourceFile, SymbolRef};

/// The method of an endpoint that takes all, and of a request whose method is not known.
pub const ANY_METHOD: &str = "ANY";
/// In the order in which endpoints are listed.
pub const METHODS: &[&str] =
    &["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE", "CONNECT", ANY_METHOD];

/// One method on one full path.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Endpoint {
    pub method: Name,
    pub pattern: PathPattern,
    /// What code calls it by, as in `reverse("shop:cart")`. It may be empty.
    pub name: Name,
    pub framework: FrameworkId,
    /// The symbol whose text declares the route.
    pub declared_in: SymbolRef,
    pub position: Position,
    /// `None` if the handler is outside the project, or could not be found.
    pub handler: Option<SymbolRef>,
    /// The middleware and guards of the project that run first, outermost first.
    pub middleware: Vec<SymbolRef>,
}

/// A place that requests an endpoint, or names it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct EndpointUse {
    pub from: SymbolRef,
    /// A position in [`Links::endpoints`](crate::Links::endpoints).
    pub endpoint: usize,
    pub evidence: Evidence,
}

/// The id of each endpoint, in order: `urls.py::GET /users/{id}#endpoint`. Where a file declares the
/// same one again, the later ones get `~2`, `~3` and so on.
pub fn endpoint_ids(endpoints: &[Endpoint], files: &[SourceFile]) -> Vec<String> {
    let mut counts = rustc_hash::FxHashMap::<String, u32>::default();
    let id = |it: &Endpoint| {
        let file = &files[it.declared_in.file.index()].path;
        let plain = format!("{file}::{} {}", it.method, it.pattern.shown());
        match *counts.entry(plain.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => format!("{plain}#endpoint"),
            count => format!("{plain}#endpoint~{count}"),
        }
    };
    endpoints.iter().map(id).collect()
}

/// Whether a request with one of these methods reaches an endpoint with the other.
pub fn methods_agree(one: &str, other: &str) -> bool {
    one == other || one == ANY_METHOD || other == ANY_METHOD
}
