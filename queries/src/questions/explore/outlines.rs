//! Opens files without parsing them, which would take longer than all the rest of an exploration.

use kg_model::{Description, FileFacts, Position, RepoPath, Symbol, SymbolIx, node_key};
use kg_reply::Error;
use kg_search::symbols::{Entry, SymbolIndex};
use rustc_hash::FxHashMap;
use serde_json::json;

use crate::excerpt::{OpenFile, lines_of};
use crate::{Context, shipped};

pub(super) struct Outlines<'a> {
    context: &'a Context,
    index: &'a SymbolIndex,
    /// The key of the type that holds a symbol, by the symbol's key. The search index lacks that.
    holders: FxHashMap<i64, Vec<i64>>,
}

#[derive(serde::Deserialize)]
struct Held {
    member: i64,
    holder: i64,
}

impl<'a> Outlines<'a> {
    /// Of all symbols, only those at `shown` will have their members.
    pub fn new(
        context: &'a Context,
        index: &'a SymbolIndex,
        shown: impl Iterator<Item = usize>,
    ) -> Result<Self, Error> {
        let types = shown.filter(|&at| !index.kind(at).is_function());
        let keys = Vec::from_iter(types.map(|at| node_key(&index.entry(at).id)));
        let mut holders = FxHashMap::<i64, Vec<i64>>::default();
        for Held { member, holder } in context.step(shipped::HELD_BY, json!({"keys": keys}))? {
            holders.entry(member).or_default().push(holder);
        }
        Ok(Self { context, index, holders })
    }

    /// A file that has changed since it was indexed is parsed. The facts of any other are just its
    /// symbols, with what it takes to quote them.
    pub fn open(&self, path: &RepoPath) -> Option<OpenFile> {
        let text = self.context.source(path).ok()?;
        let Some(positions) = self.index.within(path, Some(&text)) else {
            return OpenFile::of(self.context, path).ok();
        };
        let entries = Vec::from_iter(positions.map(|at| self.index.entry(at)));
        let keys = Vec::from_iter(entries.iter().map(|entry| node_key(&entry.id)));
        let by_key = FxHashMap::from_iter(keys.iter().zip(0_usize..));
        let symbols = entries.iter().zip(&keys).map(|(entry, key)| {
            let holders = self.holders.get(key).into_iter().flatten();
            // The graph also puts `func (c Cart) Total()` under `Cart`, whose text does not hold it.
            let parent = holders.filter_map(|it| by_key.get(it)).find(|&&at| {
                entries[at].start_line <= entry.start_line && entry.end_line <= entries[at].end_line
            });
            Symbol { parent: parent.map(|&at| SymbolIx::new(at)), ..symbol_of(entry) }
        });
        let lines = lines_of(&text);
        let mut facts = FileFacts::new(self.context.language_of(path)?, lines.len() as u32);
        let description =
            |it: &&Entry| Description { signature: it.signature.clone(), doc: it.summary.clone() };
        (facts.symbols, facts.descriptions) =
            (symbols.collect(), entries.iter().map(description).collect());
        Some(OpenFile { lines, facts, ids: entries.iter().map(|it| it.id.clone()).collect() })
    }
}

fn symbol_of(entry: &Entry) -> Symbol {
    Symbol {
        qualified_name: entry.qualified_name.clone(),
        start_line: entry.start_line,
        end_line: entry.end_line,
        ..Symbol::new(&entry.name, entry.kind, Position { line: entry.line, ..Position::START })
    }
}
