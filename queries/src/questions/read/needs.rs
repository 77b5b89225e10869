//! What it takes to understand an excerpt: its imports, its types and its callers.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use kg_model::facts::Meaning;
use kg_model::{DEFAULT_MIN_CONFIDENCE, RepoPath};
use kg_reply::Error;
use kg_reply::listing::counted;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Excerpt;
use crate::excerpt::OpenFile;
use crate::target::Target;
use crate::target::symbol::{Symbol, keys};
use crate::{Context, shipped};

/// A type that is only needed comes as a skeleton sooner than one that was asked for.
const MAX_WHOLE_TYPE_LINES: usize = 20;
const MAX_CALLERS: usize = 10;
const MAX_CALLS_PER_CALLER: usize = 3;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub(super) enum Need {
    Imports,
    Types,
    Callers,
}

impl Need {
    pub fn label(self) -> &'static str {
        match self {
            Self::Imports => "imports in ",
            Self::Types => "type ",
            Self::Callers => "caller ",
        }
    }
}

/// Appends to `excerpts`, which are those of `targets`. Returns warnings.
pub(super) fn add(
    context: &Context,
    needs: &[Need],
    targets: &[Target],
    excerpts: &mut Vec<Excerpt>,
) -> Result<Vec<String>, Error> {
    let symbols = targets.iter().filter_map(|target| match target {
        Target::Symbol(symbol) => Some(symbol),
        _ => None,
    });
    let (symbols, mut warnings) = (Vec::from_iter(symbols.cloned()), Vec::new());
    if needs.contains(&Need::Imports) {
        excerpts.extend(imports(context, excerpts)?);
    }
    if needs.contains(&Need::Types) {
        excerpts.extend(types(context, &symbols)?);
    }
    if needs.contains(&Need::Callers) {
        let (callers, left) = callers(context, &symbols)?;
        excerpts.extend(callers);
        warnings
            .extend((left > 0).then(|| {
                format!("{} left out; `callers` lists all", counted(left, "more caller"))
            }));
    }
    Ok(warnings)
}

/// Of each import, the lines that name something that is used, within its first and last.
fn imports(context: &Context, excerpts: &[Excerpt]) -> Result<Vec<Excerpt>, Error> {
    let mut by_file = BTreeMap::<&RepoPath, (HashSet<&str>, HashSet<u32>)>::new();
    for excerpt in excerpts {
        let (used, shown) = by_file.entry(&excerpt.file).or_default();
        used.extend(excerpt.lines.iter().flat_map(|(_, text)| names(text)));
        shown.extend(excerpt.lines.iter().map(|(number, _)| number));
    }
    let mut found = Vec::new();
    for (file, (used, shown)) in by_file {
        if context.file(file)?.is_none() {
            continue;
        }
        let open = OpenFile::of(context, file)?;
        let aliases =
            open.facts.bindings.iter().filter(|it| matches!(it.meaning, Meaning::Alias { .. }));
        let aliases: HashSet<_> =
            aliases.map(|it| it.name.as_str()).filter(|it| used.contains(it)).collect();
        let starts = open.facts.imports.iter().filter(|it| !it.deferred).map(|it| it.position.line);
        let starts: BTreeSet<_> = starts.collect();
        let mut numbers = BTreeSet::from_iter(open.facts.globs.iter().map(|glob| glob.line));
        for statement in
            open.facts.statements.iter().filter(|it| starts.range((*it).clone()).next().is_some())
        {
            // A Go package is used by the end of its path, which the facts do not bind.
            let is_used = |(number, text): &(u32, String)| {
                names(text).any(|name| aliases.contains(name))
                    || starts.contains(number)
                        && names(text).last().is_some_and(|it| used.contains(it))
            };
            let lines = open.take(statement.clone()).into_iter().filter(is_used).map(|it| it.0);
            numbers.extend(lines.flat_map(|line| [*statement.start(), line, *statement.end()]));
        }
        let lines = open.take(numbers.into_iter().filter(|number| !shown.contains(number)));
        if let Some(&(line, _)) = lines.first() {
            let (id, file) = (file.to_string(), file.clone());
            found.push(Excerpt {
                id,
                file,
                line,
                lines,
                skeleton_of: None,
                need: Some(Need::Imports),
            });
        }
    }
    Ok(found)
}

fn names(line: &str) -> impl Iterator<Item = &str> {
    line.split(|it: char| !it.is_alphanumeric() && it != '_' && it != '$')
        .filter(|it| !it.is_empty())
}

fn types(context: &Context, symbols: &[Symbol]) -> Result<Vec<Excerpt>, Error> {
    let mut users = symbols.to_vec();
    for symbol in symbols.iter().filter(|symbol| symbol.kind.is_type()) {
        users.extend(symbol.members(context)?.into_iter().filter(|member| member.kind.is_data()));
    }
    let parameters = json!({"keys": keys(&users), "min_confidence": DEFAULT_MIN_CONFIDENCE});
    let mut types: Vec<Symbol> = context.rows(shipped::TYPES_USED, parameters)?;
    types.retain(|it| symbols.iter().all(|symbol| symbol.id != it.id));
    types.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    let mut found = Vec::new();
    for own in types.chunk_by(|a, b| a.file == b.file) {
        // Under a server, the file or the type may have gone since the snapshot.
        let Ok(open) = OpenFile::of(context, &own[0].file) else { continue };
        let excerpts = own
            .iter()
            .flat_map(|it| Excerpt::of_symbol(&open, it.clone(), 0, MAX_WHOLE_TYPE_LINES));
        found.extend(excerpts.map(|excerpt| Excerpt { need: Some(Need::Types), ..excerpt }));
    }
    Ok(found)
}

/// The line that names each of the first callers and those of its first calls, and how many callers are left.
fn callers(context: &Context, symbols: &[Symbol]) -> Result<(Vec<Excerpt>, usize), Error> {
    #[derive(Deserialize)]
    struct Call {
        id: String,
        file: RepoPath,
        declared_line: u32,
        line: u32,
        confidence: f64,
    }
    let (index, mut callers) = (context.symbol_index()?, BTreeMap::<_, Vec<_>>::new());
    for call in context.rows::<Call>(shipped::CALLERS, json!({"keys": keys(symbols)}))? {
        if call.confidence >= DEFAULT_MIN_CONFIDENCE {
            let role = index.find(&call.file, &call.id).map(|at| index.role(at));
            callers
                .entry((role, call.file, call.declared_line, call.id))
                .or_default()
                .push(call.line);
        }
    }
    let (total, mut found) = (callers.len(), Vec::new());
    for ((_, file, line, id), mut calls) in callers.into_iter().take(MAX_CALLERS) {
        calls.sort_unstable();
        calls.truncate(MAX_CALLS_PER_CALLER);
        // The graph's lines hold only for the text that it was built from.
        let Ok(text) = context.source(&file) else { continue };
        if index.within(&file, Some(&text)).is_some() {
            let is_shown = |number: &u32| {
                calls.contains(number) || *number == line && !id.ends_with("#module")
            };
            let lines = (1..)
                .zip(crate::excerpt::lines_of(&text))
                .filter(|(number, _)| is_shown(number))
                .collect();
            found.push(Excerpt {
                id,
                file,
                line,
                lines,
                skeleton_of: None,
                need: Some(Need::Callers),
            });
        }
    }
    let left = total - found.len();
    Ok((found, left))
}
