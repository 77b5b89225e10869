use std::ops::Range;

use crate::{Fields, Outcome, Picture, Typed, fields_of, markdown};

/// All that a question found, as a sequence of entries of which a reply shows one page.
pub trait Answer: AnyAnswer {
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

    /// A [`record!`](crate::record) with the field `results`, and whatever the answer adds to the
    /// envelope. Its type is the answer's JSON Schema.
    fn json(&self, page: Range<usize>) -> impl Typed
    where
        Self: Sized;

    /// `None` for an answer that is no graph.
    fn picture(&self, _page: Range<usize>) -> Option<Picture> {
        None
    }

    /// The same entries with less detail, for a text that would not fit its budget.
    fn shortened(&self) -> Option<Box<dyn Answer + '_>> {
        None
    }
}

/// Gives the JSON of an answer behind `dyn Answer`. It is implemented for every answer.
pub trait AnyAnswer {
    fn fields(&self, page: Range<usize>) -> Fields;
}

impl<A: Answer> AnyAnswer for A {
    fn fields(&self, page: Range<usize>) -> Fields {
        fields_of(self.json(page))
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

    fn json(&self, page: Range<usize>) -> impl Typed {
        self.as_ref().fields(page)
    }

    fn shortened(&self) -> Option<Box<dyn Answer + '_>> {
        self.as_ref().shortened()
    }
}
