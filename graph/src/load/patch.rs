//! Turns a copy of the last database into the new one, by changing only the rows that differ.
//!
//! Most of the engine's cost is per table that it rewrites, and shifting lines is far cheaper. The
//! engine can lose edges after deleting others, so the rewritten tables are counted afterwards.

use std::path::Path;

use kuzu::{Connection, Database, Value};
use rayon::prelude::*;

use super::difference::Difference;
use super::digest::PartDigest;
use super::part::TablePart;
use super::rows::Graph;
use super::staging::{Selection, Staged};
use super::statements::{self, failed, run};
use crate::Error;
use crate::schema::{Property, Type};

/// An edge table up to this size is quicker to load again than to delete from.
const MAX_ROWS_TO_RELOAD: u64 = 2048;
/// The engine compares each listed key with every node, so with more keys than this a full load is
/// quicker.
const MAX_LISTED_KEYS: usize = 6000;

/// Statements with the syntax that a patch uses, for warming up the parser. They fail before
/// changing anything.
pub(super) const SAMPLE: &str = "\
    MATCH (n:`None`)-[e:`NONE`]->(m:`None`) WHERE n.key IN [-1, 2] SET e.line = e.line + (1);
    MATCH (n:`None`)<-[e:`NONE`]-(m:`None`) WHERE n.key = -1 DELETE e;
    LOAD FROM '' MATCH (n:`None`) WHERE n.key = `key` SET n.`a` = `a`, n.`b` = `b`;
    COPY `NONE` FROM '' (from='None', to='None');
    MATCH (n:`None`)-[e:`NONE`]->(m:`None`) HINT (n JOIN e) JOIN m RETURN count(*)";

/// What to do to one part.
pub(super) struct PatchStep {
    part: TablePart,
    rows: u64,
    difference: Difference,
    /// Its whole table is dropped and loaded again.
    is_reloaded: bool,
}

struct StagedStep<'a> {
    step: &'a PatchStep,
    insertions: Option<Staged>,
    /// The nodes whose texts changed, and those whose numbers alone did.
    updates: [Option<Staged>; 2],
}

/// Chooses among the `steps` of all parts. `None` when too much has changed.
pub(super) fn plan(mut steps: Vec<PatchStep>) -> Option<Vec<PatchStep>> {
    (steps.len() == TablePart::all().len()).then_some(())?;
    let is_alike = |a: &PatchStep, b: &PatchStep| a.part.table.name == b.part.table.name;
    for table in steps.chunk_by_mut(is_alike).filter(|table| table[0].part.ends.is_some()) {
        let is_reloaded = table.iter().map(|step| step.rows).sum::<u64>() <= MAX_ROWS_TO_RELOAD
            && table.iter().any(|step| step.difference.rewritten() > 0);
        table.iter_mut().for_each(|step| step.is_reloaded = is_reloaded);
    }
    steps.retain(|step| step.is_reloaded || step.difference != Difference::default());
    let listed = steps.iter().filter(|step| !step.is_reloaded).map(|step| &step.difference);
    let listed: usize = listed.map(|it| it.rewritten() + it.moved()).sum();
    (listed <= MAX_LISTED_KEYS).then_some(steps)
}

/// After an error, the caller must discard the database.
pub(super) fn apply(
    (database, path): (&Database, &Path),
    steps: &[PatchStep],
    graph: &Graph,
    folder: &Path,
) -> Result<(), Error> {
    let staged = steps.par_iter().map(|step| step.stage(graph, folder));
    let staged = staged.collect::<Result<Vec<_>, _>>()?;
    let connection = &Connection::new(database).map_err(failed)?;
    let (nodes, edges): (Vec<_>, Vec<_>) =
        staged.iter().partition(|it| it.step.part.ends.is_none());

    statements::begin(connection)?;
    edges.iter().try_for_each(|it| it.step.clear_edges(connection))?;
    nodes.iter().try_for_each(|it| it.change_nodes(connection))?;
    let mut insertions = staged.iter().filter_map(|it| it.insertions.as_ref());
    insertions.try_for_each(|rows| statements::copy(connection, rows))?;
    statements::commit(connection, path)?;
    steps.par_iter().try_for_each(|step| step.check(database))
}

impl PatchStep {
    pub fn between(part: TablePart, before: &PartDigest, now: &PartDigest) -> Self {
        let difference = Difference::between(before, now, part.table.is_node());
        Self { part, rows: now.rows, difference, is_reloaded: false }
    }

    fn stage(&self, graph: &Graph, folder: &Path) -> Result<StagedStep<'_>, Error> {
        let Difference { added, reshaped, renumbered, .. } = &self.difference;
        let some = |purpose: &str, keys: &[&Vec<i64>]| {
            let keys = Selection::from_iter(keys.iter().copied().flatten().copied());
            (!keys.is_empty())
                .then(|| graph.stage(folder, purpose, self.part, Some(&keys)))
                .transpose()
        };
        let (insertions, updates) = match self.part.ends {
            None => {
                (some("", &[added])?, [some("text", &[reshaped])?, some("number", &[renumbered])?])
            }
            Some(_) if self.is_reloaded => {
                (Some(graph.stage(folder, "", self.part, None)?), [None, None])
            }
            Some(_) => (some("", &[added, reshaped])?, [None, None]),
        };
        Ok(StagedStep { step: self, insertions, updates })
    }

    /// Shifts the edges that only moved, and deletes those that the new graph does not have.
    fn clear_edges(&self, connection: &Connection) -> Result<(), Error> {
        let (TablePart { table, ends }, difference) = (self.part, &self.difference);
        if self.is_reloaded {
            if ends.as_ref() == table.ends.first() {
                run(connection, &format!("DROP TABLE `{}`", table.name))?;
                run(connection, &table.ddl())?;
            }
            return Ok(());
        }
        for (distance, keys) in &difference.shifted {
            self.for_keys(connection, keys, &format!("SET e.line = e.line + ({distance})"))?;
        }
        let outdated = [&difference.removed[..], &difference.reshaped].concat();
        self.for_keys(connection, &outdated, "DELETE e")
    }

    fn for_keys(&self, connection: &Connection, keys: &[i64], action: &str) -> Result<(), Error> {
        let condition = match keys {
            [] => return Ok(()),
            [key] => format!("= {key}"),
            _ => format!("IN {keys:?}"),
        };
        run(connection, &format!("MATCH {} WHERE n.key {condition} {action}", self.part.pattern()))
    }

    /// Counts the rows after a patch. The engine stores each edge once per direction, so join hints
    /// are used to count both copies.
    fn check(&self, database: &Database) -> Result<(), Error> {
        let Difference { removed, added, reshaped, .. } = &self.difference;
        let orders: &[_] = match self.part.ends {
            None if removed.len() + added.len() > 0 => &[""],
            Some(_) if self.is_reloaded || removed.len() + added.len() + reshaped.len() > 0 => {
                &["HINT (n JOIN e) JOIN m", "HINT (m JOIN e) JOIN n"]
            }
            _ => &[],
        };
        let count = |order| statements::check_count(database, self.part, order, self.rows);
        orders.iter().copied().try_for_each(count)
    }
}

impl StagedStep<'_> {
    fn change_nodes(&self, connection: &Connection) -> Result<(), Error> {
        let (step, [reshaped, renumbered]) = (self.step, &self.updates);
        step.for_keys(connection, &step.difference.removed, "DELETE n")?;
        let properties = || step.part.table.properties().skip(1);
        if let Some(rows) = reshaped {
            update(connection, rows, differing(connection, rows, properties().collect())?)?;
        }
        if let Some(rows) = renumbered {
            let is_number = |it: &&Property| !matches!(it.ty, Type::Text | Type::TextList);
            update(connection, rows, properties().filter(is_number).collect())?;
        }
        Ok(())
    }
}

/// Finds the properties that really changed. That is worth a query, because setting a text property
/// rewrites its whole column.
fn differing<'a>(
    connection: &Connection,
    rows: &Staged,
    properties: Vec<&'a Property>,
) -> Result<Vec<&'a Property>, Error> {
    let tests = properties.iter().map(|it| format!("n.`{0}` = `{0}`", it.name));
    let statement = format!("{} RETURN {}", joined(rows), Vec::from_iter(tests).join(", "));
    let answers: Vec<_> = connection.query(&statement).map_err(failed)?.collect();
    let differs = |column: usize| answers.iter().any(|row| row[column] != Value::Bool(true));
    Ok(properties.into_iter().enumerate().filter(|it| differs(it.0)).map(|it| it.1).collect())
}

fn update(connection: &Connection, rows: &Staged, properties: Vec<&Property>) -> Result<(), Error> {
    let settings = properties.iter().map(|it| format!("n.`{0}` = `{0}`", it.name));
    run(connection, &format!("{} SET {}", joined(rows), Vec::from_iter(settings).join(", ")))
}

/// Pairs each staged row with its node.
fn joined(rows: &Staged) -> String {
    let (source, pattern) = (statements::path_literal(&rows.path), rows.part.pattern());
    format!("LOAD FROM {source} MATCH {pattern} WHERE n.key = `key`")
}
