//! Turns each rule's record on the held-out projects into its confidence.

use std::collections::BTreeMap;

use anyhow::Result;
use kg_model::Rule;

use crate::corpus::{Corpus, Split};
use crate::judge::{Judgement, Relation};
use crate::runtime::calls::Witnessed;
use crate::sources::Cache;
use crate::tally::{self, Share};

pub const FILE: &str = "resolvers/src/syntax/confidence.tsv";

const HEADER: &str = "\
# Written by `gold-corpus confidence` from the held-out projects; see docs/accuracy.md.
# language\tedge\trule\tright\tjudged\tconfidence
";

/// With fewer edges, a rule keeps its declared figure.
const MIN_JUDGED: u64 = 10;

/// The syntax rung never ranks with a compiler.
const MAX_CONFIDENCE: f64 = 0.95;

/// A guess goes wrong on the types of dependencies, which a few projects may happen not to have.
const MAX_CONFIDENCE_OF_GUESS: f64 = 0.6;

/// The normal quantile of a two-sided 95% interval.
const Z: f64 = 1.959_964;

pub fn table(judgements: &[Judgement], corpus: &Corpus, cache: &Cache) -> Result<String> {
    let held_out = judgements.iter().filter(|judgement| judgement.project.split == Split::HeldOut);
    let by_compilers = tally::by_rule(held_out).into_iter().map(|it| (it.0, it.1.sites.precision));
    let mut precisions = BTreeMap::from_iter(by_compilers);
    // A compiler follows few arguments, so the rules that do are judged by what real suites ran.
    precisions.retain(|(.., rule), _| !rule.rests_on_arguments());
    let is_for_suites = |rule: Rule| rule.rests_on_arguments() || rule == Rule::CallbackParameter;
    for suite in corpus.suites(&[])?.iter().filter(|suite| suite.split == Split::HeldOut) {
        let shares = Witnessed::of(suite, cache)?.by_rule().into_iter();
        for ((language, rule), share) in shares.filter(|&((_, rule), _)| is_for_suites(rule)) {
            *precisions.entry((language, Relation::Calls, rule)).or_default() += share;
        }
    }
    let mut text = HEADER.to_owned();
    for ((language, relation, rule), precision) in precisions {
        let Share { part: right, whole: judged } = precision;
        // An oracle sees the default build only, so it cannot judge an edge of another.
        if judged >= MIN_JUDGED && rule != Rule::OtherBuild {
            let (edge, mut figure) = (relation.name(), confidence(precision));
            if matches!(
                rule,
                Rule::NameGuess | Rule::ReceiverGuess | Rule::ExtensionGuess | Rule::ArgumentGuess
            ) {
                figure = figure.min(MAX_CONFIDENCE_OF_GUESS);
            }
            text += &format!("{language}\t{edge}\t{rule}\t{right}\t{judged}\t{figure:.2}\n");
        }
    }
    Ok(text)
}

/// The lower end of the Wilson score interval, rounded down to two places.
fn confidence(precision: Share) -> f64 {
    let (right, judged) = (precision.part as f64, precision.whole as f64);
    let spread = Z * (right * (judged - right) / judged + Z * Z / 4.0).sqrt();
    let bound = (right + Z * Z / 2.0 - spread) / (judged + Z * Z);
    ((bound * 100.0).floor() / 100.0).clamp(0.0, MAX_CONFIDENCE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fewer_samples_mean_less_confidence() {
        let figure = |part, whole| format!("{:.2}", confidence(Share { part, whole }));
        assert_eq!(figure(0, 10), "0.00");
        assert_eq!(figure(9, 10), "0.59");
        assert_eq!(figure(90, 100), "0.82");
        assert_eq!(figure(10, 10), "0.72");
        assert_eq!(figure(5000, 5000), "0.95");
    }
}
