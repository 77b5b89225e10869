//! How far each rule is trusted.

use kg_model::{Evidence, Language, Position, Rule, Rung};

pub(super) fn evidence(_language: Language, rule: Rule, position: Position) -> Evidence {
    Evidence { position, resolver: Rung::Syntax, rule, confidence: declared(rule) }
}

/// These figures are declared, not measured.
fn declared(rule: Rule) -> f64 {
    match rule {
        Rule::Scope
        | Rule::Import
        | Rule::SelfMember
        | Rule::Static
        | Rule::Hierarchy
        | Rule::Submodule => 0.95,
        Rule::DeclaredType | Rule::Constructor => 0.9,
        Rule::InferredType | Rule::MethodSet => 0.85,
        Rule::Union => 0.75,
        Rule::Ambiguous | Rule::OtherBuild => 0.5,
        Rule::NameGuess => 0.4,
    }
}
