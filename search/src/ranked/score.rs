//! BM25F, with a bonus for names that the query spells out.

use std::collections::BTreeSet;

use super::groups::{GroupTally, Groups};
use super::query::{Concept, identifiers};
use super::segment::Field;
use super::{Corpus, Error, QueryReport};
use crate::words;

/// How much a document loses for the words that it lacks.
const COVERAGE_POWER: f32 = 0.25;
/// The bonus for a name whose words are all in the query.
const NAMED_BONUS: f32 = 0.15;
/// The boost for a name that the query contains as one identifier, such as `parseHeader`.
const SPELLED_BOOST: f32 = 1.3;
/// BM25's `k1`: the weighted count at which a word gives half of its highest possible score.
const SATURATION: f32 = 2.0;
/// The least score of a name that equals the whole query but splits into other words, like `toJSON`
/// for `tojson`.
const LEAST_EXACT_SCORE: f32 = 0.5;

/// Only in so weighty a part of a text does a name get that boost.
const MIN_WEIGHT_TO_SPELL: f32 = 0.5;

/// How a query matched each document of a corpus.
pub struct Scores {
    /// The score is 0 for a document with no word of the query, and about 1 for one with all of
    /// them in heavily weighted fields.
    pub by_document: Vec<f32>,
    /// The share of the query that each document has, with rare words counting for more.
    pub coverage: Vec<f32>,
    /// The documents whose name is the whole query, case and separators aside.
    pub exact: Vec<usize>,
    pub reading: QueryReport,
    /// Plain BM25 of each group of documents, if there are groups. It is at most 1.
    pub(crate) by_group: Vec<f32>,
}

/// The weight of a word in a field, and BM25's `b` for that field: how much a long field dilutes
/// the word, from 0 to 1.
fn weighting(field: Field) -> (f32, f32) {
    match field {
        Field::Name => (3.5, 0.3),
        Field::Joined => (3.0, 0.0),
        Field::Owner => (1.5, 0.0),
        Field::Path => (1.0, 0.0),
        Field::Signature => (0.6, 0.6),
        Field::Summary => (3.0, 0.3),
        Field::Doc => (0.6, 0.5),
        Field::Body => (0.6, 0.5),
        Field::Whole | Field::Reexports => (0.0, 0.0),
    }
}

/// Sums that grow word by word. Each has a value for each document.
struct Tally<'a> {
    score: Vec<f32>,
    covered: Vec<f32>,
    /// The share of the name's words that the query has.
    named: Vec<f32>,
    /// These two are for the word at hand, and are all 0 between words.
    counts: Vec<f32>,
    /// The best gain over its terms, and how well that term stands for it.
    gains: Vec<(f32, f32)>,
    groups: Option<GroupTally<'a>>,
}

impl Corpus {
    pub fn score(&self, query: &str) -> Result<Scores, Error> {
        self.score_parts(&[(query, 1.0)], None, true)
    }

    /// The words of each part count by its weight.
    pub(crate) fn score_parts(
        &self,
        parts: &[(&str, f32)],
        groups: Option<&Groups>,
        corrects_typos: bool,
    ) -> Result<Scores, Error> {
        let zeros = || vec![0.0; self.documents];
        let (gains, groups) = (vec![(0.0, 0.0); self.documents], groups.map(GroupTally::new));
        let mut tally = Tally {
            score: zeros(),
            covered: zeros(),
            named: zeros(),
            counts: zeros(),
            gains,
            groups,
        };
        let (mut reading, mut whole) = (QueryReport::default(), 0.0);
        for concept in self.concepts(parts, corrects_typos)? {
            whole += self.add(&concept, &mut tally, &mut reading)?;
        }
        let Tally { score: mut by_document, covered: mut coverage, named, groups, .. } = tally;
        for (at, score) in by_document.iter_mut().enumerate().filter(|(_, score)| **score > 0.0) {
            coverage[at] /= whole;
            *score *= coverage[at].powf(COVERAGE_POWER) * (1.0 + NAMED_BONUS * named[at].min(1.0))
                / whole;
        }
        let weighty = parts.iter().filter(|(_, weight)| *weight >= MIN_WEIGHT_TO_SPELL);
        let mut spelled = Vec::new();
        for name in BTreeSet::from_iter(weighty.flat_map(|it| identifiers(it.0)).map(words::folded))
        {
            spelled.extend(self.named(&name)?);
        }
        spelled.into_iter().for_each(|at| by_document[at] *= SPELLED_BOOST);
        let by_group = groups.map(GroupTally::finish).unwrap_or_default();
        let mut scores = Scores { by_document, coverage, exact: Vec::new(), reading, by_group };
        if let ([(query, _)], true) = (parts, corrects_typos) {
            self.add_whole_name(query, &mut scores)?;
        }
        Ok(scores)
    }

    /// Raises the documents whose name is all of `query`.
    fn add_whole_name(&self, query: &str, scores: &mut Scores) -> Result<(), Error> {
        let Scores { by_document, coverage, exact, reading, .. } = scores;
        let mut name = words::folded(query);
        let is_one_name = !query.trim().contains(char::is_whitespace);
        let is_mistyped = !reading.corrected.is_empty() || !reading.unknown.is_empty();
        let is_compound = words::split(query).nth(1).is_some();
        if is_one_name
            && (is_mistyped || is_compound)
            && !self.has(&[Field::Whole], &name)?
            && !self.has(&[Field::Reexports], query.trim())?
            && let Some(near) = self.correction(&name, &[Field::Whole])?
        {
            (reading.corrected, reading.unknown) =
                (vec![(query.trim().to_owned(), near.clone())], Vec::new());
            name = near;
        }
        *exact = self.named(&name)?;
        for &at in &*exact {
            by_document[at] = by_document[at].max(LEAST_EXACT_SCORE) * SPELLED_BOOST;
            coverage[at] = 1.0;
        }
        exact.retain(|_| is_one_name);
        Ok(())
    }

    /// Adds one word of the query to `tally`. Returns the most that a document could have gained
    /// from it.
    fn add(
        &self,
        concept: &Concept,
        tally: &mut Tally,
        reading: &mut QueryReport,
    ) -> Result<f32, Error> {
        // This is BM25's inverse document frequency. The square root keeps one rare word of a
        // sentence from outweighing all the others.
        let rarity = |found: usize| {
            (1.0 + (self.documents.saturating_sub(found) as f32 + 0.5) / (found as f32 + 0.5))
                .ln()
                .sqrt()
        };
        let Tally { score, covered, named, counts, gains, groups } = tally;
        let (mut found, mut gainers, mut own_rarity) = (Vec::new(), Vec::new(), None);
        let mut terms = Vec::new();
        for (term, fit) in &concept.terms {
            for field in Field::ALL.into_iter().filter(|field| field.has_words()) {
                let (weight, dilution) = weighting(field);
                let words: u64 = self.segments.iter().map(|segment| segment.words(field)).sum();
                let mean_length = words as f32 / self.documents as f32;
                for (segment, start) in self.segments.iter().zip(&self.starts) {
                    segment.postings(field, term, |at, count, length| {
                        let at = start + at;
                        if counts[at] == 0.0 {
                            found.push(at);
                        }
                        counts[at] +=
                            weight * count / (1.0 - dilution + dilution * length / mean_length);
                        let fit = fit * concept.weight.min(1.0);
                        match field {
                            Field::Name => named[at] += fit * count / length,
                            Field::Joined => named[at] += fit * 2.0 / (length + 1.0),
                            _ => {}
                        }
                        groups.iter_mut().for_each(|it| it.count(at, field, count));
                    })?;
                }
            }
            if found.is_empty() {
                continue;
            }
            // A rare synonym of a common word must not weigh more than the word itself.
            let rarity = rarity(found.len()).min(*own_rarity.get_or_insert(rarity(found.len())));
            terms.push((term.clone(), *fit));
            groups.iter_mut().for_each(|it| it.end_term(*fit));
            for at in found.drain(..) {
                let (count, best) = (std::mem::take(&mut counts[at]), &mut gains[at]);
                gainers.extend((best.1 == 0.0).then_some(at));
                *best = (best.0.max(fit * rarity * count / (SATURATION + count)), best.1.max(*fit));
            }
        }
        let worth = concept.weight * own_rarity.unwrap_or(rarity(1));
        reading.add(concept, terms, worth);
        groups.iter_mut().for_each(|it| it.end_word(concept.weight));
        for at in gainers {
            let (gain, fit) = std::mem::take(&mut gains[at]);
            score[at] += concept.weight * gain;
            covered[at] += fit * worth;
        }
        Ok(worth)
    }

    /// The documents with this folded name, alone or after their owners.
    pub(crate) fn named(&self, folded: &str) -> Result<Vec<usize>, Error> {
        self.having(Field::Whole, folded)
    }

    pub(crate) fn reexporting(&self, name: &str) -> Result<Vec<usize>, Error> {
        self.having(Field::Reexports, name)
    }

    fn having(&self, field: Field, term: &str) -> Result<Vec<usize>, Error> {
        let mut found = Vec::new();
        for (segment, start) in self.segments.iter().zip(&self.starts) {
            segment.postings(field, term, |at, _, _| found.push(start + at))?;
        }
        Ok(found)
    }
}
