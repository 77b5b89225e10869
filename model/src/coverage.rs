//! Which code ran, and during which tests, according to imported coverage reports.
//!
//! Coverage only observes. A symbol that is missing here, or that did not run, may still be used.

use std::sync::Arc;

use crate::SymbolRef;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Coverage {
    /// Every measured function and module, every test that a report named, and their helpers.
    /// Sorted by symbol.
    pub symbols: Vec<Observed>,
    /// The tests that reports named, sorted. Each is a function, a class or a file's module.
    pub tests: Vec<SymbolRef>,
}

/// What is known of one symbol's runs. A module stands for the code outside its functions.
#[derive(Clone, Debug, PartialEq)]
pub struct Observed {
    pub symbol: SymbolRef,
    pub lines_run: u32,
    /// Its executable lines at the import. It is 0 for test code whose own file was not measured.
    pub lines: u32,
    /// The tests that ran it, as sorted indices into [`Coverage::tests`]. Equal sets are shared. A
    /// test counts as running itself.
    pub tests: Arc<[u32]>,
    /// It ran with no test's name: on import, in production, or in a report without test names.
    pub ran_outside_tests: bool,
    /// Its text is the same as at the import. This stays false after an edit until every test that
    /// ran the old text has been imported again.
    pub is_current: bool,
    /// Today's numbers of its own lines that it did not have then. The lines of a function inside
    /// it are not its own.
    pub new_lines: Vec<u32>,
}

impl Coverage {
    pub fn is_empty(&self) -> bool {
        self.symbols.is_empty()
    }

    /// `None` for a symbol that no report measured or named.
    pub fn of(&self, symbol: SymbolRef) -> Option<&Observed> {
        let at = self.symbols.binary_search_by_key(&symbol, |it| it.symbol).ok()?;
        Some(&self.symbols[at])
    }
}

impl Observed {
    /// Also true if the only tests that ran it are unknown to kg, or have since been deleted.
    pub fn has_run(&self) -> bool {
        self.lines_run > 0 || self.ran_outside_tests || !self.tests.is_empty()
    }
}
