//! How the words of a query were matched or corrected.

use rustc_hash::FxHashMap;

use super::query::Concept;
use crate::words;

/// A shorter start is that of too many words.
const MIN_SHARED_START: usize = 4;
/// How well `auth` stands for `authentication`.
const START_FIT: f32 = 0.7;

#[derive(Debug, Default)]
pub struct QueryReport {
    /// The words that occur nowhere, each with the near one that was searched instead.
    pub corrected: Vec<(String, String)>,
    /// The words that occur nowhere, with none near.
    pub unknown: Vec<String>,
    /// Each different word, fillers aside, with a worth that is higher for a rarer one.
    words: Vec<(String, f32)>,
    /// For each term that was found, the words that it stands for, and how well.
    terms: FxHashMap<String, Vec<(usize, f32)>>,
}

/// What a name and a query have in common.
#[derive(Default)]
pub(crate) struct Overlap {
    pub of_name: f32,
    /// With rare words counting for more.
    pub of_query: f32,
}

impl QueryReport {
    pub fn words(&self) -> usize {
        self.words.len()
    }

    /// How much of the query a line of text has. Only the order of such values means anything.
    pub fn weight_of(&self, line: &str) -> f32 {
        let stems = words::split(line).map(words::stem);
        self.worth_of(stems.flat_map(|stem| self.standing_for(&stem).to_vec()).collect())
    }

    pub(crate) fn overlap(&self, name: &str) -> Overlap {
        let own = Vec::from_iter(words::split(name).map(str::to_lowercase));
        let (mut matched, mut shared) = (Vec::new(), 0.0);
        for (at, word) in own.iter().enumerate() {
            let pairs = own[at.saturating_sub(1)..own.len().min(at + 2)].windows(2);
            let terms = pairs.map(<[_]>::concat).chain([word.clone()]).map(|it| words::stem(&it));
            let mut fits = Vec::from_iter(terms.flat_map(|it| self.standing_for(&it).to_vec()));
            let begun = self.words.iter().enumerate().filter(|(_, (typed, _))| {
                typed.len().min(word.len()) >= MIN_SHARED_START
                    && (typed.starts_with(word) || word.starts_with(typed))
            });
            fits.extend(begun.map(|(at, _)| (at, START_FIT)));
            shared += fits.iter().map(|it| it.1).fold(0.0, f32::max);
            matched.extend(fits);
        }
        let whole = self.words.iter().fold(f32::EPSILON, |sum, it| sum + it.1);
        let of_name = shared / own.len().max(1) as f32;
        Overlap { of_name, of_query: self.worth_of(matched) / whole }
    }

    /// `found` are those of its terms that some document has.
    pub(super) fn add(&mut self, concept: &Concept, found: Vec<(String, f32)>, worth: f32) {
        match &concept.correction {
            Some(term) => self.corrected.push((concept.typed.clone(), term.clone())),
            None if found.is_empty() => self.unknown.push(concept.typed.clone()),
            None => {}
        }
        for (term, fit) in found {
            self.terms.entry(term).or_default().push((self.words.len(), fit));
        }
        self.words.push((concept.typed.clone(), worth));
    }

    fn standing_for(&self, stem: &str) -> &[(usize, f32)] {
        self.terms.get(stem).map_or(&[], Vec::as_slice)
    }

    /// Each word counts once, by its best fit.
    fn worth_of(&self, mut fits: Vec<(usize, f32)>) -> f32 {
        fits.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        fits.dedup_by_key(|it| it.0);
        fits.iter().fold(0.0, |sum, &(word, fit)| sum + fit * self.words[word].1)
    }
}
