//! Asks the engine what edges do not record: what a checkout exports, what it takes from outside, and
//! what one name means in each place. It runs only for a question that needs it.

mod exports;
mod external;
mod keys;
mod senses;
mod wire;

use kg_languages::modules::{self, In, Modules};
use kg_model::facts::{Expr, ExprIx, Reference, Usage};
use kg_model::{FileFacts, FileIx, Layout, ReferenceKind, SourceFile};
use rayon::prelude::*;

pub(crate) use self::external::ExternalSite;
pub use self::senses::{Form, NameSite, Sense};
use super::engine::Engine;
use super::extensions::Extensions;
use super::framework::Frameworks;
use super::framework::active::ActiveFrameworks;
use super::framework::provided::{ProvidedTable, provided_by};
use super::tables::Tables;
use super::value::Named;
use super::world::{View, World};

pub struct Survey<'w> {
    world: &'w World<'w>,
    extensions: &'w Extensions<'w>,
}

pub fn survey<T>(
    files: &[SourceFile],
    layout: &Layout,
    frameworks: Frameworks,
    work: impl FnOnce(&Survey<'_>) -> T,
) -> T {
    let mut families = Vec::from_iter(files.iter().map(|file| file.facts.language.family()));
    families.sort();
    families.dedup();
    let modules: Vec<Box<dyn Modules>> =
        families.par_iter().map(|&family| modules::modules(family, files, layout)).collect();
    let frameworks = ActiveFrameworks::among(frameworks, files, layout);
    let tables = Tables::new(files, frameworks, &families, &modules);
    let view = View::new(files, &tables, &modules);
    let world = World::new(files, layout, &tables, &view);
    let all = || (0..files.len()).into_par_iter().map(FileIx::new);
    let targets = all().map(|file| Box::new(Extensions::targets(&world, file)));
    let extensions = Extensions::new(&world, targets.collect::<Vec<_>>().iter());
    let has_frameworks =
        |file: &FileIx| !world.frameworks.of(world.facts(*file).language.family()).is_empty();
    let provisions =
        all().filter(has_frameworks).map(|it| Box::new(provided_by(&world, &extensions, it)));
    let provided = ProvidedTable::new(provisions.collect::<Vec<_>>().iter());
    work(&Survey { world: &world.with_provided(&provided), extensions: &extensions })
}

impl<'w> Survey<'w> {
    fn engine(&self, file: FileIx) -> Engine<'w> {
        Engine::new(self.world, self.extensions, file)
    }

    fn resolved_files(&self) -> impl ParallelIterator<Item = FileIx> {
        let files = self.world.files.par_iter().enumerate();
        let resolved = files.filter(|(_, it)| it.facts.language.family().is_resolved());
        resolved.map(|(index, _)| FileIx::new(index))
    }
}

/// The name, member or path that a site spells.
fn spelled(facts: &FileFacts, site: &Reference) -> ExprIx {
    let mut expr = match facts[site.expr] {
        Expr::Call { callee, .. } | Expr::New { class: callee, .. }
            if site.usage == Usage::Call =>
        {
            callee
        }
        _ => site.expr,
    };
    while let Expr::Apply { base, .. } | Expr::Narrow { subject: base, .. } = facts[expr] {
        expr = base;
    }
    expr
}

/// What that means, in the namespace in which the site looks.
fn meaning(engine: &mut Engine<'_>, site: &Reference) -> Named {
    use ReferenceKind::{Catch, Import, Instantiate, Reexport, Type};
    let at = In(engine.file, spelled(engine.world.facts(engine.file), site));
    engine.begin_site();
    match site.usage {
        Usage::Other(Type | Instantiate | Catch) => engine.named_type(at),
        Usage::Other(Import | Reexport) => match engine.named_type(at) {
            Named::Unknown(_) => engine.named(at, engine.want(at, true)),
            named => named,
        },
        usage => engine.named(at, engine.want(at, usage == Usage::Call)),
    }
}
