//! Records whose bodies a piece of work has read. The record is kept by the thread.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

/// Stands for the bodies of one version of a file. A collision only repeats some work.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Hash,
)]
pub struct BodyId([u8; 4]);

thread_local! {
    /// Most reads in a row are in one file.
    static LAST: Cell<Option<BodyId>> = const { Cell::new(None) };
    static READ: RefCell<Option<FxHashSet<BodyId>>> = const { RefCell::new(None) };
}

impl BodyId {
    pub fn of(text: &str) -> Self {
        Self((xxhash_rust::xxh3::xxh3_64(text.as_bytes()) as u32).to_le_bytes())
    }

    /// Says that the current work depends on these bodies, or on where exactly something stands in
    /// their file.
    #[inline]
    pub fn note(self) {
        if !self.was_just_noted() {
            self.add();
        }
    }

    /// Whether these were the last to be noted, so that noting them again would add nothing.
    #[inline]
    pub fn was_just_noted(self) -> bool {
        LAST.get() == Some(self)
    }

    #[cold]
    fn add(self) {
        LAST.set(Some(self));
        READ.with_borrow_mut(|read| read.as_mut().map(|read| read.insert(self)));
    }
}

pub fn recording<T>(work: impl FnOnce() -> T) -> (Vec<BodyId>, T) {
    LAST.set(None);
    READ.set(Some(FxHashSet::default()));
    let outcome = work();
    (READ.take().into_iter().flatten().collect(), outcome)
}
