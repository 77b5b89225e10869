//! A target as a set of symbols in the graph.

use std::collections::BTreeSet;

use kg_model::{FileFacts, RepoPath, SymbolKind};
use kg_reply::{Error, Picture};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::{Target, stand_in};
use crate::target::symbol::Symbol;
use crate::{Context, shipped};

/// What a question about edges is about. Its JSON form says what the target was taken to mean.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Subject {
    id: String,
    name: String,
    kind: &'static str,
    file: RepoPath,
    line: u32,
    /// The one symbol that was named; otherwise all of them in the lines, the file or the folder.
    #[serde(skip)]
    symbols: Vec<Symbol>,
    #[serde(skip)]
    is_symbol: bool,
}

impl Subject {
    pub fn of(context: &Context, target: Target) -> Result<Self, Error> {
        let mut subject = Self::as_named(context, target)?;
        let stand_ins = stand_in::of(context, &subject.symbols)?;
        if let ([only], true) = (&stand_ins[..], subject.is_symbol) {
            context.note_reading(format!("the uses of {} lead to {}", only.asked, only.symbol.id));
            return Self::as_named(context, Target::Symbol(only.symbol.clone()));
        }
        let mut known: BTreeSet<_> = subject.symbols.iter().map(|it| it.id.clone()).collect();
        let added =
            stand_ins.into_iter().map(|it| it.symbol).filter(|it| known.insert(it.id.clone()));
        let count = subject.symbols.len();
        subject.symbols.extend(added);
        subject.is_symbol &= subject.symbols.len() == count;
        Ok(subject)
    }

    fn as_named(context: &Context, target: Target) -> Result<Self, Error> {
        let in_files = |paths: Vec<_>| context.rows(shipped::SYMBOLS_IN, json!({"paths": paths}));
        let place = |kind, name: String, file: &RepoPath, line, symbols| Self {
            id: name.clone(),
            name,
            kind,
            file: file.clone(),
            line,
            symbols,
            is_symbol: false,
        };
        Ok(match &target {
            Target::Symbol(symbol) => Self {
                id: symbol.id.clone(),
                name: symbol.distinct_name().to_owned(),
                kind: symbol.kind.as_str(),
                file: symbol.file.clone(),
                line: (context.lines_now(&symbol.file))
                    .and_then(|lines| lines.get(&symbol.id).copied())
                    .unwrap_or(symbol.line),
                symbols: vec![symbol.clone()],
                is_symbol: true,
            },
            Target::Lines(file, lines) => {
                let facts = context.facts(file)?;
                let (first, last) = (*lines.start(), facts.lines.max(1).min(*lines.end()));
                let touched: BTreeSet<_> =
                    (first..=last).flat_map(|at| innermost(&facts, at)).collect();
                let all = Symbol::all_in(file, &facts);
                let symbols = touched.into_iter().map(|at| all[at].clone()).collect();
                place("lines", format!("{file}:{first}-{last}"), file, first, symbols)
            }
            Target::File(file) => place("file", file.to_string(), file, 1, in_files(vec![file])?),
            Target::Folder(folder) => {
                let files = context.files()?.iter().map(|file| &file.path);
                let symbols = in_files(files.filter(|file| file.is_within(folder)).collect())?;
                let name = if folder.is_root() { "./".to_owned() } else { format!("{folder}/") };
                place("folder", name, folder, 1, symbols)
            }
        })
    }

    /// The symbol, where the target named exactly one.
    pub fn symbol(&self) -> Option<&Symbol> {
        self.symbols.first().filter(|_| self.is_symbol)
    }

    /// `None` for a folder.
    pub fn file(&self) -> Option<&RepoPath> {
        Some(&self.file).filter(|_| self.kind != "folder")
    }

    /// Whether the target is this file, or a folder around it.
    pub fn encloses(&self, file: &RepoPath) -> bool {
        matches!(self.kind, "file" | "folder") && file.is_within(&self.file)
    }

    /// Its symbols, with those members of a named symbol that `wanted` accepts.
    pub fn with_members(
        &self,
        context: &Context,
        wanted: impl Fn(&Symbol) -> bool,
    ) -> Result<Vec<Symbol>, Error> {
        let mut symbols = self.symbols.clone();
        if let Some(owner) = self.symbol() {
            symbols.extend(owner.members(context)?.into_iter().filter(wanted));
        }
        Ok(symbols)
    }

    /// A picture that holds only this.
    pub fn picture(&self) -> Picture {
        Picture::about(self.is_symbol.then_some(self.id.as_str()))
    }

    /// As in `callers of Context.Next  context.go:198`.
    pub fn title(&self) -> String {
        match self.is_symbol {
            true => format!("{}  {}:{}", self.name, self.file, self.line),
            false => self.name.clone(),
        }
    }
}

/// The positions in `facts.symbols` of the narrowest symbols around `line`. Of a symbol and a
/// member with the very same lines, only the outer one counts.
pub(super) fn innermost(facts: &FileFacts, line: u32) -> Vec<usize> {
    let around = facts.symbols.iter().enumerate().filter(|(_, symbol)| {
        symbol.kind != SymbolKind::Module && (symbol.start_line..=symbol.end_line).contains(&line)
    });
    let height = |symbol: &kg_model::Symbol| symbol.end_line - symbol.start_line;
    let Some(least) = around.clone().map(|(_, symbol)| height(symbol)).min() else {
        return vec![kg_model::SymbolIx::MODULE.index()];
    };
    let narrowest: Vec<_> = around.filter(|(_, s)| height(s) == least).map(|(at, _)| at).collect();
    let is_nested =
        |at: usize| facts.symbols[at].parent.is_some_and(|p| narrowest.contains(&p.index()));
    narrowest.iter().copied().filter(|&at| !is_nested(at)).collect()
}
