//! The diff of a rewrite or a rename, with the paths that `git apply` needs.

use std::ops::Range;
use std::path::{Path, PathBuf};

use kg_model::RepoPath;
use kg_project::{Worktree, secrets};
use kg_queries::Context;
use kg_search::patch;
use schemars::JsonSchema;
use serde::Serialize;

use crate::encoding::Encoding;

#[derive(Default)]
pub(crate) struct Diff {
    /// Each file, with the lines that name it.
    headers: Vec<(RepoPath, String)>,
    /// The position of each hunk's file, and its text.
    hunks: Vec<(usize, String)>,
    /// The top of the repository, if the diff does not apply in the current folder.
    pub applies_only_in: Option<PathBuf>,
}

/// An error says why the change cannot be shown.
pub(crate) fn hunks(encoding: Encoding, old: &str, new: &str) -> Result<Vec<String>, &'static str> {
    if encoding != Encoding::Utf8 {
        return Err("a diff cannot hold UTF-16, though writing can change it");
    }
    patch::hunks(old, new, secrets::find)
        .ok_or("its diff would show a secret, though writing can change it")
}

impl Diff {
    /// Paths start at the top of the repository, or at the root if there is none.
    ///
    /// With headers in git's own style, the diff also applies in a sub-folder. But there git
    /// silently skips files outside that folder. A diff with such files therefore gets plain
    /// headers, which make git fail instead.
    ///
    /// `moves` has the old and the new path of each file that moves.
    pub fn new(
        context: &Context,
        files: Vec<(RepoPath, Vec<String>)>,
        moves: &[(RepoPath, RepoPath)],
    ) -> Self {
        let (root, current) = (context.root(), context.current_folder());
        let worktree = Worktree::enclosing(root);
        let top = worktree.as_ref().map_or(root, Worktree::top);
        let is_below_top = |folder: &Path| folder != top && folder.starts_with(top);
        let holds_all = files.iter().all(|(file, _)| file.on_disk(root).starts_with(&current));
        let is_astray = is_below_top(&current) && !holds_all;
        let in_git_style =
            worktree.is_some() && !is_astray && (is_below_top(&current) || is_below_top(root));
        let folders = root.strip_prefix(top).into_iter().flatten();
        let prefix: String = folders.map(|name| format!("{}/", name.display())).collect();
        let mut diff = Self { applies_only_in: is_astray.then(|| top.into()), ..Self::default() };
        for (at, (file, hunks)) in files.into_iter().enumerate() {
            let path = format!("{prefix}{file}");
            let header = match moves.iter().find(|it| it.0 == file) {
                Some((_, to)) => patch::header_of_move(&path, &format!("{prefix}{to}")),
                None => patch::header(&path, in_git_style),
            };
            diff.headers.push((file, header));
            diff.hunks.extend(hunks.into_iter().map(|hunk| (at, hunk)));
        }
        diff
    }

    pub fn hunks(&self) -> usize {
        self.hunks.len()
    }

    /// These hunks, by file.
    pub fn page(&self, page: Range<usize>) -> impl Iterator<Item = (&RepoPath, String)> {
        self.hunks[page].chunk_by(|a, b| a.0 == b.0).map(|own| {
            let (file, header) = &self.headers[own[0].0];
            (file, own.iter().fold(header.clone(), |diff, (_, hunk)| diff + hunk))
        })
    }
}

#[derive(Serialize, JsonSchema)]
#[schemars(inline)]
pub(crate) struct Changed<'a> {
    id: &'a RepoPath,
    file: &'a RepoPath,
    line: i32,
    /// Absent once it is written.
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
}

impl<'a> Changed<'a> {
    pub fn new(file: &'a RepoPath, diff: Option<String>) -> Self {
        Self { id: file, file, line: 1, diff }
    }
}
