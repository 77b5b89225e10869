//! What a snapshot holds, and what it took to build.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use kg_graph::Effort;
use kg_ingest::Head;
use kg_model::coverage::Coverage;
use kg_model::facts::Problem;
use kg_model::{
    CallCounts, LinkParts, Links, RepoPath, Role, Rule, Rung, Skipped, SourceFile, SymbolRef,
};
use kg_resolvers::ladder::Agreement;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// When the tree was listed for this snapshot.
    pub indexed_at: SystemTime,
    /// As it was when this was asked for. `None` outside git.
    #[serde(skip)]
    pub head: Option<Head>,
    /// By the graph's name for the language.
    pub languages: BTreeMap<String, LanguageSummary>,
    /// The number of edges by label, taken from the snapshot's own counts.
    #[serde(skip)]
    pub edges: BTreeMap<String, u64>,
    /// How many calls a higher rung confirmed or refuted, by language and syntax rule.
    pub agreement: BTreeMap<(String, Rule), Agreement>,
    /// The names of the frameworks that found anything, sorted.
    pub frameworks: Vec<String>,
    pub endpoints: usize,
    /// `None` unless imported coverage says something of today's code.
    pub coverage: Option<CoverageSummary>,
    /// Whether any edge leads from one family of languages to another. The fold sets this.
    pub joins_languages: bool,
    /// Why the stored evidence could not be used, and what to do.
    pub unused_evidence: Option<String>,
    /// Sorted by path, like the next four lists.
    pub skipped: Vec<Skipped>,
    pub partly_parsed: Vec<PartlyParsed>,
    /// The sources and manifests in which invalid bytes were replaced.
    pub invalid_text: Vec<RepoPath>,
    /// Templates, configuration and other files that were only searched for names.
    pub unparsed: Vec<RepoPath>,
    /// The files that were parsed for this snapshot. The facts of the others were cached.
    pub parsed: Vec<RepoPath>,
    /// How many files were linked for it. No change could affect the others.
    pub linked: usize,
    /// Warnings about manifests, each starting with a path.
    pub warnings: Vec<String>,
    pub broken_manifests: Vec<RepoPath>,
    pub timings: Timings,
    /// Whether the call that returned this built the snapshot, rather than finding it.
    #[serde(skip)]
    pub rebuilt: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LanguageSummary {
    pub files: u64,
    pub lines: u64,
    /// This includes each file's module symbol, as the graph does.
    pub symbols: u64,
    pub calls: CallCounts,
    /// The number of edges by the rung that gave their evidence.
    pub rungs: BTreeMap<Rung, u64>,
    /// How many of those edges are outdated, which answers call `carried`.
    pub carried: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CoverageSummary {
    /// The tests of which it is known what they ran.
    pub tests: usize,
    /// The measured functions outside tests. The other two count among these.
    pub functions: usize,
    pub ran: usize,
    pub edited: usize,
}

/// A file that is indexed as far as it could be parsed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PartlyParsed {
    pub path: RepoPath,
    /// The first problem in the file.
    pub problem: Problem,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timings {
    /// Listing the tree and reading manifests.
    pub scan: Duration,
    pub extract: Duration,
    pub link: Duration,
    /// Finding entry points and what else keeps code alive, and meanwhile ranks and row digests.
    pub liveness: Duration,
    /// Only the call that built the snapshot knows this, because the summary is stored before
    /// loading ends.
    #[serde(skip)]
    pub load: Option<(Duration, Effort)>,
}

impl Summary {
    pub fn files(&self) -> u64 {
        self.languages.values().map(|language| language.files).sum()
    }

    /// How many files had their facts in the cache.
    pub fn cached(&self) -> u64 {
        self.files() - self.parsed.len() as u64
    }

    pub fn symbols(&self) -> u64 {
        self.languages.values().map(|language| language.symbols).sum()
    }

    pub fn calls(&self) -> CallCounts {
        self.languages.values().map(|language| language.calls).sum()
    }
}

/// Without the counts of edges, which [`count_rungs`] adds.
pub(crate) fn by_language(
    files: &[SourceFile],
    links: &LinkParts,
) -> BTreeMap<String, LanguageSummary> {
    let mut languages = BTreeMap::<String, LanguageSummary>::new();
    for (file, calls) in files.iter().zip(links.0.iter().flat_map(|it| &it.links.calls)) {
        let language = languages.entry(file.facts.language.name().to_owned()).or_default();
        language.files += 1;
        language.lines += u64::from(file.facts.lines);
        language.symbols += file.facts.symbols.len() as u64;
        language.calls = [language.calls, *calls].into_iter().sum();
    }
    languages
}

pub(crate) fn count_rungs(
    files: &[SourceFile],
    links: &Links,
    languages: &mut BTreeMap<String, LanguageSummary>,
) {
    let edges = links.edges.iter().map(|edge| (edge.from.file, &edge.evidence));
    let mut by_file = vec![([0; Rung::ALL.len()], 0); files.len()];
    for (file, evidence) in edges.chain(links.imports.iter().map(|it| (it.from, &it.evidence))) {
        let (rungs, carried) = &mut by_file[file.index()];
        rungs[evidence.resolver as usize] += 1;
        *carried += u64::from(evidence.rule == Rule::Outdated);
    }
    for (file, (rungs, carried)) in files.iter().zip(by_file) {
        let Some(language) = languages.get_mut(file.facts.language.name()) else { continue };
        for (&rung, edges) in Rung::ALL.iter().zip(rungs).filter(|(_, edges)| *edges > 0) {
            *language.rungs.entry(rung).or_default() += edges;
        }
        language.carried += carried;
    }
}

pub(crate) fn partly_parsed(files: &[SourceFile]) -> Vec<PartlyParsed> {
    let files = files.iter().filter_map(|file| {
        let problem = *file.facts.problems.iter().min_by_key(|problem| problem.line)?;
        Some(PartlyParsed { path: file.path.clone(), problem })
    });
    files.collect()
}

pub(crate) fn coverage(files: &[SourceFile], links: &Links) -> Option<CoverageSummary> {
    let Coverage { symbols, tests } = &links.coverage;
    let functions = symbols.iter().filter(|it| {
        let symbol = it.symbol.get(files);
        symbol.kind.is_function()
            && !symbol.is_test
            && files[it.symbol.file.index()].role != Role::Test
    });
    (!symbols.is_empty()).then(|| CoverageSummary {
        tests: tests.len(),
        functions: functions.clone().count(),
        ran: functions.clone().filter(|it| it.lines_run > 0).count(),
        edited: functions.filter(|it| !it.is_current).count(),
    })
}

pub(crate) fn frameworks(links: &Links) -> Vec<String> {
    let mut names = Vec::from_iter(links.frameworks.iter().map(|it| it.name().to_owned()));
    names.sort();
    names
}

pub(crate) fn joins_languages(files: &[SourceFile], links: &Links) -> bool {
    let family = |at: SymbolRef| files[at.file.index()].facts.language.family();
    let of_frameworks = || links.edges.iter().filter(|edge| edge.evidence.rule.is_framework());
    !links.frameworks.is_empty() && of_frameworks().any(|edge| family(edge.from) != family(edge.to))
}
