//! Extracts the facts and the layout of a listed tree.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Instant;

use kg_ingest::{ListedFile, ReadError, extract_isolated, is_text, read_layout, text_file};
use kg_languages::{Syntax, language_in, listed_as, name_after, role_of};
use kg_model::facts::Spill;
use kg_model::occurrence::TextFile;
use kg_model::{FileFacts, Language, Layout, RepoPath, SkipReason, Skipped, SourceFile};
use kg_resolvers::{ContentHash, IncrementalLinker, Relinked};
use kg_search::symbols::TextHash;
use rayon::prelude::*;

use crate::cache::{FactsCache, SpillFile};
use crate::config::Config;
use crate::deadline::Deadline;
use crate::inputs::{Content, Digest, Inputs, listed_manifests};
use crate::scan::Scan;
use crate::snapshot_meta::SnapshotMeta;
use crate::{Linked, Progress, Timings};

/// In a checkout with more source than this, the bodies of a file are put away once it is parsed.
const MAX_BYTES_IN_MEMORY: u64 = 32 << 20;
/// With more source than this, they are moved to the disk.
const MAX_BYTES_UNSPILLED: u64 = 256 << 20;

pub(crate) struct Extraction<'a> {
    pub scan: &'a Scan<'a>,
    pub cache: FactsCache,
    /// The metadata of the last snapshot, which lists the files that could not be parsed.
    pub last: Option<&'a SnapshotMeta>,
    /// What this process linked last. All that has not changed since is taken from there.
    pub earlier: Option<&'a Linked>,
    pub deadline: Deadline,
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

/// A tree's facts, and what they were read from.
pub(crate) struct Extracted {
    /// Sorted by path, like the next two lists.
    pub files: Vec<SourceFile>,
    pub texts: Vec<TextFile>,
    pub skipped: Vec<Skipped>,
    /// The content hash of each file.
    pub contents: Vec<ContentHash>,
    /// The hash of each file's text as it is searched, with secrets masked.
    pub text_hashes: Vec<TextHash>,
    pub layout: Arc<Layout>,
    pub config: Arc<Config>,
    pub inputs: Inputs,
    pub parsed: Vec<RepoPath>,
    /// How many files are missing because the time was up.
    pub left: usize,
    pub timings: Timings,
}

/// Where the bodies of the files are kept.
struct Bodies {
    are_unloaded: bool,
    spill: Option<Arc<dyn Spill>>,
}

enum Facts {
    Known(Arc<FileFacts>),
    Parsed(Arc<FileFacts>),
    Failed(ReadError),
    Left,
}

type ExtractionResult = Result<(Digest, Facts), ReadError>;
/// With the files that they were read from.
type Manifests = (Arc<Layout>, Arc<Config>, Vec<(RepoPath, Content)>);
type ReadText = ((RepoPath, Content), Option<TextFile>);

impl Extraction<'_> {
    pub fn run(self) -> Extracted {
        let Scan { listing, stamps, started, evidence, .. } = self.scan;
        let _span = tracing::info_span!("parse", files = listing.sources.len()).entered();
        let (layout, config, read_manifests) =
            self.known_manifests().unwrap_or_else(|| self.read_manifests());
        let mut extracted = Extracted {
            files: Vec::new(),
            texts: Vec::new(),
            skipped: listing.skipped.clone(),
            contents: Vec::new(),
            text_hashes: Vec::new(),
            layout,
            config,
            inputs: Inputs {
                sources: Vec::new(),
                texts: Vec::new(),
                listed_manifests: listed_manifests(listing),
                read_manifests,
                unlisted: listing.skipped.clone(),
                evidence: evidence.clone(),
            },
            parsed: Vec::new(),
            left: 0,
            timings: Timings { scan: started.elapsed().unwrap_or_default(), ..Timings::default() },
        };

        let clock = Instant::now();
        for ((file, _), outcome) in listing.sources.iter().zip(self.outcomes()) {
            extracted.add(&file.path, outcome);
        }
        let texts = listing
            .texts
            .par_iter()
            .map(|(file, syntax)| self.text(file, *syntax, &extracted.files));
        extracted.add_texts(texts.collect());
        extracted.skipped.sort_by(|a, b| a.path.cmp(&b.path));
        self.cache.close();
        stamps.save();
        extracted.timings.extract = clock.elapsed();
        extracted
    }

    fn read_manifests(&self) -> Manifests {
        let mut read_manifests = Vec::new();
        let mut read = |path: &RepoPath| {
            let read = self.scan.stamps.read_manifest(path);
            read_manifests.push((path.clone(), read.as_ref().map(|it| it.0).map_err(Clone::clone)));
            read.map(|(_, text)| text.into())
        };
        let mut layout = read_layout(&self.scan.listing, &mut read);
        // A bad `kg.toml` is only a warning here. The questions that need its settings fail by
        // themselves.
        let config = Config::read(read).unwrap_or_else(|error| {
            layout.warnings.push(format!("{error}; {}", error.advice()));
            Config::default()
        });
        read_manifests.sort_by(|a, b| a.0.cmp(&b.0));
        (layout.into(), config.into(), read_manifests)
    }

    /// A layout depends on the paths of the files, and on the text of the manifests that it read.
    fn known_manifests(&self) -> Option<Manifests> {
        let (Linked { layout, config, inputs, .. }, Scan { listing, stamps, .. }) =
            (self.earlier?, self.scan);
        let is_same = listing
            .sources
            .iter()
            .map(|it| &it.0.path)
            .eq(inputs.sources.iter().map(|it| &it.0))
            && listing.texts.iter().map(|it| &it.0.path).eq(inputs.texts.iter().map(|it| &it.0))
            && listed_manifests(listing) == inputs.listed_manifests
            && inputs
                .read_manifests
                .iter()
                .all(|(path, content)| stamps.manifest(path) == *content);
        is_same.then(|| (Arc::clone(layout), Arc::clone(config), inputs.read_manifests.clone()))
    }

    fn text(&self, file: &ListedFile, syntax: Syntax, sources: &[SourceFile]) -> ReadText {
        let (path, stamps, is_text) = (&file.path, &self.scan.stamps, is_text(sources, &file.path));
        let known =
            self.earlier.filter(|_| is_text).and_then(|Linked { inputs, texts, .. }| {
                let (_, content) =
                    &inputs.texts[inputs.texts.binary_search_by(|it| it.0.cmp(path)).ok()?];
                let text = &texts[texts.binary_search_by(|it| it.path.cmp(path)).ok()?];
                (stamps.text(file) == *content).then(|| (content.clone(), Some(text.clone())))
            });
        // Text files have no cache on disk, since searching one costs little more than a cache would.
        let (content, text) = known.unwrap_or_else(|| match is_text {
            false => (stamps.text(file), None),
            true => match stamps.read_text(file) {
                Ok((digest, text)) => (Ok(digest), Some(text_file(path, syntax, &text))),
                Err(error) => (Err(error), None),
            },
        });
        ((path.clone(), content), text)
    }

    fn outcomes(&self) -> Vec<ExtractionResult> {
        let sources = &self.scan.listing.sources;
        let (done, has_parsed, total) =
            (AtomicUsize::new(0), AtomicBool::new(false), sources.len());
        (self.progress)(Progress::Extracting { done: 0, total });
        let bytes: u64 = sources.iter().map(|it| it.0.stamp.size()).sum();
        // The few files of an edit are not worth another open file.
        let spills = bytes > MAX_BYTES_UNSPILLED && self.earlier.is_none();
        let bodies = &Bodies {
            are_unloaded: bytes > MAX_BYTES_IN_MEMORY,
            spill: spills.then(|| SpillFile::create(self.cache.folder())).flatten(),
        };
        // Each file is a job of its own, because file sizes differ too much to split the list
        // evenly.
        let outcomes = sources.par_iter().with_max_len(1).map(|(file, language)| {
            let outcome = self.facts_of(file, *language, bodies, &has_parsed);
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            (self.progress)(Progress::Extracting { done, total });
            outcome
        });
        outcomes.collect()
    }

    fn facts_of(
        &self,
        file: &ListedFile,
        language: Language,
        bodies: &Bodies,
        has_parsed: &AtomicBool,
    ) -> ExtractionResult {
        let named = |mut facts: FileFacts| {
            name_after(&file.path, &mut facts);
            if bodies.are_unloaded {
                facts.share_names();
            }
            bodies.spill.iter().for_each(|to| facts.spill_bodies(to));
            Arc::new(facts)
        };
        let recall = |digest: Digest| {
            let known = self.earlier.and_then(|Linked { overlay, contents, .. }| {
                let at = overlay.files.binary_search_by(|it| it.path.cmp(&file.path)).ok()?;
                (contents[at] == digest.hash).then(|| Arc::clone(&overlay.files[at].facts))
            });
            let facts =
                known.or_else(|| self.cache.get(language, &digest).map(named)).map(Facts::Known);
            facts.or_else(|| self.last?.parse_failure(&file.path, digest).map(Facts::Failed))
        };
        let stamps = &self.scan.stamps;
        if let Some(digest) = stamps.known_source(file).transpose()?
            && let Some(facts) = recall(digest)
        {
            return Ok((digest, facts));
        }
        // The digest is taken from the very text that is parsed, since the file may change meanwhile.
        let (digest, text) = stamps.read_source(file, language)?;
        if let Some(facts) = recall(digest) {
            return Ok((digest, facts));
        }
        // Parse at least one file before stopping, so that every run makes progress however short
        // its time.
        if has_parsed.load(Ordering::Relaxed) && self.deadline.is_past() {
            return Ok((digest, Facts::Left));
        }
        tracing::debug!("parsing {:?}", file.path.as_str());
        let found = language_in(&file.path, &text).unwrap_or(language);
        let facts = extract_isolated(found, &text).map(|mut facts| {
            text.restore_hashes(&mut facts);
            if bodies.are_unloaded {
                facts.unload_bodies();
            }
            self.cache.put(language, &digest, &facts);
            has_parsed.store(true, Ordering::Relaxed);
            named(facts)
        });
        Ok((digest, facts.map_or_else(Facts::Failed, Facts::Parsed)))
    }
}

impl Extracted {
    pub fn link(&self, linker: &mut IncrementalLinker) -> Relinked {
        linker.link(&self.files, &self.layout, kg_frameworks::ALL, &self.contents)
    }

    fn add_texts(&mut self, read: Vec<ReadText>) {
        let (contents, texts): (Vec<_>, Vec<_>) = read.into_iter().unzip();
        self.texts.extend(texts.into_iter().flatten());
        // A file without an extension may not be text at all, so it is not reported as skipped.
        for (path, content) in contents.iter().filter(|(path, _)| path.extension().is_some()) {
            let skipped = content.clone().err().and_then(|error| error.into_skipped(path));
            let is_listed =
                |it: &Skipped| it.reason != SkipReason::Binary && listed_as(path).is_none();
            self.skipped.extend(skipped.filter(is_listed));
        }
        self.inputs.texts = contents;
    }

    fn add(&mut self, path: &RepoPath, outcome: ExtractionResult) {
        let content = outcome.as_ref().map(|it| it.0).map_err(Clone::clone);
        self.inputs.sources.push((path.clone(), content));
        let (digest, facts) = match outcome {
            Ok((digest, Facts::Known(facts))) => (digest, facts),
            Ok((digest, Facts::Parsed(facts))) => {
                self.parsed.push(path.clone());
                (digest, facts)
            }
            Ok((_, Facts::Failed(error))) | Err(error) => {
                return self.skipped.extend(error.into_skipped(path));
            }
            Ok((_, Facts::Left)) => return self.left += 1,
        };
        let role = role_of(path, facts.language, digest.has_generated_header);
        self.files.push(SourceFile { path: path.clone(), role, facts });
        self.contents.push(digest.hash);
        self.text_hashes.push(digest.shown_hash);
    }
}
