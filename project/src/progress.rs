/// What a refresh is doing. One that finds the index fresh reports only `Scanning`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Scanning,
    /// Another process or thread is indexing this checkout.
    Waiting,
    /// Reported from several threads, so counts may arrive out of order.
    Extracting {
        done: usize,
        total: usize,
    },
    Linking,
    /// Reading SCIP indexes.
    Importing,
    Loading,
    /// Fetching a model.
    Downloading,
    Embedding {
        done: usize,
        total: usize,
    },
    /// Asking commits as tasks.
    Tuning {
        done: usize,
        total: usize,
    },
    Summarising {
        done: usize,
        total: usize,
    },
}
