//! What git's history says about the files and symbols of a checkout as it is now.

/// Files and symbols are named by their [`node_key`](crate::node_key).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct History {
    /// The commits, each before its parents.
    pub commits: Vec<Commit>,
    pub file_touches: Vec<Touch>,
    pub symbol_touches: Vec<Touch>,
    /// Each pair of files is here twice, once from either side.
    pub co_changes: Vec<CoChange>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Commit {
    pub sha: String,
    /// When it was committed, in seconds since 1970.
    pub time: i64,
    pub author: String,
    pub email: String,
    pub subject: String,
}

/// The lines that one commit changed in one file or symbol. A bare rename changes none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Touch {
    /// A position in [`History::commits`].
    pub commit: usize,
    pub key: i64,
    pub added: u32,
    pub deleted: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CoChange {
    pub from: i64,
    pub to: i64,
    pub commits: u32,
    /// The share of the commits to `from` that changed `to` as well.
    pub share: f64,
}
