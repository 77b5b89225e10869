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
    pub fn next(self, version: &str) -> Option<String> {
        let it = parse_version(version)?;
        Some(match (self, it.major) {
            (Self::Major, 1..) => format!("{}.0.0", it.major + 1),
            (Self::Major, 0) | (Self::Minor, 1..) => format!("{}.{}.0", it.major, it.minor + 1),
            _ => format!("{}.{}.{}", it.major, it.minor, it.patch + 1),
        })
    }
}
