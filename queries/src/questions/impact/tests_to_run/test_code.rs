//! The test code of whole files, for the rules that need more than the symbols that a walk has reached.

use kg_model::{Flag, Flags, Name, RepoPath, SymbolKind};
use kg_reply::Error;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::json;

use crate::questions::impact::subgraph::{Node, flags_by_name};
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
    #[serde(deserialize_with = "flags_by_name")]
    pub flags: Flags,
}

impl TestCode {
    pub fn read<'p>(
        &mut self,
        context: &Context,
        files: impl Iterator<Item = &'p RepoPath>,
    ) -> Result<(), Error> {
        let unread = Vec::from_iter(files.filter(|file| !self.0.contains_key(*file)));
        let mut rows: Vec<Declared> =
            context.tuples(shipped::TEST_SYMBOLS, json!({"paths": unread}))?;
        rows.sort_by_key(|it| (it.kind != SymbolKind::Module, it.start_line, it.key));
        self.0.extend(unread.into_iter().map(|file| (file.clone(), Vec::new())));
        rows.into_iter().for_each(|row| self.0.entry(row.file.clone()).or_default().push(row));
        Ok(())
    }

    /// Its module, and then the rest in the order of their first lines. Empty for a file that
    /// [`TestCode::read`] has not been given.
    pub fn of(&self, file: &RepoPath) -> &[Declared] {
        self.0.get(file).map_or(&[], Vec::as_slice)
    }

    /// The single tests among the lines of `node`, which may be one itself.
    pub fn cases_in<'s>(&'s self, node: &Node) -> impl Iterator<Item = &'s Declared> + use<'s> {
        let all = self.of(&node.path).get(1..).unwrap_or_default();
        let later = &all[all.partition_point(|it| it.start_line < node.start_line)..];
        let last = if node.kind == SymbolKind::Module { u32::MAX } else { node.end_line };
        let within = later.iter().take_while(move |it| it.start_line <= last);
        within.filter(move |it| it.flags.has(Flag::TestCase) && it.end_line <= last)
    }
}
