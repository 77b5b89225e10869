//! What only the text of the likeliest files can tell: their messages, the names that they use, and
//! which of their lines a like commit wrote.

use kg_model::{FileFacts, Role};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::clues::{Clues, Spot};
use super::literals::Phrases;
use super::precedents::Precedent;
use super::signals::Signal;
use super::{Checkout, Read};
use crate::symbols::{SymbolIndex, role_prior};
use crate::task::Task;
use crate::words;

/// A literal that fits less, or as well as more others, is not pinned.
const MIN_FIT_TO_PIN: f32 = 0.3;
const MAX_PINNED_LITERALS: usize = 2;
/// What a symbol scores at least, as a part of the best, if the likest commit wrote a line of it.
const TOUCHED_FLOOR: f32 = 0.7;
/// A shorter line, such as `}` or `return x`, may be by any commit.
pub(super) const MIN_TELLING_CHARS: usize = 20;

/// What one file has.
#[derive(Default)]
struct Findings {
    /// The best literal's line, and its fit.
    literal: Option<(u32, f32)>,
    /// Positions among the task's names.
    names: FxHashSet<usize>,
    /// Each with the likeness of the commit that wrote it.
    touched: Vec<(u32, f32)>,
}

pub(super) fn add_clues(
    clues: &mut Clues,
    &Checkout { index, read, .. }: &Checkout,
    task: &Task,
    files: &[usize],
    precedents: &[Precedent],
) {
    let (phrases, mut names, mut weights) = (Phrases::of(task), FxHashMap::default(), Vec::new());
    for name in &task.names {
        for part in name.text.split('.').filter(|it| words::split(it).nth(1).is_some()) {
            names.entry(part).or_insert_with(|| {
                weights.push(name.weight);
                weights.len() - 1
            });
        }
    }
    let findings =
        files.par_iter().map(|&file| Findings::of(index, read, file, &phrases, &names, precedents));
    let findings = Vec::from_iter(files.iter().copied().zip(findings.collect::<Vec<_>>()));
    add_literals(clues, index, &findings);
    add_names(clues, index, &findings, &weights);
    for (file, found) in &findings {
        for &(line, likeness) in &found.touched {
            let symbol = index.around(*file, line);
            clues.lift(symbol, TOUCHED_FLOOR * likeness * index.prior(symbol).min(1.0));
        }
    }
}

fn add_literals(clues: &mut Clues, index: &SymbolIndex, findings: &[(usize, Findings)]) {
    let found = findings
        .iter()
        .filter_map(|(file, it)| it.literal.map(|(line, fit)| (Spot::at(index, *file, line), fit)));
    // A test that expects the message does not give it.
    let mut found = Vec::from_iter(found.filter(|it| index.role(it.0.symbol) != Role::Test));
    found.sort_by(|a, b| b.1.total_cmp(&a.1));
    for &(spot, fit) in &found {
        let rivals = found.partition_point(|it| it.1 >= fit);
        clues.add(index, spot, Signal::Message, fit / (rivals as f32).sqrt());
        if fit >= MIN_FIT_TO_PIN && rivals <= MAX_PINNED_LITERALS {
            clues.pin(spot);
        }
    }
}

/// A name that fewer of the files use counts for more.
fn add_names(
    clues: &mut Clues,
    index: &SymbolIndex,
    findings: &[(usize, Findings)],
    weights: &[f32],
) {
    let mut users = vec![0.0_f32; weights.len()];
    findings.iter().flat_map(|it| &it.1.names).for_each(|&name| users[name] += 1.0);
    let sums = Vec::from_iter(findings.iter().map(|(file, found)| {
        let mut names = Vec::from_iter(&found.names);
        names.sort_unstable();
        let sum: f32 = names.into_iter().map(|&name| weights[name] / users[name].sqrt()).sum();
        (*file, sum * role_prior(index.files()[*file].role))
    }));
    let highest = sums.iter().map(|it| it.1).fold(0.5, f32::max);
    sums.into_iter().for_each(|(file, sum)| clues.raise(file, Signal::UsesNames, sum / highest));
}

impl Findings {
    fn of(
        index: &SymbolIndex,
        read: Read,
        file: usize,
        phrases: &Phrases,
        names: &FxHashMap<&str, usize>,
        precedents: &[Precedent],
    ) -> Self {
        const MAX_LINE_BYTES: usize = 2000;
        let (path, mut found) = (&index.files()[file].path, Self::default());
        let is_current = |text: &String| index.within(path, Some(text)).is_some();
        let Some(text) = read(path).filter(is_current) else { return found };
        let mut written = FxHashMap::default();
        for Precedent { likeness, lines, .. } in precedents.iter().filter(|it| it.file == file) {
            lines.iter().for_each(|&hash| _ = written.entry(hash).or_insert(*likeness));
        }
        for (number, line) in (1..).zip(text.lines()).filter(|it| it.1.len() <= MAX_LINE_BYTES) {
            let fit = phrases.fit(line);
            if fit > found.literal.map_or(0.0, |it| it.1) {
                found.literal = Some((number, fit));
            }
            if !names.is_empty() {
                let words = line.split(|it: char| !it.is_alphanumeric() && it != '_');
                found.names.extend(words.filter_map(|word| names.get(word)));
            }
            if !written.is_empty() {
                let likeness = written.get(&FileFacts::hash_line(line.trim()));
                found.touched.extend(likeness.map(|it| (number, *it)));
            }
        }
        found
    }
}
