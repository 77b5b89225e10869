//! Divides a file's lines among its functions. The module gets those outside any function.

use kg_model::{FileFacts, Symbol, SymbolIx};

pub(super) struct OwnLines<'f> {
    facts: &'f FileFacts,
    /// The innermost function around each line, starting with line 0.
    owners: Vec<SymbolIx>,
}

impl<'f> OwnLines<'f> {
    pub fn of(facts: &'f FileFacts) -> Self {
        let mut owners = vec![SymbolIx::MODULE; facts.line_hashes.len() + 1];
        for (at, function) in functions(facts) {
            let lines = function.start_line as usize..=function.end_line as usize;
            owners.get_mut(lines).into_iter().for_each(|lines| lines.fill(at));
        }
        Self { facts, owners }
    }

    pub fn owner(&self, line: u32) -> SymbolIx {
        self.owners.get(line as usize).copied().unwrap_or(SymbolIx::MODULE)
    }

    /// The number and the hash of each of the symbol's own lines that is not blank. A class or a
    /// file that stands for the tests in it has their lines too.
    pub fn of_symbol(&self, at: SymbolIx, is_test: bool) -> (Vec<u32>, Vec<u32>) {
        let (symbol, blank) = (&self.facts[at], FileFacts::hash_line(""));
        let is_own = |line| match symbol.kind.is_function() {
            true => self.owner(line) == at || line == symbol.position.line,
            false => self.owner(line) == at || is_test,
        };
        let lines = (symbol.start_line..=symbol.end_line).filter(|&line| is_own(line));
        let hash_of = |line: u32| self.facts.line_hashes.get((line as usize).wrapping_sub(1));
        lines.filter_map(|line| Some((line, *hash_of(line)?))).filter(|it| it.1 != blank).unzip()
    }
}

/// The functions that have a body, each before those inside it.
pub(super) fn functions(facts: &FileFacts) -> impl Iterator<Item = (SymbolIx, &Symbol)> {
    let symbols = facts.symbols.iter().enumerate().map(|(at, it)| (SymbolIx::new(at), it));
    symbols.filter(|(_, it)| it.kind.is_function() && !it.is_declaration)
}

/// The line on which a function's signature ends.
pub(super) fn last_head_line(function: &Symbol) -> u32 {
    (function.position.line + u32::from(function.wrapped_lines)).min(function.end_line)
}
