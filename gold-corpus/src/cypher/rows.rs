//! Results in one form, whichever database gave them.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// A column with this in its name holds a list whose order Cypher leaves open.
pub const UNORDERED: &str = "bag";
/// What only one of the two shows of a node or edge, and what changes with each measurement.
const IGNORED: &[&str] =
    &["label", "from", "to", "uid", "repository", "confidence", "measured", "pagerank"];
const SHOWN_CHARACTERS: usize = 300;

#[derive(Deserialize, Serialize)]
pub struct Rows(Vec<Value>);

impl Rows {
    pub fn new(columns: &[String], rows: Vec<Vec<Value>>, is_ordered: bool) -> Self {
        let cell = |(value, column): (Value, &String)| match normalized(value) {
            Value::Array(items) if column.contains(UNORDERED) => Value::Array(sorted(items)),
            other => other,
        };
        let rows = rows.into_iter().map(|row| row.into_iter().zip(columns).map(cell).collect());
        Self(if is_ordered { rows.collect() } else { sorted(rows.collect()) })
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `self` is Neo4j's.
    pub fn difference(&self, kg: &Self) -> Option<String> {
        let at =
            (0..self.len().max(kg.len())).find(|&at| match (self.0.get(at), kg.0.get(at)) {
                (Some(one), Some(other)) => !are_equal(one, other),
                _ => true,
            })?;
        let [expected, found] = [self, kg].map(|rows| {
            let row = rows.0.get(at).map_or("nothing".to_owned(), Value::to_string);
            format!(
                "{} in {} rows",
                String::from_iter(row.chars().take(SHOWN_CHARACTERS)),
                rows.len()
            )
        });
        Some(format!("at row {at}, Neo4j has {expected}, and kg {found}"))
    }
}

fn sorted(mut values: Vec<Value>) -> Vec<Value> {
    values.sort_by_cached_key(|value| order_key(value).to_string());
    values
}

/// Sums of floats depend on the order of the rows in their last digits.
fn order_key(value: &Value) -> Value {
    match value {
        Value::Number(number) if number.is_f64() => {
            format!("{:.6e}", number.as_f64().unwrap_or_default() + 0.0).into()
        }
        Value::Array(items) => items.iter().map(order_key).collect(),
        other => other.clone(),
    }
}

fn are_equal(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Number(a), Value::Number(b)) if a.is_f64() && b.is_f64() => {
            let [a, b] = [a, b].map(|it| it.as_f64().unwrap_or_default());
            (a - b).abs() <= 1e-9 * a.abs().max(1.0)
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| are_equal(a, b))
        }
        _ => one == other,
    }
}

fn normalized(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(normalized).collect(),
        // Neo4j shows a path as its nodes and edges in turn.
        Value::Object(path) if path.contains_key("edges") => {
            let parts = |key: &str| path[key].as_array().cloned().unwrap_or_default().into_iter();
            let mut edges = parts("edges");
            let steps = parts("nodes").flat_map(|node| [Some(node), edges.next()]);
            steps.flatten().map(normalized).collect()
        }
        Value::Object(fields) => {
            let kept = fields.into_iter().filter(|(key, _)| !IGNORED.contains(&key.as_str()));
            let mut fields = Map::from_iter(kept.map(|(key, value)| (key, normalized(value))));
            fields.sort_keys();
            Value::Object(fields)
        }
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn differ(column: &str, is_ordered: bool, one: Value, other: Value) -> bool {
        let [one, other] = [one, other].map(|rows| {
            Rows::new(&[column.to_owned()], serde_json::from_value(rows).unwrap(), is_ordered)
        });
        one.difference(&other).is_some()
    }

    #[test]
    fn order_counts_only_where_the_query_gives_one() {
        assert!(!differ("n", false, json!([[1], [2]]), json!([[2], [1]])));
        assert!(differ("n", true, json!([[1], [2]]), json!([[2], [1]])));
        assert!(!differ("bag1", false, json!([[[1, 2]]]), json!([[[2, 1]]])));
        assert!(differ("list1", false, json!([[[1, 2]]]), json!([[[2, 1]]])));
    }

    #[test]
    fn a_missing_row_a_null_and_a_type_are_differences() {
        assert!(differ("n", false, json!([[1], [1]]), json!([[1]])));
        assert!(differ("n", false, json!([[[]]]), json!([[null]])));
        assert!(differ("n", false, json!([[1]]), json!([[1.0]])));
        assert!(!differ("n", false, json!([[0.3]]), json!([[0.1 + 0.2]])));
    }
}
