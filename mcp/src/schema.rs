//! A request type → a flat input schema.
//!
//! Some clients reject a whole server for one `$ref`, union, nullable type or unknown `format`. And
//! an agent pays for the listing in every conversation, so it has only the first paragraph of each
//! doc comment.

use rmcp::model::JsonObject;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

/// The keywords that every client knows.
const PLAIN_KEYWORDS: [&str; 5] = ["type", "description", "enum", "items", "default"];

/// The server's instructions explain these once for all tools.
const SHARED: [&str; 7] =
    ["budget", "exclude", "explain", "limit", "min_confidence", "offset", "path"];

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
        for (name, property) in &mut properties {
            if SHARED.contains(&name.as_str()) {
                (property["description"], property["default"]) = Default::default();
            }
            simplify(property);
        }
        Self {
            description: first_paragraph(full["description"].as_str().unwrap_or_default()),
            properties,
            required: serde_json::from_value(full["required"].take()).unwrap_or_default(),
        }
    }

    /// Adds an argument that the request type does not have.
    pub fn add(&mut self, name: &str, property: Value) {
        self.properties.insert(name.to_owned(), property);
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
    let goes_without_saying = [json!(null), json!(false), json!(0), json!([]), json!({})];
    schema.retain(|keyword, value| {
        PLAIN_KEYWORDS.contains(&keyword.as_str()) && !goes_without_saying.contains(value)
    });
    for (keyword, value) in schema {
        match (keyword.as_str(), &*value) {
            ("type", Value::Array(types)) => {
                *value = types.iter().find(|name| *name != "null").cloned().unwrap_or_default();
            }
            ("enum", Value::Array(names)) => {
                *value = names.iter().filter(|name| !name.is_null()).cloned().collect();
            }
            ("description", Value::String(text)) => *value = first_paragraph(text).into(),
            ("items", _) => simplify(value),
            _ => {}
        }
    }
}

fn first_paragraph(comment: &str) -> String {
    comment.split("\n\n").next().unwrap_or_default().to_owned()
}
