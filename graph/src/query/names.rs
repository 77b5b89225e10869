//! The engine gives an edge's ends as storage positions, which change with every load.

use std::collections::BTreeSet;

use kuzu::{Connection, InternalID, LogicalType, RelVal, Value};
use rustc_hash::FxHashMap;

use crate::schema;

/// Above this, one pass over all nodes is cheaper than testing each against a list.
const MAX_LISTED_OFFSETS: usize = 200;

/// The id, path or name of each node that some rows mention by position.
#[derive(Default)]
pub(super) struct NodeNames(FxHashMap<(u64, u64), String>);

impl NodeNames {
    pub fn of(connection: &Connection, rows: &[Vec<Value>]) -> Result<Self, kuzu::Error> {
        let mut offsets = BTreeSet::new();
        rows.iter().flatten().for_each(|value| gather(value, &mut offsets));
        let mut names = Self::default();
        if offsets.is_empty() {
            return Ok(names);
        }
        for table in schema::TABLES {
            let Some(identity) = table.identity() else { continue };
            let (nodes, columns) =
                (format!("MATCH (n:{})", table.name), format!("RETURN id(n), n.{identity}"));
            let found = if offsets.len() > MAX_LISTED_OFFSETS {
                connection.query(&format!("{nodes} {columns}"))?
            } else {
                let text = format!("{nodes} WHERE offset(id(n)) IN $offsets {columns}");
                let listed = offsets.iter().map(|&at| Value::Int64(at.cast_signed())).collect();
                let params = vec![("offsets", Value::List(LogicalType::Int64, listed))];
                connection.execute(&mut connection.prepare(&text)?, params)?
            };
            for row in found {
                if let Ok([Value::InternalID(id), Value::String(name)]) = <[_; 2]>::try_from(row)
                    && offsets.contains(&id.offset)
                {
                    names.0.insert((id.table_id, id.offset), name);
                }
            }
        }
        Ok(names)
    }

    /// Whether `row` mentions any node by position.
    pub fn are_needed_by(row: &[Value]) -> bool {
        let mut offsets = BTreeSet::new();
        row.iter().for_each(|value| gather(value, &mut offsets));
        !offsets.is_empty()
    }

    pub fn get(&self, id: &InternalID) -> Option<&str> {
        self.0.get(&(id.table_id, id.offset)).map(String::as_str)
    }
}

fn gather(value: &Value, offsets: &mut BTreeSet<u64>) {
    let ends = |edge: &RelVal| [edge.get_src_node().offset, edge.get_dst_node().offset];
    match value {
        Value::InternalID(id) => offsets.extend([id.offset]),
        Value::Rel(edge) => offsets.extend(ends(edge)),
        Value::RecursiveRel { rels, .. } => offsets.extend(rels.iter().flat_map(ends)),
        Value::List(_, items) | Value::Array(_, items) => {
            items.iter().for_each(|item| gather(item, offsets));
        }
        Value::Struct(fields) => fields.iter().for_each(|(_, field)| gather(field, offsets)),
        Value::Map(_, pairs) => pairs.iter().for_each(|(_, item)| gather(item, offsets)),
        Value::Union { value, .. } => gather(value, offsets),
        _ => {}
    }
}
