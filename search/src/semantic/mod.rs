//! Search by meaning, with a model that the user chose.

mod bert;
mod chat;
mod endpoint;
mod http;
mod hub;
mod lookup;
mod model_files;
mod passage;
mod pooling;
mod remote;
mod retry;
mod summaries;
mod vectors;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use kg_model::{FileFacts, RepoPath, Role, SymbolKind, symbol_ids};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::bert::{Reranker, SentenceModel};
use self::endpoint::{Endpoint, TEXTS_PER_REQUEST};
pub use self::http::with_route;
use self::lookup::StaticModel;
pub use self::passage::Passage;
pub use self::remote::Remote;
pub use self::retry::RetryPolicy;
pub use self::summaries::{Summaries, Summariser, SummaryRun};
use self::vectors::Vectors;
use crate::symbols::SymbolIndex;

pub const DEFAULT_MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";
pub const DEFAULT_RERANKER: &str = "cross-encoder/ms-marco-MiniLM-L6-v2";
/// Symbols are read in batches of this size, and a local model's vectors are saved after each.
const READ_TOGETHER: usize = 512;

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub message: String,
    pub advice: &'static str,
}

/// The model that the user asked for. None of this can come from a checkout.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    /// An absolute folder, or a name: on Hugging Face, or at the endpoint if there is one.
    pub model: String,
    /// The base URL of an OpenAI-compatible API.
    pub endpoint: Option<String>,
    /// Whether code may be sent to an endpoint on another machine.
    pub allow_remote: bool,
    /// An absolute folder, or a name on Hugging Face.
    pub reranker: Option<String>,
}

/// Reads the current text and facts of a file.
pub type Read<'a> = &'a (dyn Fn(&RepoPath) -> Option<(String, FileFacts)> + Sync);

/// One model, and the vectors that it gave.
pub struct SemanticModel {
    choice: Choice,
    cache: PathBuf,
    embedder: Embedder,
    retry_policy: RetryPolicy,
    vectors: Mutex<Vectors>,
    reranker: OnceLock<Reranker>,
}

enum Embedder {
    Bert(Box<SentenceModel>),
    Static(Box<StaticModel>),
    Endpoint(Endpoint),
}

impl Choice {
    /// Downloads what is missing into `cache`. Nothing else ever contacts the hub.
    pub fn download(&self, cache: &Path) -> Result<(), Error> {
        let model = Some(&self.model).filter(|_| self.endpoint.is_none());
        model.into_iter().chain(&self.reranker).try_for_each(|name| hub::download(name, cache))
    }
}

impl SemanticModel {
    pub fn open(choice: Choice, cache: &Path, retry_policy: RetryPolicy) -> Result<Self, Error> {
        let (embedder, fingerprint) = match &choice.endpoint {
            Some(url) => {
                let endpoint = Endpoint::new(url, &choice.model, choice.allow_remote)?;
                let fingerprint = endpoint.fingerprint();
                (Embedder::Endpoint(endpoint), fingerprint)
            }
            None => match hub::folder(&choice.model, cache)? {
                folder if StaticModel::is_in(&folder) => StaticModel::load(&folder)
                    .map(|(model, fingerprint)| (Embedder::Static(model.into()), fingerprint))?,
                folder => SentenceModel::load(&folder)
                    .map(|(model, fingerprint)| (Embedder::Bert(model.into()), fingerprint))?,
            },
        };
        let folder = cache.join("vectors").join(format!("{fingerprint:032x}-{}", passage::VERSION));
        let vectors = Mutex::new(Vectors::new(folder));
        Ok(Self {
            choice,
            cache: cache.to_owned(),
            embedder,
            retry_policy,
            vectors,
            reranker: OnceLock::new(),
        })
    }

    pub fn choice(&self) -> &Choice {
        &self.choice
    }

    /// Whether a symbol gets a vector. Tests and bare data would triple the work, and are found by name.
    pub fn covers(index: &SymbolIndex, at: usize) -> bool {
        let is_telling = match index.kind(at) {
            SymbolKind::Module
            | SymbolKind::Namespace
            | SymbolKind::Section
            | SymbolKind::Variant
            | SymbolKind::Field => false,
            kind => !kind.is_data() || !index.entry(at).summary.is_empty(),
        };
        is_telling && matches!(index.role(at), Role::Src | Role::Config)
    }

    /// The symbols that have no vector from this model yet.
    pub fn missing(&self, index: &SymbolIndex) -> Vec<usize> {
        let mut missing: Vec<_> = index.positions().filter(|&at| Self::covers(index, at)).collect();
        let mut vectors = self.vectors();
        vectors.load_only(missing.iter().map(|&at| index.entry(at).content).collect());
        missing.retain(|&at| vectors.get(&index.entry(at).content).is_none());
        missing
    }

    /// Embeds and saves `symbols`, which are in order, and reports how many are done.
    pub fn embed(
        &self,
        index: &SymbolIndex,
        symbols: &[usize],
        read: Read,
        progress: &dyn Fn(usize),
    ) -> Result<(), Error> {
        // Each reply is saved at once, since it may have been paid for and the next may fail.
        let saved_together = match self.embedder {
            Embedder::Bert(_) | Embedder::Static(_) => READ_TOGETHER,
            Embedder::Endpoint(_) => TEXTS_PER_REQUEST,
        };
        let mut done = 0;
        for symbols in symbols.chunks(READ_TOGETHER) {
            let passages: Vec<_> = passages(index, symbols, read).into_iter().flatten().collect();
            for batch in passages.chunks(saved_together) {
                progress(done);
                let vectors =
                    self.vectors_of(&Vec::from_iter(batch.iter().map(|it| it.text.as_str())))?;
                self.vectors().save(batch.iter().map(|it| it.content).zip(vectors).collect())?;
                done += batch.len();
            }
        }
        Ok(())
    }

    /// The cosine of each symbol with `text`, where it has a vector.
    pub fn similarities(&self, index: &SymbolIndex, text: &str) -> Result<Vec<Option<f32>>, Error> {
        let query = self.vectors_of(&[text])?.pop().unwrap_or_default();
        let vectors = self.vectors();
        let similarity = |at| {
            let vector =
                Self::covers(index, at).then(|| vectors.get(&index.entry(at).content)).flatten();
            vector.map(|vector| dot(vector, &query))
        };
        Ok(index.positions().map(similarity).collect())
    }

    /// How well each text answers `query`, as the reranker's logit.
    pub fn rerank(&self, query: &str, texts: &[&str]) -> Result<Vec<f32>, Error> {
        let reranker = match (self.reranker.get(), &self.choice.reranker) {
            (Some(reranker), _) => reranker,
            (None, Some(name)) => {
                let loaded = Reranker::load(&hub::folder(name, &self.cache)?)?;
                self.reranker.get_or_init(|| loaded)
            }
            (None, None) => return Err(Error::no_reranker()),
        };
        reranker.score(query, texts)
    }

    /// Embeds `texts`. Each vector is normalised to length 1.
    pub fn vectors_of(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Error> {
        Ok(normalised(match &self.embedder {
            Embedder::Bert(model) => model.embed(texts)?,
            Embedder::Static(model) => model.embed(texts)?,
            Embedder::Endpoint(endpoint) => {
                let [vectors, probes] = endpoint.embed(texts, self.retry_policy)?;
                if !self.vectors().are_from(normalised(probes))? {
                    return Err(Error {
                        message: format!(
                            "the model behind the name {} has changed",
                            self.choice.model
                        ),
                        advice: "`kg index --embed` embeds the symbols again",
                    });
                }
                vectors
            }
        }))
    }

    /// Forgets the vectors if an endpoint now has another model under the same name, and says whether
    /// it did.
    pub fn forget_if_changed(&self) -> Result<bool, Error> {
        let Embedder::Endpoint(endpoint) = &self.embedder else { return Ok(false) };
        let [_, probes] = endpoint.embed(&[], self.retry_policy)?;
        let (probes, mut vectors) = (normalised(probes), self.vectors());
        let has_changed = !vectors.are_from(probes.clone())?;
        if has_changed {
            vectors.start_with(probes)?;
        }
        Ok(has_changed)
    }

    fn vectors(&self) -> MutexGuard<'_, Vectors> {
        self.vectors.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl std::fmt::Debug for SemanticModel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.choice.fmt(f)
    }
}

impl Error {
    pub fn no_reranker() -> Self {
        Self {
            message: "this checkout has no reranker".into(),
            advice: "`kg index --embed --reranker` downloads one",
        }
    }

    fn cache(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |cause| Self {
            message: format!("cannot write to the cache at {}: {cause}", path.display()),
            advice: "check the space and permissions there; KG_HOME moves it",
        }
    }
}

/// The passage of each of `symbols`, or `None` for one that is no longer in its file.
pub fn passages(index: &SymbolIndex, symbols: &[usize], read: Read) -> Vec<Option<Passage>> {
    let by_file = symbols.par_chunk_by(|&a, &b| index.file_of(a).path == index.file_of(b).path);
    let passages = by_file.flat_map_iter(|symbols| {
        let path = &index.file_of(symbols[0]).path;
        let all = read(path)
            .map(|(text, facts)| (symbol_ids(path, &facts), Passage::all_in(path, &facts, &text)));
        let (ids, all) = all.unwrap_or_default();
        symbols.iter().map(move |&at| {
            ids.iter().position(|id| *id == index.entry(at).id).map(|at| all[at].clone())
        })
    });
    passages.collect()
}

fn normalised(mut vectors: Vec<Vec<f32>>) -> Vec<Vec<f32>> {
    for vector in &mut vectors {
        let length = dot(vector, vector).sqrt().max(f32::EPSILON);
        vector.iter_mut().for_each(|value| *value /= length);
    }
    vectors
}

/// The dot product. It keeps eight separate sums, because the compiler may not reorder one sum of
/// floats to vectorise it.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a_lanes, a_rest), (b_lanes, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a_lanes.iter().zip(b_lanes) {
        (0..8).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}
