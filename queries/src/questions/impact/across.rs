//! Follows a change into the checkouts that use what it reaches, and from those into further ones.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use kg_model::node_key;
use kg_reply::{Coverage, Error};
use kg_resolvers::boundary::Surface;

use super::ImpactRequest;
use super::origin::{Absent, Origin};
use super::subgraph::{IncomingEdge, Subgraph};
use super::walk::walk;
use crate::across::{Crossing, Joined, Part, Pin, Provider, Repository};

/// What has reached one checkout from the others so far.
#[derive(Default)]
struct Arrivals {
    /// By the used symbol's repository and id.
    uses: BTreeMap<(String, String), (Absent, Vec<Crossing>)>,
    pin: Option<Pin>,
    failure: Option<Error>,
}

pub(super) fn answer(
    request: &ImpactRequest,
    home: &Repository,
    others: &[&Repository],
) -> Result<Joined, Error> {
    let (graph, floor) = (&mut Subgraph::of(&home.context)?, request.floor.checked()?);
    let mut origin = request.origin(graph, true)?;
    let mut arrivals = Vec::from_iter(others.iter().map(|_| Arrivals::default()));
    let mut pending = VecDeque::new();
    let spread = |from: &Repository,
                  surface: &Surface,
                  ids: &BTreeSet<String>,
                  is_gone: bool,
                  arrivals: &mut [Arrivals],
                  pending: &mut VecDeque<usize>| {
        let rest = Vec::from_iter(others.iter().copied().filter(|it| !std::ptr::eq(*it, from)));
        let provider = Provider { repository: from, surface, others: &rest };
        let wanted = provider.symbols(ids.iter().map(String::as_str));
        for (at, other) in others.iter().enumerate().filter(|it| !std::ptr::eq(*it.1, from)) {
            match provider.crossings(&wanted, other) {
                Ok(crossings) => {
                    let has_news = arrivals[at].add(&provider, other, crossings, is_gone);
                    pending.extend((has_news && !pending.contains(&at)).then_some(at));
                }
                Err(error) => arrivals[at].failure = Some(error),
            }
        }
    };
    if let Some(base) = origin.api.base.take() {
        let is_broken = |id: &String| origin.api.breaks.iter().any(|it| it.id == *id);
        let handlers =
            base.endpoints.iter().filter(|it| is_broken(&it.0)).filter_map(|it| it.1.handler);
        let ids = handlers.map(|it| &base.nodes[&it].id).chain(&origin.api.ended).cloned();
        spread(home, &base, &ids.collect(), true, &mut arrivals, &mut pending);
    }
    spread(
        home,
        &*home.surface()?,
        &reached(graph, &origin, floor)?,
        false,
        &mut arrivals,
        &mut pending,
    );
    while let Some(at) = pending.pop_front() {
        let graph = &mut Subgraph::of(&others[at].context)?;
        let origin = arrivals[at].origin(graph)?;
        if others.len() > 1 {
            spread(
                others[at],
                &*others[at].surface()?,
                &reached(graph, &origin, floor)?,
                false,
                &mut arrivals,
                &mut pending,
            );
        }
    }
    let mut joined = Joined::new(home, request.answer_from(graph, origin)?);
    for (other, arrivals) in others.iter().zip(arrivals) {
        joined.add(other, arrivals.part(request, other), Coverage::default());
    }
    Ok(joined)
}

/// The ids of what changes, and of its dependents at any depth.
fn reached(graph: &mut Subgraph, origin: &Origin, floor: f64) -> Result<BTreeSet<String>, Error> {
    let reach = walk(graph, origin, floor, usize::MAX)?;
    let nodes = origin.changed.iter().copied().chain(reach.sure.iter().map(|it| it.node));
    Ok(nodes.map(|it| graph[it].id.to_string()).collect())
}

impl Arrivals {
    /// Returns whether any symbol is new.
    fn add(
        &mut self,
        provider: &Provider,
        consumer: &Repository,
        crossings: Vec<Crossing>,
        is_gone: bool,
    ) -> bool {
        let (known, from) = (self.uses.len(), &provider.repository.name);
        self.pin = self.pin.take().or_else(|| provider.pin(consumer, &crossings));
        let mut by_target = BTreeMap::<_, Vec<_>>::new();
        crossings.into_iter().for_each(|it| by_target.entry(it.target).or_default().push(it));
        for (target, crossings) in by_target {
            let node = provider.node(target);
            let (id, name) =
                (format!("{from}:{}", node.id), format!("{from}:{}", node.qualified_name));
            let absent = Absent {
                id,
                name,
                file: node.file.clone(),
                line: node.line,
                uses: Vec::new(),
                is_gone,
            };
            self.uses.entry((from.clone(), node.id.clone())).or_insert((absent, crossings));
        }
        self.uses.len() > known
    }

    fn origin(&self, graph: &mut Subgraph) -> Result<Origin, Error> {
        let users = self.uses.values().flat_map(|it| &it.1).map(|it| node_key(&it.user.id));
        graph.read(&Vec::from_iter(users))?;
        let absent = self.uses.values().map(|(symbol, crossings)| {
            // An import alone runs nothing of what changes.
            let is_import = |it: &Crossing| {
                matches!(
                    it.kind,
                    kg_model::EdgeKind::References(
                        kg_model::ReferenceKind::Import | kg_model::ReferenceKind::Reexport
                    )
                )
            };
            let uses =
                crossings.iter().filter(|it| symbol.is_gone || !is_import(it)).filter_map(|it| {
                    Some(IncomingEdge {
                        user: graph.find(node_key(&it.user.id))?,
                        kind: it.kind,
                        propagates: true,
                        evidence: it.evidence,
                    })
                });
            Absent {
                id: symbol.id.clone(),
                name: symbol.name.clone(),
                file: symbol.file.clone(),
                uses: uses.collect(),
                ..*symbol
            }
        });
        let providers = BTreeSet::from_iter(self.uses.keys().map(|it| it.0.as_str()));
        let mut origin = Origin::default();
        (origin.absent, origin.title) =
            (absent.collect(), format!("what it uses of {}", Vec::from_iter(providers).join(", ")));
        Ok(origin)
    }

    fn part(self, request: &ImpactRequest, repository: &Repository) -> Result<Option<Part>, Error> {
        self.failure.clone().map_or(Ok(()), Err)?;
        if self.uses.is_empty() {
            return Ok(None);
        }
        let graph = &mut Subgraph::of(&repository.context)?;
        let origin = self.origin(graph)?;
        Ok(Some(Part {
            repository: repository.name.clone(),
            pin: self.pin,
            answer: request.answer_from(graph, origin)?,
        }))
    }
}
