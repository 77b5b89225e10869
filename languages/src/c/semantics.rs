//! How names are looked up in C and C++.

use kg_model::facts::{Literal, Projection, protocol};

use super::modules::Includes;
use crate::modules::standard::POINTER;
use crate::semantics::{ClassScope, MemberOrder, Rules, Want};

pub(crate) static RULES: Rules = Rules {
    want: |_, is_callee| if is_callee { Want::Callable } else { Want::Value },
    is_type: |kind| kind.is_type(),
    class_scope: ClassScope::Inherited,
    member_order: MemberOrder::Linearised,
    overloads_by_type: true,
    shares_namespaces: true,
    has_includes: true,
    doubts_ties: true,
    converts,
    operation: |operands| {
        let widest = NUMBERS.iter().rev().find(|&&number| operands.contains(&Some(number)));
        let is_arithmetic = operands.iter().all(|it| it.is_some_and(|it| NUMBERS.contains(&it)));
        let promoted = widest
            .filter(|_| is_arithmetic)
            .map(|&it| if NUMBERS[..3].contains(&it) { "int" } else { it });
        promoted.or(operands.contains(&Some("string")).then_some("string"))
    },
    root_type: "@anything",
    protocol_methods: &[
        (protocol::DEREF, "operator->", Some(Projection::DerefTwice)),
        (protocol::DEREF, "operator*", None),
        (protocol::INDEX, "operator[]", None),
        (protocol::ELEMENT, "begin", Some(Projection::DerefTwice)),
    ],
    ..Rules::plain(
        |_, files, layout| Box::new(Includes::new(files, layout)),
        include_str!("standard.types"),
        literal,
    )
};

/// From the narrowest to the widest.
const NUMBERS: &[&str] =
    &["bool", "char", "short", "int", "unsigned", "long", "ulong", "float", "double"];

fn literal(literal: Literal) -> &'static str {
    match literal {
        Literal::Boolean => "bool",
        Literal::Long => "long",
        Literal::Float => "float",
        Literal::Double => "double",
        Literal::Character => "char",
        _ => "int",
    }
}

fn converts(from: &str, to: &str) -> bool {
    match (from, to) {
        (POINTER, "bool" | "string" | "string_view") | ("string", "string_view") => true,
        _ => (from == "enum" || NUMBERS.contains(&from)) && NUMBERS.contains(&to),
    }
}
