//! One-line summaries of undocumented symbols, written by a language model and kept by content.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use kg_model::{Role, SymbolKind};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_128;

use super::remote::Remote;
use super::{Error, Read};
use crate::ranked::{self, Corpus, Document, Scores};
use crate::symbols::{SymbolIndex, summary};

const KEY_VARIABLE: &str = "KG_SUMMARY_API_KEY";
const INSTRUCTION: &str = "Say in one sentence of at most twenty words what this code does. \
                           Start with a verb, and answer with the sentence alone.";
const MAX_SENT_CHARS: usize = 4000;

type Content = [u8; 16];

/// One model at one endpoint.
pub struct Summariser {
    remote: Remote,
    model: String,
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
    /// many of how many are done. Returns how many were written, and how many were there.
    pub fn write_missing(
        &self,
        store: &Path,
        index: &SymbolIndex,
        read: Read,
        progress: &dyn Fn(usize, usize),
    ) -> Result<(usize, usize), Error> {
        let known = load(store);
        let (cached, missing): (Vec<_>, Vec<_>) =
            undocumented(index).partition(|&at| known.contains_key(&index.entry(at).content));
        let mut written = 0;
        for symbols in missing.chunk_by(|&a, &b| index.file_of(a).path == index.file_of(b).path) {
            let file = index.file_of(symbols[0]);
            let text = read(&file.path).map(|(text, _)| text);
            let Some(text) = text.filter(|text| index.within(&file.path, Some(text)).is_some())
            else {
                continue;
            };
            for entry in symbols.iter().map(|&at| index.entry(at)) {
                progress(written, missing.len());
                let lines = text.lines().take(entry.end_line as usize);
                let lines = lines.skip((entry.start_line as usize).saturating_sub(1));
                let code = lines.flat_map(|line| line.chars().chain(['\n'])).take(MAX_SENT_CHARS);
                let said = self.ask(&code.collect::<String>())?;
                save(store, entry.content, &said).map_err(Error::cache(store))?;
                written += 1;
            }
        }
        Ok((written, cached.len()))
    }

    fn ask(&self, code: &str) -> Result<String, Error> {
        let messages =
            json!([{"role": "system", "content": INSTRUCTION}, {"role": "user", "content": code}]);
        let reply =
            self.remote.ask(KEY_VARIABLE, &json!({"model": self.model, "messages": messages}));
        let said = reply.and_then(|reply: Value| {
            let said = reply["choices"][0]["message"]["content"].as_str();
            // Some models put their reasoning before the answer.
            let said = said.and_then(|said| said.rsplit("</think>").next());
            Ok(summary(said.ok_or("its reply has no message")?))
        });
        said.map_err(|cause| Error {
            message: format!("{} gave no summary: {cause}", self.remote.url()),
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

    /// Lets each symbol score as well as its summary does.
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

/// A line that a killed run left unfinished is passed over.
fn load(store: &Path) -> FxHashMap<Content, String> {
    let bytes = fs::read(store).unwrap_or_default();
    bytes
        .split(|&byte| byte == b'\n')
        .filter_map(|line| serde_json::from_slice(line).ok())
        .collect()
}

fn save(store: &Path, content: Content, text: &str) -> io::Result<()> {
    store.parent().map_or(Ok(()), fs::create_dir_all)?;
    let line = format!("\n{}", json!([content, text]));
    File::options().append(true).create(true).open(store)?.write_all(line.as_bytes())
}
