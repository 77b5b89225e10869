//! Kotlin: Java's packages and standard types, with more ways for a call to find its function.

use kg_model::facts::{Expr, Projection, protocol};

use crate::java::semantics as java;
use crate::semantics::{Rules, UnknownNames, Want};

pub(crate) static RULES: Rules = Rules {
    want: |expr, is_callee| match expr {
        Expr::Path { .. } | Expr::Label { .. } => Want::Callable,
        _ if is_callee => Want::Callable,
        _ => Want::Data,
    },
    tries_further_callees: true,
    has_implicit_receivers: true,
    reads_getters: true,
    doubts_ties: true,
    compares_type_arguments: true,
    joins_branches: true,
    unknown_names: UnknownNames::ExternalWithoutNamesake,
    // Only a literal does, but its type is all that kg knows of it.
    converts: |from, to| from == "int" && matches!(to, "short" | "byte" | "Long"),
    operation,
    hidden_members: &["clone", "concat", "notify", "notifyAll", "split", "wait"],
    protocol_methods: &[
        (protocol::ELEMENT, "iterator", Some(Projection::Element)),
        (protocol::ELEMENT, "next", None),
        (protocol::ENTER, "getValue", None),
    ],
    ..java::RULES
};

/// An operator is a method of its left operand.
fn operation(operands: &[Option<&str>]) -> Option<&'static str> {
    match operands {
        [Some("String"), ..] => Some("String"),
        [Some("char"), Some("int")] => Some("char"),
        [_, Some("String")] => None,
        _ => (java::RULES.operation)(operands),
    }
}
