use std::path::{Path, PathBuf};

use kg_graph::{Snapshot, Snapshots};
use kg_ingest::{ReadError, check_real_path, export_revision, facts_of, read_source, read_text};
use kg_languages::listed_as;
use kg_model::{FileFacts, RepoPath, Rung};
use kg_resolvers::ladder::EvidenceStore;
use tempfile::TempDir;

use crate::cache::{CachedLinker, FactsCache, Folders};
use crate::config::{Config, Settings};
use crate::deadline::Deadline;
use crate::embedding::Embedding;
use crate::evidence::{EvidenceFile, warn_unless_followed};
use crate::extraction::Extraction;
use crate::history::{Histories, HistoryError, Span, WithHistory};
use crate::pool::in_own_pool;
use crate::ranking::LastPrecedents;
use crate::resident::Resident;
use crate::scan::{Scan, ScanMemory};
use crate::{Analysis, Error, Home, Progress, Summary, root};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Takes the place of `KG_HOME`.
    pub kg_home: Option<PathBuf>,
    /// Lets the root be the home folder or `/`. Errors call this `--allow-broad-root`.
    pub allow_broad_root: bool,
    /// Keeps the checkout's facts and links in memory after a refresh, which makes the next one quicker.
    pub stays_running: bool,
}

/// One checkout and its index, which any number of threads and processes may share.
#[derive(Debug)]
pub struct Project {
    root: PathBuf,
    pub(crate) folders: Folders,
    pub(crate) snapshots: Snapshots,
    pub(crate) evidence: EvidenceFile,
    pub(crate) resident: Resident,
    pub(crate) stays_running: bool,
    pub(crate) precedents: LastPrecedents,
    histories: Histories,
    embedding: Embedding,
}

/// The last published snapshot, which may be out of date.
#[derive(Clone, Debug)]
pub struct LastIndex {
    pub snapshot: Snapshot,
    pub summary: Summary,
    /// The paths that were added, removed or edited since, sorted.
    pub changed: Vec<String>,
}

impl Project {
    /// Finds the root and the cache, and neither reads the tree nor writes anything.
    ///
    /// Without `root`, takes the enclosing git worktree, else the current folder.
    pub fn open(root: Option<&Path>, options: &Options) -> Result<Self, Error> {
        let root = root::find(root)?;
        if !options.allow_broad_root {
            root::refuse_broad(&root)?;
        }
        let folders = Folders::locate(&root, options.kg_home.as_deref())?;
        let (snapshots, evidence) =
            (Snapshots::new(folders.snapshots()), EvidenceFile::of(&root, &folders));
        let histories = Histories::new(&folders);
        let embedding = Embedding::new(&folders);
        let (resident, stays_running) = (Resident::default(), options.stays_running);
        Ok(Self {
            root,
            folders,
            snapshots,
            evidence,
            resident,
            stays_running,
            precedents: LastPrecedents::default(),
            histories,
            embedding,
        })
    }

    /// The canonical path of the checkout.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// That of its folder.
    pub fn name(&self) -> String {
        self.root.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Where this checkout's index is kept.
    pub fn index_folder(&self) -> &Path {
        self.folders.index()
    }

    /// The settings in `kg.toml` as it is now.
    pub fn config(&self) -> Result<Config, Error> {
        Ok(Config::read(|path| read_text(&self.root, path))?)
    }

    /// A bad `kg.toml` is ignored here, since it must not make every question fail.
    pub fn settings(&self) -> Result<Settings, Error> {
        let own = self.config().unwrap_or_default().settings;
        Ok(Settings::read(&self.home().config_file, own)?)
    }

    pub fn home(&self) -> &Home {
        self.folders.home()
    }

    /// Returns `base`, a snapshot of this checkout, with the commits of `span` up to the current
    /// `HEAD` added.
    pub fn history(&self, base: &Snapshot, span: Span) -> Result<WithHistory, HistoryError> {
        self.histories.add_to(&self.root, base, span)
    }

    /// The model that this checkout is searched with, if any.
    pub fn embedding(&self) -> &Embedding {
        &self.embedding
    }

    /// The text of a source file as it is now, decoded as for indexing.
    ///
    /// Refuses a path through a symlink. Any file that is not source counts as missing.
    pub fn read(&self, path: &RepoPath) -> Result<String, ReadError> {
        let language = listed_as(path).ok_or(ReadError::Missing)?;
        check_real_path(&self.root, path)?;
        read_source(&self.root, path, language)
    }

    /// Like [`Project::read`], with the facts of that very text.
    pub fn extract(&self, path: &RepoPath) -> Result<(String, FileFacts), ReadError> {
        let text = self.read(path)?;
        facts_of(path, &text).map(|facts| (text, facts))
    }

    /// Parses and links the tree as it is now, in memory.
    pub fn analyse(&self, progress: &(dyn Fn(Progress) + Sync)) -> Result<Analysis, Error> {
        self.folders.create(&self.root)?;
        self.analyse_tree(None, progress)
    }

    /// Parses and links the tree as it was at a commit, in memory.
    pub fn analyse_at(
        &self,
        revision: &str,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Analysis, Error> {
        self.folders.create(&self.root)?;
        let export = tempfile::tempdir().map_err(Error::cache(&std::env::temp_dir()))?;
        export_revision(&self.root, revision, export.path())?;
        self.analyse_tree(Some(export), progress)
    }

    /// The file that keeps the evidence of higher rungs. It exists only once there is some.
    pub fn evidence_file(&self) -> PathBuf {
        self.evidence.path()
    }

    /// Fetches the evidence that this checkout stored before it was moved. A refresh does so too.
    pub fn follow_evidence(&self) -> Result<(), Error> {
        self.evidence.follow()
    }

    pub fn read_evidence(&self) -> Result<EvidenceStore, Error> {
        warn_unless_followed(self.evidence.follow());
        self.evidence.read()
    }

    /// Changes the stored evidence atomically, one process at a time. The next refresh applies it.
    pub fn update_evidence<T>(
        &self,
        change: impl FnOnce(&mut EvidenceStore) -> T,
    ) -> Result<T, Error> {
        self.evidence.amend(change)
    }

    /// Removes all evidence from `rung`, and returns how many sites it covered.
    pub fn drop_evidence(&self, rung: Rung) -> Result<usize, Error> {
        self.evidence.forget(|store| store.forget(rung))
    }

    /// Removes all coverage, and returns how many symbols it was about.
    pub fn drop_coverage(&self) -> Result<usize, Error> {
        self.evidence.forget(EvidenceStore::forget_coverage)
    }

    /// Where `path` lies on disk. Refuses one that is missing, or that leads through a symlink.
    pub fn real_path(&self, path: &RepoPath) -> Result<PathBuf, ReadError> {
        check_real_path(&self.root, path).map(|()| path.on_disk(&self.root))
    }

    fn analyse_tree(
        &self,
        export: Option<TempDir>,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Analysis, Error> {
        let root = export.as_ref().map_or(self.root.clone(), |it| it.path().to_owned());
        let (store, memory) =
            (export.is_none().then(|| self.folders.store()), ScanMemory::default());
        let scan = Scan::of(&root, store, &memory, None)?;
        let (cache, deadline) = (FactsCache::open(self.folders.facts()), Deadline::NONE);
        let extraction =
            Extraction { scan: &scan, cache, last: None, earlier: None, deadline, progress };
        in_own_pool(|| {
            let extracted = extraction.run();
            progress(Progress::Linking);
            let relinked = extracted.link(&mut CachedLinker::load(&self.folders.store()).linker);
            Analysis::of(extracted, relinked.links.into_links(), &root, export)
        })
    }
}
