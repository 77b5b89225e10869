//! The edges that rest on what callers pass for untyped parameters.

use kg_languages::modules::In;
use kg_model::facts::{Expr, Reference, Usage};
use kg_model::{Edge, EdgeKind, Language, Rule};
use rustc_hash::FxHashSet;

use super::{FileLinks, Linker};
use crate::syntax::arguments::variables::UsedVariables;
use crate::syntax::arguments::{DependentSite, Flow, PassedTable, Visit};
use crate::syntax::confidence::evidence;
use crate::syntax::engine::Engine;

/// Links these references of the engine's file again, with what `table` says of parameters.
pub fn revisit<'w>(mut engine: Engine<'w>, references: &[usize], table: &'w PassedTable) -> Visit {
    engine.passed = Some(table);
    let sites = &engine.world.facts(engine.file).references;
    let (mut linker, mut visit) = (Linker::new(engine), Visit::default());
    for &reference in references {
        let site = &sites[reference];
        linker.link_site(site, sites.get(reference + 1));
        let used = linker.engine.used_variables().clone();
        let edges = linker.take_edges(site, &used, table);
        let variables = linker.add_flows(site, used, &mut visit.flows).as_slice().to_vec();
        visit.sites.push(DependentSite { reference, variables, edges });
    }
    visit
}

impl FileLinks {
    pub fn take_visit(&mut self) -> Visit {
        std::mem::take(&mut self.visit)
    }

    /// Adds those of `edges` that linking did not find. One takes the place of a guess from its name.
    pub fn add_from_arguments(&mut self, language: Language, mut edges: Vec<Edge>) {
        if edges.is_empty() {
            return;
        }
        let key = |edge: &Edge| (edge.evidence.position, edge.to, edge.kind);
        let mut new = FxHashSet::from_iter(edges.iter().map(key));
        self.links.edges.retain(|edge| match edge.evidence.rule {
            rule if rule.rests_on_names() => !new.contains(&key(edge)),
            _ => {
                new.remove(&key(edge));
                true
            }
        });
        edges.retain(|edge| new.remove(&key(edge)));
        // In `self.clock = clock or Clock()`, the code itself names the type that it expects. So where
        // a site has an answer already, what callers pass only adds guesses.
        let unresolved = FxHashSet::from_iter(self.links.unresolved.iter().map(|it| it.position));
        let answers = self.links.edges.iter().filter(|it| !it.evidence.rule.rests_on_names());
        let answered = FxHashSet::from_iter(answers.map(|it| it.evidence.position));
        for edge in &mut edges {
            let at = edge.evidence.position;
            if answered.contains(&at) || edge.kind == EdgeKind::Calls && !unresolved.contains(&at) {
                edge.evidence = evidence(language, Some(edge.kind), Rule::ArgumentGuess, at);
            }
        }
        self.links.edges.extend(edges);
    }
}

impl Linker<'_> {
    /// Remembers the site that was just linked, if it may pass something or depend on what is passed.
    pub(super) fn note_for_arguments(&mut self, reference: usize, site: &Reference, is_own: bool) {
        let engine = &mut self.engine;
        if !engine.follows_arguments() {
            return;
        }
        let facts = engine.world.facts(engine.file);
        let is_store = site.usage != Usage::Call && facts.stored_in(site.expr).is_some();
        let is_own = is_own || engine.may_forward_call(In(engine.file, site.expr)).is_some();
        if !is_own && !is_store && engine.used_variables().is_empty() {
            return;
        }
        let (name, has_arguments) = match &facts[site.expr] {
            Expr::Call { callee, arguments, .. } | Expr::New { class: callee, arguments } => {
                (*callee, arguments.iter().any(|&it| facts[it].literal().is_none()))
            }
            _ => (site.expr, false),
        };
        let is_member = matches!(facts[name], Expr::Member { .. } | Expr::Path { .. });
        let may_gain = !engine.used_variables().is_empty()
            && (is_member || site.usage == Usage::Call)
            && self.spelled(site).is_some_and(|it| self.engine.dialect.has_name(it));
        if may_gain || is_store || has_arguments && (is_own || !is_member) {
            self.for_arguments.push((reference, self.engine.used_variables().clone()));
        }
    }

    /// This comes last, so that evaluating arguments changes nothing else that the engine finds.
    pub(super) fn note_arguments(&mut self) {
        if !self.engine.follows_arguments() {
            return;
        }
        let (sites, mut visit) =
            (&self.engine.world.facts(self.engine.file).references, Visit::default());
        for (reference, used) in std::mem::take(&mut self.for_arguments) {
            self.engine.begin_site();
            let used = self.add_flows(&sites[reference], used, &mut visit.flows);
            if !used.is_empty() {
                let variables = used.as_slice().to_vec();
                visit.sites.push(DependentSite { reference, variables, edges: Vec::new() });
            }
        }
        self.engine.add_default_flows(&mut visit.flows);
        for edge in self.found.links.edges.iter().filter(|it| it.kind == EdgeKind::Overrides) {
            self.engine.add_override_flows(edge.from, edge.to, &mut visit.flows);
        }
        self.found.visit = visit;
    }

    /// Gives `used`, with the variables on which what the site passes or stores depends.
    fn add_flows(
        &mut self,
        site: &Reference,
        mut used: UsedVariables,
        flows: &mut Vec<Flow>,
    ) -> UsedVariables {
        let at = In(self.engine.file, site.expr);
        if site.usage != Usage::Call {
            self.engine.add_store_flows(at, flows);
        } else if let Some(plan) = self.engine.plan(at) {
            self.engine.add_argument_flows(at, &plan, flows);
        }
        used.extend(self.engine.used_variables());
        used
    }

    /// The edges of the site that was just linked, with this rule's evidence.
    fn take_edges(
        &mut self,
        site: &Reference,
        used: &UsedVariables,
        table: &PassedTable,
    ) -> Vec<Edge> {
        let world = self.engine.world;
        let mut edges = std::mem::take(&mut self.found.links.edges);
        edges.retain(|it| !it.evidence.rule.rests_on_names());
        // An edge from `def retry(job): job()` to each job would make all callers of `retry` depend
        // on all jobs. Each of them refers to its own job already.
        let facts = world.facts(self.engine.file);
        if let Expr::Call { callee, .. } | Expr::New { class: callee, .. } = facts[site.expr]
            && !matches!(facts[callee], Expr::Member { .. } | Expr::Path { .. })
        {
            edges.retain(|it| self.spelled(site) == Some(&world[it.to].name));
        }
        let is_crowded = used.as_slice().iter().any(|&it| table.is_full(it));
        let is_clear = |it: &&Edge| {
            !used.meets_outside() && !matches!(it.evidence.rule, Rule::Ambiguous | Rule::OtherBuild)
        };
        edges.sort_by_key(|it| (it.kind, it.to));
        let mut sure = Vec::new();
        for alike in edges.chunk_by(|a, b| a.kind == b.kind) {
            let targets = Vec::from_iter(alike.iter().filter(is_clear).map(|it| it.to));
            let found = self.engine.sure_targets(alike[0].from, &targets, is_crowded);
            sure.extend(found.into_iter().map(|to| Edge { to, ..alike[0] }));
        }
        edges.retain(|edge| !sure.iter().any(|it| (it.kind, it.to) == (edge.kind, edge.to)));
        let graded = sure.into_iter().map(|it| (it, Rule::ArgumentType));
        let graded = graded.chain(edges.into_iter().map(|it| (it, Rule::ArgumentGuess)));
        let with_rule = |(edge, rule): (Edge, Rule)| Edge {
            evidence: self.evidence(Some(edge.kind), rule, site.position),
            ..edge
        };
        graded.map(with_rule).collect()
    }

    fn spelled(&self, site: &Reference) -> Option<&str> {
        let name = self.engine.world.facts(self.engine.file).last_name(site.expr)?;
        Some(self.engine.semantics.names.declared_name(name))
    }
}
