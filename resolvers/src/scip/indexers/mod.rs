//! Finds which SCIP indexers apply to a checkout, and runs them.
//!
//! An indexer builds the project, and so can run its code. Nothing here starts unasked.

mod run;

use std::fmt;
use std::path::Path;

use kg_languages::tools::{Indexer, group};
use kg_languages::{HasSpec, families};
use kg_model::{Family, Layout, RepoPath, Role, SourceFile};

pub use self::run::Failure;

/// A manifest below one of these is a test's input, and need not even build.
const FIXTURE_FOLDERS: &[&str] = &["testdata", "fixtures", "__fixtures__"];

/// One run of one indexer.
#[derive(Debug)]
pub struct Job<'a> {
    indexer: &'static Indexer,
    root: &'a Path,
    layout: &'a Layout,
    /// Where it runs. The paths in its index start there.
    pub folder: RepoPath,
    files: Vec<RepoPath>,
}

/// A job for each project that has one of `files`, installed or not. An outer project comes before
/// those inside it. `root` is canonical.
pub fn jobs<'a>(root: &'a Path, files: &[SourceFile], layout: &'a Layout) -> Vec<Job<'a>> {
    let own: Vec<_> = files.iter().filter(|file| is_own(file)).collect();
    let mut jobs = Vec::new();
    for family in families() {
        let Some(indexer) = &family.spec().tools.indexer else { continue };
        let files = own.iter().filter(|file| file.facts.language.family() == family);
        let paths = files.map(|file| &file.path);
        let projects = group(paths, |folder| (indexer.project)(root, folder));
        jobs.extend(projects.into_iter().map(|(folder, files)| Job {
            indexer,
            root,
            layout,
            folder,
            files,
        }));
    }
    jobs
}

/// The indexer for `family`, and the command that installs it.
pub fn indexer_for(family: Family) -> Option<(&'static str, &'static str)> {
    family.spec().tools.indexer.as_ref().map(|it| (it.program, it.install))
}

impl Job<'_> {
    pub fn program(&self) -> &'static str {
        self.indexer.program
    }

    /// The command that installs [`Job::program`].
    pub fn install_command(&self) -> &'static str {
        self.indexer.install
    }
}

impl fmt::Display for Job<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.program())?;
        if self.folder.is_root() { Ok(()) } else { write!(f, " in {}", self.folder) }
    }
}

fn is_own(file: &SourceFile) -> bool {
    file.role != Role::Vendored
        && !file.path.ancestors().any(|folder| FIXTURE_FOLDERS.contains(&folder.file_name()))
}
