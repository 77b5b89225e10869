//! The pinned projects, and the repository that records them.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::registry::Package;

const PROJECTS: &str = "gold-corpus/projects";
/// Only timed, so they have no answers.
const LARGE_PROJECTS: &str = "gold-corpus/large";
/// Their answers come from running their tests.
const SUITES: &str = "gold-corpus/suites";

pub struct Corpus {
    repository: PathBuf,
}

/// A `project.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Project {
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub folder: PathBuf,
    pub language: ProjectLanguage,
    pub split: Split,
    /// Only a suite has one.
    pub kind: Option<Kind>,
    /// Globs of the files to keep. None keeps all.
    #[serde(default)]
    pub include: Vec<String>,
    #[serde(default)]
    pub exclude: Vec<String>,
    /// Whether it is also scored with indexers and language servers, which take far longer.
    #[serde(default)]
    pub upper_rungs: bool,
    #[serde(rename = "package")]
    pub packages: Vec<Package>,
    /// Only the oracle reads this table.
    #[serde(rename = "oracle")]
    _oracle: Option<IgnoredAny>,
    /// Only the recorder reads this one.
    #[serde(rename = "suite")]
    _suite: Option<IgnoredAny>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Library,
    Application,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum ProjectLanguage {
    C,
    Cpp,
    Csharp,
    Go,
    Java,
    Javascript,
    Kotlin,
    Php,
    Python,
    Ruby,
    Rust,
    Typescript,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Split {
    Tuning,
    /// Scored, and never inspected.
    HeldOut,
}

impl Corpus {
    pub fn open(repository: &Path) -> Result<Self> {
        ensure!(
            repository.join(PROJECTS).is_dir(),
            "{} has no {PROJECTS}; pass kg's repository as --repository",
            repository.display()
        );
        Ok(Self { repository: repository.canonicalize()? })
    }

    /// The projects named, or all of them, ordered by language, split and name.
    pub fn projects(&self, names: &[String]) -> Result<Vec<Project>> {
        self.projects_in(PROJECTS, names)
    }

    pub fn large_projects(&self, names: &[String]) -> Result<Vec<Project>> {
        self.projects_in(LARGE_PROJECTS, names)
    }

    pub fn suites(&self, names: &[String]) -> Result<Vec<Project>> {
        self.projects_in(SUITES, names)
    }

    fn projects_in(&self, folder: &str, names: &[String]) -> Result<Vec<Project>> {
        let mut known = Vec::new();
        for entry in fs::read_dir(self.path(folder))? {
            let entry = entry?;
            if entry.path().join("project.toml").is_file() {
                known.push(entry.file_name().to_string_lossy().into_owned());
            }
        }
        known.sort();
        for name in names {
            ensure!(known.contains(name), "no project `{name}`; choose from {}", known.join(", "));
        }
        known.retain(|name| names.is_empty() || names.contains(name));
        let mut projects =
            known.into_iter().map(|name| self.project(folder, name)).collect::<Result<Vec<_>>>()?;
        projects.sort_by_key(|project| (project.language, project.split));
        Ok(projects)
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.repository.join(file)
    }

    /// `None` when there is no such file.
    pub fn read(&self, file: &str) -> Result<Option<String>> {
        match fs::read_to_string(self.path(file)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            outcome => outcome.map(Some).with_context(|| format!("cannot read {file}")),
        }
    }

    /// Replaces the file whole. An unchanged one keeps its time, so that nothing is rebuilt.
    pub fn write(&self, file: &str, text: &str) -> Result<()> {
        if self.read(file)?.as_deref() == Some(text) {
            return Ok(());
        }
        let temp = self.path(&format!("{file}.{}.tmp", std::process::id()));
        fs::write(&temp, text)
            .and_then(|()| fs::rename(&temp, self.path(file)))
            .with_context(|| format!("cannot write {file}"))
    }

    fn project(&self, parent: &str, name: String) -> Result<Project> {
        let folder = self.path(parent).join(&name);
        let text = fs::read_to_string(folder.join("project.toml"))?;
        let project =
            toml::from_str(&text).with_context(|| format!("{parent}/{name}/project.toml"))?;
        Ok(Project { name, folder, ..project })
    }
}

impl Project {
    /// Relative to the repository.
    pub fn answers_file(&self) -> String {
        format!("{}/{}/answers.tsv", if self.is_suite() { SUITES } else { PROJECTS }, self.name)
    }

    /// A suite may share its name with a project, and have other files.
    pub fn name_in_cache(&self) -> String {
        format!("{}{}", self.name, if self.is_suite() { ".suite" } else { "" })
    }

    fn is_suite(&self) -> bool {
        self.folder.parent().is_some_and(|parent| parent.ends_with(SUITES))
    }
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Library => "library",
            Self::Application => "application",
        }
    }
}

impl ProjectLanguage {
    pub fn name(self) -> &'static str {
        match self {
            Self::C => "c",
            Self::Cpp => "cpp",
            Self::Csharp => "csharp",
            Self::Kotlin => "kotlin",
            Self::Php => "php",
            Self::Ruby => "ruby",
            Self::Go => "go",
            Self::Java => "java",
            Self::Javascript => "javascript",
            Self::Python => "python",
            Self::Rust => "rust",
            Self::Typescript => "typescript",
        }
    }
}

impl Split {
    pub fn name(self) -> &'static str {
        match self {
            Self::Tuning => "tuning",
            Self::HeldOut => "held-out",
        }
    }
}
