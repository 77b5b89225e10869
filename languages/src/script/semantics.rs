//! JavaScript and TypeScript. [`super::modules`] finds their modules.

use kg_model::SymbolKind;
use kg_model::facts::Literal;

use super::modules::Resolver;
use crate::semantics::Rules;

pub(crate) static RULES: Rules = Rules {
    is_value: |kind| !matches!(kind, SymbolKind::Interface | SymbolKind::Type),
    merges_declarations: true,
    extends_values: true,
    explains_imports: true,
    operation: |operands| operands.contains(&Some("string")).then_some("string"),
    tuple_type: "Array",
    future_type: "Promise",
    ..Rules::plain(
        |_, files, layout| Box::new(Resolver::new(files, layout)),
        include_str!("standard.types"),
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
