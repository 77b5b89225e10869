//! The flags that every command takes, before or after its name.

use std::path::PathBuf;

use kg_queries::{Error, ErrorKind, Format, Index, Options, Question};

use crate::{output, progress};

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct Globals {
    /// The checkout [default: the enclosing git worktree, else the current folder]
    #[arg(long, global = true, value_name = "DIR")]
    pub root: Option<PathBuf>,
    /// How to print the answer; csv is for `cypher`, markdown for `changes` and `impact`, and sarif and github for `check`
    #[arg(long, global = true, value_enum, default_value_t)]
    pub format: OutputFormat,
    /// Let the root be the home folder or the top of the file system
    #[arg(long, global = true)]
    allow_broad_root: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum OutputFormat {
    #[default]
    #[value(alias = "table")]
    Text,
    Json,
    Csv,
    Sarif,
    Github,
    Markdown,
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
        let is_markdown = Q::HAS_MARKDOWN && self.format == OutputFormat::Markdown;
        let format = if is_markdown { Format::Markdown } else { self.reply_format()? };
        let context = progress::refresh(&self.index()?)?;
        output::print(&context.ask(question, format)?)?;
        context.abandon();
        Ok(())
    }

    pub fn reply_format(&self) -> Result<Format, Error> {
        let refusal = match self.format {
            OutputFormat::Text => return Ok(Format::Text),
            OutputFormat::Json => return Ok(Format::Json),
            OutputFormat::Csv => "only `kg cypher` prints CSV",
            OutputFormat::Sarif | OutputFormat::Github => "only `kg check` prints that format",
            OutputFormat::Markdown => "only `kg changes` and `kg impact` print Markdown",
        };
        Err(Error::new(ErrorKind::BadRequest, refusal)
            .with_advice("use --format text or --format json"))
    }
}
