//! How names are looked up in Java.

use kg_model::facts::{Expr, Literal};

use super::modules::Packages;
use crate::semantics::{ClassScope, Rules, UnknownNames, Want};

pub(crate) static RULES: Rules = Rules {
    want: |expr, is_callee| {
        if is_callee || matches!(expr, Expr::Path { .. }) { Want::Method } else { Want::Data }
    },
    is_type: |kind| kind.is_type(),
    class_scope: ClassScope::Inherited,
    overloads_by_type: true,
    inherits_overloads: true,
    imports_items: true,
    has_singletons: true,
    unknown_names: UnknownNames::External,
    operation,
    boxes: BOXES,
    empty_bases: &["@data"],
    ..Rules::plain(
        |_, files, _| Box::new(Packages::new(files)),
        concat!(include_str!("standard.types"), include_str!("../kotlin/standard.types")),
        literal,
    )
};

const BOXES: &[(&str, &str)] = &[
    ("boolean", "Boolean"),
    ("double", "Double"),
    ("float", "Float"),
    ("long", "Long"),
    ("int", "Integer"),
    ("char", "Character"),
    ("short", "Short"),
    ("byte", "Byte"),
];

fn literal(literal: Literal) -> &'static str {
    match literal {
        Literal::Null => "Object",
        Literal::Boolean => "boolean",
        Literal::Integer => "int",
        Literal::Long => "long",
        Literal::Float => "float",
        Literal::Double => "double",
        Literal::Character => "char",
        Literal::String => "String",
    }
}

/// Concatenation, or else promotion to the widest operand and at least to `int`.
fn operation(operands: &[Option<&str>]) -> Option<&'static str> {
    if operands.contains(&Some("String")) {
        return Some("String");
    }
    let rank = |name: &Option<&str>| {
        BOXES.iter().position(|&(primitive, class)| [Some(primitive), Some(class)].contains(name))
    };
    let widest = operands.iter().map(rank).min()??;
    Some(BOXES[widest].0).filter(|name| !matches!(*name, "char" | "short" | "byte")).or(Some("int"))
}
