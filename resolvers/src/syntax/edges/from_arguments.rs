//! The edges that rest on what callers pass for untyped parameters.

use kg_languages::modules::In;
use kg_model::facts::{Expr, Reference, Usage};
use kg_model::{CallCounts, Edge, EdgeKind, Language, Links, Rule};
use rustc_hash::FxHashSet;

use super::Linker;
use crate::syntax::arguments::variables::UsedVariables;
use crate::syntax::arguments::{Outcome, PassedTable, Task, Visit};
use crate::syntax::confidence::evidence;
use crate::syntax::engine::Engine;

/// Does these tasks of the engine's file, with what `table` says of untyped variables.
pub fn revisit<'w>(mut engine: Engine<'w>, tasks: &[Task], table: &'w PassedTable) -> Visit {
    engine.passed = Some(table);
    let (file, sites) = (engine.file, &engine.world.facts(engine.file).references);
    let (mut linker, mut visit) =
        (Linker::new(engine), Visit { asked: tasks.to_vec(), ..<_>::default() });
    for &task in tasks {
        match task {
            Task::Site(reference) => {
                let site = &sites[reference];
                linker.link_site(site, sites.get(reference + 1));
                let used = linker.engine.used_variables().clone();
                let edges = linker.take_edges(site, &used, table);
                visit.outcomes.push(Outcome { task, variables: used.as_slice().to_vec(), edges });
                linker.add_flows(site, &mut visit);
            }
            Task::Argument(argument, to) => {
                linker.engine.begin_site();
                linker.engine.add_flows(In(file, argument), to, &mut visit);
            }
        }
    }
    visit
}

/// Adds those of `edges` that linking did not find. One takes the place of a guess from its name.
pub fn add_from_arguments(links: &mut Links, language: Language, mut edges: Vec<Edge>) {
    let key = |edge: &Edge| (edge.evidence.position, edge.to, edge.kind);
    let mut new = FxHashSet::from_iter(edges.iter().map(key));
    links.edges.retain(|edge| match edge.evidence.rule {
        rule if rule.rests_on_names() && rule != Rule::CallbackParameter => {
            !new.contains(&key(edge))
        }
        _ => {
            new.remove(&key(edge));
            true
        }
    });
    edges.retain(|edge| new.remove(&key(edge)));
    // In `self.clock = clock or Clock()`, the code itself names the type that it expects. So where
    // a site has an answer already, what callers pass only adds guesses.
    let unresolved = FxHashSet::from_iter(links.unresolved.iter().map(|it| it.position));
    let answers = links.edges.iter().filter(|it| !it.evidence.rule.rests_on_names());
    let answered = FxHashSet::from_iter(answers.map(|it| it.evidence.position));
    for edge in &mut edges {
        let at = edge.evidence.position;
        if answered.contains(&at) || edge.kind == EdgeKind::Calls && !unresolved.contains(&at) {
            edge.evidence = evidence(language, Some(edge.kind), Rule::ArgumentGuess, at);
        }
    }
    links.edges.extend(edges);
}

impl Linker<'_> {
    /// Remembers the site that was just linked, if it may pass something or depend on what is passed.
    /// The calls were counted as `before` until then.
    pub(super) fn note_for_arguments(
        &mut self,
        reference: usize,
        site: &Reference,
        before: CallCounts,
    ) {
        let (engine, calls) = (&mut self.engine, self.found.calls);
        if !engine.follows_arguments {
            return;
        }
        let (facts, is_dependent) =
            (engine.world.facts(engine.file), !engine.used_variables().is_empty());
        let is_member = |it| matches!(facts[it], Expr::Member { .. } | Expr::Path { .. });
        let name =
            || engine.semantics.names.declared_name(facts.last_name(site.expr).unwrap_or_default());
        let is_function = || engine.dialect.has_function(name());
        let (gives, may_gain) = match &facts[site.expr] {
            _ if site.usage != Usage::Call => {
                // Most members that are read are fields, and following those too would double the work.
                let may_gain = is_dependent && is_member(site.expr) && is_function();
                (facts.stored_in(site.expr).is_some(), may_gain)
            }
            _ if calls.external > before.external => {
                (engine.may_forward_call(In(engine.file, site.expr)).is_some(), false)
            }
            Expr::Call { callee, arguments, .. } | Expr::New { class: callee, arguments } => {
                let passes = arguments.iter().any(|&it| facts[it].literal().is_none());
                // What is called may be a callback, in a local or in a field.
                let may_pass =
                    || passes && (!is_member(*callee) || engine.dialect.has_name(name()));
                let may_gain = is_dependent && (is_function() || may_pass());
                (passes && calls.internal > before.internal, may_gain)
            }
            _ => (false, false),
        };
        self.giving.extend(gives.then_some(reference));
        if may_gain {
            let (task, variables) =
                (Task::Site(reference), engine.used_variables().as_slice().to_vec());
            self.found.visit.outcomes.push(Outcome { task, variables, edges: Vec::new() });
        }
    }

    /// This comes last, so that evaluating arguments changes nothing else that the engine finds.
    pub(super) fn note_arguments(&mut self) {
        if !self.engine.follows_arguments {
            return;
        }
        let sites = &self.engine.world.facts(self.engine.file).references;
        let mut visit = std::mem::take(&mut self.found.visit);
        for reference in std::mem::take(&mut self.giving) {
            self.engine.begin_site();
            self.add_flows(&sites[reference], &mut visit);
        }
        self.engine.add_default_flows(&mut visit);
        for edge in self.found.links.edges.iter().filter(|it| it.kind == EdgeKind::Overrides) {
            self.engine.add_override_flows(edge.from, edge.to, &mut visit);
        }
        self.found.visit = visit;
    }

    fn add_flows(&mut self, site: &Reference, visit: &mut Visit) {
        let at = In(self.engine.file, site.expr);
        if site.usage != Usage::Call {
            self.engine.add_store_flows(at, visit);
        } else if let Some(plan) = self.engine.plan(at) {
            self.engine.add_argument_flows(at, &plan, visit);
        }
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
