//! Runs a finder over files, and gives each match the symbol around it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::OnceLock;

use kg_graph::QueryError;
use kg_model::{Language, Name, RepoPath, Role, SkipReason, SymbolKind, symbol_ids};
use kg_project::{
    ReadError, facts_of, has_generated_header, language_in, language_of, role_of, role_of_text,
};
use kg_reply::listing::{counted, some_of};
use kg_reply::{Answer, Coverage, Error, Found, Outcome, Typed, record};
use kg_search::symbols::SymbolIndex;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::Filter;
use crate::Context;

/// Bounds the memory of a pattern that matches nearly everything. The rest are only counted.
const MAX_HITS_PER_FILE: usize = 1000;
const MAX_PATHS_NAMED: usize = 3;

pub(super) struct Matches {
    /// Source before tests and the rest, then by place.
    hits: Vec<Hit>,
    searched: usize,
    pub coverage: Coverage,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Hit {
    /// Of the symbol around it, or else of the file.
    id: String,
    /// Empty at the top level.
    #[schemars(with = "String")]
    symbol: Name,
    file: RepoPath,
    role: Role,
    #[serde(flatten)]
    spot: Spot,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Spot {
    /// A position among the queries.
    pub query: usize,
    pub line: u32,
    pub end_line: u32,
    pub col: u32,
    pub text: String,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub captures: BTreeMap<String, String>,
}

/// A symbol, as far as a label and a filter need it.
struct Around {
    id: String,
    name: Name,
    kind: SymbolKind,
    decorators: Vec<Name>,
    is_test: bool,
    lines: std::ops::RangeInclusive<u32>,
}

pub fn role_with(path: &RepoPath, text: &str) -> Role {
    language_in(path, text)
        .map_or_else(|| role_of_text(path), |it| role_of(path, it, has_generated_header(text)))
}

type Find<'a> = &'a (dyn Fn(Option<Language>, &str) -> Vec<Spot> + Sync);

/// `may_miss` says whether `find` could miss something in a text whose invalid bytes were replaced.
pub(super) fn search(
    context: &Context,
    files: &[RepoPath],
    filter: &Filter,
    may_miss: &(dyn Fn(&str) -> bool + Sync),
    find: Find,
) -> Result<Matches, Error> {
    let index = context.symbol_index()?;
    let too_large = OnceLock::new();
    let outcomes = files.par_iter().map(|path| {
        if context.cancel().is_cancelled() || too_large.get().is_some() {
            return Ok((Vec::new(), 0));
        }
        let text = context.project().read_listed(path)?;
        let mut hits = labelled(&index, path, &text, find(language_in(path, &text), &text), filter);
        if !text.is_valid() && (!hits.is_empty() || may_miss(&text)) {
            context.note_invalid(path);
        }
        let left_out = hits.drain(hits.len().min(MAX_HITS_PER_FILE)..).count();
        hits.shrink_to_fit();
        if let Err(error) = context.reserve(hits.iter().map(Hit::bytes).sum()) {
            too_large.get_or_init(|| error);
        }
        Ok((hits, left_out))
    });
    let outcomes: Vec<_> = outcomes.collect();
    if let Some(error) = too_large.into_inner() {
        return Err(error);
    }
    let (mut hits, mut searched, mut unread, mut crowded) = (Vec::new(), 0, Vec::new(), Vec::new());
    for (path, outcome) in files.iter().zip(outcomes) {
        match outcome {
            Ok((own, left_out)) => {
                hits.extend(own);
                searched += 1;
                crowded.extend((left_out > 0).then(|| format!("{path} ({left_out} more)")));
            }
            Err(ReadError::Missing | ReadError::NotSource) => {}
            Err(ReadError::Skipped { reason: SkipReason::Binary, .. })
                if !language_of(path).is_some_and(Language::is_code) => {}
            Err(ReadError::Skipped { reason, .. }) => unread.push(format!("{path} ({reason})")),
        }
    }
    if context.cancel().is_cancelled() {
        return Err(QueryError::cancelled().into());
    }
    hits.sort_by_key(|hit: &Hit| hit.role);
    let named = |what: &str, paths: &[String]| {
        (!paths.is_empty()).then(|| format!("{what}: {}", some_of(paths, MAX_PATHS_NAMED)))
    };
    let blind_spots = [
        named("not searched", &unread),
        named(
            &format!("only the first {MAX_HITS_PER_FILE} matches of a file are listed"),
            &crowded,
        ),
        files.is_empty().then(|| "no file passes the filters; paths start at the root".to_owned()),
    ];
    Ok(Matches {
        hits,
        searched,
        coverage: Coverage::default().gaps(blind_spots.into_iter().flatten()),
    })
}

fn labelled(
    index: &SymbolIndex,
    path: &RepoPath,
    text: &str,
    mut spots: Vec<Spot>,
    filter: &Filter,
) -> Vec<Hit> {
    if spots.is_empty() {
        return Vec::new();
    }
    spots.sort_by_key(|spot| (spot.line, spot.col));
    let (symbols, role) = (symbols_in(index, path, text), role_with(path, text));
    let label = |spot: Spot| {
        // A parent comes before its children. A local constant says less than its function does.
        let around = || {
            symbols
                .iter()
                .rev()
                .filter(|it| it.lines.contains(&spot.line) && it.lines.contains(&spot.end_line))
        };
        let symbol = around().find(|it| it.kind.is_function()).or_else(|| around().next());
        let role = if symbol.is_some_and(|it| it.is_test) { Role::Test } else { role };
        let is_admitted = filter.admits_role(role)
            && filter.admits_symbol(symbol.map(|it| (it.kind, &it.decorators[..])));
        let name = symbol.filter(|it| it.kind != SymbolKind::Module).map(|it| it.name.clone());
        let id = symbol.map_or_else(|| path.to_string(), |it| it.id.clone());
        is_admitted.then(|| Hit {
            id,
            symbol: name.unwrap_or_default(),
            file: path.clone(),
            role,
            spot,
        })
    };
    spots.into_iter().filter_map(label).collect()
}

/// From the index if that is of this very text, and else from a parse.
fn symbols_in(index: &SymbolIndex, path: &RepoPath, text: &str) -> Vec<Around> {
    macro_rules! around {
        ($id:expr, $symbol:expr) => {{
            let (name, decorators) = ($symbol.qualified_name.clone(), $symbol.decorators.to_vec());
            let lines = $symbol.start_line..=$symbol.end_line;
            Around {
                id: $id,
                name,
                kind: $symbol.kind,
                decorators,
                is_test: $symbol.is_test,
                lines,
            }
        }};
    }
    if let Some(positions) = index.within(path, Some(text)) {
        return positions
            .map(|at| index.entry(at))
            .map(|entry| around!(entry.id.clone(), entry))
            .collect();
    }
    let Some(facts) = index.within(path, None).and_then(|_| facts_of(path, text).ok()) else {
        return Vec::new();
    };
    symbol_ids(path, &facts)
        .into_iter()
        .zip(&facts.symbols)
        .map(|(id, symbol)| around!(id, symbol))
        .collect()
}

impl Hit {
    /// It is moved into one list with all others, which is then sorted.
    fn bytes(&self) -> usize {
        let captures: usize = self.spot.captures.values().map(String::len).sum();
        2 * size_of::<Self>() + self.id.len() + self.spot.text.len() + captures
    }
}

impl Matches {
    fn files(&self) -> usize {
        BTreeSet::from_iter(self.hits.iter().map(|hit| &hit.file)).len()
    }
}

impl Answer for Matches {
    fn entries(&self) -> usize {
        self.hits.len()
    }

    fn outcome(&self) -> Outcome {
        Found::sure_if(!self.hits.is_empty()).within(self.coverage.clone())
    }

    fn text(&self, page: Range<usize>) -> String {
        let mut text = format!(
            "{} in {} of {}\n",
            counted(self.hits.len(), "hit"),
            self.files(),
            counted(self.searched, "file")
        );
        for own in self.hits[page].chunk_by(|a, b| a.file == b.file) {
            text += &format!("{}\n", own[0].file);
            for own in own.chunk_by(|a, b| a.id == b.id) {
                let indent = if own[0].symbol.is_empty() { " " } else { "  " };
                if !own[0].symbol.is_empty() {
                    text += &format!(" {}\n", own[0].symbol);
                }
                text.extend(
                    own.iter().map(|hit| format!("{indent}{} {}\n", hit.spot.line, hit.spot.text)),
                );
            }
        }
        text
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        record! { results: &self.hits[page], files: self.files(), files_searched: self.searched }
    }
}
