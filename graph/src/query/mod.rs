//! Runs one translated statement within its limits.

mod json;
mod names;
mod params;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use kuzu::{Connection, Database, QueryResult};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::names::NodeNames;
use crate::{QueryError, cypher, engine};

/// The values of a statement's `$name` parameters.
pub type Params = serde_json::Map<String, Value>;

/// The default is no limit at all.
#[derive(Clone, Debug, Default)]
pub struct Limits {
    pub timeout: Option<Duration>,
    /// Rows to pass over before the first that is kept.
    pub offset: usize,
    pub max_rows: Option<usize>,
    pub cancel: Option<Cancel>,
}

/// Stops a query from another thread. Clones share one switch.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rows {
    /// No two are the same.
    pub columns: Vec<String>,
    /// Each has one value per column.
    pub rows: Vec<Vec<Value>>,
    /// How many rows the statement gave, whatever the limits kept.
    pub total: usize,
}

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Makes the switch usable for another query.
    pub fn reset(&self) {
        self.0.store(false, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl Rows {
    /// Each row as an object keyed by column, ready for `serde_json::from_value`.
    pub fn into_objects(self) -> impl Iterator<Item = Value> {
        let Self { columns, rows, .. } = self;
        rows.into_iter().map(move |row| Value::Object(columns.iter().cloned().zip(row).collect()))
    }
}

const CANCEL_POLL: Duration = Duration::from_millis(10);
/// What the engine says of a query that was cancelled or ran out of time.
const INTERRUPTED: &str = "Interrupted.";

pub(crate) fn run(
    database: &Database,
    statement: &cypher::Translation,
    params: &Params,
    limits: &Limits,
) -> Result<Rows, QueryError> {
    let params = params::bind(statement, params)?;
    let failed = |error: kuzu::Error| {
        let message = engine::message(error);
        match (message.as_str(), limits.timeout) {
            _ if limits.cancel.as_ref().is_some_and(Cancel::is_cancelled) => {
                QueryError::cancelled()
            }
            (INTERRUPTED, Some(limit)) => QueryError::timed_out(limit),
            _ => cypher::explain(&message),
        }
    };
    let connection = Connection::new(database).map_err(failed)?;
    // Zone maps read an integer column's bounds as floats, so `f.lines > 1.5` would find nothing.
    connection.query("CALL enable_zone_map=false").map_err(failed)?;
    if let Some(timeout) = limits.timeout {
        // To the engine, 0 means no time-out.
        connection.set_query_timeout(u64::try_from(timeout.as_millis()).unwrap_or(0).max(1));
    }
    let result = interruptible(&connection, limits.cancel.as_ref(), || {
        if params.is_empty() {
            return connection.query(&statement.text);
        }
        connection.execute(&mut connection.prepare(&statement.text)?, params)
    });
    let result = result.map_err(failed)?;

    let mut columns = result.get_column_names();
    columns.truncate(columns.len().saturating_sub(statement.columns.len()));
    columns.extend_from_slice(&statement.columns);
    let total = usize::try_from(result.get_num_tuples()).unwrap_or(usize::MAX);
    let values = fetch(result, limits)?;
    let names = NodeNames::of(&connection, &values).map_err(failed)?;
    let to_json = |row: Vec<_>| row.into_iter().map(|value| json::convert(value, &names)).collect();
    Ok(Rows { columns, rows: values.into_iter().map(to_json).collect(), total })
}

fn interruptible<T>(
    connection: &Connection,
    cancel: Option<&Cancel>,
    work: impl FnOnce() -> T,
) -> T {
    let Some(cancel) = cancel else { return work() };
    std::thread::scope(|scope| {
        let (_running, finished) = mpsc::channel::<()>();
        scope.spawn(move || {
            // The engine forgets an interrupt that arrives before execution starts, so repeat it.
            while finished.recv_timeout(CANCEL_POLL) == Err(mpsc::RecvTimeoutError::Timeout) {
                if cancel.is_cancelled() {
                    let _ = connection.interrupt();
                }
            }
        });
        work()
    })
}

/// The engine's binding panics on a value that Rust's types cannot hold, such as the year 10000.
fn fetch(result: QueryResult, limits: &Limits) -> Result<Vec<Vec<kuzu::Value>>, QueryError> {
    let rows = result.skip(limits.offset).take(limits.max_rows.unwrap_or(usize::MAX));
    catch_unwind(AssertUnwindSafe(|| rows.collect())).map_err(|_| {
        QueryError::failed(
            "the result holds a value that is out of range",
            "return it as text, with `CAST(value AS STRING)`",
        )
    })
}
