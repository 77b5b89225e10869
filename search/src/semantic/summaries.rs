//! One-line summaries of undocumented symbols, written by a language model and kept by content.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use kg_model::{Role, SymbolKind};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_128;

use super::remote::Remote;
use super::retry::{Failure, RetryPolicy};
use super::{Error, Read, chat};
use crate::ranked::{self, Corpus, Document, Scores};
use crate::symbols::{SymbolIndex, summary};

const KEY_VARIABLE: &str = "KG_SUMMARY_API_KEY";
const INSTRUCTION: &str = "Say in one sentence of at most twenty words what this code does. \
                           Start with a verb, and answer with the sentence alone.";
const MAX_SENT_CHARS: usize = 4000;
/// A test input. If this gets no summary either, the endpoint is at fault and not one symbol.
const TRIVIAL_CODE: &str = "def add(a, b):\n    return a + b\n";
/// After this many replies in a row without an answer, the trivial code is tried.
const SUSPECT_AFTER: usize = 5;

type Content = [u8; 16];

/// One model at one endpoint.
pub struct Summariser {
    remote: Remote,
    model: String,
}

#[derive(Debug, Default)]
pub struct SummaryRun {
    pub written: usize,
    pub cached: usize,
    /// The id of each symbol that the model gave no summary of, with the reason.
    pub skipped: Vec<(String, String)>,
}

/// Why a request gave no summary.
#[derive(Debug, thiserror::Error)]
enum Miss {
    /// The model replied, with no answer.
    #[error("{0}")]
    Unanswered(&'static str),
    /// The endpoint returned an error that may be about this code or about every request.
    #[error("{0}")]
    Rejected(Failure),
    #[error("{0}")]
    Failed(Failure),
}

/// The summaries of one index's symbols.
pub struct Summaries {
    /// Sorted by position in the index.
    texts: Vec<(usize, String)>,
    corpus: Corpus,
}

impl Summariser {
    pub fn new(base: &str, model: &str, allow_remote: bool) -> Result<Self, Error> {
        let remote = Remote::of_api(base, "/chat/completions", allow_remote)?;
        Ok(Self { remote, model: model.to_owned() })
    }

    /// The file in `cache` that keeps what this model wrote, for every checkout.
    pub fn store(&self, cache: &Path) -> PathBuf {
        let fingerprint = xxh3_128(format!("{} {}", self.remote.url(), self.model).as_bytes());
        cache.join("summaries").join(format!("{fingerprint:032x}.jsonl"))
    }

    /// Asks for the summaries that `store` lacks, and saves each at once. `progress` is told how
    /// many of how many are done. A symbol that the model fails on is skipped until the next run.
    pub fn write_missing(
        &self,
        store: &Path,
        index: &SymbolIndex,
        read: Read,
        progress: &dyn Fn(usize, usize),
    ) -> Result<SummaryRun, Error> {
        let known = load(store);
        let (cached, missing): (Vec<_>, Vec<_>) =
            undocumented(index).partition(|&at| known.contains_key(&index.entry(at).content));
        let mut run = SummaryRun { cached: cached.len(), ..SummaryRun::default() };
        let mut misses_in_a_row = 0;
        for symbols in missing.chunk_by(|&a, &b| index.file_of(a).path == index.file_of(b).path) {
            let file = index.file_of(symbols[0]);
            let text = read(&file.path).map(|(text, _)| text);
            let Some(text) = text.filter(|text| index.within(&file.path, Some(text)).is_some())
            else {
                continue;
            };
            for entry in symbols.iter().map(|&at| index.entry(at)) {
                progress(run.written + run.skipped.len(), missing.len());
                let lines = text.lines().take(entry.end_line as usize);
                let lines = lines.skip((entry.start_line as usize).saturating_sub(1));
                let code = lines.flat_map(|line| line.chars().chain(['\n'])).take(MAX_SENT_CHARS);
                match self.ask(&code.collect::<String>(), RetryPolicy::Long) {
                    Ok(said) => {
                        save(store, entry.content, &said).map_err(Error::cache(store))?;
                        (run.written, misses_in_a_row) = (run.written + 1, 0);
                    }
                    Err(miss) => {
                        misses_in_a_row += 1;
                        self.check_endpoint(&miss, misses_in_a_row)?;
                        run.skipped.push((entry.id.to_string(), miss.to_string()));
                    }
                }
            }
        }
        Ok(run)
    }

    fn ask(&self, code: &str, retry_policy: RetryPolicy) -> Result<String, Miss> {
        let messages =
            json!([{"role": "system", "content": INSTRUCTION}, {"role": "user", "content": code}]);
        let request = json!({"model": self.model, "messages": messages});
        let reply: Value = self.remote.ask(KEY_VARIABLE, &request, retry_policy).map_err(
            |failure| match failure.status.map(|status| status.as_u16()) {
                Some(400 | 403 | 413 | 422 | 500..) => Miss::Rejected(failure),
                _ => Miss::Failed(failure),
            },
        )?;
        let choice = reply["choices"].get(0);
        let choice = choice.ok_or(Miss::Rejected(Failure::lasting("its reply has no message")))?;
        let said = summary(&chat::answer(choice).map_err(Miss::Unanswered)?);
        if said.is_empty() { Err(Miss::Unanswered("the reply was empty")) } else { Ok(said) }
    }

    /// Fails unless `miss` is the fault of one symbol, so that the others are still worth asking about.
    fn check_endpoint(&self, miss: &Miss, misses_in_a_row: usize) -> Result<(), Error> {
        let works = match miss {
            Miss::Failed(_) => false,
            Miss::Unanswered(_) if !misses_in_a_row.is_multiple_of(SUSPECT_AFTER) => true,
            _ => self.ask(TRIVIAL_CODE, RetryPolicy::Brief).is_ok(),
        };
        works.then_some(()).ok_or_else(|| Error {
            message: format!("{} gave no summary: {miss}", self.remote.shown()),
            advice: "check that it runs and has the model; KG_SUMMARY_API_KEY holds its key. \
                     The next run goes on from here",
        })
    }
}

impl Summaries {
    pub fn open(store: &Path, index: &SymbolIndex) -> Result<Self, ranked::Error> {
        let known = load(store);
        let text = |at| Some((at, known.get(&index.entry(at).content)?.clone()));
        let texts: Vec<_> = undocumented(index).filter_map(text).collect();
        let documents = texts.iter().map(|(at, summary)| Document {
            name: &index.entry(*at).name,
            summary,
            doc: summary,
            ..Document::default()
        });
        Ok(Self { corpus: Corpus::of(&Vec::from_iter(documents))?, texts })
    }

    pub fn of(&self, at: usize) -> Option<&str> {
        let found = self.texts.binary_search_by_key(&at, |(at, _)| *at).ok();
        found.map(|found| self.texts[found].1.as_str())
    }

    /// Raises each symbol's score to that of its summary, where that is higher.
    pub fn raise(
        &self,
        scores: &mut Scores,
        index: &SymbolIndex,
        query: &str,
    ) -> Result<(), ranked::Error> {
        if self.texts.is_empty() {
            return Ok(());
        }
        let own = self.corpus.score(query)?;
        for (document, &(at, _)) in self.texts.iter().enumerate() {
            let score = own.by_document[document] * index.prior(at);
            scores.by_document[at] = scores.by_document[at].max(score);
            scores.coverage[at] = scores.coverage[at].max(own.coverage[document]);
        }
        let is_missing = |word: &String| {
            own.reading.unknown.contains(word)
                || own.reading.corrected.iter().any(|(typed, _)| typed == word)
        };
        scores.reading.unknown.retain(is_missing);
        scores.reading.corrected.retain(|(typed, _)| is_missing(typed));
        Ok(())
    }
}

impl std::fmt::Debug for Summaries {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Summaries({})", self.texts.len())
    }
}

fn undocumented(index: &SymbolIndex) -> impl Iterator<Item = usize> {
    let is_worth_it = |kind: SymbolKind| kind.is_function() || kind.is_type();
    index.positions().filter(move |&at| {
        is_worth_it(index.kind(at))
            && index.role(at) == Role::Src
            && index.entry(at).summary.is_empty()
    })
}

/// Reads the saved summaries. It skips lines that a killed run left unfinished, and lines that hold
/// no answer.
fn load(store: &Path) -> FxHashMap<Content, String> {
    let bytes = fs::read(store).unwrap_or_default();
    bytes
        .split(|&byte| byte == b'\n')
        .filter_map(|line| serde_json::from_slice::<(Content, String)>(line).ok())
        .filter(|(_, text)| !text.is_empty() && !chat::is_reasoning(text))
        .collect()
}

fn save(store: &Path, content: Content, text: &str) -> io::Result<()> {
    store.parent().map_or(Ok(()), fs::create_dir_all)?;
    let line = format!("\n{}", json!([content, text]));
    File::options().append(true).create(true).open(store)?.write_all(line.as_bytes())
}
