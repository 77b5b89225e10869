//! How folders depend on each other, in Robert Martin's terms with files for classes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use kg_model::RepoPath;
use kg_reply::listing::some_of;
use kg_reply::{Error, Picture, Stroke};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Basis;
use crate::ranking::{Ranked, Ranking, rounded};
use crate::shipped;

const MAX_FOLDERS_NAMED: usize = 3;

#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct Coupled {
    folder: String,
    files: usize,
    /// How many files outside the folder use it.
    afferent: usize,
    /// How many files outside the folder it uses.
    efferent: usize,
    /// From 0, where it is only used, to 1, where it only uses. `None` where it does neither.
    instability: Option<f64>,
    /// The folders that it uses, from the one with the most used files.
    uses: Vec<String>,
}

#[derive(Deserialize)]
struct Dependency {
    user: RepoPath,
    used: RepoPath,
}

#[derive(Default)]
struct Folder<'a> {
    files: usize,
    is_shown: bool,
    users: BTreeSet<&'a RepoPath>,
    used: BTreeSet<&'a RepoPath>,
}

/// A path filter chooses the folders to show, and leaves their figures alone.
pub(super) fn rank(basis: &Basis, depth: Option<usize>) -> Result<Ranking<Coupled>, Error> {
    let Basis { context, selected, floor } = basis;
    let parameters = json!({"min_confidence": floor, "all_roles": selected.all_roles});
    let dependencies: Vec<Dependency> = context.rows(shipped::COUPLING, parameters)?;
    context.note_work("counted the dependencies of each folder, and ranked the folders");
    let folder_of = |file: &RepoPath| folder_name(file, depth);
    let mut folders = BTreeMap::<String, Folder>::new();
    for file in context.files()? {
        if selected.admits_role_of(&file.path)? {
            let folder = folders.entry(folder_of(&file.path)).or_default();
            folder.files += 1;
            folder.is_shown |= selected.paths.admit(&file.path);
        }
    }
    for Dependency { user, used } in &dependencies {
        let (from, to) = (folder_of(user), folder_of(used));
        if from != to && selected.admits_role_of(user)? && selected.admits_role_of(used)? {
            folders.entry(from).or_default().used.insert(used);
            folders.entry(to).or_default().users.insert(user);
        }
    }
    let shown = folders.into_iter().filter(|(_, folder)| folder.is_shown);
    let rows = shown.map(|(folder, Folder { files, users, used, .. })| {
        let mut weights = BTreeMap::<String, usize>::new();
        used.iter().for_each(|file| *weights.entry(folder_of(file)).or_default() += 1);
        let mut uses: Vec<_> = weights.keys().cloned().collect();
        uses.sort_by_key(|name| Reverse(weights[name]));
        let (afferent, efferent) = (users.len(), used.len());
        let both = afferent + efferent;
        let instability = (both > 0).then(|| rounded(efferent as f64 / both as f64));
        Coupled { folder, files, afferent, efferent, instability, uses }
    });
    let mut rows: Vec<_> = rows.collect();
    rows.sort_by_key(|row| Reverse(row.afferent + row.efferent));
    let heading = "coupling: the outside files that use a folder (in) and that it uses (out); \
                   instability is out / (in + out)";
    Ok(Ranking::new(heading.to_owned(), rows, selected.paths.warning(context)?))
}

/// As in `src/cli/`, and `./` for the root. A depth of 0 merges nothing.
fn folder_name(file: &RepoPath, depth: Option<usize>) -> String {
    match file.folder() {
        folder if folder.is_root() => "./".to_owned(),
        folder => {
            let depth = depth.filter(|&depth| depth > 0).unwrap_or(usize::MAX);
            folder.as_str().split('/').take(depth).flat_map(|part| [part, "/"]).collect()
        }
    }
}

impl Ranked for Coupled {
    const COLUMNS: &[&str] = &["in", "out", "instability", "files", "folder", "uses"];

    /// Only the edges among the folders that are shown.
    fn picture(rows: &[Self]) -> Option<Picture> {
        let mut picture = Picture::default();
        for row in rows {
            picture.node(&row.folder);
            for used in row.uses.iter().filter(|&used| rows.iter().any(|it| it.folder == *used)) {
                picture.arrow(&row.folder, used, "uses".into(), Stroke::Solid);
            }
        }
        Some(picture)
    }

    fn cells(&self) -> Vec<String> {
        vec![
            self.afferent.to_string(),
            self.efferent.to_string(),
            self.instability.map_or_else(|| "-".to_owned(), |it| format!("{it:.2}")),
            self.files.to_string(),
            self.folder.clone(),
            some_of(&self.uses, MAX_FOLDERS_NAMED),
        ]
    }
}
