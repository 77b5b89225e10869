//! Runs the shipped queries, and notes them and the work around them for `--explain`.

mod memory;

use std::sync::{Arc, MutexGuard, PoisonError};
use std::time::Instant;

use kg_graph::{Limits, Params, Rows, Snapshot};
use kg_reply::{Answer, Bounds, Error, ErrorKind};
use serde::de::DeserializeOwned;
use serde_json::{Value, from_value};

use super::{Context, Source};
use crate::explain::Trace;
use crate::overlay::Row;
use crate::shipped::ShippedQuery;

/// The parameters that say what a query starts from. With an empty one it has no rows, and need not run.
const STARTS: [&str; 4] = ["keys", "names", "others", "paths"];

impl Context {
    /// Runs `work`, and if that is wanted also tells what it did, for a reply within `bounds`.
    pub(crate) fn traced<A: Answer>(
        &self,
        is_wanted: bool,
        bounds: Bounds,
        work: impl FnOnce() -> Result<A, Error>,
    ) -> (Result<A, Error>, Option<Trace>) {
        *self.trace() = is_wanted.then(|| Trace::new(self.budget(bounds, false)));
        (self.within_memory(bounds, work), self.trace().take())
    }

    /// Has `--explain` name a step that is done outside the database.
    pub(crate) fn note_work(&self, work: impl ToString) {
        self.trace().iter_mut().for_each(|trace| trace.note_work(work.to_string()));
    }

    /// Has `--explain` say that rows of `query` were kept from an earlier question.
    pub(crate) fn note_cached(&self, query: ShippedQuery, rows: usize) {
        self.trace().iter_mut().for_each(|trace| trace.note_cached(query, rows));
    }

    /// Runs two independent pieces of work side by side, unless their queries are to be listed in order.
    pub(crate) fn both<A, B: Send>(
        &self,
        first: impl FnOnce() -> A,
        second: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        if self.trace().is_some() {
            return (first(), second());
        }
        std::thread::scope(|scope| {
            let second = scope.spawn(second);
            (first(), second.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }

    /// The rows of a shipped query. `parameters` is an object.
    pub(crate) fn rows<T: DeserializeOwned>(
        &self,
        query: ShippedQuery,
        parameters: Value,
    ) -> Result<Vec<T>, Error> {
        if let (Source::Overlay(linked, _), Value::Object(parameters)) = (&self.source, &parameters)
            && let Some(rows) = crate::overlay::run(&linked.overlay, query, parameters)
        {
            return self.decoded(query, rows.into_iter().map(Row::decode));
        }
        self.rows_in(self.snapshot()?, query, parameters)
    }

    pub(crate) fn rows_in<T: DeserializeOwned>(
        &self,
        snapshot: &Snapshot,
        query: ShippedQuery,
        parameters: Value,
    ) -> Result<Vec<T>, Error> {
        self.decoded(query, self.run(snapshot, query, parameters)?.into_objects().map(from_value))
    }

    /// Like [`Self::rows`], where the columns are the fields of `T` in order. It is much cheaper for a
    /// large result.
    pub(crate) fn tuples<T: DeserializeOwned>(
        &self,
        query: ShippedQuery,
        parameters: Value,
    ) -> Result<Vec<T>, Error> {
        let rows = self.run(self.snapshot()?, query, parameters)?.rows;
        self.decoded(query, rows.into_iter().map(|row| from_value(Value::Array(row))))
    }

    /// Like [`Self::tuples`], for a query that a walk repeats dozens of times. A server spares itself
    /// the engine's cost for each of those where it can. The fields of `T` have the columns' names.
    pub(crate) fn step<T: DeserializeOwned>(
        &self,
        query: ShippedQuery,
        parameters: Value,
    ) -> Result<Vec<T>, Error> {
        self.resident_rows(query, &parameters)?.map_or_else(|| self.tuples(query, parameters), Ok)
    }

    /// Like [`Self::step`], where `T` takes only some of the columns.
    pub(crate) fn step_rows<T: DeserializeOwned>(
        &self,
        query: ShippedQuery,
        parameters: Value,
    ) -> Result<Vec<T>, Error> {
        self.resident_rows(query, &parameters)?.map_or_else(|| self.rows(query, parameters), Ok)
    }

    /// From the overlay that the snapshot was folded from, if this process still has it.
    fn resident_rows<T: DeserializeOwned>(
        &self,
        query: ShippedQuery,
        parameters: &Value,
    ) -> Result<Option<Vec<T>>, Error> {
        let snapshot = self.snapshot()?;
        // Each look-up in an overlay glances at every file, which in a large checkout costs more.
        let resident = self.resident.get_or_init(|| {
            self.project.linked_as(snapshot).filter(|it| !kg_graph::is_large(&it.overlay.files))
        });
        let is_explained = self.trace().is_some();
        if let (Some(linked), Value::Object(parameters), false) =
            (resident, parameters, is_explained)
            && let Some(rows) = crate::overlay::run(&linked.overlay, query, parameters)
        {
            return self.decoded(query, rows.into_iter().map(Row::decode)).map(Some);
        }
        Ok(None)
    }

    /// The sorted tuples of a query without parameters. A server keeps them while the snapshot lasts, so
    /// each such query needs a `T` of its own.
    pub(crate) fn cached_tuples<T: DeserializeOwned + Ord + Send + Sync + 'static>(
        &self,
        query: ShippedQuery,
    ) -> Result<Arc<Vec<T>>, Error> {
        let mut has_run = false;
        let rows = self.snapshot()?.derived(|| {
            has_run = true;
            let mut rows = self.tuples(query, Params::new().into())?;
            rows.sort();
            Ok::<Vec<T>, Error>(rows)
        })?;
        if !has_run {
            self.note_cached(query, rows.len());
        }
        Ok(rows)
    }

    fn run(
        &self,
        snapshot: &Snapshot,
        query: ShippedQuery,
        parameters: Value,
    ) -> Result<Rows, Error> {
        let Value::Object(mut parameters) = parameters else {
            unreachable!("parameters are an object")
        };
        for (name, value) in &mut parameters {
            let Some(list) = value.as_array_mut() else { continue };
            if list.is_empty() && STARTS.contains(&name.as_str()) {
                return Ok(Rows::default());
            }
            // The engine searches a sorted list by halves.
            list.sort_by(|a, b| (a.as_i64(), a.as_str()).cmp(&(b.as_i64(), b.as_str())));
            list.dedup();
        }
        let limits = Limits { cancel: Some(self.cancel.clone()), ..Limits::default() };
        let clock = Instant::now();
        let rows =
            snapshot.query(query.text, &parameters, &limits).map_err(memory::for_shipped_query)?;
        tracing::debug!("{}.cypher gave {} rows in {:?}", query.name, rows.total, clock.elapsed());
        self.trace().iter_mut().for_each(|trace| trace.note_run(query, &parameters, rows.total));
        Ok(rows)
    }

    fn decoded<T>(
        &self,
        query: ShippedQuery,
        rows: impl Iterator<Item = serde_json::Result<T>>,
    ) -> Result<Vec<T>, Error> {
        rows.collect::<Result<_, _>>().map_err(|cause| {
            Error::new(ErrorKind::Failed, format!("{}.cypher gave a bad row: {cause}", query.name))
                .with_advice(format!("delete {} to rebuild it", self.index_folder().display()))
        })
    }

    fn trace(&self) -> MutexGuard<'_, Option<Trace>> {
        self.trace.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
