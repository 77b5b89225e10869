//! Turns what a user typed into the terms to look for. No character has a special meaning.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::segment::Field;
use super::{Corpus, Error, related};
use crate::words;

/// Of a long text, only the weightiest so many words are searched.
const MAX_WORDS: usize = 250;
/// A lighter word is searched only as it is written.
const MIN_WEIGHT_FOR_RELATED: f32 = 0.3;
/// How much a word gains by standing in a text again.
const REPEAT_WEIGHT: f32 = 0.4;
/// In a text of so many words, `fix` says what to do, and not where. Yet it is rare in code.
const MIN_WORDS_OF_TASK: usize = 4;
const FIX_WEIGHT: f32 = 0.1;
/// Correcting a typo costs a pass over all terms, so a query of more words is not corrected.
const MAX_WORDS_CORRECTED: usize = 48;
/// Shorter words are not corrected, because they are one typo away from too many others.
const MIN_MISTYPED_CHARS: usize = 4;
const CHARS_FOR_TWO_SLIPS: usize = 8;
/// Stripping `er` must leave at least this much, so that `user` is not taken for a form of `us`.
const MIN_VERB_BYTES: usize = 3;
/// The weights of related terms, where the typed word itself has 1.
const SPELLING_FIT: f32 = 0.8;
const SYNONYM_FIT: f32 = 0.4;
const DERIVED_FIT: f32 = 0.5;

/// One word of a query.
pub(super) struct Concept {
    pub typed: String,
    /// About 1 for a word of a query or a title, and less for one in a log.
    pub weight: f32,
    /// The terms to search for it, each with its weight.
    pub terms: Vec<(String, f32)>,
    pub correction: Option<String>,
}

/// A word of a text, however often it stands there.
struct Word {
    typed: String,
    stem: String,
    highest_weight: f32,
    total_weight: f32,
    /// It joined to each of its first neighbours.
    pairs: Vec<String>,
}

/// The words of `text` that are spelled like code: in backticks, or of several parts.
pub(super) fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split_whitespace().filter_map(|word| {
        let is_marked = word.contains('`') || word.contains("()");
        let word = word.trim_matches(|it: char| !it.is_alphanumeric() && it != '_');
        let is_compound = words::split(word).nth(1).is_some() && !word.contains(['-', '\'', '’']);
        (!word.is_empty() && (is_marked || is_compound)).then_some(word)
    })
}

/// Splits `text` into two halves, after dropping filler words.
pub fn halves(text: &str) -> [String; 2] {
    let words: Vec<_> =
        text.split_whitespace().filter(|word| !related::is_filler(&words::folded(word))).collect();
    [&words[..words.len().div_ceil(2)], &words[words.len() / 2..]].map(|half| half.join(" "))
}

impl Corpus {
    pub(super) fn concepts(
        &self,
        parts: &[(&str, f32)],
        corrects_typos: bool,
    ) -> Result<Vec<Concept>, Error> {
        let mut words = distinct_words(parts);
        words.sort_by(|a, b| b.weight().total_cmp(&a.weight()));
        let may_correct = corrects_typos && words.len() <= MAX_WORDS_CORRECTED;
        let concepts = words.into_iter().take(MAX_WORDS).map(|word| {
            let (weight, terms) = (word.weight(), vec![(word.stem.clone(), 1.0)]);
            let mut concept = Concept { typed: word.typed, weight, terms, correction: None };
            if weight >= MIN_WEIGHT_FOR_RELATED {
                self.add_related(&mut concept, &word.stem, may_correct)?;
                word.pairs.iter().for_each(|pair| concept.add(words::stem(pair), SPELLING_FIT));
            }
            Ok(concept)
        });
        concepts.collect()
    }

    /// The term in `fields` that `typed` is most likely a typo for.
    pub(super) fn correction(
        &self,
        typed: &str,
        fields: &[Field],
    ) -> Result<Option<String>, Error> {
        let slips = match typed.chars().count() {
            ..MIN_MISTYPED_CHARS => return Ok(None),
            CHARS_FOR_TWO_SLIPS.. => 2,
            _ => 1,
        };
        let letters = |text: &str| text.bytes().fold(0u64, |set, byte| set | 1 << (byte % 64));
        let (own, mut near) = (letters(typed), BTreeMap::<_, u32>::new());
        for (segment, &field) in
            self.segments.iter().flat_map(|it| fields.iter().map(move |field| (it, field)))
        {
            segment.terms(field, |term, documents| {
                if term.len().abs_diff(typed.len()) <= slips
                    && (letters(term) ^ own).count_ones() as usize <= 2 * slips
                    && let distance = strsim::osa_distance(typed, term)
                    && distance <= slips
                {
                    *near.entry((distance, term.to_owned())).or_default() += documents;
                }
            })?;
        }
        let likeliest =
            near.into_iter().min_by_key(|((distance, _), count)| (*distance, u32::MAX - count));
        Ok(likeliest.map(|((_, term), _)| term))
    }

    pub(super) fn has(&self, fields: &[Field], term: &str) -> Result<bool, Error> {
        for segment in &self.segments {
            for &field in fields {
                if segment.has(field, term)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn add_related(
        &self,
        concept: &mut Concept,
        stem: &str,
        may_correct: bool,
    ) -> Result<(), Error> {
        related::spellings(stem).for_each(|other| concept.add(other.to_owned(), SPELLING_FIT));
        related::synonyms(stem).for_each(|other| concept.add(other.to_owned(), SYNONYM_FIT));
        for verb in Vec::from_iter(related::verbs(&concept.typed).map(|it| words::stem(&it))) {
            if self.has(&Field::ALL, &verb)? {
                concept.add(verb, SPELLING_FIT);
            }
        }
        let is_known = !may_correct || concept.terms.len() > 1 || self.has(&Field::ALL, stem)?;
        // The stemmer keeps `handler` apart from `handle`, and `encoder` from `encode`.
        let agent = concept.typed.trim_end_matches('s');
        let verb = agent.strip_suffix("er").or(agent.strip_suffix("or"));
        let forms = match verb.filter(|verb| verb.len() >= MIN_VERB_BYTES) {
            Some(verb) => vec![format!("{verb}e"), format!("{verb}ing")],
            None => vec![format!("{stem}er"), format!("{stem}or")],
        };
        forms.iter().for_each(|form| concept.add(words::stem(form), DERIVED_FIT));
        if !is_known {
            concept.correction = self.correction(stem, &[Field::Name, Field::Doc])?;
            if let Some(term) = concept.correction.clone() {
                concept.add(term, SPELLING_FIT);
            }
        }
        Ok(())
    }
}

impl Concept {
    fn add(&mut self, term: String, weight: f32) {
        if self.terms.iter().all(|(known, _)| *known != term) {
            self.terms.push((term, weight));
        }
    }
}

impl Word {
    fn weight(&self) -> f32 {
        let repeats = self.total_weight / self.highest_weight;
        self.highest_weight * (1.0 + REPEAT_WEIGHT * repeats.ln())
    }
}

/// In the order of the text, without fillers unless it has nothing else.
fn distinct_words(parts: &[(&str, f32)]) -> Vec<Word> {
    const MAX_PAIRS: usize = 4;
    let is_filler = |word: &&str| related::is_filler(&words::folded(word));
    let has_content = !parts.iter().flat_map(|it| it.0.split_whitespace()).all(|it| is_filler(&it));
    let (mut found, mut by_stem) = (Vec::<Word>::new(), FxHashMap::default());
    for &(text, weight) in parts {
        let kept = text.split_whitespace().filter(|word| !(has_content && is_filler(word)));
        let kept = kept.map(|word| word.trim_end_matches("'s"));
        let typed: Vec<_> = kept.flat_map(words::split).map(str::to_lowercase).collect();
        for (at, own) in typed.iter().enumerate() {
            // In a long text, numbers are versions, lines and times.
            if parts.len() > 1 && own.starts_with(|it: char| it.is_ascii_digit()) {
                continue;
            }
            let position = *by_stem.entry(words::stem(own)).or_insert_with_key(|stem: &String| {
                let (typed, stem, pairs) = (own.clone(), stem.clone(), Vec::new());
                found.push(Word { typed, stem, highest_weight: 0.0, total_weight: 0.0, pairs });
                found.len() - 1
            });
            let word = &mut found[position];
            word.highest_weight = word.highest_weight.max(weight);
            word.total_weight += weight;
            let pairs = typed[at.saturating_sub(1)..typed.len().min(at + 2)].windows(2);
            let room = MAX_PAIRS.saturating_sub(word.pairs.len());
            word.pairs.extend(pairs.take(room).map(<[_]>::concat));
        }
    }
    if found.len() >= MIN_WORDS_OF_TASK {
        for word in found.iter_mut().filter(|it| ["fix", "bugfix"].contains(&&*it.stem)) {
            (word.highest_weight, word.total_weight) = (FIX_WEIGHT, FIX_WEIGHT);
        }
    }
    found
}
