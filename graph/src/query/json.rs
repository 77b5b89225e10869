//! The engine's values as JSON.

use kuzu::{NodeVal, RelVal, Value};
use serde_json::{Map, Value as Json, json};

use super::names::NodeNames;
use crate::schema;

pub(super) fn convert(value: Value, names: &NodeNames) -> Json {
    match value {
        Value::Null(_) => Json::Null,
        Value::Bool(value) => value.into(),
        Value::Int8(value) => value.into(),
        Value::Int16(value) => value.into(),
        Value::Int32(value) => value.into(),
        Value::Int64(value) => value.into(),
        Value::UInt8(value) => value.into(),
        Value::UInt16(value) => value.into(),
        Value::UInt32(value) => value.into(),
        Value::UInt64(value) => value.into(),
        // `sum` of integers has this type, so it must be a number wherever one can hold it.
        Value::Int128(value) => {
            i64::try_from(value).map_or_else(|_| value.to_string().into(), Json::from)
        }
        Value::Double(value) => float(value),
        // Through its shortest spelling, so that 0.1 does not become 0.10000000149.
        Value::Float(value) => float(value.to_string().parse().unwrap_or(value.into())),
        Value::Decimal(value) => value.to_string().into(),
        Value::String(text) => text.into(),
        Value::Blob(bytes) => bytes.escape_ascii().to_string().into(),
        Value::UUID(value) => value.to_string().into(),
        Value::Date(date) => date.to_string().into(),
        Value::Interval(span) => format!("PT{}S", span.as_seconds_f64()).into(),
        Value::Timestamp(at)
        | Value::TimestampTz(at)
        | Value::TimestampNs(at)
        | Value::TimestampMs(at)
        | Value::TimestampSec(at) => {
            let (hour, minute, second, nanos) = at.to_hms_nano();
            let fraction = format!(".{nanos:09}");
            let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
            format!("{}T{hour:02}:{minute:02}:{second:02}{fraction}Z", at.date()).into()
        }
        // An edge has no name but its position.
        Value::InternalID(id) => names.get(&id).map_or_else(|| id.to_string().into(), Json::from),
        Value::List(_, items) | Value::Array(_, items) => {
            items.into_iter().map(|item| convert(item, names)).collect()
        }
        Value::Struct(fields) => {
            fields.into_iter().map(|(name, field)| (name, convert(field, names))).collect()
        }
        Value::Map(_, pairs) => pairs
            .into_iter()
            .map(|(key, item)| (map_key(key, names), convert(item, names)))
            .collect(),
        Value::Union { value, .. } => convert(*value, names),
        Value::Node(value) => node(&value, names),
        Value::Rel(value) => edge(&value, names),
        Value::RecursiveRel { nodes, rels } => json!({
            "nodes": nodes.iter().map(|value| node(value, names)).collect::<Json>(),
            "edges": rels.iter().map(|value| edge(value, names)).collect::<Json>(),
        }),
    }
}

/// JSON has no NaN or infinity, and `null` would claim that there is no value.
fn float(value: f64) -> Json {
    if value.is_finite() { value.into() } else { value.to_string().into() }
}

fn map_key(key: Value, names: &NodeNames) -> String {
    match convert(key, names) {
        Json::String(text) => text,
        other => other.to_string(),
    }
}

fn node(node: &NodeVal, names: &NodeNames) -> Json {
    let object = Map::from_iter([("label".to_owned(), node.get_label_name().as_str().into())]);
    with_properties(object, node.get_properties(), names)
}

fn edge(edge: &RelVal, names: &NodeNames) -> Json {
    let object = Map::from_iter([
        ("label".to_owned(), edge.get_label_name().as_str().into()),
        ("from".to_owned(), names.get(edge.get_src_node()).into()),
        ("to".to_owned(), names.get(edge.get_dst_node()).into()),
    ]);
    with_properties(object, edge.get_properties(), names)
}

/// A match over several tables pads each value with the others' properties, as nulls.
fn with_properties(
    mut object: Map<String, Json>,
    properties: &[(String, Value)],
    names: &NodeNames,
) -> Json {
    for (name, value) in properties {
        if name != schema::KEY.name && !matches!(value, Value::Null(_) | Value::InternalID(_)) {
            object.insert(name.clone(), convert(value.clone(), names));
        }
    }
    Json::Object(object)
}
