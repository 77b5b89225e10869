//! A parameter without a type has the types that its callers pass. Likewise a field that starts
//! out empty has the types that any code stores in it.
//!
//! Linking a file treats such a parameter as unknown, but notes what each call passes, and which
//! sites depend on a parameter. Those sites are then visited again with what is passed. That may
//! show more calls and arguments, so it is repeated for a few rounds.
//!
//! Callers that kg cannot see may pass anything. So the rounds only add edges: an unresolved call
//! stays listed, and keeps alive all that has its name.

mod certainty;
mod flows;
mod passed;
mod results;
mod table;
pub mod variables;

use kg_model::{Edge, FileIx};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub(super) use self::flows::Flow;
pub(super) use self::table::PassedTable;
use self::variables::Variable;
use super::memory::Table;
use super::world::World;

/// Handing a parameter straight on takes no round. A step through a field, a result or a callback
/// takes one.
const MAX_ROUNDS: usize = 5;

/// What one visit to some sites of a file finds.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Visit {
    pub flows: Vec<Flow>,
    /// In the order of the file's references.
    pub sites: Vec<DependentSite>,
}

/// A site whose target or arguments depend on what untyped parameters or fields hold.
#[derive(Serialize, Deserialize)]
pub(super) struct DependentSite {
    /// Its place among the file's references.
    pub reference: usize,
    pub variables: Vec<Variable>,
    pub edges: Vec<Edge>,
}

pub(super) struct Rounds<'w> {
    world: &'w World<'w>,
    table: PassedTable,
    /// By file.
    sites: Vec<Vec<DependentSite>>,
    done: usize,
}

impl<'w> Rounds<'w> {
    /// `linked` is by file.
    pub fn new(world: &'w World<'w>, linked: impl Iterator<Item = Visit>) -> Self {
        let (flows, sites): (Vec<_>, _) = linked.map(|it| (it.flows, it.sites)).unzip();
        let mut table = PassedTable::default();
        table.add(world, flows.into_iter().flatten());
        Self { world, table, sites, done: 0 }
    }

    pub fn is_finished(&self) -> bool {
        self.done == MAX_ROUNDS || !self.table.has_grown()
    }

    /// The variables that hold more than they did in the last round.
    pub fn grown(&self) -> Table {
        self.table.grown()
    }

    /// Runs one round. `visit` is given each file that has sites to visit, with their places among
    /// its references. Whatever else it gives is returned, by file.
    pub fn run<T: Send>(
        &mut self,
        visit: impl Fn(FileIx, &[usize], &PassedTable) -> (Visit, T) + Sync,
    ) -> Vec<Option<T>> {
        let table = &self.table;
        let visits = self.sites.par_iter_mut().enumerate().map(|(file, sites)| {
            let due = sites.iter_mut().filter(|it| table.has_any_grown(&it.variables));
            let due = Vec::from_iter(due);
            if due.is_empty() {
                return (Vec::new(), None);
            }
            let references = Vec::from_iter(due.iter().map(|it| it.reference));
            let (found, rest) = visit(FileIx::new(file), &references, table);
            due.into_iter().zip(found.sites).for_each(|(site, now)| *site = now);
            (found.flows, Some(rest))
        });
        let (flows, rests): (Vec<_>, _) = visits.unzip();
        self.table.add(self.world, flows.into_iter().flatten());
        self.done += 1;
        rests
    }

    /// By file.
    pub fn into_edges(self) -> impl Iterator<Item = Vec<Edge>> + use<> {
        self.sites.into_iter().map(|sites| sites.into_iter().flat_map(|it| it.edges).collect())
    }
}
