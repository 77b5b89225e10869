//! Which type each `impl` block, Go method or prototype assignment adds members to.

use kg_model::facts::Extension;
use kg_model::{Family, FileIx};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::engine::Engine;
use super::value::{Head, In, ScopeRef};
use super::world::World;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Extended {
    Type(Head),
    Object(ScopeRef),
    /// Any type that meets the bounds of a type parameter.
    Blanket,
}

#[derive(Default)]
pub(super) struct Extensions<'a> {
    by_target: FxHashMap<(Family, Extended), Vec<In<&'a Extension>>>,
}

impl<'a> Extensions<'a> {
    pub fn new(world: &World<'a>) -> Self {
        let none = Self::default();
        let of_file = |index| {
            let file = FileIx::new(index);
            let mut engine = Engine::new(world, &none, file);
            let facts = world.facts(file);
            let targets = facts.extensions.iter().filter_map(|extension| {
                let target = engine.extended_by(In(file, extension))?;
                Some(((facts.language.family(), target), In(file, extension)))
            });
            targets.collect::<Vec<_>>()
        };
        let found: Vec<_> = (0..world.files.len()).into_par_iter().flat_map_iter(of_file).collect();
        let mut by_target = FxHashMap::<_, Vec<_>>::default();
        for (target, extension) in found {
            by_target.entry(target).or_default().push(extension);
        }
        Self { by_target }
    }

    pub fn of(&self, family: Family, target: Extended) -> &[In<&'a Extension>] {
        self.by_target.get(&(family, target)).map_or(&[], Vec::as_slice)
    }
}
