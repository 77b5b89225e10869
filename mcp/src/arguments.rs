//! Makes a call's arguments fit its schema, where what was meant is clear.

use kg_queries::{Error, ErrorKind};
use rmcp::model::JsonObject;
use serde_json::Value;

use crate::schema::Schema;

/// Far more than a model can write in one call.
pub(crate) const MAX_BYTES: usize = 1 << 20;

/// Clients send numbers, lists and objects as strings, `null` for what they leave out, one value
/// for a list, and `target` for `targets`. Any other mismatch is an error that names the argument.
pub(crate) fn conform(arguments: &mut JsonObject, schema: &Schema) -> Result<(), Error> {
    let bytes = serde_json::to_vec(arguments).map_or(0, |json| json.len());
    if bytes > MAX_BYTES {
        let message = format!("the arguments have {bytes} bytes; the limit is {MAX_BYTES}");
        return Err(Error::new(ErrorKind::BadRequest, message).with_advice("ask in smaller parts"));
    }
    for (given, value) in std::mem::take(arguments) {
        if value.is_null() {
            continue;
        }
        let spellings =
            [given.clone(), format!("{given}s"), given.trim_end_matches('s').to_owned()];
        let known = spellings.iter().find_map(|name| schema.properties.get_key_value(name));
        let (name, property) =
            known.ok_or_else(|| bad(format!("there is no argument `{given}`"), schema))?;
        let value = fitted(value, property)
            .ok_or_else(|| bad(format!("`{given}` must be {}", expected(property)), schema))?;
        if arguments.insert(name.clone(), value).is_some() {
            return Err(bad(format!("`{name}` was given twice"), schema));
        }
    }
    match schema.required.iter().find(|name| !arguments.contains_key(*name)) {
        Some(name) => Err(bad(format!("the argument `{name}` is missing"), schema)),
        None => Ok(()),
    }
}

fn fitted(value: Value, schema: &Value) -> Option<Value> {
    let parsed = value.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
    let value = match (schema["type"].as_str()?, value) {
        ("array", value) => {
            let items = match parsed.filter(Value::is_array).unwrap_or(value) {
                Value::Array(items) => items,
                one => vec![one],
            };
            items.into_iter().map(|item| fitted(item, &schema["items"])).collect::<Option<_>>()?
        }
        ("string", Value::Array(mut items)) if items.len() == 1 => fitted(items.pop()?, schema)?,
        ("string", value) => Some(value).filter(Value::is_string)?,
        ("integer", value) => whole_number(&parsed.unwrap_or(value))?.into(),
        ("number", value) => Some(parsed.unwrap_or(value)).filter(Value::is_number)?,
        ("boolean", value) => Some(parsed.unwrap_or(value)).filter(Value::is_boolean)?,
        (_, value) => Some(parsed.unwrap_or(value)).filter(Value::is_object)?,
    };
    schema["enum"].as_array().is_none_or(|allowed| allowed.contains(&value)).then_some(value)
}

fn whole_number(value: &Value) -> Option<u64> {
    let float = value.as_f64().filter(|number| *number >= 0.0 && number.fract() == 0.0);
    value.as_u64().or(float.map(|number| number as u64))
}

fn expected(schema: &Value) -> String {
    match (schema["enum"].as_array(), schema["type"].as_str().unwrap_or_default()) {
        (Some(allowed), _) => {
            format!(
                "one of {}",
                allowed.iter().map(Value::to_string).collect::<Vec<_>>().join(", ")
            )
        }
        (None, "array") => format!("a list, each item {}", expected(&schema["items"])),
        (None, "integer") => "a whole number, 0 or more".to_owned(),
        (None, "object") => "an object".to_owned(),
        (None, other) => format!("a {other}"),
    }
}

fn bad(message: String, schema: &Schema) -> Error {
    let names: Vec<_> = schema.properties.keys().map(String::as_str).collect();
    Error::new(ErrorKind::BadRequest, message)
        .with_advice(format!("this tool takes {}", names.join(", ")))
}
