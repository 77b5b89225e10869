//! The JSON Schema of a reply. It comes from the answer's type, so nothing has to run.

use std::ops::Range;

use clap::ArgMatches;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::Value;

use crate::{Answer, Envelope, Fields};

/// The records whose fields a reply adds to the envelope.
pub struct Shape(Vec<fn(&mut SchemaGenerator) -> Schema>);

/// The arguments of a command that is not run, so even required ones may be missing.
#[derive(Clone, Copy)]
pub struct Flags<'a>(pub &'a ArgMatches);

impl Shape {
    pub fn of<A: Answer + 'static>() -> Self {
        // The type that `json` returns has no name, but the compiler can infer it.
        fn returned_by<A: 'static, T: JsonSchema>(
            _: impl Fn(&'static A, Range<usize>) -> T,
            generator: &mut SchemaGenerator,
        ) -> Schema {
            T::json_schema(generator)
        }
        Self(vec![|generator| returned_by(A::json, generator)])
    }

    pub fn of_record<T: JsonSchema>() -> Self {
        Self(vec![T::json_schema])
    }

    pub fn and(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    pub fn to_schema(&self) -> Value {
        let mut generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
        let mut own = Fields::new();
        self.0.iter().for_each(|record| gather(record(&mut generator).as_value(), &mut own));
        let mut schema = generator.into_root_schema_for::<Envelope>().to_value();
        own.into_iter().for_each(|(name, field)| schema["properties"][name] = field);
        schema
    }
}

impl<'a> Flags<'a> {
    /// `None` also where the command has no such argument.
    pub fn value(self, name: &str) -> Option<&'a str> {
        Some(self.0.try_get_raw(name).ok()??.next()?.to_str().unwrap_or_default())
    }

    pub fn has(self, name: &str) -> bool {
        self.value(name).is_some()
    }

    pub fn is_on(self, name: &str) -> bool {
        self.value(name) == Some("true")
    }
}

/// The schema of a record has its optional parts as alternatives.
fn gather(record: &Value, fields: &mut Fields) {
    fields.extend(record["properties"].as_object().cloned().unwrap_or_default());
    let parts = ["allOf", "anyOf", "oneOf"].into_iter().filter_map(|it| record[it].as_array());
    parts.flatten().for_each(|part| gather(part, fields));
}
