//! The name and version of a package, and the version of it that another checkout asks for.

use kg_model::{Family, RepoPath};
use semver::{Version, VersionReq};
use serde_json::Value;

use crate::HasSpec;
use crate::manifests::{Manifests, ReadManifest, items};

/// Each function looks in one folder.
pub(crate) struct Packaging {
    pub release: fn(&mut Manifests, &RepoPath) -> Option<Release>,
    /// The version of the named package in a lock file.
    pub locked: fn(&mut Manifests, &RepoPath, &str) -> Option<String>,
    pub required: fn(&mut Manifests, &RepoPath, &str) -> Option<Requirement>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Release {
    pub name: String,
    /// `None` where a tag or a build tool supplies it.
    pub version: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Requirement {
    pub written: String,
    /// In Cargo's notation. A version must fit one of them.
    pub(crate) ranges: Vec<String>,
}

/// The package that holds `file`.
pub fn release_of(family: Family, file: &RepoPath, read: ReadManifest) -> Option<Release> {
    let (packaging, mut manifests) =
        (family.spec().api.packaging.as_ref()?, Manifests::unlisted(read));
    file.ancestors().find_map(|folder| (packaging.release)(&mut manifests, &folder))
}

/// What the code in `file` gets of `package`: the locked version, or else the one in its manifest.
pub fn requirement_of(
    family: Family,
    file: &RepoPath,
    package: &str,
    read: ReadManifest,
) -> Option<Requirement> {
    let (packaging, mut manifests) =
        (family.spec().api.packaging.as_ref()?, Manifests::unlisted(read));
    let locked = file.ancestors().find_map(|it| (packaging.locked)(&mut manifests, &it, package));
    locked.map(|it| Requirement::exact(&it)).or_else(|| {
        file.ancestors().find_map(|it| (packaging.required)(&mut manifests, &it, package))
    })
}

/// Reads the numbers that a version starts with, so that `v2.1` and `2.1.0.dev3` are both 2.1.0.
pub fn parse_version(written: &str) -> Option<Version> {
    let digits = written.trim().trim_start_matches('v');
    let end = digits.find(|it: char| !it.is_ascii_digit() && it != '.').unwrap_or(digits.len());
    let mut numbers = digits[..end].split('.').map(|it| it.parse().ok());
    let major = numbers.next()??;
    let [minor, patch] = [(); 2].map(|()| numbers.next().flatten().unwrap_or(0));
    Some(Version::new(major, minor, patch))
}

impl Requirement {
    /// `None` where either is no version, as with a branch or a path.
    pub fn admits(&self, version: &str) -> Option<bool> {
        let (version, mut fits) = (parse_version(version)?, None);
        for range in &self.ranges {
            fits = Some(VersionReq::parse(range).ok()?.matches(&version) || fits == Some(true));
        }
        fits
    }

    pub(crate) fn exact(written: &str) -> Self {
        let ranges = Vec::from_iter(parse_version(written).map(|it| format!("={it}")));
        Self { written: written.to_owned(), ranges }
    }
}

impl Release {
    pub(crate) fn of(table: &Value) -> Option<Self> {
        let version = table["version"].as_str().map(String::from);
        Some(Self { name: table["name"].as_str()?.to_owned(), version })
    }
}

/// Cargo, uv, Poetry and PDM all write a list of `[[package]]` tables.
pub(crate) fn locked_in_toml(
    manifests: &mut Manifests,
    lock: Option<RepoPath>,
    is_it: impl Fn(&str) -> bool,
) -> Option<String> {
    let lock = manifests.toml(&lock?)?;
    let mut found = items(&lock["package"]).filter_map(Release::of).filter(|it| is_it(&it.name));
    // With two versions locked, only the manifest tells which is meant.
    found.next().filter(|_| found.next().is_none())?.version
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admits(
        language: &str,
        manifest: (&str, &str),
        package: &str,
        version: &str,
    ) -> Option<bool> {
        let mut read =
            |path: &RepoPath| Ok((path.as_str() == manifest.0).then(|| manifest.1.to_owned()));
        let (family, file) = (crate::named(language).family(), RepoPath::new("src/a").unwrap());
        requirement_of(family, &file, package, &mut read)?.admits(version)
    }

    #[test]
    fn each_ecosystem_has_its_own_notation() {
        let pom = "<project><properties><v>2.1</v></properties><dependencies><dependency>\
            <groupId>g</groupId><artifactId>tax</artifactId><version>${v}</version>\
            </dependency></dependencies></project>";
        for (language, manifest, package, fitting, other) in [
            ("go", ("go.mod", "module a\nrequire b/tax v1.2.0"), "b/tax", "v1.2.0", "v1.3.0"),
            ("rust", ("Cargo.toml", "[dependencies]\ntax = '1.2'"), "tax", "1.3.0", "2.0.0"),
            (
                "rust",
                ("Cargo.lock", "[[package]]\nname = 'tax'\nversion = '1.2.0'"),
                "tax",
                "1.2.0",
                "1.3.0",
            ),
            (
                "typescript",
                ("package.json", r#"{"dependencies":{"tax":"1.2.0"}}"#),
                "tax",
                "1.2.0",
                "1.2.1",
            ),
            (
                "typescript",
                ("package.json", r#"{"dependencies":{"tax":">= 1 <2 || ^3"}}"#),
                "tax",
                "3.1.0",
                "2.0.0",
            ),
            (
                "python",
                ("requirements.txt", "taxes==9\nMy_Tax[x] ~= 1.2 # a"),
                "my-tax",
                "1.9",
                "2.0",
            ),
            (
                "python",
                ("pyproject.toml", "[project]\ndependencies = ['tax==1.2']"),
                "tax",
                "1.2.0",
                "1.2.1",
            ),
            (
                "python",
                ("pyproject.toml", "[tool.poetry.dependencies]\ntax = '^1.2'"),
                "tax",
                "1.4",
                "2",
            ),
            ("java", ("pom.xml", pom), "g:tax", "2.1-SNAPSHOT", "2.2"),
            ("java", ("build.gradle", "implementation 'g:tax:2.1'"), "g:tax", "2.1", "2.2"),
        ] {
            let verdicts = [fitting, other].map(|it| admits(language, manifest, package, it));
            assert_eq!(verdicts, [Some(true), Some(false)], "{manifest:?}");
        }
    }

    #[test]
    fn a_path_is_no_version() {
        let replaced = "module a\nrequire b/tax v0.0.0\nreplace b/tax => ../tax";
        assert_eq!(admits("go", ("go.mod", replaced), "b/tax", "v1.0.0"), None);
        let linked = r#"{"dependencies":{"tax":"file:../tax"}}"#;
        assert_eq!(admits("typescript", ("package.json", linked), "tax", "1.0.0"), None);
    }
}
