//! One listing of the tree, with the state of git and of the evidence at that time.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use kg_ingest::{Head, ListedFile, Listing, Walker, Worktree};
use kg_model::Language;
use kg_store::Store;
use rayon::prelude::*;

use crate::Error;
use crate::cache::{KnownStamps, Stamps};
use crate::evidence::EvidenceStamp;
use crate::inputs::{Content, Inputs, listed_manifests};

pub(crate) struct Scan<'a> {
    pub root: &'a Path,
    pub started: SystemTime,
    /// The top of the git worktree. Outside git, this and `head` are `None`.
    pub worktree: Option<PathBuf>,
    pub head: Option<Head>,
    pub listing: Listing,
    pub stamps: Stamps<'a>,
    pub evidence: Option<EvidenceStamp>,
}

/// What a process keeps from one scan to the next.
#[derive(Default)]
pub(crate) struct ScanMemory {
    walker: Mutex<Walker>,
    stamps: KnownStamps,
}

impl ScanMemory {
    /// No lock is held during the walk. So of two walks at once, one reads every folder.
    fn discover(&self, root: &Path) -> std::io::Result<Listing> {
        let kept = || self.walker.lock().unwrap_or_else(PoisonError::into_inner);
        let mut walker = std::mem::take(&mut *kept());
        let listing = walker.discover(root);
        *kept() = walker;
        listing
    }
}

impl<'a> Scan<'a> {
    pub fn of(
        root: &'a Path,
        store: Option<Store>,
        memory: &'a ScanMemory,
        evidence: Option<EvidenceStamp>,
    ) -> Result<Self, Error> {
        let started = SystemTime::now();
        let worktree = Worktree::enclosing(root);
        let (listing, stamps) = rayon::join(
            || memory.discover(root),
            || Stamps::load(root, store, &memory.stamps, started),
        );
        Ok(Self {
            root,
            started,
            head: worktree.as_ref().map(Worktree::head),
            worktree: worktree.map(|it| it.top().to_owned()),
            listing: listing.map_err(Error::root(root))?,
            stamps,
            evidence,
        })
    }

    /// Whether the tree has these very inputs. It stops at the first difference.
    pub fn finds(&self, inputs: &Inputs) -> bool {
        let Self { listing, stamps, .. } = self;
        let Inputs { sources, texts, read_manifests, .. } = inputs;
        let is_same = (sources.len(), texts.len()) == (listing.sources.len(), listing.texts.len())
            && (&inputs.unlisted, &inputs.evidence) == (&listing.skipped, &self.evidence)
            && inputs.listed_manifests == listed_manifests(listing)
            && sources.par_iter().zip(&listing.sources).all(
                |((path, content), (file, language))| {
                    *path == file.path && *content == self.source(file, *language)
                },
            )
            && texts.par_iter().zip(&listing.texts).all(|((path, content), (file, _))| {
                *path == file.path && *content == stamps.text(file)
            })
            && read_manifests.par_iter().all(|(path, content)| *content == stamps.manifest(path));
        if is_same {
            stamps.save();
        }
        is_same
    }

    /// The inputs that a snapshot of this tree would have, to compare with `built_from`. Opens only
    /// files whose stamps have changed.
    pub fn inputs(&self, built_from: &Inputs) -> Inputs {
        let Self { listing, stamps, .. } = self;
        let sources = listing.sources.par_iter();
        let sources =
            sources.map(|(file, language)| (file.path.clone(), self.source(file, *language)));
        let texts =
            listing.texts.par_iter().map(|(file, _)| (file.path.clone(), stamps.text(file)));
        let manifests = built_from.read_manifests.par_iter();
        let inputs = Inputs {
            sources: sources.collect(),
            texts: texts.collect(),
            listed_manifests: listed_manifests(listing),
            read_manifests: manifests.map(|it| (it.0.clone(), stamps.manifest(&it.0))).collect(),
            unlisted: listing.skipped.clone(),
            evidence: self.evidence.clone(),
        };
        stamps.save();
        inputs
    }

    fn source(&self, file: &ListedFile, language: Language) -> Content {
        let read = || self.stamps.read_source(file, language).map(|(digest, _)| digest);
        self.stamps.known_source(file).unwrap_or_else(read)
    }
}
