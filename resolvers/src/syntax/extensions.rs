//! Which type each `impl` block, Go method or prototype assignment adds members to.

use kg_languages::modules::reads::{self, DependencyKey, Table};
use kg_languages::modules::{In, ScopeRef};
use kg_model::facts::Extension;
use kg_model::{Family, FileIx, SourceFile};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::engine::Engine;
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
    pub fn targets(world: &World<'_>, file: FileIx) -> Targets {
        let none = Extensions::default();
        let mut engine = Engine::new(world, &none, file);
        let extensions = world.facts(file).extensions.iter();
        extensions.map(|extension| engine.extended_by(In(file, extension))).collect()
    }

    /// `targets` are by file.
    pub fn new(world: &World<'a>, targets: impl Iterator<Item = impl AsRef<Targets>>) -> Self {
        let mut by_target = FxHashMap::<_, Vec<_>>::default();
        for (index, (source, targets)) in world.files.iter().zip(targets).enumerate() {
            for (extension, target) in source.facts.extensions.iter().zip(targets.as_ref()) {
                let Some(target) = target.clone() else { continue };
                let key = (source.facts.language.family(), target);
                by_target.entry(key).or_default().push(In(FileIx::new(index), extension));
            }
        }
        Self { by_target }
    }

    pub fn of(&self, family: Family, target: Extended) -> &[In<&'a Extension>] {
        let key = (family, target);
        DependencyKey::of(&key).note();
        self.by_target.get(&key).map_or(&[], Vec::as_slice)
    }

    /// A type may have an extension in every file, so its key stands for those files' interfaces.
    pub fn table(&self, files: &[SourceFile]) -> Table {
        let entries = self.by_target.iter().map(|(key, extensions)| {
            let interface = |file: FileIx| files[file.index()].facts.interface_hash;
            let places = extensions.iter().map(|&In(file, it)| (file, it.members, interface(file)));
            (DependencyKey::of(key), reads::fingerprint_of_set(places))
        });
        entries.collect()
    }
}
