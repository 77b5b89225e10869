//! Edits JSON that may have comments, and leaves the rest of its text alone.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;

use super::clients::with_flags_of;

/// `None` removes the entry.
pub(super) fn with_entry(
    text: &str,
    section: &str,
    entry: Option<&Value>,
) -> Result<String, String> {
    let options = ParseOptions {
        allow_missing_commas: false,
        allow_loose_object_property_names: false,
        ..ParseOptions::default()
    };
    let root = CstRootNode::parse(text, &options).map_err(|error| error.to_string())?;
    let Some(entry) = entry else {
        let servers = root.object_value().and_then(|it| it.object_value(section)).map(nested);
        servers.and_then(|it| it.get("kg")).into_iter().for_each(|own| own.remove());
        return Ok(root.to_string());
    };
    let child = |parent: CstObject, name| {
        parent.object_value_or_create(name).ok_or(format!("`{name}` is not an object"))
    };
    let own = child(
        nested(child(root.object_value_or_create().ok_or("it is not an object")?, section)?),
        "kg",
    )?;
    if own.get("url").is_some() {
        return Err("its `kg` is a server with a URL, which --remove takes out".into());
    }
    for (name, value) in entry.as_object().into_iter().flatten() {
        let property = own.get(name);
        let present = property.as_ref().and_then(|it| it.to_serde_value()).unwrap_or_default();
        let words = serde_json::from_value(present.clone()).unwrap_or_default();
        let wanted = value
            .as_array()
            .map_or_else(|| value.clone(), |ours| with_flags_of(words, ours).into());
        match property {
            None => drop(own.append(name, input(&wanted))),
            Some(property) if present != wanted => property.set_value(input(&wanted)),
            Some(_) => {}
        }
    }
    Ok(root.to_string())
}

/// Newer versions of OpenCode keep the servers one level further down.
fn nested(section: CstObject) -> CstObject {
    section
        .object_value("servers")
        .filter(|it| it.get("type").or(it.get("command")).is_none())
        .unwrap_or(section)
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Array(words) => CstInputValue::Array(words.iter().map(input).collect()),
        word => CstInputValue::String(word.as_str().unwrap_or_default().to_owned()),
    }
}
