//! Each list is what `Root` does not reach under one set of terms, less what it misses under another.

use std::collections::HashSet;

use kg_model::liveness::{EntryReason, KeepReason};
use kg_model::{RepoPath, SymbolKind, node_key};
use kg_project::config::SymbolPatterns;
use kg_reply::Error;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Context, shipped};

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub(crate) struct DeadSymbol {
    pub id: String,
    /// Qualified.
    pub name: String,
    pub kind: SymbolKind,
    pub file: RepoPath,
    pub line: u32,
    pub start_line: u32,
    pub end_line: u32,
    pub exported: bool,
    pub is_test: bool,
    #[serde(skip_serializing)]
    decorators: Vec<String>,
}

pub(super) struct DeadCodeSearch<'a> {
    context: &'a Context,
    pub allowed: SymbolPatterns,
    /// The keys of what other checkouts reach.
    spared: HashSet<i64>,
}

impl<'a> DeadCodeSearch<'a> {
    /// Fails over a bad `kg.toml`, without which live code would be reported.
    pub fn new(context: &'a Context) -> Result<Self, Error> {
        Ok(Self {
            context,
            allowed: context.project().config()?.dead_code.allow,
            spared: HashSet::new(),
        })
    }

    /// Leaves out the symbols with these keys, and all that they reach.
    pub fn sparing(mut self, mut keys: Vec<i64>) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Reached {
            key: i64,
        }
        loop {
            keys.retain(|&it| self.spared.insert(it));
            if keys.is_empty() {
                return Ok(self);
            }
            let reached =
                self.context.rows::<Reached>(shipped::KEPT_ALIVE, json!({"keys": keys}))?;
            keys = reached.into_iter().map(|it| it.key).collect();
        }
    }

    pub fn dead(&self) -> Result<Vec<DeadSymbol>, Error> {
        Ok(self.listed(self.context.rows(shipped::DEAD_CODE, json!({}))?, &[]))
    }

    /// With all that only they reach.
    pub fn unused_exports(&self, dead: &[DeadSymbol]) -> Result<Vec<DeadSymbol>, Error> {
        let offers = [EntryReason::Export, EntryReason::PublicApi].map(EntryReason::as_str);
        let without = [&offers[..], &[KeepReason::PublicMember.as_str()]].concat();
        Ok(self.listed(self.unreached(&without, 0.0)?, dead))
    }

    /// An export does not count here: a symbol may be exported just for its tests.
    pub fn test_only(&self) -> Result<Vec<DeadSymbol>, Error> {
        let without = [EntryReason::Export, EntryReason::Test].map(EntryReason::as_str);
        let mut symbols = self.unreached(&without, 0.0)?;
        symbols.retain(|symbol| !symbol.is_test);
        Ok(self.listed(symbols, &self.unreached(&without[..1], 0.0)?))
    }

    pub fn possible(&self, dead: &[DeadSymbol], floor: f64) -> Result<Vec<DeadSymbol>, Error> {
        Ok(self.listed(self.unreached(&[], floor)?, dead))
    }

    fn unreached(&self, without: &[&str], floor: f64) -> Result<Vec<DeadSymbol>, Error> {
        self.context.rows(shipped::UNREACHED, json!({"without": without, "min_confidence": floor}))
    }

    /// Sorted, and without what is `elsewhere`, allowed, or only a part of something that is listed.
    fn listed(&self, mut symbols: Vec<DeadSymbol>, elsewhere: &[DeadSymbol]) -> Vec<DeadSymbol> {
        self.context.note_work(
            "left out what kg.toml allows, and the locals and constructors of what is listed",
        );
        let mut seen: HashSet<_> = elsewhere.iter().map(|it| it.id.clone()).collect();
        symbols.retain(|it| seen.insert(it.id.clone()) && !self.spared.contains(&node_key(&it.id)));
        symbols.sort_by(|a, b| a.order().cmp(&b.order()));
        let mut around = Vec::<(DeadSymbol, bool)>::new();
        symbols.retain(|symbol| {
            while around.pop_if(|(outer, _)| !outer.holds(symbol)).is_some() {}
            let is_hidden = self.allowed.select_file(&symbol.file)
                || self.allowed.select_symbol(&symbol.name, &symbol.decorators)
                || around.last().is_some_and(|(outer, is_hidden)| {
                    *is_hidden
                        || !outer.kind.is_type()
                        || symbol.kind.is_data()
                        || symbol.kind == SymbolKind::Constructor
                });
            around.push((symbol.clone(), is_hidden));
            !is_hidden
        });
        symbols
    }
}

impl DeadSymbol {
    fn order(&self) -> impl Ord {
        (&self.file, self.start_line, std::cmp::Reverse(self.end_line), self.name.len(), &self.id)
    }

    fn holds(&self, other: &Self) -> bool {
        self.file == other.file
            && other.end_line <= self.end_line
            && other.name.strip_prefix(&self.name).is_some_and(|rest| rest.starts_with('.'))
    }
}
