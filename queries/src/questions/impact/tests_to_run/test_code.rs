//! The test code of whole files, for the rules that need more than the symbols that a walk has reached.

use kg_model::{Flags, Name, RepoPath, SymbolKind};
use kg_reply::Error;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::json;

use crate::questions::impact::subgraph::flags_by_name;
use crate::{Context, shipped};

/// By file, for those that have been read.
#[derive(Default)]
pub(super) struct TestCode(FxHashMap<RepoPath, Vec<Declared>>);

#[derive(Deserialize)]
pub(super) struct Declared {
    pub key: i64,
    file: RepoPath,
    pub name: Name,
    pub kind: SymbolKind,
    pub start_line: u32,
    pub end_line: u32,
    pub decorators: Vec<Name>,
    #[serde(deserialize_with = "flags_by_name")]
    pub flags: Flags,
    pub fixtures: Vec<Name>,
}

impl TestCode {
    /// File by file, each file's symbols in the order of their first lines.
    pub fn of<'p>(
        &mut self,
        context: &Context,
        files: impl Iterator<Item = &'p RepoPath> + Clone,
    ) -> Result<impl Iterator<Item = &Declared>, Error> {
        let unread = Vec::from_iter(files.clone().filter(|file| !self.0.contains_key(*file)));
        let mut rows: Vec<Declared> =
            context.tuples(shipped::TEST_SYMBOLS, json!({"paths": unread}))?;
        rows.sort_by_key(|it| (it.kind != SymbolKind::Module, it.start_line, it.key));
        self.0.extend(unread.into_iter().map(|file| (file.clone(), Vec::new())));
        rows.into_iter().for_each(|row| self.0.entry(row.file.clone()).or_default().push(row));
        Ok(Vec::from_iter(files.flat_map(|file| self.read_in(file))).into_iter())
    }

    /// Empty for a file that [`TestCode::of`] has not been given.
    pub fn read_in(&self, file: &RepoPath) -> &[Declared] {
        self.0.get(file).map_or(&[], Vec::as_slice)
    }
}
