//! Edits JSON that may have comments, and leaves the rest of its text alone.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;

use super::entry::Change;

/// `plan` is given the entry as it is, which is null if there is none.
pub(super) fn with_entry(
    text: &str,
    section: &str,
    plan: impl FnOnce(&Value) -> Result<Change, String>,
) -> Result<String, String> {
    let root = parse(text)?;
    let nested = |servers| if section == "mcp" { nested(servers) } else { servers };
    let servers = root.object_value().and_then(|it| it.object_value(section)).map(nested);
    let own = servers.and_then(|it| it.get("kg"));
    let wanted = match plan(&own.as_ref().and_then(|it| it.to_serde_value()).unwrap_or_default())? {
        Change::Keep => return Ok(text.to_owned()),
        Change::Remove => {
            own.into_iter().for_each(|own| own.remove());
            return Ok(root.to_string());
        }
        Change::Set(wanted) => wanted,
    };
    let child = |parent: CstObject, name| {
        parent.object_value_or_create(name).ok_or(format!("`{name}` is not an object"))
    };
    let own = child(
        nested(child(root.object_value_or_create().ok_or("it is not an object")?, section)?),
        "kg",
    )?;
    for (name, value) in wanted.as_object().into_iter().flatten() {
        match (own.get(name), own.array_value(name).zip(value.as_array())) {
            (None, _) => drop(own.append(name, input(value))),
            (_, Some((list, words))) => {
                let items = list.elements();
                for (at, word) in words.iter().enumerate() {
                    match items.get(at) {
                        None => drop(list.append(input(word))),
                        Some(item) if item.to_serde_value().as_ref() == Some(word) => {}
                        Some(item) => {
                            drop(item.as_string_lit().map(|it| it.replace_with(input(word))))
                        }
                    }
                }
            }
            (Some(property), _) if property.to_serde_value().as_ref() == Some(value) => {}
            (Some(property), _) => property.set_value(input(value)),
        }
    }
    Ok(root.to_string())
}

pub(super) fn parse(text: &str) -> Result<CstRootNode, String> {
    let options = ParseOptions {
        allow_missing_commas: false,
        allow_loose_object_property_names: false,
        ..ParseOptions::default()
    };
    CstRootNode::parse(text, &options).map_err(|error| error.to_string())
}

/// Newer versions of OpenCode keep the servers one level further down.
fn nested(section: CstObject) -> CstObject {
    section
        .object_value("servers")
        .filter(|it| it.get("type").or(it.get("command")).is_none())
        .unwrap_or(section)
}

pub(super) fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Array(words) => CstInputValue::Array(words.iter().map(input).collect()),
        Value::Object(keys) => {
            CstInputValue::Object(keys.iter().map(|(key, it)| (key.clone(), input(it))).collect())
        }
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        word => CstInputValue::String(word.as_str().unwrap_or_default().to_owned()),
    }
}
