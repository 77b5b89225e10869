//! `search`: by rank, by text or by structure.

mod filter;
mod lines;
mod matches;
mod prose;
pub(crate) mod ranking;
mod rewrite;
mod symbols;
mod top;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::filter::Filter;
use self::filter::Filters;
pub use self::rewrite::RewriteReply;
pub(crate) use self::top::doubts;
use crate::usage::tool_name;
use crate::{Answer, Bounds, Context, Error, ErrorKind, Format, Question};

/// How many hits a ranked query gives unless it is told otherwise.
const DEFAULT_HITS: usize = 10;
const MAX_QUERY_BYTES: usize = 10_000;
const MAX_QUERIES: usize = 20;

/// Find symbols by words or name, lines by text or regex, or code by ast-grep pattern
///
/// The default ranks symbols by their names, paths, signatures, documentation and bodies, and also by
/// meaning after `kg index --embed`. Text, regex and ast give every match, with the symbol around it.
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
pub struct SearchRequest {
    /// One or more queries
    #[arg(required = true, value_name = "QUERY")]
    query: Vec<String>,
    /// ast: code with $NAME and $$$REST holes; similar: to the symbol named
    ///
    /// The default is hybrid if the checkout has a model, and else lexical.
    #[arg(long, value_enum)]
    mode: Option<Mode>,
    /// docs: Markdown sections
    #[arg(long, value_enum)]
    scope: Option<Scope>,
    #[command(flatten)]
    #[serde(flatten)]
    filters: Filters,
    /// Reorder with the cross-encoder
    #[arg(long)]
    #[serde(default)]
    rerank: bool,
    /// For ast: the replacement; gives a diff
    #[arg(long, value_name = "CODE", allow_hyphen_values = true)]
    rewrite: Option<String>,
    /// Apply the rewrite
    #[arg(long)]
    #[serde(default)]
    write: bool,
    #[command(flatten)]
    #[serde(flatten)]
    bounds: Bounds,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Mode {
    Lexical,
    Semantic,
    Hybrid,
    Similar,
    Text,
    Regex,
    Ast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Scope {
    Symbols,
    Docs,
    Commits,
}

impl Question for SearchRequest {
    type Answer = Box<dyn Answer>;

    fn bounds(&self) -> Bounds {
        match self.mode() {
            // Once files have changed, the report of that must not fail.
            _ if self.write => Bounds { budget: Some(0), ..Bounds::default() },
            Some(Mode::Text | Mode::Regex | Mode::Ast) => self.bounds,
            _ if self.query.len() == 1 => self.bounds,
            _ => Bounds { limit: None, ..self.bounds },
        }
    }

    fn answer(&self, context: &Context) -> Result<Self::Answer, Error> {
        self.check()?;
        let filter = self.filters.compile()?;
        Ok(match (self.mode(), self.scope, &self.rewrite) {
            (_, _, Some(template)) => {
                Box::new(rewrite::run(context, &self.query[0], template, self.write, &filter)?)
            }
            (Some(Mode::Ast), ..) => Box::new(lines::by_structure(context, &self.query, &filter)?),
            (Some(mode @ (Mode::Text | Mode::Regex)), ..) => {
                Box::new(lines::by_text(context, &self.query, mode == Mode::Regex, &filter)?)
            }
            (_, Some(Scope::Docs), _) => Box::new(prose::sections(context, self, &filter)?),
            (_, Some(Scope::Commits), _) => Box::new(prose::commits(context, self)?),
            _ => Box::new(symbols::search(context, self, &filter)?),
        })
    }
}

impl SearchRequest {
    pub fn is_rewrite(&self) -> bool {
        self.rewrite.is_some()
    }

    /// For the command line, where a diff has no budget unless it is given one.
    pub fn rewrite(&self, context: &Context, format: Format) -> Result<RewriteReply, Error> {
        let tool = tool_name(&Self::schema_name());
        let _span = tracing::info_span!("question", tool).entered();
        self.check()?;
        let (template, filter) = (self.rewrite.as_deref(), self.filters.compile()?);
        let answer = rewrite::run(
            context,
            &self.query[0],
            template.unwrap_or_default(),
            self.write,
            &filter,
        )?;
        let bounds = Bounds { budget: self.bounds().budget.or(Some(0)), ..self.bounds() };
        let text = context.reply(&tool, &answer, bounds, format)?;
        Ok(answer.into_reply(text, format == Format::Text))
    }

    fn mode(&self) -> Option<Mode> {
        self.mode.or(self.rewrite.as_ref().map(|_| Mode::Ast))
    }

    /// How many hits each ranked query keeps. One query can be continued with an offset.
    fn depth(&self) -> usize {
        let skipped = self.bounds.offset.filter(|_| self.query.len() == 1).unwrap_or(0);
        match self.bounds.limit.unwrap_or(DEFAULT_HITS) {
            0 => usize::MAX,
            limit => limit.saturating_add(skipped),
        }
    }

    /// No option is ever silently without effect.
    fn check(&self) -> Result<(), Error> {
        self.query.iter().try_for_each(|query| check_query(query, "query"))?;
        let is_ranked = !matches!(self.mode(), Some(Mode::Text | Mode::Regex | Mode::Ast));
        let is_prose = matches!(self.scope, Some(Scope::Docs | Scope::Commits));
        let faults = [
            (self.query.is_empty(), "no query was given", "give a name, or a few words"),
            (
                self.query.len() > MAX_QUERIES,
                "there are too many queries",
                "give at most 20 in one call",
            ),
            (
                self.rewrite.as_ref().is_some_and(|it| it.len() > MAX_QUERY_BYTES),
                "the rewrite is too long",
                "keep it under 10,000 bytes",
            ),
            (
                self.write
                    && (self.bounds.limit.unwrap_or(0) > 0 || self.bounds.offset.unwrap_or(0) > 0),
                "a limit or an offset cannot choose what is written",
                "leave it out, and narrow the rewrite by path",
            ),
            (
                self.write && self.rewrite.is_none(),
                "there is nothing to write",
                "give a rewrite too",
            ),
            (
                self.rewrite.is_some() && (self.mode() != Some(Mode::Ast) || self.query.len() > 1),
                "a rewrite needs one ast pattern",
                "leave out the mode, and any other query",
            ),
            (
                is_prose && self.mode().is_some_and(|mode| mode != Mode::Lexical),
                "docs and commits are searched only lexically",
                "leave out the mode; without the scope, text and regex search Markdown too",
            ),
            (
                self.rerank && (is_prose || !is_ranked || self.mode == Some(Mode::Similar)),
                "only a ranked search for symbols can be reranked",
                "leave out `rerank`",
            ),
            (
                self.scope == Some(Scope::Commits) && self.filters.is_given()
                    || is_prose && self.filters.is_of_symbols(),
                "that filter does not apply to this scope",
                "docs take path, exclude and role, and commits take none",
            ),
        ];
        match faults.into_iter().find(|(is_so, ..)| *is_so) {
            Some((_, message, advice)) => {
                Err(Error::new(ErrorKind::BadRequest, message).with_advice(advice))
            }
            None => Ok(()),
        }
    }
}

/// `noun` is what the request calls it.
pub(crate) fn check_query(query: &str, noun: &str) -> Result<(), Error> {
    let (message, advice) = match query.len() {
        _ if query.trim().is_empty() => {
            (format!("the {noun} is empty"), "give a name, or a few words")
        }
        ..=MAX_QUERY_BYTES => return Ok(()),
        _ => (
            format!("the {noun} is over {MAX_QUERY_BYTES} bytes long"),
            "keep the words that matter",
        ),
    };
    Err(Error::new(ErrorKind::BadRequest, message).with_advice(advice))
}
