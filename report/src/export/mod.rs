//! The graph as files for a warehouse or for Neo4j.

mod csv;
mod neo4j;
mod parquet;

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use kg_queries::across::KeyTable;
use kg_queries::questions::cypher::schema::{TABLES, Table, Type};
use kg_queries::{Context, ExportPart, Tables};
use kg_reply::{Error, ErrorKind};
use serde_json::Value;

use crate::Written;
use crate::written::Failure;

/// Write the graph as Parquet (the default), CSV or a Neo4j import, chosen with --format
///
/// One file per table. Every id starts with the repository's name, so that many exports load into
/// one database.
#[derive(Debug, clap::Args)]
pub struct ExportRequest {
    /// The folder to write to
    #[arg(long, short, value_name = "DIR", default_value = "kg-export")]
    out: PathBuf,
    /// The name that qualifies the ids [default: after the `origin` remote, else the folder with a unique suffix]
    #[arg(long, value_name = "NAME")]
    repository: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ExportFormat {
    Parquet,
    Csv,
    Neo4j,
}

type Column = (&'static str, Type);
type Slice = Vec<Vec<Value>>;
type Slices<'a> = &'a mut dyn Iterator<Item = Result<Slice, Error>>;

/// What one file holds.
struct Sheet<'a> {
    tables: &'a Tables,
    repository: &'a str,
    parts: Vec<ExportPart>,
}

impl ExportRequest {
    pub fn run(&self, context: &Context, format: ExportFormat) -> Result<Written, Error> {
        let repository =
            self.repository.clone().map_or_else(|| context.unique_repository_name(), Ok)?;
        let is_plain = |it: char| it.is_alphanumeric() || "._-/".contains(it);
        if !repository.starts_with(|it: char| it.is_alphanumeric() || it == '_')
            || !repository.chars().all(is_plain)
        {
            return Err(Error::new(
                ErrorKind::BadRequest,
                format!("`{repository}` cannot name a repository"),
            )
            .with_advice("give --repository letters, digits and . _ - /, as in team/app"));
        }
        let (tables, mut written) = (context.tables()?, Written::default());
        for (name, parts) in TABLES.iter().flat_map(|table| files_of(table, format)) {
            let sheet = Sheet { tables: &tables, repository: &repository, parts };
            written.write(&self.out.join(name), |file| sheet.write(file, format).map(Some))?;
        }
        let keys = context.key_tables()?;
        for table in &keys {
            let extension = if format == ExportFormat::Parquet { "parquet" } else { "csv" };
            let path = self.out.join(format!("{}.{extension}", table.name));
            written.write(&path, |file| write_keys(table, &repository, file, format).map(Some))?;
        }
        if format == ExportFormat::Neo4j {
            let script = neo4j::script(&repository) + &neo4j::script_for_keys(&keys);
            written.write(&self.out.join(neo4j::SCRIPT), |mut file| {
                Ok(file.write_all(script.as_bytes()).map(|()| None)?)
            })?;
        }
        written.warnings = tables.warnings;
        Ok(written)
    }
}

/// The files for one table. For Neo4j, which looks nodes up by label, each pair of end labels gets
/// its own file.
fn files_of(table: &'static Table, format: ExportFormat) -> Vec<(String, Vec<ExportPart>)> {
    let parts = ExportPart::all_of(table);
    match format {
        ExportFormat::Parquet => vec![(format!("{}.parquet", table.name), parts)],
        ExportFormat::Csv => vec![(format!("{}.csv", table.name), parts)],
        ExportFormat::Neo4j => {
            parts.into_iter().map(|part| (neo4j::file_name(part), vec![part])).collect()
        }
    }
}

/// Returns the number of rows.
fn write_keys(
    table: &KeyTable,
    repository: &str,
    file: &File,
    format: ExportFormat,
) -> Result<usize, Failure> {
    let ids = ["repository", "source", "key"].map(|name| (name, Type::Text));
    let qualified = |row: &Vec<Value>| {
        let source = format!("{repository}:Symbol:{}", row[0].as_str().unwrap_or_default());
        [repository.into(), source.into()].into_iter().chain(row[1..].iter().cloned()).collect()
    };
    let mut slices = std::iter::once(Ok(table.rows.iter().map(qualified).collect()));
    format.write(file, &[&ids, table.columns].concat(), &mut slices)?;
    Ok(table.rows.len())
}

impl ExportFormat {
    fn write(self, file: &File, columns: &[Column], slices: Slices) -> Result<(), Failure> {
        match self {
            Self::Parquet => parquet::write(file, columns, slices),
            Self::Csv => csv::write(file, columns, slices, csv::cell),
            Self::Neo4j => csv::write(file, columns, slices, neo4j::cell),
        }
    }
}

impl Sheet<'_> {
    /// Returns the number of rows.
    fn write(&self, file: &File, format: ExportFormat) -> Result<usize, Failure> {
        let table = self.parts[0].table;
        let ids: &[_] = if table.is_node() {
            &["repository", "uid"]
        } else {
            &["repository", "source", "target"]
        };
        let columns: Vec<_> = ids
            .iter()
            .map(|&name| (name, Type::Text))
            .chain(ExportPart::properties(table))
            .collect();
        let mut rows = 0;
        let slices = self.parts.iter().flat_map(|&part| {
            self.tables.slices(part).map(move |it| Ok(self.qualified(part, it?)))
        });
        let mut slices = slices.inspect(|slice| rows += slice.as_ref().map_or(0, Vec::len));
        format.write(file, &columns, &mut slices)?;
        drop(slices);
        Ok(rows)
    }

    fn qualified(&self, part: ExportPart, mut slice: Slice) -> Slice {
        let labels = part.labels();
        for row in &mut slice {
            for (identity, label) in row.iter_mut().zip(&labels) {
                *identity = format!(
                    "{}:{label}:{}",
                    self.repository,
                    identity.as_str().unwrap_or_default()
                )
                .into();
            }
            row.insert(0, self.repository.into());
        }
        slice
    }
}
