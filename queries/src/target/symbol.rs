use kg_model::{Family, FileFacts, Language, Name, RepoPath, SymbolKind, node_key, symbol_ids};
use kg_reply::Error;
use serde::Deserialize;
use serde_json::json;

use crate::{Context, shipped};

/// As much of a symbol as it takes to name it and to ask about it.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Symbol {
    pub id: String,
    pub name: String,
    pub qualified_name: String,
    pub kind: SymbolKind,
    pub language: Language,
    pub file: RepoPath,
    pub line: u32,
}

impl Symbol {
    /// One for each of `facts.symbols`, in that order.
    pub fn all_in(file: &RepoPath, facts: &FileFacts) -> Vec<Self> {
        let symbols = facts.symbols.iter().zip(symbol_ids(file, facts));
        symbols
            .map(|(symbol, id)| Self {
                id,
                name: symbol.name.to_string(),
                qualified_name: symbol.qualified_name.to_string(),
                kind: symbol.kind,
                language: Language::parse(facts.language.name()).unwrap_or(facts.language),
                file: file.clone(),
                line: symbol.position.line,
            })
            .collect()
    }

    pub fn key(&self) -> i64 {
        node_key(&self.id)
    }

    /// What it holds or owns, at any depth and in any file.
    pub fn members(&self, context: &Context) -> Result<Vec<Self>, Error> {
        context.rows(shipped::MEMBERS, json!({"key": self.key()}))
    }

    /// The qualified name with what tells it from its overloads: the id without file and kind.
    pub fn distinct_name(&self) -> &str {
        let local = self.id.get(self.file.as_str().len() + "::".len()..).unwrap_or(&self.id);
        local.rsplit_once('#').map_or(local, |(name, _)| name)
    }

    /// The name that a call of it is written with, and the languages that could write one.
    pub fn called_as(&self) -> Option<(Family, &str)> {
        Some((self.language.family(), called_as(self.kind, &self.name, &self.qualified_name)?))
    }
}

/// The name that a call of such a symbol is written with. For a constructor it is that of its type.
pub(crate) fn called_as<'a>(
    kind: SymbolKind,
    name: &'a str,
    qualified: &'a str,
) -> Option<&'a str> {
    match kind {
        SymbolKind::Module | SymbolKind::Namespace => None,
        SymbolKind::Constructor => qualified.rsplit('.').nth(1).or(Some(name)),
        _ => Some(name),
    }
}

pub(crate) fn keys<'a>(symbols: impl IntoIterator<Item = &'a Symbol>) -> Vec<i64> {
    symbols.into_iter().map(Symbol::key).collect()
}

/// `name` is a whole decorator, as in `app.get`, or its first or last part.
pub(crate) fn has_decorator(decorators: &[Name], name: &str) -> bool {
    decorators.iter().any(|decorator| {
        let mut parts = decorator.split(['.', ':']);
        decorator == name || parts.next() == Some(name) || parts.next_back() == Some(name)
    })
}
