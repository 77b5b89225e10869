use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use kg_project::config::Settings;
use kg_project::{Home, LastIndex, Options, Origin, Progress, Project};
use kg_reply::{Audience, Error};

use crate::Context;
use crate::questions::status::Stopped;

/// The index of one checkout, for a caller that waits until it is fresh.
#[derive(Clone, Debug)]
pub struct Index(Arc<Project>);

impl Index {
    /// Without `root`, takes the enclosing git worktree, else the current folder.
    pub fn open(root: Option<&Path>, options: &Options) -> Result<Self, Error> {
        Ok(Self(Arc::new(Project::open(root, options)?)))
    }

    /// Clones or updates the repository at `url`, in `folder` or in kg's own, and says where it is.
    /// `None` for what is no address of a repository.
    pub fn fetch(url: &str, folder: Option<&Path>) -> Result<Option<PathBuf>, Error> {
        Ok(Origin::parse(url)
            .map(|origin| origin.fetch(&Home::locate(None)?, folder))
            .transpose()?)
    }

    pub fn project(&self) -> &Arc<Project> {
        &self.0
    }

    pub fn root(&self) -> &Path {
        self.0.root()
    }

    pub fn settings(&self) -> Result<Settings, Error> {
        Ok(self.0.settings()?)
    }

    /// Takes in every change made so far, however long that takes.
    pub fn refresh(&self, progress: &(dyn Fn(Progress) + Sync)) -> Result<Context, Error> {
        let asked_at = Instant::now();
        Ok(Context::new(Arc::clone(&self.0), self.fresh(progress)?, Audience::CommandLine)
            .asked_since(asked_at))
    }

    /// Like [`Index::refresh`], for a question that [reads the overlay](crate::Question::reads_overlay).
    pub fn relink(&self, progress: &(dyn Fn(Progress) + Sync)) -> Result<Context, Error> {
        let asked_at = Instant::now();
        let context = match self.0.relink(progress)? {
            Some(fresh) => Context::of(Arc::clone(&self.0), fresh, Audience::CommandLine),
            None => self.refresh(progress)?,
        };
        Ok(context.asked_since(asked_at))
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

    pub fn fresh(&self, progress: &(dyn Fn(Progress) + Sync)) -> Result<LastIndex, Error> {
        let (snapshot, summary) = self.0.refresh(progress)?;
        Ok(LastIndex { snapshot, summary, changed: Vec::new() })
    }
}

/// The settings of the environment and of the user's own file, which hold for any checkout.
pub fn user_settings() -> Result<Settings, Error> {
    let file = Home::locate(None).map(|home| home.config_file).unwrap_or_default();
    Ok(Settings::read(&file, Default::default()).map_err(kg_project::Error::from)?)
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
        Progress::Summarising { done, total } => format!("summarising {done} of {total} symbols"),
        Progress::Tuning { done, total } => format!("asking {done} of {total} commits"),
    }
}

/// Where `kg mcp --http` keeps the token that it makes.
pub fn http_token_file() -> Result<std::path::PathBuf, Error> {
    Ok(Home::locate(None)?.data.join("http-token"))
}
