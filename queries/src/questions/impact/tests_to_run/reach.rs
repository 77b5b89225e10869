//! Everything that could run a changed symbol, at any depth, by the least doubtful chain that there is.

use kg_reply::Error;

use super::ground::{Distance, Ground, Reason};
use super::leads::{self, Dispatch, Lead, Leads};
use crate::edges::traverse::{Edge, Reached, Walk};
use crate::questions::impact::subgraph::{NodeIx, Subgraph};

/// Stands for the change itself, where it is no symbol of the graph.
pub(super) const CHANGE: NodeIx = NodeIx::MAX;

/// Each symbol that was reached, the likeliest first.
pub(super) type Distances = Vec<(NodeIx, Distance)>;

pub(super) struct TestSearch<'s, 'a> {
    pub graph: &'s mut Subgraph<'a>,
    pub floor: f64,
    /// It follows no lead on a weaker ground.
    pub weakest: Ground,
}

/// Where a search starts.
#[derive(Clone, Copy)]
pub(super) struct Starts<'s> {
    pub changed: &'s [NodeIx],
    /// One step from the change.
    pub near: &'s [(NodeIx, Reason)],
}

/// A lead, with the distance that its user has by it.
struct Step(Lead, Distance);

impl TestSearch<'_, '_> {
    pub fn run(&mut self, starts: Starts, dispatch: Dispatch) -> Result<Distances, Error> {
        self.run_where(starts, dispatch, |_, lead| Some(lead.reason))
    }

    /// Follows only the leads to which `judge` gives a reason.
    pub fn run_where(
        &mut self,
        Starts { changed, near }: Starts,
        dispatch: Dispatch,
        mut judge: impl FnMut(&Subgraph, Lead) -> Option<Reason>,
    ) -> Result<Distances, Error> {
        let mut leads = Leads::new(dispatch, self.floor);
        near.iter().for_each(|&(user, reason)| leads.add(CHANGE, user, reason));
        let starts = changed.iter().copied().chain([CHANGE]);
        let reached = Walk::UNBOUNDED.run(starts, |frontier, reached: &Reached<Step>| {
            let is_changed = reached.hops.is_empty();
            let frontier = if is_changed { changed } else { frontier };
            self.read_ahead(frontier)?;
            let around = frontier.iter().flat_map(|&it| leads::neighbours(self.graph, it));
            self.read_ahead(&Vec::from_iter(around))?;
            let found = leads.from(self.graph, frontier, is_changed)?.into_iter();
            let steps = found.filter(|it| it.reason.0 <= self.weakest).filter_map(|lead| {
                let so_far = reached.arrival(&lead.used).map_or(Distance::CHANGED, |it| it.edge.1);
                Some(Step(lead, so_far.then(judge(self.graph, lead)?)))
            });
            Ok(steps.collect())
        })?;
        let own = changed.iter().map(|&it| (it, Distance::CHANGED));
        Ok(own.chain(reached.hops.iter().map(|hop| (hop.edge.0.user, hop.edge.1))).collect())
    }

    /// Reads all that the search can get to from `frontier`. Done here by depth alone, that takes far
    /// fewer queries than it would in the search's own order, and each costs milliseconds.
    fn read_ahead(&mut self, frontier: &[NodeIx]) -> Result<(), Error> {
        let Self { graph, floor, weakest } = self;
        let unread = Vec::from_iter(frontier.iter().copied().filter(|&it| !graph.has_users(it)));
        let mut leads = Leads::new(Dispatch::Either, *floor);
        let read = |frontier: &[NodeIx], _: &Reached<Step>| {
            graph.read_users(frontier.iter().copied())?;
            let found = leads.from(graph, frontier, false)?.into_iter();
            let found = found.filter(|it| it.reason.0 <= *weakest && !graph.has_users(it.user));
            Ok(found.map(|lead| Step(lead, Distance::CHANGED)).collect())
        };
        Walk::UNBOUNDED.run(unread, read).map(drop)
    }
}

impl Edge for Step {
    type Node = NodeIx;

    fn ends(&self) -> (NodeIx, NodeIx) {
        (self.0.used, self.0.user)
    }

    fn rank(&self) -> impl Ord {
        self.1
    }

    fn tier(&self) -> u8 {
        self.1.doubt
    }
}
