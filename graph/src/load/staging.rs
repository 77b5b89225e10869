//! Writes the rows of one table as Parquet, which keeps empty strings and newlines as they are.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DoubleType, Int64Type};
use parquet::errors::{ParquetError, Result};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::parser::parse_message_type;
use rustc_hash::FxHashSet;

use super::part::{Cell, Sink, TablePart};
use crate::schema::Type;

/// Bounds the writer's memory. The engine reads groups in parallel.
const ROWS_PER_GROUP: u64 = 32_768;

/// A file that is ready to be copied.
pub(super) struct Staged {
    pub part: TablePart,
    pub path: PathBuf,
    pub rows: u64,
    pub bytes: u64,
}

/// The keys of the nodes whose rows are wanted.
pub(super) type Selection = FxHashSet<i64>;

/// Passes on the rows of some nodes.
pub(super) struct Selecting<'a> {
    pub keys: &'a Selection,
    pub writer: &'a mut TableWriter,
}

pub(super) struct TableWriter {
    staged: Staged,
    file: SerializedFileWriter<File>,
    columns: Vec<Column>,
}

impl TableWriter {
    /// `purpose` tells apart the files of one part.
    pub fn create(folder: &Path, purpose: &str, part: TablePart) -> Result<Self> {
        let TablePart { table, ends } = part;
        let (from, to) = ends.unwrap_or_default();
        let path = folder.join(format!("{purpose}{from}{}{to}.parquet", table.name));
        let keys = ends.iter().flat_map(|_| [("from", Type::Integer), ("to", Type::Integer)]);
        let fields = keys.chain(table.properties().map(|property| (property.name, property.ty)));
        let (declarations, columns): (String, Vec<_>) =
            fields.map(|(name, ty)| Column::declare(name, ty)).collect();
        let schema = parse_message_type(&format!("message row {{ {declarations} }}"))?;
        // The file is read once, in full, moments later, so dictionaries and statistics would only
        // cost time.
        let properties = WriterProperties::builder()
            .set_dictionary_enabled(false)
            .set_statistics_enabled(EnabledStatistics::None)
            .build();
        let file = SerializedFileWriter::new(
            File::create(&path)?,
            Arc::new(schema),
            Arc::new(properties),
        )?;
        Ok(Self { staged: Staged { part, path, rows: 0, bytes: 0 }, file, columns })
    }

    pub fn finish(mut self) -> Result<Staged> {
        if !self.staged.rows.is_multiple_of(ROWS_PER_GROUP) {
            self.write_group()?;
        }
        self.file.finish()?;
        Ok(Staged { bytes: self.file.bytes_written() as u64, ..self.staged })
    }

    fn write_group(&mut self) -> Result<()> {
        let mut group = self.file.next_row_group()?;
        for column in &mut self.columns {
            if let Some(mut writer) = group.next_column()? {
                column.drain_into(&mut writer)?;
                writer.close()?;
            }
        }
        group.close().map(drop)
    }
}

impl Sink for TableWriter {
    fn row<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) -> Result<()> {
        let mut cells = cells.into_iter();
        let fits =
            self.columns.iter_mut().all(|column| cells.next().is_some_and(|c| column.push(c)));
        if !fits || cells.next().is_some() {
            return Err(ParquetError::General(format!(
                "a row does not fit {}",
                self.staged.part.table.name
            )));
        }
        self.staged.rows += 1;
        if self.staged.rows.is_multiple_of(ROWS_PER_GROUP) {
            self.write_group()?;
        }
        Ok(())
    }
}

impl Sink for Selecting<'_> {
    fn row<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) -> Result<()> {
        let mut cells = cells.into_iter();
        let start = [cells.next(), cells.next()];
        match start[self.writer.staged.part.key_column()] {
            Some(Cell::Integer(key)) if !self.wants(key) => Ok(()),
            _ => self.writer.row(start.into_iter().flatten().chain(cells)),
        }
    }

    fn wants(&self, key: i64) -> bool {
        self.keys.contains(&key)
    }
}

enum Column {
    Bool(Vec<bool>),
    Float(Vec<f64>),
    Integer(Vec<i64>),
    Text(Texts),
    /// With Parquet's definition and repetition levels: one pair per item, or per empty list.
    TextList(Texts, Vec<i16>, Vec<i16>),
}

impl Column {
    fn declare(name: &str, ty: Type) -> (String, Self) {
        match ty {
            Type::Bool => (format!("required boolean {name};"), Self::Bool(Vec::new())),
            Type::Float => (format!("required double {name};"), Self::Float(Vec::new())),
            Type::Integer => (format!("required int64 {name};"), Self::Integer(Vec::new())),
            Type::Text => (format!("required binary {name} (UTF8);"), Self::Text(Texts::default())),
            Type::TextList => (
                format!(
                    "required group {name} (LIST) {{
                        repeated group list {{ required binary element (UTF8); }}
                    }}"
                ),
                Self::TextList(Texts::default(), Vec::new(), Vec::new()),
            ),
            Type::Timestamp => {
                (format!("required int64 {name} (TIMESTAMP_MICROS);"), Self::Integer(Vec::new()))
            }
        }
    }

    /// Whether the cell is of this column's type.
    fn push(&mut self, cell: Cell) -> bool {
        match (self, cell) {
            (Self::Bool(values), Cell::Bool(value)) => values.push(value),
            (Self::Float(values), Cell::Float(value)) => values.push(value),
            (Self::Integer(values), Cell::Integer(value)) => values.push(value),
            (Self::Text(texts), Cell::Text(text)) => texts.push(text),
            (Self::TextList(texts, defined, repeated), Cell::TextList(items)) => {
                items.iter().for_each(|item| texts.push(item));
                for index in 0..items.len().max(1) {
                    defined.push((!items.is_empty()).into());
                    repeated.push((index > 0).into());
                }
            }
            _ => return false,
        }
        true
    }

    fn drain_into(&mut self, writer: &mut SerializedColumnWriter) -> Result<usize> {
        use std::mem::take;
        match self {
            Self::Bool(values) => writer.typed::<BoolType>().write_batch(&take(values), None, None),
            Self::Float(values) => {
                writer.typed::<DoubleType>().write_batch(&take(values), None, None)
            }
            Self::Integer(values) => {
                writer.typed::<Int64Type>().write_batch(&take(values), None, None)
            }
            Self::Text(texts) => {
                writer.typed::<ByteArrayType>().write_batch(&take(texts).split(), None, None)
            }
            Self::TextList(texts, defined, repeated) => writer
                .typed::<ByteArrayType>()
                .write_batch(&take(texts).split(), Some(&take(defined)), Some(&take(repeated))),
        }
    }
}

/// Many strings in one allocation.
#[derive(Default)]
struct Texts {
    bytes: Vec<u8>,
    spans: Vec<(usize, usize)>,
}

impl Texts {
    fn push(&mut self, text: &str) {
        self.spans.push((self.bytes.len(), text.len()));
        self.bytes.extend(text.as_bytes());
    }

    fn split(self) -> Vec<ByteArray> {
        let all = ByteArray::from(self.bytes);
        self.spans.into_iter().map(|(start, length)| all.slice(start, length)).collect()
    }
}
