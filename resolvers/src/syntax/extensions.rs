//! Which type each `impl` block, Go method or prototype assignment adds members to.

use kg_languages::modules::reads::{self, DependencyKey};
use kg_languages::modules::{In, ScopeRef};
use kg_model::facts::Extension;
use kg_model::{Family, FileIx};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::engine::Engine;
use super::memory::{self, Table};
use super::value::Head;
use super::world::World;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Extended {
    Type(Head),
    Object(ScopeRef),
    /// Any type that meets the bounds of a type parameter.
    Blanket,
}

/// One for each extension of a file.
pub(super) type Targets = Vec<Option<Extended>>;

#[derive(Default)]
pub(super) struct Extensions<'a> {
    by_target: FxHashMap<(Family, Extended), Vec<In<&'a Extension>>>,
}

impl<'a> Extensions<'a> {
    pub fn targets(world: &World<'a>, file: FileIx) -> Targets {
        let none = Self::default();
        let mut engine = Engine::new(world, &none, file);
        let extensions = world.facts(file).extensions.iter();
        extensions.map(|extension| engine.extended_by(In(file, extension))).collect()
    }

    /// `targets` are by file.
    pub fn new(world: &World<'a>, targets: Vec<Targets>) -> Self {
        let mut by_target = FxHashMap::<_, Vec<_>>::default();
        for (index, (source, targets)) in world.files.iter().zip(targets).enumerate() {
            for (extension, target) in source.facts.extensions.iter().zip(targets) {
                let Some(target) = target else { continue };
                let key = (source.facts.language.family(), target);
                by_target.entry(key).or_default().push(In(FileIx::new(index), extension));
            }
        }
        Self { by_target }
    }

    pub fn of(&self, family: Family, target: Extended) -> &[In<&'a Extension>] {
        let key = (family, target);
        DependencyKey::of(&key).note();
        let found = self.by_target.get(&key).map_or(&[][..], Vec::as_slice);
        found.iter().for_each(|&In(file, _)| reads::note_file(file));
        found
    }

    pub fn table(&self) -> Table {
        memory::table(self.by_target.iter().map(|(key, extensions)| {
            let places = extensions.iter().map(|&In(file, it)| (file, it.members, it.position));
            (DependencyKey::of(key), reads::fingerprint_of_set(places))
        }))
    }
}
