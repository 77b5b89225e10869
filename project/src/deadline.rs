//! Indexing that stops when its time is up, and goes on in a later run.

use std::time::Instant;

/// Where a refresh stopped. What it had done by then is in the cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unfinished {
    /// Another process held the writer's lock for the whole time.
    Waiting,
    Parsing {
        left: usize,
        total: usize,
    },
    Linking,
    Loading,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Deadline(pub Option<Instant>);

impl Deadline {
    pub const NONE: Self = Self(None);

    pub fn is_past(self) -> bool {
        self.0.is_some_and(|deadline| Instant::now() >= deadline)
    }
}
