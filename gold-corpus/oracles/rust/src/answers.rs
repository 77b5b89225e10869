//! Joins sites with the index, in the format of `answers.tsv`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use proc_macro2::Ident;
use syn::ext::IdentExt;

use crate::index::{Index, Kind, Meaning, Place};
use crate::sites::{self, Site};

pub fn render(root: &Path, lsif: &Path) -> Result<String> {
    let index = Index::read(root, lsif)?;
    ensure!(!index.sources.is_empty(), "rust-analyzer found no crate: check the Cargo.toml files");
    let mut files: BTreeMap<&str, BTreeSet<Row>> = BTreeMap::new();
    for (file, text) in &index.sources {
        let syntax = syn::parse_file(text).with_context(|| format!("parsing {file}"))?;
        if syntax.attrs.iter().any(crate::cfg::is_disabled) {
            continue;
        }
        files.entry(file).or_default();
        for site in sites::find(&syntax, &|name| index.meaning(file, name).is_some()) {
            if let Some((owner, row)) = answer(&index, file, &site) {
                files.entry(owner).or_default().insert(row);
            }
        }
    }
    let mut text = String::new();
    for (file, rows) in files {
        text += &format!("file\t{file}\n");
        for Row { kind, line, column, rest } in rows {
            text += &match kind {
                "call" => format!("{kind}\t{line}\t{column}\t{rest}\n"),
                "import" => format!("{kind}\t{rest}\n"),
                _ => format!("{kind}\t{line}\t{rest}\n"),
            };
        }
    }
    Ok(text)
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Row {
    kind: &'static str,
    line: usize,
    column: usize,
    rest: String,
}

/// A site's row, and the file that it goes under.
fn answer<'a>(index: &'a Index, file: &'a str, site: &Site) -> Option<(&'a str, Row)> {
    let definition = |name: &Ident, kind: Kind| {
        index.meaning(file, name).filter(|it| it.kind == kind)?.definition.as_ref()
    };
    let call = |name: &Ident, caller: usize, target: &str| {
        let Place { line, column, .. } = Place::of(file, name);
        let rest = format!("{}\t{caller}\t{target}", name.unraw());
        Some((file, Row { kind: "call", line, column: column + 1, rest }))
    };
    let base = |kind, subtype: &'a Place, base: &Place| {
        let rest = format!("{}\t{}:{}", index.name_at(subtype), base.file, base.line);
        Some((subtype.file.as_str(), Row { kind, line: subtype.line, column: 0, rest }))
    };
    match site {
        Site::Call { name, caller } => {
            call(name, *caller, &target(index, index.meaning(file, name)))
        }
        Site::Macro { name, caller } => call(name, *caller, "unjudged:macro"),
        Site::Extends { subtrait, supertrait } => base(
            "extends",
            definition(subtrait, Kind::Trait)?,
            definition(supertrait, Kind::Trait)?,
        ),
        Site::Implements { implementor, implemented } => base(
            "implements",
            definition(implementor, Kind::Type)?,
            definition(implemented, Kind::Trait)?,
        ),
        Site::Import(name) => {
            let rest = index.meaning(file, name)?.definition.as_ref()?.file.clone();
            (rest != file).then_some((file, Row { kind: "import", line: 0, column: 0, rest }))
        }
    }
}

fn target(index: &Index, meaning: Option<&Meaning>) -> String {
    let Some(meaning) = meaning else { return "unjudged:unresolved".into() };
    match (meaning.kind, &meaning.definition) {
        (Kind::Function, None) => "external".into(),
        (Kind::Function, Some(place)) => {
            // A generated function points at its macro, or at the function that it was made from.
            let signature = format!("fn {}", index.name_at(place));
            if index.declares_function(place) && meaning.declaration.contains(&signature) {
                format!("{}:{}", place.file, place.line)
            } else {
                "unjudged:macro".into()
            }
        }
        (Kind::Local, _) => "unjudged:local".into(),
        (Kind::Value, _) => "unjudged:value".into(),
        _ => "unjudged:constructor".into(),
    }
}
