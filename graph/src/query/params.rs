//! JSON values as the engine's parameters.

use std::collections::BTreeSet;

use kuzu::{LogicalType, Value};
use serde_json::Value as Json;

use super::Params;
use crate::QueryError;
use crate::cypher::{TokenKind, Translation, tokens};

/// The values of the parameters that the statement holds, under the engine's names for them.
pub(super) fn bind<'a>(
    statement: &'a Translation,
    params: &Params,
) -> Result<Vec<(&'a str, Value)>, QueryError> {
    let named = tokens(&statement.text).filter(|token| token.kind == TokenKind::Parameter);
    let bind_one = |own: &'a str| {
        let name = statement.parameters.get(own[1..].parse::<usize>().ok()?)?;
        let value = params.get(name).and_then(convert).ok_or_else(|| {
            QueryError::failed(
                format!("the parameter ${name} mixes types in a list, or holds an empty object"),
                "give every item of a list the same type, and every object a field",
            )
        });
        Some(value.map(|value| (own, value)))
    };
    BTreeSet::from_iter(named.map(|token| &token.text[1..]))
        .into_iter()
        .filter_map(bind_one)
        .collect()
}

fn convert(json: &Json) -> Option<Value> {
    Some(match json {
        Json::Null => Value::Null(LogicalType::Any),
        Json::Bool(value) => Value::Bool(*value),
        Json::Number(number) => match number.as_i64() {
            Some(integer) => Value::Int64(integer),
            None => Value::Double(number.as_f64()?),
        },
        Json::String(text) => Value::String(text.clone()),
        Json::Array(items) => list(items)?,
        Json::Object(fields) if fields.is_empty() => return None,
        Json::Object(fields) => {
            let fields = fields.iter().map(|(name, value)| Some((name.clone(), convert(value)?)));
            Value::Struct(fields.collect::<Option<_>>()?)
        }
    })
}

/// The engine trusts a list's declared type, so a stray item would be read as garbage.
fn list(items: &[Json]) -> Option<Value> {
    let mut values: Vec<_> = items.iter().map(convert).collect::<Option<_>>()?;
    let has_fraction = values.iter().any(|value| matches!(value, Value::Double(_)));
    let item_type = match values.iter().find(|value| !matches!(value, Value::Null(_))) {
        _ if has_fraction => LogicalType::Double,
        Some(first) => first.into(),
        None => LogicalType::String,
    };
    for value in &mut values {
        match value {
            Value::Null(_) => *value = Value::Null(item_type.clone()),
            Value::Int64(integer) if has_fraction => *value = Value::Double(*integer as f64),
            _ if LogicalType::from(&*value) == item_type => {}
            _ => return None,
        }
    }
    Some(Value::List(item_type, values))
}
