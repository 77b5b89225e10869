//! An answer's own part of the JSON envelope. Each field remembers its type, which gives its schema.

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde_json::Value;

/// What may stand in a JSON answer.
pub trait Typed: Serialize + JsonSchema {}

impl<T: Serialize + JsonSchema> Typed for T {}

/// `results`, and what the answer adds.
#[derive(Debug)]
pub struct Fields {
    pub(super) results: Field,
    pub(super) others: Vec<(String, Field)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub value: Value,
    pub schema: fn(&mut SchemaGenerator) -> Schema,
}

/// An object with these fields. Unlike one of `json!`, it has a schema.
macro_rules! record {
    ($($name:ident: $value:expr),+ $(,)?) => {{
        #[allow(non_camel_case_types, reason = "each field names its own type")]
        mod own {
            #[derive(serde::Serialize, schemars::JsonSchema)]
            #[schemars(inline)]
            pub struct Record<$($name),+> { $(pub $name: $name),+ }
        }
        own::Record { $($name: $value),+ }
    }};
}
pub(crate) use record;

impl Fields {
    pub fn results<T: Typed>(results: impl IntoIterator<Item = T>) -> Self {
        Self { results: Field::of(Vec::from_iter(results)), others: Vec::new() }
    }

    pub fn with(self, name: &str, value: impl Typed) -> Self {
        self.with_field(name, Field::of(value))
    }

    pub(crate) fn with_field(mut self, name: &str, field: Field) -> Self {
        self.others.push((name.to_owned(), field));
        self
    }

    /// One object, with `results` first.
    pub(crate) fn into_value(self) -> Value {
        let fields = [("results".to_owned(), self.results)].into_iter().chain(self.others);
        fields.map(|(name, field)| (name, field.value)).collect()
    }
}

impl Default for Fields {
    fn default() -> Self {
        Self::results([(); 0])
    }
}

impl Field {
    pub fn of<T: Typed>(value: T) -> Self {
        let value = serde_json::to_value(value).expect("answers hold only maps with string keys");
        Self { value, schema: SchemaGenerator::subschema_for::<T> }
    }
}

impl Default for Field {
    fn default() -> Self {
        Self::of(())
    }
}
