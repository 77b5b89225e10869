//! Gets evidence from real indexers and language servers, through the code that kg itself uses.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, anyhow, bail, ensure};
use kg_languages::tools::SearchPath;
use kg_model::{FileIx, Layout, Rung};
use kg_resolvers::ladder::{EvidenceStore, Ladder};
use kg_resolvers::lsp::{DEFAULT_TIMEOUT, Server, ServerCommand, Sources, WaitLimit};
use kg_resolvers::scip::Joiner;
use kg_resolvers::scip::indexers::{self, Failure, Job};

use crate::note;

const INSTALL: &str = "put the folder that scripts/install-tools prints on PATH";

pub struct RungRunner<'a, 'l> {
    /// Where the tools run. Canonical.
    pub root: &'a Path,
    /// Where the files of `ladder` were read.
    pub sources: &'a Path,
    pub programs: SearchPath,
    pub ladder: &'a Ladder<'l>,
    pub layout: &'a Layout,
}

impl RungRunner<'_, '_> {
    /// Runs every indexer that applies, with its output in `folder`.
    pub fn index(&self, folder: &Path) -> Result<()> {
        for (job, output) in self.jobs(folder)? {
            let start = Instant::now();
            match job.run(&self.programs, &output, &|| false) {
                Ok(()) => note(&format!("{job} took {:.1?}", start.elapsed())),
                Err(failure @ Failure::Absent) => bail!("{job} {failure}; {INSTALL}"),
                Err(failure) => bail!("{job} {failure}"),
            }
        }
        Ok(())
    }

    /// Takes in what [`RungRunner::index`] left in `folder`.
    pub fn import(&self, folder: &Path) -> Result<EvidenceStore> {
        let text = |file| self.text(file);
        let mut joiner = Joiner::new(self.ladder, self.layout, &text);
        for (job, index) in self.jobs(folder)? {
            (joiner.add(&index, Some(job.folder.as_str())))
                .map_err(|cause| anyhow!("the index of {job} {cause}"))?;
        }
        let mut store = EvidenceStore::default();
        self.ladder.record(&mut store, Rung::Scip, &joiner.finish().findings);
        Ok(store)
    }

    /// Asks about every call. References are not scored, and would take several times as long.
    pub fn ask_servers(&self) -> Result<EvidenceStore> {
        let (files, mut store) = (self.ladder.files(), EvidenceStore::default());
        let mut calls = self.ladder.sites(&store, Rung::Lsp);
        calls.retain(|site| site.is_call);
        let text = |file| self.text(file);
        let sources = Sources { root: self.root, ladder: self.ladder, text: &text };
        let families: BTreeSet<_> = files.iter().map(|file| file.facts.language.family()).collect();
        for family in families {
            let command = ServerCommand::among(&self.programs, family).with_context(|| {
                format!("{} is not on PATH; {INSTALL}", ServerCommand::usual_program(family))
            })?;
            let (name, data, start) = (command.name(), tempfile::tempdir()?, Instant::now());
            let mut findings = Vec::new();
            Server::new(command, data.path(), DEFAULT_TIMEOUT)
                .ask(sources, &calls, WaitLimit::NONE, &mut |found| findings.extend(found))
                .map_err(|fault| anyhow!("{name}: {fault}"))?;
            note(&format!("{name} took {:.1?} for {} calls", start.elapsed(), findings.len()));
            self.ladder.record(&mut store, Rung::Lsp, &findings);
        }
        Ok(store)
    }

    fn jobs(&self, folder: &Path) -> Result<impl Iterator<Item = (Job<'_>, PathBuf)>> {
        let jobs = indexers::jobs(self.root, self.ladder.files(), self.layout);
        ensure!(!jobs.is_empty(), "no indexer applies to {}", self.root.display());
        Ok(jobs.into_iter().zip((0..).map(|number| folder.join(format!("{number}.scip")))))
    }

    fn text(&self, file: FileIx) -> Option<String> {
        kg_ingest::read_text(self.sources, &self.ladder.files()[file.index()].path).ok()
    }
}
