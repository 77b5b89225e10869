//! Turns what a user typed into the terms to look for. No character has a special meaning.

use std::collections::{BTreeMap, BTreeSet};

use super::segment::Field;
use super::{Corpus, Error, related};
use crate::words;

/// Correcting a typo costs a pass over all terms, so only this many words of a query are corrected.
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
    /// The terms to search for it, each with its weight.
    pub terms: Vec<(String, f32)>,
    pub correction: Option<String>,
}

/// The words of `text` that are spelled like code: in backticks, or of several parts.
pub fn identifiers(text: &str) -> impl Iterator<Item = &str> {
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
    pub(super) fn concepts(&self, text: &str) -> Result<Vec<Concept>, Error> {
        let is_filler = |word: &&str| related::is_filler(&words::folded(word));
        let has_content = !text.split_whitespace().all(|word| is_filler(&word));
        let kept = text.split_whitespace().filter(|word| !(has_content && is_filler(word)));
        let kept = kept.map(|word| word.trim_end_matches("'s"));
        let typed: Vec<_> = kept.flat_map(words::split).map(str::to_lowercase).collect();
        let (mut concepts, mut seen) = (Vec::new(), BTreeSet::new());
        for (at, word) in typed.iter().enumerate() {
            let stem = words::stem(word);
            if !seen.insert(stem.clone()) {
                continue;
            }
            let mut concept = self.concept(word, stem, concepts.len() < MAX_WORDS_CORRECTED)?;
            for pair in typed[at.saturating_sub(1)..typed.len().min(at + 2)].windows(2) {
                concept.add(words::stem(&pair.concat()), SPELLING_FIT);
            }
            concepts.push(concept);
        }
        Ok(concepts)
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

    fn concept(&self, word: &str, stem: String, may_correct: bool) -> Result<Concept, Error> {
        let mut concept =
            Concept { typed: word.to_owned(), terms: vec![(stem.clone(), 1.0)], correction: None };
        related::spellings(&stem).for_each(|other| concept.add(other.to_owned(), SPELLING_FIT));
        related::synonyms(&stem).for_each(|other| concept.add(other.to_owned(), SYNONYM_FIT));
        let is_known = concept.terms.len() > 1 || self.has(&Field::ALL, &stem)?;
        // The stemmer keeps `handler` apart from `handle`, and `encoder` from `encode`.
        let agent = word.trim_end_matches('s');
        let verb = agent.strip_suffix("er").or(agent.strip_suffix("or"));
        let forms = match verb.filter(|verb| verb.len() >= MIN_VERB_BYTES) {
            Some(verb) => vec![format!("{verb}e"), format!("{verb}ing")],
            None => vec![format!("{stem}er"), format!("{stem}or")],
        };
        forms.iter().for_each(|form| concept.add(words::stem(form), DERIVED_FIT));
        if !is_known && may_correct {
            concept.correction = self.correction(&stem, &[Field::Name, Field::Doc])?;
            if let Some(term) = concept.correction.clone() {
                concept.add(term, SPELLING_FIT);
            }
        }
        Ok(concept)
    }
}

impl Concept {
    fn add(&mut self, term: String, weight: f32) {
        if self.terms.iter().all(|(known, _)| *known != term) {
            self.terms.push((term, weight));
        }
    }
}
