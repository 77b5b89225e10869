//! The list of frameworks.

use kg_languages::modules::standard;
use kg_languages::{HasSpec, main_language};
use kg_model::facts::{Expr, ScopeIx, protocol};
use kg_model::{Family, FrameworkId, Rule};

#[test]
fn each_has_a_rule_that_parses_back_and_names_real_families() {
    for framework in kg_frameworks::ALL {
        let rule = Rule::Framework(FrameworkId::named(framework.name).unwrap());
        assert_eq!(Rule::parse(&format!("framework:{}", framework.name)), Some(rule));
        assert!(!framework.families.is_empty(), "{rule}");
        for family in framework.families {
            assert!(Family::parse(family).is_some(), "{rule} names {family}");
        }
    }
}

/// A misspelt name would silently count as an unknown outside type.
#[test]
fn their_types_name_only_each_other_and_the_standard_ones() {
    for framework in kg_frameworks::ALL.iter().filter(|it| !it.types.is_empty()) {
        let language = main_language(Family::parse(framework.families[0]).unwrap());
        let facts =
            standard::parse(language, &[language.spec().rules.standard_types, framework.types]);
        for expr in &facts.exprs {
            let Expr::Builtin(name) = expr else { continue };
            let is_declared =
                facts.bindings.iter().any(|it| it.scope == ScopeIx::FILE && it.name == *name);
            assert!(
                is_declared || name == protocol::OPAQUE || name == "class",
                "{name} in {}",
                framework.name
            );
        }
    }
}
