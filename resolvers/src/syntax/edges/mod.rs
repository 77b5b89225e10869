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

use std::sync::Arc;

use kg_languages::modules::reads;
use kg_model::{CallCounts, Edge, EdgeKind, Evidence, LinkPart, Links, Position, Rule, SymbolRef};
use serde::{Deserialize, Serialize};

pub(super) use self::from_arguments::{add_from_arguments, revisit};
use super::arguments::Visit;
use super::confidence;
use super::engine::Engine;
use super::framework::output::{self, Output};
use super::lookup::overrides::method_sets::{self, MethodSet};
use super::world::World;

/// What one file contributes.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct FileLinks {
    pub part: Arc<LinkPart>,
    pub visit: Arc<Visit>,
    method_sets: Vec<MethodSet>,
    stored: Vec<Edge>,
    of_frameworks: Vec<Output>,
}

#[derive(Default)]
struct Found {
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
    found: Found,
    /// The references that may pass something for an untyped parameter, or store it in a field.
    giving: Vec<usize>,
}

impl FileLinks {
    /// Of a file that has nothing to link.
    pub fn none() -> Arc<Self> {
        let links = Links { calls: vec![CallCounts::default()], ..Links::default() };
        Arc::new(Self { part: Arc::new(links.into()), ..Self::default() })
    }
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
    let Found { mut links, calls, method_sets, stored, of_frameworks, visit } = linker.found;
    links.calls.push(calls);
    links.edges.shrink_to_fit();
    links.imports.shrink_to_fit();
    links.unresolved.shrink_to_fit();
    links.liveness_facts.unbound.shrink_to_fit();
    FileLinks {
        part: Arc::new(links.into()),
        visit: visit.into(),
        method_sets,
        stored,
        of_frameworks,
    }
}

/// The last part of the links, which takes several files to work out.
pub(super) fn join(world: &World<'_>, files: &[&FileLinks]) -> Links {
    let mut joined = Links::default();
    joined.edges.extend(files.iter().flat_map(|file| &file.stored));
    joined.edges.sort_by_key(|edge| (edge.from, edge.to));
    joined.edges.dedup_by_key(|edge| (edge.from, edge.to));
    let method_sets = Vec::from_iter(files.iter().flat_map(|file| &file.method_sets));
    joined.edges.extend(method_sets::implementations(world, &method_sets));
    output::join(world, files.iter().flat_map(|file| &file.of_frameworks), &mut joined);
    joined.liveness_facts.entrances = world.entrances().to_vec();
    joined
}

impl<'w> Linker<'w> {
    fn new(engine: Engine<'w>) -> Self {
        Self { engine, found: Found::default(), giving: Vec::new() }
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
            self.note_ends(from, to);
            let evidence = self.evidence(Some(kind), rule, position);
            self.found.links.edges.push(Edge { from, to, kind, evidence });
        }
    }

    /// An edge holds the numbers of its ends, and a position in the file where it starts.
    fn note_ends(&self, from: SymbolRef, to: SymbolRef) {
        reads::note_file(to.file);
        if from.file != self.engine.file {
            self.engine.world.note_exactly(from.file);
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
