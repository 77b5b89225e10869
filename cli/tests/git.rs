//! Real git in a scratch checkout, free of the developer's own settings.

use std::process::Command;

use crate::repo::{Repo, Run};

impl Repo {
    /// A repository on the branch `main`, with `files` as its one commit.
    pub fn committed(files: &str) -> Self {
        let repo = Self::new(files);
        repo.init().commit();
        repo
    }

    pub fn init(&self) -> &Self {
        self.git(&["init", "--quiet", "--initial-branch=main"]);
        self
    }

    /// Commits the whole tree.
    pub fn commit(&self) -> &Self {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message=next"]);
        self
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        Run::of(self.git_command().args(args)).ok()
    }

    pub fn git_command(&self) -> Command {
        let mut git = self.program("git");
        git.env("GIT_CONFIG_NOSYSTEM", "1");
        git.args(["-c", "user.name=kg", "-c", "user.email=kg@example.invalid"]);
        git
    }
}
