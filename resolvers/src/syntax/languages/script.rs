//! JavaScript and TypeScript. [`super::node`] finds their modules.

use kg_model::facts::Literal;
use kg_model::{Language, SymbolKind};

use super::Rules;
use super::node::Resolver;

pub(super) static RULES: Rules = Rules {
    is_value: |kind| !matches!(kind, SymbolKind::Interface | SymbolKind::Type),
    merges_declarations: true,
    extends_values: true,
    explains_imports: true,
    operation: |operands| operands.contains(&Some("string")).then_some("string"),
    tuple_type: "Array",
    future_type: "Promise",
    ..Rules::plain(
        Language::TypeScript,
        |_, files, layout| Box::new(Resolver::new(files, layout)),
        include_str!("script.types"),
        literal,
    )
};

fn literal(literal: Literal) -> &'static str {
    match literal {
        Literal::String => "string",
        Literal::Boolean => "boolean",
        _ => "number",
    }
}
