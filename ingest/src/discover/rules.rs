//! The ignore rules in force in one folder.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::ignore_file::IgnoreFile;
use super::repository::Repository;
use crate::source::{decode, read_bytes, read_regular_file};
use crate::{ReadError, Worktree};

pub(crate) const KGIGNORE: &str = ".kgignore";
/// The ignore files, with the strongest first. Among files of one name, the one in the nearest
/// folder decides.
const IGNORE_FILES: [&str; 3] = [KGIGNORE, ".ignore", ".gitignore"];
const GIT: usize = 2;

/// Entries that mark their folder as a Python environment or a tool's cache, whatever its name.
const MARKS_OF_NO_SOURCE: [&str; 3] = ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"];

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
    /// Git's rules ignore it, but it is tracked or holds tracked files.
    Tracked,
    /// Named by a `!` rule.
    Wanted,
    Unmentioned,
}

/// The files that were consulted on entering a folder.
#[derive(Default)]
pub(super) struct RuleSources {
    /// The files that decided the rules, or that would have.
    pub files: Vec<PathBuf>,
    /// The folder's ignore files that could not be read.
    pub failures: Vec<(&'static str, ReadError)>,
}

#[derive(Clone, Default)]
pub(super) struct Rules {
    /// The folder's path from the outermost folder whose rules count, with a `/` after each name.
    folder: Vec<u8>,
    /// For each of [`IGNORE_FILES`], the files of that name from the top down.
    files: [Vec<Arc<IgnoreFile>>; IGNORE_FILES.len()],
    /// The enclosing repository, and the length of the path to its top within `folder`.
    repository: Option<(Arc<Repository>, usize)>,
    /// Git's rules ignore this folder or one above it.
    takes_only_tracked: bool,
    /// This is the root or is named by a `!` rule, so it is entered even if it is a virtual
    /// environment or another worktree.
    is_wanted: bool,
}

impl Rules {
    /// The rules that reach `root` from the worktree around it, so that a sub-folder lists the
    /// same files as it does from the top. Those that would hide the root itself do not count.
    pub fn above(root: &Path, reading: &mut RuleSources) -> Self {
        let mut rules = Self::default();
        if let Some(worktree) = Worktree::enclosing(root).filter(|it| it.top() != root) {
            rules.add_worktree(&worktree, reading);
            let way = root.ancestors().take_while(|it| it.starts_with(worktree.top()));
            for step in Vec::from_iter(way).windows(2).rev() {
                rules.add_files(step[1], |_| true, reading);
                let name = step[0].file_name().unwrap_or_default().as_encoded_bytes();
                if rules.by_files(name, true) == Verdict::Ignored {
                    rules.unignore(name);
                }
                rules = rules.below(name, rules.by_files(name, true));
            }
            reading.failures.clear();
        }
        Self { is_wanted: true, ..rules }
    }

    /// The rules that the subfolder `name` inherits, given its verdict.
    pub fn below(&self, name: &[u8], verdict: Verdict) -> Self {
        Self {
            folder: [&self.folder, name, b"/"].concat(),
            takes_only_tracked: self.takes_only_tracked || verdict == Verdict::Tracked,
            is_wanted: verdict == Verdict::Wanted,
            ..self.clone()
        }
    }

    /// Adds the rules of `folder` itself. `None` if nothing in it may be read.
    pub fn enter(
        mut self,
        folder: &Path,
        has: impl Fn(&str) -> bool,
        reading: &mut RuleSources,
    ) -> Option<Self> {
        let worktree = has(".git").then(|| Worktree::at(folder)).flatten();
        let is_foreign = worktree.as_ref().is_some_and(Worktree::is_linked)
            || MARKS_OF_NO_SOURCE.into_iter().any(&has);
        if is_foreign && !self.is_wanted {
            return None;
        }
        if let Some(worktree) = &worktree {
            self.add_worktree(worktree, reading);
        }
        self.add_files(folder, has, reading);
        // Skip the whole folder if its `.kgignore` is unreadable, since it is unknown what that was
        // meant to hide.
        reading.failures.iter().all(|(name, _)| *name != KGIGNORE).then_some(self)
    }

    /// Adds a `.kgignore` for this folder that comes from a commit and not from the disk.
    pub fn add_kgignore(&mut self, text: &str) {
        self.add(0, text);
    }

    pub fn verdict(&self, name: &str, is_folder: bool) -> Verdict {
        let is_tools_own = || IGNORED_BY_DEFAULT.contains(&name);
        match self.by_files(name.as_bytes(), is_folder) {
            Verdict::Tracked | Verdict::Unmentioned if is_tools_own() => Verdict::Ignored,
            verdict => verdict,
        }
    }

    pub fn by_files(&self, name: &[u8], is_folder: bool) -> Verdict {
        let path = [&self.folder, name].concat();
        let ignore = |kinds: &[Vec<Arc<IgnoreFile>>]| {
            let mut files = kinds.iter().flat_map(|files| files.iter().rev());
            files.find_map(|file| file.ignores(&path, is_folder))
        };
        let is_tracked = || {
            let repository = self.repository.as_ref();
            repository.is_some_and(|(repository, top)| repository.tracks(&path[*top..], is_folder))
        };
        if self.takes_only_tracked && !is_tracked() {
            return Verdict::Ignored;
        }
        match ignore(&self.files[..GIT]) {
            Some(true) => Verdict::Ignored,
            Some(false) => Verdict::Wanted,
            None => match ignore(&self.files[GIT..]) {
                Some(true) if is_tracked() => Verdict::Tracked,
                Some(true) => Verdict::Ignored,
                Some(false) => Verdict::Wanted,
                None => Verdict::Unmentioned,
            },
        }
    }

    /// Git's rules stop at the edge of a repository.
    fn add_worktree(&mut self, worktree: &Worktree, reading: &mut RuleSources) {
        let repository = Arc::new(Repository::of(worktree, &mut reading.files));
        self.repository = Some((Arc::clone(&repository), self.folder.len()));
        self.takes_only_tracked = false;
        self.files[GIT].clear();
        let real = repository.exclude_files.iter().flat_map(|file| file.canonicalize());
        for bytes in real.flat_map(|file| read_bytes(&file)) {
            self.add(GIT, &decode(&bytes).0);
        }
    }

    fn add_files(&mut self, folder: &Path, has: impl Fn(&str) -> bool, reading: &mut RuleSources) {
        for (kind, name) in IGNORE_FILES.into_iter().enumerate().filter(|(_, name)| has(name)) {
            let mut file = folder.join(name);
            reading.files.push(file.clone());
            // Like git, kg does not follow a symlink to a `.gitignore`. It does follow one to a
            // `.kgignore`, since ignoring that would expose files.
            if name == KGIGNORE
                && file.is_symlink()
                && let Ok(real) = file.canonicalize()
            {
                reading.files.push(real.clone());
                file = real;
            }
            let text = match kind {
                // Line ends are left as they are, because git does not treat a lone CR as one.
                GIT => read_bytes(&file).map(|bytes| decode(&bytes).0.into_owned()),
                _ => read_regular_file(&file),
            };
            match text {
                Ok(text) => self.add(kind, &text),
                Err(ReadError::Missing) => {}
                Err(error) => reading.failures.push((name, error)),
            }
        }
    }

    fn add(&mut self, kind: usize, text: &str) {
        let ignores_case = self.repository.as_ref().is_some_and(|(it, _)| it.ignores_case);
        self.files[kind].push(Arc::new(IgnoreFile::new(text, self.folder.len(), ignores_case)));
    }

    /// Drops the rules that ignore the folder `name`.
    fn unignore(&mut self, name: &[u8]) {
        let path = [&self.folder, name].concat();
        for file in self.files.iter_mut().flatten() {
            *file = Arc::new(file.unignoring(&path));
        }
        self.takes_only_tracked = false;
    }
}
