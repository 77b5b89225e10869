//! Extracts the facts and the layout of a listed tree.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Instant;

use kg_ingest::{ListedFile, ReadError, extract_isolated, is_text, read_layout, text_file};
use kg_languages::{language_in, listed_as, name_after, role_of};
use kg_model::{Checkout, FileFacts, Language, RepoPath, SkipReason, Skipped, SourceFile};
use kg_resolvers::ContentHash;
use kg_search::symbols::TextHash;
use rayon::prelude::*;

use crate::cache::FactsCache;
use crate::config::Config;
use crate::deadline::Deadline;
use crate::inputs::{Digest, Inputs, listed_manifests};
use crate::retained::KnownFacts;
use crate::scan::Scan;
use crate::snapshot_meta::SnapshotMeta;
use crate::{Progress, Timings};

pub(crate) struct Extraction<'a> {
    pub scan: &'a Scan<'a>,
    pub cache: FactsCache,
    /// The metadata of the last snapshot, which lists the files that could not be parsed.
    pub last: Option<&'a SnapshotMeta>,
    pub deadline: Deadline,
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

/// A tree's facts, and what they were read from.
pub(crate) struct Extracted {
    pub checkout: Checkout,
    /// The content hash of each file in `checkout`.
    pub contents: Vec<ContentHash>,
    /// The hash of each file's text as it is searched, with secrets masked.
    pub texts: Vec<TextHash>,
    pub config: Config,
    pub inputs: Inputs,
    pub parsed: Vec<RepoPath>,
    /// How many files are missing because the time was up.
    pub left: usize,
    pub timings: Timings,
}

enum Facts {
    Known(FileFacts),
    Parsed(FileFacts),
    Failed(ReadError),
    Left,
}

type ExtractionResult = Result<(Digest, Facts), ReadError>;

impl Extraction<'_> {
    pub fn run(self, known: KnownFacts) -> Extracted {
        let Scan { listing, stamps, head, started, evidence, .. } = self.scan;
        let _span = tracing::info_span!("parse", files = listing.sources.len()).entered();
        let mut read_manifests = Vec::new();
        let mut read = |path: &RepoPath| {
            let read = stamps.read_manifest(path);
            read_manifests.push((path.clone(), read.as_ref().map(|it| it.0).map_err(Clone::clone)));
            read.map(|(_, text)| text.into())
        };
        let mut layout = read_layout(listing, &mut read);
        // A bad `kg.toml` is only a warning here. The questions that need its settings fail by
        // themselves.
        let config = Config::read(read).unwrap_or_else(|error| {
            layout.warnings.push(format!("{error}; {}", error.advice()));
            Config::default()
        });
        read_manifests.sort_by(|a, b| a.0.cmp(&b.0));
        let mut extracted = Extracted {
            checkout: Checkout { layout, skipped: listing.skipped.clone(), ..Checkout::default() },
            contents: Vec::new(),
            texts: Vec::new(),
            config,
            inputs: Inputs {
                head: head.clone(),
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
        for ((file, _), outcome) in listing.sources.iter().zip(self.outcomes(known)) {
            extracted.add(&file.path, outcome);
        }
        extracted.add_texts(self.scan);
        extracted.checkout.skipped.sort_by(|a, b| a.path.cmp(&b.path));
        self.cache.close();
        stamps.save();
        extracted.timings.extract = clock.elapsed();
        extracted
    }

    fn outcomes(&self, mut known: KnownFacts) -> Vec<ExtractionResult> {
        let sources = &self.scan.listing.sources;
        let (done, has_parsed, total) =
            (AtomicUsize::new(0), AtomicBool::new(false), sources.len());
        (self.progress)(Progress::Extracting { done: 0, total });
        let known: Vec<_> = sources.iter().map(|(file, _)| known.remove(&file.path)).collect();
        // Each file is a job of its own, because file sizes differ too much to split the list
        // evenly.
        let jobs = sources.par_iter().zip(known).with_max_len(1);
        let outcomes = jobs.map(|((file, language), known)| {
            let outcome = self.facts_of(file, *language, known, &has_parsed);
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
        mut known: Option<(ContentHash, FileFacts)>,
        has_parsed: &AtomicBool,
    ) -> ExtractionResult {
        let mut recall = |digest: Digest| {
            let known = known.take_if(|(content, _)| *content == digest.hash).map(|it| it.1);
            let facts = known.or_else(|| self.cache.get(language, &digest)).map(Facts::Known);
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
            self.cache.put(language, &digest, &facts);
            has_parsed.store(true, Ordering::Relaxed);
            facts
        });
        Ok((digest, facts.map_or_else(Facts::Failed, Facts::Parsed)))
    }
}

impl Extracted {
    /// Text files are read at each build, since searching one costs little more than a cache would.
    fn add_texts(&mut self, Scan { listing, stamps, .. }: &Scan) {
        let read = listing.texts.par_iter().map(|(file, syntax)| {
            let (path, read) = (&file.path, stamps.read_text(file));
            let text = read.as_ref().ok().filter(|_| is_text(&self.checkout.files, path));
            let text = text.map(|(_, text)| text_file(path, *syntax, text));
            ((path.clone(), read.map(|(digest, _)| digest)), text)
        });
        let (contents, texts): (Vec<_>, Vec<_>) = read.unzip();
        self.checkout.texts.extend(texts.into_iter().flatten());
        // A file without an extension may not be text at all, so it is not reported as skipped.
        for (path, content) in contents.iter().filter(|(path, _)| path.extension().is_some()) {
            let skipped = content.clone().err().and_then(|error| error.into_skipped(path));
            let is_listed =
                |it: &Skipped| it.reason != SkipReason::Binary && listed_as(path).is_none();
            self.checkout.skipped.extend(skipped.filter(is_listed));
        }
        self.inputs.texts = contents;
    }

    fn add(&mut self, path: &RepoPath, outcome: ExtractionResult) {
        let content = outcome.as_ref().map(|it| it.0).map_err(Clone::clone);
        self.inputs.sources.push((path.clone(), content));
        let (digest, mut facts) = match outcome {
            Ok((digest, Facts::Known(facts))) => (digest, facts),
            Ok((digest, Facts::Parsed(facts))) => {
                self.parsed.push(path.clone());
                (digest, facts)
            }
            Ok((_, Facts::Failed(error))) | Err(error) => {
                return self.checkout.skipped.extend(error.into_skipped(path));
            }
            Ok((_, Facts::Left)) => return self.left += 1,
        };
        name_after(path, &mut facts);
        let role = role_of(path, facts.language, digest.has_generated_header);
        self.checkout.files.push(SourceFile { path: path.clone(), role, facts });
        self.contents.push(digest.hash);
        self.texts.push(digest.shown_hash);
    }
}
