//! What higher rungs say about base types and overridden methods.

use kg_model::{Edge, EdgeKind, Links, Ownership, SymbolRef};
use petgraph::algo::has_path_connecting;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::validity::ValidFinding;
use super::{Finding, FindingCounts, Ladder, Subject, Target};

/// Each type or method, and what it directly extends, implements or overrides.
struct Ancestry {
    graph: DiGraphMap<SymbolRef, (), FxBuildHasher>,
    owners: FxHashMap<SymbolRef, SymbolRef>,
}

impl Ladder<'_> {
    pub(super) fn implementation_outcomes(&self, findings: &[Finding]) -> FindingCounts {
        let reported: Vec<_> = findings.iter().flat_map(|finding| self.pairs(finding)).collect();
        if reported.is_empty() {
            return FindingCounts::default();
        }
        let ancestry = Ancestry::of(self.syntax);
        let confirmed =
            reported.iter().filter(|(from, to)| ancestry.graph.contains_edge(*from, *to));
        let confirmed = confirmed.count() as u64;
        let added = self.new_pairs(ancestry, reported).len() as u64;
        FindingCounts { confirmed, added, ..FindingCounts::default() }
    }

    /// Raises the confidence of the edges that `resolutions` confirm, and adds the missing ones. No
    /// edge is removed, because indexers leave out many true ones.
    pub(super) fn apply_implementations(&self, resolutions: &[&ValidFinding], links: &mut Links) {
        let pairs =
            resolutions.iter().flat_map(|&it| self.pairs(&it.finding).map(move |pair| (pair, it)));
        let pairs: Vec<_> = pairs.collect();
        if pairs.is_empty() {
            return;
        }
        let by_pair: FxHashMap<_, _> = pairs.iter().copied().collect();
        for edge in links.edges.iter_mut().filter(|edge| is_hierarchy(edge)) {
            // If declarations have changed since the evidence was taken, the syntax rung's edge is
            // more reliable, so it stays as it is.
            if let Some(valid) = by_pair.get(&(edge.from, edge.to)).filter(|valid| valid.is_fresh) {
                let raised = valid.evidence(Some(edge.evidence.rule), edge.evidence.position);
                if raised.confidence > edge.evidence.confidence {
                    edge.evidence = raised;
                }
            }
        }
        let reported = pairs.into_iter().map(|(pair, _)| pair).collect();
        for (from, to) in self.new_pairs(Ancestry::of(links), reported) {
            let kind = match (self.kind(from), self.kind(to)) {
                (own, _) if own.is_function() => EdgeKind::Overrides,
                (own, base) if base.is_interface() && !own.is_interface() => EdgeKind::Implements,
                _ => EdgeKind::Extends,
            };
            let evidence = by_pair[&(from, to)].evidence(None, from.get(self.files).position);
            links.edges.push(Edge { from, to, kind, evidence });
        }
    }

    /// The (implementer, base) pairs of a finding. Both ends must be types, or both functions.
    fn pairs(&self, finding: &Finding) -> impl Iterator<Item = (SymbolRef, SymbolRef)> {
        let (from, targets) = match (&finding.target, finding.subject) {
            (Target::Symbols(targets), Subject::Implementation) => {
                (self.symbol_at(finding.place), targets.as_slice())
            }
            _ => (None, &[][..]),
        };
        targets.iter().filter_map(move |&to| {
            let kinds = [self.kind(from?), self.kind(to)];
            let are_alike =
                kinds.iter().all(|it| it.is_type()) || kinds.iter().all(|it| it.is_function());
            Some((from?, to)).filter(|(from, to)| are_alike && from != to)
        })
    }

    /// Indexers also list indirect ancestors, and some list each override in both directions. This
    /// keeps the direct, upward pairs that are not known yet.
    fn new_pairs(
        &self,
        mut ancestry: Ancestry,
        mut reported: Vec<(SymbolRef, SymbolRef)>,
    ) -> Vec<(SymbolRef, SymbolRef)> {
        // Types go first, because their hierarchy decides which of two methods overrides the other.
        reported.sort_by_key(|&(from, to)| (self.kind(from).is_function(), from, to));
        reported.retain(|&(from, to)| {
            let [own, other] = [from, to].map(|member| ancestry.owner(self, member));
            let is_downward = self.kind(from).is_function() && ancestry.reaches(other, own);
            let is_new = !is_downward && !ancestry.reaches(from, to) && !ancestry.reaches(to, from);
            is_new && ancestry.graph.add_edge(from, to, ()).is_none()
        });
        reported.retain(|&(from, to)| {
            let mut others = ancestry.graph.neighbors(from).filter(|&base| base != to);
            !others.any(|base| ancestry.reaches(base, to))
        });
        reported
    }
}

impl Ancestry {
    fn of(links: &Links) -> Self {
        let edges = links.edges.iter().filter(|edge| is_hierarchy(edge));
        let owners = links.owners.iter().map(|&Ownership { owner, member }| (member, owner));
        Self { graph: edges.map(|edge| (edge.from, edge.to)).collect(), owners: owners.collect() }
    }

    fn reaches(&self, from: SymbolRef, to: SymbolRef) -> bool {
        from != to
            && self.graph.contains_node(from)
            && self.graph.contains_node(to)
            && has_path_connecting(&self.graph, from, to, None)
    }

    fn owner(&self, ladder: &Ladder, member: SymbolRef) -> SymbolRef {
        let parent = member.get(ladder.files).parent.map(|symbol| SymbolRef { symbol, ..member });
        self.owners.get(&member).copied().or(parent).unwrap_or(member)
    }
}

fn is_hierarchy(edge: &Edge) -> bool {
    matches!(edge.kind, EdgeKind::Extends | EdgeKind::Implements | EdgeKind::Overrides)
}
