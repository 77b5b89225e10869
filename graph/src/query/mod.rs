//! Runs one translated statement within its limits.

mod allowance;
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

use self::allowance::{Allowance, Size};
use self::names::NodeNames;
use crate::{QueryError, cypher, engine};

/// The values of a statement's `$name` parameters.
pub type Params = serde_json::Map<String, Value>;

/// The default is no limit but that of memory.
#[derive(Clone, Debug, Default)]
pub struct Limits {
    pub timeout: Option<Duration>,
    /// Rows to pass over before the first that is kept.
    pub offset: usize,
    pub max_rows: Option<usize>,
    pub cancel: Option<Cancel>,
}

/// Stops the queries of one question: from another thread, or when their rows together take too much
/// memory. Clones share one switch and one allowance.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<(AtomicBool, Allowance)>);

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
        self.0.0.store(true, Ordering::Relaxed);
    }

    /// Makes the switch usable for another query.
    pub fn reset(&self) {
        self.0.0.store(false, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.0.load(Ordering::Relaxed)
    }

    pub fn allowance(&self) -> &Allowance {
        &self.0.1
    }
}

impl Rows {
    /// How much memory they take.
    pub fn bytes(&self) -> u64 {
        let mut size = Size::within(self.rows.iter().flatten());
        size += Size::of_values(self.rows.len() * self.columns.len());
        size.as_json()
    }

    /// Each row as an object keyed by column, ready for `serde_json::from_value`.
    pub fn into_objects(self) -> impl Iterator<Item = Value> {
        let Self { columns, rows, .. } = self;
        rows.into_iter().map(move |row| Value::Object(columns.iter().cloned().zip(row).collect()))
    }
}

const CANCEL_POLL: Duration = Duration::from_millis(10);
/// What the engine says of a query that was cancelled or ran out of time.
const INTERRUPTED: &str = "Interrupted.";
/// How the engine's message starts when its buffer pool is full.
const POOL_IS_FULL: &str = "Buffer manager exception";
const ALLOCATION_FAILED: &str = "std::bad_alloc";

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
            _ if message.starts_with(POOL_IS_FULL) || message.contains(ALLOCATION_FAILED) => {
                let hint = cypher::explain(POOL_IS_FULL).hint.unwrap_or_default();
                QueryError::out_of_memory("the database has used all that it may", hint)
            }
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
    let wanted = total.saturating_sub(limits.offset).min(limits.max_rows.unwrap_or(usize::MAX));
    let name = |rows: &[_]| NodeNames::of(&connection, rows).map_err(failed);
    let (rows, size) = fetch(result, limits.offset, wanted, name)?;
    if let Some(question) = &limits.cancel {
        question.allowance().take(size.as_kept())?;
    }
    Ok(Rows { columns, rows, total })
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

/// Converts `count` rows to JSON one by one, and stops as soon as they do not fit in memory.
fn fetch(
    result: QueryResult,
    offset: usize,
    count: usize,
    name_nodes: impl FnOnce(&[Vec<kuzu::Value>]) -> Result<NodeNames, QueryError>,
) -> Result<(Vec<Vec<Value>>, Size), QueryError> {
    let mut size = Size::of_values(count.saturating_mul(result.get_num_columns()));
    let allowance = Allowance::default();
    allowance.take(size.as_json())?;
    let mut to_json = |row: Vec<kuzu::Value>, names: &NodeNames| {
        // Collecting in place would keep the row's own buffer, which is larger.
        let mut values = Vec::with_capacity(row.len());
        values.extend(row.into_iter().map(|value| json::convert(value, names)));
        let within = Size::within(&values);
        size += within;
        allowance.take(within.as_json()).map(|()| values)
    };
    let (mut rows, no_names) = (Vec::with_capacity(count), NodeNames::default());
    // The rows that mention nodes by position wait, so that all those are looked up together.
    let (mut places, mut unnamed) = (Vec::new(), Vec::new());
    let mut source = result.skip(offset).take(count);
    while let Some(row) = next_row(&mut source)? {
        if NodeNames::are_needed_by(&row) {
            places.push(rows.len());
            unnamed.push(row);
            rows.push(Vec::new());
        } else {
            rows.push(to_json(row, &no_names)?);
        }
    }
    let names = name_nodes(&unnamed)?;
    for (at, row) in places.into_iter().zip(unnamed) {
        rows[at] = to_json(row, &names)?;
    }
    Ok((rows, size))
}

/// The engine's binding panics on a value that Rust's types cannot hold, such as the year 10000.
fn next_row<T>(rows: &mut impl Iterator<Item = T>) -> Result<Option<T>, QueryError> {
    catch_unwind(AssertUnwindSafe(|| rows.next())).map_err(|_| {
        QueryError::failed(
            "the result holds a value that is out of range",
            "return it as text, with `CAST(value AS STRING)`",
        )
    })
}
