//! How names are looked up in PHP.

use kg_model::facts::{Expr, Literal, Projection, protocol};

use super::modules::Files;
use crate::semantics::{MemberOrder, Rules, UnknownNames, Want};

pub(crate) static RULES: Rules = Rules {
    want: |expr, is_callee| match expr {
        Expr::Name { name, .. } if name.starts_with('$') => Want::Data,
        _ if is_callee => Want::Method,
        _ => Want::Data,
    },
    is_type: |kind| kind.is_type(),
    member_order: MemberOrder::Linearised,
    reassigns: true,
    has_facades: true,
    imports_items: true,
    shares_namespaces: true,
    unknown_names: UnknownNames::External,
    root_type: "object",
    tuple_type: "array",
    catch_alls: &["__call", "__callStatic", "__get"],
    empty_bases: &[
        "ArrayAccess",
        "BackedEnum",
        "Countable",
        "Iterator",
        "IteratorAggregate",
        "JsonSerializable",
        "Stringable",
        "Traversable",
    ],
    protocol_methods: &[
        (protocol::ELEMENT, "getIterator", Some(Projection::Element)),
        (protocol::ELEMENT, "current", None),
        (protocol::INDEX, "offsetGet", None),
    ],
    ..Rules::plain(
        |_, files, layout| Box::new(Files::new(files, layout)),
        include_str!("standard.types"),
        literal,
    )
};

fn literal(literal: Literal) -> &'static str {
    match literal {
        Literal::Null | Literal::Boolean => "bool",
        Literal::Integer | Literal::Long => "int",
        Literal::Float | Literal::Double => "float",
        Literal::Character | Literal::String => "string",
    }
}
