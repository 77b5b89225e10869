//! Narrows an answer to some paths.

use kg_model::RepoPath;
use kg_project::PathPattern;
use kg_reply::listing::counted;
use kg_reply::{Error, ErrorKind};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Context;

#[derive(Clone, Debug, Default, clap::Args, Deserialize, JsonSchema)]
pub(crate) struct PathFilter {
    /// Only results in these files, folders or globs
    #[arg(long, alias = "glob", value_name = "GLOB")]
    #[serde(default)]
    pub path: Vec<String>,
    /// No results in these files, folders or globs
    #[arg(long, value_name = "GLOB")]
    #[serde(default)]
    pub exclude: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Paths {
    only: Vec<PathPattern>,
    never: Vec<PathPattern>,
}

impl PathFilter {
    pub fn compile(&self) -> Result<Paths, Error> {
        let refuse = |problem: String| {
            let (message, advice) = problem.split_once('\n').unwrap_or((&problem, ""));
            Error::new(ErrorKind::BadRequest, message).with_advice(advice)
        };
        let compile = |written: &[String]| -> Result<_, Error> {
            written
                .iter()
                .map(|pattern| PathPattern::try_from(pattern.clone()).map_err(refuse))
                .collect()
        };
        Ok(Paths::new(compile(&self.path)?, compile(&self.exclude)?))
    }
}

impl Paths {
    pub fn new(only: Vec<PathPattern>, never: Vec<PathPattern>) -> Self {
        Self { only, never }
    }

    pub fn admit(&self, path: &RepoPath) -> bool {
        let matches =
            |patterns: &[PathPattern]| patterns.iter().any(|pattern| pattern.matches(path));
        (self.only.is_empty() || matches(&self.only)) && !matches(&self.never)
    }

    /// Says how many of the places in `files` do not pass, if any.
    pub fn hiding<'a>(&self, files: impl Iterator<Item = &'a RepoPath>) -> Option<String> {
        let hidden = files.filter(|file| !self.admit(file)).count();
        (hidden > 0).then(|| format!("the path filters hide {}", counted(hidden, "place")))
    }

    /// Says so if no indexed file passes, since an empty answer would then mislead.
    pub fn warning(&self, context: &Context) -> Result<Option<String>, Error> {
        let is_open = self.only.is_empty() && self.never.is_empty();
        let admits_any = is_open || context.files()?.iter().any(|file| self.admit(&file.path));
        Ok((!admits_any)
            .then(|| "no indexed file passes the path filters, which start at the root".into()))
    }
}
