//! Edits TOML, and leaves the rest of its text alone.

use serde_json::Value;
use toml_edit::{Array, DocumentMut, Item, Table, TableLike};

use super::clients::with_flags_of;

/// `None` removes the entry.
pub(super) fn with_entry(
    text: &str,
    section: &str,
    entry: Option<&Value>,
) -> Result<String, String> {
    let mut document: DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| {
        let line = error.span().map_or(0, |span| text[..span.start].matches('\n').count()) + 1;
        format!("{} on line {line}", error.message())
    })?;
    let Some(entry) = entry else {
        let removed = document
            .get_mut(section)
            .and_then(Item::as_table_like_mut)
            .and_then(|it| it.remove("kg"));
        // A comment above the table may be about what came before it.
        let above = removed
            .as_ref()
            .and_then(|it| it.as_table()?.decor().prefix()?.as_str())
            .unwrap_or_default();
        return Ok(document.to_string() + if above.contains('#') { above } else { "" });
    };
    let own = child(child(document.as_table_mut(), section)?, "kg")?;
    if own.contains_key("url") {
        return Err("its `kg` is a server with a URL, which --remove takes out".into());
    }
    for (name, value) in entry.as_object().into_iter().flatten() {
        let item = own.entry(name).or_insert(Item::None);
        let words =
            item.as_array().into_iter().flatten().filter_map(|it| it.as_str().map(str::to_owned));
        let words: Vec<_> = words.collect();
        let mut wanted = match value.as_array().map(|ours| with_flags_of(words.clone(), ours)) {
            Some(line) if line != words => toml_edit::Value::from(Array::from_iter(line)),
            None if item.as_str() != value.as_str() => value.as_str().unwrap_or_default().into(),
            _ => continue,
        };
        *wanted.decor_mut() = item.as_value().map(|it| it.decor().clone()).unwrap_or_default();
        *item = Item::Value(wanted);
    }
    Ok(document.to_string())
}

fn child<'a>(parent: &'a mut dyn TableLike, name: &str) -> Result<&'a mut dyn TableLike, String> {
    if !parent.contains_key(name) {
        let mut table = Table::new();
        table.set_implicit(true);
        parent.insert(name, Item::Table(table));
    }
    parent.get_mut(name).and_then(Item::as_table_like_mut).ok_or(format!("`{name}` is not a table"))
}
