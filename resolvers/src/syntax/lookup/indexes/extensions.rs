//! The extensions of a type that has hundreds, such as an error with a `From` for each other error.

use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use kg_languages::modules::In;
use kg_languages::semantics::ObjectModel;
use kg_model::facts::Extension;
use kg_model::{Family, node_key};
use rustc_hash::{FxHashMap, FxHashSet};

use super::selection::{Search, Source};
use super::{Allowed, MAX_UNINDEXED, Recorded, with_plain_engine};
use crate::syntax::engine::Engine;
use crate::syntax::extensions::{Extended, Extensions};
use crate::syntax::value::Value;
use crate::syntax::world::World;

type List<'w> = [In<&'w Extension>];

/// One engine's way to the extensions. It remembers the long lists, whose indexes are behind a lock.
#[derive(Clone)]
pub(in crate::syntax) struct ExtensionLookup<'w> {
    world: &'w World<'w>,
    extensions: &'w Extensions<'w>,
    family: Family,
    /// An assignment to a prototype may add members that it does not name.
    may_index: bool,
    long_lists: Rc<RefCell<FxHashMap<Extended, Listed<'w>>>>,
}

#[derive(Clone)]
struct Listed<'w> {
    all: &'w List<'w>,
    index: Option<Arc<Recorded<ExtensionIndex>>>,
}

/// Extensions are given by their places in the list of their type.
#[derive(Default)]
pub(super) struct ExtensionIndex {
    /// By the hash of a member's name.
    by_member: FxHashMap<i64, Vec<usize>>,
    /// Those that may give the type a trait that no earlier one gives it.
    with_new_traits: Vec<usize>,
}

impl<'w> ExtensionLookup<'w> {
    pub fn new(
        world: &'w World<'w>,
        extensions: &'w Extensions<'w>,
        family: Family,
        objects: ObjectModel,
    ) -> Self {
        let may_index = objects == ObjectModel::Classes;
        Self { world, extensions, family, may_index, long_lists: Rc::default() }
    }

    pub fn all(&self, target: &Extended) -> &'w List<'w> {
        self.listed(target).all
    }

    /// Enough of them to tell whether any has a member called `name`.
    pub fn sample_with(&self, target: &Extended, name: &str) -> &'w List<'w> {
        let Listed { all, index } = self.listed(target);
        let Some(recorded) = index else { return all };
        recorded.index.with_member(name).first().map_or(&[], |&first| &all[first..=first])
    }

    /// Enough of them to find each trait of the type, with the arguments that it is first given.
    pub fn giving_traits(&self, target: &Extended) -> Cow<'w, List<'w>> {
        let Listed { all, index } = self.listed(target);
        let Some(recorded) = index else { return all.into() };
        recorded.index.with_new_traits.iter().map(|&place| all[place]).collect()
    }

    fn listed(&self, target: &Extended) -> Listed<'w> {
        if let Some(listed) = self.long_lists.borrow().get(target) {
            return listed.clone();
        }
        let (world, all) = (self.world, self.extensions.of(self.family, target.clone()));
        if all.len() <= MAX_UNINDEXED {
            return Listed { all, index: None };
        }
        let index = self.may_index.then(|| {
            let (indexes, key) = (world.lookup_indexes, (self.family, target.clone()));
            indexes.open(&indexes.extensions, key, || ExtensionIndex::new(world, all))
        });
        self.long_lists.borrow_mut().entry(target.clone()).or_insert(Listed { all, index }).clone()
    }
}

impl<'w> Engine<'w> {
    /// The extensions that may have a member called `name` that the inquiry does not rule out.
    pub fn extensions_to_try(
        &mut self,
        target: Extended,
        name: &str,
        via_type: bool,
    ) -> Cow<'w, List<'w>> {
        let (world, Listed { all, index }) = (self.world, self.extension_lookup.listed(&target));
        let Some(recorded) = index else { return all.into() };
        let places = recorded.index.with_member(name);
        let list = || {
            // A type's own member hides those of traits, even if it does not fit.
            let has_traits = places.iter().any(|&place| all[place].1.interface.is_some());
            let members = places.iter().map(|&place| {
                let In(file, extension) = all[place];
                let named = Vec::from_iter(world.bindings(In(file, extension.members), name));
                (named[0], named.len() == 1 && extension.interface.is_some() == has_traits)
            });
            members.collect()
        };
        let search = Search { source: Source::Extensions(target), name, via_type };
        let is_overloaded = places.len() > MAX_UNINDEXED && self.may_select();
        match is_overloaded.then(|| self.select(search, list)).flatten() {
            Some(selection) => self.accept(selection).map(|it| all[places[it.0]]).collect(),
            None => places.iter().map(|&place| all[place]).collect(),
        }
    }
}

impl ExtensionIndex {
    fn new(world: &World<'_>, all: &List<'_>) -> Self {
        let (mut index, mut traits, mut place) = (Self::default(), FxHashSet::default(), 0);
        for of_file in all.chunk_by(|a, b| a.0 == b.0) {
            with_plain_engine(world, of_file[0].0, Allowed::Globs, |engine| {
                for &In(file, extension) in of_file {
                    for binding in world.bindings_of(In(file, extension.members)) {
                        index
                            .by_member
                            .entry(node_key(&world[binding].name))
                            .or_default()
                            .push(place);
                    }
                    if let Some(interface) = extension.interface {
                        engine.begin_site();
                        // `impl Shape for Grid<u8>` gives the trait to some grids only.
                        let target = engine.extension_target(In(file, extension));
                        let is_general =
                            target.arguments().iter().all(|it| matches!(it, Value::Parameter(_)));
                        let head = engine.ty(In(file, interface)).head().cloned();
                        if head.filter(|_| is_general).is_none_or(|head| traits.insert(head)) {
                            index.with_new_traits.push(place);
                        }
                    }
                    place += 1;
                }
            });
        }
        index.by_member.values_mut().for_each(Vec::dedup);
        index
    }

    fn with_member(&self, name: &str) -> &[usize] {
        self.by_member.get(&node_key(name)).map_or(&[], Vec::as_slice)
    }
}
