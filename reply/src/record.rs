//! JSON objects that have a type, and so a schema.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

/// What may stand in a JSON answer.
pub trait Typed: Serialize + JsonSchema {}

impl<T: Serialize + JsonSchema> Typed for T {}

/// The values of a [`record!`](crate::record), by name and in order.
pub type Fields = Map<String, Value>;

/// An object with these fields. Unlike one of `json!`, it has a schema.
///
/// A field may have attributes. With `#[serde(flatten)]`, the fields of another record stand in its
/// place, and those of `None` are left out.
#[macro_export]
macro_rules! record {
    ($($(#[$attribute:meta])* $name:ident: $value:expr),+ $(,)?) => {{
        #[allow(non_camel_case_types, reason = "each field names its own type")]
        mod own {
            #[derive(serde::Serialize, schemars::JsonSchema)]
            #[schemars(inline)]
            pub struct Record<$($name),+> { $($(#[$attribute])* pub $name: $name),+ }
        }
        own::Record { $($name: $value),+ }
    }};
}

pub fn fields_of(record: impl Typed) -> Fields {
    match serde_json::to_value(record) {
        Ok(Value::Object(fields)) => fields,
        other => unreachable!("an answer is a record with string keys, and not {other:?}"),
    }
}
