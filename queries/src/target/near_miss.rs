//! The error for a target that names nothing, with what comes closest.

use kg_model::{MODULE_NAME, RepoPath};
use kg_reply::{Candidate, Error, ErrorKind};
use serde::Deserialize;
use serde_json::json;

use super::name::TypedName;
use super::path;
use crate::target::symbol::Symbol;
use crate::{Context, shipped};

const MAX_NEAR_MISSES: usize = 8;
/// One wrong letter in three still counts as near.
const MIN_SIMILARITY: f64 = 0.65;
/// A shorter text is part of too many names to say anything.
const MIN_PART_CHARS: usize = 4;

pub(super) fn symbol(context: &Context, typed: &str, name: &TypedName) -> Error {
    let near = match near_symbols(context, name) {
        Ok(near) => near,
        Err(error) => return error,
    };
    let error = unknown(format!("no symbol is named `{typed}`"), near);
    let coverage = context.looked_for(std::iter::once((None, name.last())));
    let coverage = coverage.and(context.looked_up(name.last(), |_| true));
    coverage.warnings().into_iter().fold(error, Error::with_caveat)
}

pub(super) fn path(context: &Context, typed: &str) -> Error {
    let error = |message, advice| Error::new(ErrorKind::UnknownTarget, message).with_advice(advice);
    let readings = path::readings(context, typed);
    let Some(wanted) = readings.last() else {
        let advice = "give a path below it, or start kg with another --root".to_owned();
        return error(
            format!("`{typed}` is outside the root {}", context.root().display()),
            advice,
        );
    };
    for path in &readings {
        if let Some(skipped) = context.summary().skipped.iter().find(|s| s.path == path.as_str()) {
            let advice = "`status` lists the skipped files".to_owned();
            return error(format!("{path} is not indexed: skipped as {}", skipped.reason), advice);
        }
        if path.on_disk(context.root()).symlink_metadata().is_ok() {
            let advice = "it is ignored, or not source in a language that kg reads; \
                          `outline` lists what is indexed";
            return error(format!("{path} is not indexed"), advice.to_owned());
        }
    }
    match near_paths(context, wanted) {
        Ok(near) => unknown(format!("no indexed file or folder is named `{typed}`"), near),
        Err(error) => error,
    }
}

fn unknown(message: String, near: Vec<Candidate>) -> Error {
    let advice = if near.is_empty() {
        "nothing comes close; `outline` lists what is indexed"
    } else {
        "did you mean one of these?"
    };
    Error::new(ErrorKind::UnknownTarget, message).with_advice(advice).with_candidates(near)
}

fn near_symbols(context: &Context, name: &TypedName) -> Result<Vec<Candidate>, Error> {
    #[derive(Deserialize)]
    struct Row {
        name: String,
    }
    let names = context.rows::<Row>(shipped::NAMES, json!({}))?.into_iter().map(|row| row.name);
    let names = names.filter(|other| other != MODULE_NAME);
    let names = nearest(names, |other| similarity(name.last(), other));
    let mut symbols: Vec<Symbol> = context.rows(shipped::SYMBOLS_NAMED, json!({"names": names}))?;
    symbols.sort_by(|a, b| a.id.cmp(&b.id));
    let score = |symbol: &Symbol| {
        let has_wrong_prefix = name.dotted.ends_with(&format!(".{}", symbol.qualified_name));
        let whole =
            if has_wrong_prefix { 1.0 } else { similarity(&name.dotted, &symbol.qualified_name) };
        similarity(name.last(), &symbol.name) + whole
    };
    Ok(nearest(symbols, score).into_iter().map(Candidate::from).collect())
}

fn near_paths(context: &Context, wanted: &RepoPath) -> Result<Vec<Candidate>, Error> {
    let files = context.files()?.iter().map(|file| &file.path);
    let mut paths: Vec<_> = files.flat_map(|file| file.ancestors().chain([file.clone()])).collect();
    paths.sort();
    paths.dedup();
    let score = |path: &RepoPath| {
        let same_sort = path.extension().is_some() == wanted.extension().is_some();
        let name = similarity(wanted.stem(), path.stem());
        let near = same_sort && name >= MIN_SIMILARITY;
        if near { name + similarity(wanted.as_str(), path.as_str()) } else { 0.0 }
    };
    let candidate =
        |path: RepoPath| Candidate { id: path.to_string(), file: path.to_string(), line: 1 };
    Ok(nearest(paths, score).into_iter().map(candidate).collect())
}

/// Best first. Ties go by the items' own order of appearance.
fn nearest<T>(items: impl IntoIterator<Item = T>, score: impl Fn(&T) -> f64) -> Vec<T> {
    let scored = items.into_iter().map(|item| (score(&item), item));
    let mut near: Vec<_> = scored.filter(|(score, _)| *score >= MIN_SIMILARITY).collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    near.into_iter().take(MAX_NEAR_MISSES).map(|(_, item)| item).collect()
}

/// From 0 to 1. Letter case and underscores do not count, and a part of `other` is near it.
fn similarity(typed: &str, other: &str) -> f64 {
    let fold = |text: &str| text.to_lowercase().replace('_', "");
    let (typed, other) = (fold(typed), fold(other));
    let is_part = typed.len() >= MIN_PART_CHARS && other.contains(&typed);
    let floor = if is_part { MIN_SIMILARITY } else { 0.0 };
    if typed.len().max(other.len()) > 2 * typed.len().min(other.len()) {
        return floor;
    }
    strsim::normalized_damerau_levenshtein(&typed, &other).max(floor)
}
