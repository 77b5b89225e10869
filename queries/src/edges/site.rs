//! Places in the source that the graph points at, as they read now.

use std::collections::{BTreeSet, HashMap};

use kg_model::{
    EdgeKind, Family, Language, Position, ReferenceKind, RepoPath, Role, UnresolvedReason,
};
use kg_reply::Error;
use kg_reply::listing::{Row, clipped};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::target::symbol::Symbol;
use crate::{Context, shipped};

const MAX_SOURCE_CHARS: usize = 100;
/// How much of a long line is kept before the site's column.
const LEADING_CHARS: usize = 30;

/// A position, and the symbol around it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Site {
    pub id: String,
    /// The symbol's qualified name.
    pub name: String,
    pub file: RepoPath,
    pub line: u32,
    pub col: u32,
    /// The text of the line. Empty when it can no longer be found.
    #[serde(default)]
    pub source: String,
    /// Where the graph has the symbol.
    #[serde(skip_serializing)]
    declared_line: u32,
    /// In tests, examples, or generated or vendored code.
    #[serde(skip)]
    pub is_peripheral: bool,
}

/// A call with no known target.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Unresolved {
    #[serde(flatten)]
    pub site: Site,
    /// The name that it is written with.
    pub called: String,
    reason: UnresolvedReason,
    #[serde(skip_serializing)]
    language: Language,
}

impl Site {
    pub fn new(id: &str, name: &str, file: &RepoPath, at: Position, declared_line: u32) -> Self {
        let (id, name, file, source) = (id.into(), name.into(), file.clone(), String::new());
        let Position { line, col } = at;
        Self { id, name, file, line, col, source, declared_line, is_peripheral: false }
    }

    /// The project's own source comes first, so that a cut answer is not all tests.
    pub fn order(&self) -> impl Ord {
        (self.is_peripheral, self.place(), &self.id)
    }

    /// Equal for the edges of one site.
    pub fn place(&self) -> (&RepoPath, u32, u32) {
        (&self.file, self.line, self.col)
    }

    pub fn file_and_line(&self) -> (&RepoPath, u32) {
        (&self.file, self.line)
    }

    pub fn row(&self, cells: Vec<String>) -> Row<'_> {
        Row { file: &self.file, line: self.line, cells, notes: Vec::new() }
    }
}

impl Unresolved {
    pub fn new(site: Site, called: &str, reason: UnresolvedReason, language: Language) -> Self {
        Self { site, called: called.to_owned(), reason, language }
    }

    /// The calls written with one of `names`, each in its own family of languages.
    pub fn named(context: &Context, names: &BTreeSet<(Family, &str)>) -> Result<Vec<Self>, Error> {
        let spellings: Vec<_> = names.iter().map(|(_, name)| name).collect();
        let mut calls: Vec<Self> =
            context.rows(shipped::UNRESOLVED_NAMED, json!({"names": spellings}))?;
        // A call of a parameter or a local leads to no symbol of that name.
        calls.retain(|call| call.reason != UnresolvedReason::LocalValue);
        calls.retain(|call| names.contains(&(call.language.family(), &call.called)));
        Ok(calls)
    }

    /// The calls with the name of one of `symbols`, from a file that may call it.
    pub fn reaching(context: &Context, symbols: &[Symbol]) -> Result<Vec<Self>, Error> {
        let names = symbols.iter().filter_map(Symbol::called_as).collect();
        let mut calls = Self::named(context, &names)?;
        if let [symbol] = symbols
            && !calls.is_empty()
            && (context.unexplained([(&symbol.file, &*symbol.qualified_name)].into_iter())?)
                .is_private_to_file(&symbol.file, &symbol.qualified_name)
        {
            calls.retain(|call| call.site.file == symbol.file);
        }
        Ok(calls)
    }

    /// The calls in the symbols with these keys.
    pub fn within(context: &Context, keys: &[i64]) -> Result<Vec<Self>, Error> {
        context.rows(shipped::UNRESOLVED_IN, json!({"keys": keys}))
    }

    /// Drops the calls at `shown` sites, where a guess stands for them. Returns how many.
    pub fn drop_shown<'a>(calls: &mut Vec<Self>, shown: impl Iterator<Item = &'a Site>) -> usize {
        let (shown, before): (BTreeSet<_>, _) = (shown.map(Site::place).collect(), calls.len());
        calls.retain(|call| !shown.contains(&call.site.place()));
        before - calls.len()
    }

    /// With `label` in the first column.
    pub fn row(&self, label: &str) -> Row<'_> {
        let reason = self.reason.as_str().replace('_', " ");
        self.site.row(vec![label.to_owned(), self.site.source.clone(), reason])
    }
}

/// Gives each site its source and its role. In a file that has changed since the graph was built, a
/// site moves with its symbol, and is quoted only if the line there still holds the name beside it.
pub(crate) fn quote<'a>(
    context: &Context,
    sites: impl Iterator<Item = (&'a mut Site, &'a str)>,
) -> Result<(), Error> {
    let mut by_file: HashMap<RepoPath, Vec<_>> = HashMap::new();
    for (site, name) in sites {
        by_file.entry(site.file.clone()).or_default().push((site, name));
    }
    for (file, mut sites) in by_file {
        let is_peripheral = context.file(&file)?.is_some_and(|file| file.role != Role::Src);
        sites.iter_mut().for_each(|(site, _)| site.is_peripheral = is_peripheral);
        let Ok(text) = context.source(&file) else { continue };
        let lines: Vec<_> = text.lines().collect();
        let moved = context.lines_now(&file);
        for (site, name) in sites {
            if let Some(moved) = &moved {
                let Some(&declared_now) = moved.get(&site.id) else { continue };
                site.line = (site.line + declared_now).saturating_sub(site.declared_line).max(1);
            }
            let line =
                lines.get((site.line as usize).saturating_sub(1)).copied().unwrap_or_default();
            if moved.is_none() || line.contains(name.rsplit('.').next().unwrap_or(name)) {
                site.source = excerpt(line, site.col as usize);
            }
        }
    }
    Ok(())
}

/// What the symbol at an edge's start does to the one at its end.
pub(crate) fn verb(edge: EdgeKind) -> &'static str {
    match edge {
        EdgeKind::Calls => "calls",
        EdgeKind::Dispatches => "dispatches to",
        EdgeKind::Extends => "extends",
        EdgeKind::Implements => "implements",
        EdgeKind::Overrides => "overrides",
        EdgeKind::Loads => "loads",
        EdgeKind::References(ReferenceKind::Import) => "imports",
        EdgeKind::References(ReferenceKind::Reexport) => "re-exports",
        EdgeKind::References(ReferenceKind::Instantiate) => "instantiates",
        EdgeKind::References(ReferenceKind::InheritedCall) => "calls an inherited method of",
        EdgeKind::References(ReferenceKind::Link) => "links to",
        EdgeKind::References(ReferenceKind::Read) => "reads",
        EdgeKind::References(ReferenceKind::Write) => "writes",
        EdgeKind::References(ReferenceKind::Raise) => "raises",
        EdgeKind::References(ReferenceKind::Catch) => "catches",
        EdgeKind::References(_) => "uses",
    }
}

/// `line` without its indent, cut so that the column `col` stays in view.
pub(crate) fn excerpt(line: &str, col: usize) -> String {
    let indent = line.chars().take_while(|character| character.is_whitespace()).count();
    let fits = line.trim().chars().nth(MAX_SOURCE_CHARS).is_none();
    let (mark, skipped) = match fits || col + LEADING_CHARS <= indent + MAX_SOURCE_CHARS {
        true => ("", indent),
        false => ("…", col - LEADING_CHARS),
    };
    let mut rest = line.trim_end().chars();
    skipped.checked_sub(1).and_then(|last| rest.nth(last));
    // A minified file has thousands of sites on one line, so the rest of it is not copied.
    let rest = String::from_iter(rest.take(MAX_SOURCE_CHARS + 1));
    format!("{mark}{}", clipped(&rest.replace('\t', " "), MAX_SOURCE_CHARS))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_is_cut_around_its_site() {
        let line = format!("\t{}call(){}", "é".repeat(200), "x".repeat(200));
        let shown = excerpt(&line, 202);
        assert!(shown.starts_with("…é") && shown.contains("call()") && shown.ends_with("x…"));
        assert_eq!(excerpt("    run()  ", 5), "run()");
    }
}
