//! The methods and scopes of `enum :status, [:draft, :published]`.

use kg_languages::ruby::inflection::plural;
use kg_model::SymbolRef;
use kg_model::facts::{Expr, Literal};
use kg_resolvers::framework::{Call, Code, ExprRef, Meaning, Provided, Provisions, Type, lists};

use super::{relation, schema};
use crate::ruby::rails::arguments::{keywords, unfrozen, word};
use crate::ruby::rails::classes::body_around;

const OPTIONS: &str = "prefix suffix scopes default validate instance_methods _*";

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    for call in code.calls().filter(|it| it.name == "enum") {
        let Some(class) = body_around(code, &call) else { continue };
        let named = Vec::from_iter(keywords(&call).into_iter().filter(|it| !lists(OPTIONS, it.0)));
        let enums = match (call.nth(0).and_then(|it| word(code, it)), call.nth(1)) {
            (Some(column), Some(list)) => vec![(column, values(code, list))],
            (Some(column), None) => vec![(column, named.iter().map(|it| it.0.into()).collect())],
            (None, _) => named.iter().map(|it| (it.0, values(code, it.2))).collect(),
        };
        for (column, values) in enums {
            let [prefix, suffix] = ["prefix", "suffix"].map(|key| affix(code, &call, key, column));
            let provided = Provided { text: column.into(), ..class.into() };
            provisions.add(("enum", plural(column).as_str()), provided.clone());
            for value in values {
                let name =
                    Vec::from_iter([prefix, Some(&value), suffix].into_iter().flatten()).join("_");
                provisions.add(("enum", name.as_str()), provided.clone());
            }
        }
    }
}

/// `published?` and `published!` of a record, or `published`, `not_published` and `statuses` of its class.
pub(super) fn member(
    code: &mut Code,
    model: SymbolRef,
    name: &str,
    is_of_class: bool,
) -> Option<Meaning> {
    let value = match is_of_class {
        true => name.strip_prefix("not_").unwrap_or(name),
        false => name.strip_suffix(['?', '!'])?,
    };
    let declared = code.provided(("enum", value)).iter().find(|it| {
        code.class_of(&Type::instance_of(it.symbol))
            .is_some_and(|it| code.lineage(model).contains(&it))
    })?;
    let is_scope = is_of_class && plural(&declared.text) != name;
    let gives = if is_scope { relation(code, model) } else { Type::UNKNOWN };
    Some(Meaning { symbol: Some(schema::column(code, model, &declared.text)?), gives: Some(gives) })
}

fn values(code: &mut Code, list: ExprRef) -> Vec<String> {
    let list = unfrozen(code, list);
    let keys = Vec::from_iter(code.entries(list).into_iter().map(|it| it.0.to_string()));
    if keys.is_empty() { code.texts(list) } else { keys }
}

/// `prefix: true` stands for the column's own name.
fn affix<'w>(code: &Code<'_, 'w>, call: &Call, key: &str, column: &'w str) -> Option<&'w str> {
    let given = call.keyword(key).or_else(|| call.keyword(&format!("_{key}")))?;
    word(code, given).or((*code.expr(given) == Expr::Literal(Literal::Boolean)).then_some(column))
}
