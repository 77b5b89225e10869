//! Counts the memory that answers take outside the engine, so that a question fails before the
//! process does.

use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::Value;

use crate::QueryError;
use crate::memory::MemoryLimits;

/// One question's part of the memory that all the questions of this process share. Dropping it
/// frees that part.
#[derive(Debug, Default)]
pub struct Allowance(AtomicU64);

/// How much memory some rows take.
#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    values: u64,
    strings: u64,
    text_bytes: u64,
}

/// A question moves a row's text into structs and copies some of it, as ids and names.
const KEPT_BYTES_PER_STRING: u64 = 96;
const KEPT_BYTES_PER_VALUE: u64 = 8;
/// What the allocator rounds a string up by.
const SLACK_BYTES_PER_STRING: u64 = 16;

static TAKEN_BY_ALL: AtomicU64 = AtomicU64::new(0);

impl Allowance {
    /// Counts `bytes` more, or fails if they do not fit beside what all running questions have.
    pub fn take(&self, bytes: u64) -> Result<(), QueryError> {
        let most = MemoryLimits::of_this_process().for_answers();
        let add = |taken: u64| taken.checked_add(bytes).filter(|&sum| sum <= most);
        if TAKEN_BY_ALL.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add).is_ok() {
            self.0.fetch_add(bytes, Ordering::Relaxed);
            return Ok(());
        }
        let fits_alone = add(self.0.load(Ordering::Relaxed)).is_some();
        let others = if fits_alone { ", of which other questions hold a part" } else { "" };
        Err(QueryError::out_of_memory(
            &format!("answers may take {} MiB{others}", most >> 20),
            "the query needs too much memory: return fewer rows or values, as with LIMIT or count()",
        ))
    }

    /// Frees all that was taken.
    pub fn release(&self) {
        TAKEN_BY_ALL.fetch_sub(self.0.swap(0, Ordering::Relaxed), Ordering::Relaxed);
    }
}

impl Drop for Allowance {
    fn drop(&mut self) {
        self.release();
    }
}

impl Size {
    /// Of so many values without their text.
    pub fn of_values(values: usize) -> Self {
        Self { values: values as u64, ..Self::default() }
    }

    /// Of what `values` point to: their text, and the items of lists and objects.
    pub fn within<'a>(values: impl IntoIterator<Item = &'a Value>) -> Self {
        let text = |text: &str| Self { values: 0, strings: 1, text_bytes: text.len() as u64 };
        let mut size = Self::default();
        for value in values {
            match value {
                Value::String(own) => size += text(own),
                Value::Array(items) => {
                    size += Self::of_values(items.len());
                    size += Self::within(items);
                }
                Value::Object(fields) => {
                    size += Self::of_values(2 * fields.len());
                    fields.keys().for_each(|name| size += text(name));
                    size += Self::within(fields.values());
                }
                Value::Null | Value::Bool(_) | Value::Number(_) => {}
            }
        }
        size
    }

    pub fn as_json(self) -> u64 {
        let values = self.values.saturating_mul(size_of::<Value>() as u64);
        values.saturating_add(self.strings * SLACK_BYTES_PER_STRING + self.text_bytes)
    }

    /// An estimate of what stays once a question has read the rows into its own types.
    pub fn as_kept(self) -> u64 {
        self.values * KEPT_BYTES_PER_VALUE + self.strings * KEPT_BYTES_PER_STRING + self.text_bytes
    }
}

impl std::ops::AddAssign for Size {
    fn add_assign(&mut self, other: Self) {
        self.values += other.values;
        self.strings += other.strings;
        self.text_bytes += other.text_bytes;
    }
}
