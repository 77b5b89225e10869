//! Renders one bounded page of an answer: as text, in the JSON envelope, or as a picture.
//!
//! Whatever kg has to say implements [`Answer`]. This crate derives the verdict and the warnings,
//! fits the page into its budget, and knows the JSON Schema of every answer from its type.

mod answer;
mod audience;
mod bounds;
mod causes;
mod envelope;
mod error;
pub mod listing;
pub mod markdown;
mod outcome;
mod page;
mod picture;
mod printable;
mod record;
mod shape;
mod tokens;

pub use answer::{Answer, AnyAnswer};
pub use audience::Audience;
pub use bounds::{Bounds, DEFAULT_BUDGET, longest_fit, on_page};
pub use envelope::Envelope;
pub use error::{Candidate, Error, ErrorKind};
pub use outcome::{Coverage, Found, Outcome, Verdict};
pub use page::{Format, Page, Reply, show};
pub use picture::{Picture, Stroke};
pub use printable::{csv_text, printable};
pub use record::{Fields, Typed, fields_of};
pub use shape::{Flags, Shape};
pub use tokens::{BYTES_PER_TOKEN, estimate_tokens};
