//! Chosen lines of a file as it is now.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use kg_model::{FileFacts, RepoPath, Symbol, SymbolIx, symbol_ids};
use kg_reply::Error;
use kg_reply::listing::clipped;

use crate::Context;

/// A longer line is data, and could take a whole budget.
const MAX_LINE_CHARS: usize = 2000;
const MAX_SIGNATURE_CHARS: usize = 160;
/// Of a type's own text before its first member.
const MAX_HEAD_LINES: usize = 6;

/// A line's number and its text.
pub(crate) type Line = (u32, String);

/// A text with the facts of that very text, so that no line number is stale.
pub(crate) struct OpenFile {
    pub lines: Vec<String>,
    pub facts: FileFacts,
    /// By symbol.
    pub ids: Vec<String>,
}

impl OpenFile {
    pub fn of(context: &Context, path: &RepoPath) -> Result<Self, Error> {
        let (text, facts) = context.source_and_facts(path)?;
        Ok(Self { lines: lines_of(&text), ids: symbol_ids(path, &facts), facts })
    }

    pub fn find(&self, id: &str) -> Option<SymbolIx> {
        self.ids.iter().position(|own| own == id).map(SymbolIx::new)
    }

    /// Those of `numbers` that the file has.
    pub fn take(&self, numbers: impl IntoIterator<Item = u32>) -> Vec<Line> {
        let line = |number: u32| {
            Some((number, self.lines.get((number as usize).checked_sub(1)?)?.clone()))
        };
        BTreeSet::from_iter(numbers).into_iter().filter_map(line).collect()
    }

    /// The lines of a symbol, and `around` more on each side.
    pub fn span(&self, at: SymbolIx, around: u32) -> RangeInclusive<u32> {
        let Symbol { start_line, end_line, .. } = self.facts[at];
        widened(start_line..=end_line, around, self.lines.len())
    }

    /// The first lines of a type, and one line for each member. `None` without any method.
    pub fn skeleton(&self, at: SymbolIx) -> Option<Vec<Line>> {
        let owner = &self.facts[at];
        let members: Vec<_> =
            self.facts.described_symbols().filter(|(it, _)| it.parent == Some(at)).collect();
        if owner.kind.is_function() || !members.iter().any(|(member, _)| member.kind.is_function())
        {
            return None;
        }
        let first_member = members.iter().map(|(member, _)| member.start_line).min()?;
        let head = (owner.position.line..first_member).take(MAX_HEAD_LINES);
        let mut lines = self.take((owner.start_line..=owner.position.line).chain(head));
        for (member, shown) in members {
            let Some((number, text)) = self.take([member.position.line]).pop() else { continue };
            let indent = &text[..text.len() - text.trim_start().len()];
            let signature = if shown.signature.is_empty() { text.trim() } else { &shown.signature };
            let rest = if member.start_line < member.end_line { " …" } else { "" };
            let signature = clipped(&format!("{signature}{rest}"), MAX_SIGNATURE_CHARS);
            lines.push((number, format!("{indent}{signature}")));
        }
        lines.sort_by_key(|(number, _)| *number);
        lines.dedup_by_key(|(number, _)| *number);
        Some(lines)
    }
}

/// Never empty: an empty file has one empty line.
pub(crate) fn lines_of(text: &str) -> Vec<String> {
    let mut lines: Vec<_> = text.lines().map(|line| clipped(line, MAX_LINE_CHARS)).collect();
    lines.resize(lines.len().max(1), String::new());
    lines
}

/// `lines` with `around` more on each side, within a file of `length` lines.
pub(crate) fn widened(
    lines: RangeInclusive<u32>,
    around: u32,
    length: usize,
) -> RangeInclusive<u32> {
    lines.start().saturating_sub(around).max(1)
        ..=lines.end().saturating_add(around).min(length as u32)
}

/// Each line after its number. A jump in the numbers shows where lines are left out.
pub(crate) fn numbered(lines: &[Line]) -> String {
    let digits = lines.last().map_or(0, |(number, _)| number.to_string().len());
    let line = |(number, text): &Line| {
        format!("{number:>digits$}{}{text}\n", if text.is_empty() { "" } else { "  " })
    };
    lines.iter().map(line).collect()
}

pub(crate) fn joined(lines: &[Line]) -> String {
    Vec::from_iter(lines.iter().map(|(_, text)| text.as_str())).join("\n")
}

/// The number of each line, unless they follow one another.
pub(crate) fn numbers_if_broken(lines: &[Line]) -> Option<Vec<u32>> {
    let is_broken = lines.windows(2).any(|pair| pair[0].0 + 1 != pair[1].0);
    is_broken.then(|| lines.iter().map(|(number, _)| *number).collect())
}
