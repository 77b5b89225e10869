//! `read`: numbered source, from the file as it is now.

use std::ops::Range;

use kg_model::{RepoPath, symbol_ids};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::reply::on_page;
use crate::target::Target;
use crate::{Answer, Bounds, Context, Error, ErrorKind, Fields, Question, Verdict};

/// Print the source of symbols, files or line ranges, with line numbers
///
/// The text comes from the file as it is now. Only indexed files can be read. The limit and the
/// offset count lines.
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
pub struct ReadRequest {
    /// What to read, each an id, Type.method, a bare name, path::name, path:line, path:first-last or a file
    #[arg(required = true, value_name = "TARGET")]
    targets: Vec<String>,
    #[command(flatten)]
    #[serde(flatten)]
    bounds: Bounds,
}

#[derive(Debug)]
pub struct Source {
    excerpts: Vec<Excerpt>,
}

#[derive(Debug)]
struct Excerpt {
    /// A target that gives this excerpt.
    id: String,
    file: RepoPath,
    /// Of a symbol's name; otherwise the first.
    line: u32,
    start_line: u32,
    /// Never empty: an empty file has one empty line.
    lines: Vec<String>,
}

/// The part of an excerpt that is on one page.
#[derive(Serialize)]
struct Part<'a> {
    id: &'a str,
    file: &'a RepoPath,
    line: u32,
    start_line: usize,
    end_line: usize,
    source: String,
}

impl Question for ReadRequest {
    type Answer = Source;

    fn bounds(&self) -> Bounds {
        self.bounds
    }

    fn answer(&self, context: &Context) -> Result<Source, Error> {
        let targets = Target::resolve_all(context, &self.targets)?;
        let excerpts = targets.into_iter().map(|target| Excerpt::of(context, target));
        Ok(Source { excerpts: excerpts.collect::<Result<_, _>>()? })
    }
}

impl Excerpt {
    fn of(context: &Context, target: Target) -> Result<Self, Error> {
        match target {
            Target::Symbol(symbol) => {
                let (text, facts) = context.source_and_facts(&symbol.file)?;
                let at = symbol_ids(&symbol.file, &facts).iter().position(|id| *id == symbol.id);
                let now = &facts.symbols[at.ok_or_else(|| gone(&symbol.id, &symbol.file))?];
                let excerpt = Self::cut(symbol.file, &text, now.start_line, now.end_line);
                Ok(Self { id: symbol.id, line: now.position.line, ..excerpt })
            }
            Target::Lines(file, lines) => {
                let text = context.source(&file)?;
                Ok(Self::cut(file, &text, *lines.start(), *lines.end()))
            }
            Target::File(file) => {
                let text = context.source(&file)?;
                Ok(Self { id: file.to_string(), ..Self::cut(file, &text, 1, u32::MAX) })
            }
            Target::Folder(folder) => {
                let name = if folder.is_root() { "." } else { folder.as_str() };
                Err(Error::new(ErrorKind::BadRequest, format!("`{name}` is a folder"))
                    .with_advice("read a file or a symbol in it; `outline` lists them"))
            }
        }
    }

    fn cut(file: RepoPath, text: &str, first: u32, last: u32) -> Self {
        let lines = text.lines().take(last as usize).skip((first as usize).saturating_sub(1));
        let mut lines: Vec<_> = lines.map(str::to_owned).collect();
        lines.resize(lines.len().max(1), String::new());
        let id = format!("{file}:{first}-{}", first as usize + lines.len() - 1);
        Self { id, file, line: first, start_line: first, lines }
    }
}

fn gone(id: &str, file: &RepoPath) -> Error {
    Error::new(ErrorKind::UnknownTarget, format!("`{id}` is no longer in its file"))
        .with_advice(format!("the outline of {file} shows what is there now"))
}

impl Source {
    fn parts(&self, page: Range<usize>) -> impl Iterator<Item = Part<'_>> {
        let mut before = 0;
        self.excerpts.iter().filter_map(move |Excerpt { id, file, line, start_line, lines }| {
            let shown = on_page(lines, before, &page);
            let start_line = *start_line as usize + page.start.saturating_sub(before);
            before += lines.len();
            let end_line = start_line + shown.len().checked_sub(1)?;
            Some(Part { id, file, line: *line, start_line, end_line, source: shown.join("\n") })
        })
    }
}

impl Answer for Source {
    fn entries(&self) -> usize {
        self.excerpts.iter().map(|excerpt| excerpt.lines.len()).sum()
    }

    fn total(&self) -> usize {
        self.excerpts.len()
    }

    fn verdict(&self) -> Verdict {
        Verdict::Ok
    }

    fn text(&self, page: Range<usize>) -> String {
        let parts = self.parts(page).map(|part| {
            let digits = part.end_line.to_string().len();
            let lines = part.source.split('\n').zip(part.start_line..).map(|(line, number)| {
                format!("{number:>digits$}{}{line}\n", if line.is_empty() { "" } else { "  " })
            });
            format!("{}\n{}", part.id, lines.collect::<String>())
        });
        parts.collect::<Vec<_>>().join("\n")
    }

    fn json(&self, page: Range<usize>) -> Fields {
        Fields::results(self.parts(page)).with("total_lines", self.entries())
    }
}
