//! BM25F, with a bonus for names that the query spells out.

use super::query::{Concept, identifiers};
use super::segment::Field;
use super::{Corpus, Error};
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
}

/// How the words of a query were matched or corrected.
#[derive(Debug, Default)]
pub struct QueryReport {
    /// The words that occur nowhere, each with the near one that was searched instead.
    pub corrected: Vec<(String, String)>,
    /// The words that occur nowhere, with none near.
    pub unknown: Vec<String>,
    /// How many different words there are, fillers aside.
    pub words: usize,
    /// Each term that was found, with a weight that is higher for rarer terms.
    terms: Vec<(String, f32)>,
}

impl QueryReport {
    /// How much of the query a line of text has. Only the order of such values means anything.
    pub fn weight_of(&self, line: &str) -> f32 {
        let stems: Vec<_> = words::split(line).map(words::stem).collect();
        self.terms
            .iter()
            .filter(|(term, _)| stems.contains(term))
            .fold(0.0, |sum, (_, weight)| sum + weight)
    }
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
        Field::Whole => (0.0, 0.0),
    }
}

/// Sums that grow word by word. Each has a value for each document.
struct Tally {
    score: Vec<f32>,
    covered: Vec<f32>,
    /// The share of the name's words that the query has.
    named: Vec<f32>,
}

impl Corpus {
    pub fn score(&self, query: &str) -> Result<Scores, Error> {
        let zeros = || vec![0.0; self.documents];
        let mut tally = Tally { score: zeros(), covered: zeros(), named: zeros() };
        let (mut reading, mut whole) = (QueryReport::default(), 0.0);
        for concept in self.concepts(query)? {
            reading.words += 1;
            whole += self.add(&concept, &mut tally, &mut reading)?;
        }
        let Tally { score: mut by_document, covered: mut coverage, named } = tally;
        for (at, score) in by_document.iter_mut().enumerate().filter(|(_, score)| **score > 0.0) {
            coverage[at] /= whole;
            *score *= coverage[at].powf(COVERAGE_POWER) * (1.0 + NAMED_BONUS * named[at].min(1.0))
                / whole;
        }
        for identifier in identifiers(query) {
            self.named(&words::folded(identifier))?
                .into_iter()
                .for_each(|at| by_document[at] *= SPELLED_BOOST);
        }
        let mut name = words::folded(query);
        let is_one_name = !query.trim().contains(char::is_whitespace);
        let is_mistyped = !reading.corrected.is_empty() || !reading.unknown.is_empty();
        let is_compound = words::split(query).nth(1).is_some();
        if is_one_name
            && (is_mistyped || is_compound)
            && !self.has(&[Field::Whole], &name)?
            && let Some(near) = self.correction(&name, &[Field::Whole])?
        {
            (reading.corrected, reading.unknown) =
                (vec![(query.trim().to_owned(), near.clone())], Vec::new());
            name = near;
        }
        let mut exact = self.named(&name)?;
        for &at in &exact {
            by_document[at] = by_document[at].max(LEAST_EXACT_SCORE) * SPELLED_BOOST;
            coverage[at] = 1.0;
        }
        exact.retain(|_| is_one_name);
        Ok(Scores { by_document, coverage, exact, reading })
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
        // The best gain of each document over the concept's terms, and how well that term stands for it.
        let mut gains = rustc_hash::FxHashMap::<usize, (f32, f32)>::default();
        let (mut counts, mut found) = (vec![0.0; self.documents], Vec::new());
        let mut own_rarity = None;
        for (term, fit) in &concept.terms {
            for field in Field::ALL.into_iter().filter(|&field| field != Field::Whole) {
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
                        match field {
                            Field::Name => tally.named[at] += fit * count / length,
                            Field::Joined => tally.named[at] += fit * 2.0 / (length + 1.0),
                            _ => {}
                        }
                    })?;
                }
            }
            if found.is_empty() {
                continue;
            }
            // A rare synonym of a common word must not weigh more than the word itself.
            let rarity = rarity(found.len()).min(*own_rarity.get_or_insert(rarity(found.len())));
            reading.terms.push((term.clone(), fit * rarity));
            for at in found.drain(..) {
                let count = std::mem::take(&mut counts[at]);
                let best = gains.entry(at).or_default();
                *best = (best.0.max(fit * rarity * count / (SATURATION + count)), best.1.max(*fit));
            }
        }
        match (&concept.correction, own_rarity) {
            (Some(term), _) => reading.corrected.push((concept.typed.clone(), term.clone())),
            (None, None) => reading.unknown.push(concept.typed.clone()),
            (None, Some(_)) => {}
        }
        let rarity = own_rarity.unwrap_or(rarity(1));
        for (at, (gain, fit)) in gains {
            tally.score[at] += gain;
            tally.covered[at] += fit * rarity;
        }
        Ok(rarity)
    }

    /// The documents with this folded name, alone or after their owners.
    pub(crate) fn named(&self, folded: &str) -> Result<Vec<usize>, Error> {
        let mut found = Vec::new();
        for (segment, start) in self.segments.iter().zip(&self.starts) {
            segment.postings(Field::Whole, folded, |at, _, _| found.push(start + at))?;
        }
        Ok(found)
    }
}
