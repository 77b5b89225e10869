//! Cuts a file into the spans of code that evidence is tied to.

use std::ops::RangeInclusive;

use kg_model::{FileFacts, SymbolIx};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A symbol, or a statement at top level.
pub(super) struct CodeSpan {
    pub symbol: SymbolIx,
    pub lines: RangeInclusive<u32>,
    /// A hash of the symbol's id and of the text. It stays the same when the span moves within its
    /// file.
    pub fingerprint: u64,
}

pub(super) struct CodeSpans {
    list: Vec<CodeSpan>,
    /// The index of the innermost span of each line, starting with line 1.
    by_line: Vec<Option<u32>>,
    by_fingerprint: FxHashMap<u64, u32>,
}

impl CodeSpans {
    pub fn of(facts: &FileFacts, keys: &[i64]) -> Self {
        let statements = facts.statements.iter().map(|lines| (SymbolIx::MODULE, lines.clone()));
        let symbols = facts.symbols.iter().enumerate().skip(1).filter(|(_, symbol)| {
            // `self.x = f()` declares a field, but the line belongs to the span of its method.
            let is_in_function = symbol.parent.is_some_and(|it| facts[it].kind.is_function());
            !(symbol.kind.is_data() && is_in_function)
        });
        let symbols = symbols.map(|(at, it)| (SymbolIx::new(at), it.start_line..=it.end_line));
        let mut spans: Vec<_> = statements.chain(symbols).collect();
        spans.sort_by_key(|(_, lines)| {
            std::cmp::Reverse(lines.end().saturating_sub(*lines.start()))
        });

        let mut by_line = vec![None; facts.line_hashes.len()];
        let mut list = Vec::new();
        for (symbol, lines) in spans {
            let range = *lines.start() as usize - 1..*lines.end() as usize;
            let Some(hashes) = facts.line_hashes.get(range.clone()) else { continue };
            let bytes: Vec<_> = hashes.iter().flat_map(|hash| hash.to_le_bytes()).collect();
            let fingerprint = xxh3_64_with_seed(&bytes, keys[symbol.index()].cast_unsigned());
            by_line[range].fill(Some(list.len() as u32));
            list.push(CodeSpan { symbol, lines, fingerprint });
        }
        number_duplicates(&mut list);
        let by_fingerprint = list.iter().zip(0..).map(|(it, at)| (it.fingerprint, at)).collect();
        Self { list, by_line, by_fingerprint }
    }

    pub fn around(&self, line: u32) -> Option<&CodeSpan> {
        let at = (*self.by_line.get(line.checked_sub(1)? as usize)?)?;
        Some(&self.list[at as usize])
    }

    pub fn with_fingerprint(&self, fingerprint: u64) -> Option<&CodeSpan> {
        self.by_fingerprint.get(&fingerprint).map(|&at| &self.list[at as usize])
    }
}

/// Gives identical statements, such as two lines of `setup()`, different fingerprints by numbering
/// them. When one is added or removed it is unknown which is which, so their count is hashed too
/// and all of them lose their evidence.
fn number_duplicates(spans: &mut [CodeSpan]) {
    let mut duplicates = FxHashMap::<u64, Vec<usize>>::default();
    for (at, span) in spans.iter().enumerate() {
        duplicates.entry(span.fingerprint).or_default().push(at);
    }
    for (fingerprint, group) in duplicates.into_iter().filter(|(_, group)| group.len() > 1) {
        for (nth, &at) in group.iter().enumerate() {
            let numbers = [nth as u64, group.len() as u64].map(u64::to_le_bytes);
            spans[at].fingerprint = xxh3_64_with_seed(numbers.as_flattened(), fingerprint);
        }
    }
}
