//! Narrows an answer to some paths.

use globset::{GlobBuilder, GlobSet};
use kg_model::RepoPath;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Error, ErrorKind};

#[derive(Clone, Debug, Default, clap::Args, Deserialize, JsonSchema)]
pub(crate) struct PathFilter {
    /// Only results in these files, folders or globs
    #[arg(long, value_name = "GLOB")]
    #[serde(default)]
    pub path: Vec<String>,
    /// No results in these files, folders or globs
    #[arg(long, value_name = "GLOB")]
    #[serde(default)]
    pub exclude: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Paths {
    only: GlobSet,
    never: GlobSet,
}

impl PathFilter {
    pub fn compile(&self) -> Result<Paths, Error> {
        Ok(Paths { only: globs(&self.path)?, never: globs(&self.exclude)? })
    }
}

impl Paths {
    pub fn admit(&self, path: &RepoPath) -> bool {
        (self.only.is_empty() || self.only.is_match(path.as_str()))
            && !self.never.is_match(path.as_str())
    }

    /// Says so if no indexed file passes, since an empty answer would then mislead.
    pub fn warning(&self, context: &crate::Context) -> Result<Option<String>, Error> {
        let is_open = self.only.is_empty() && self.never.is_empty();
        let admits_any = is_open || context.files()?.iter().any(|file| self.admit(&file.path));
        Ok((!admits_any)
            .then(|| "no indexed file passes the path filters, which start at the root".into()))
    }
}

/// As in `.gitignore`: `*` stays within a folder, a folder covers all below it, and a pattern without
/// a `/` matches at any depth.
pub(crate) fn globs(patterns: &[String]) -> Result<GlobSet, Error> {
    let refuse = |cause: globset::Error| {
        Error::new(ErrorKind::BadRequest, cause.to_string())
            .with_advice("give a path or a glob from the root, such as `src/api` or `src/**/*.py`")
    };
    let mut set = GlobSet::builder();
    for pattern in patterns {
        let bare = pattern.trim_start_matches("./").trim_matches('/');
        let is_anchored = pattern.trim_end_matches('/').contains('/');
        let lead = if is_anchored { "" } else { "**/" };
        // Brackets are also part of real names, as in `pages/[id].tsx`.
        let forms = if matches!(bare, "" | ".") {
            ["**".into(), "**".into()]
        } else {
            [bare.to_owned(), globset::escape(bare)]
        };
        for glob in
            forms.iter().flat_map(|form| [format!("{lead}{form}"), format!("{lead}{form}/**")])
        {
            set.add(GlobBuilder::new(&glob).literal_separator(true).build().map_err(refuse)?);
        }
    }
    set.build().map_err(refuse)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_read_as_in_an_ignore_file() {
        let paths = ["a.py", "src/a.py", "src/api/b.py", "lib/src/c.go", "pages/[id].tsx"];
        let matching = |pattern: &str| {
            let globs = globs(&[pattern.to_owned()]).unwrap();
            paths.into_iter().filter(|path| globs.is_match(path)).collect::<Vec<_>>()
        };
        assert_eq!(matching("*.py"), paths[..3]);
        assert_eq!(matching("src"), paths[1..4]);
        assert_eq!(matching("./src/"), paths[1..3]);
        assert_eq!(matching("src/*.py"), ["src/a.py"]);
        assert_eq!(matching("pages/[id].tsx"), ["pages/[id].tsx"]);
        assert_eq!(matching("."), paths);
        assert!(globs(&["a/{b".to_owned()]).is_err());
    }
}
