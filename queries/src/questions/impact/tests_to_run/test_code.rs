//! The test code of whole files, for the rules that need more than the symbols that a walk has reached.

use kg_model::{Flag, Flags, Name, RepoPath, SymbolKind};
use kg_reply::Error;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::json;

use crate::questions::impact::subgraph::{Node, flags_by_name};
use crate::{Context, shipped};

#[derive(Default)]
pub(super) struct TestCode {
    /// Those that have been read.
    files: FxHashMap<RepoPath, Vec<Declared>>,
    /// Whether a class inherits tests, by its key, for those that have been asked about.
    heirs: FxHashMap<i64, bool>,
}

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
        let unread = Vec::from_iter(files.filter(|file| !self.files.contains_key(*file)));
        let mut rows: Vec<Declared> =
            context.tuples(shipped::TEST_SYMBOLS, json!({"paths": unread}))?;
        rows.sort_by_key(|it| (it.kind != SymbolKind::Module, it.start_line, it.key));
        self.files.extend(unread.into_iter().map(|file| (file.clone(), Vec::new())));
        rows.into_iter().for_each(|row| self.files.entry(row.file.clone()).or_default().push(row));
        Ok(())
    }

    /// Finds out which of the classes with these keys inherit tests.
    pub fn read_heirs(&mut self, context: &Context, mut keys: Vec<i64>) -> Result<(), Error> {
        keys.retain(|key| !self.heirs.contains_key(key));
        let heirs = context.tuples::<[i64; 1]>(shipped::HEIRS_OF_TESTS, json!({"keys": keys}))?;
        self.heirs.extend(keys.into_iter().map(|key| (key, false)));
        self.heirs.extend(heirs.into_iter().map(|[key]| (key, true)));
        Ok(())
    }

    /// False for a class that [`TestCode::read_heirs`] has not been given.
    pub fn inherits_tests(&self, class: &Node) -> bool {
        self.heirs.get(&class.key) == Some(&true)
    }

    /// Its module, and then the rest in the order of their first lines. Empty for a file that
    /// [`TestCode::read`] has not been given.
    pub fn of(&self, file: &RepoPath) -> &[Declared] {
        self.files.get(file).map_or(&[], Vec::as_slice)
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
