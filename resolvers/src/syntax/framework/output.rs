//! What a framework finds in one file, and how that of all files joins the links.

use kg_model::liveness::{FrameworkLiveness, LivenessFacts};
use kg_model::{
    Edge, EdgeKind, Evidence, Family, FrameworkId, Links, ReferenceKind, RepoPath, Rule, Rung,
    SymbolRef,
};
use serde::{Deserialize, Serialize};

use super::routes::{self, Guard, Mount, Request, Route, Routing};
use super::{Code, Identity, Spot, liveness};
use crate::syntax::confidence;
use crate::syntax::engine::Engine;
use crate::syntax::world::World;

/// The confidence of an edge that is one of several candidates. It is declared, and only has to be below
/// the default floor.
const POSSIBLE: f64 = 0.5;

#[derive(Serialize, Deserialize)]
pub struct Output {
    framework: FrameworkId,
    family: Family,
    edges: Vec<Edge>,
    models: Vec<SymbolRef>,
    liveness: FrameworkLiveness,
    routing: Routing,
}

impl Output {
    /// The framework runs `to` because of what stands at `at`.
    pub fn call(&mut self, at: Spot, to: SymbolRef) {
        self.edge(at, to, EdgeKind::Calls, true);
    }

    pub fn reference(&mut self, at: Spot, to: SymbolRef, kind: ReferenceKind) {
        self.edge(at, to, EdgeKind::References(kind), true);
    }

    pub fn edge(&mut self, at: Spot, to: SymbolRef, kind: EdgeKind, is_sure: bool) {
        let evidence = evidence(self.framework, at, is_sure);
        self.edges.push(Edge { from: at.from, to, kind, evidence });
    }

    /// The framework uses the symbol although nothing names it. A route's handler and middleware are
    /// entries already.
    pub fn entry(&mut self, symbol: SymbolRef) {
        self.liveness.entries.push(symbol);
    }

    /// The framework may use `kept` for as long as `keeper` is alive.
    pub fn keep(&mut self, keeper: SymbolRef, kept: SymbolRef) {
        self.liveness.keeps.push((keeper, kept));
    }

    /// Working out the variable's value does nothing else, as in `const Row = memo(…)`, so it is dead
    /// unless something uses it.
    pub fn inert(&mut self, variable: SymbolRef) {
        self.liveness.understood.push(variable);
    }

    /// The code of this file's family below `folder` is run, and not imported by others. So what it
    /// exports needs a user too.
    pub fn application(&mut self, folder: RepoPath) {
        self.liveness.applications.push((self.family, folder));
    }

    /// Marks a data model, which `outline` then lists.
    pub fn model(&mut self, symbol: SymbolRef) {
        self.models.push(symbol);
    }

    pub fn route(&mut self, route: Route) {
        self.routing.routes.push(route);
    }

    pub fn mount(&mut self, mount: Mount) {
        self.routing.mounts.push(mount);
    }

    /// The router is served at `/`, unless something mounts it. The routes of a router that is neither
    /// served nor mounted have an unknown prefix.
    pub fn serve(&mut self, router: Identity) {
        self.routing.served.push(router);
    }

    /// A request fits this framework's routes whatever the case of its letters.
    pub fn ignore_case_of_paths(&mut self) {
        self.routing.ignores_case = true;
    }

    pub fn guard(&mut self, guard: Guard) {
        self.routing.guards.push(guard);
    }

    pub fn request(&mut self, request: Request) {
        self.routing.requests.push(request);
    }

    fn is_empty(&self) -> bool {
        self.edges.is_empty()
            && self.models.is_empty()
            && self.liveness == FrameworkLiveness::default()
            && self.routing.is_empty()
    }
}

/// `liveness` must already list the file's outside bases.
pub(in crate::syntax) fn of_file(
    engine: &mut Engine<'_>,
    liveness: &mut LivenessFacts,
) -> Vec<Output> {
    let (frameworks, family) = (engine.frameworks, engine.family);
    if frameworks.is_empty() {
        return Vec::new();
    }
    let code = &mut Code::at_top(engine);
    liveness::note_decorated(code, liveness);
    liveness::note_known_bases(code, liveness);
    let outputs = frameworks.iter().map(|it| {
        let (edges, models, liveness, routing) = Default::default();
        let mut output = Output { framework: it.id, family, edges, models, liveness, routing };
        (it.spec.link)(code, &mut output);
        let sites = output.edges.iter().map(|edge| edge.from.file);
        sites.chain(output.routing.files()).for_each(|file| code.engine.world.note_exactly(file));
        output
    });
    outputs.filter(|output| !output.is_empty()).collect()
}

pub(in crate::syntax) fn join<'o>(
    world: &World<'_>,
    outputs: impl Iterator<Item = &'o Output>,
    links: &mut Links,
) {
    let (mut edges, mut routings) = (Vec::new(), Vec::new());
    for Output { framework, edges: own, models, liveness, routing, .. } in outputs {
        links.frameworks.push(*framework);
        edges.extend(own);
        links.models.extend(models);
        links
            .liveness_facts
            .append(LivenessFacts { of_frameworks: liveness.clone(), ..Default::default() });
        routings.push((*framework, routing));
    }
    routes::join(world.files, &routings, links, &mut edges);
    // Several files may follow one list to the same place.
    let place = |it: &Edge| (it.from, it.evidence.position, it.to, it.kind);
    edges.sort_by(|a, b| {
        let [first, second] = [a, b].map(|it| it.evidence.confidence);
        place(a).cmp(&place(b)).then(second.total_cmp(&first))
    });
    edges.dedup_by_key(|it| place(it));
    links.edges.extend(edges.into_iter().filter(|it| world.is_project(it.to)));
    links.models.sort();
    links.frameworks.sort();
    links.frameworks.dedup();
    let applications = &mut links.liveness_facts.of_frameworks.applications;
    applications.sort();
    applications.dedup();
}

pub(super) fn evidence(framework: FrameworkId, at: Spot, is_sure: bool) -> Evidence {
    let rule = Rule::Framework(framework);
    let confidence = if is_sure { confidence::declared(rule) } else { POSSIBLE };
    Evidence { position: at.position, resolver: Rung::Syntax, rule, confidence, measured: false }
}
