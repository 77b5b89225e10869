//! What lies directly in a folder.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use kg_model::{RepoPath, Role};
use kg_reply::Error;
use kg_reply::listing::{counted, some_of};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Detail;
use crate::context::IndexedFile;
use crate::{Context, shipped};

const MAX_NAMES: usize = 6;

/// A file, or a folder with everything below it.
#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct Child {
    id: RepoPath,
    kind: &'static str,
    file: RepoPath,
    line: u32,
    files: usize,
    lines: u64,
    symbols: u64,
    /// Where all of its files have the same one.
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<Role>,
    /// A folder's subfolders, then its files; a file's main declarations. The first few only.
    contains: Vec<String>,
    #[serde(skip)]
    contents: String,
}

#[derive(Deserialize)]
struct SymbolCount {
    path: RepoPath,
    symbols: u64,
}

#[derive(Deserialize)]
struct TopLevel {
    path: RepoPath,
    name: String,
    exported: bool,
    lines: i64,
}

/// The heading of `folder`, and its subfolders and files in that order.
pub(super) fn outline(context: &Context, folder: &RepoPath) -> Result<(String, Vec<Child>), Error> {
    let files: Vec<_> = context.files()?.iter().filter(|it| it.path.is_within(folder)).collect();
    let prefix = if folder.is_root() { String::new() } else { format!("{folder}/") };
    let counts: Vec<SymbolCount> =
        context.rows(shipped::SYMBOL_COUNTS, json!({"prefix": prefix}))?;
    let counts: HashMap<_, _> = counts.into_iter().map(|it| (it.path, it.symbols)).collect();
    let (own, deeper): (Vec<_>, Vec<_>) =
        files.iter().copied().partition(|it| it.path.folder() == *folder);

    let mut subfolders: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for file in deeper {
        subfolders.entry(next_part(&file.path, &prefix)).or_default().push(file);
    }
    let mut children: Vec<_> = (subfolders.into_values())
        .map(|files| {
            let path = deepest_common_folder(&files);
            let names = names_in_folder(&path, &files);
            Child::new("folder", path, &files, &counts, names)
        })
        .collect();
    let mut declared = declared_in(context, &own)?;
    children.extend(own.iter().map(|&file| {
        let names = declared.remove(&file.path).unwrap_or_default();
        Child::new("file", file.path.clone(), &[file], &counts, names)
    }));

    let name = if folder.is_root() { context.root().display().to_string() } else { prefix };
    let sizes = Child::new("folder", folder.clone(), &files, &counts, Vec::new()).sizes();
    Ok((format!("{name}  {sizes}{}", languages(&files)), children))
}

impl Child {
    fn new(
        kind: &'static str,
        path: RepoPath,
        files: &[&IndexedFile],
        counts: &HashMap<RepoPath, u64>,
        mut names: Vec<String>,
    ) -> Self {
        let role = files.first().map(|file| file.role);
        let contents = some_of(&names, MAX_NAMES);
        names.truncate(MAX_NAMES);
        Self {
            id: path.clone(),
            kind,
            file: path,
            line: 1,
            files: files.len(),
            lines: files.iter().map(|file| file.lines).sum(),
            symbols: files.iter().filter_map(|file| counts.get(&file.path)).sum(),
            role: role.filter(|&role| files.iter().all(|file| file.role == role)),
            contains: names,
            contents,
        }
    }

    pub fn cells(&self, detail: Detail) -> Vec<String> {
        let name = format!("{}{}", self.file, if self.kind == "folder" { "/" } else { "" });
        let contents = match self.role {
            None | Some(Role::Src) => self.contents.clone(),
            Some(role) => format!("({role})"),
        };
        match detail {
            Detail::Docs => vec![name, self.sizes(), contents],
            Detail::Signatures => vec![name, self.sizes()],
            Detail::Names | Detail::TopLevel => vec![name],
        }
    }

    fn sizes(&self) -> String {
        let sizes = format!("{}, {}", counted(self.lines, "line"), counted(self.symbols, "symbol"));
        if self.kind == "folder" {
            format!("{}, {sizes}", counted(self.files, "file"))
        } else {
            sizes
        }
    }
}

/// The part of `path` after `prefix`, up to and with the next `/`.
fn next_part<'a>(path: &'a RepoPath, prefix: &str) -> &'a str {
    path.as_str()[prefix.len()..].split_inclusive('/').next().unwrap_or_default()
}

/// Passes over folders that hold nothing but one folder, as in `src/main/java/com/acme`.
fn deepest_common_folder(files: &[&IndexedFile]) -> RepoPath {
    let mut folders = files.first().into_iter().flat_map(|file| file.path.ancestors());
    folders.find(|folder| files.iter().all(|file| file.path.is_within(folder))).unwrap_or_default()
}

/// Subfolders before files, source before the rest, and the largest first.
fn names_in_folder(folder: &RepoPath, files: &[&IndexedFile]) -> Vec<String> {
    let (prefix, mut weights) = (format!("{folder}/"), BTreeMap::new());
    for file in files {
        let weight: &mut u64 = weights.entry(next_part(&file.path, &prefix)).or_default();
        *weight += if file.role == Role::Src { file.lines } else { 0 };
    }
    let mut names: Vec<_> = weights.into_iter().collect();
    names.sort_by_key(|&(name, weight)| (!name.ends_with('/'), Reverse(weight)));
    names.into_iter().map(|(name, _)| name.to_owned()).collect()
}

/// Exported names first, and the longest declarations first.
fn declared_in(
    context: &Context,
    files: &[&IndexedFile],
) -> Result<HashMap<RepoPath, Vec<String>>, Error> {
    let paths: Vec<_> = files.iter().map(|file| &file.path).collect();
    let mut rows: Vec<TopLevel> = context.rows(shipped::DECLARATIONS, json!({"paths": paths}))?;
    rows.sort_by(|a, b| (!a.exported, -a.lines, &a.name).cmp(&(!b.exported, -b.lines, &b.name)));
    let (mut names, mut seen): (HashMap<_, Vec<_>>, _) = (HashMap::new(), BTreeSet::new());
    for row in rows.iter().filter(|row| seen.insert((&row.path, &row.name))) {
        names.entry(row.path.clone()).or_default().push(row.name.clone());
    }
    Ok(names)
}

/// As in `; go 98, python 2`, counting files.
fn languages(files: &[&IndexedFile]) -> String {
    let mut counts: BTreeMap<_, usize> = BTreeMap::new();
    for file in files {
        *counts.entry(file.language).or_default() += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| Reverse(count));
    let counts: Vec<_> =
        counts.iter().map(|(language, count)| format!("{language} {count}")).collect();
    if counts.is_empty() { String::new() } else { format!("; {}", counts.join(", ")) }
}
