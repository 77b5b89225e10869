//! Ranked symbols, a line each.

use kg_model::{Name, RepoPath, Role, SymbolKind};
use kg_reply::listing::clipped;
use kg_reply::{Coverage, Error, ErrorKind};
use kg_search::ranked::QueryReport;
use kg_search::symbols::{Entry, SymbolIndex};
use schemars::JsonSchema;
use serde::Serialize;

use super::ranking::{Purpose, Ranker, Ranking};
use super::top::{Asked, Found, Hit, Top, doubts};
use super::{Filter, Mode, Search};
use crate::Context;
use crate::excerpt::{OpenFile, widened};
use crate::target::Target;

const MAX_SIGNATURE_CHARS: usize = 60;
const MAX_SUMMARY_CHARS: usize = 80;
/// From this length on, a reader should know what reading it costs.
const LONG_LINES: u32 = 100;
const LINES_AROUND: u32 = 5;

#[derive(Serialize, JsonSchema)]
pub(super) struct FoundSymbol {
    id: String,
    #[schemars(with = "String")]
    name: Name,
    #[schemars(with = "String")]
    qualified_name: Name,
    kind: SymbolKind,
    language: &'static str,
    role: Role,
    file: RepoPath,
    line: u32,
    start_line: u32,
    end_line: u32,
    signature: String,
    summary: String,
    /// Whether a language model wrote the summary, since the symbol has no documentation.
    summary_by_model: bool,
}

pub(super) fn search(context: &Context, request: &Search, filter: &Filter) -> Result<Top, Error> {
    let is_similar = request.mode == Some(Mode::Similar);
    let mut ranker =
        Ranker::new(context, if is_similar { Some(Mode::Semantic) } else { request.mode })?;
    let (index, mut queries) = (ranker.index.clone(), Vec::new());
    for query in &request.query {
        let mut ranking = match is_similar {
            true => ranker.rank_like(position_of(context, &index, query)?)?,
            false => ranker.rank(query, Purpose::Search, &|at| filter.admits(&index, at))?,
        };
        context.note_invalid_for_query(&ranking.gist);
        if request.rerank {
            ranker.rerank(&mut ranking, filter)?;
        }
        let found = ranking.best(&index, request.depth(), |at| filter.admits(&index, at));
        let hits = found.iter().filter_map(|&at| hit(context, &index, at, &ranking));
        queries.push(Asked {
            query: if is_similar { query.clone() } else { ranking.gist.clone() },
            hits: hits.collect(),
            doubts: doubts(&ranking.reading, ranking.is_weak(&found), ranking.is_undecided(&found)),
        });
    }
    let mut coverage = Coverage::default().gaps(std::mem::take(&mut ranker.warnings));
    for asked in queries.iter().filter(|asked| asked.hits.is_empty() || !asked.doubts.is_empty()) {
        coverage = coverage.and(filter.looked_up(context, &asked.query)?);
    }
    Ok(Top { method: ranker.method(), queries, coverage })
}

fn position_of(context: &Context, index: &SymbolIndex, typed: &str) -> Result<usize, Error> {
    let found = match Target::resolve(context, typed)? {
        Target::Symbol(symbol) => index.find(&symbol.file, &symbol.id),
        _ => None,
    };
    found.ok_or_else(|| {
        Error::new(ErrorKind::BadRequest, format!("`{typed}` is not an indexed symbol"))
            .with_advice("name a function or a type to find others like it")
    })
}

/// `None` for a symbol that has left its file since the snapshot.
fn hit(context: &Context, index: &SymbolIndex, at: usize, ranking: &Ranking) -> Option<Hit> {
    let (mut entry, file, role) = (index.entry(at).clone(), index.file_of(at), index.role(at));
    context.note_if_invalid(&file.path);
    if entry.kind == SymbolKind::Module {
        narrow(&mut entry, &file.path, &OpenFile::of(context, &file.path).ok()?, &ranking.reading);
    } else if context.has_changed(&file.path) {
        let open = OpenFile::of(context, &file.path).ok()?;
        let now = &open.facts[open.find(&entry.id)?];
        (entry.line, entry.start_line, entry.end_line) =
            (now.position.line, now.start_line, now.end_line);
    }
    let written = ranking.summaries.as_ref().and_then(|it| it.of(at));
    entry.summary = written.map_or(entry.summary, str::to_owned);
    let text =
        line(&file.path, &entry, role) + if written.is_some() { " [model-written]" } else { "" };
    let Entry {
        id,
        name,
        qualified_name,
        kind,
        line,
        start_line,
        end_line,
        signature,
        summary,
        ..
    } = entry;
    let found = FoundSymbol {
        id,
        name,
        qualified_name,
        kind,
        language: file.language.name(),
        role,
        file: file.path.clone(),
        line,
        start_line,
        end_line,
        signature,
        summary,
        summary_by_model: written.is_some(),
    };
    Some(Hit::new(text, ranking.scores[at], Found::Symbol(found)))
}

/// Makes a module stand for the lines of its top-level code that have the most of the query, so
/// that no hit sends a reader to a whole file.
fn narrow(module: &mut Entry, file: &RepoPath, open: &OpenFile, reading: &QueryReport) {
    let mut lines = open.take(1..=open.lines.len() as u32);
    for symbol in open.facts.symbols.iter().filter(|it| it.kind.is_function()) {
        let within =
            lines.iter_mut().take(symbol.end_line as usize).skip(symbol.start_line as usize - 1);
        within.for_each(|(_, text)| text.clear());
    }
    let best = lines
        .into_iter()
        .min_by_key(|(_, text)| std::cmp::Reverse(reading.weight_of(text).to_bits()));
    let (line, text) = best.unwrap_or_default();
    let shown = widened(line..=line, LINES_AROUND, open.lines.len());
    (module.line, module.start_line, module.end_line) = (line, *shown.start(), *shown.end());
    module.id = format!("{file}:{}-{}", module.start_line, module.end_line);
    module.summary = clipped(text.trim(), MAX_SUMMARY_CHARS);
}

/// It starts with a target for `read`.
fn line(file: &RepoPath, entry: &Entry, role: Role) -> String {
    let Entry { name, qualified_name, kind, signature, summary, .. } = entry;
    let mut text = match kind {
        SymbolKind::Module => format!("{} top level", entry.id),
        _ if kind.is_function() => {
            // What stands before the name, such as `public static`, tells the least.
            let after_name = [format!("{name}("), format!("{name}<"), format!("{name}[")]
                .iter()
                .find_map(|start| signature.find(start).map(|at| at + name.len()));
            let rest =
                after_name.or_else(|| signature.find('(')).map_or("()", |at| &signature[at..]);
            format!("{file}:{} {qualified_name}{}", entry.line, clipped(rest, MAX_SIGNATURE_CHARS))
        }
        _ => format!("{file}:{} {kind} {qualified_name}", entry.line),
    };
    let lines = entry.end_line + 1 - entry.start_line;
    if lines >= LONG_LINES {
        text += &format!(" [{lines} lines]");
    }
    if role != Role::Src && !file.as_str().contains(role.as_str()) {
        text += &format!(" [{role}]");
    }
    let summary =
        summary.strip_prefix(name.as_str()).and_then(|it| it.strip_prefix(' ')).unwrap_or(summary);
    if !summary.is_empty() {
        text += &format!(" - {}", clipped(summary, MAX_SUMMARY_CHARS));
    }
    text
}
