//! The flags that every command takes, before or after its name.

use std::path::PathBuf;

use kg_queries::{Index, Options, Question};
use kg_reply::{Answer, Error, ErrorKind, Format};

use crate::{output, progress};

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct Globals {
    /// The checkout [default: the enclosing git worktree, else the current folder]
    #[arg(long, global = true, value_name = "DIR")]
    pub root: Option<PathBuf>,
    /// How to print the answer. Every command takes text, json and schema; mermaid and dot draw a graph
    #[arg(long, global = true, value_enum, default_value_t)]
    pub format: OutputFormat,
    /// Let the root be the home folder or the top of the file system
    #[arg(long, global = true)]
    allow_broad_root: bool,
    /// Append the log to this file, with a line for each question and each phase of indexing
    #[arg(long, global = true, value_name = "FILE")]
    pub log_file: Option<PathBuf>,
    /// Send the spans of questions and indexing to this OpenTelemetry collector (OTLP over HTTP)
    #[arg(long, global = true, value_name = "URL")]
    pub otlp_endpoint: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum OutputFormat {
    #[default]
    #[value(alias = "table")]
    Text,
    Json,
    Schema,
    Mermaid,
    Dot,
    Csv,
    Sarif,
    Github,
    Markdown,
    Parquet,
    Neo4j,
}

impl Globals {
    pub fn options(&self) -> Options {
        Options { allow_broad_root: self.allow_broad_root, ..Options::default() }
    }

    pub fn index(&self) -> Result<Index, Error> {
        Index::open(self.root.as_deref(), &self.options())
    }

    /// Brings the index up to date, and prints the reply to `question`.
    pub fn ask<Q: Question>(&self, question: &Q) -> anyhow::Result<()> {
        let (format, index) = (self.format_for::<Q>()?, self.index()?);
        let mut context = match question.reads_overlay() {
            true => progress::shown(|progress| index.relink(progress))?,
            false => progress::refresh(&index)?,
        };
        let mut reply = context.ask(question, format);
        if context.needs_graph() {
            let asked_at = context.asked_at();
            drop(context);
            context = progress::refresh(&index)?.asked_since(asked_at);
            reply = context.ask(question, format);
        }
        output::print(&reply?)?;
        context.abandon();
        Ok(())
    }

    /// Like [`Self::ask`], with the checkouts in `folders`. One that cannot be indexed is only named.
    pub fn ask_across<Q: Question>(&self, question: &Q, folders: &[PathBuf]) -> anyhow::Result<()> {
        let (format, own) = (self.format_for::<Q>()?, progress::refresh(&self.index()?)?);
        let open = |folder: &PathBuf| {
            let context =
                Index::open(Some(folder), &self.options()).and_then(|it| progress::refresh(&it));
            (folder.display().to_string(), context)
        };
        Ok(output::print(&kg_queries::across::ask(
            question,
            own,
            folders.iter().map(open).collect(),
            format,
        )?)?)
    }

    fn format_for<Q: Question>(&self) -> Result<Format, Error> {
        let is_markdown = Q::HAS_MARKDOWN && self.format == OutputFormat::Markdown;
        if is_markdown { Ok(Format::Markdown) } else { self.reply_format() }
    }

    /// Prints the report on what `work` did.
    pub fn show<A: Answer>(&self, work: impl FnOnce() -> Result<A, Error>) -> anyhow::Result<()> {
        let format = self.report_format()?;
        Ok(output::print(&kg_reply::show(&work()?, format)?)?)
    }

    /// Refuses a picture before the work is done, rather than after.
    pub fn report_format(&self) -> Result<Format, Error> {
        match self.reply_format()? {
            Format::Mermaid | Format::Dot => Err(refusal("this command has no graph to draw")),
            format => Ok(format),
        }
    }

    pub fn reply_format(&self) -> Result<Format, Error> {
        let why = match self.format {
            OutputFormat::Text => return Ok(Format::Text),
            OutputFormat::Json => return Ok(Format::Json),
            OutputFormat::Mermaid => return Ok(Format::Mermaid),
            OutputFormat::Dot => return Ok(Format::Dot),
            OutputFormat::Schema => "a schema is printed in place of an answer",
            OutputFormat::Csv => "only `kg cypher` and `kg export` write CSV",
            OutputFormat::Parquet | OutputFormat::Neo4j => "only `kg export` writes that format",
            OutputFormat::Sarif | OutputFormat::Github => "only `kg check` prints that format",
            OutputFormat::Markdown => "only `kg changes` and `kg impact` print Markdown",
        };
        Err(refusal(why))
    }
}

fn refusal(why: &str) -> Error {
    Error::new(ErrorKind::BadRequest, why).with_advice("use --format text or --format json")
}
