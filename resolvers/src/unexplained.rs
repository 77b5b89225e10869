//! For each symbol, the places where its name stands and nothing has shown what it means.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use kg_languages::HasSpec;
use kg_languages::conventions::PrivateScope;
use kg_model::facts::Usage;
use kg_model::occurrence::{Occurrence, Setting, TextFile, WordHash};
use kg_model::{
    DEFAULT_MIN_CONFIDENCE, Family, FileIx, HasLinks, Position, RepoPath, Role, SourceFile,
    SymbolIx, SymbolRef, UnresolvedReason, node_key,
};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::lazy::Lazy;
use crate::privacy::Privacy;
use crate::reach::{Reach, ReachesByWord};

/// A question decodes only the shards that it needs.
const SHARDS: usize = 256;
const MIN_EDGES_PER_JOB: usize = 4096;

#[derive(Debug, Serialize, Deserialize)]
pub struct Unexplained {
    /// The sources, and then the other files.
    files: Sharded<(RepoPath, Role)>,
    /// The places of each word that could refer to some symbol.
    words: Sharded<Vec<Group>>,
    /// Each candidate is in the shard that its key selects, and each shard is sorted by key.
    candidates: Vec<Lazy<Vec<Candidate>>>,
}

/// A list whose item `n` is stored in shard `n % SHARDS`.
#[derive(Debug, Serialize, Deserialize)]
#[serde(bound = "T: Serialize + DeserializeOwned")]
struct Sharded<T>(Vec<Lazy<Vec<T>>>);

/// One place of a word.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place<'a> {
    pub file: &'a RepoPath,
    pub role: Role,
    pub position: Position,
    pub setting: Setting,
    /// The language family of its file, if kg resolves that family.
    pub family: Option<Family>,
}

/// Places that are alike, so that a symbol is judged against all of them at once.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Group {
    class: Class,
    places: Vec<(FileIx, Position)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Class {
    setting: Setting,
    family: Option<Family>,
    is_in_test_source: bool,
}

/// A symbol that a word could mean.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Candidate {
    /// A hash of its path and its qualified name.
    key: i64,
    symbol: SymbolRef,
    lines: RangeInclusive<u32>,
    word: usize,
    reach: Reach,
    is_private_to_file: bool,
}

impl Unexplained {
    /// `links` may hold the edges of any rung.
    pub fn of(files: &[SourceFile], texts: &[TextFile], links: &impl HasLinks) -> Self {
        let symbols = files.par_iter().enumerate().flat_map_iter(|(file, source)| {
            let file = FileIx::new(file);
            (0..source.facts.symbols.len())
                .map(move |it| SymbolRef { file, symbol: SymbolIx::new(it) })
        });
        Self::of_symbols(files, texts, links, symbols)
    }

    /// Like [`Self::of`], but it knows the places of these symbols alone.
    pub fn of_symbols(
        files: &[SourceFile],
        texts: &[TextFile],
        links: &impl HasLinks,
        symbols: impl IntoParallelIterator<Item = SymbolRef>,
    ) -> Self {
        let symbols = symbols.into_par_iter().flat_map_iter(|at| {
            let reaches = Reach::of(&files[at.file.index()], at.get(files));
            reaches.map(move |(word, reach)| (word, reach, at))
        });
        let symbols: Vec<_> = symbols.collect();
        let reaches = ReachesByWord::of(symbols.iter().map(|&(word, reach, _)| (word, reach)));
        let mut places = occurrences(files, texts, links, |word, setting, family| {
            reaches.get(word).iter().any(|it| it.admits(setting, family))
        });
        drop(reaches);
        let class = |&(file, it): &(FileIx, Occurrence)| {
            let source = files.get(file.index());
            let is_in_test_source = source.is_some_and(|it| it.role == Role::Test);
            Class { setting: it.setting, family: source.and_then(family_of), is_in_test_source }
        };
        places.par_sort_unstable_by_key(|it| (it.1.word, class(it), it.0, it.1.position));

        let (mut words, mut numbers) = (Vec::new(), FxHashMap::default());
        for of_word in places.chunk_by(|a, b| a.1.word == b.1.word) {
            let groups = of_word.chunk_by(|a, b| class(a) == class(b)).map(|alike| Group {
                class: class(&alike[0]),
                places: alike.iter().map(|(file, it)| (*file, it.position)).collect(),
            });
            numbers.insert(of_word[0].1.word, words.len());
            words.push(groups.collect());
        }
        drop(places);
        let privacy = Privacy::of(files, links);
        let candidates = symbols.into_par_iter().filter_map(|(word, reach, at)| {
            let (word, symbol) = (*numbers.get(&word)?, at.get(files));
            let key = key(&files[at.file.index()].path, &symbol.qualified_name);
            Some(Candidate {
                key,
                symbol: at,
                lines: symbol.start_line..=symbol.end_line,
                word,
                reach,
                is_private_to_file: privacy.is_private_to_file(at),
            })
        });
        let mut candidates: Vec<_> = candidates.collect();
        candidates.par_sort_by_key(|candidate| candidate.key);
        let sources = files.iter().map(|it| (it.path.clone(), it.role));
        let files = sources.chain(texts.iter().map(|it| (it.path.clone(), it.role)));
        let candidates = into_shards(candidates.into_iter().map(|it| (it.key as usize, it)));
        Self { files: Sharded::of(files), words: Sharded::of(words), candidates }
    }

    /// The unexplained places of the symbols with these paths and qualified names. Each place comes
    /// with the index of its symbol in `symbols`. A symbol's own lines do not count.
    pub fn places<'a>(
        &self,
        symbols: impl IntoIterator<Item = (&'a RepoPath, &'a str)>,
    ) -> Vec<(usize, Place<'_>)> {
        let (mut places, mut seen) = (Vec::new(), FxHashSet::default());
        for (index, (file, name)) in symbols.into_iter().enumerate() {
            for candidate in
                self.candidates_of(file, name).filter(|it| seen.insert((it.word, it.reach)))
            {
                for group in self.groups_of(candidate) {
                    let Class { setting, family, .. } = group.class;
                    places.extend(candidate.others(group).map(|(file, position)| {
                        let (file, role) = self.files.get(file.index());
                        (index, Place { file, role: *role, position, setting, family })
                    }));
                }
            }
        }
        places
    }

    /// Whether the symbol and all of its overloads are private to their file, so that an unresolved
    /// call elsewhere cannot mean them.
    pub fn is_private_to_file(&self, file: &RepoPath, qualified_name: &str) -> bool {
        let mut own = self.candidates_of(file, qualified_name).peekable();
        own.peek().is_some() && own.all(|it| it.is_private_to_file)
    }

    fn candidates_of(
        &self,
        file: &RepoPath,
        qualified_name: &str,
    ) -> impl Iterator<Item = &Candidate> {
        let key = key(file, qualified_name);
        let shard = self.candidates[key as usize % SHARDS].get();
        shard[shard.partition_point(|it| it.key < key)..].iter().take_while(move |it| it.key == key)
    }

    /// Lists each symbol that has an unexplained place. If all of its places are in tests, the file
    /// and line of one is given.
    ///
    /// Unresolved calls outside tests, in the symbol's own language, are left to the liveness
    /// analysis, unless the symbol is private to its file.
    pub(crate) fn named(&self) -> impl Iterator<Item = (SymbolRef, Option<(FileIx, u32)>)> {
        self.candidates.iter().flat_map(Lazy::get).filter_map(|candidate| {
            let own_call = (Setting::Call, Some(candidate.reach.family()));
            let first = |in_test: bool| {
                let groups =
                    self.groups_of(candidate).filter(|it| it.class.is_in_test_source == in_test);
                let takes_calls = in_test || candidate.is_private_to_file;
                let groups = groups
                    .filter(|it| takes_calls || (it.class.setting, it.class.family) != own_call);
                groups.flat_map(|group| candidate.others(group)).next()
            };
            match first(false) {
                Some(_) => Some((candidate.symbol, None)),
                None => first(true).map(|(file, at)| (candidate.symbol, Some((file, at.line)))),
            }
        })
    }

    fn groups_of<'a>(&'a self, candidate: &'a Candidate) -> impl Iterator<Item = &'a Group> {
        let groups = self.words.get(candidate.word).iter();
        groups.filter(|it| candidate.reach.admits(it.class.setting, it.class.family))
    }
}

impl<T: DeserializeOwned> Sharded<T> {
    fn of(items: impl IntoIterator<Item = T>) -> Self {
        Self(into_shards(items.into_iter().enumerate()))
    }

    fn get(&self, at: usize) -> &T {
        &self.0[at % SHARDS].get()[at / SHARDS]
    }
}

fn into_shards<T: DeserializeOwned>(items: impl Iterator<Item = (usize, T)>) -> Vec<Lazy<Vec<T>>> {
    let mut shards = Vec::from_iter((0..SHARDS).map(|_| Vec::new()));
    items.for_each(|(number, item)| shards[number % SHARDS].push(item));
    shards.into_iter().map(Lazy::new).collect()
}

impl Candidate {
    fn others<'a>(&'a self, group: &'a Group) -> impl Iterator<Item = (FileIx, Position)> {
        let is_own = |(file, at): &(FileIx, Position)| {
            *file == self.symbol.file && self.lines.contains(&at.line)
        };
        // A word in plain code may be in the body of a `macro_rules!`, which can be expanded where
        // the private symbol is visible.
        let has_macros =
            matches!(self.reach.family().spec().names.privacy, PrivateScope::LeafModule { .. });
        let is_code = group.class.setting == Setting::Call
            || group.class.setting == Setting::Code && !has_macros;
        let is_shut_out =
            is_code && self.is_private_to_file && group.class.family == Some(self.reach.family());
        let places = group.places.iter().copied();
        places.filter(move |place| !is_own(place) && (!is_shut_out || place.0 == self.symbol.file))
    }
}

/// The occurrences that `is_wanted` accepts and that no sure edge explains: the words of each file, and
/// the uses that linking could not follow. A file's number counts the sources first, and then `texts`.
pub fn occurrences(
    files: &[SourceFile],
    texts: &[TextFile],
    links: &impl HasLinks,
    is_wanted: impl Fn(WordHash, Setting, Option<Family>) -> bool + Sync,
) -> Vec<(FileIx, Occurrence)> {
    let is_wanted = |(file, it): &(FileIx, Occurrence)| {
        is_wanted(it.word, it.setting, files.get(file.index()).and_then(family_of))
    };
    let sources = files.par_iter().map(|it| match is_inert(it) {
        true => Cow::default(),
        false => it.facts.occurrences.peek(),
    });
    let all = sources.chain(texts.par_iter().map(|it| Cow::from(&it.occurrences[..]))).enumerate();
    let words = all.flat_map_iter(|(file, words)| {
        Vec::from_iter(words.iter().map(|it| (FileIx::new(file), *it)).filter(is_wanted))
    });

    let site = |from: SymbolRef, name: &str, position, setting| {
        Some((from.file, Occurrence { word: WordHash::of_name(name)?, position, setting }))
    };
    let parts = links.parts();
    let calls = parts.par_iter().flat_map_iter(|it| &it.unresolved);
    let calls = calls.filter(|it| it.reason != UnresolvedReason::LocalValue);
    let calls = calls.filter_map(|it| site(it.from, &it.name, it.position, Setting::Call));
    let others = parts.par_iter().flat_map_iter(|it| &it.liveness_facts.unbound);
    let others = others.filter_map(|it| site(it.from, &it.name, it.position, it.setting?));

    let sites = calls.chain(others).chain(in_other_case(files)).filter(is_wanted);
    let mut found: Vec<_> = words.chain(sites).collect();
    let open: FxHashSet<_> = found.iter().map(|(file, it)| (*file, it.position)).collect();
    let holders = BTreeSet::from_iter(found.chunk_by(|a, b| a.0 == b.0).map(|it| it[0].0));
    let parts = links.parts_from(&Vec::from_iter(holders));
    let edges = parts.par_iter().flat_map(|it| it.edges.par_iter().with_min_len(MIN_EDGES_PER_JOB));
    let sure = edges.filter(|it| it.evidence.confidence >= DEFAULT_MIN_CONFIDENCE);
    let sure = sure.filter(|edge| edge.kind != kg_model::EdgeKind::Dispatches);
    // Other callers may pass other types, so the name may mean more than such an edge's target.
    let sure = sure.filter(|edge| !edge.evidence.rule.rests_on_arguments());
    let sure = sure.filter(|edge| !edge.evidence.rule.rests_on_names());
    let explained: FxHashSet<_> = sure
        .map(|it| (it.from.file, it.evidence.position))
        .filter(|it| open.contains(it))
        .collect();
    found.retain(|(file, it)| !explained.contains(&(*file, it.position)));
    found
}

/// Finds calls that differ from a declaration only in letter case, like `SENDMAIL()` for `sendMail`
/// in PHP. The language accepts them, but linking does not.
fn in_other_case(files: &[SourceFile]) -> Vec<(FileIx, Occurrence)> {
    let own = || {
        files
            .iter()
            .enumerate()
            .filter(|(_, it)| it.facts.language.family().spec().names.ignores_case)
    };
    let mut spellings = FxHashMap::<_, BTreeSet<&str>>::default();
    for symbol in own().flat_map(|(_, file)| &file.facts.symbols) {
        if symbol.kind.is_function() || symbol.kind.is_type() {
            spellings
                .entry(symbol.name.as_str().to_ascii_lowercase())
                .or_default()
                .insert(&symbol.name);
        }
    }
    let mut found = Vec::new();
    for (index, file) in own() {
        for site in file.facts.references.iter().filter(|it| it.usage == Usage::Call) {
            let Some(name) = file.facts.last_name(site.expr) else { continue };
            let declared =
                spellings.get(&name.to_ascii_lowercase()).filter(|it| !it.contains(name));
            found.extend(declared.into_iter().flatten().map(|declared| {
                let (word, position) = (WordHash::of(declared), site.position);
                (FileIx::new(index), Occurrence { word, position, setting: Setting::Code })
            }));
        }
    }
    found
}

/// `None` for a language that kg only outlines.
pub fn family_of(file: &SourceFile) -> Option<Family> {
    Some(file.facts.language.family()).filter(|family| family.is_resolved())
}

/// Whether a file's words are ignored. Generated data uses nothing, and naming a symbol in
/// `kg.toml` is not a use.
fn is_inert(file: &SourceFile) -> bool {
    file.role == Role::Generated && !file.facts.language.is_code()
        || file.path.file_name() == "kg.toml"
}

fn key(file: &RepoPath, qualified_name: &str) -> i64 {
    node_key(file.as_str()).rotate_left(1) ^ node_key(qualified_name)
}
