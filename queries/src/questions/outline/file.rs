//! The declarations of a file as it is now.

use kg_model::{FileFacts, RepoPath, SymbolKind, symbol_ids};
use kg_reply::listing::clipped;
use schemars::JsonSchema;
use serde::Serialize;

use super::Detail;
use crate::target::symbol::Symbol;

const MAX_SIGNATURE_CHARS: usize = 160;
const MAX_SUMMARY_CHARS: usize = 100;

#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct Declaration {
    pub id: String,
    name: String,
    qualified_name: String,
    kind: SymbolKind,
    file: RepoPath,
    line: u32,
    start_line: u32,
    end_line: u32,
    /// How many symbols hold it, the module aside.
    depth: usize,
    signature: String,
    /// The first sentence of its documentation.
    summary: String,
    exported: bool,
}

impl Declaration {
    /// In source order, without the module.
    pub fn all_in(file: &RepoPath, facts: &FileFacts) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for ((symbol, shown), id) in facts.described_symbols().zip(symbol_ids(file, facts)) {
            let parent = symbol.parent.and_then(|parent| all.get(parent.index()));
            all.push(Self {
                id,
                name: symbol.name.to_string(),
                qualified_name: symbol.qualified_name.to_string(),
                kind: symbol.kind,
                file: file.clone(),
                line: symbol.position.line,
                start_line: symbol.start_line,
                end_line: symbol.end_line,
                depth: parent
                    .filter(|it| it.kind != SymbolKind::Module)
                    .map_or(0, |it| it.depth + 1),
                signature: shown.signature.clone(),
                summary: kg_search::symbols::summary(&shown.doc),
                exported: symbol.is_exported(),
            });
        }
        all.retain(|it| it.kind != SymbolKind::Module);
        all.sort_by_key(|it| (it.start_line, it.depth, it.line));
        all
    }

    /// Whether this is `owner`, or one that it holds or owns. Both are in one file.
    pub fn is_within(&self, owner: &Symbol) -> bool {
        let rest = self.qualified_name.strip_prefix(&owner.qualified_name);
        self.id == owner.id
            || owner.kind == SymbolKind::Module
            || rest.is_some_and(|rest| rest.starts_with('.'))
    }

    /// Its name and line, unless it says too little for `detail`.
    pub fn brief(&self, detail: Detail) -> Option<String> {
        let is_member = self.qualified_name != self.name;
        let is_shown = match detail {
            Detail::TopLevel => !is_member && !self.kind.is_data(),
            _ => !(is_member && (self.kind.is_data() || self.kind == SymbolKind::Variant)),
        };
        let name =
            if self.depth > 0 { format!(".{}", self.name) } else { self.qualified_name.clone() };
        is_shown.then(|| format!("{name}:{}", self.line))
    }

    pub fn cells(&self, detail: Detail) -> Vec<String> {
        let lines = match self.start_line == self.end_line {
            true => self.start_line.to_string(),
            false => format!("{}-{}", self.start_line, self.end_line),
        };
        let mut text = match self.signature.as_str() {
            "" => format!("{} {}", self.kind, self.name),
            signature => clipped(signature, MAX_SIGNATURE_CHARS),
        };
        // An item of a Rust `impl` lies outside its type, and its signature does not name the type.
        let owner = self.qualified_name.rsplit_once('.').map(|(owner, _)| owner);
        if let Some(owner) = owner.filter(|it| self.depth == 0 && !self.names_before_itself(it)) {
            text = format!("{owner}: {text}");
        }
        if detail == Detail::Docs && !self.summary.is_empty() {
            text += &format!(" - {}", clipped(&self.summary, MAX_SUMMARY_CHARS));
        }
        vec![lines, format!("{}{text}", "  ".repeat(self.depth))]
    }

    fn names_before_itself(&self, owner: &str) -> bool {
        let mut words = self.signature.split(|it: char| !it.is_alphanumeric() && it != '_');
        let owner = owner.rsplit('.').next().unwrap_or(owner);
        words.find(|word| *word == owner || *word == self.name) == Some(owner)
    }
}
