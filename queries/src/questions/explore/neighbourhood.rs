//! The calls around the best hits, and the chains of calls that join them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use kg_model::{RepoPath, Role, SymbolKind, node_key};
use kg_reply::Error;
use kg_search::symbols::{Entry, SymbolIndex};
use serde::Deserialize;
use serde_json::json;

use crate::edges::confidence::Provenance;
use crate::edges::traverse::{Edge, Reached, Walk};
use crate::{Context, shipped};

/// The neighbours whose own neighbours are read, so that a chain can have two steps between seeds.
const FOLLOWED: usize = 12;
const MAX_STEPS_EACH_WAY: usize = 3;
const MAX_CHAINS: usize = 3;
/// Chains are drawn through only the first so many seeds.
const CHAIN_SEEDS: usize = 5;
/// At each symbol, a chain tries only the most promising steps.
const BRANCHES: usize = 8;
const IMPORTANCE_WEIGHT: f32 = 0.25;
/// What each symbol of a chain costs, in relevance.
const TOLL: f32 = 0.35;
const MIN_TEST_FIT: f32 = 0.6;

/// Symbols are positions in the search index.
pub(super) struct Neighbourhood<'a> {
    index: &'a SymbolIndex,
    relevance: &'a dyn Fn(usize) -> f32,
    /// One for each pair of symbols that are not tests.
    steps: BTreeMap<(usize, usize), ChainCall>,
    /// Each test, with the relevance of the best symbol that it calls.
    tests: HashMap<usize, f32>,
}

#[derive(Clone, Debug)]
pub(super) struct ChainCall {
    pub from: usize,
    pub to: usize,
    pub line: u32,
    pub provenance: Provenance,
}

/// Never empty.
pub(super) struct Chain {
    pub steps: Vec<ChainCall>,
}

/// A call between two symbols, followed in either direction.
struct Tie(usize, usize);

impl Edge for Tie {
    type Node = usize;

    fn ends(&self) -> (usize, usize) {
        (self.0, self.1)
    }

    fn rank(&self) -> impl Ord {}
}

type Ways = HashMap<usize, Vec<(usize, f32)>>;

#[derive(Deserialize)]
struct Row {
    id: String,
    target: String,
    line: u32,
    #[serde(flatten)]
    provenance: Provenance,
}

impl<'a> Neighbourhood<'a> {
    pub fn of(
        context: &Context,
        index: &'a SymbolIndex,
        seeds: &[usize],
        relevance: &'a dyn Fn(usize) -> f32,
        admit: &dyn Fn(usize) -> bool,
    ) -> Result<Self, Error> {
        let mut around = Self { index, relevance, steps: BTreeMap::new(), tests: HashMap::new() };
        Walk::to_depth(2, 0.0).run(seeds.iter().copied(), |frontier, reached: &Reached<Tie>| {
            let mut next = frontier.to_vec();
            if !reached.hops.is_empty() {
                let pulls = around.pulls();
                next.sort_by_key(|&at| (Reverse((pulls[&at] + relevance(at)).to_bits()), at));
                next.truncate(FOLLOWED);
            }
            around.read(context, &next, admit)?;
            let pairs = around.steps.keys().flat_map(|&(from, to)| [Tie(from, to), Tie(to, from)]);
            Ok(pairs.filter(|tie| next.contains(&tie.0)).collect())
        })?;
        Ok(around)
    }

    /// For each symbol, the relevance of its best neighbour.
    pub fn pulls(&self) -> HashMap<usize, f32> {
        let mut pulls = HashMap::<_, f32>::new();
        for (at, other) in self.steps.keys().flat_map(|&(from, to)| [(from, to), (to, from)]) {
            let pull = pulls.entry(at).or_default();
            *pull = pull.max((self.relevance)(other));
        }
        pulls
    }

    /// For each of the first seeds, the chain through it that gathers the most relevance. Each has
    /// only steps that no earlier one has.
    ///
    /// People name where a flow starts before where it ends. So callers also count by `start`, the
    /// scores for the first half of the task, and callees by `end`.
    pub fn chains(&self, seeds: &[usize], start: &[f32], end: &[f32]) -> Vec<Chain> {
        let (mut down, mut up) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for &(from, to) in self.steps.keys().filter(|(_, to)| self.index.kind(*to).is_function()) {
            down.entry(from).or_default().push(to);
            up.entry(to).or_default().push(from);
        }
        let (up, down) = (self.weighed(up, start), self.weighed(down, end));
        let through = |&seed: &usize| {
            let (_, mut symbols) = extend(&up, vec![seed], MAX_STEPS_EACH_WAY);
            symbols.reverse();
            extend(&down, symbols, MAX_STEPS_EACH_WAY).1
        };
        let found = seeds
            .iter()
            .filter(|&&at| self.index.kind(at).is_function())
            .take(CHAIN_SEEDS)
            .map(through);
        let mut taken = HashSet::new();
        let chains = found.filter_map(|symbols| {
            let pairs: Vec<_> = symbols.windows(2).map(|pair| (pair[0], pair[1])).collect();
            let first = pairs.iter().position(|pair| !taken.contains(pair))?;
            let new: Vec<_> =
                pairs[first..].iter().take_while(|&&pair| taken.insert(pair)).collect();
            Some(Chain { steps: new.into_iter().map(|pair| self.steps[pair].clone()).collect() })
        });
        chains.take(MAX_CHAINS).collect()
    }

    /// The tests that call what is relevant, or that `scores` puts high themselves.
    pub fn tests(&self, scores: &[f32], most: usize) -> Vec<usize> {
        let mut fits: Vec<_> = self
            .index
            .positions()
            .map(|at| if scores[at] > 0.0 { 2.0 * (self.relevance)(at) } else { 0.0 })
            .collect();
        self.tests.iter().for_each(|(&at, callee)| fits[at] += callee);
        let is_test = |at: usize| self.index.role(at) == Role::Test && fits[at] >= MIN_TEST_FIT;
        // Not a helper. A module is one where tests are callbacks at its top level.
        let is_runnable = |at: usize| {
            let Entry { name, kind, decorators, .. } = self.index.entry(at);
            let is_marked = name.to_lowercase().starts_with("test")
                || decorators.iter().any(|it| it.to_lowercase().contains("test"));
            *kind == SymbolKind::Module && self.tests.contains_key(&at)
                || kind.is_function() && is_marked
        };
        kg_search::ranked::best(&fits, most, |at| is_test(at) && is_runnable(at))
    }

    /// The most promising of each symbol's neighbours, with what each adds to a chain. Under 0, it
    /// can only join others.
    fn weighed(&self, neighbours: HashMap<usize, Vec<usize>>, half: &[f32]) -> Ways {
        let highest = half.iter().copied().fold(f32::EPSILON, f32::max);
        let worth = |at: usize| {
            let centrality = 1.0 + IMPORTANCE_WEIGHT * self.index.importance(at).ln_1p();
            (self.relevance)(at).midpoint(half[at] / highest) * centrality - TOLL
        };
        let ways = neighbours.into_iter().map(|(at, next)| {
            let mut next: Vec<_> = next.into_iter().map(|at| (at, worth(at))).collect();
            next.sort_by(|a, b| b.1.total_cmp(&a.1));
            next.truncate(BRANCHES);
            (at, next)
        });
        ways.collect()
    }

    fn read(
        &mut self,
        context: &Context,
        symbols: &[usize],
        admit: &dyn Fn(usize) -> bool,
    ) -> Result<(), Error> {
        let index = self.index;
        let keys: Vec<_> = symbols.iter().map(|&at| node_key(&index.entry(at).id)).collect();
        let mut known = HashMap::new();
        let mut find = |id: String| {
            *known.entry(id).or_insert_with_key(|id| {
                id.match_indices("::")
                    .find_map(|(end, _)| index.find(&RepoPath::new(&id[..end])?, id))
            })
        };
        let rows = |query| context.step_rows::<Row>(query, json!({"keys": keys}));
        let (after, before) =
            context.both(|| rows(shipped::NEXT_HOPS), || rows(shipped::NEXT_HOPS_TO));
        for Row { id, target, line, provenance } in after?.into_iter().chain(before?) {
            let Some((from, to)) = find(id).zip(find(target)).filter(|_| provenance.is_sure())
            else {
                continue;
            };
            let is_own =
                |at: usize| admit(at) && (index.role(at) == Role::Src || symbols.contains(&at));
            if index.role(from) == Role::Test && !symbols.contains(&from) {
                let best = self.tests.entry(from).or_default();
                *best = best.max((self.relevance)(to));
            } else if from != to
                && is_own(from)
                && is_own(to)
                && self.steps.get(&(from, to)).is_none_or(|it| {
                    (line, -provenance.confidence) < (it.line, -it.provenance.confidence)
                })
            {
                self.steps.insert((from, to), ChainCall { from, to, line, provenance });
            }
        }
        Ok(())
    }
}

/// The best way on from the end of `symbols`, and what it adds.
fn extend(next: &Ways, symbols: Vec<usize>, steps: usize) -> (f32, Vec<usize>) {
    let ahead = symbols.last().and_then(|last| next.get(last)).filter(|_| steps > 0);
    let ways =
        ahead.into_iter().flatten().filter(|(at, _)| !symbols.contains(at)).map(|&(at, worth)| {
            let (further, way) = extend(next, [&symbols[..], &[at]].concat(), steps - 1);
            (worth + further, way)
        });
    ways.fold((0.0, symbols.clone()), |best, way| if way.0 > best.0 { way } else { best })
}

impl Chain {
    pub fn symbols(&self) -> impl Iterator<Item = usize> {
        std::iter::once(self.steps[0].from).chain(self.steps.iter().map(|step| step.to))
    }
}
