//! The two trees of a diff, linked. The graph has only the working tree, and no edge to a removed symbol.

use std::collections::HashMap;

use kg_model::{Links, RepoPath};
use kg_project::Analysis;
use kg_project::diff::{ChangedFile, Comparison};
use kg_reply::Error;

use crate::Context;

pub(super) struct Sides<'a> {
    pub base: Side,
    pub head: Side,
    by_old_path: HashMap<&'a RepoPath, &'a ChangedFile>,
    by_new_path: HashMap<&'a RepoPath, &'a ChangedFile>,
}

pub(super) struct Side {
    pub analysis: Analysis,
    /// With the edges of every rung.
    pub links: Links,
}

impl<'a> Sides<'a> {
    pub fn of(context: &Context, comparison: &'a Comparison) -> Result<Self, Error> {
        let project = context.project();
        let store = project.read_evidence().unwrap_or_default();
        let side = |analysis: Analysis| Side {
            links: analysis.ladder().apply_evidence(&store).links,
            analysis,
        };
        let base = side(project.analyse_at(&comparison.base, &|_| {})?);
        let head = side(match &comparison.head {
            Some(commit) => project.analyse_at(commit, &|_| {})?,
            None => project.analyse(&|_| {})?,
        });
        let files = comparison.files.iter();
        Ok(Self {
            base,
            head,
            by_old_path: files
                .clone()
                .filter_map(|it| Some((&it.old.as_ref()?.path, it)))
                .collect(),
            by_new_path: files.filter_map(|it| Some((&it.new.as_ref()?.path, it))).collect(),
        })
    }

    pub fn change_of(&self, old_path: &RepoPath) -> Option<&'a ChangedFile> {
        self.by_old_path.get(old_path).copied()
    }

    /// Where a line of the base is after the diff. `None` if its file is gone.
    pub fn place_now<'s>(&'s self, path: &'s RepoPath, line: u32) -> Option<(&'s RepoPath, u32)> {
        match self.change_of(path) {
            Some(change) => Some((&change.new.as_ref()?.path, change.line_now(line))),
            None => Some((path, line)),
        }
    }

    /// Whether the diff wrote this line of the head.
    pub fn is_new_line(&self, path: &RepoPath, line: u32) -> bool {
        self.by_new_path.get(path).is_some_and(|change| {
            change.old.is_none() || change.hunks.iter().any(|hunk| hunk.new.contains(&line))
        })
    }
}
