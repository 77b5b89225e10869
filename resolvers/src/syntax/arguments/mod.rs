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
mod demand;
mod flows;
mod passed;
mod results;
mod table;
pub mod variables;

use std::sync::Arc;

use kg_languages::modules::reads::Table;
use kg_model::facts::ExprIx;
use kg_model::{Edge, FileIx};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use self::demand::Demand;
use self::flows::{Flow, Slot};
pub(super) use self::table::PassedTable;
use self::variables::Variable;
use super::MAX_FILES_PER_JOB;
use super::world::World;

/// Handing a parameter straight on takes no round. A step through a field, a result or a callback
/// takes one.
const MAX_ROUNDS: usize = 4;

/// Something in a file that is worked out again once untyped variables hold more.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Task {
    /// By its place among the file's references.
    Site(usize),
    /// A value that is passed or stored, and where it goes.
    Argument(ExprIx, Slot),
}

/// What one visit to a file finds.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Visit {
    /// The tasks that it was given. Linking itself has none.
    pub asked: Vec<Task>,
    pub flows: Vec<Flow>,
    pub outcomes: Vec<Outcome>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Outcome {
    pub task: Task,
    /// Those that it depends on.
    pub variables: Vec<Variable>,
    pub edges: Vec<Edge>,
}

pub(super) struct Rounds<'w> {
    world: &'w World<'w>,
    table: PassedTable,
    demand: Demand,
    /// By file, one for each task.
    outcomes: Vec<Vec<Latest>>,
}

/// The latest outcome of a task.
struct Latest {
    /// The version of the table that it saw.
    seen: usize,
    visit: Arc<Visit>,
    place: usize,
}

impl Latest {
    fn outcome(&self) -> &Outcome {
        &self.visit.outcomes[self.place]
    }
}

impl<'w> Rounds<'w> {
    /// `linked` is by file.
    pub fn new(world: &'w World<'w>, linked: impl Iterator<Item = Arc<Visit>>) -> Self {
        let outcomes = world.files.iter().map(|_| Vec::new()).collect();
        let mut rounds = Self { world, table: <_>::default(), demand: <_>::default(), outcomes };
        rounds.add(&Vec::from_iter(linked.map(Some)));
        rounds
    }

    pub fn is_finished(&self) -> bool {
        self.table.version() > MAX_ROUNDS || self.table.is_empty()
    }

    /// The variables that hold more than they did in the last round.
    pub fn grown(&self) -> Table {
        self.table.grown()
    }

    /// Runs one round. `visit` is given each file that has tasks to do. Whatever else it gives is
    /// returned, by file.
    pub fn run<T: Send>(
        &mut self,
        visit: impl Fn(FileIx, &[Task], &PassedTable) -> (Arc<Visit>, T) + Sync,
    ) -> Vec<Option<T>> {
        let is_due = |latest: &&Latest| {
            let (seen, outcome) = (latest.seen, latest.outcome());
            let is_idle =
                matches!(outcome.task, Task::Argument(_, to) if !self.demand.is_wanted(to));
            !is_idle && outcome.variables.iter().any(|it| self.table.has_grown_since(it, seen))
        };
        let files = self.outcomes.par_iter().with_max_len(MAX_FILES_PER_JOB).enumerate();
        let visits = files.map(|(file, outcomes)| {
            let due = Vec::from_iter(outcomes.iter().filter(is_due).map(|it| it.outcome().task));
            (!due.is_empty()).then(|| visit(FileIx::new(file), &due, &self.table)).unzip()
        });
        let (visits, rests): (Vec<_>, _) = visits.unzip();
        self.add(&visits);
        rests
    }

    /// By file.
    pub fn into_edges(self) -> impl Iterator<Item = Vec<Edge>> + use<> {
        self.outcomes
            .into_iter()
            .map(|all| all.iter().flat_map(|it| &it.outcome().edges).copied().collect())
    }

    fn add(&mut self, visits: &[Option<Arc<Visit>>]) {
        let seen = self.table.version();
        for (known, visit) in self.outcomes.iter_mut().zip(visits) {
            let Some(visit) = visit.as_ref().filter(|it| !it.outcomes.is_empty()) else { continue };
            let places = known.iter().enumerate().map(|(place, it)| (it.outcome().task, place));
            let places = FxHashMap::from_iter(places);
            for (place, outcome) in visit.outcomes.iter().enumerate() {
                for &variable in &outcome.variables {
                    match outcome.task {
                        Task::Site(_) => self.demand.want(Slot::Held(variable)),
                        Task::Argument(_, to) => self.demand.add_source(Slot::Held(variable), to),
                    }
                }
                let latest = Latest { seen, visit: Arc::clone(visit), place };
                match places.get(&outcome.task) {
                    Some(&place) => known[place] = latest,
                    None => known.push(latest),
                }
            }
        }
        let flows = || visits.iter().flatten().flat_map(|visit| &visit.flows);
        for flow in flows() {
            if let Flow::Forward(from, to) = *flow {
                self.demand.add_source(from, to);
            }
        }
        self.table.add(self.world, flows());
    }
}
