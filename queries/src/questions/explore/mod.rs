//! `explore`: the source that best fits a task, in one answer.

mod answer;
mod neighbourhood;
mod order;
mod outlines;
mod piece;

use std::cmp::Reverse;
use std::collections::HashSet;

use kg_model::{Role, SymbolKind};
use kg_reply::{Bounds, Coverage, Error};
use kg_search::files::{Clues, Spot};
use kg_search::ranked::halves;
use schemars::JsonSchema;
use serde::Deserialize;

use self::answer::{Exploration, Mention};
use self::neighbourhood::Neighbourhood;
use self::order::Findings;
use self::outlines::Outlines;
use self::piece::Cutter;
use crate::questions::search::ranking::{Purpose, Ranker, Ranking};
use crate::questions::search::{Filter, MAX_TASK_BYTES, check_query, doubts};
use crate::scope::PathFilter;
use crate::{Context, Question};

/// Leaves an agent room to ask again. A question that lifts the budget is cut as for this one too.
const DEFAULT_BUDGET: usize = 4_000;
/// The best hits, from which the graph is followed.
const SEEDS: usize = 12;
/// A piece rarely takes fewer tokens, so no budget holds more than this lets in.
const MIN_TOKENS_PER_PIECE: usize = 80;
const MAX_PIECES: usize = 200;
/// Of the many names that a report may have.
const MAX_PINNED_IN_REPORT: usize = 6;
const MAX_FRAMES: usize = 12;
const MAX_TESTS: usize = 4;

/// Start here: the source that best fits a task, with the call paths that join it, and its tests
///
/// The task may be a whole issue, a failing test or a traceback. What it names as code is shown, and
/// the rest is found by search and along the graph, and grouped by file. A long function is cut to the
/// lines that matter. The budget is 4,000 tokens unless it is given.
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
pub struct ExploreRequest {
    /// A task in plain words, or a pasted issue, log or traceback
    #[arg(default_value = "-", hide_default_value = true)]
    task: String,
    #[command(flatten)]
    #[serde(flatten)]
    paths: PathFilter,
    #[command(flatten)]
    #[serde(flatten)]
    bounds: Bounds,
}

impl Question for ExploreRequest {
    type Answer = Exploration;

    fn bounds(&self) -> Bounds {
        Bounds { budget: self.bounds.budget.or(Some(DEFAULT_BUDGET)), ..self.bounds }
    }

    fn text(&mut self) -> Option<&mut String> {
        Some(&mut self.task)
    }

    fn answer(&self, context: &Context) -> Result<Exploration, Error> {
        check_query(&self.task, "task", MAX_TASK_BYTES)?;
        let budget = self.bounds.budget.filter(|&budget| budget > 0).unwrap_or(DEFAULT_BUDGET);
        let most = (budget / MIN_TOKENS_PER_PIECE).clamp(SEEDS, MAX_PIECES);
        let filter = Filter::of_paths(self.paths.compile()?);
        let mut ranker = Ranker::new(context, None)?;
        let index = &ranker.index.clone();
        let ranking = ranker.rank(&self.task, Purpose::Explore, &|at| filter.admits(index, at))?;
        let Ranking { gist, is_report, clues: Clues { trace, .. }, .. } = &ranking;
        let admit = |at: usize| index.kind(at) != SymbolKind::Module && filter.admits(index, at);
        let pinned = pinned(&ranking);
        let is_pinned = |at: usize| trace.iter().take(1).chain(&pinned).any(|it| it.symbol == at);
        // Tests are named at the end, unless one fits a short task best.
        let first = ranking.best(index, 1, admit).pop().filter(|_| !is_report);
        let is_about_tests = first.is_some_and(|at| index.role(at) == Role::Test);
        let hits = ranking
            .best(index, most, |at| admit(at) && (is_about_tests || index.role(at) != Role::Test));
        // No one symbol need have most of a task, but the checkout must.
        let is_known = ranking.reading.unknown.len() * 2 < ranking.reading.words();
        let is_weak = pinned.is_empty() && !is_known && ranking.is_weak(&hits);
        let is_undecided = (*is_report || pinned.is_empty()) && ranking.is_undecided(&hits);
        let doubts = doubts(&ranking.reading, is_weak, is_undecided);

        let highest = hits.iter().map(|&at| ranking.scores[at]).fold(f32::EPSILON, f32::max);
        let relevance =
            |at: usize| if is_pinned(at) { 1.0 } else { (ranking.scores[at] / highest).min(1.0) };
        let mut seen = HashSet::new();
        let named = trace.iter().take(1).chain(&pinned).map(|it| it.symbol);
        let found = Vec::from_iter(named.chain(hits.iter().copied()).filter(|&at| seen.insert(at)));
        let seeds = &found[..found.len().min(SEEDS.max(pinned.len()))];
        let around = Neighbourhood::of(context, index, seeds, &relevance, &admit)?;
        let [start, end] = halves(gist).map(|it| index.score_exactly(&it).map(|it| it.by_document));
        let chains = around.chains(seeds, &start?, &end?);
        let (hits, relevance) = (&hits[..], &relevance);
        let findings = Findings {
            index,
            trace,
            pinned: &pinned,
            hits,
            relevance,
            around: &around,
            chains: &chains,
        };
        let mut order = findings.in_order(*is_report);

        order.truncate(most);
        let outlines = Outlines::new(context, index, order.iter().copied())?;
        let mut cutter = Cutter::new(context, index, outlines, &ranking, budget);
        let pieces = order.iter().filter_map(|&at| {
            let steps = chains.iter().flat_map(|it| &it.steps).filter(|step| step.from == at);
            let spots = trace.iter().chain(&pinned).filter(|it| it.symbol == at);
            let lines = steps.map(|step| step.line).chain(spots.filter_map(|it| it.line));
            cutter.cut(at, is_pinned(at), &Vec::from_iter(lines))
        });
        let pieces = pieces.collect();
        let tests = around.tests(&ranking.scores, MAX_TESTS);
        context.note_invalid_for_query(gist);
        let warnings = std::mem::take(&mut ranker.warnings);
        let coverage = match found.is_empty() {
            true => Coverage::default().gaps(warnings).and(filter.looked_up(context, gist)?),
            false => Coverage::default().notes(warnings),
        };
        Ok(Exploration {
            method: ranker.method(),
            pieces,
            chains: chains.iter().map(|chain| answer::Path::of(context, index, chain)).collect(),
            trace: Vec::from_iter(
                trace.iter().take(MAX_FRAMES).rev().map(|&it| Mention::at(context, index, it)),
            ),
            tests: tests.into_iter().map(|at| Mention::of(context, index, at)).collect(),
            doubts,
            coverage,
            audience: context.audience(),
        })
    }
}

/// What the task points at, apart from the innermost frame of its trace.
fn pinned(ranking: &Ranking) -> Vec<Spot> {
    let mut pinned = ranking.clues.pinned.clone();
    if ranking.is_report {
        // A line was given on purpose, where a name may be one of many.
        pinned.sort_by_key(|it| (it.line.is_none(), Reverse(ranking.scores[it.symbol].to_bits())));
        pinned.truncate(MAX_PINNED_IN_REPORT);
    }
    pinned
}
