//! Asks the engine about each site, and writes down the answers with their evidence.

mod erased;
mod forwarded;
mod from_arguments;
mod guesses;
mod hidden_uses;
mod hierarchy;
mod implicit;
mod imports;
mod sites;

use kg_model::{CallCounts, Edge, EdgeKind, Evidence, Links, Position, Rule, SymbolRef};
use serde::{Deserialize, Serialize};

pub(super) use self::from_arguments::revisit;
use super::arguments::Visit;
use super::confidence;
use super::engine::Engine;
use super::framework::output::{self, Output};
use super::lookup::overrides::method_sets::{self, MethodSet};
use super::world::World;

/// What one file contributes.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct FileLinks {
    links: Links,
    calls: CallCounts,
    method_sets: Vec<MethodSet>,
    /// The edges from stored functions to their slots. Several files may find the same one.
    stored: Vec<Edge>,
    of_frameworks: Vec<Output>,
    /// What its calls pass for untyped parameters, and which of its sites depend on those.
    visit: Visit,
}

struct Linker<'w> {
    engine: Engine<'w>,
    found: FileLinks,
    /// The references that may pass something for an untyped parameter, or store it in a field.
    giving: Vec<usize>,
}

pub(super) fn of_file(engine: Engine<'_>) -> FileLinks {
    let mut linker = Linker::new(engine);
    linker.link_sites();
    linker.link_implicit_calls();
    linker.link_imports();
    linker.link_hierarchy();
    linker.note_hidden_uses();
    let liveness = &mut linker.found.links.liveness_facts;
    linker.found.of_frameworks = output::of_file(&mut linker.engine, liveness);
    linker.note_arguments();
    linker.found
}

pub(super) fn join(world: &World<'_>, files: Vec<FileLinks>) -> Links {
    let mut all = Links::default();
    let (mut method_sets, mut of_frameworks, mut stored) = (Vec::new(), Vec::new(), Vec::new());
    all.edges.reserve(files.iter().map(|file| file.links.edges.len()).sum());
    for file in files {
        all.edges.extend(file.links.edges);
        all.imports.extend(file.links.imports);
        all.unresolved.extend(file.links.unresolved);
        all.owners.extend(file.links.owners);
        all.liveness_facts.append(file.links.liveness_facts);
        all.calls.push(file.calls);
        method_sets.extend(file.method_sets);
        of_frameworks.extend(file.of_frameworks);
        stored.extend(file.stored);
    }
    stored.sort_by_key(|edge| (edge.from, edge.to));
    stored.dedup_by_key(|edge| (edge.from, edge.to));
    all.edges.extend(stored);
    all.edges.extend(method_sets::implementations(world, &method_sets));
    output::join(world, of_frameworks, &mut all);
    all.liveness_facts.entrances = world.entrances();
    all.renew_dispatches();
    all
}

impl<'w> Linker<'w> {
    fn new(engine: Engine<'w>) -> Self {
        Self { engine, found: FileLinks::default(), giving: Vec::new() }
    }

    /// Adds an edge, unless its target is outside the project.
    fn add(
        &mut self,
        from: SymbolRef,
        to: SymbolRef,
        kind: EdgeKind,
        rule: Rule,
        position: Position,
    ) {
        if self.engine.world.is_project(to) {
            let evidence = self.evidence(Some(kind), rule, position);
            self.found.links.edges.push(Edge { from, to, kind, evidence });
        }
    }

    fn evidence(&self, kind: Option<EdgeKind>, rule: Rule, position: Position) -> Evidence {
        confidence::evidence(
            self.engine.world.facts(self.engine.file).language,
            kind,
            rule,
            position,
        )
    }
}
