//! `search`, with the flags that turn a search into a rewrite.

use kg_queries::questions::search::{MAX_QUERY_BYTES, Mode, Search};
use kg_queries::{Context, Question, tool_name};
use kg_reply::{Answer, Bounds, Error, ErrorKind, Flags, Format, Shape};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Rewrite, RewriteReply};

/// Find symbols by words or name, lines by text or regex, or code by ast-grep pattern
///
/// The default ranks symbols by their names, paths, signatures, documentation and bodies, and also by
/// meaning after `kg index --embed`. Text, regex and ast give every match, with the symbol around it.
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
pub struct SearchRequest {
    #[command(flatten)]
    #[serde(flatten)]
    search: Search,
    /// For ast: the replacement; gives a diff
    #[arg(long, value_name = "CODE", allow_hyphen_values = true, help_heading = None::<&str>)]
    rewrite: Option<String>,
    /// Apply the rewrite
    #[arg(long, help_heading = None::<&str>)]
    #[serde(default)]
    write: bool,
}

impl Question for SearchRequest {
    type Answer = Box<dyn Answer>;

    fn shape(flags: Flags) -> Shape {
        if flags.has("rewrite") { Shape::of::<Rewrite>() } else { Search::shape(flags) }
    }

    fn bounds(&self) -> Bounds {
        match self.write {
            // The reply has no budget, because it must not fail once files have changed.
            true => Bounds { budget: Some(0), ..Bounds::default() },
            false if self.is_rewrite() => self.search.bounds,
            false => self.search.bounds(),
        }
    }

    fn text(&mut self) -> Option<&mut String> {
        self.search.text()
    }

    fn answer(&self, context: &Context) -> Result<Self::Answer, Error> {
        match self.is_rewrite() {
            true => Ok(Box::new(self.run(context)?)),
            false => self.search.answer(context),
        }
    }
}

impl SearchRequest {
    pub fn is_rewrite(&self) -> bool {
        self.rewrite.is_some() || self.write
    }

    /// For the command line, where a diff has no budget unless it is given one.
    pub fn rewrite(&self, context: &Context, format: Format) -> Result<RewriteReply, Error> {
        let tool = tool_name(&Self::schema_name());
        let _span = tracing::info_span!("question", tool).entered();
        let answer = self.run(context)?;
        let bounds = Bounds { budget: self.bounds().budget.or(Some(0)), ..self.bounds() };
        let text = context.reply(&tool, &answer, bounds, format)?;
        Ok(answer.into_reply(text, format == Format::Text))
    }

    fn run(&self, context: &Context) -> Result<Rewrite, Error> {
        let Search { query, mode, filters, bounds, .. } = &self.search;
        self.search.check_as(mode.or(Some(Mode::Ast)))?;
        let is_paged = bounds.limit.unwrap_or(0) > 0 || bounds.offset.unwrap_or(0) > 0;
        let (message, advice) = match &self.rewrite {
            None => ("there is nothing to write", "give a rewrite too"),
            Some(template) if template.len() > MAX_QUERY_BYTES => {
                ("the rewrite is too long", "keep it under 10,000 bytes")
            }
            Some(_) if self.write && is_paged => (
                "a limit or an offset cannot choose what is written",
                "leave it out, and narrow the rewrite by path",
            ),
            Some(_) if mode.is_some_and(|mode| mode != Mode::Ast) || query.len() > 1 => {
                ("a rewrite needs one ast pattern", "leave out the mode, and any other query")
            }
            Some(template) => {
                return super::run(context, &query[0], template, self.write, &filters.compile()?);
            }
        };
        Err(Error::new(ErrorKind::BadRequest, message).with_advice(advice))
    }
}
