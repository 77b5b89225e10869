//! How names are looked up in Python.

use kg_model::SymbolKind;
use kg_model::facts::{Literal, Projection, protocol};

use super::modules::Roots;
use crate::semantics::{ClassScope, MemberOrder, Rules, UnknownNames};

pub(crate) static RULES: Rules = Rules {
    is_type: |kind| !kind.is_function() && kind != SymbolKind::Field,
    class_scope: ClassScope::OwnBodyOnly,
    member_order: MemberOrder::Linearised,
    reassigns: true,
    has_implicit_generics: true,
    brackets_index: true,
    explains_imports: true,
    unknown_names: UnknownNames::Unresolved,
    root_type: "object",
    future_type: "Awaitable",
    catch_alls: &["__getattr__", "__getattribute__"],
    empty_bases: &["object", "Generic", "Protocol", "ABC"],
    protocol_methods: &[
        (protocol::INDEX, "__getitem__", None),
        (protocol::ELEMENT, "__iter__", Some(Projection::Element)),
        (protocol::ELEMENT, "__aiter__", Some(Projection::Element)),
        (protocol::ELEMENT, "__next__", None),
        (protocol::ELEMENT, "__anext__", Some(Projection::Await)),
        (protocol::ENTER, "__enter__", None),
        (protocol::ENTER, "__aenter__", Some(Projection::Await)),
    ],
    ..Rules::plain(
        |_, files, layout| Box::new(Roots::new(files, layout)),
        include_str!("standard.types"),
        literal,
    )
};

fn literal(literal: Literal) -> &'static str {
    match literal {
        Literal::String => "str",
        Literal::Boolean => "bool",
        Literal::Float | Literal::Double => "float",
        _ => "int",
    }
}
