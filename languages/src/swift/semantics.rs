//! How names are looked up in Swift.

use kg_model::facts::Literal;

use super::modules::Targets;
use crate::semantics::{ClassScope, Rules, Want};

pub(crate) static RULES: Rules = Rules {
    want: |_, is_callee| if is_callee { Want::Callable } else { Want::Data },
    is_type: |kind| kind.is_type(),
    class_scope: ClassScope::Inherited,
    overloads_by_type: true,
    inherits_overloads: true,
    shares_namespaces: true,
    extensions_add_bases: true,
    tries_further_callees: true,
    labels_arguments: true,
    doubts_ties: true,
    converts,
    root_type: "Any",
    protocol_methods: &[("@index", "@index", None)],
    ..Rules::plain(
        |_, files, _| Box::new(Targets::new(files)),
        include_str!("standard.types"),
        literal,
    )
};

fn literal(literal: Literal) -> &'static str {
    match literal {
        Literal::Null => "Any",
        Literal::Boolean => "Bool",
        Literal::Integer | Literal::Long => "Int",
        Literal::Float | Literal::Double => "Double",
        Literal::Character | Literal::String => "String",
    }
}

/// What a literal can stand for. A variable of its type is taken to do the same.
fn converts(from: &str, to: &str) -> bool {
    let is_fraction = matches!(to, "Double" | "Float" | "CGFloat" | "TimeInterval" | "NSNumber");
    match from {
        "Int" => is_fraction || to.trim_start_matches('U').starts_with("Int"),
        "Double" | "CGFloat" => is_fraction,
        "String" => matches!(to, "Character" | "StaticString" | "Substring"),
        "Array" => to == "Set",
        _ => false,
    }
}
