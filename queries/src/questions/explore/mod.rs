//! `explore`: the source that best fits a task, in one answer.

mod answer;
mod neighbourhood;
mod outlines;
mod piece;

use std::collections::{HashMap, HashSet};

use kg_model::{Role, SymbolKind};
use kg_reply::{Bounds, Coverage, Error};
use kg_search::ranked::{QueryReport, halves, identifiers};
use kg_search::symbols::SymbolIndex;
use schemars::JsonSchema;
use serde::Deserialize;

use self::answer::{Exploration, Mention};
use self::neighbourhood::Neighbourhood;
use self::outlines::Outlines;
use self::piece::Cutter;
use crate::questions::search::ranking::{Ranker, Ranking};
use crate::questions::search::{Filter, check_query, doubts};
use crate::scope::PathFilter;
use crate::{Context, Question};

/// Leaves an agent room to ask again. A question that lifts the budget is cut as for this one too.
const DEFAULT_BUDGET: usize = 4_000;
/// The best hits, from which the graph is followed.
const SEEDS: usize = 12;
/// A piece rarely takes fewer tokens, so no budget holds more than this lets in.
const MIN_TOKENS_PER_PIECE: usize = 80;
const MAX_PIECES: usize = 200;
/// A name that more symbols have does not say which is meant.
const MAX_PINNED_PER_NAME: usize = 3;
/// Relative to the best hit. What fits less would only fill the budget.
const MIN_FIT: f32 = 0.15;
/// The part of its best neighbour's relevance that a symbol gains.
const NEIGHBOUR_SHARE: f32 = 0.2;
/// For lying on the first chain. Later chains give less.
const CHAIN_BONUS: f32 = 0.4;
const MAX_TESTS: usize = 4;

/// Start here: the source that best fits a task, with the call paths that join it, and its tests
///
/// Symbols that the task names are always shown. The rest are found by search and along the graph,
/// and grouped by file. A long function is cut to the lines that matter. The budget is 4,000 tokens
/// unless it is given.
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
pub struct ExploreRequest {
    /// A question or task in plain words, with any names you know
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

    fn answer(&self, context: &Context) -> Result<Exploration, Error> {
        check_query(&self.task, "task")?;
        let budget = self.bounds.budget.filter(|&budget| budget > 0).unwrap_or(DEFAULT_BUDGET);
        let most = (budget / MIN_TOKENS_PER_PIECE).clamp(SEEDS, MAX_PIECES);
        let filter = Filter::of_paths(self.paths.compile()?);
        let mut ranker = Ranker::new(context, None)?;
        let (ranking, index) = (ranker.rank(&self.task)?, ranker.index.clone());
        let admit = |at: usize| index.kind(at) != SymbolKind::Module && filter.admits(&index, at);
        let pinned = pinned(&index, &self.task, &ranking, &admit)?;
        // Tests are named at the end, unless one fits the task best.
        let first = ranking.best(&index, &self.task, 1, admit).pop();
        let is_about_tests = first.is_some_and(|at| index.role(at) == Role::Test);
        let hits = ranking.best(&index, &self.task, most, |at| {
            admit(at) && (is_about_tests || index.role(at) != Role::Test)
        });
        // No one symbol need have most of a task, but the checkout must.
        let QueryReport { unknown, words, .. } = &ranking.reading;
        let is_weak = pinned.is_empty() && unknown.len() * 2 >= *words && ranking.is_weak(&hits);
        let doubts = doubts(&ranking.reading, is_weak);

        let highest = hits.iter().map(|&at| ranking.scores[at]).fold(f32::EPSILON, f32::max);
        let relevance = |at: usize| {
            if pinned.contains(&at) { 1.0 } else { (ranking.scores[at] / highest).min(1.0) }
        };
        let mut seen = HashSet::new();
        let found: Vec<_> =
            pinned.iter().chain(&hits).copied().filter(|&at| seen.insert(at)).collect();
        let seeds = &found[..found.len().min(SEEDS.max(pinned.len()))];
        let around = Neighbourhood::of(context, &index, seeds, &relevance, &admit)?;
        let [start, end] =
            halves(&self.task).map(|half| index.score(&half).map(|it| it.by_document));
        let chains = around.chains(seeds, &start?, &end?);

        let mut fits: HashMap<_, _> = found.iter().map(|&at| (at, relevance(at))).collect();
        for (at, pull) in around.pulls() {
            *fits.entry(at).or_insert_with(|| relevance(at)) += NEIGHBOUR_SHARE * pull;
        }
        for (position, chain) in chains.iter().enumerate() {
            let bonus = CHAIN_BONUS / (1 + 2 * position) as f32;
            chain.symbols().for_each(|at| *fits.entry(at).or_default() += bonus);
        }
        let mut order: Vec<_> = fits.into_iter().filter(|(_, fit)| *fit >= MIN_FIT).collect();
        order.sort_by_key(|&(at, fit)| {
            (!pinned.contains(&at), Some(at) != first, std::cmp::Reverse(fit.to_bits()), at)
        });

        order.truncate(most);
        let outlines = Outlines::new(context, &index, order.iter().map(|it| it.0))?;
        let mut cutter = Cutter::new(context, &index, outlines, &ranking.reading, budget);
        let on_chains = || chains.iter().flat_map(|chain| &chain.steps);
        let pieces = order.iter().filter_map(|&(at, _)| {
            let calls: Vec<_> =
                on_chains().filter(|step| step.from == at).map(|step| step.line).collect();
            cutter.cut(at, pinned.contains(&at), &calls)
        });
        let pieces = pieces.collect();
        let tests = around.tests(&ranking.scores, MAX_TESTS);
        context.note_invalid_for_query(&self.task);
        let warnings = std::mem::take(&mut ranker.warnings);
        let coverage = match found.is_empty() {
            true => Coverage::default().gaps(warnings).and(filter.looked_up(context, &self.task)?),
            false => Coverage::default().notes(warnings),
        };
        Ok(Exploration {
            method: ranker.method(),
            pieces,
            chains: chains.iter().map(|chain| answer::Path::of(context, &index, chain)).collect(),
            tests: tests.into_iter().map(|at| Mention::of(context, &index, at)).collect(),
            doubts,
            coverage,
            audience: context.audience(),
        })
    }
}

/// The symbols that the task spells out as code, or all of the task if it is one name.
fn pinned(
    index: &SymbolIndex,
    task: &str,
    ranking: &Ranking,
    admit: &impl Fn(usize) -> bool,
) -> Result<Vec<usize>, Error> {
    let whole = Some(task.trim()).filter(|task| !task.contains(char::is_whitespace));
    // A capital inside a sentence marks a name too.
    let capitalised = task
        .split_whitespace()
        .skip(1)
        .map(|word| word.trim_matches(|it: char| !it.is_alphanumeric()));
    let capitalised = capitalised
        .filter(|word| word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase));
    let mut pinned = Vec::new();
    for typed in identifiers(task).chain(whole).chain(capitalised) {
        let (file, name) = match typed.split_once("::") {
            Some((file, name)) if file.contains('.') => {
                (file, name.split('#').next().unwrap_or(name))
            }
            _ => ("", typed),
        };
        let dotted = name.replace("::", ".");
        let mut named = index.named(name)?;
        named.retain(|&at| {
            admit(at)
                && index.entry(at).qualified_name.ends_with(&dotted)
                && index.file_of(at).path.as_str().ends_with(file)
        });
        if named.iter().any(|&at| index.role(at) == Role::Src) {
            named.retain(|&at| index.role(at) == Role::Src);
        }
        named.sort_by_key(|&at| std::cmp::Reverse(ranking.scores[at].to_bits()));
        named.truncate(MAX_PINNED_PER_NAME);
        named.retain(|at| !pinned.contains(at));
        pinned.extend(named);
    }
    Ok(pinned)
}
