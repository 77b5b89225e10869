//! The names that the symbols of one family of languages have.

use kg_languages::modules::{files_of, standard_types};
use kg_languages::semantics::UntypedParameters;
use kg_languages::{HasSpec, main_language};
use kg_model::{Family, FileFacts, SourceFile, SymbolIx, SymbolKind, SymbolRef, node_key};
use rustc_hash::{FxHashMap, FxHashSet};

use super::NameHash;

#[derive(Default)]
pub(in crate::syntax) struct Names {
    all: FxHashSet<NameHash>,
    /// Empty unless untyped parameters are followed.
    of_functions: FxHashSet<NameHash>,
    methods: FxHashMap<NameHash, Vec<SymbolRef>>,
    /// The names of methods that the language's standard types have too.
    standard: FxHashSet<NameHash>,
    /// The same, for the types of the language and of its frameworks together.
    of_frameworks: FxHashSet<NameHash>,
}

impl Names {
    pub fn new(family: Family, files: &[SourceFile], with_frameworks: &FileFacts) -> Self {
        let untyped = &main_language(family).spec().rules.semantics.expressions.untyped_parameters;
        let mut names = Self::default();
        names.all.reserve(files_of(family, files).map(|it| it.1.facts.symbols.len()).sum());
        for (file, source) in files_of(family, files) {
            for (index, declared) in source.facts.symbols.iter().enumerate() {
                let name = node_key(&declared.name);
                names.all.insert(name);
                if *untyped == UntypedParameters::FromCallers && declared.kind.is_function() {
                    names.of_functions.insert(name);
                }
                if declared.kind == SymbolKind::Method {
                    let symbol = SymbolRef { file, symbol: SymbolIx::new(index) };
                    names.methods.entry(name).or_default().push(symbol);
                }
            }
        }
        [names.standard, names.of_frameworks] =
            [standard_types(family), with_frameworks].map(|it| {
                let all = it.symbols.iter().map(|it| node_key(it.name.trim_start_matches('.')));
                all.filter(|name| names.methods.contains_key(name)).collect()
            });
        names
    }

    pub fn has(&self, name: &str) -> bool {
        self.all.contains(&node_key(name))
    }

    pub fn has_function(&self, name: &str) -> bool {
        self.of_functions.contains(&node_key(name))
    }

    pub fn methods(&self, name: &str) -> &[SymbolRef] {
        self.methods.get(&node_key(name)).map_or(&[], Vec::as_slice)
    }

    /// A name that a standard type has too says nothing about the receiver.
    pub fn only_method(&self, name: &str) -> Option<SymbolRef> {
        let [only] = self.methods(name) else { return None };
        (!self.standard.contains(&node_key(name))).then_some(*only)
    }

    pub fn is_of_framework(&self, method: &str) -> bool {
        self.of_frameworks.contains(&node_key(method))
    }
}
