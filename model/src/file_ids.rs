//! Numbers for files that stay the same when other files come and go.
//!
//! A [`FileIx`] is a position in a sorted list, so a new file changes it. What is kept from one run
//! of the linker to the next is therefore encoded and hashed with a file's id in its place.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A position in [`Checkout::files`](crate::Checkout::files).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FileIx(u32);

/// The id of each position, and the reverse.
#[derive(Clone, Debug, Default)]
pub struct FileIds(Arc<(Vec<u32>, FxHashMap<u32, FileIx>)>);

/// Passes all on to another hasher, but gives it the id of each [`FileIx`].
pub struct HasherOfIds<H>(pub H);

thread_local! {
    static IN_FORCE: RefCell<Option<FileIds>> = const { RefCell::new(None) };
}

impl FileIx {
    pub const fn new(index: usize) -> Self {
        Self(index as u32)
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl FileIds {
    /// `ids` are by position.
    pub fn new(ids: Vec<u32>) -> Self {
        let positions = ids.iter().copied().zip((0..).map(FileIx)).collect();
        Self(Arc::new((ids, positions)))
    }

    /// Those that this thread [applies](Self::apply), for work that it hands to another.
    pub fn in_force() -> Self {
        IN_FORCE.with_borrow(Clone::clone).unwrap_or_default()
    }

    pub fn as_slice(&self) -> &[u32] {
        &self.0.0
    }

    /// Runs `work`, in which this thread encodes and decodes each [`FileIx`] as its id. Decoding
    /// fails for the id of a file that is gone.
    pub fn apply<T>(&self, work: impl FnOnce() -> T) -> T {
        struct Restore(Option<FileIds>);
        impl Drop for Restore {
            fn drop(&mut self) {
                IN_FORCE.set(self.0.take());
            }
        }
        let _restore = Restore(IN_FORCE.replace(Some(self.clone())));
        work()
    }
}

fn id_of(position: u32) -> u32 {
    let id_in = |ids: &FileIds| ids.as_slice().get(position as usize).copied();
    IN_FORCE.with_borrow(|ids| ids.as_ref().and_then(id_in)).unwrap_or(position)
}

impl Serialize for FileIx {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u32(id_of(self.0))
    }
}

impl<'de> Deserialize<'de> for FileIx {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let id = u32::deserialize(deserializer)?;
        let find = |ids: &FileIds| ids.0.1.get(&id).copied();
        let position = IN_FORCE.with_borrow(|ids| ids.as_ref().map_or(Some(Self(id)), find));
        position.ok_or_else(|| D::Error::custom("the file is gone"))
    }
}

/// It is hashed as an `i32`, which no other index is, so that [`HasherOfIds`] can tell it from them.
impl Hash for FileIx {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_i32(self.0.cast_signed());
    }
}

impl<H: Hasher> Hasher for HasherOfIds<H> {
    fn finish(&self) -> u64 {
        self.0.finish()
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }

    fn write_i32(&mut self, position: i32) {
        self.0.write_u32(id_of(position.cast_unsigned()));
    }
}
