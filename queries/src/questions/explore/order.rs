//! Which symbols an exploration shows, and in which order.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use kg_search::files::Spot;
use kg_search::symbols::SymbolIndex;

use super::neighbourhood::{Chain, Neighbourhood};

/// Relative to the best hit. What fits less would only fill the budget.
const MIN_FIT: f32 = 0.15;
/// The part of its best neighbour's relevance that a symbol gains.
const NEIGHBOUR_SHARE: f32 = 0.2;
/// For lying on the first chain. Later chains give less.
const CHAIN_BONUS: f32 = 0.4;
/// Each of so many files has a piece early on: for a report, before any has a second.
pub(super) const LEADING_FILES: usize = 5;
/// For a short task, so many of the best fits go first, and a file that fits less is left out.
const AHEAD_OF_FILES: usize = 3;
const MIN_RELEVANCE_OF_LEADING: f32 = 0.5;
const MAX_FRAMES_SHOWN: usize = 6;

/// What speaks for the symbols of one exploration.
pub(super) struct Findings<'a> {
    pub index: &'a SymbolIndex,
    /// Innermost first.
    pub trace: &'a [Spot],
    pub pinned: &'a [Spot],
    /// The best first.
    pub hits: &'a [usize],
    pub relevance: &'a dyn Fn(usize) -> f32,
    pub around: &'a Neighbourhood<'a>,
    pub chains: &'a [Chain],
}

impl Findings<'_> {
    /// A short task names few things, and means each. A report names many in passing, so there the
    /// likeliest files go before the names.
    pub fn in_order(&self, is_report: bool) -> Vec<usize> {
        let symbols = |spots: &[Spot]| Vec::from_iter(spots.iter().map(|it| it.symbol));
        let (trace, pinned) = (symbols(self.trace), symbols(self.pinned));
        let mut order = Vec::from_iter(trace.first().copied());
        if is_report {
            self.add_leading_files(&mut order, 0.0);
        }
        order.extend(&pinned);
        order.extend(trace.iter().take(MAX_FRAMES_SHOWN));
        order.extend(self.hits.first());
        let mut by_fit = self.by_fit();
        order.extend(by_fit.by_ref().take(AHEAD_OF_FILES));
        self.add_leading_files(&mut order, MIN_RELEVANCE_OF_LEADING);
        order.extend(by_fit);
        let mut seen = HashSet::new();
        order.retain(|&at| seen.insert(at));
        order
    }

    /// Adds a symbol of each of the likeliest files that `order` lacks.
    fn add_leading_files(&self, order: &mut Vec<usize>, min_relevance: f32) {
        let file = |at: usize| self.index.file_number(at);
        let mut files = HashSet::<_>::from_iter(order.iter().map(|&at| file(at)));
        for &at in self.hits.iter().filter(|&&at| (self.relevance)(at) >= min_relevance) {
            if files.len() < LEADING_FILES && files.insert(file(at)) {
                let mut pinned = self.pinned.iter().map(|it| it.symbol);
                order.push(pinned.find(|&it| file(it) == file(at)).unwrap_or(at));
            }
        }
    }

    fn by_fit(&self) -> impl Iterator<Item = usize> {
        let mut fits: HashMap<_, _> =
            self.hits.iter().map(|&at| (at, (self.relevance)(at))).collect();
        for (at, pull) in self.around.pulls() {
            *fits.entry(at).or_insert_with(|| (self.relevance)(at)) += NEIGHBOUR_SHARE * pull;
        }
        for (position, chain) in self.chains.iter().enumerate() {
            let bonus = CHAIN_BONUS / (1 + 2 * position) as f32;
            chain.symbols().for_each(|at| *fits.entry(at).or_default() += bonus);
        }
        let mut order: Vec<_> = fits.into_iter().filter(|(_, fit)| *fit >= MIN_FIT).collect();
        order.sort_by_key(|&(at, fit)| (Reverse(fit.to_bits()), at));
        order.into_iter().map(|(at, _)| at)
    }
}
