//! The version of a package, and the next one.

use kg_languages::packaging::{self, parse_version};
use kg_model::RepoPath;
use kg_project::git_says;
use kg_resolvers::boundary::Node;

use crate::Context;

kg_model::spelled_enum! {
    Bump {
        Patch = "patch",
        Minor = "minor",
        Major = "major",
    }
}

#[derive(Debug, Default)]
pub(crate) struct Release {
    pub name: Option<String>,
    pub version: Option<String>,
}

/// The package that holds `node`. Where its manifest has no version, the last tag before `commit` does.
pub(crate) fn release_of(
    context: &Context,
    commit: &str,
    node: &Node,
    read: impl Fn(&RepoPath) -> Option<String>,
) -> Release {
    let release = packaging::release_of(node.family, &node.file, &mut |path| Ok(read(path)));
    let (name, version) = release.map_or((None, None), |it| (Some(it.name), it.version));
    let tag = || {
        git_says(
            context.root(),
            &["describe", "--tags", "--abbrev=0", "--match=*[0-9].[0-9]*", commit],
        )
    };
    Release { name, version: version.or_else(tag).filter(|it| parse_version(it).is_some()) }
}

impl Bump {
    /// Before 1.0, each kind of change moves one place to the right.
    pub fn of(version: Option<&str>, breaks: bool, adds: bool) -> Self {
        let is_early = version.and_then(parse_version).is_some_and(|it| it.major == 0);
        match (breaks, adds, is_early) {
            (true, _, false) => Self::Major,
            (true, _, true) | (_, true, false) => Self::Minor,
            _ => Self::Patch,
        }
    }

    pub fn next(self, version: &str) -> Option<String> {
        let it = parse_version(version)?;
        Some(match self {
            Self::Major => format!("{}.0.0", it.major + 1),
            Self::Minor => format!("{}.{}.0", it.major, it.minor + 1),
            Self::Patch => format!("{}.{}.{}", it.major, it.minor, it.patch + 1),
        })
    }
}
