//! The arguments of the questions that follow edges from one target.

use kg_reply::{Bounds, Error};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Context;
use crate::edges::confidence::ConfidenceFloor;
use crate::scope::PathFilter;
use crate::target::{Subject, Target};

// What they all take. A doc comment here would replace theirs in the help.
#[derive(Clone, Debug, clap::Args, Deserialize, JsonSchema)]
pub struct Parameters {
    /// An id, Type.method, a bare name, path::name, path:line or a path
    pub target: String,
    #[command(flatten)]
    #[serde(flatten)]
    pub(crate) floor: ConfidenceFloor,
    #[command(flatten)]
    #[serde(flatten)]
    pub(crate) paths: PathFilter,
    /// Also list the queries and steps behind the answer; for calls, what each rung said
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

/// Declares the parts of a [`crate::Question`] that come from its `parameters`.
macro_rules! from_parameters {
    () => {
        const HAS_PICTURE: bool = true;

        fn bounds(&self) -> kg_reply::Bounds {
            self.parameters.bounds
        }

        fn explains(&self) -> bool {
            self.parameters.explain
        }
    };
}

pub(crate) use from_parameters;
