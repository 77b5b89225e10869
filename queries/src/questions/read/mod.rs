//! `read`: numbered source, from the file as it is now.

mod needs;
mod text_file;

use std::ops::{Range, RangeInclusive};

use kg_model::RepoPath;
use kg_reply::{Answer, Bounds, Error, ErrorKind, Outcome, Typed, on_page, record};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::needs::Need;
use crate::excerpt::{Line, OpenFile, joined, lines_of, numbered, numbers_if_broken, widened};
use crate::target::Target;
use crate::target::symbol::Symbol;
use crate::{Context, Question};

/// A longer class comes as a skeleton.
const MAX_WHOLE_CLASS_LINES: usize = 120;

/// Print symbols, line ranges or files with line numbers; a large class comes as a skeleton
///
/// The text comes from the file as it is now. Any text file can be read, unless it is ignored or a
/// secret. The limit and the offset count lines.
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
pub struct ReadRequest {
    /// Each an id, Type.method, name, path::name, path:line, path:first-last or file
    #[arg(required = true, value_name = "TARGET")]
    targets: Vec<String>,
    /// Lines before and after
    #[arg(long, short = 'C', value_name = "N", default_value_t)]
    #[serde(default)]
    context: u32,
    /// Add what the symbols need
    #[arg(long, value_enum, value_delimiter = ',', value_name = "WHAT")]
    #[serde(default)]
    with: Vec<Need>,
    /// No skeletons
    #[arg(long)]
    #[serde(default)]
    full: bool,
    #[command(flatten)]
    #[serde(flatten)]
    bounds: Bounds,
}

#[derive(Debug)]
pub struct Source {
    excerpts: Vec<Excerpt>,
    /// How to ask for a class whole.
    full: String,
    warnings: Vec<String>,
}

#[derive(Debug)]
struct Excerpt {
    /// A target that gives this excerpt, or the whole of what it is from.
    id: String,
    file: RepoPath,
    /// Of a symbol's name; otherwise the first.
    line: u32,
    lines: Vec<Line>,
    /// How many lines the class has, if this is its skeleton.
    skeleton_of: Option<usize>,
    /// Why it is here, unless it was asked for.
    need: Option<Need>,
}

/// The part of an excerpt that is on one page.
#[derive(Serialize, JsonSchema)]
struct ExcerptPage<'a> {
    id: &'a str,
    file: &'a RepoPath,
    line: u32,
    start_line: u32,
    end_line: u32,
    source: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    line_numbers: Option<Vec<u32>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    skeleton: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    with: Option<Need>,
}

impl Question for ReadRequest {
    type Answer = Source;

    fn bounds(&self) -> Bounds {
        self.bounds
    }

    fn answer(&self, context: &Context) -> Result<Source, Error> {
        let (mut excerpts, mut targets) = (Vec::<Excerpt>::new(), Vec::new());
        if self.targets.is_empty() {
            return Err(Target::none_given());
        }
        for typed in &self.targets {
            let excerpt = match text_file::excerpt(context, typed, self.context)? {
                Some(excerpt) => excerpt,
                None => {
                    let target = Target::resolve(context, typed)?;
                    targets.push(target.clone());
                    self.excerpt(context, target)?
                }
            };
            if excerpts.iter().all(|earlier| earlier.id != excerpt.id) {
                // Ranges may overlap, so a request can hold one file thousands of times.
                context.reserve(excerpt.bytes())?;
                excerpts.push(excerpt);
            }
        }
        let warnings = needs::add(context, &self.with, &targets, &mut excerpts)?;
        Ok(Source { excerpts, full: context.audience().switch("full"), warnings })
    }
}

impl ReadRequest {
    fn excerpt(&self, context: &Context, target: Target) -> Result<Excerpt, Error> {
        match target {
            Target::Symbol(symbol) => {
                let most = if self.full { usize::MAX } else { MAX_WHOLE_CLASS_LINES };
                Excerpt::of_symbol(
                    &OpenFile::of(context, &symbol.file)?,
                    symbol,
                    self.context,
                    most,
                )
            }
            Target::Lines(file, lines) => {
                Ok(Excerpt::of_text(&context.source(&file)?, file, Some(lines), self.context))
            }
            Target::File(file) => Ok(Excerpt::of_text(&context.source(&file)?, file, None, 0)),
            Target::Folder(folder) => {
                let name = if folder.is_root() { "." } else { folder.as_str() };
                Err(Error::new(ErrorKind::BadRequest, format!("`{name}` is a folder"))
                    .with_advice("read a file or a symbol in it; `outline` lists them"))
            }
        }
    }
}

impl Excerpt {
    /// A class of more than `most` lines comes as a skeleton.
    fn of_symbol(open: &OpenFile, symbol: Symbol, around: u32, most: usize) -> Result<Self, Error> {
        let Symbol { id, file, kind, .. } = symbol;
        let at = open.find(&id).ok_or_else(|| {
            Error::new(ErrorKind::UnknownTarget, format!("`{id}` is no longer in its file"))
                .with_advice(format!("the outline of {file} shows what is there now"))
        })?;
        let length = open.span(at, 0).count();
        let skeleton = (length > most && kind.is_type()).then(|| open.skeleton(at)).flatten();
        let skeleton_of = skeleton.is_some().then_some(length);
        let lines = skeleton.unwrap_or_else(|| open.take(open.span(at, around)));
        Ok(Self { id, file, line: open.facts[at].position.line, lines, skeleton_of, need: None })
    }

    /// With the copies of its text that a reply makes.
    fn bytes(&self) -> usize {
        self.lines.iter().map(|(_, text)| size_of::<Line>() + 4 * text.len()).sum()
    }

    /// Without `wanted`, the whole file.
    fn of_text(
        text: &str,
        file: RepoPath,
        wanted: Option<RangeInclusive<u32>>,
        around: u32,
    ) -> Self {
        let all = lines_of(text);
        let range = widened(wanted.clone().unwrap_or(1..=u32::MAX), around, all.len());
        let (first, last) = (*range.start(), *range.end());
        let id = wanted.map_or_else(|| file.to_string(), |_| format!("{file}:{first}-{last}"));
        let lines = (1..).zip(all).filter(|(number, _)| range.contains(number)).collect();
        Self { id, file, line: first, lines, skeleton_of: None, need: None }
    }
}

impl Source {
    fn on_page(&self, page: Range<usize>) -> impl Iterator<Item = (&Excerpt, &[Line])> {
        let mut before = 0;
        self.excerpts.iter().filter_map(move |excerpt| {
            let shown = on_page(&excerpt.lines, before, &page);
            before += excerpt.lines.len();
            (!shown.is_empty()).then_some((excerpt, shown))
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

    fn outcome(&self) -> Outcome {
        Outcome::done().noting(self.warnings.clone())
    }

    fn text(&self, page: Range<usize>) -> String {
        let parts = self.on_page(page).map(|(excerpt, lines)| {
            let skeleton = excerpt.skeleton_of.map(|lines| {
                format!("  (a skeleton of {lines} lines; read a member, or all with {})", self.full)
            });
            let why = excerpt.need.map_or("", Need::label);
            format!("{why}{}{}\n{}", excerpt.id, skeleton.unwrap_or_default(), numbered(lines))
        });
        parts.collect::<Vec<_>>().join("\n")
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        let parts = self.on_page(page).map(|(excerpt, lines)| ExcerptPage {
            id: &excerpt.id,
            file: &excerpt.file,
            line: excerpt.line,
            start_line: lines[0].0,
            end_line: lines[lines.len() - 1].0,
            source: joined(lines),
            line_numbers: numbers_if_broken(lines),
            skeleton: excerpt.skeleton_of.is_some(),
            with: excerpt.need,
        });
        record! { results: Vec::from_iter(parts), total_lines: self.entries() }
    }
}
