use std::path::Path;
use std::sync::Arc;

use kg_project::{LastIndex, Options, Progress, Project};

use crate::{Audience, Context, Error};

/// The index of one checkout, for a caller that waits until it is fresh.
#[derive(Clone, Debug)]
pub struct Index(pub(crate) Arc<Project>);

impl Index {
    /// Without `root`, takes the enclosing git worktree, else the current folder.
    pub fn open(root: Option<&Path>, options: &Options) -> Result<Self, Error> {
        Ok(Self(Arc::new(Project::open(root, options)?)))
    }

    /// Takes in every change made so far, however long that takes.
    pub fn refresh(&self, progress: &(dyn Fn(Progress) + Sync)) -> Result<Context, Error> {
        Ok(Context::new(Arc::clone(&self.0), self.fresh(progress)?, Audience::CommandLine))
    }

    pub(crate) fn fresh(&self, progress: &(dyn Fn(Progress) + Sync)) -> Result<LastIndex, Error> {
        let (snapshot, summary) = self.0.refresh(progress)?;
        Ok(LastIndex { snapshot, summary, changed: Vec::new() })
    }
}

/// What a refresh is doing, in a few words.
pub fn describe_progress(progress: Progress) -> String {
    match progress {
        Progress::Scanning => "looking for changes".into(),
        Progress::Waiting => "waiting for another kg that is indexing this checkout".into(),
        Progress::Extracting { done, total } => format!("parsing {done} of {total} files"),
        Progress::Linking => "resolving names".into(),
        Progress::Importing => "reading the SCIP indexes".into(),
        Progress::Loading => "writing the graph".into(),
        Progress::Downloading => "fetching the model".into(),
        Progress::Embedding { done, total } => format!("embedding {done} of {total} symbols"),
    }
}
