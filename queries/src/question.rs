use kg_reply::{Answer, Bounds, Error, ErrorKind, Flags, Shape};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::across::{Joined, Repository};
use crate::{Context, Focus};

/// A typed request. Its fields and their doc comments are both the flags of a command and the
/// arguments of an MCP tool.
pub trait Question: DeserializeOwned + JsonSchema + 'static {
    type Answer: Answer + 'static;

    /// Whether the command line prints the whole answer unless it is given a bound.
    const UNBOUNDED_ON_COMMAND_LINE: bool = false;

    /// Whether its answer has a Markdown form of its own.
    const HAS_MARKDOWN: bool = false;

    /// Whether its answer can be drawn.
    const HAS_PICTURE: bool = false;

    /// Whether it can be followed into other checkouts.
    const CROSSES: bool = false;

    /// The JSON Schema of the answer. A question that has several kinds of answer chooses by `flags`.
    fn shape(_flags: Flags) -> Shape {
        Shape::of::<Self::Answer>()
    }

    fn bounds(&self) -> Bounds;

    /// Whether the reply also says how it was answered.
    fn explains(&self) -> bool {
        false
    }

    /// Whether it can usually be answered from the overlay, and so need not wait for the graph.
    fn reads_overlay(&self) -> bool {
        false
    }

    /// Its free text, which the command line reads from standard input if it is `-`.
    fn text(&mut self) -> Option<&mut String> {
        None
    }

    fn answer(&self, context: &Context) -> Result<Self::Answer, Error>;

    /// The answer of `home`, with what `others` add to it.
    fn answer_across(&self, _home: &Repository, _others: &[&Repository]) -> Result<Joined, Error> {
        let advice =
            "ask each by itself; callers, refs, impls, impact, changes, dead code and routes can";
        Err(Error::new(ErrorKind::BadRequest, "this question cannot take other checkouts")
            .with_advice(advice))
    }

    /// The symbols whose uncertain sites a warm language server should settle first.
    fn focus(&self, _: &Context) -> Result<Option<Focus>, Error> {
        Ok(None)
    }
}

/// A front end that offers questions. [`questions::register`](crate::questions::register) names each
/// one to it.
pub trait Registry {
    fn command<Q: Question + clap::Args>(&mut self, _name: &'static str) {}

    /// An MCP tool.
    fn tool<Q: Question>(&mut self, _name: &str) {}

    /// The tool's name has `_` where the command's has `-`.
    fn command_and_tool<Q: Question + clap::Args>(&mut self, name: &'static str) {
        self.command::<Q>(name);
        self.tool::<Q>(&name.replace('-', "_"));
    }
}
