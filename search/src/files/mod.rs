//! Ranks files by all that speaks for them, and then orders the symbols by their files.
//!
//! A file's score is a weighted sum of [signals](Signal). Its best symbol gets that score, and each
//! further one less, so that no file fills a list.

mod clues;
mod learn;
mod literals;
mod paths;
mod precedents;
mod signals;
mod texts;

use kg_model::{RepoPath, SymbolKind};

pub use self::clues::{Clues, Spot};
pub use self::learn::{Example, Quality, learn};
pub use self::precedents::Precedents;
pub use self::signals::{Signal, Signals};
use crate::ranked::{Error, Scores, best};
use crate::symbols::{SymbolIndex, role_prior};
use crate::task::Task;

/// Only for the likeliest so many files are the names compared, and for fewer the texts read.
const FILES_NAMED: usize = 60;
const FILES_READ_FOR_REPORT: usize = 30;
const FILES_READ_FOR_LINE: usize = 10;
const MAX_MESSAGES: usize = 4;
const SYMBOLS_PER_MESSAGE: usize = 8;
/// How many symbols after the best one count for their file.
const OTHER_SYMBOLS: usize = 3;
const TIE: f32 = 0.83;
/// Such a file is known by its folder.
const NAMELESS: &[&str] = &["index", "mod", "init", "__init__", "lib", "main"];

/// Gives the text of a file as it is now.
pub type Read<'a> = &'a (dyn Fn(&RepoPath) -> Option<String> + Sync);

/// What is searched.
pub struct Checkout<'a> {
    pub index: &'a SymbolIndex,
    /// The name of its folder.
    pub name: &'a str,
    pub read: Read<'a>,
    /// With how many of the newest commits to leave out.
    pub precedents: Option<(&'a Precedents, usize)>,
    /// The handlers of the task's requests.
    pub handlers: Vec<usize>,
    /// Whether a symbol may be a hit.
    pub admit: &'a dyn Fn(usize) -> bool,
}

/// How far the symbols of one file give way to those of others.
#[derive(Clone, Copy)]
pub struct Variety {
    /// What each further symbol of a file is worth, beside the one before.
    pub decay: f32,
    /// The part of its score by words that a symbol keeps, whatever its file.
    pub floor: f32,
}

/// The files that have any hit.
pub struct RankedFiles {
    pub clues: Clues,
    files: Vec<Candidate>,
    /// The best score of a symbol by its words.
    highest: f32,
}

struct Candidate {
    file: usize,
    signals: Signals,
    /// Each with its score as a part of the highest, the best first. Never empty.
    symbols: Vec<(usize, f32)>,
}

impl RankedFiles {
    /// Without `is_thorough`, it reads a file only to look for a message.
    pub fn of(
        checkout: &Checkout,
        task: &Task,
        scores: &Scores,
        is_thorough: bool,
    ) -> Result<Self, Error> {
        let &Checkout { index, name, precedents, .. } = checkout;
        let mut clues = Clues::of(index, task, name, &scores.by_document)?;
        for spot in checkout.handlers.iter().map(|&symbol| Spot { symbol, line: None }) {
            clues.add(index, spot, Signal::Mentioned, 1.0);
            clues.pin(spot);
        }
        let precedents = precedents.map(|(all, skipped)| all.like(index, task, skipped));
        let precedents = precedents.transpose()?.unwrap_or_default();
        for it in &precedents {
            let history = &mut clues.by_file.entry(it.file).or_default()[Signal::History];
            *history += (1.0 - *history) * it.likeness.powi(2) / (1.0 + it.among as f32).sqrt();
        }
        let mut ranked = Self::by_clues(checkout, scores, clues);
        if is_thorough || !task.messages.is_empty() {
            let most = if task.is_report { FILES_READ_FOR_REPORT } else { FILES_READ_FOR_LINE };
            let mut files = Vec::from_iter(ranked.files.iter().take(most).map(|it| it.file));
            files.extend(with_messages(checkout, task)?);
            files.sort_unstable();
            files.dedup();
            texts::add_clues(&mut ranked.clues, checkout, task, &files, &precedents);
            ranked = Self::by_clues(checkout, scores, ranked.clues);
        }
        ranked.add_names(index, scores);
        ranked.clues.trace.retain(|it| (checkout.admit)(it.symbol));
        ranked.clues.pinned.retain(|it| (checkout.admit)(it.symbol));
        Ok(ranked)
    }

    /// A new score for each of so many `symbols`.
    pub fn spread(&self, symbols: usize, weights: &Signals, variety: Variety) -> Vec<f32> {
        let sums = Vec::from_iter(self.files.iter().map(|it| it.signals.weighed_by(weights)));
        let scale = self.highest / sums.iter().copied().fold(f32::EPSILON, f32::max);
        let mut scores = vec![0.0; symbols];
        for (Candidate { symbols, .. }, sum) in self.files.iter().zip(sums) {
            let mut share = scale * sum / symbols[0].1;
            for (rank, &(at, own)) in symbols.iter().enumerate() {
                scores[at] = own * share.max(variety.floor * self.highest);
                // Without an end to it, the last symbols of a long file would come to 0.
                share *= if rank < FILES_NAMED { variety.decay } else { 1.0 };
            }
        }
        scores
    }

    /// Whether a third file scores about as much as the first, which is then mostly a wrong one.
    pub fn is_tie(&self, weights: &Signals) -> bool {
        let sums = Vec::from_iter(self.candidates().map(|it| it.1.weighed_by(weights)));
        let highest = sums.iter().copied().fold(0.0, f32::max);
        sums.iter().filter(|&&it| it >= TIE * highest).count() > 2
    }

    /// The likeliest files, each with its signals.
    pub fn candidates(&self) -> impl Iterator<Item = (usize, Signals)> {
        self.files.iter().take(FILES_NAMED).map(|it| (it.file, it.signals))
    }

    /// In the order of the signals that are known so far.
    fn by_clues(&Checkout { index, admit, .. }: &Checkout, scores: &Scores, clues: Clues) -> Self {
        let mut own = Vec::from_iter(
            index
                .positions()
                .zip(&scores.by_document)
                .map(|(at, &score)| if score > 0.0 && admit(at) { score } else { 0.0 }),
        );
        let highest = own.iter().copied().fold(0.0, f32::max);
        let highest = if highest > 0.0 { highest } else { 1.0 };
        for (&at, floor) in clues.floors.iter().filter(|it| admit(*it.0)) {
            own[at] = own[at].max(floor * highest);
        }
        let mut files = Vec::new();
        for (file, indexed) in index.files().iter().enumerate() {
            let hits = index.symbols_of(file).filter(|&at| own[at] > 0.0);
            let mut symbols = Vec::from_iter(hits.map(|at| (at, own[at] / highest)));
            let signals = clues.by_file.get(&file).copied().unwrap_or_default();
            if symbols.is_empty() && signals[Signal::Mentioned] > 0.0 {
                // A file that the task names is shown, even if it has none of its words.
                let all = index.symbols_of(file).filter(|&at| admit(at));
                let first = all.max_by(|&a, &b| index.prior(a).total_cmp(&index.prior(b)));
                symbols.extend(first.map(|at| (at, f32::EPSILON)));
            }
            if !symbols.is_empty() {
                symbols.sort_by(|a, b| b.1.total_cmp(&a.1));
                let mut candidate = Candidate { file, signals, symbols };
                candidate.signals[Signal::Text] = scores.by_group[file] * role_prior(indexed.role);
                candidate.signals[Signal::Header] = scores.by_document[indexed.first] / highest;
                files.push(candidate);
            }
        }
        let best_text =
            files.iter().map(|it| it.signals[Signal::Text]).fold(f32::EPSILON, f32::max);
        files.iter_mut().for_each(|it| it.add_own_signals(index, best_text));
        files.sort_by_cached_key(|it| {
            std::cmp::Reverse(it.signals.weighed_by(&Signals::FOR_TASKS).to_bits())
        });
        Self { clues, files, highest }
    }

    /// Adds the signals that take a closer look at each file.
    fn add_names(&mut self, index: &SymbolIndex, scores: &Scores) {
        let likeliest = self.files.len().min(FILES_NAMED);
        for Candidate { file, signals, .. } in &mut self.files[..likeliest] {
            let indexed = &index.files()[*file];
            let (mut name, mut folder) = (indexed.path.stem(), indexed.path.folder());
            let outer = folder.clone();
            if NAMELESS.contains(&name) && !folder.is_root() {
                (name, folder) = (outer.file_name(), outer.folder());
            }
            let (own, role) = (scores.reading.overlap(name), role_prior(indexed.role));
            signals[Signal::NameInTask] = own.of_name * own.of_name * role;
            signals[Signal::TaskInName] = own.of_query * role;
            signals[Signal::Folder] = scores.reading.overlap(folder.as_str()).of_query * role;
            let matched = signals[Signal::BestSymbol].midpoint(signals[Signal::Text]);
            let importance: f32 = index.symbols_of(*file).map(|at| index.importance(at)).sum();
            // Both logarithms are about 1 for the largest files.
            signals[Signal::Size] = matched * (index.symbols_of(*file).len() as f32).ln() / 6.0;
            signals[Signal::Importance] = matched * importance.ln_1p() / 6.0;
        }
        // No name has much of a long text, so these count against the best there is.
        let best = |it: &Candidate| it.signals[Signal::TaskInName].max(it.signals[Signal::Folder]);
        let least = 1.0 / (scores.reading.words().max(1) as f32).sqrt();
        let highest = self.files.iter().map(best).fold(least, f32::max);
        for Candidate { signals, .. } in &mut self.files[..likeliest] {
            signals[Signal::TaskInName] /= highest;
            signals[Signal::Folder] /= highest;
        }
    }
}

impl Candidate {
    fn add_own_signals(&mut self, index: &SymbolIndex, best_text: f32) {
        let others = self.symbols[1..].iter().filter(|it| index.kind(it.0) != SymbolKind::Module);
        let others: f32 = others.take(OTHER_SYMBOLS).map(|it| it.1).sum();
        self.signals[Signal::BestSymbol] = self.symbols[0].1;
        self.signals[Signal::OtherSymbols] = others / OTHER_SYMBOLS as f32;
        self.signals[Signal::Text] /= best_text;
        self.signals[Signal::History] *= role_prior(index.files()[self.file].role);
    }
}

/// The files with a symbol that has most of the words of one of the task's messages.
fn with_messages(checkout: &Checkout, task: &Task) -> Result<Vec<usize>, Error> {
    let (index, mut files) = (checkout.index, Vec::new());
    for message in task.messages.iter().take(MAX_MESSAGES) {
        let Scores { mut coverage, by_document, .. } = index.score_exactly(message)?;
        // Among those with as many of the words, the usual score decides.
        coverage.iter_mut().zip(by_document).for_each(|(it, score)| *it += score / 10.0);
        let is_source = |at| index.role(at) != kg_model::Role::Test && (checkout.admit)(at);
        let found = best(&coverage, SYMBOLS_PER_MESSAGE, is_source);
        files.extend(found.into_iter().map(|at| index.file_number(at)));
    }
    Ok(files)
}
