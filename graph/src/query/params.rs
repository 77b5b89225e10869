//! JSON values as the engine's parameters.

use kuzu::{LogicalType, Value};
use serde_json::Value as Json;

use super::Params;
use crate::{QueryError, cypher};

/// `text` with `[]` for each parameter that is an empty list. As a parameter it would need an item
/// type, and whichever it got, some use of it would fail.
pub(super) fn inline_empty_lists(text: &str, params: &Params) -> String {
    let mut inlined = text.to_owned();
    for token in cypher::tokens(text).filter(|token| token.kind == cypher::TokenKind::Parameter) {
        if params.get(&token.text[1..]).and_then(Json::as_array).is_some_and(Vec::is_empty) {
            let same_length = format!("{:1$}", "[]", token.text.len());
            inlined.replace_range(token.start..token.end(), &same_length);
        }
    }
    inlined
}

/// `text` with literals for the parameters in the filter of a `SHORTEST` path, where the engine
/// takes none. Only values that need no escaping are written out.
pub(super) fn inline_path_filters(text: &str, params: &Params) -> String {
    let (mut inlined, mut copied, mut open_brackets) = (String::new(), 0, 0);
    for token in cypher::tokens(text) {
        match open_brackets {
            0 if token.is("SHORTEST") => open_brackets = 1,
            0 => {}
            _ if token.is("[") => open_brackets += 1,
            _ if token.is("]") => open_brackets -= 1,
            _ if token.kind == cypher::TokenKind::Parameter => {
                if let Some(value) = params.get(&token.text[1..]).filter(|value| is_plain(value)) {
                    inlined += &format!("{} {value} ", &text[copied..token.start]);
                    copied = token.end();
                }
            }
            _ => {}
        }
    }
    inlined + &text[copied..]
}

/// `text` with `key = 7` for `key IN $keys` where the list is `[7]`. The engine looks a key up only
/// in that form, and otherwise scans the table.
pub(super) fn inline_single_keys(text: &str, params: &Params) -> String {
    let (tokens, mut inlined): (Vec<_>, _) = (cypher::tokens(text).collect(), text.to_owned());
    for at in (2..tokens.len()).rev() {
        let [key, within, list] = [&tokens[at - 2], &tokens[at - 1], &tokens[at]];
        let is_whole =
            tokens.get(at + 1).is_none_or(|next| next.is_any(&["AND", "WITH", "RETURN"]));
        if (key.text == "key" && within.is("IN") && is_whole)
            && (at > 2 && tokens[at - 3].is(".") && list.kind == cypher::TokenKind::Parameter)
            && let Some([only]) =
                params.get(&list.text[1..]).and_then(Json::as_array).map(Vec::as_slice)
            && only.is_i64()
        {
            inlined.replace_range(within.start..list.end(), &format!("= {only}"));
        }
    }
    inlined
}

fn is_plain(value: &Json) -> bool {
    match value {
        Json::Bool(_) | Json::Number(_) => true,
        Json::String(text) => text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'),
        Json::Array(items) => items.iter().all(is_plain),
        Json::Null | Json::Object(_) => false,
    }
}

/// The values of the parameters that `text` names.
pub(super) fn bind<'a>(
    text: &'a str,
    params: &Params,
) -> Result<Vec<(&'a str, Value)>, QueryError> {
    let bind_one = |name: &'a str| {
        let json = params.get(name).ok_or_else(|| {
            QueryError::failed(
                format!("the parameter ${name} has no value"),
                format!(
                    "give it one: `--param {name}=VALUE` on the command line, \
                     `:param {name}=VALUE` in the console, `params` over MCP"
                ),
            )
        })?;
        let value = convert(json).ok_or_else(|| {
            QueryError::failed(
                format!("the parameter ${name} mixes types in a list, or holds an empty object"),
                "give every item of a list the same type, and every object a field",
            )
        })?;
        Ok((name, value))
    };
    cypher::parameters(text).into_iter().map(bind_one).collect()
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
