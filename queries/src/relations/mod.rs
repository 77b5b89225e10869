//! The questions that follow edges from one target, and the one MCP tool that asks any of them.

mod deps;
mod hierarchy;
mod path;
mod refs;
mod request;
mod usage;

use schemars::JsonSchema;
use serde::Deserialize;

pub use self::deps::DepsRequest;
pub(crate) use self::deps::Import;
pub use self::hierarchy::{HierarchyRequest, ImplsRequest};
pub use self::path::PathRequest;
pub use self::refs::RefsRequest;
pub use self::request::RelationsRequest;
use crate::confidence::ConfidenceFloor;
use crate::scope::PathFilter;
use crate::target::{Subject, Target};
use crate::{Bounds, Context, Error};

// What they all take. A doc comment here would replace theirs in the help.
#[derive(Clone, Debug, clap::Args, Deserialize, JsonSchema)]
pub(crate) struct Parameters {
    /// An id, Type.method, a bare name, path::name, path:line or a path
    pub target: String,
    #[command(flatten)]
    #[serde(flatten)]
    pub floor: ConfidenceFloor,
    #[command(flatten)]
    #[serde(flatten)]
    pub paths: PathFilter,
    /// Also print the Cypher that ran; for calls, what each rung said and which guesses were refuted
    #[arg(long)]
    #[serde(default)]
    pub explain: bool,
    #[command(flatten)]
    #[serde(flatten)]
    pub bounds: Bounds,
}

impl Parameters {
    pub fn subject(&self, context: &Context) -> Result<Subject, Error> {
        Subject::of(context, Target::resolve(context, &self.target)?)
    }
}

/// The depths from 1 to `depth`, where 0 means no bound.
pub(crate) fn depths(depth: usize) -> impl Iterator<Item = usize> {
    1..=if depth == 0 { usize::MAX } else { depth }
}

/// Declares the parts of a [`crate::Question`] that come from its `parameters`.
macro_rules! from_parameters {
    () => {
        fn bounds(&self) -> crate::Bounds {
            self.parameters.bounds
        }

        fn explains(&self) -> bool {
            self.parameters.explain
        }
    };
}

pub(crate) use from_parameters;
