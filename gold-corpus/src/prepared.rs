//! A copy of a project that indexers and servers can build, kept in the cache with its indexes.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use anyhow::{Context, Result, ensure};
use kg_languages::tools::SearchPath;
use kg_model::{Layout, Rung};
use kg_resolvers::ladder::{EvidenceStore, Ladder};

use crate::corpus::{Corpus, Project, ProjectLanguage};
use crate::rungs::RungRunner;
use crate::sources::{CACHE_VARIABLE, Cache, copy_folder, sha256};

const PREPARE: &str = "gold-corpus/prepare";
const ERRORS: &str = "gold-corpus/errors";
/// A change to any of these may change what an indexer writes.
const INDEXER_RECIPES: &[&str] = &[
    "scripts/install-tools",
    ".ci/tools/package-lock.json",
    ".ci/tools/pom.xml",
    "languages/src/go/tools.rs",
    "languages/src/java/tools.rs",
    "languages/src/python/tools.rs",
    "languages/src/rust/tools.rs",
    "languages/src/script/tools.rs",
];

pub struct Prepared<'a> {
    corpus: &'a Corpus,
    /// The untouched sources, which the answers describe.
    sources: &'a Path,
    folder: PathBuf,
    _lock: fs::File,
}

impl<'a> Prepared<'a> {
    pub fn of(
        project: &Project,
        sources: &'a Path,
        corpus: &'a Corpus,
        cache: &Cache,
    ) -> Result<Self> {
        let _lock = cache.lock(&format!("{}.checkout", project.name))?;
        let folder = cache.folder.join("checkouts").join(&project.name);
        let manifest = project.folder.join("project.toml");
        fill_once(&folder, &[manifest.clone(), corpus.path(PREPARE)], || {
            crate::note(&format!("preparing {}", project.name));
            copy_folder(sources, &folder.join("project"))?;
            let mut prepare = Command::new(corpus.path(PREPARE));
            prepare.arg(project.language.name()).args([&folder, &manifest]);
            prepare.env(CACHE_VARIABLE, &cache.folder).stdin(Stdio::null()).stdout(io::stderr());
            let status = prepare.status().with_context(|| format!("cannot run {PREPARE}"))?;
            ensure!(status.success(), "{PREPARE} failed: {status}");
            Ok(())
        })?;
        Ok(Self { corpus, sources, folder, _lock })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn root(&self) -> PathBuf {
        self.folder.join("project")
    }

    /// The compiler's errors in `copy`, which lies in [`Self::folder`].
    pub fn errors(&self, language: ProjectLanguage, copy: &Path) -> Result<String> {
        let mut errors = Command::new(self.corpus.path(ERRORS));
        errors.arg(language.name()).current_dir(copy).stderr(io::stderr());
        let output = errors.output().with_context(|| format!("cannot run {ERRORS}"))?;
        ensure!(output.status.success(), "{ERRORS} failed: {}", output.status);
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    pub fn read_evidence(
        &self,
        rung: Rung,
        ladder: &Ladder<'_>,
        layout: &Layout,
    ) -> Result<EvidenceStore> {
        let root = self.root();
        let inherited = env::var_os("PATH").unwrap_or_default();
        let folders = [self.folder.join("bin")].into_iter().chain(env::split_paths(&inherited));
        let programs = SearchPath::from_variable(&env::join_paths(folders)?, &root);
        let runner = RungRunner { root: &root, sources: self.sources, programs, ladder, layout };
        if rung == Rung::Lsp {
            return runner.ask_servers();
        }
        let indexes = self.folder.join("indexes");
        let recipes: Vec<_> = INDEXER_RECIPES.iter().map(|file| self.corpus.path(file)).collect();
        fill_once(&indexes, &recipes, || runner.index(&indexes))?;
        runner.import(&indexes)
    }
}

/// Empties and fills `folder`, unless that was done since `recipes` last changed.
fn fill_once(folder: &Path, recipes: &[PathBuf], fill: impl FnOnce() -> Result<()>) -> Result<()> {
    let digest =
        |file: &PathBuf| sha256(file).with_context(|| format!("cannot read {}", file.display()));
    let stamp = recipes.iter().map(digest).collect::<Result<Vec<_>>>()?.join("\n");
    if fs::read_to_string(folder.join("stamp")).is_ok_and(|recorded| recorded == stamp) {
        return Ok(());
    }
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder)?;
    fill()?;
    Ok(fs::write(folder.join("stamp"), stamp)?)
}
