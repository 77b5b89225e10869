use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use kg_project::{LastIndex, Options, Progress, Project};

use crate::{Audience, Context, Error, Stopped};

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

    /// Like [`Index::refresh`], but stops soon after `deadline`. A later refresh goes on from there.
    pub fn refresh_by(
        &self,
        deadline: Instant,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Result<Context, Stopped>, Error> {
        let (snapshot, summary) = match self.0.refresh_by(Some(deadline), progress) {
            Err(kg_project::Error::OutOfTime(unfinished)) => return Ok(Err(Stopped(unfinished))),
            outcome => outcome?,
        };
        let fresh = LastIndex { snapshot, summary, changed: Vec::new() };
        Ok(Ok(Context::new(Arc::clone(&self.0), fresh, Audience::CommandLine)))
    }

    /// See [`kg_project::watch`].
    pub fn watch(&self, poll: bool, look: impl FnMut(Option<String>) -> ControlFlow<()>) {
        kg_project::watch(self.0.root(), poll, look);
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
