//! A list of a file's facts, of which only the items in the file's interface need to be in memory.
//!
//! The other items belong to its *bodies*. They are decoded when they are first used, and each use
//! is [noted](super::body_reads), so the linker knows who has looked beyond the interface.

use std::borrow::Cow;
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, OnceLock};

use serde::de::DeserializeOwned;
use serde::ser::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::body_reads::BodyId;
use super::spill::{Encoded, Spill};
use super::subset::Subset;

/// What a [`List`] can hold.
pub trait Item: Clone + Serialize + DeserializeOwned {}

impl<T: Clone + Serialize + DeserializeOwned> Item for T {}

/// It dereferences to all of its items, which counts as reading the bodies.
#[derive(Clone)]
pub struct List<T> {
    /// This is set whenever `packed` is not.
    all: OnceLock<Vec<T>>,
    packed: Option<Box<Packed<T>>>,
    in_interface: Subset,
    body: BodyId,
}

#[derive(Clone)]
struct Packed<T> {
    interface: Vec<T>,
    /// The other items.
    rest: Encoded,
}

impl<T: Item> List<T> {
    /// The item at `index`. This reads the bodies only if it is not in the interface.
    #[inline]
    pub fn at(&self, index: usize) -> &T {
        if !self.in_interface.contains(index) {
            return &self[index];
        }
        match (self.all.get(), &self.packed) {
            (None, Some(packed)) => &packed.interface[self.in_interface.rank(index)],
            _ => &self.loaded()[index],
        }
    }

    pub fn is_in_interface(&self, index: usize) -> bool {
        self.in_interface.contains(index)
    }

    /// The items in the interface, with their indices.
    pub fn interface(&self) -> impl Iterator<Item = (usize, &T)> {
        self.in_interface.iter().map(|index| (index, self.at(index)))
    }

    /// The other items, with their indices.
    pub fn bodies(&self) -> impl Iterator<Item = (usize, &T)> {
        self.iter().enumerate().filter(|(index, _)| !self.in_interface.contains(*index))
    }

    /// All items, for a pass over every file that should not leave them in memory.
    pub fn peek(&self) -> Cow<'_, [T]> {
        self.body.note();
        self.all.get().map_or_else(|| Cow::Owned(self.unpack()), |all| Cow::Borrowed(&all[..]))
    }

    pub(super) fn mark(&mut self, in_interface: Subset, body: BodyId) {
        self.shrink_to_fit();
        (self.in_interface, self.body) = (in_interface, body);
    }

    pub(super) fn is_loaded(&self) -> bool {
        self.all.get().is_some()
    }

    pub(super) fn in_interface(&self) -> &Subset {
        &self.in_interface
    }

    /// Frees the decoded items of the bodies.
    pub(super) fn unload(&mut self) {
        if self.packed.is_none() {
            let Ok(rest) = self.encode_rest() else { return };
            let mut interface = Vec::from_iter(self.interface().map(|(_, item)| item.clone()));
            interface.shrink_to_fit();
            self.packed =
                Some(Box::new(Packed { interface, rest: Encoded::InMemory(rest.into()) }));
        }
        self.all.take();
    }

    /// The items in the interface, if the bodies are unloaded. Else none.
    pub(super) fn unloaded_interface(&mut self) -> &mut [T] {
        let packed = self.packed.as_mut().filter(|_| self.all.get().is_none());
        packed.map_or(&mut [], |it| &mut it.interface)
    }

    /// Moves the bodies out of memory, if they are unloaded.
    pub(super) fn spill(&mut self, to: &Arc<dyn Spill>) {
        self.packed.iter_mut().for_each(|it| it.rest.spill(to));
    }

    #[inline]
    fn loaded(&self) -> &Vec<T> {
        self.all.get_or_init(|| self.unpack())
    }

    fn unpack(&self) -> Vec<T> {
        let Some(Packed { interface, rest }) = self.packed.as_deref() else { return Vec::new() };
        let rest: Vec<T> =
            postcard::from_bytes(&rest.bytes()).expect("a checksum covers what is stored");
        if interface.is_empty() {
            return rest;
        }
        let mut all = Vec::with_capacity(interface.len() + rest.len());
        let mut rest = rest.into_iter();
        for (index, item) in self.in_interface.iter().zip(interface) {
            all.extend(rest.by_ref().take(index - all.len()));
            all.push(item.clone());
        }
        all.extend(rest);
        all
    }

    fn encode_rest(&self) -> postcard::Result<Vec<u8>> {
        let all = self.loaded().iter().enumerate();
        let rest = all.filter(|(index, _)| !self.in_interface.contains(*index));
        postcard::to_stdvec(&Vec::from_iter(rest.map(|(_, item)| item)))
    }
}

impl<T: Item> Deref for List<T> {
    type Target = Vec<T>;

    #[inline]
    fn deref(&self) -> &Vec<T> {
        self.body.note();
        self.loaded()
    }
}

impl<T: Item> DerefMut for List<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Vec<T> {
        if self.packed.is_some() {
            self.loaded();
            self.packed = None;
        }
        self.all.get_mut().expect("a list that is not packed is loaded")
    }
}

impl<T> From<Vec<T>> for List<T> {
    fn from(all: Vec<T>) -> Self {
        let (in_interface, body) = Default::default();
        Self { all: all.into(), packed: None, in_interface, body }
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> FromIterator<T> for List<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

impl<'a, T: Item> IntoIterator for &'a List<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T: Item> IntoIterator for &'a mut List<T> {
    type Item = &'a mut T;
    type IntoIter = std::slice::IterMut<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

impl<T: Item + PartialEq> PartialEq for List<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other && self.in_interface == other.in_interface
    }
}

impl<T: Item + fmt::Debug> fmt::Debug for List<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl<T: Item> Serialize for List<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let interface = Vec::from_iter(self.interface().map(|(_, item)| item));
        let rest: Cow<[u8]> = match &self.packed {
            Some(packed) => packed.rest.bytes(),
            None => self.encode_rest().map_err(S::Error::custom)?.into(),
        };
        let rest = serde_bytes::Bytes::new(&rest);
        (self.body, &self.in_interface, interface, rest).serialize(serializer)
    }
}

impl<'de, T: Item> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (body, in_interface, interface, rest): (_, _, _, serde_bytes::ByteBuf) =
            Deserialize::deserialize(deserializer)?;
        let packed =
            Some(Box::new(Packed { interface, rest: Encoded::InMemory(rest.into_vec().into()) }));
        Ok(Self { all: OnceLock::new(), packed, in_interface, body })
    }
}

#[cfg(test)]
mod tests {
    use super::super::body_reads;
    use super::*;

    #[test]
    fn only_an_item_outside_the_interface_counts_as_a_read_of_the_bodies() {
        let (mut list, body) = (List::from_iter(0..200u32), BodyId::of("text"));
        list.mark(Subset::of((0..200).map(|index| index % 7 == 0)), body);
        let decoded: List<u32> =
            postcard::from_bytes(&postcard::to_stdvec(&list).unwrap()).unwrap();
        let mut unloaded = list.clone();
        unloaded.unload();
        for list in [list, decoded, unloaded] {
            assert_eq!(body_reads::recording(|| *list.at(133)), (vec![], 133));
            assert_eq!(body_reads::recording(|| *list.at(134)), (vec![body], 134));
            assert_eq!(*list, Vec::from_iter(0..200));
        }
    }
}
