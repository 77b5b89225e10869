//! Makes a call's arguments fit its schema, where what was meant is clear.

use kg_reply::{Error, ErrorKind};
use rmcp::model::JsonObject;
use serde_json::Value;

use crate::schema::Schema;
use crate::spellings;

/// This limit on a call's arguments is far more than a model can write.
pub(crate) const MAX_BYTES: usize = 1 << 20;

/// Clients send numbers, lists and objects as strings, `null` or an empty value for what they leave out,
/// one value for a list, and other names. Any other mismatch is an error that names the argument.
pub(crate) fn conform(arguments: &mut JsonObject, schema: &Schema) -> Result<(), Error> {
    let bytes = serde_json::to_vec(arguments).map_or(0, |json| json.len());
    if bytes > MAX_BYTES {
        let message = format!("the arguments have {bytes} bytes; the limit is {MAX_BYTES}");
        return Err(Error::new(ErrorKind::BadRequest, message).with_advice("ask in smaller parts"));
    }
    join_file_and_symbol(arguments, schema);
    for (given, value) in std::mem::take(arguments) {
        let name = spellings::argument(&given, schema);
        let is_required = name.is_some_and(|name| schema.required.contains(name));
        if value.is_null()
            || is_empty(&value) && !is_required
            || name.is_none() && spellings::is_clients_own(&given)
        {
            continue;
        }
        let name = name.ok_or_else(|| bad(format!("there is no argument `{given}`"), schema))?;
        let property = &schema.properties[name];
        let value = fitted(value, property)
            .ok_or_else(|| bad(format!("`{given}` must be {}", expected(property)), schema))?;
        if arguments.insert(name.clone(), value).is_some() {
            return Err(bad(format!("`{name}` was given twice"), schema));
        }
    }
    take_path_as_target(arguments, schema);
    match schema.required.iter().find(|name| !arguments.contains_key(*name)) {
        Some(name) => Err(bad(format!("the argument `{name}` is missing"), schema)),
        None => Ok(()),
    }
}

/// Turns `{"file": "a.py", "symbol": "f"}` into the target `a.py::f`, unless the tool has arguments
/// of those names.
fn join_file_and_symbol(arguments: &mut JsonObject, schema: &Schema) {
    let given = |names: &[&'static str]| {
        let mut undeclared = names.iter().filter(|name| !schema.properties.contains_key(**name));
        undeclared.find_map(|&name| {
            Some((name, arguments.get(name)?.as_str().filter(|it| !it.is_empty())?))
        })
    };
    if let Some((symbol, name)) = given(&["symbol", "name"])
        && let Some((file, path)) = given(&["file", "file_path", "path"])
    {
        let target = format!("{path}::{name}");
        arguments.remove(file);
        arguments.insert(symbol.to_owned(), target.into());
    }
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::String(text) => text.is_empty() || text == "[]",
        Value::Array(items) => items.iter().all(|item| item == ""),
        Value::Object(fields) => fields.is_empty(),
        _ => false,
    }
}

/// If a tool needs a target and was given only `path`, takes that path as the target and not as a
/// filter.
fn take_path_as_target(arguments: &mut JsonObject, schema: &Schema) {
    let is_given = |name: &str| arguments.get(name).is_some_and(|it| *it != false);
    let name = match schema.required.iter().any(|it| it == "target") {
        true => "target",
        false => "targets",
    };
    if let Some(property) = schema.properties.get(name)
        && ![name, "diff", "changes"].into_iter().any(is_given)
        && let Some(target) = arguments.get("path").and_then(|path| fitted(path.clone(), property))
    {
        arguments.remove("path");
        arguments.insert(name.to_owned(), target);
    }
}

fn fitted(value: Value, schema: &Value) -> Option<Value> {
    let parsed = value.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
    let value = match (schema["type"].as_str()?, value) {
        ("array", value) => {
            // A string is read as a list only if its items are strings or objects. `"[1]"` is a
            // text to search for.
            let is_list = |it: &Value| {
                it.as_array()
                    .is_some_and(|all| all.iter().all(|it| it.is_string() || it.is_object()))
            };
            let items = match parsed.filter(is_list).unwrap_or(value) {
                Value::Array(items) => items,
                one => vec![one],
            };
            items.into_iter().map(|item| fitted(item, &schema["items"])).collect::<Option<_>>()?
        }
        ("string", Value::Array(mut items)) if items.len() == 1 => fitted(items.pop()?, schema)?,
        ("string", Value::Number(number)) => number.to_string().into(),
        ("string", Value::String(text)) if schema["enum"].is_array() => {
            spellings::value(&text).into()
        }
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
