//! The ignore rules in force in one folder.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::source::read_regular_file;
use crate::{ReadError, Worktree};

/// Strongest first. Among files of one name, the nearest decides.
const IGNORE_FILES: [&str; 3] = [".kgignore", ".ignore", ".gitignore"];
const GIT: usize = 2;

/// Names that only tools use. `build`, `dist`, `target` and `vendor` can be real source.
const IGNORED_BY_DEFAULT: &[&str] = &[
    ".angular",
    ".bzr",
    ".eggs",
    ".gradle",
    ".hg",
    ".ipynb_checkpoints",
    ".jj",
    ".next",
    ".nox",
    ".nuxt",
    ".pnp.cjs",
    ".pnp.loader.mjs",
    ".pnpm-store",
    ".svelte-kit",
    ".svn",
    ".tox",
    ".turbo",
    ".venv",
    ".yarn",
    "__MACOSX",
    "__pycache__",
    "bower_components",
    "node_modules",
    "site-packages",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Ignored,
    /// Named by a `!` rule.
    Wanted,
    Unmentioned,
}

/// For each of [`IGNORE_FILES`], the files of that name from the top down.
///
/// Each step adds the files that it looked for to `read`.
#[derive(Clone, Default)]
pub(super) struct Rules([Vec<Arc<Gitignore>>; IGNORE_FILES.len()]);

impl Rules {
    /// The rules that reach `root` from the worktree around it, so that a sub-folder lists the
    /// same files as it does from the top. Rules that hide the root itself do not count.
    pub(super) fn above(root: &Path, read: &mut Vec<PathBuf>) -> Self {
        let mut rules = Self::default();
        let Some(worktree) = Worktree::enclosing(root) else { return rules };
        rules.enter_worktree(&worktree, read);
        let way: Vec<_> =
            root.ancestors().take_while(|it| it.starts_with(worktree.top())).collect();
        for step in way.windows(2).rev() {
            rules.enter_folder(step[1], |_| true, read);
            if rules.by_files(step[0], true) == Verdict::Ignored {
                return Self::default();
            }
        }
        rules
    }

    /// Git's rules stop at the edge of a repository.
    pub(super) fn enter_worktree(&mut self, worktree: &Worktree, read: &mut Vec<PathBuf>) {
        read.push(worktree.exclude_file());
        read.extend(Some(worktree.top().join(".git")).filter(|link| link.is_file()));
        let excludes = read_regular_file(&worktree.exclude_file()).ok();
        self.0[GIT] = Vec::from_iter(excludes.and_then(|text| compile(worktree.top(), &text)));
    }

    /// Adds the ignore files that `folder` has, and returns those that could not be read.
    pub(super) fn enter_folder(
        &mut self,
        folder: &Path,
        has: impl Fn(&str) -> bool,
        read: &mut Vec<PathBuf>,
    ) -> Vec<(&'static str, ReadError)> {
        let mut failures = Vec::new();
        for (name, files) in IGNORE_FILES.into_iter().zip(&mut self.0).filter(|it| has(it.0)) {
            read.push(folder.join(name));
            match read_regular_file(&folder.join(name)) {
                Ok(text) => files.extend(compile(folder, &text)),
                Err(error) => failures.push((name, error)),
            }
        }
        failures
    }

    pub(super) fn verdict(&self, path: &Path, is_folder: bool) -> Verdict {
        let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        match self.by_files(path, is_folder) {
            Verdict::Unmentioned if IGNORED_BY_DEFAULT.contains(&name) => Verdict::Ignored,
            verdict => verdict,
        }
    }

    fn by_files(&self, path: &Path, is_folder: bool) -> Verdict {
        let mut files = self.0.iter().flat_map(|files| files.iter().rev());
        let verdict = files.find_map(|file| match file.matched(path, is_folder) {
            Match::None => None,
            Match::Ignore(_) => Some(Verdict::Ignored),
            Match::Whitelist(_) => Some(Verdict::Wanted),
        });
        verdict.unwrap_or(Verdict::Unmentioned)
    }
}

fn compile(folder: &Path, text: &str) -> Option<Arc<Gitignore>> {
    let mut builder = GitignoreBuilder::new(folder);
    for line in text.lines() {
        // As in git, a malformed pattern matches nothing and the others still count.
        if let Err(error) = builder.add_line(None, line) {
            tracing::debug!("an ignore rule in {} is malformed: {error}", folder.display());
        }
    }
    builder.build().ok().filter(|rules| !rules.is_empty()).map(Arc::new)
}
