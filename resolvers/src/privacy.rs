//! Finds the methods that no call in another file can reach.

use std::sync::OnceLock;

use kg_languages::HasSpec;
use kg_languages::conventions::PrivateScope;
use kg_model::facts::Visibility;
use kg_model::{
    FileFacts, FileIx, HasLinks, ImportTarget, Links, Rule, SourceFile, SymbolKind, SymbolRef,
};
use rustc_hash::FxHashSet;

/// Few checkouts and fewer questions need its two sets, so they are built on first use.
pub(crate) struct Privacy<'a> {
    files: &'a [SourceFile],
    links: Vec<&'a Links>,
    leaves: OnceLock<FxHashSet<FileIx>>,
    in_macros: OnceLock<FxHashSet<&'a str>>,
}

impl<'a> Privacy<'a> {
    pub fn of(files: &'a [SourceFile], links: &'a impl HasLinks) -> Self {
        Self { files, links: links.parts(), leaves: OnceLock::new(), in_macros: OnceLock::new() }
    }

    pub fn is_private_to_file(&self, at: SymbolRef) -> bool {
        let symbol = at.get(self.files);
        symbol.visibility == Visibility::Private
            && match scope_in(&self.files[at.file.index()].facts) {
                PrivateScope::File => symbol.kind.is_function(),
                PrivateScope::LeafModule { .. } => {
                    symbol.kind == SymbolKind::Method
                        && self.leaves.get_or_init(|| self.leaves()).contains(&at.file)
                        && !self.in_macros.get_or_init(|| self.in_macros()).contains(&*symbol.name)
                }
                PrivateScope::Open => false,
            }
    }

    /// The modules that have no submodule in another file. Their private items are visible nowhere
    /// else.
    fn leaves(&self) -> FxHashSet<FileIx> {
        let imports = |rules: &'static [Rule]| {
            let all = self.links.iter().flat_map(|it| &it.imports);
            all.filter(move |it| rules.contains(&it.evidence.rule))
        };
        let modules = imports(&[Rule::Submodule]).filter_map(|it| match it.to {
            ImportTarget::File(file) => Some(file),
            _ => None,
        });
        let mut leaves: FxHashSet<_> = modules.collect();
        for import in imports(&[Rule::Submodule, Rule::OtherBuild]) {
            leaves.remove(&import.from);
        }
        leaves.retain(|file| {
            let facts = &self.files[file.index()].facts;
            let PrivateScope::LeafModule { includer } = scope_in(facts) else { return false };
            let mut names = facts.references.iter().filter_map(|it| facts.last_name(it.expr));
            !names.any(|name| name.trim_end_matches('!') == includer)
        });
        leaves
    }

    /// The names in the bodies of macros, which may be used in any module.
    fn in_macros(&self) -> FxHashSet<&'a str> {
        let all = self.files.iter().map(|it| &it.facts);
        let modular = all.filter(|it| matches!(scope_in(it), PrivateScope::LeafModule { .. }));
        let names = modular.flat_map(|facts| {
            let macros = facts.symbols.iter().filter(|it| it.kind == SymbolKind::Macro);
            let bodies = Vec::from_iter(macros.map(|it| it.start_line..=it.end_line));
            let sites = if bodies.is_empty() { &[][..] } else { &facts.references };
            let sites = (sites.iter())
                .filter(move |site| bodies.iter().any(|it| it.contains(&site.position.line)));
            sites.filter_map(|site| facts.last_name(site.expr))
        });
        names.collect()
    }
}

fn scope_in(facts: &FileFacts) -> PrivateScope {
    facts.language.family().spec().names.privacy
}
