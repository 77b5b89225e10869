//! A symbol → as much of its source as it deserves.

use std::collections::{BTreeSet, HashMap};

use kg_model::{Name, RepoPath, SymbolKind};
use kg_reply::estimate_tokens;
use kg_reply::listing::clipped;
use kg_search::ranked::QueryReport;
use kg_search::symbols::{SymbolIndex, summary};

use super::order::LEADING_FILES;
use super::outlines::Outlines;
use crate::Context;
use crate::excerpt::{Line, OpenFile};
use crate::questions::search::ranking::Ranking;

/// How many of the first pieces get more room than the rest.
const LEADING: usize = 4;
/// Into how many parts the budget is divided to give the room of one piece.
const PARTS_FOR_TYPE: f32 = 30.0;
const PARTS_FOR_PINNED: f32 = 4.0;
const PARTS_FOR_LEADING: f32 = 8.0;
const PARTS_FOR_OTHER: f32 = 16.0;
/// The answer to a report has several files and a trace to fit in.
const PARTS_FOR_FIRST_OF_REPORT: f32 = 6.0;
const PARTS_FOR_LEADING_OF_REPORT: f32 = 11.0;
/// In tokens: enough for a few lines.
const MIN_ROOM: usize = 50;
const MAX_LINE_CHARS: usize = 200;
const MAX_SUMMARY_CHARS: usize = 120;
/// For a line's number.
const TOKENS_PER_LINE: usize = 2;

#[derive(Debug)]
pub(super) struct Piece {
    pub id: String,
    pub name: Name,
    pub kind: SymbolKind,
    pub file: RepoPath,
    pub line: u32,
    pub start_line: u32,
    pub end_line: u32,
    /// Empty where `lines` have it.
    pub summary: String,
    /// Never empty.
    pub lines: Vec<Line>,
    pub is_whole: bool,
    pub is_pinned: bool,
}

/// Cuts pieces, the best first.
pub(super) struct Cutter<'a> {
    context: &'a Context,
    index: &'a SymbolIndex,
    outlines: Outlines<'a>,
    ranking: &'a Ranking,
    budget: usize,
    pieces: usize,
    /// With the lines that earlier pieces have.
    files: HashMap<RepoPath, Option<(OpenFile, BTreeSet<u32>)>>,
}

impl<'a> Cutter<'a> {
    pub fn new(
        context: &'a Context,
        index: &'a SymbolIndex,
        outlines: Outlines<'a>,
        ranking: &'a Ranking,
        budget: usize,
    ) -> Self {
        Self { context, index, outlines, ranking, budget, pieces: 0, files: HashMap::new() }
    }

    /// `calls` are lines of the snapshot that must be shown. `None` if the symbol has left its file,
    /// or an earlier piece shows it.
    pub fn cut(&mut self, at: usize, is_pinned: bool, calls: &[u32]) -> Option<Piece> {
        let (entry, path) = (self.index.entry(at), &self.index.file_of(at).path);
        let open = || self.outlines.open(path).map(|open| (open, BTreeSet::new()));
        let (open, shown) = self.files.entry(path.clone()).or_insert_with(open).as_mut()?;
        let own = open.find(&entry.id)?;
        let (symbol, span) = (&open.facts[own], open.span(own, 0));
        if span.clone().all(|line| shown.contains(&line)) {
            return None;
        }
        let Ranking { reading, is_report, .. } = self.ranking;
        let parts = match self.pieces {
            _ if !symbol.kind.is_function() && !is_pinned => PARTS_FOR_TYPE,
            0 if *is_report && is_pinned => PARTS_FOR_FIRST_OF_REPORT,
            ..LEADING_FILES if *is_report => PARTS_FOR_LEADING_OF_REPORT,
            _ if *is_report => PARTS_FOR_OTHER,
            0 | 1 if is_pinned => PARTS_FOR_PINNED,
            ..LEADING => PARTS_FOR_LEADING,
            _ => PARTS_FOR_OTHER,
        };
        let room = ((self.budget as f32 / parts) as usize).max(MIN_ROOM);
        let all: Vec<_> = open
            .take(span.clone())
            .into_iter()
            .map(|(number, text)| (number, clipped(&text, MAX_LINE_CHARS)))
            .collect();
        let calls = if self.context.has_changed(path) { &[] } else { calls };
        let is_whole = all.iter().map(cost).sum::<usize>() <= room;
        let lines = match open
            .skeleton(own)
            .filter(|_| calls.is_empty() || symbol.kind.is_type() && !is_pinned)
        {
            _ if is_whole => all,
            Some(skeleton) => select(skeleton, symbol.position.line, &[], reading, room, 0),
            None => select(all, symbol.position.line, calls, reading, room, 1),
        };
        if symbol.kind.is_function() || is_whole {
            shown.extend(lines.iter().map(|(number, _)| number));
        }
        self.pieces += 1;
        let summary = clipped(&summary(&open.facts.description(own).doc), MAX_SUMMARY_CHARS);
        let start: String = summary.chars().take(20).collect();
        (!lines.is_empty()).then(|| Piece {
            id: entry.id.clone(),
            name: symbol.qualified_name.clone(),
            kind: symbol.kind,
            file: path.clone(),
            line: symbol.position.line,
            start_line: *span.start(),
            end_line: *span.end(),
            summary: if lines.iter().any(|(_, text)| text.contains(&start)) {
                String::new()
            } else {
                summary
            },
            lines,
            is_whole,
            is_pinned,
        })
    }
}

/// The line of the name and `calls`, and then, while there is room, the lines that have the most of
/// the task, each with `around` more on both sides.
fn select(
    lines: Vec<Line>,
    name: u32,
    calls: &[u32],
    reading: &QueryReport,
    room: usize,
    around: usize,
) -> Vec<Line> {
    let is_needed = |at: usize| lines[at].0 == name || calls.contains(&lines[at].0);
    let mut kept: BTreeSet<_> = (0..lines.len()).filter(|&at| is_needed(at)).collect();
    let weight = |at: usize| if is_needed(at) { f32::MAX } else { reading.weight_of(&lines[at].1) };
    let mut order: Vec<_> =
        (0..lines.len()).map(|at| (std::cmp::Reverse(weight(at).to_bits()), at)).collect();
    order.sort_unstable();
    let mut used: usize = kept.iter().map(|&at| cost(&lines[at])).sum();
    for (_, centre) in order {
        let window = centre.saturating_sub(around)..lines.len().min(centre + around + 1);
        let new: Vec<_> =
            window.filter(|at| !kept.contains(at) && !lines[*at].1.trim().is_empty()).collect();
        used += new.iter().map(|&at| cost(&lines[at])).sum::<usize>();
        if used > room {
            break;
        }
        kept.extend(new);
    }
    lines
        .into_iter()
        .enumerate()
        .filter(|(at, _)| kept.contains(at))
        .map(|(_, line)| line)
        .collect()
}

fn cost((_, text): &Line) -> usize {
    estimate_tokens(text) + TOKENS_PER_LINE
}
