//! BM25 of runs of documents, such as the symbols of one file. It is worked out from the documents'
//! own postings, so it needs no second index.

use std::ops::Range;

use super::Corpus;
use super::segment::Field;

/// BM25's `k1` and `b`.
const SATURATION: f32 = 1.5;
const DILUTION: f32 = 0.6;
/// How often a word counts for standing in a name, and in the path.
const NAME_COUNT: f32 = 1.5;
const PATH_COUNT: f32 = 3.0;

pub(crate) struct Groups {
    /// By document.
    group_of: Vec<u32>,
    /// By group: its first document, and the count at which a word gives half of what it can.
    groups: Vec<(usize, f32)>,
}

/// The sums of one query.
pub(super) struct GroupTally<'a> {
    groups: &'a Groups,
    scores: Vec<f32>,
    /// Of the term at hand, and the groups in which it is not 0.
    counts: Vec<f32>,
    found: Vec<usize>,
    /// The best gain over the terms of the word at hand, and the groups that have one.
    gains: Vec<f32>,
    gainers: Vec<usize>,
    rarity: Option<f32>,
    /// The most that a group could have gained so far.
    whole: f32,
}

impl Groups {
    /// The `runs` follow one another, and cover all documents.
    pub fn of(corpus: &Corpus, runs: impl Iterator<Item = Range<usize>>) -> Self {
        let mut lengths = corpus.segments.iter().flat_map(|it| it.lengths(Field::Body));
        let (mut group_of, mut groups) = (Vec::with_capacity(corpus.documents), Vec::new());
        for run in runs {
            group_of.resize(run.end, groups.len() as u32);
            groups.push((run.start, lengths.by_ref().take(run.len()).map(|it| it as f32).sum()));
        }
        let mean = groups.iter().fold(1.0, |sum: f32, it| sum + it.1) / groups.len() as f32;
        for (_, length) in &mut groups {
            *length = SATURATION * (1.0 - DILUTION + DILUTION * *length / mean);
        }
        Self { group_of, groups }
    }
}

impl<'a> GroupTally<'a> {
    pub fn new(groups: &'a Groups) -> Self {
        let [scores, counts, gains] = [(); 3].map(|()| vec![0.0; groups.groups.len()]);
        let (found, gainers, rarity, whole) = (Vec::new(), Vec::new(), None, f32::EPSILON);
        Self { groups, scores, counts, found, gains, gainers, rarity, whole }
    }

    /// The term at hand stands `count` times in a field of `document`.
    pub fn count(&mut self, document: usize, field: Field, count: f32) {
        let group = self.groups.group_of[document] as usize;
        // The bodies together are the text of a file, with its signatures and comments.
        let times = match field {
            Field::Body => 1.0,
            Field::Name | Field::Joined => NAME_COUNT,
            Field::Path if document == self.groups.groups[group].0 => PATH_COUNT,
            _ => return,
        };
        self.found.extend((self.counts[group] == 0.0).then_some(group));
        self.counts[group] += times * count;
    }

    pub fn end_term(&mut self, fit: f32) {
        let (all, found) = (self.scores.len() as f32, self.found.len() as f32);
        let own = (1.0 + (all - found + 0.5) / (found + 0.5)).ln();
        // A rare synonym of a common word must not weigh more than the word itself.
        let rarity = own.min(*self.rarity.get_or_insert(own));
        for group in self.found.drain(..) {
            let count = std::mem::take(&mut self.counts[group]);
            let gain = fit * rarity * count / (self.groups.groups[group].1 + count);
            self.gainers.extend((self.gains[group] == 0.0).then_some(group));
            self.gains[group] = self.gains[group].max(gain);
        }
    }

    pub fn end_word(&mut self, weight: f32) {
        self.whole += weight * self.rarity.take().unwrap_or(0.0);
        for group in self.gainers.drain(..) {
            self.scores[group] += weight * std::mem::take(&mut self.gains[group]);
        }
    }

    pub fn finish(self) -> Vec<f32> {
        self.scores.into_iter().map(|score| score / self.whole).collect()
    }
}
