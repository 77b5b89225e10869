//! Keeps every value exactly, with its type. Each slice is a row group.

use std::fs::File;
use std::sync::Arc;

use kg_queries::questions::cypher::schema::Type;
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::parser::parse_message_type;
use serde_json::Value;

use super::{Column, Slices};
use crate::written::Failure;

pub(super) fn write(file: &File, columns: &[Column], slices: Slices) -> Result<(), Failure> {
    let fields: String = columns.iter().map(field).collect();
    let schema = parse_message_type(&format!("message kg {{ {fields} }}"))?;
    let mut writer = SerializedFileWriter::new(file, Arc::new(schema), Arc::default())?;
    for slice in slices.filter(|slice| !slice.as_ref().is_ok_and(Vec::is_empty)) {
        let (slice, mut group) = (slice?, writer.next_row_group()?);
        for (at, (_, ty)) in columns.iter().enumerate() {
            let mut column = group.next_column()?.ok_or("the schema lacks a column")?;
            let values = slice.iter().map(|row| &row[at]);
            match ty {
                Type::Bool => scalars::<BoolType>(&mut column, values.map(Value::as_bool)),
                Type::Float => scalars::<DoubleType>(&mut column, values.map(Value::as_f64)),
                Type::Integer | Type::Timestamp => {
                    scalars::<Int64Type>(&mut column, values.map(Value::as_i64))
                }
                Type::Text => scalars::<ByteArrayType>(&mut column, values.map(bytes)),
                Type::TextList => lists(&mut column, values),
            }?;
            column.close()?;
        }
        group.close()?;
    }
    Ok(writer.close().map(drop)?)
}

fn field((name, ty): &Column) -> String {
    match ty {
        Type::Bool => format!("optional boolean {name};"),
        Type::Float => format!("optional double {name};"),
        Type::Integer => format!("optional int64 {name};"),
        Type::Timestamp => format!("optional int64 {name} (TIMESTAMP(MILLIS,true));"),
        Type::Text => format!("optional binary {name} (STRING);"),
        Type::TextList => format!(
            "required group {name} (LIST) {{ repeated group list {{ required binary element (STRING); }} }}"
        ),
    }
}

fn scalars<T: DataType>(
    column: &mut SerializedColumnWriter,
    values: impl Iterator<Item = Option<T::T>>,
) -> parquet::errors::Result<usize> {
    let (defined, values): (Vec<_>, Vec<_>) =
        values.map(|it| (i16::from(it.is_some()), it)).unzip();
    column.typed::<T>().write_batch(
        &Vec::from_iter(values.into_iter().flatten()),
        Some(&defined),
        None,
    )
}

fn lists<'a>(
    column: &mut SerializedColumnWriter,
    lists: impl Iterator<Item = &'a Value>,
) -> parquet::errors::Result<usize> {
    let (mut values, mut defined, mut repeated) = (Vec::new(), Vec::new(), Vec::new());
    for list in lists {
        let before = values.len();
        values.extend(list.as_array().into_iter().flatten().filter_map(bytes));
        let count = values.len() - before;
        // An empty list is written as one entry with definition level 0.
        for at in 0..count.max(1) {
            defined.push(i16::from(count > 0));
            repeated.push(i16::from(at > 0));
        }
    }
    column.typed::<ByteArrayType>().write_batch(&values, Some(&defined), Some(&repeated))
}

fn bytes(value: &Value) -> Option<ByteArray> {
    value.as_str().map(ByteArray::from)
}
