//! What test selection needs to know of whole files and of parameters, which the edges do not say.

use kg_languages::HasSpec;
use kg_languages::testing::{TestFile, TestSymbol};
use kg_model::{EdgeKind, FileIx, Links, Name, Role, SourceFile, Symbol, SymbolIx, SymbolRef};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) struct TestCode {
    /// For each file, whether a runner would find tests in it.
    pub holds_tests: Vec<bool>,
    /// The parameters of test code, in the languages where a parameter asks for a fixture.
    fixtures: FxHashMap<SymbolRef, Vec<Name>>,
}

impl TestCode {
    pub fn of(files: &[SourceFile], links: &Links) -> Self {
        let loads = links.edges.iter().filter(|edge| edge.kind == EdgeKind::Loads);
        let imported = FxHashSet::from_iter(loads.map(|edge| edge.to.file));
        let (mut holds_tests, mut fixtures) = (Vec::new(), FxHashMap::default());
        for (at, file) in files.iter().enumerate() {
            let (at, SourceFile { path, role, facts }) = (FileIx::new(at), file);
            let rules = &facts.language.family().spec().tests;
            let symbols = Vec::from_iter(facts.symbols.iter().map(|it| TestSymbol {
                name: &it.name,
                kind: it.kind,
                flags: it.flags,
                is_test: is_test(it, file),
                overrides: false,
            }));
            let is_imported = imported.contains(&at);
            let as_tests = TestFile { path, role: *role, symbols: &symbols, is_imported };
            holds_tests.push(facts.language.is_code() && rules.finds_tests_in(&as_tests));
            for (index, symbol) in facts.symbols.iter().enumerate() {
                if let Some(&callable) = symbol.callables.last()
                    && rules.fixtures.is_some()
                    && is_test(symbol, file)
                {
                    let names = facts[callable].parameters.iter().map(|it| it.name.clone());
                    let symbol = SymbolRef { file: at, symbol: SymbolIx::new(index) };
                    fixtures.insert(symbol, names.collect());
                }
            }
        }
        Self { holds_tests, fixtures }
    }

    pub fn fixtures_of(&self, symbol: SymbolRef) -> &[Name] {
        self.fixtures.get(&symbol).map_or(&[], Vec::as_slice)
    }
}

pub(super) fn is_test(symbol: &Symbol, file: &SourceFile) -> bool {
    symbol.is_test || file.role == Role::Test
}
