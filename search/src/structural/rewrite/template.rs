//! Compares a rewrite with its pattern, to see which tokens it keeps and where its holes come from.

use kg_model::Language;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::snippet::{Snippet, is_word};
use crate::structural::{BadPattern, pattern};

pub(in crate::structural) struct Template {
    pub(super) language: Language,
    pub(super) pattern: Snippet,
    pub(super) rewrite: Snippet,
    /// For each token of the rewrite, the token of the pattern whose place it takes. These indices
    /// are in ascending order.
    pub(super) places: Vec<Option<usize>>,
    /// The reverse of `places`.
    pub(super) successors: Vec<Option<usize>>,
    /// For each hole of the rewrite, the hole of the pattern that fills it.
    pub(super) fillers: Vec<Option<usize>>,
    /// Whether the rewrite is one expression, statement or declaration.
    pub(super) is_one_node: bool,
}

impl Template {
    pub fn new(source: &str, text: &str, language: Language) -> Result<Self, BadPattern> {
        let [pattern, rewrite] = [source, text].map(|it| Snippet::new(it, language));
        let places = places(&pattern, &rewrite);
        let mut successors = vec![None; pattern.len()];
        for (at, place) in places.iter().enumerate() {
            place.iter().for_each(|&place| successors[place] = Some(at));
        }
        let fillers = (0..rewrite.len()).map(|at| filler(&pattern, &rewrite, at, places[at]));
        let fillers = fillers.collect::<Result<_, _>>()?;
        let is_one_node = pattern::compile(text, language).is_some();
        Ok(Self { language, pattern, rewrite, places, successors, fillers, is_one_node })
    }

    /// Whether this token of the pattern stays where it is, as it is.
    pub(super) fn keeps(&self, place: usize) -> bool {
        self.successors.get(place).copied().flatten().is_some_and(|at| match self.fillers[at] {
            Some(filler) => filler == place,
            None => self.rewrite.word(at) == self.pattern.word(place),
        })
    }

    /// Whether the rewrite continues after the pattern's last bracket, as when `f($A)` becomes
    /// `f($A).g`.
    pub(super) fn extends_past_last_bracket(&self) -> bool {
        let last = self.pattern.len().saturating_sub(1);
        self.pattern.closes(last)
            && self.successors[last].is_some_and(|at| at + 1 < self.rewrite.len())
    }

    /// Whether this token of the pattern and the one before it are still neighbours in the rewrite.
    pub(super) fn keeps_gap(&self, before: usize) -> bool {
        let Some(Some(successor)) = self.successors.get(before) else { return false };
        match before.checked_sub(1) {
            Some(last) => self.successors[last].is_some_and(|it| it + 1 == *successor),
            None => *successor == 0,
        }
    }
}

/// Any hole can take the place of any other, and so can any bracket, which keeps the layout of a
/// list whose items are reordered. A closing bracket goes with the one that it closes.
fn places(pattern: &Snippet, rewrite: &Snippet) -> Vec<Option<usize>> {
    fn compared(snippet: &Snippet) -> (Vec<usize>, Vec<(&str, bool)>) {
        let class = |at| match snippet.word(at) {
            _ if snippet.is_hole(at) => "$HOLE",
            _ if snippet.opens(at) => "(",
            word => word,
        };
        let tokens = (0..snippet.len()).filter(|&at| !snippet.closes(at));
        tokens.map(|at| (at, (class(at), snippet.is_literal(at)))).unzip()
    }
    let ((old, old_classes), (new, new_classes)) = (compared(pattern), compared(rewrite));
    let mut places = vec![None; rewrite.len()];
    for step in capture_diff_slices(Algorithm::Myers, &old_classes, &new_classes) {
        let (tag, removed, added) = step.as_tag_tuple();
        let classes = || old_classes[removed.clone()].iter().chain(&new_classes[added.clone()]);
        // Words are paired one for one, as when `public int` becomes `protected long`. A `static`
        // between them in a match then keeps its place.
        let is_word_for_word = removed.len() == added.len()
            && removed.len() > 1
            && classes().all(|(word, is_literal)| word.starts_with(is_word) && !is_literal);
        if tag == DiffTag::Equal || is_word_for_word {
            removed.zip(added).for_each(|(from, to)| places[new[to]] = Some(old[from]));
        }
    }
    let (old_closers, new_closers) = (pattern.closers(), rewrite.closers());
    for (opener, closer) in new_closers.into_iter().enumerate() {
        let Some((closer, place)) = closer.zip(places[opener].and_then(|it| old_closers[it]))
        else {
            continue;
        };
        let before = places[..closer].iter().rev().flatten().next();
        let after = places[closer..].iter().flatten().next();
        if before.is_none_or(|&it| it < place) && after.is_none_or(|&it| place < it) {
            places[closer] = Some(place);
        }
    }
    places
}

/// Holes without a name, such as `$$$` and `$_`, are paired in order.
fn filler(
    pattern: &Snippet,
    rewrite: &Snippet,
    at: usize,
    place: Option<usize>,
) -> Result<Option<usize>, BadPattern> {
    let used = rewrite.word(at);
    let name = used.trim_start_matches('$');
    if name.len() == used.len() {
        return Ok(None);
    }
    let namesakes: Vec<_> = (0..pattern.len()).filter(|&it| pattern.word(it) == used).collect();
    if namesakes.is_empty() {
        let is_like = |hole: &&str| hole.trim_start_matches('$').eq_ignore_ascii_case(name);
        let meant = pattern.holes().map(|it| pattern.word(it)).find(is_like);
        return match meant.filter(|_| !name.is_empty()) {
            Some(meant) => Err(BadPattern::Misspelt { used: used.into(), meant: meant.into() }),
            None if rewrite.is_hole(at) => Err(BadPattern::Uncaptured(used.into())),
            // This is no hole but an ordinary variable of PHP or of a shell, such as `$total`.
            None => Ok(None),
        };
    }
    if !rewrite.is_hole(at) {
        return Ok(None);
    }
    if !name.is_empty() && !name.starts_with('_') {
        return Ok(place.filter(|it| namesakes.contains(it)).or(Some(namesakes[0])));
    }
    let own: Vec<_> = rewrite.holes().filter(|&it| rewrite.word(it) == used).collect();
    match own.len() == namesakes.len() {
        true => Ok(Some(namesakes[own.partition_point(|&it| it < at)])),
        false => Err(BadPattern::Unpaired(used.into())),
    }
}
