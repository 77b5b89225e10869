//! Keeps a question within the memory that answers may take.

use kg_graph::QueryError;
use kg_reply::{Answer, Audience, Bounds, Error, ErrorKind};

use crate::Context;

/// An entry as a JSON object, as text, and again inside the message that carries the reply.
const REPLY_BYTES_PER_ENTRY: u64 = 4096;

impl Context {
    /// Counts memory that a question fills other than with the rows of its queries.
    pub(crate) fn reserve(&self, bytes: usize) -> Result<(), Error> {
        self.cancel().allowance().take(bytes as u64).map_err(too_large)
    }

    /// Runs `work` as a new question. A server also makes sure that it has room for the reply.
    pub(super) fn within_memory<A: Answer>(
        &self,
        bounds: Bounds,
        work: impl FnOnce() -> Result<A, Error>,
    ) -> Result<A, Error> {
        let allowance = self.cancel().allowance();
        allowance.release();
        let answer = work()?;
        if self.audience() == Audience::Server && self.budget(bounds, false).is_none() {
            let entries = bounds.window(answer.entries()).len();
            allowance.take(entries as u64 * REPLY_BYTES_PER_ENTRY).map_err(|error| {
                let advice =
                    format!("ask for its {entries} entries in pages, with `limit` and `offset`");
                Error::new(ErrorKind::Failed, error.message).with_advice(advice)
            })?;
        }
        Ok(answer)
    }
}

/// The hint of a query that ran out of memory is for its author, and the user did not write this one.
pub(super) fn for_shipped_query(error: kg_graph::Error) -> Error {
    match error {
        kg_graph::Error::Query(error) if error.is_out_of_memory() => too_large(error),
        other => other.into(),
    }
}

fn too_large(error: QueryError) -> Error {
    Error::new(ErrorKind::Failed, error.message).with_advice(
        "ask about less: a smaller depth, a symbol instead of a folder, or a narrower search; \
         or give kg more memory",
    )
}
