//! What a user typed → the one thing that it names, or an error that lists what it could mean.

mod name;
mod near_miss;
mod path;
mod route;
mod spelling;
mod stand_in;
mod subject;
pub mod symbol;

use std::ops::RangeInclusive;

use kg_languages::HasSpec;
use kg_model::{RepoPath, SymbolKind, node_key};
use kg_reply::{Candidate, Error, ErrorKind};
use serde_json::json;

use self::name::TypedName;
pub(crate) use self::path::readings as path_readings;
pub use self::subject::Subject;
use crate::target::symbol::Symbol;
use crate::{Context, shipped};

/// An error lists no more candidates than this.
const MAX_CANDIDATES: usize = 30;
/// Longer than any path with a name in it. The search for near misses grows with the length.
const MAX_TARGET_BYTES: usize = 8192;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Symbol(Symbol),
    /// They start within the file, and may run past its end.
    Lines(RepoPath, RangeInclusive<u32>),
    File(RepoPath),
    Folder(RepoPath),
}

impl Target {
    pub fn resolve(context: &Context, typed: &str) -> Result<Self, Error> {
        if typed.trim().is_empty() {
            return Err(Error::new(ErrorKind::BadRequest, "the target is empty").with_advice(
                "give a name, `Type.method`, `path::name`, `path:line`, a path or an id",
            ));
        }
        if typed.len() > MAX_TARGET_BYTES {
            let message = format!("a target can have at most {MAX_TARGET_BYTES} bytes");
            return Err(Error::new(ErrorKind::BadRequest, message)
                .with_advice("give one name, path or id; `search` finds text"));
        }
        if let Some(target) = Self::by_id(context, typed)? {
            return Ok(target);
        }
        if let Some(file) = path::file(context, typed)? {
            return Ok(Self::File(file));
        }
        if let Some(handler) = route::resolve(context, typed)? {
            return Ok(handler);
        }
        if let Some((place, lines)) = split_lines(typed) {
            let file =
                path::file(context, place)?.ok_or_else(|| near_miss::path(context, place))?;
            return Self::by_lines(context, typed, file, lines);
        }
        if let Some((place, name)) = typed.split_once("::")
            && path::looks_like_one(place)
        {
            return Self::by_name_in(context, typed, place, name);
        }
        let names = TypedName::readings(context, typed);
        for name in &names {
            if let Some(symbol) = only(context, typed, name.select(name.namesakes(context)?))? {
                return Ok(Self::Symbol(symbol));
            }
        }
        // `Story.title` may be the column `stories.title`, which a migration declares.
        if let Some((model, column)) = names[1].dotted.rsplit_once('.')
            && !context.summary().frameworks.is_empty()
        {
            let columns =
                context.rows(shipped::MODEL_COLUMNS, json!({"model": model, "column": column}))?;
            if let Some(column) = only(context, typed, columns)? {
                return Ok(Self::Symbol(column));
            }
        }
        match path::folder(context, typed)? {
            Some(folder) => Ok(Self::Folder(folder)),
            None if path::looks_like_one(typed) || path::is_a_file_on_disk(context, typed) => {
                Err(near_miss::path(context, typed))
            }
            None => Err(near_miss::symbol(context, typed, &names[1])),
        }
    }

    /// As [`Self::resolve`], but a folder wins over a symbol of its name.
    pub fn resolve_path_first(context: &Context, typed: &str) -> Result<Self, Error> {
        match path::folder(context, typed)? {
            Some(folder) => Ok(Self::Folder(folder)),
            None => Self::resolve(context, typed),
        }
    }

    /// Without repeats, in the order given.
    pub fn resolve_all(context: &Context, typed: &[String]) -> Result<Vec<Self>, Error> {
        if typed.is_empty() {
            return Err(Self::none_given());
        }
        let mut targets = Vec::new();
        for typed in typed {
            let target = Self::resolve(context, typed)?;
            if !targets.contains(&target) {
                targets.push(target);
            }
        }
        Ok(targets)
    }

    pub fn none_given() -> Error {
        Error::new(ErrorKind::BadRequest, "no target was given")
            .with_advice("name at least one symbol or file; `outline` lists them")
    }

    fn by_id(context: &Context, typed: &str) -> Result<Option<Self>, Error> {
        if !typed.contains('#') {
            return Ok(None);
        }
        let mut found = context.rows(shipped::SYMBOL, json!({"keys": [node_key(typed)]}))?;
        Ok(found.pop().map(Self::Symbol))
    }

    fn by_name_in(context: &Context, typed: &str, place: &str, name: &str) -> Result<Self, Error> {
        let (file, folder) = (path::file(context, place)?, path::folder(context, place)?);
        let names = TypedName::readings(context, name);
        for name in &names {
            let symbols = if let Some(file) = &file {
                Symbol::all_in(file, &context.facts(file)?)
            } else if let Some(folder) = &folder {
                let mut namesakes = name.namesakes(context)?;
                namesakes.retain(|symbol| symbol.file.is_within(folder));
                namesakes
            } else {
                return Err(near_miss::path(context, place));
            };
            if let Some(symbol) = only(context, typed, name.select_exact_first(symbols))? {
                return Ok(Self::Symbol(symbol));
            }
        }
        Err(near_miss::symbol(context, typed, &names[1]))
    }

    /// One line names the innermost symbol around it, and only at the top level itself.
    fn by_lines(
        context: &Context,
        typed: &str,
        file: RepoPath,
        (first, last): (u32, Option<u32>),
    ) -> Result<Self, Error> {
        let facts = context.facts(&file)?;
        check_lines(typed, &file, (first, last), facts.lines)?;
        if let Some(last) = last {
            return Ok(Self::Lines(file, first..=last));
        }
        let symbols = Symbol::all_in(&file, &facts);
        let around = subject::innermost(&facts, first).into_iter().map(|at| symbols[at].clone());
        Ok(match only(context, typed, around.filter(|s| s.kind != SymbolKind::Module).collect())? {
            Some(symbol) => Self::Symbol(symbol),
            None => Self::Lines(file, first..=first),
        })
    }
}

/// Fails unless the lines are in order, and start within a file of `length` lines.
pub(crate) fn check_lines(
    typed: &str,
    file: &RepoPath,
    (first, last): (u32, Option<u32>),
    length: u32,
) -> Result<(), Error> {
    let bad = |message, advice| Error::new(ErrorKind::BadRequest, message).with_advice(advice);
    if let Some(last) = last.filter(|&last| last < first) {
        let advice = format!("write it as `{file}:{last}-{first}`");
        return Err(bad(format!("the range in `{typed}` is reversed"), advice));
    }
    if !(1..=length.max(1)).contains(&first) {
        let advice = format!("its lines run from 1 to {}", length.max(1));
        return Err(bad(format!("{file} has no line {first}"), advice));
    }
    Ok(())
}

/// Splits `path:12`, `path:12-20`, and `path:12:5:` as compilers print it.
pub(crate) fn split_lines(typed: &str) -> Option<(&str, (u32, Option<u32>))> {
    let number = |text: &str| {
        let digits = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        digits.then(|| text.parse().unwrap_or(u32::MAX))
    };
    let typed = typed.strip_suffix(':').unwrap_or(typed);
    let (place, lines) = typed.rsplit_once(':').filter(|(place, _)| !place.ends_with(':'))?;
    if let Some((first, last)) = lines.split_once('-') {
        return Some((place, (number(first)?, Some(number(last)?))));
    }
    let line = number(lines)?;
    let before_column = place.rsplit_once(':').and_then(|(path, line)| Some((path, number(line)?)));
    let (place, line) = before_column.unwrap_or((place, line));
    Some((place, (line, None)))
}

/// The one match, if there is any. Several are an error.
fn only(context: &Context, typed: &str, mut matches: Vec<Symbol>) -> Result<Option<Symbol>, Error> {
    // A heading or a key is meant only where no code has the name.
    if matches.iter().any(|it| it.kind != SymbolKind::Section) {
        matches.retain(|it| it.kind != SymbolKind::Section);
    }
    // A migration declares a column that the schema declares too, and code leads to the schema's.
    let is_history =
        |it: &Symbol| it.kind == SymbolKind::Column && it.file.as_str().contains("migrat");
    if !matches.iter().all(is_history) {
        matches.retain(|it| !is_history(it));
    }
    if matches.len() > 1 {
        let mut stand_ins = stand_in::of(context, &matches)?;
        stand_ins.retain(|it| matches.contains(&it.symbol));
        matches.retain(|symbol| !stand_ins.iter().any(|it| it.asked == symbol.id));
    }
    if matches.len() < 2 {
        return Ok(matches.pop());
    }
    matches.sort_by(|a, b| (&a.file, a.line, &a.id).cmp(&(&b.file, b.line, &b.id)));
    if let Some(at) = in_default_build(context, &matches) {
        let symbol = matches.remove(at);
        let others = Vec::from_iter(matches.into_iter().map(|it| it.id)).join(", ");
        let taken = format!("`{typed}` is {} in the default build", symbol.id);
        context.note_reading(format!("{taken}; other builds have {others}"));
        return Ok(Some(symbol));
    }
    let advice = match matches.len() {
        ..=MAX_CANDIDATES => "ask again with one of these ids:".to_owned(),
        _ => format!(
            "narrow it to `Type.name` or `path::name`, or ask again with an id; \
             the first {MAX_CANDIDATES} are:"
        ),
    };
    let message = format!("`{typed}` is ambiguous: it names {} symbols", matches.len());
    Err(Error::new(ErrorKind::AmbiguousTarget, message)
        .with_advice(advice)
        .with_candidates(matches.into_iter().take(MAX_CANDIDATES).map(Candidate::from).collect()))
}

/// One declaration of a package can stand in several files, of which build tags choose one.
fn in_default_build(context: &Context, matches: &[Symbol]) -> Option<usize> {
    let first = &matches[0];
    let is_variant = |it: &Symbol| {
        it.language.family().spec().structure.package_is_folder
            && it.language.family().spec().structure.has_build_variants
            && it.qualified_name == first.qualified_name
            && it.file.folder() == first.file.folder()
    };
    if !matches.iter().all(is_variant) {
        return None;
    }
    let facts: Vec<_> =
        matches.iter().map(|it| context.facts(&it.file).ok()).collect::<Option<_>>()?;
    let built: Vec<_> = (0..facts.len()).filter(|&at| !facts[at].inactive).collect();
    let is_one_package = facts.iter().all(|it| it.package == facts[0].package);
    (is_one_package && built.len() == 1).then(|| built[0])
}

impl From<Symbol> for Candidate {
    fn from(Symbol { id, file, line, .. }: Symbol) -> Self {
        Self { id, file: file.to_string(), line }
    }
}
