//! Follows edges backwards from what changed, one depth at a time.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use kg_model::{EdgeKind, MODULE_NAME, RepoPath, Rule};
use schemars::JsonSchema;
use serde::Serialize;

use super::origin::Origin;
use crate::confidence::Witness;
use crate::dependencies::{Dependencies, NodeIx, Use};
use crate::site::Site;

/// A symbol that a change reaches, and the edge by which it does.
#[derive(Debug)]
pub(super) struct Dependent {
    pub site: Site,
    pub node: NodeIx,
    pub depth: usize,
    pub edge: EdgeKind,
    pub witness: Witness,
    /// The position in the trail of what it depends on.
    pub via: usize,
    /// Its whole text, where that was asked for.
    pub body: Option<String>,
}

/// A symbol that the walk went through or started from.
#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct Hop {
    pub id: Arc<str>,
    pub name: Arc<str>,
    file: RepoPath,
    /// Where it uses the next. For a changed symbol, where it is declared.
    line: u32,
    #[serde(skip)]
    via: Option<usize>,
    /// Of the weakest edge between here and the change.
    #[serde(skip)]
    confidence: f64,
    #[serde(skip)]
    measured: bool,
    #[serde(skip)]
    by_dispatch: bool,
}

#[derive(Debug, Default)]
pub(super) struct Trail(Vec<Hop>);

#[derive(Debug, Default)]
pub(super) struct Reach {
    /// By depth, and then with the project's own source first.
    pub sure: Vec<Dependent>,
    /// One weak edge away from what is sure. They are not followed further.
    pub possible: Vec<Dependent>,
    /// How many more the depth after the last would have added.
    pub beyond: usize,
    pub trail: Trail,
}

/// An edge into the hop `via`, with the weakest confidence of the chain that it ends.
#[derive(Clone, Copy)]
struct Step {
    edge: Use,
    via: usize,
}

pub(super) fn walk(map: &Dependencies, origin: &Origin, floor: f64, max_depth: usize) -> Reach {
    let mut reach = Reach::default();
    let mut seen = vec![false; map.nodes.len()];
    let mut frontier = Vec::new();
    for &node in &origin.changed {
        seen[node] = true;
        let hop = reach.trail.add(Hop::at(map, node, map.nodes[node].line));
        frontier.push((hop, map.nodes[node].uses.as_slice()));
    }
    for gone in &origin.gone {
        let (id, name) = (gone.id.as_str().into(), gone.name.as_str().into());
        let hop = reach.trail.add(Hop::new(id, name, gone.file.clone(), gone.line));
        frontier.push((hop, gone.uses.as_slice()));
    }
    for depth in (1..).take_while(|&depth| depth - 1 <= max_depth) {
        let steps = frontier.drain(..).flat_map(|(via, uses)| {
            uses.iter().filter(|edge| !seen[edge.user]).map(move |&edge| Step { edge, via })
        });
        let steps = steps.filter_map(|step| step.taken(map, &reach.trail.0[step.via], depth));
        let (sure, weak): (Vec<_>, Vec<_>) =
            steps.partition(|step| step.edge.evidence.confidence >= floor);
        let sure = best_per_user(map, sure);
        if depth > max_depth {
            reach.beyond = sure.len();
            break;
        }
        for step in sure {
            let Use { user, kind, evidence } = step.edge;
            seen[user] = true;
            reach.sure.push(step.dependent(map, depth));
            if !step.edge.is_import() {
                let hop = reach.trail.add(Hop {
                    via: Some(step.via),
                    confidence: evidence.confidence,
                    measured: evidence.measured,
                    by_dispatch: kind == EdgeKind::Dispatches,
                    ..Hop::at(map, user, evidence.position.line)
                });
                frontier.push((hop, map.nodes[user].uses.as_slice()));
            }
        }
        reach.possible.extend(best_per_user(map, weak).iter().map(|it| it.dependent(map, depth)));
        if frontier.is_empty() {
            break;
        }
    }
    reach.possible.retain(|weak| !std::mem::replace(&mut seen[weak.node], true));
    reach
}

/// In the order in which they are listed.
fn best_per_user(map: &Dependencies, steps: Vec<Step>) -> Vec<Step> {
    let mut best = BTreeMap::new();
    for step in steps {
        let kept = best.entry(step.edge.user).or_insert(step);
        if step.rank() < kept.rank() {
            *kept = step;
        }
    }
    let mut best: Vec<_> = best.into_values().collect();
    best.sort_by_cached_key(|Step { edge, .. }| {
        (map.is_peripheral(edge.user), map.nodes[edge.user].file, edge.evidence.position)
    });
    best
}

impl Step {
    /// `None` for an edge that passes no change on.
    fn taken(mut self, map: &Dependencies, used: &Hop, depth: usize) -> Option<Self> {
        let Use { user, kind, evidence } = &mut self.edge;
        let stops = match kind {
            // DISPATCHES leads from an implementation to its interface's method. Going on from there
            // by OVERRIDES would reach the sibling implementations, which a change does not touch.
            EdgeKind::Overrides | EdgeKind::Loads => depth > 1,
            // An override that calls `super` runs the base method itself, never one of its siblings.
            EdgeKind::Calls if used.by_dispatch && evidence.rule == Rule::SelfMember => {
                used.name.rsplit('.').next() == Some(&map.nodes[*user].name)
            }
            _ => false,
        };
        evidence.confidence = evidence.confidence.min(used.confidence);
        evidence.measured &= used.measured;
        (!stops).then_some(self)
    }

    /// The lowest is preferred as a symbol's witness.
    fn rank(&self) -> impl Ord + use<> {
        let kind = match self.edge.kind {
            EdgeKind::Overrides => 0,
            EdgeKind::Extends => 1,
            EdgeKind::Implements => 2,
            EdgeKind::Calls => 3,
            EdgeKind::Dispatches => 4,
            EdgeKind::References(_) => 5,
            EdgeKind::Loads => 6,
        };
        let evidence = self.edge.evidence;
        let surest = Reverse(evidence.confidence.to_bits());
        (self.edge.is_import(), kind, surest, evidence.position, self.via, self.edge.kind)
    }

    fn dependent(&self, map: &Dependencies, depth: usize) -> Dependent {
        let Use { user, kind, evidence } = self.edge;
        let (site, witness) = (map.site(user, evidence.position), evidence.into());
        Dependent { site, node: user, depth, edge: kind, witness, via: self.via, body: None }
    }
}

impl Hop {
    /// Its name, or for a module its file.
    pub fn label(&self) -> &str {
        if &*self.name == MODULE_NAME { self.file.as_str() } else { &self.name }
    }

    fn new(id: Arc<str>, name: Arc<str>, file: RepoPath, line: u32) -> Self {
        Self {
            id,
            name,
            file,
            line,
            via: None,
            confidence: 1.0,
            measured: true,
            by_dispatch: false,
        }
    }

    fn at(map: &Dependencies, node: NodeIx, line: u32) -> Self {
        let node = &map.nodes[node];
        Self::new(Arc::clone(&node.id), Arc::clone(&node.qualified_name), node.path.clone(), line)
    }
}

impl Trail {
    /// What `dependent` uses directly.
    pub fn next(&self, dependent: &Dependent) -> &Hop {
        &self.0[dependent.via]
    }

    /// From what `dependent` uses to what changed.
    pub fn chain(&self, dependent: &Dependent) -> Vec<&Hop> {
        std::iter::successors(Some(self.next(dependent)), |hop| Some(&self.0[hop.via?])).collect()
    }

    fn add(&mut self, hop: Hop) -> usize {
        self.0.push(hop);
        self.0.len() - 1
    }
}

impl AsRef<Witness> for Dependent {
    fn as_ref(&self) -> &Witness {
        &self.witness
    }
}
