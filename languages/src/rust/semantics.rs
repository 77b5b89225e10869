//! How names are looked up in Rust.

use kg_model::SymbolKind;
use kg_model::facts::{Expr, Literal};

use super::modules::Crates;
use crate::semantics::{Rules, Want};

pub(crate) static RULES: Rules = Rules {
    want: |expr, is_callee| match (expr, is_callee) {
        (Expr::Member { .. }, true) => Want::Method,
        (Expr::Member { .. }, false) => Want::Data,
        _ => Want::Value,
    },
    is_value: |kind| {
        !matches!(
            kind,
            SymbolKind::Field | SymbolKind::Namespace | SymbolKind::Trait | SymbolKind::Enum
        )
    },
    has_traits: true,
    overloads_by_type: true,
    brackets_index: true,
    imports_items: true,
    explains_imports: true,
    module_keywords: &["crate", "super", "self::"],
    root_type: "@any",
    ..Rules::plain(
        |_, files, layout| Box::new(Crates::new(files, layout)),
        include_str!("standard.types"),
        literal,
    )
};

fn literal(literal: Literal) -> &'static str {
    match literal {
        Literal::String => "str",
        Literal::Boolean => "bool",
        Literal::Character => "char",
        Literal::Float | Literal::Double => "f64",
        _ => "i32",
    }
}
