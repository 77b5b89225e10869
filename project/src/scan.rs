//! One listing of the tree, with the state of git and of the evidence at that time.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use kg_ingest::{Head, Listing, Worktree, discover};
use rayon::prelude::*;

use crate::Error;
use crate::cache::Stamps;
use crate::evidence::EvidenceStamp;
use crate::inputs::{Inputs, listed_manifests};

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

impl<'a> Scan<'a> {
    pub fn of(
        root: &'a Path,
        index_folder: &'a Path,
        evidence: Option<EvidenceStamp>,
    ) -> Result<Self, Error> {
        let started = SystemTime::now();
        let worktree = Worktree::enclosing(root);
        Ok(Self {
            root,
            started,
            head: worktree.as_ref().map(Worktree::head),
            worktree: worktree.map(|it| it.top().to_owned()),
            listing: discover(root).map_err(Error::root(root))?,
            stamps: Stamps::load(root, index_folder, started),
            evidence,
        })
    }

    /// The inputs that a snapshot of this tree would have, to compare with `built_from`. Opens only
    /// files whose stamps have changed.
    pub fn inputs(&self, built_from: &Inputs) -> Inputs {
        let Self { listing, stamps, .. } = self;
        let sources = listing.sources.par_iter().map(|(file, language)| {
            let read = || stamps.read_source(file, *language).map(|(digest, _)| digest);
            (file.path.clone(), stamps.known_source(file).unwrap_or_else(read))
        });
        let texts =
            listing.texts.par_iter().map(|(file, _)| (file.path.clone(), stamps.text(file)));
        let manifests = built_from.read_manifests.par_iter();
        let inputs = Inputs {
            head: self.head.clone(),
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
}
