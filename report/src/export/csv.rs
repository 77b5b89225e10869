use std::fs::File;

use kg_queries::questions::cypher::schema::Type;
use kg_reply::csv_text;
use serde_json::Value;
use time::OffsetDateTime;

use super::{Column, Slices};
use crate::written::Failure;

pub(super) fn write(
    file: &File,
    columns: &[Column],
    slices: Slices,
    cell: fn(&Value, Type) -> String,
) -> Result<(), Failure> {
    let mut writer = csv::Writer::from_writer(file);
    writer.write_record(columns.iter().map(|(name, _)| name))?;
    for slice in slices {
        for row in slice? {
            writer
                .write_record(row.iter().zip(columns).map(|(value, &(_, ty))| cell(value, ty)))?;
        }
    }
    Ok(writer.flush()?)
}

/// Null is empty, and a list is JSON.
pub(super) fn cell(value: &Value, ty: Type) -> String {
    match (value, ty) {
        (Value::Null, _) => String::new(),
        (Value::String(text), _) => csv_text(text),
        (_, Type::Timestamp) => value.as_i64().and_then(utc).unwrap_or_default(),
        (_, Type::TextList) => csv_text(&value.to_string()),
        _ => value.to_string(),
    }
}

fn utc(millis: i64) -> Option<String> {
    let time = OffsetDateTime::from_unix_timestamp(millis.div_euclid(1000)).ok()?;
    let (hour, minute, second) = time.to_hms();
    Some(format!("{}T{hour:02}:{minute:02}:{second:02}Z", time.date()))
}
