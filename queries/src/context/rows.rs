//! Runs the shipped queries, and notes them for `--explain`.

use std::sync::{Arc, MutexGuard, PoisonError};
use std::time::Instant;

use kg_graph::{Limits, Params, Rows, Snapshot};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Context;
use crate::explain::Trace;
use crate::shipped::ShippedQuery;
use crate::{Error, ErrorKind};

impl Context {
    /// Runs `work`, and if that is wanted also gives the shipped queries that it ran.
    pub(crate) fn traced<T>(
        &self,
        is_wanted: bool,
        work: impl FnOnce() -> T,
    ) -> (T, Option<Trace>) {
        *self.trace() = is_wanted.then(Trace::default);
        (work(), self.trace().take())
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
        self.rows_in(self.snapshot(), query, parameters)
    }

    pub(crate) fn rows_in<T: DeserializeOwned>(
        &self,
        snapshot: &Snapshot,
        query: ShippedQuery,
        parameters: Value,
    ) -> Result<Vec<T>, Error> {
        let Value::Object(parameters) = parameters else {
            unreachable!("parameters are an object")
        };
        // Each list says what to start from, so an empty one has no rows.
        if parameters.values().any(|value| value.as_array().is_some_and(Vec::is_empty)) {
            return Ok(Vec::new());
        }
        self.trace().iter_mut().for_each(|trace| trace.note(query, &parameters));
        self.decode(query, self.run(snapshot, query, &parameters)?.into_objects())
    }

    /// The rows of a query without parameters, whose columns are the fields of `T` in order.
    /// Much cheaper than [`Self::rows`] for a large result.
    pub(crate) fn tuples<T: DeserializeOwned>(&self, query: ShippedQuery) -> Result<Vec<T>, Error> {
        let rows = self.run(self.snapshot(), query, &Params::new())?.rows;
        self.decode(query, rows.into_iter().map(Value::Array))
    }

    /// What `derive` makes of the tuples of `queries`. A server keeps it while the snapshot lasts.
    pub(crate) fn once_per_snapshot<T: Send + Sync + 'static>(
        &self,
        queries: &[ShippedQuery],
        derive: impl FnOnce() -> Result<T, Error>,
    ) -> Result<Arc<T>, Error> {
        if let Some(trace) = self.trace().as_mut() {
            queries.iter().for_each(|&query| trace.note(query, &Params::new()));
        }
        self.snapshot().derived(derive)
    }

    fn run(
        &self,
        snapshot: &Snapshot,
        query: ShippedQuery,
        parameters: &Params,
    ) -> Result<Rows, Error> {
        let limits = Limits { cancel: Some(self.cancel.clone()), ..Limits::default() };
        let clock = Instant::now();
        let rows = snapshot.query(query.text, parameters, &limits)?;
        tracing::debug!("{}.cypher gave {} rows in {:?}", query.name, rows.total, clock.elapsed());
        Ok(rows)
    }

    fn decode<T: DeserializeOwned>(
        &self,
        query: ShippedQuery,
        rows: impl Iterator<Item = Value>,
    ) -> Result<Vec<T>, Error> {
        rows.map(serde_json::from_value).collect::<Result<_, _>>().map_err(|cause| {
            Error::new(ErrorKind::Failed, format!("{}.cypher gave a bad row: {cause}", query.name))
                .with_advice(format!("delete {} to rebuild it", self.index_folder().display()))
        })
    }

    fn trace(&self) -> MutexGuard<'_, Option<Trace>> {
        self.trace.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
