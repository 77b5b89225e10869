//! Orders a checkout's symbols for a query: by words, by meaning, or by both.

use std::sync::Arc;

use kg_model::{RepoPath, SymbolKind};
use kg_reply::listing::counted;
use kg_reply::{Error, ErrorKind};
use kg_search::ranked::{QueryReport, Scores, best};
use kg_search::semantic::{self, SemanticModel, Summaries};
use kg_search::symbols::SymbolIndex;

use super::top::MIN_COVERAGE;
use super::{Filter, Mode};
use crate::Context;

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

    pub fn rank(&mut self, query: &str) -> Result<Ranking, Error> {
        if !query.contains(char::is_alphanumeric) {
            let advice =
                format!("{} finds punctuation", self.context.audience().option("mode", "text"));
            return Err(
                Error::new(ErrorKind::BadRequest, "the query has no words").with_advice(advice)
            );
        }
        let mut by_words = self.index.score(query)?;
        let summaries = self.context.project().summaries(self.context.snapshot()?)?;
        if let Some(summaries) = &summaries {
            summaries.raise(&mut by_words, &self.index, query)?;
        }
        let Scores { by_document: mut scores, coverage, mut exact, mut reading } = by_words;
        let similarities = match self.meaning.as_ref().map(|it| it.similarities(&self.index, query))
        {
            Some(Err(error)) => {
                self.fall_back(&error);
                Vec::new()
            }
            outcome => outcome.and_then(Result::ok).unwrap_or_default(),
        };
        match self.mode {
            Mode::Semantic => {
                scores = (0..)
                    .zip(&similarities)
                    .map(|(at, it)| it.unwrap_or(0.0) * self.index.prior(at).sqrt())
                    .collect();
                (exact, reading.corrected) = Default::default();
            }
            Mode::Hybrid => self.blend(&mut scores, &similarities),
            _ => {}
        }
        Ok(Ranking { scores, reading, summaries, exact, coverage, similarities })
    }

    /// The symbols that are like the one at `at`, without it.
    pub fn rank_like(&mut self, at: usize) -> Result<Ranking, Error> {
        let passage = self.passages(&[at]).pop().unwrap_or_default();
        let mut ranking = self.rank(&format!("{passage} {}", self.index.entry(at).kind))?;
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
    pub fn rerank(&self, query: &str, ranking: &mut Ranking, filter: &Filter) -> Result<(), Error> {
        let meaning = self
            .context
            .project()
            .embedding()
            .current()?
            .ok_or_else(semantic::Error::no_reranker)?;
        let first = best(&ranking.scores, RERANKED, |at| filter.admits(&self.index, at));
        let passages = self.passages(&first);
        let logits = meaning.rerank(query, &Vec::from_iter(passages.iter().map(String::as_str)))?;
        let highest = first.first().map_or(0.0, |&at| ranking.scores[at]);
        let lowest_logit = logits.iter().copied().fold(f32::MAX, f32::min);
        for (at, logit) in first.into_iter().zip(logits) {
            ranking.scores[at] += highest * WEIGHT_PER_LOGIT * (logit - lowest_logit);
        }
        Ok(())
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
    /// Exact names first.
    pub fn best(
        &self,
        index: &SymbolIndex,
        query: &str,
        most: usize,
        admit: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        let mut found: Vec<_> = self.exact.iter().copied().filter(|&at| admit(at)).collect();
        let typed = query.trim().replace("::", ".");
        // Among the source's own symbols, the very spelling goes before another case.
        let order = |&at: &usize| {
            let is_spelled = index.entry(at).qualified_name.ends_with(&typed);
            std::cmp::Reverse(
                (self.scores[at] * if is_spelled { SPELLED_BOOST } else { 1.0 }).to_bits(),
            )
        };
        found.sort_by_key(order);
        found.truncate(most);
        let exact = std::collections::HashSet::<_>::from_iter(found.iter().copied());
        found
            .extend(best(&self.scores, most - found.len(), |at| !exact.contains(&at) && admit(at)));
        found
    }

    /// Whether none of the first hits has most of the query, or its meaning.
    pub fn is_weak(&self, hits: &[usize]) -> bool {
        let is_strong = |&at: &usize| {
            let similarity = self.similarities.get(at).copied().flatten();
            self.coverage[at] >= MIN_COVERAGE
                || similarity.is_some_and(|it| it >= STRONG_SIMILARITY)
        };
        !hits.iter().take(3).any(is_strong)
    }
}
