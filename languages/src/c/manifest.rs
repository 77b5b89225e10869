//! `compile_commands.json`: which C and C++ files are built, with which includes and macros.

use std::collections::BTreeMap;

use kg_model::RepoPath;
use kg_model::preprocessor::Setting;
use serde_json::Value;

use crate::c::layout::Compilation;
use crate::manifests::{ManifestReader, Manifests, distinct, follow, items, strings};

pub(super) const READER: ManifestReader = ManifestReader {
    has_name: |_| false,
    is_list: |_| false,
    unlisted_names: &["compile_commands.json"],
    named_extensions: &[],
    read: |manifests, layout| layout.add(compilations(manifests)),
};

/// It is nearly always ignored by git, so it is looked for rather than listed.
const PLACES: &[&str] = &["compile_commands.json", "build/compile_commands.json"];
const SEARCH_FLAGS: &[&str] = &["-I", "/I", "-iquote", "-isystem", "-idirafter"];

/// The include folders and the macros.
type Flags = (Vec<RepoPath>, Vec<Setting>);

fn compilations(manifests: &mut Manifests) -> Vec<Compilation> {
    if !manifests.sources.iter().any(|(_, language)| language.family() == crate::c::C.family()) {
        return Vec::new();
    }
    let mut by_flags = BTreeMap::<_, Vec<_>>::new();
    for place in PLACES.iter().filter_map(|place| RepoPath::new(place)) {
        let Some(json) = manifests.json(&place) else { continue };
        for (file, flags) in items(&json).filter_map(|it| command(manifests, &place, it)) {
            by_flags.entry(flags).or_default().push(file);
        }
        if !by_flags.is_empty() {
            // The one at the root is often a link to the other, which is then no loss.
            manifests.warnings.retain(|(path, problem)| {
                path.as_str() != PLACES[0] || !problem.starts_with("was not read")
            });
            break;
        }
    }
    let compilation =
        |((include_folders, macros), files)| Compilation { files, include_folders, macros };
    by_flags.into_iter().map(compilation).collect()
}

fn command(manifests: &Manifests, place: &RepoPath, entry: &Value) -> Option<(RepoPath, Flags)> {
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
    Some((source, (distinct(folders), macros(&words))))
}

fn macros(words: &[String]) -> Vec<Setting> {
    // `-Wp,-DNAME` hands its flags on to the preprocessor.
    let unpacked = words.iter().flat_map(|word| match word.strip_prefix("-Wp,") {
        Some(flags) => flags.split(',').collect(),
        None => vec![word.as_str()],
    });
    let mut words = unpacked.filter(|word| !matches!(*word, "-Xclang" | "-Xpreprocessor"));
    let mut settings = Vec::new();
    while let Some(word) = words.next() {
        let Some((flag @ ("-D" | "/D" | "-U" | "/U"), joined)) = word.split_at_checked(2) else {
            continue;
        };
        let written = if joined.is_empty() { words.next().unwrap_or_default() } else { joined };
        let (head, body) = written.split_once('=').unwrap_or((written, "1"));
        let name = head.split('(').next().unwrap_or(head);
        // `/Users/me/a.c` is a path, and not MSVC's `/U`.
        if !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_') {
            let value = flag.ends_with('D').then(|| body.trim_matches(['(', ')', ' ']).into());
            settings.push(Setting { name: name.into(), value });
        }
    }
    settings
}

/// An absolute path counts as one below the top of the disk.
fn whole_path(base: &RepoPath, written: &str) -> Option<RepoPath> {
    let without_drive = written.get(1..).and_then(|rest| rest.strip_prefix(':')).unwrap_or(written);
    match without_drive.strip_prefix(['/', '\\']) {
        Some(absolute) => follow(&RepoPath::default(), absolute),
        None => follow(base, written),
    }
}
