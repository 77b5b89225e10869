//! Orders a checkout's symbols for a query: by words, by meaning, or by both.

use std::sync::Arc;

use kg_model::routes::ANY_METHOD;
use kg_model::{RepoPath, SymbolKind};
use kg_reply::listing::counted;
use kg_reply::{Error, ErrorKind};
use kg_search::files::{Checkout, Clues, RankedFiles, Signals, Variety};
use kg_search::ranked::{QueryReport, Scores, best};
use kg_search::semantic::{self, SemanticModel, Summaries};
use kg_search::symbols::SymbolIndex;
use kg_search::task::Task;

use super::top::MIN_COVERAGE;
use super::{Filter, Mode};
use crate::Context;
use crate::edges::endpoints::{Endpoint, TypedRoute};

/// What an edit can leave to embed. More would keep a question waiting.
const MAX_EMBEDDED_IN_PASSING: usize = 200;
/// Where even the best cosine is under this, meaning counts for less.
const MIN_SIMILARITY: f32 = 0.3;
/// A cross-encoder for prose is often wrong about code, so it only nudges.
const WEIGHT_PER_LOGIT: f32 = 0.015;
/// The part of the best cosine that any two texts have.
const NOISE: f32 = 0.15;
/// What stands in for a missing cosine, as a part of the score by words.
const WITHOUT_VECTOR: f32 = 0.7;
const SHARE_OF_MEANING: f32 = 0.35;
/// From this cosine on, a hit is not weak even without the query's words.
const STRONG_SIMILARITY: f32 = 0.45;
const SPELLED_BOOST: f32 = 1.5;
const RERANKED: usize = 20;

const VARIETY_OF_SEARCH: Variety = Variety { decay: 0.82, floor: 0.75 };
/// It has room for more symbols, and gives each of the likeliest files a piece anyway.
const VARIETY_OF_EXPLORE: Variety = Variety { decay: 0.9, floor: 0.8 };
/// A hit with this much of the query is right even if others are as good.
const FULL_COVERAGE: f32 = 0.9;
/// Where the checkout has every word of a query, a right hit often has less than half of them.
const MIN_KNOWN_COVERAGE: f32 = 0.35;
const MAX_REQUESTS: usize = 50;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Search,
    /// It may take longer, and so reads the history and the likeliest files even for a few words.
    Explore,
    /// To find symbols that are like another, whatever their files.
    Likeness,
}

pub(crate) struct Ranker<'a> {
    context: &'a Context,
    pub index: Arc<SymbolIndex>,
    meaning: Option<Arc<SemanticModel>>,
    /// Lexical, semantic or hybrid.
    mode: Mode,
    /// Why meaning counted for less than was asked.
    pub warnings: Vec<String>,
}

pub(crate) struct Ranking {
    /// By symbol.
    pub scores: Vec<f32>,
    pub reading: QueryReport,
    pub summaries: Option<Arc<Summaries>>,
    /// The query, or the weightiest part of a report.
    pub gist: String,
    pub is_report: bool,
    pub clues: Clues,
    is_tie: bool,
    exact: Vec<usize>,
    coverage: Vec<f32>,
    similarities: Vec<Option<f32>>,
}

impl<'a> Ranker<'a> {
    /// Where the model is missing or fails, it ranks by words and says so.
    pub fn new(context: &'a Context, mode: Option<Mode>) -> Result<Self, Error> {
        let index = context.symbol_index()?;
        let mut ranker =
            Self { context, index, meaning: None, mode: Mode::Lexical, warnings: Vec::new() };
        if mode == Some(Mode::Lexical) {
            return Ok(ranker);
        }
        match ranker.load() {
            Ok(Some(meaning)) => {
                ranker.meaning = Some(meaning);
                ranker.mode = mode.filter(|&mode| mode == Mode::Semantic).unwrap_or(Mode::Hybrid);
            }
            Ok(None) if mode.is_none() => {}
            Ok(None) => ranker
                .warnings
                .push("there is no model, so this is lexical; `kg index --embed` gets one".into()),
            Err(error) => ranker.fall_back(&error),
        }
        Ok(ranker)
    }

    pub fn method(&self) -> &'static str {
        match self.mode {
            Mode::Semantic => "semantic",
            Mode::Hybrid => "hybrid",
            _ => "lexical",
        }
    }

    /// Only the symbols that `admit` lets through count for their files.
    pub fn rank(
        &mut self,
        text: &str,
        purpose: Purpose,
        admit: &dyn Fn(usize) -> bool,
    ) -> Result<Ranking, Error> {
        if !text.contains(char::is_alphanumeric) {
            let advice =
                format!("{} finds punctuation", self.context.audience().option("mode", "text"));
            return Err(
                Error::new(ErrorKind::BadRequest, "the query has no words").with_advice(advice)
            );
        }
        let task = Task::read(text);
        let (gist, mut scores) = (task.gist(), self.index.score_task(&task)?);
        let summaries = self.context.project().summaries(self.context.snapshot()?)?;
        if let Some(summaries) = &summaries {
            summaries.raise(&mut scores, &self.index, &gist)?;
        }
        let similarities = self.add_meaning(&mut scores, &gist);
        let (clues, is_tie) = match self.mode == Mode::Semantic || purpose == Purpose::Likeness {
            true => Default::default(),
            false => self.add_files(&mut scores, &task, purpose, admit)?,
        };
        if task.is_one_name() {
            // A module that re-exports the name is as exact a hit as there is.
            let pinned = clues.pinned.iter().map(|it| it.symbol);
            scores.exact.extend(pinned.filter(|&at| self.index.kind(at) == SymbolKind::Module));
        }
        let (Scores { by_document: scores, coverage, exact, reading, .. }, is_report) =
            (scores, task.is_report);
        Ok(Ranking {
            scores,
            reading,
            summaries,
            gist,
            is_report,
            clues,
            is_tie,
            exact,
            coverage,
            similarities,
        })
    }

    /// The symbols that are like the one at `at`, without it.
    pub fn rank_like(&mut self, at: usize) -> Result<Ranking, Error> {
        let passage = self.passages(&[at]).pop().unwrap_or_default();
        let mut ranking = self.rank(
            &format!("{passage} {}", self.index.entry(at).kind),
            Purpose::Likeness,
            &|_| true,
        )?;
        (ranking.exact, ranking.reading) = Default::default();
        for other in self.index.positions() {
            let (own, others) = (self.index.kind(at), self.index.kind(other));
            if other == at
                || others == SymbolKind::Module
                || own.is_function() != others.is_function()
            {
                ranking.scores[other] = 0.0;
            }
        }
        Ok(ranking)
    }

    /// Gives the best symbols new scores, which stay above all others.
    pub fn rerank(&self, ranking: &mut Ranking, filter: &Filter) -> Result<(), Error> {
        let meaning = self
            .context
            .project()
            .embedding()
            .current()?
            .ok_or_else(semantic::Error::no_reranker)?;
        let first = best(&ranking.scores, RERANKED, |at| filter.admits(&self.index, at));
        let passages = self.passages(&first);
        let logits =
            meaning.rerank(&ranking.gist, &Vec::from_iter(passages.iter().map(String::as_str)))?;
        let highest = first.first().map_or(0.0, |&at| ranking.scores[at]);
        let lowest_logit = logits.iter().copied().fold(f32::MAX, f32::min);
        for (at, logit) in first.into_iter().zip(logits) {
            ranking.scores[at] += highest * WEIGHT_PER_LOGIT * (logit - lowest_logit);
        }
        Ok(())
    }

    /// Returns the cosine of each symbol, if there is a model.
    fn add_meaning(&mut self, scores: &mut Scores, gist: &str) -> Vec<Option<f32>> {
        let similarities = match self.meaning.as_ref().map(|it| it.similarities(&self.index, gist))
        {
            Some(Err(error)) => {
                self.fall_back(&error);
                Vec::new()
            }
            outcome => outcome.and_then(Result::ok).unwrap_or_default(),
        };
        match self.mode {
            Mode::Semantic => {
                scores.by_document = (0..)
                    .zip(&similarities)
                    .map(|(at, it)| it.unwrap_or(0.0) * self.index.prior(at).sqrt())
                    .collect();
                (scores.exact, scores.reading.corrected) = Default::default();
            }
            Mode::Hybrid => self.blend(&mut scores.by_document, &similarities),
            _ => {}
        }
        similarities
    }

    /// Scores the symbols again, by all that speaks for their files, and says whether those tie.
    fn add_files(
        &self,
        scores: &mut Scores,
        task: &Task,
        purpose: Purpose,
        admit: &dyn Fn(usize) -> bool,
    ) -> Result<(Clues, bool), Error> {
        let (context, project) = (self.context, self.context.project());
        let is_thorough = task.is_report || purpose == Purpose::Explore;
        // The history only helps to rank, so its lack is no gap in the answer.
        let precedents = is_thorough.then(|| project.precedents().ok()).flatten();
        let checkout = Checkout {
            index: &self.index,
            name: &project.name(),
            read: &|path| context.project().read(path).ok(),
            precedents: precedents.as_deref().map(|it| (it, 0)),
            handlers: self.handlers(task)?,
            admit,
        };
        let files = RankedFiles::of(&checkout, task, scores, is_thorough)?;
        let weights = match is_thorough {
            true => project.tuned_weights().unwrap_or(Signals::FOR_TASKS),
            false => Signals::FOR_QUERIES,
        };
        let variety =
            if purpose == Purpose::Search { VARIETY_OF_SEARCH } else { VARIETY_OF_EXPLORE };
        scores.by_document = files.spread(scores.by_document.len(), &weights, variety);
        let is_tie = files.is_tie(&weights);
        Ok((files.clues, is_tie))
    }

    /// The symbols that handle the requests which the task gives.
    fn handlers(&self, task: &Task) -> Result<Vec<usize>, Error> {
        if task.requests.is_empty() {
            return Ok(Vec::new());
        }
        let (all, mut handlers) = (Endpoint::all(self.context)?, Vec::new());
        for request in task.requests.iter().take(MAX_REQUESTS) {
            let typed = TypedRoute::parse(request);
            let route = typed.unwrap_or(TypedRoute { method: ANY_METHOD, path: request });
            // A route that starts with a parameter would take any path, and any link, of the text.
            let first = route.path.split('/').nth(1);
            let is_meant = |it: &&Endpoint| it.complete && it.path.split('/').nth(1) == first;
            let found = route.best(&all).into_iter().filter(is_meant);
            handlers.extend(found.filter_map(|it| self.index.find(&it.file, it.id.as_ref()?)));
        }
        Ok(handlers)
    }

    /// Each side counts relative to its best. A cosine counts only as far as it stands out.
    fn blend(&self, scores: &mut [f32], similarities: &[Option<f32>]) {
        let best_by_words = scores.iter().copied().fold(f32::EPSILON, f32::max);
        let best_by_meaning = similarities.iter().flatten().copied().fold(MIN_SIMILARITY, f32::max);
        let floor = best_by_meaning * NOISE;
        for (at, (score, similarity)) in scores.iter_mut().zip(similarities).enumerate() {
            let by_words = *score / best_by_words;
            let by_meaning = match similarity {
                Some(it) => {
                    (it - floor).max(0.0) / (best_by_meaning - floor) * self.index.prior(at)
                }
                None => by_words * WITHOUT_VECTOR,
            };
            *score = (1.0 - SHARE_OF_MEANING) * by_words + SHARE_OF_MEANING * by_meaning;
        }
    }

    fn passages(&self, symbols: &[usize]) -> Vec<String> {
        let mut sorted = symbols.to_vec();
        sorted.sort_unstable();
        let passages = semantic::passages(&self.index, &sorted, &|path| self.read(path));
        let text = |at| passages[sorted.binary_search(at).ok()?].as_ref().map(|it| it.text.clone());
        symbols.iter().map(|at| text(at).unwrap_or_default()).collect()
    }

    fn load(&mut self) -> Result<Option<Arc<SemanticModel>>, semantic::Error> {
        let Some(meaning) = self.context.project().embedding().current()? else { return Ok(None) };
        let missing = meaning.missing(&self.index);
        if missing.len() <= MAX_EMBEDDED_IN_PASSING {
            meaning.embed(&self.index, &missing, &|path| self.read(path), &|_| {})?;
        } else {
            let symbols = counted(missing.len(), "symbol");
            self.warnings
                .push(format!("{symbols} have no vector yet; `kg index --embed` adds them"));
        }
        Ok(Some(meaning))
    }

    fn read(&self, path: &RepoPath) -> Option<(String, kg_model::FileFacts)> {
        self.context.source_and_facts(path).ok()
    }

    fn fall_back(&mut self, error: &semantic::Error) {
        (self.meaning, self.mode) = (None, Mode::Lexical);
        self.warnings.push(format!("this is lexical, since {error}; {}", error.advice));
    }
}

impl Ranking {
    /// The innermost frame of a trace comes first, and so do exact names.
    pub fn best(
        &self,
        index: &SymbolIndex,
        most: usize,
        admit: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        let mut found: Vec<_> = self.exact.iter().copied().filter(|&at| admit(at)).collect();
        let typed = self.gist.replace("::", ".");
        // Among the source's own symbols, the very spelling goes before another case.
        let order = |&at: &usize| {
            let is_spelled = index.entry(at).qualified_name.ends_with(&typed)
                || index.kind(at) == SymbolKind::Module;
            std::cmp::Reverse(
                (self.scores[at] * if is_spelled { SPELLED_BOOST } else { 1.0 }).to_bits(),
            )
        };
        found.sort_by_key(order);
        if let Some(frame) = self.clues.trace.first().map(|it| it.symbol).filter(|&at| admit(at)) {
            found.retain(|&at| at != frame);
            found.insert(0, frame);
        }
        found.truncate(most);
        let exact = std::collections::HashSet::<_>::from_iter(found.iter().copied());
        found
            .extend(best(&self.scores, most - found.len(), |at| !exact.contains(&at) && admit(at)));
        found
    }

    /// Whether nothing sets the first hit apart from those of other files.
    pub fn is_undecided(&self, hits: &[usize]) -> bool {
        let is_partial = hits.first().is_some_and(|&at| self.coverage[at] < FULL_COVERAGE);
        self.is_tie && is_partial && self.exact.is_empty() && self.clues.trace.is_empty()
    }

    /// Whether none of the first hits has most of the query, or its meaning.
    pub fn is_weak(&self, hits: &[usize]) -> bool {
        let least = if self.reading.unknown.is_empty() { MIN_KNOWN_COVERAGE } else { MIN_COVERAGE };
        let is_strong = |&at: &usize| {
            let similarity = self.similarities.get(at).copied().flatten();
            self.coverage[at] >= least || similarity.is_some_and(|it| it >= STRONG_SIMILARITY)
        };
        self.clues.trace.is_empty() && !hits.iter().take(3).any(is_strong)
    }
}
