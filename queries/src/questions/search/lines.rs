//! Finds a text, a regular expression or a structural pattern.

use std::collections::{BTreeMap, BTreeSet};

use kg_model::RepoPath;
use kg_reply::listing::clipped;
use kg_reply::{Error, ErrorKind};
use kg_search::structural::{BadPattern, Structure};
use kg_search::text::TextPattern;

use super::Filter;
use super::matches::{Matches, Spot, search};
use crate::Context;
use crate::context::may_have_lost;

const MAX_LINE_CHARS: usize = 160;
/// Of a long line, this much is kept before the match.
const BYTES_BEFORE_MATCH: usize = 60;

pub(super) fn by_text(
    context: &Context,
    queries: &[String],
    is_regex: bool,
    filter: &Filter,
) -> Result<Matches, Error> {
    let compile = |query: &String| {
        let pattern =
            if is_regex { TextPattern::regex(query) } else { TextPattern::literal(query) };
        pattern.map_err(|cause| {
            let advice = match is_regex {
                true => format!(
                    "the syntax is ripgrep's; {} takes it as it is",
                    context.audience().option("mode", "text")
                ),
                false => "search for one of its lines".to_owned(),
            };
            Error::new(
                ErrorKind::BadRequest,
                format!("cannot search for `{}`: {cause}", clipped(query, MAX_LINE_CHARS)),
            )
            .with_advice(advice)
        })
    };
    let patterns = queries.iter().map(compile).collect::<Result<Vec<_>, _>>()?;
    let mut files = context.project().list_files()?;
    files.retain(|path| filter.admits_file(path, context.language_of(path)));
    // A class of characters could have matched what was replaced.
    let has_class = is_regex && queries.iter().any(|query| query.contains(['.', '[', '\\']));
    let may_miss = |text: &str| has_class || queries.iter().any(|it| may_have_lost(text, it));
    search(context, &files, filter, &may_miss, &|_, text| {
        let lines = patterns
            .iter()
            .enumerate()
            .flat_map(|(query, it)| it.lines_in(text).into_iter().map(move |it| (query, it)));
        let spot = |(query, line): (usize, kg_search::text::Line)| {
            let offset = line.text.floor_char_boundary(line.offset);
            let is_long = line.text.trim_start().len() > MAX_LINE_CHARS;
            let start = if is_long {
                line.text.floor_char_boundary(offset.saturating_sub(BYTES_BEFORE_MATCH))
            } else {
                0
            };
            let cut = if line.text[..start].trim().is_empty() { "" } else { "…" };
            let text = format!("{cut}{}", clipped(line.text[start..].trim_start(), MAX_LINE_CHARS));
            let col = line.text[..offset].chars().count() as u32 + 1;
            Spot {
                query,
                line: line.number,
                end_line: line.number,
                col,
                text,
                captures: BTreeMap::new(),
            }
        };
        lines.map(spot).collect()
    })
}

pub(super) fn by_structure(
    context: &Context,
    queries: &[String],
    filter: &Filter,
) -> Result<Matches, Error> {
    let compile = |query: &String| compile(context, query, None, filter);
    let (structures, files): (Vec<_>, Vec<_>) =
        queries.iter().map(compile).collect::<Result<_, _>>()?;
    let files = Vec::from_iter(BTreeSet::from_iter(files.into_iter().flatten()));
    // A replaced byte in a name is a syntax error, which can hide any code around it.
    let partly_parsed = &context.summary().partly_parsed;
    context.note_invalid_where(|file| {
        files.binary_search(file).is_ok() && partly_parsed.iter().any(|it| it.path == *file)
    });
    let may_miss = |text: &str| queries.iter().any(|it| may_have_lost(text, it));
    let mut matches = search(context, &files, filter, &may_miss, &|language, text| {
        let found = structures.iter().enumerate().flat_map(|(query, structure)| {
            let matches = language.map(|language| structure.find(language, text));
            matches.into_iter().flatten().map(move |it| Spot {
                query,
                line: it.start_line,
                end_line: it.end_line,
                col: it.col,
                text: on_one_line(&it.text),
                captures: it
                    .captures
                    .into_iter()
                    .map(|(name, text)| (name, on_one_line(&text)))
                    .collect(),
            })
        });
        found.collect()
    })?;
    let skipped =
        context.looked_through(|path| filter.admits_file(path, context.language_of(path)));
    matches.coverage = matches.coverage.and(skipped);
    Ok(matches)
}

/// The pattern, and the indexed files that pass the filter and are in a language that it is code in.
pub fn compile(
    context: &Context,
    pattern: &str,
    rewrite: Option<&str>,
    filter: &Filter,
) -> Result<(Structure, Vec<RepoPath>), Error> {
    let mut files = context.project().list_files()?;
    let index = context.symbol_index()?;
    let is_indexed =
        |path: &RepoPath| index.within(path, None).is_some() || context.has_changed(path);
    let language_of =
        |path: &RepoPath| context.language_of(path).filter(|&it| Structure::can_search(it));
    files.retain(|path| {
        language_of(path).is_some()
            && is_indexed(path)
            && filter.admits_file(path, language_of(path))
    });
    let mut languages: BTreeSet<_> = files.iter().filter_map(language_of).collect();
    if languages.is_empty() {
        languages.extend(kg_languages::all().filter(|&it| Structure::can_search(it)));
    }
    let structure = Structure::new(pattern, rewrite, &languages).map_err(|cause| {
        let advice = match cause {
            BadPattern::Uncaptured(_) | BadPattern::Misspelt { .. } | BadPattern::Unpaired(_) => {
                "name each hole alike in both, as in `f($A, $$$REST)` and `g($A, $$$REST)`"
            }
            _ => "write code that would parse, with $NAME for one node and $$$NAME for many, as in `f($A, $$$REST)`",
        };
        Error::new(ErrorKind::BadRequest, cause.to_string()).with_advice(advice)
    })?;
    files.retain(|path| language_of(path).is_some_and(|language| structure.is_code_in(language)));
    Ok((structure, files))
}

fn on_one_line(code: &str) -> String {
    clipped(&Vec::from_iter(code.split_whitespace().take(MAX_LINE_CHARS)).join(" "), MAX_LINE_CHARS)
}
