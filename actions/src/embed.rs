//! `index --embed`: chooses a model for the checkout, and gives each symbol a vector.

use std::ops::Range;
use std::path::Path;

use kg_model::RepoPath;
use kg_project::Progress;
use kg_queries::Context;
use kg_reply::listing::counted;
use kg_reply::{Answer, Error, ErrorKind, Flags, Outcome, Shape, Typed, record};
use kg_search::semantic::{Choice, DEFAULT_MODEL, DEFAULT_RERANKER, SemanticModel};
use schemars::JsonSchema;
use serde::Serialize;

use crate::summarise::Summarised;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Models")]
pub struct EmbedRequest {
    /// Also embed the symbols, so that this checkout is searched by meaning too from now on
    #[arg(long, group = "work")]
    embed: bool,
    /// Have the model at the endpoint write a line on each undocumented symbol, and search those too
    #[arg(long, group = "work", requires = "endpoint")]
    summaries: bool,
    /// A folder, a name at the endpoint, or OWNER/NAME[@REVISION] on Hugging Face [default: the last one, else sentence-transformers/all-MiniLM-L6-v2]
    #[arg(long, value_name = "NAME", requires = "work")]
    model: Option<String>,
    /// An OpenAI-compatible API, with its key in KG_EMBED_API_KEY or KG_SUMMARY_API_KEY
    #[arg(long, value_name = "URL", requires = "model")]
    endpoint: Option<String>,
    /// Agree that code and queries go to an endpoint on another machine
    #[arg(long, requires = "endpoint")]
    allow_remote: bool,
    /// Also get a cross-encoder for `search --rerank` [default: cross-encoder/ms-marco-MiniLM-L6-v2]
    #[arg(long, value_name = "NAME", requires = "embed", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = DEFAULT_RERANKER)]
    reranker: Option<String>,
    /// Go back to searching by words alone. The vectors stay in the cache
    #[arg(long, conflicts_with = "work")]
    no_embed: bool,
    /// Stop searching the summaries. They stay in the cache
    #[arg(long, conflicts_with_all = ["work", "no_embed"])]
    no_summaries: bool,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
struct Embedded {
    /// `None` once the search is lexical again.
    model: Option<String>,
    reranker: Option<String>,
    embedded: usize,
    cached: usize,
    /// Whether the endpoint had another model under this name, whose vectors were dropped.
    model_changed: bool,
}

impl EmbedRequest {
    /// `None` where none of its flags is given.
    pub fn shape(flags: Flags) -> Option<Shape> {
        let is_on = |names: [&str; 2]| names.into_iter().any(|name| flags.is_on(name));
        (is_on(["embed", "no_embed"]).then(Shape::of::<Embedded>)).or(is_on([
            "summaries",
            "no_summaries",
        ])
        .then(Shape::of::<Summarised>))
    }

    pub fn is_given(&self) -> bool {
        self.embed || self.no_embed || self.summaries || self.no_summaries
    }

    pub fn run(
        &self,
        context: &Context,
        progress: &dyn Fn(Progress),
    ) -> Result<Box<dyn Answer>, Error> {
        Ok(match (&self.endpoint, &self.model) {
            (Some(endpoint), Some(model)) if self.summaries => {
                Box::new(Summarised::by(endpoint, model, self.allow_remote, context, progress)?)
            }
            _ if self.no_summaries => {
                context.project().choose_summaries(None)?;
                Box::new(Summarised::default())
            }
            _ => Box::new(self.embed(context, progress)?),
        })
    }

    /// A model that fails leaves the last choice as it was.
    fn embed(&self, context: &Context, progress: &dyn Fn(Progress)) -> Result<Embedded, Error> {
        let embedding = context.project().embedding();
        if self.no_embed {
            embedding.choose(None)?;
            return Ok(Embedded::default());
        }
        progress(Progress::Downloading);
        let choice = self.choice(embedding.choice())?;
        let (meaning, index) = (embedding.fetch(choice.clone())?, context.symbol_index()?);
        if choice.reranker.is_some() {
            meaning.rerank("", &[])?;
        }
        let model_changed = meaning.forget_if_changed()?;
        let missing = meaning.missing(&index);
        let read = |path: &RepoPath| context.source_and_facts(path).ok();
        meaning.embed(&index, &missing, &read, &|done| {
            progress(Progress::Embedding { done, total: missing.len() })
        })?;
        embedding.choose(Some(&choice))?;
        let covered = index.positions().filter(|&at| SemanticModel::covers(&index, at)).count();
        let (embedded, cached) = (missing.len(), covered - missing.len());
        Ok(Embedded {
            model: Some(choice.model),
            reranker: choice.reranker,
            embedded,
            cached,
            model_changed,
        })
    }

    fn choice(&self, last: Option<Choice>) -> Result<Choice, Error> {
        let reranker = self.reranker.as_deref().map(located).transpose()?;
        let reranker = reranker.or_else(|| last.as_ref()?.reranker.clone());
        let model = match (&self.model, last) {
            (None, Some(last)) => return Ok(Choice { reranker, ..last }),
            (None, None) => DEFAULT_MODEL.to_owned(),
            (Some(model), _) if self.endpoint.is_some() => model.clone(),
            (Some(model), _) => located(model)?,
        };
        Ok(Choice {
            model,
            endpoint: self.endpoint.clone(),
            allow_remote: self.allow_remote,
            reranker,
        })
    }
}

/// Makes a folder's path absolute, and leaves a model's name as it is. `./a/b` is a folder but
/// `a/b` is always a name, so that a checkout cannot replace a published model with its own.
fn located(model: &str) -> Result<String, Error> {
    let path = Path::new(model);
    if path.is_relative() && !model.starts_with('.') && path.components().count() == 2 {
        return Ok(model.to_owned());
    }
    path.canonicalize().map(|path| path.display().to_string()).map_err(|cause| {
        Error::new(ErrorKind::BadRequest, format!("cannot open the folder {model}: {cause}"))
            .with_advice(format!(
                "give a folder that holds a model, or a name such as {DEFAULT_MODEL}"
            ))
    })
}

impl Answer for Embedded {
    fn entries(&self) -> usize {
        1
    }

    fn outcome(&self) -> Outcome {
        Outcome::done()
    }

    fn text(&self, _: Range<usize>) -> String {
        let Some(model) = &self.model else { return "search is now lexical\n".into() };
        let reranker = self.reranker.as_ref().map(|name| format!("reranker: {name}\n"));
        let embedded = counted(self.embedded, "symbol");
        let changed = "the endpoint has another model under this name now, so no vector was kept\n";
        let changed = if self.model_changed { changed } else { "" };
        format!(
            "{changed}{model}: {embedded} embedded, {} from the cache\n{}",
            self.cached,
            reranker.unwrap_or_default()
        )
    }

    fn json(&self, _: Range<usize>) -> impl Typed {
        record! { results: vec![self] }
    }
}
