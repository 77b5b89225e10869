//! `compile_commands.json`: which C and C++ files are built, and where their includes are found.

use std::collections::BTreeMap;

use kg_model::layout::Compilation;
use kg_model::{Family, RepoPath};
use serde_json::Value;

use super::{Manifests, distinct, follow, items, strings};

/// It is nearly always ignored by git, so it is looked for rather than listed.
const PLACES: &[&str] = &["compile_commands.json", "build/compile_commands.json"];
const SEARCH_FLAGS: &[&str] = &["-I", "/I", "-iquote", "-isystem", "-idirafter"];

pub(super) fn compilations(manifests: &mut Manifests) -> Vec<Compilation> {
    if !manifests.listing.sources.iter().any(|(_, language)| language.family() == Family::C) {
        return Vec::new();
    }
    let mut by_folders = BTreeMap::<_, Vec<_>>::new();
    for place in PLACES.iter().filter_map(|place| RepoPath::new(place)) {
        let Some(json) = manifests.json(&place) else { continue };
        for (file, folders) in items(&json).filter_map(|it| command(manifests, &place, it)) {
            by_folders.entry(folders).or_default().push(file);
        }
        if !by_folders.is_empty() {
            // The one at the root is often a link to the other, which is then no loss.
            manifests.warnings.retain(|(path, problem)| {
                path.as_str() != PLACES[0] || !problem.starts_with("was not read")
            });
            break;
        }
    }
    let compilation = |(include_folders, files)| Compilation { files, include_folders };
    by_folders.into_iter().map(compilation).collect()
}

fn command(
    manifests: &Manifests,
    place: &RepoPath,
    entry: &Value,
) -> Option<(RepoPath, Vec<RepoPath>)> {
    let base = whole_path(&place.folder(), entry["directory"].as_str()?)?;
    let file = whole_path(&base, entry["file"].as_str()?)?;
    // The paths are those of the machine that ran the build. The file's own shows where its root was.
    let starts = [0].into_iter().chain(file.as_str().match_indices('/').map(|(at, _)| at + 1));
    let (root, source) = starts
        .filter_map(|at| Some((&file.as_str()[..at], RepoPath::new(&file.as_str()[at..])?)))
        .find(|(_, source)| manifests.has_source(source))?;
    let words = match entry["command"].as_str() {
        Some(line) => shell_words::split(line).ok()?,
        None => strings(&entry["arguments"]).map(String::from).collect(),
    };
    let folders = words.iter().enumerate().filter_map(|(at, word)| {
        let written = match SEARCH_FLAGS.iter().find_map(|flag| word.strip_prefix(flag))? {
            "" => words.get(at + 1)?,
            joined => joined,
        };
        let folder = format!("{}/", whole_path(&base, written)?);
        RepoPath::default().join(folder.trim_start_matches('/').strip_prefix(root)?)
    });
    Some((source, distinct(folders)))
}

/// An absolute path counts as one below the top of the disk.
fn whole_path(base: &RepoPath, written: &str) -> Option<RepoPath> {
    let without_drive = written.get(1..).and_then(|rest| rest.strip_prefix(':')).unwrap_or(written);
    match without_drive.strip_prefix(['/', '\\']) {
        Some(absolute) => follow(&RepoPath::default(), absolute),
        None => follow(base, written),
    }
}
