//! Rows as a table, as plain lines or as CSV.

use comfy_table::{CellAlignment, ContentArrangement, Table, presets};
use kg_graph::schema;
use kg_model::DEFAULT_MIN_CONFIDENCE;
use kg_reply::{Picture, Stroke, csv_text, printable};
use serde_json::Value;

/// The form of the text reply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    /// One line a row with no padding, which costs the fewest tokens.
    #[default]
    Lines,
    /// With borders. Cells wrap to fit `width` columns, if there is one.
    Table { width: Option<u16> },
}

/// Narrower columns are no longer readable, so each row is shown as a list instead.
const MIN_COLUMN_WIDTH: usize = 10;
const TAB: &str = "    ";

pub(super) fn text(columns: &[String], rows: &[Vec<Value>], style: Style) -> String {
    match style {
        Style::Lines => {
            let rows = rows.iter().map(|row| line(row.iter().map(cell)));
            std::iter::once(line(columns.iter().cloned())).chain(rows).collect()
        }
        Style::Table { width: Some(width) }
            if columns.len() * MIN_COLUMN_WIDTH > width.into() && !rows.is_empty() =>
        {
            rows.iter().map(|row| record(columns, row, width)).collect()
        }
        Style::Table { width } => table(columns, rows, width),
    }
}

/// Null is an empty field, and a list, map, node or path is JSON.
pub(super) fn csv(columns: &[String], rows: &[Vec<Value>]) -> String {
    let field = |value: &Value| match value {
        Value::Null => String::new(),
        Value::String(text) => csv_text(text),
        other => printable(&other.to_string()).into_owned(),
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    let written = writer
        .write_record(columns.iter().map(|name| csv_text(name)))
        .and_then(|()| rows.iter().try_for_each(|row| writer.write_record(row.iter().map(field))));
    let bytes = written.ok().and(writer.into_inner().ok());
    String::from_utf8_lossy(&bytes.expect("rows of one length can be written to memory"))
        .into_owned()
}

/// Draws the nodes, edges and paths in `value`. Returns whether there were any.
pub(super) fn draw(value: &Value, picture: &mut Picture) -> bool {
    let text = |name: &str| value[name].as_str();
    if let (Some(label), Some(from), Some(to)) = (text("label"), text("from"), text("to")) {
        let is_weak = value["confidence"].as_f64().is_some_and(|it| it < DEFAULT_MIN_CONFIDENCE);
        picture.arrow(
            from,
            to,
            label.to_owned(),
            if is_weak { Stroke::Dashed } else { Stroke::Solid },
        );
        return true;
    }
    if let Some(name) = text("label").and_then(|label| text(schema::table(label)?.identity()?)) {
        picture.node(name);
        return true;
    }
    let inner = value.as_array().or(value["edges"].as_array()).into_iter().flatten();
    inner.filter(|value| draw(value, picture)).count() > 0
}

fn line(cells: impl Iterator<Item = String>) -> String {
    let escaped = |cell: String| match cell.as_str() {
        "" => "\"\"".to_owned(),
        _ if cell.contains('\n') || cell.contains(" | ") => Value::from(cell).to_string(),
        _ => cell,
    };
    cells.map(escaped).collect::<Vec<_>>().join(" | ") + "\n"
}

fn table(columns: &[String], rows: &[Vec<Value>], width: Option<u16>) -> String {
    let mut table = bordered(width);
    table.set_header(columns.iter().map(|name| measurable(name)));
    table.add_rows(rows.iter().map(|row| row.iter().map(|value| measurable(&cell(value)))));
    for (at, column) in table.column_iter_mut().enumerate() {
        if rows.iter().any(|row| row[at].is_number()) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    format!("{table}\n")
}

fn record(columns: &[String], row: &[Value], width: u16) -> String {
    let mut table = bordered(Some(width));
    let pairs = columns.iter().zip(row);
    table.add_rows(pairs.map(|(name, value)| [measurable(name), measurable(&cell(value))]));
    format!("{table}\n")
}

fn bordered(width: Option<u16>) -> Table {
    let mut table = Table::new();
    table.load_style(presets::UTF8_FULL_CONDENSED).force_no_tty();
    if let Some(width) = width {
        table.set_content_arrangement(ContentArrangement::Dynamic).set_width(width);
    }
    table
}

/// As it will be printed, so that the borders line up.
fn measurable(text: &str) -> String {
    printable(&text.replace('\t', TAB)).into_owned()
}

fn cell(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => literal(other),
    }
}

fn literal(value: &Value) -> String {
    let listed = |items: Vec<String>| items.join(", ");
    match value {
        Value::Array(items) => format!("[{}]", listed(items.iter().map(literal).collect())),
        Value::Object(fields) => path(value).unwrap_or_else(|| {
            let fields = fields.iter().map(|(name, field)| format!("{name}: {}", literal(field)));
            format!("{{{}}}", listed(fields.collect()))
        }),
        other => other.to_string(),
    }
}

/// A path as a chain of names. Its properties would bury them, and JSON still has those.
fn path(value: &Value) -> Option<String> {
    fn ends(edge: &Value) -> Option<(&str, &str)> {
        edge["from"].as_str().zip(edge["to"].as_str())
    }
    let edges = value.get("nodes").and(value["edges"].as_array())?;
    let (from, to) = ends(edges.first()?)?;
    // A pattern may walk edges backwards, which shows in where the second one joins the first.
    let joins =
        |name| edges.get(1).and_then(ends).is_some_and(|next| next.0 == name || next.1 == name);
    let mut here = if joins(from) && !joins(to) { to } else { from };
    let mut chain = format!("({here})");
    for edge in edges {
        let ((from, to), label) = (ends(edge)?, edge["label"].as_str()?);
        let (arrow, next) = match here {
            _ if here == from => (format!("-[:{label}]->"), to),
            _ if here == to => (format!("<-[:{label}]-"), from),
            _ => return None,
        };
        chain += &format!(" {arrow} ({next})");
        here = next;
    }
    Some(chain)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_path_is_a_chain_in_either_direction() {
        let edge = |from, to| json!({"label": "E", "from": from, "to": to});
        let shown = |edges| cell(&json!({"nodes": [], "edges": edges}));
        assert_eq!(shown([edge("a", "b"), edge("b", "c")]), "(a) -[:E]-> (b) -[:E]-> (c)");
        assert_eq!(shown([edge("b", "a"), edge("c", "b")]), "(a) <-[:E]- (b) <-[:E]- (c)");
    }

    #[test]
    fn a_row_is_one_line_whatever_it_holds() {
        let row = vec![json!("a\nb"), json!("x | y"), json!(""), json!(null), json!(["z"])];
        let lines = text(&["c".into()], &[row], Style::Lines);
        assert_eq!(lines, "c\n\"a\\nb\" | \"x | y\" | \"\" | null | [\"z\"]\n");
    }

    #[test]
    fn a_table_fits_its_width_and_loses_nothing() {
        for count in [1, 3, 12] {
            let columns: Vec<_> = (0..count).map(|n| format!("c{n}")).collect();
            let row = vec![json!(format!("\t\u{1b}{}", "x".repeat(90))); count];
            let table = text(&columns, &[row], Style::Table { width: Some(60) });
            let widths: Vec<_> = table.lines().map(|line| line.chars().count()).collect();
            assert!(widths.iter().all(|&width| width == widths[0] && width <= 60), "{table}");
            assert_eq!(table.matches('x').count(), 90 * count);
        }
    }
}
