//! How names are looked up in Ruby.

use kg_model::SymbolKind;
use kg_model::facts::{Literal, protocol};

use super::modules::LoadPath;
use crate::modules::paths::Paths;
use crate::ruby::RUBY;
use crate::semantics::{ClassScope, MemberOrder, Rules, Want};

pub(crate) static RULES: Rules = Rules {
    want: |_, is_callee| if is_callee { Want::Method } else { Want::Data },
    is_type: |kind| kind.is_type() || kind == SymbolKind::Constant,
    class_scope: ClassScope::Constants,
    member_order: MemberOrder::Linearised,
    reassigns: true,
    shares_namespaces: true,
    has_singletons: true,
    separates_statics: true,
    tuple_type: "Array",
    catch_alls: &["method_missing"],
    empty_bases: &["Object", "BasicObject"],
    protocol_methods: &[(protocol::INDEX, "[]", None)],
    ..Rules::plain(
        |_, files, _| Box::new(LoadPath(Paths::new(RUBY.family(), files))),
        include_str!("standard.types"),
        literal,
    )
};

fn literal(literal: Literal) -> &'static str {
    match literal {
        Literal::Null | Literal::Boolean => "Object",
        Literal::Integer | Literal::Long => "Integer",
        Literal::Float | Literal::Double => "Float",
        Literal::Character | Literal::String => "String",
    }
}
