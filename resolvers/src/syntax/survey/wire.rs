//! Where the values of a type leave the program or enter it, with the names of their fields.

use kg_languages::HasSpec;
use kg_languages::modules::In;
use kg_model::facts::{Expr, Reference};
use kg_model::{FileIx, Place, Role, Rule, SymbolKind, SymbolRef};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Survey, meaning};
use crate::syntax::engine::Engine;
use crate::syntax::value::{Named, Value};

/// A helper may pass its parameter to an encoder, and another helper to that one.
const MAX_HELPERS: usize = 3;

impl Survey<'_> {
    /// A place where a value of the type `ty` is given to an encoder, alone or within another.
    /// One in a test comes last.
    pub fn encoding_of(&self, ty: SymbolRef) -> Option<Place> {
        let mut helpers = FxHashSet::default();
        for _ in 0..MAX_HELPERS {
            let known = helpers.len();
            let found = self.files_beside(ty).into_par_iter().flat_map_iter(|file| {
                let (facts, engine) = (self.world.facts(file), &mut self.engine(file));
                let passing = facts
                    .references
                    .iter()
                    .filter(|it| passes_parameter(engine.world.facts(file), it));
                let passing = Vec::from_iter(passing).into_iter();
                let own = passing.filter(|it| encodes(engine, it, &helpers));
                Vec::from_iter(own.map(|it| SymbolRef { file, symbol: it.from }))
            });
            helpers.extend(found.collect::<Vec<_>>());
            if helpers.len() == known {
                break;
            }
        }
        self.find_site(ty, |engine, site| {
            let Expr::Call { arguments, .. } = &engine.world[In(engine.file, site.expr)] else {
                return false;
            };
            encodes(engine, site, &helpers)
                && (engine.values(engine.file, arguments).iter())
                    .any(|it| holds(engine, it, ty, &mut Vec::new()))
        })
    }

    /// A place where decoded data may be taken for a `ty`: that line names the type, or its function
    /// returns one.
    pub fn decoding_of(&self, ty: SymbolRef) -> Option<Place> {
        self.find_site(ty, |engine, site| {
            let (world, file) = (engine.world, engine.file);
            let facts = world.facts(file);
            let Expr::Call { callee, .. } = facts[site.expr] else { return false };
            let has_type = matches!(facts[callee], Expr::Apply { .. });
            let renaming = &facts.language.family().spec().renaming;
            if !facts.spelled_name(callee).is_some_and(|it| renaming.is_decoder(it, has_type))
                || meaning(engine, site).first().is_some_and(|it| world.is_project(it))
            {
                return false;
            }
            let near = facts.references.iter().filter(|it| it.position.line == site.position.line);
            let named = Vec::from_iter(near.filter_map(|it| meaning(engine, it).first()));
            let types = named.into_iter().filter(|&it| world[it].kind.is_type());
            let mut values = Vec::from_iter(types.map(|it| engine.own_instance(it)));
            values.push(engine.return_type(SymbolRef { file, symbol: site.from }));
            values.iter().any(|it| holds(engine, it, ty, &mut Vec::new()))
        })
    }

    /// Whether a parameter or the result of `function` holds a `ty`.
    pub fn exchanges(&self, function: SymbolRef, ty: SymbolRef) -> bool {
        let (world, engine) = (self.world, &mut self.engine(function.file));
        let mut values = engine.parameter_types(function);
        values.push(engine.return_type(function));
        for &callable in &world[function].callables {
            engine.begin_site();
            values
                .extend(engine.values(function.file, &world[In(function.file, callable)].results));
        }
        values.iter().any(|it| holds(engine, it, ty, &mut Vec::new()))
    }

    /// The files in the family of `ty`, with the tests last.
    fn files_beside(&self, ty: SymbolRef) -> Vec<FileIx> {
        let family = |file: FileIx| self.world.facts(file).language.family();
        let mut files: Vec<_> =
            self.resolved_files().filter(|&it| family(it) == family(ty.file)).collect();
        files.sort_by_key(|it| self.world.files[it.index()].role == Role::Test);
        files
    }

    fn find_site(
        &self,
        ty: SymbolRef,
        is_it: impl Fn(&mut Engine<'_>, &Reference) -> bool + Sync,
    ) -> Option<Place> {
        self.files_beside(ty).into_par_iter().find_map_first(|file| {
            let engine = &mut self.engine(file);
            let site = self.world.facts(file).references.iter().find(|it| is_it(engine, it))?;
            Some(Place { file, position: site.position })
        })
    }
}

fn encodes(engine: &mut Engine<'_>, site: &Reference, helpers: &FxHashSet<SymbolRef>) -> bool {
    let (world, facts) = (engine.world, engine.world.facts(engine.file));
    let Some(name) = facts.last_name(site.expr) else { return false };
    let is_listed = facts.language.family().spec().renaming.is_encoder(name);
    (is_listed || helpers.iter().any(|&it| world[it].name == name))
        && match meaning(engine, site).first().filter(|&it| world.is_project(it)) {
            Some(own) => helpers.contains(&own),
            None => is_listed,
        }
}

/// Whether it is a call with a parameter of the function around it as an argument.
fn passes_parameter(facts: &kg_model::FileFacts, site: &Reference) -> bool {
    let Expr::Call { arguments, .. } = &facts[site.expr] else { return false };
    let mut parameters = facts[site.from].callables.iter().flat_map(|&it| &facts[it].parameters);
    parameters.any(|parameter| {
        arguments
            .iter()
            .any(|&it| matches!(&facts[it], Expr::Name { name, .. } if *name == parameter.name))
    })
}

/// Whether `value` is of the type `ty`, or has a field that is.
fn holds(engine: &mut Engine<'_>, value: &Value, ty: SymbolRef, seen: &mut Vec<SymbolRef>) -> bool {
    let (world, mut types) = (engine.world, Vec::new());
    value.any(&mut |part| {
        types.extend(part.symbol().filter(|&it| world.is_project(it) && !seen.contains(&it)));
        false
    });
    seen.extend(&types);
    types.into_iter().any(|own| {
        let fields = world
            .symbols(own.file)
            .filter(|&it| world.parent(it) == Some(own) && world[it].kind == SymbolKind::Field);
        let mut parts =
            Vec::from_iter(fields.map(|it| engine.value_of(&Named::symbol(it, Rule::Scope))));
        parts.extend(engine.direct_bases(own));
        own == ty || parts.iter().any(|part| holds(engine, part, ty, seen))
    })
}
