use std::ops::Range;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::reply::{Picture, markdown};
use crate::{Bounds, Context, Error, Fields, Focus, Outcome};

/// A typed request. Its fields and their doc comments are both the flags of a command and the
/// arguments of an MCP tool.
pub trait Question: DeserializeOwned + JsonSchema {
    type Answer: Answer;

    /// Whether the command line prints the whole answer unless it is given a bound.
    const UNBOUNDED_ON_COMMAND_LINE: bool = false;

    /// Whether its answer has a Markdown form of its own.
    const HAS_MARKDOWN: bool = false;

    fn bounds(&self) -> Bounds;

    /// Whether the reply also has the Cypher that ran.
    fn explains(&self) -> bool {
        false
    }

    fn answer(&self, context: &Context) -> Result<Self::Answer, Error>;

    /// The symbols whose uncertain sites a warm language server should settle first.
    fn focus(&self, _: &Context) -> Result<Option<Focus>, Error> {
        Ok(None)
    }
}

/// All that a question found, as a sequence of entries of which a reply shows one page.
pub trait Answer {
    /// How many entries there are, over all of the answer's lists.
    fn entries(&self) -> usize;

    /// How many `results` there are, on all pages together.
    fn total(&self) -> usize {
        self.entries()
    }

    /// What it found, and what it could not see. The reply derives its verdict and warnings from this.
    fn outcome(&self) -> Outcome;

    /// The text of `page`, with each line ended. The reply adds warnings and how to continue.
    fn text(&self, page: Range<usize>) -> String;

    /// Whether the text is for a program, which needs its control characters as they are.
    fn is_verbatim(&self) -> bool {
        false
    }

    fn markdown(&self, page: Range<usize>) -> String {
        markdown::block("text", &self.text(page))
    }

    fn json(&self, page: Range<usize>) -> Fields;

    /// `None` for an answer that is no graph.
    fn picture(&self, _page: Range<usize>) -> Option<Picture> {
        None
    }

    /// The same entries with less said of each, for a text that would not fit its budget.
    fn shortened(&self) -> Option<Box<dyn Answer + '_>> {
        None
    }
}

/// Lets a request choose between questions.
impl Answer for Box<dyn Answer> {
    fn entries(&self) -> usize {
        self.as_ref().entries()
    }

    fn total(&self) -> usize {
        self.as_ref().total()
    }

    fn outcome(&self) -> Outcome {
        self.as_ref().outcome()
    }

    fn text(&self, page: Range<usize>) -> String {
        self.as_ref().text(page)
    }

    fn is_verbatim(&self) -> bool {
        self.as_ref().is_verbatim()
    }

    fn markdown(&self, page: Range<usize>) -> String {
        self.as_ref().markdown(page)
    }

    fn picture(&self, page: Range<usize>) -> Option<Picture> {
        self.as_ref().picture(page)
    }

    fn json(&self, page: Range<usize>) -> Fields {
        self.as_ref().json(page)
    }

    fn shortened(&self) -> Option<Box<dyn Answer + '_>> {
        self.as_ref().shortened()
    }
}
