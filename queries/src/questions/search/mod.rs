//! `search`: by rank, by text or by structure.

mod filter;
mod lines;
mod matches;
mod prose;
pub(crate) mod ranking;
mod symbols;
mod top;

use kg_reply::{Answer, Bounds, Error, ErrorKind, Flags, Shape};
pub use kg_search::task::MAX_TASK_BYTES;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::filter::{Filter, Filters};
pub use self::lines::compile;
use self::matches::Matches;
pub use self::matches::role_with;
use self::top::Top;
pub(crate) use self::top::doubts;
use crate::{Context, Question};

/// How many hits a ranked query gives unless it is told otherwise.
const DEFAULT_HITS: usize = 10;
pub const MAX_QUERY_BYTES: usize = 10_000;
const MAX_QUERIES: usize = 20;

// The help is that of `kg_actions::SearchRequest`, which adds the flags of a rewrite.
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
pub struct Search {
    /// One or more queries
    #[arg(required = true, value_name = "QUERY")]
    pub query: Vec<String>,
    /// ast: code with $NAME and $$$REST holes; similar: to the symbol named
    ///
    /// The default is hybrid if the checkout has a model, and else lexical.
    #[arg(long, value_enum)]
    pub mode: Option<Mode>,
    /// docs: Markdown sections
    #[arg(long, value_enum)]
    scope: Option<Scope>,
    #[command(flatten)]
    #[serde(flatten)]
    pub filters: Filters,
    /// Reorder with the cross-encoder
    #[arg(long)]
    #[serde(default)]
    rerank: bool,
    #[command(flatten)]
    #[serde(flatten)]
    pub bounds: Bounds,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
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

impl Question for Search {
    type Answer = Box<dyn Answer>;

    fn shape(flags: Flags) -> Shape {
        match flags.value("mode") {
            Some("text" | "regex" | "ast") => Shape::of::<Matches>(),
            _ => Shape::of::<Top>(),
        }
    }

    fn bounds(&self) -> Bounds {
        match self.mode {
            Some(Mode::Text | Mode::Regex | Mode::Ast) => self.bounds,
            _ if self.query.len() == 1 => self.bounds,
            _ => Bounds { limit: None, ..self.bounds },
        }
    }

    fn text(&mut self) -> Option<&mut String> {
        let takes_report = self.takes_report(self.mode);
        self.query.iter_mut().find(|query| takes_report && *query == "-")
    }

    fn answer(&self, context: &Context) -> Result<Self::Answer, Error> {
        self.check_as(self.mode)?;
        let filter = self.filters.compile()?;
        Ok(match (self.mode, self.scope) {
            (Some(Mode::Ast), ..) => Box::new(lines::by_structure(context, &self.query, &filter)?),
            (Some(mode @ (Mode::Text | Mode::Regex)), ..) => {
                Box::new(lines::by_text(context, &self.query, mode == Mode::Regex, &filter)?)
            }
            (_, Some(Scope::Docs)) => Box::new(prose::sections(context, self, &filter)?),
            (_, Some(Scope::Commits)) => Box::new(prose::commits(context, self)?),
            _ => Box::new(symbols::search(context, self, &filter)?),
        })
    }
}

impl Search {
    /// How many hits each ranked query keeps. One query can be continued with an offset.
    fn depth(&self) -> usize {
        let skipped = self.bounds.offset.filter(|_| self.query.len() == 1).unwrap_or(0);
        match self.bounds.limit.unwrap_or(DEFAULT_HITS) {
            0 => usize::MAX,
            limit => limit.saturating_add(skipped),
        }
    }

    /// Whether a query may be a whole issue or log.
    fn takes_report(&self, mode: Option<Mode>) -> bool {
        matches!(mode, None | Some(Mode::Lexical | Mode::Semantic | Mode::Hybrid))
            && matches!(self.scope, None | Some(Scope::Symbols))
    }

    /// No option is ever silently without effect.
    pub fn check_as(&self, mode: Option<Mode>) -> Result<(), Error> {
        let most = if self.takes_report(mode) { MAX_TASK_BYTES } else { MAX_QUERY_BYTES };
        self.query.iter().try_for_each(|query| check_query(query, "query", most))?;
        let is_ranked = !matches!(mode, Some(Mode::Text | Mode::Regex | Mode::Ast));
        let is_prose = matches!(self.scope, Some(Scope::Docs | Scope::Commits));
        let faults = [
            (self.query.is_empty(), "no query was given", "give a name, or a few words"),
            (
                self.query.len() > MAX_QUERIES,
                "there are too many queries",
                "give at most 20 in one call",
            ),
            (
                is_prose && mode.is_some_and(|mode| mode != Mode::Lexical),
                "docs and commits are searched only lexically",
                "leave out the mode; without the scope, text and regex search Markdown too",
            ),
            (
                self.rerank && (is_prose || !is_ranked || mode == Some(Mode::Similar)),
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
pub(crate) fn check_query(query: &str, noun: &str, most_bytes: usize) -> Result<(), Error> {
    let (message, advice) = match query.len() {
        _ if query.trim().is_empty() => {
            (format!("the {noun} is empty"), "give a name, or a few words")
        }
        bytes if bytes <= most_bytes => return Ok(()),
        _ => (
            format!("the {noun} is over {most_bytes} bytes long"),
            "keep the words that matter, such as the end of a log",
        ),
    };
    Err(Error::new(ErrorKind::BadRequest, message).with_advice(advice))
}
