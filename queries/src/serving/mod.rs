//! What a server needs besides the questions.

mod background;
mod batch;
mod checkouts;
mod recap;

pub use background::{BackgroundIndex, IndexRequest};
pub use batch::BatchRequest;
pub use checkouts::{Checkouts, Pool};
pub use recap::{Journal, RecapRequest};
