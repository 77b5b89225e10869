//! Where the values of a type leave the program or enter it, with the names of their fields.

use kg_languages::HasSpec;
use kg_languages::modules::In;
use kg_model::facts::{Expr, ExprIx, Reference};
use kg_model::{FileFacts, FileIx, Place, Role, Rule, SymbolKind, SymbolRef};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Survey, meaning};
use crate::syntax::engine::Engine;
use crate::syntax::value::{Named, Value};

/// A helper may pass its parameter to an encoder, and another helper to that one.
const MAX_HELPERS: usize = 3;

/// The functions of the project that encode a parameter, each with that parameter's place.
type Helpers = FxHashSet<(SymbolRef, usize)>;

impl Survey<'_> {
    /// A place where a value of the type `ty` is given to an encoder, alone or within another.
    /// One in a test comes last.
    pub fn encoding_of(&self, ty: SymbolRef) -> Option<Place> {
        let mut helpers = Helpers::default();
        for _ in 0..MAX_HELPERS {
            let known = helpers.len();
            let found = self.files_beside(ty).into_par_iter().flat_map_iter(|file| {
                let (facts, engine) = (self.world.facts(file), &mut self.engine(file));
                Vec::from_iter(facts.references.iter().flat_map(|site| {
                    let encoded = encoded_arguments(engine, site, &helpers).into_iter();
                    let places = encoded.filter_map(|it| parameter_place(facts, site, it));
                    places.map(move |it| (SymbolRef { file, symbol: site.from }, it))
                }))
            });
            helpers.extend(found.collect::<Vec<_>>());
            if helpers.len() == known {
                break;
            }
        }
        self.find_site(ty, |engine, site| {
            let encoded = encoded_arguments(engine, site, &helpers);
            let values = engine.values(engine.file, &encoded);
            values.iter().any(|it| holds(engine, it, ty, &mut Vec::new()))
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

fn encoded_arguments(engine: &mut Engine<'_>, site: &Reference, helpers: &Helpers) -> Vec<ExprIx> {
    let (world, facts) = (engine.world, engine.world.facts(engine.file));
    let (Expr::Call { arguments, .. }, Some(name)) =
        (&facts[site.expr], facts.last_name(site.expr))
    else {
        return Vec::new();
    };
    let is_listed = facts.language.family().spec().renaming.is_encoder(name);
    if !is_listed && helpers.iter().all(|it| world[it.0].name != name) {
        return Vec::new();
    }
    let own = meaning(engine, site).first().filter(|&it| world.is_project(it));
    let is_encoded = |&(place, &argument): &(usize, &ExprIx)| match own {
        Some(own) if matches!(facts[argument], Expr::Keyword { .. }) => {
            helpers.iter().any(|it| it.0 == own)
        }
        Some(own) => helpers.contains(&(own, place)),
        None => is_listed,
    };
    arguments.iter().enumerate().filter(is_encoded).map(|it| *it.1).collect()
}

/// Which parameter of the function around `site` that argument is.
fn parameter_place(facts: &FileFacts, site: &Reference, argument: ExprIx) -> Option<usize> {
    let Expr::Name { name, .. } = &facts[argument] else { return None };
    facts[*facts[site.from].callables.last()?].parameters.iter().position(|it| it.name == *name)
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
