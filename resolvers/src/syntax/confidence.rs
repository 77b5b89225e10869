//! How far each rule is trusted.

use std::sync::LazyLock;

use kg_model::{EdgeKind, Evidence, Language, Position, Rule, Rung};
use rustc_hash::FxHashMap;

/// Written by `gold-corpus confidence`.
const MEASUREMENTS: &str = include_str!("confidence.tsv");

/// `kind` is `None` for `IMPORTS`.
pub(super) fn evidence(
    language: Language,
    kind: Option<EdgeKind>,
    rule: Rule,
    position: Position,
) -> Evidence {
    static MEASURED: LazyLock<FxHashMap<(&str, &str, Rule), f64>> =
        LazyLock::new(|| rows().flatten().collect());
    let scored_as = match kind {
        None => "imports",
        Some(EdgeKind::Calls) => "calls",
        Some(EdgeKind::Extends) => "extends",
        Some(EdgeKind::Implements) => "implements",
        // The suites that measure this rule count the use of an accessor as a call.
        Some(EdgeKind::References(_)) if rule == Rule::CallbackParameter => "calls",
        Some(_) => "",
    };
    let measured = MEASURED.get(&(language.name(), scored_as, rule)).copied();
    let confidence = measured.unwrap_or_else(|| declared(rule));
    Evidence { position, resolver: Rung::Syntax, rule, confidence, measured: measured.is_some() }
}

/// For a rule with too few scored edges, and for the kinds of edge that are not scored.
pub(super) fn declared(rule: Rule) -> f64 {
    match rule {
        Rule::Scope
        | Rule::Import
        | Rule::SelfMember
        | Rule::Static
        | Rule::Hierarchy
        | Rule::Submodule => 0.9,
        Rule::DeclaredType | Rule::Constructor | Rule::Framework(_) => 0.85,
        Rule::InferredType | Rule::MethodSet | Rule::Extension | Rule::ArgumentType => 0.8,
        Rule::Union => 0.7,
        Rule::ExtensionGuess => 0.6,
        Rule::Ambiguous | Rule::OtherBuild | Rule::ArgumentGuess => 0.4,
        Rule::ReceiverGuess | Rule::CallbackParameter => 0.6,
        Rule::NameGuess => 0.2,
        Rule::Compiler | Rule::Outdated => unreachable!("only higher rungs use {rule}"),
    }
}

fn rows() -> impl Iterator<Item = Option<((&'static str, &'static str, Rule), f64)>> {
    MEASUREMENTS.lines().filter(|line| !line.starts_with('#')).map(|line| {
        let [language, edge, rule, _right, _judged, confidence] =
            line.split('\t').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        Some(((language, edge, Rule::parse(rule)?), confidence.parse().ok()?))
    })
}

#[cfg(test)]
mod tests {
    use kg_languages::named;

    use super::*;

    #[test]
    fn every_measurement_is_used() {
        for row in rows() {
            let ((language, edge, rule), confidence) = row.unwrap();
            let kinds = [EdgeKind::Calls, EdgeKind::Extends, EdgeKind::Implements];
            let kind = kinds.into_iter().find(|kind| kind.label().eq_ignore_ascii_case(edge));
            let found = evidence(Language::parse(language).unwrap(), kind, rule, Position::START);
            assert_eq!((found.confidence, found.measured), (confidence, true));
        }
    }

    #[test]
    fn a_rule_without_a_measurement_says_so() {
        assert!(
            !evidence(named("go"), Some(EdgeKind::Loads), Rule::Import, Position::START).measured
        );
    }
}
