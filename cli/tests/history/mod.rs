//! Git's history in the graph, on repositories that git itself writes.

mod clones;
mod companions;
mod hotspots;
mod tracing;

use std::time::SystemTime;

use crate::repo::{Repo, Run, column};

pub const ADA: &str = "Ada <ada@example.com>";

/// A checkout with a repository in it.
pub struct Tracked(pub Repo);

impl std::ops::Deref for Tracked {
    type Target = Repo;

    fn deref(&self) -> &Repo {
        &self.0
    }
}

impl Tracked {
    /// Commits `files` as `start`.
    pub fn new(files: &str) -> Self {
        let repo = Self::unborn(files);
        repo.record("start");
        repo
    }

    pub fn unborn(files: &str) -> Self {
        let repo = Self(Repo::new(files));
        repo.init();
        repo
    }

    /// Replaces the one occurrence of `old` in a file.
    #[track_caller]
    pub fn edit(&self, path: &str, old: &str, new: &str) -> &Self {
        let text = std::fs::read_to_string(self.path(path)).unwrap();
        assert_eq!(text.matches(old).count(), 1, "{old} in {text}");
        self.write(path, text.replace(old, new));
        self
    }

    /// Commits the whole tree.
    pub fn record(&self, subject: &str) {
        self.record_as(subject, ADA, 0);
    }

    pub fn record_as(&self, subject: &str, author: &str, days_ago: u64) {
        let time = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() - days_ago * 24 * 60 * 60;
        self.git(&["add", "-A"]);
        let mut git = self.git_command();
        git.env("GIT_COMMITTER_DATE", format!("{time} +0000"));
        Run::of(git.args(["commit", "-q", "--allow-empty", "--author", author, "-m", subject]))
            .ok();
    }

    /// One line for each file and symbol, with the subjects of the commits that changed it.
    fn touches(&self) -> String {
        self.lines(
            "MATCH (c:Commit)-[t:TOUCHED]->(x) WITH coalesce(x.id, x.path) AS id, \
             collect(c.subject + ' +' + string(t.added) + ' -' + string(t.deleted)) AS touches \
             RETURN id + ': ' + list_to_string(', ', list_sort(touches)) AS line ORDER BY id",
        )
    }

    /// The column `line` of a statement's rows.
    fn lines(&self, query: &str) -> String {
        let answer = self.json(&["cypher", query]);
        column(&answer["results"], "line").iter().map(|line| format!("{line}\n")).collect()
    }
}
