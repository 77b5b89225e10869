//! Edits TOML, and leaves the rest of its text alone.

use serde_json::Value;
use toml_edit::{Array, DocumentMut, Item, Table, TableLike};

use super::entry::Change;

/// `plan` is given the entry as it is, which is null if there is none.
pub(super) fn with_entry(
    text: &str,
    section: &str,
    plan: impl FnOnce(&Value) -> Result<Change, String>,
) -> Result<String, String> {
    let mut document: DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| {
        let line = error.span().map_or(0, |span| text[..span.start].matches('\n').count()) + 1;
        format!("{} on line {line}", error.message())
    })?;
    let present = document.get(section).and_then(|it| it.get("kg")).and_then(Item::as_table_like);
    let present = present.map(|own| {
        let plain = |item: &Item| item.as_value().map(as_json).unwrap_or_default();
        own.iter().map(|(name, item)| (name, plain(item))).collect()
    });
    match plan(&present.unwrap_or_default())? {
        Change::Keep => Ok(text.to_owned()),
        Change::Remove => {
            let removed = document
                .get_mut(section)
                .and_then(Item::as_table_like_mut)
                .and_then(|it| it.remove("kg"));
            // A comment above the table may be about what came before it.
            let above = removed
                .as_ref()
                .and_then(|it| it.as_table()?.decor().prefix()?.as_str())
                .unwrap_or_default();
            Ok(document.to_string() + if above.contains('#') { above } else { "" })
        }
        Change::Set(wanted) => {
            let own = child(child(document.as_table_mut(), section)?, "kg")?;
            for (name, value) in wanted.as_object().into_iter().flatten() {
                let blank = if value.is_array() { Array::new().into() } else { "".into() };
                let item = own.entry(name).or_insert(Item::Value(blank));
                set(item.as_value_mut().ok_or(format!("`{name}` is a table"))?, value);
            }
            Ok(document.to_string())
        }
    }
}

/// Keeps the comments around a value, and those in a list.
fn set(present: &mut toml_edit::Value, wanted: &Value) {
    match (wanted, present) {
        (Value::Array(words), toml_edit::Value::Array(list)) => {
            for (at, word) in words.iter().enumerate() {
                match list.get_mut(at) {
                    Some(item) => set(item, word),
                    None => list.push(word.as_str().unwrap_or_default()),
                }
            }
        }
        (Value::String(word), present) if present.as_str() != Some(word.as_str()) => {
            let decor = present.decor().clone();
            *present = word.into();
            *present.decor_mut() = decor;
        }
        _ => {}
    }
}

/// As far as a command line needs it.
fn as_json(value: &toml_edit::Value) -> Value {
    match value.as_array() {
        Some(list) => list.iter().map(as_json).collect(),
        None => value.as_str().into(),
    }
}

fn child<'a>(parent: &'a mut dyn TableLike, name: &str) -> Result<&'a mut dyn TableLike, String> {
    if !parent.contains_key(name) {
        let mut table = Table::new();
        table.set_implicit(true);
        parent.insert(name, Item::Table(table));
    }
    parent.get_mut(name).and_then(Item::as_table_like_mut).ok_or(format!("`{name}` is not a table"))
}
