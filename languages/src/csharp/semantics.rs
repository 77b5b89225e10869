//! How names are looked up in C#.

use kg_model::facts::{Literal, Projection, protocol};

use super::modules::Projects;
use crate::semantics::{ClassScope, Rules, UnknownNames, Want};

pub(crate) static RULES: Rules = Rules {
    want: |_, is_callee| if is_callee { Want::Callable } else { Want::Value },
    is_type: |kind| kind.is_type(),
    class_scope: ClassScope::Inherited,
    overloads_by_type: true,
    inherits_overloads: true,
    imports_items: true,
    shares_namespaces: true,
    tries_further_callees: true,
    doubts_ties: true,
    matches_exactly: true,
    has_virtual_properties: true,
    converts,
    unknown_names: UnknownNames::External,
    operation,
    root_type: "object",
    tuple_type: "ValueType",
    future_type: "Task`1",
    boxes: BOXES,
    protocol_methods: &[(protocol::ELEMENT, "GetEnumerator", Some(Projection::Element))],
    ..Rules::plain(
        |_, files, layout| Box::new(Projects::new(files, layout)),
        include_str!("standard.types"),
        literal,
    )
};

/// The type of a whole number that is written out, which converts to any type that can hold it.
const WHOLE_NUMBER: &str = "@integer";

/// The widest first.
const BOXES: &[(&str, &str)] = &[
    ("bool", "ValueType"),
    ("decimal", "ValueType"),
    ("double", "ValueType"),
    ("float", "ValueType"),
    ("ulong", "ValueType"),
    ("long", "ValueType"),
    ("uint", "ValueType"),
    ("int", "ValueType"),
    (WHOLE_NUMBER, "ValueType"),
    ("char", "ValueType"),
    ("ushort", "ValueType"),
    ("short", "ValueType"),
    ("byte", "ValueType"),
    ("sbyte", "ValueType"),
];

fn literal(literal: Literal) -> &'static str {
    match literal {
        Literal::Null => "object",
        Literal::Boolean => "bool",
        Literal::Integer => WHOLE_NUMBER,
        Literal::Long => "long",
        Literal::Float => "float",
        Literal::Double => "double",
        Literal::Character => "char",
        Literal::String => "string",
    }
}

fn rank(name: &str) -> Option<usize> {
    BOXES.iter().position(|(primitive, _)| *primitive == name)
}

fn converts(from: &str, to: &str) -> bool {
    match (from, to) {
        (_, "Nullable`1") => rank(from).is_some() || matches!(from, "struct" | "enum"),
        (WHOLE_NUMBER | "int", "IntPtr") | (WHOLE_NUMBER | "uint", "UIntPtr") => true,
        (WHOLE_NUMBER, _) => matches!(to, "uint" | "ulong" | "ushort" | "short" | "byte" | "sbyte"),
        (_, "Span`1" | "Memory`1" | "ArraySegment`1") => from == "[]",
        (_, "ReadOnlySpan`1") => matches!(from, "[]" | "string" | "Span`1" | "ArraySegment`1"),
        (_, "ReadOnlyMemory`1") => matches!(from, "[]" | "Memory`1" | "ArraySegment`1"),
        ("DateTime", "DateTimeOffset") | ("struct", "ValueType") => true,
        _ => false,
    }
}

/// Concatenation, or else promotion to the widest operand and at least to `int`.
fn operation(operands: &[Option<&str>]) -> Option<&'static str> {
    if operands.contains(&Some("string")) {
        return Some("string");
    }
    if let [Some("DateTime"), Some("DateTime")] | [Some("DateTimeOffset"), Some("DateTimeOffset")] =
        operands
    {
        return Some("TimeSpan");
    }
    let widest = operands.iter().map(|name| rank((*name)?)).min()??;
    let promoted = BOXES.get(widest).filter(|_| Some(widest) <= rank(WHOLE_NUMBER));
    Some(promoted.map_or("int", |(primitive, _)| primitive))
}
