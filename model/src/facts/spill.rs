//! Encoded bodies, which a very large checkout keeps outside memory.

use std::borrow::Cow;
use std::sync::Arc;

/// Fewer bytes than this are not worth a read.
const MIN_SPILLED_BYTES: usize = 128;

/// A place for bytes, which keeps them until it is dropped.
pub trait Spill: Send + Sync {
    /// Returns where the bytes start, or `None` if there is no room.
    fn write(&self, bytes: &[u8]) -> Option<u64>;

    fn read(&self, start: u64, length: usize) -> Vec<u8>;
}

#[derive(Clone)]
pub(super) enum Encoded {
    InMemory(Box<[u8]>),
    Spilled { to: Arc<dyn Spill>, start: u64, length: usize },
}

impl Encoded {
    pub fn bytes(&self) -> Cow<'_, [u8]> {
        match self {
            Self::InMemory(bytes) => Cow::Borrowed(bytes),
            Self::Spilled { to, start, length } => Cow::Owned(to.read(*start, *length)),
        }
    }

    pub fn spill(&mut self, to: &Arc<dyn Spill>) {
        if let Self::InMemory(bytes) = self
            && bytes.len() >= MIN_SPILLED_BYTES
            && let Some(start) = to.write(bytes)
        {
            *self = Self::Spilled { to: Arc::clone(to), start, length: bytes.len() };
        }
    }
}
