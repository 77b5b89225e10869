//! How names are looked up in Go.

use kg_model::facts::Literal;

use super::modules::Packages;
use crate::semantics::{MemberOrder, Rules, UnknownNames};

pub(crate) static RULES: Rules = Rules {
    member_order: MemberOrder::Shallowest,
    has_implicit_interfaces: true,
    brackets_index: true,
    calls_convert: true,
    explains_imports: true,
    // The `x` of `new(x)` is read as a type, and may be a variable.
    is_type: |kind| !kind.is_function(),
    unknown_names: UnknownNames::External,
    opaque_is_external: true,
    root_type: "any",
    ..Rules::plain(
        |_, files, layout| Box::new(Packages::new(files, layout)),
        include_str!("standard.types"),
        literal,
    )
};

fn literal(literal: Literal) -> &'static str {
    match literal {
        Literal::String => "string",
        Literal::Boolean => "bool",
        _ => "int",
    }
}
