//! A request type → a flat input schema.
//!
//! Some clients reject a whole server for one `$ref`, union, nullable type or unknown `format`.

use rmcp::model::JsonObject;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

/// The argument that every tool takes besides those of its question.
pub(crate) const FORMAT: &str = "format";

/// The keywords that every client knows.
const PLAIN_KEYWORDS: [&str; 6] = ["type", "description", "enum", "items", "default", "minimum"];

pub(crate) struct Schema {
    /// The request type's doc comment.
    pub description: String,
    pub properties: JsonObject,
    pub required: Vec<String>,
}

impl Schema {
    pub fn of<T: JsonSchema>() -> Self {
        let settings = SchemaSettings::draft07().with(|it| it.inline_subschemas = true);
        let mut full = settings.into_generator().into_root_schema_for::<T>().to_value();
        let mut properties: JsonObject =
            serde_json::from_value(full["properties"].take()).unwrap_or_default();
        properties.values_mut().for_each(simplify);
        let description = "json gives the kg.v1 envelope; text takes fewer tokens";
        let format =
            json!({"type": "string", "enum": ["text", "json"], "description": description});
        properties.insert(FORMAT.to_owned(), format);
        Self {
            description: unwrapped(full["description"].as_str().unwrap_or_default()),
            properties,
            required: serde_json::from_value(full["required"].take()).unwrap_or_default(),
        }
    }

    pub fn to_json(&self) -> JsonObject {
        let mut schema = JsonObject::new();
        schema.insert("type".to_owned(), json!("object"));
        schema.insert("properties".to_owned(), json!(self.properties));
        if !self.required.is_empty() {
            schema.insert("required".to_owned(), json!(self.required));
        }
        schema
    }
}

fn simplify(schema: &mut Value) {
    let Value::Object(schema) = schema else { return };
    schema.retain(|keyword, value| PLAIN_KEYWORDS.contains(&keyword.as_str()) && !value.is_null());
    for (keyword, value) in schema {
        match (keyword.as_str(), &*value) {
            ("type", Value::Array(types)) => {
                *value = types.iter().find(|name| *name != "null").cloned().unwrap_or_default();
            }
            ("enum", Value::Array(names)) => {
                *value = names.iter().filter(|name| !name.is_null()).cloned().collect();
            }
            ("description", Value::String(text)) => *value = unwrapped(text).into(),
            ("items", _) => simplify(value),
            _ => {}
        }
    }
}

/// One line for each paragraph of a doc comment.
fn unwrapped(comment: &str) -> String {
    comment
        .split("\n\n")
        .map(|paragraph| paragraph.replace('\n', " "))
        .collect::<Vec<_>>()
        .join("\n")
}
