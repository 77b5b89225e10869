//! The text and the JSON of an exploration. Its entries are the pieces, the best first.

use std::ops::Range;

use kg_model::{Name, RepoPath, SymbolKind};
use kg_reply::{Answer, Audience, Coverage, Found, Outcome, Typed, record};
use kg_search::files::Spot;
use kg_search::symbols::SymbolIndex;
use schemars::JsonSchema;
use serde::Serialize;

use super::neighbourhood::Chain;
use super::piece::Piece;
use crate::Context;
use crate::edges::confidence::{Provenance, short};
use crate::excerpt::{joined, numbered, numbers_if_broken};

/// Of the pieces that were cut, and of those that did not fit.
const MAX_SUGGESTED: usize = 3;

#[derive(Debug)]
pub struct Exploration {
    pub(super) method: &'static str,
    pub(super) pieces: Vec<Piece>,
    pub(super) chains: Vec<Path>,
    /// The frames of the task's stack trace that are in the project, outermost first.
    pub(super) trace: Vec<Mention>,
    pub(super) tests: Vec<Mention>,
    pub(super) doubts: Vec<String>,
    pub(super) coverage: Coverage,
    pub(super) audience: Audience,
}

/// A symbol without its source.
#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct Mention {
    id: String,
    #[schemars(with = "String")]
    name: Name,
    file: RepoPath,
    line: u32,
    /// On a path, of the step that leads here.
    #[serde(flatten)]
    provenance: Option<Provenance>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct Path(Vec<Mention>);

impl Mention {
    pub fn of(context: &Context, index: &SymbolIndex, at: usize) -> Self {
        let (entry, file) = (index.entry(at), index.file_of(at).path.clone());
        let line = context
            .lines_now(&file)
            .and_then(|lines| lines.get(&entry.id).copied())
            .unwrap_or(entry.line);
        let name = if entry.kind == SymbolKind::Module {
            Name::default()
        } else {
            entry.qualified_name.clone()
        };
        Self { id: entry.id.clone(), name, file, line, provenance: None }
    }

    pub fn at(context: &Context, index: &SymbolIndex, Spot { symbol, line }: Spot) -> Self {
        let own = Self::of(context, index, symbol);
        Self { line: line.unwrap_or(own.line), ..own }
    }

    fn text(&self) -> String {
        if self.name.is_empty() {
            self.file.to_string()
        } else {
            format!("{}:{} {}", self.file, self.line, self.name)
        }
    }
}

impl Path {
    pub fn of(context: &Context, index: &SymbolIndex, chain: &Chain) -> Self {
        let witnesses = std::iter::once(None)
            .chain(chain.steps.iter().map(|step| Some(step.provenance.clone())));
        Self(
            chain
                .symbols()
                .zip(witnesses)
                .map(|(at, provenance)| Mention { provenance, ..Mention::of(context, index, at) })
                .collect(),
        )
    }

    /// With the confidence of its weakest step.
    fn text(&self) -> String {
        let weakest =
            self.0.iter().flat_map(|it| &it.provenance).map(|it| it.confidence).fold(1.0, f64::min);
        format!(
            "{} ({})",
            Vec::from_iter(self.0.iter().map(|it| it.name.as_str())).join(" → "),
            short(weakest)
        )
    }
}

impl Exploration {
    /// Files in the order of their best pieces, and each file's pieces in source order. The
    /// innermost frame of a trace goes before all.
    fn in_order(&self, page: Range<usize>) -> Vec<&Piece> {
        let pieces = &self.pieces[page];
        let mut ordered: Vec<_> = pieces.iter().collect();
        ordered.sort_by_key(|piece| {
            let is_innermost = self.trace.last().is_some_and(|it| it.id == piece.id);
            (!is_innermost, pieces.iter().position(|it| it.file == piece.file), piece.line)
        });
        ordered
    }

    /// The chains that pass a piece of `page`.
    fn paths(&self, page: Range<usize>) -> impl Iterator<Item = &Path> {
        let is_shown =
            move |it: &Mention| self.pieces[page.clone()].iter().any(|piece| piece.id == it.id);
        self.chains.iter().filter(move |path| path.0.iter().any(&is_shown))
    }

    /// A small budget has room only for its innermost frames.
    fn trace(&self, page: &Range<usize>) -> &[Mention] {
        const FRAMES_PER_PIECE: usize = 4;
        let room = if page.start == 0 { page.len() * FRAMES_PER_PIECE } else { 0 };
        &self.trace[self.trace.len().saturating_sub(room)..]
    }

    /// Tests are worth naming only beside some source.
    fn tests(&self, page: &Range<usize>) -> &[Mention] {
        let room = if page.start == 0 { page.len() / 2 } else { 0 };
        &self.tests[..self.tests.len().min(room)]
    }

    /// What to ask next, as commands or as tools.
    fn next(&self, page: Range<usize>) -> Vec<String> {
        let Some(best) = self.pieces[page.clone()].iter().find(|piece| piece.kind.is_function())
        else {
            return Vec::new();
        };
        let target = |piece: &Piece| format!("{}:{}", piece.file, piece.line);
        let cut = self.pieces[page.clone()].iter().filter(|piece| !piece.is_whole).take(1);
        let unread: Vec<_> =
            cut.chain(self.pieces[page.end..].iter().take(MAX_SUGGESTED)).map(target).collect();
        let quoted = |targets: &[String]| match self.audience {
            Audience::CommandLine => shell_words::join(targets),
            Audience::Server => targets.join(" "),
        };
        let callers = if self.audience == Audience::Server { "relations" } else { "callers" };
        let read = (!unread.is_empty()).then(|| format!("read {}", quoted(&unread)));
        read.into_iter().chain([format!("{callers} {}", quoted(&[target(best)]))]).collect()
    }
}

impl Answer for Exploration {
    fn entries(&self) -> usize {
        self.pieces.len()
    }

    fn outcome(&self) -> Outcome {
        let has_pieces = !self.pieces.is_empty();
        let found = Found::sure_if(has_pieces && self.doubts.is_empty()).or_leads(has_pieces);
        found.within(Coverage::default().notes(self.doubts.clone()).and(self.coverage.clone()))
    }

    fn text(&self, page: Range<usize>) -> String {
        if self.pieces.is_empty() {
            return format!("{} search: nothing fits; `outline` shows what is here\n", self.method);
        }
        let mut text = String::new();
        if let frames @ [_, ..] = self.trace(&page) {
            text = format!(
                "trace: {}\n",
                Vec::from_iter(frames.iter().map(Mention::text)).join(" → ")
            );
        }
        text.extend(self.paths(page.clone()).map(|path| format!("path: {}\n", path.text())));
        for own in self.in_order(page.clone()).chunk_by(|a, b| a.file == b.file) {
            text += &format!("\n{}\n", own[0].file);
            for Piece { name, summary, start_line, end_line, is_whole, lines, .. } in own {
                let part = if *is_whole {
                    String::new()
                } else {
                    format!(" (part of {start_line}-{end_line})")
                };
                let dash = if summary.is_empty() { "" } else { " - " };
                text += &format!("# {name}{part}{dash}{summary}\n{}", numbered(lines));
            }
        }
        let tests: Vec<_> = self.tests(&page).iter().map(Mention::text).collect();
        text += "\n";
        for (title, items) in [("tests", tests), ("next", self.next(page))] {
            if !items.is_empty() {
                text += &format!("{title}: {}\n", items.join("; "));
            }
        }
        text + &format!("found by {} search\n", self.method)
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        let results = self.in_order(page.clone()).into_iter().map(|it| {
            record! {
                id: &it.id, kind: it.kind, file: &it.file, line: it.line, start_line: it.start_line,
                end_line: it.end_line, pinned: it.is_pinned, whole: it.is_whole, summary: &it.summary,
                source: joined(&it.lines), line_numbers: numbers_if_broken(&it.lines).or_else(|| {
                    (!it.is_whole).then(|| it.lines.iter().map(|(number, _)| *number).collect())
                }),
             }
        });
        record! {
            results: Vec::from_iter(results),
            mode: self.method,
            paths: Vec::from_iter(self.paths(page.clone())),
            trace: self.trace(&page),
            tests: self.tests(&page),
            next: self.next(page),
        }
    }
}
