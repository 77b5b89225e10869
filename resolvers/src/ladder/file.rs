//! One file's sites and declarations, by position.

use std::collections::BTreeMap;

use kg_model::facts::{Reference, Usage};
use kg_model::{Edge, FileIx, Place, Position, SymbolIx, SymbolRef};
use rustc_hash::FxHashMap;

use super::Ladder;
use super::spans::{CodeSpan, CodeSpans};

/// What the syntax rung found in a file, as indices into the lists of its `Links`.
#[derive(Clone, Default)]
pub(super) struct FileLinks {
    pub edges: Vec<usize>,
    pub bases: Vec<usize>,
    pub unresolved: Vec<usize>,
    pub imported: Vec<FileIx>,
}

pub(super) struct FileView<'a> {
    pub sites: BTreeMap<Position, SyntaxSite<'a>>,
    pub declared: FxHashMap<Position, SymbolIx>,
    pub spans: CodeSpans,
}

/// One use of a name, and how the syntax rung resolved it.
#[derive(Default)]
pub(super) struct SyntaxSite<'a> {
    pub references: Vec<&'a Reference>,
    edges: Vec<usize>,
    pub unresolved: Vec<usize>,
}

impl<'a> Ladder<'a> {
    pub(super) fn view(&self, file: FileIx) -> &FileView<'a> {
        self.views[file.index()].get_or_init(|| {
            let (facts, file_links) =
                (&self.files[file.index()].facts, &self.file_links[file.index()]);
            let mut sites = BTreeMap::<_, SyntaxSite>::new();
            for reference in &facts.references {
                sites.entry(reference.position).or_default().references.push(reference);
            }
            for &edge in &file_links.edges {
                let position = self.syntax.edges[edge].evidence.position;
                sites.entry(position).or_default().edges.push(edge);
            }
            for &call in &file_links.unresolved {
                let position = self.syntax.unresolved[call].position;
                sites.entry(position).or_default().unresolved.push(call);
            }
            let symbols = facts.symbols.iter().enumerate().skip(1);
            // Several symbols can share a position, like the field and the accessor of
            // `record Point(int x)`. Reversing the list lets the first one, the field, win.
            let named = symbols.map(|(at, symbol)| (symbol.position, SymbolIx::new(at))).rev();
            let declared = facts.redeclarations.iter().copied().chain(named).collect();
            FileView { sites, declared, spans: CodeSpans::of(facts, &self.keys[file.index()]) }
        })
    }

    pub(super) fn site(&self, place: Place) -> Option<&SyntaxSite<'a>> {
        self.view(place.file).sites.get(&place.position)
    }

    pub(super) fn sites_within(
        &self,
        file: FileIx,
        span: &CodeSpan,
    ) -> impl Iterator<Item = &SyntaxSite<'a>> {
        let [first, after] =
            [*span.lines.start(), span.lines.end() + 1].map(|line| Position { line, col: 0 });
        self.view(file).sites.range(first..after).map(|(_, site)| site)
    }

    /// Whether the syntax tree has a call or a reference at `place`.
    pub(crate) fn has_site(&self, place: Place) -> bool {
        self.site(place).is_some()
    }

    pub(crate) fn has_edges_at(&self, place: Place) -> bool {
        self.site(place).is_some_and(|site| !site.edges.is_empty())
    }

    /// Each site of a file, in order, and whether it is a call.
    pub(crate) fn positions_in(&self, file: FileIx) -> impl Iterator<Item = (Position, bool)> {
        self.view(file).sites.iter().map(|(&position, site)| (position, site.is_call()))
    }

    /// The targets that the syntax rung is sure of at `place`.
    pub(crate) fn syntax_targets(&self, place: Place) -> Vec<SymbolRef> {
        let edges = self.site(place).into_iter().flat_map(|site| site.edges(self));
        edges.filter(|(_, edge)| super::changes::is_sure(edge)).map(|(_, edge)| edge.to).collect()
    }

    /// Whether the syntax rung knows that the call at `place` leaves the project.
    pub(crate) fn is_external(&self, place: Place) -> bool {
        self.site(place)
            .is_some_and(|it| it.is_call() && it.edges.is_empty() && it.unresolved.is_empty())
    }

    pub(crate) fn imports_on_line(&self, place: Place) -> bool {
        let [first, after] =
            [0, 1].map(|down| Position { line: place.position.line + down, col: 0 });
        let mut sites = self.view(place.file).sites.range(first..after);
        sites.any(|(&position, _)| self.is_import_at(Place { position, ..place }))
    }

    /// The innermost symbol whose lines hold `place`.
    pub(crate) fn symbol_around(&self, place: Place) -> SymbolRef {
        let span = self.view(place.file).spans.around(place.position.line);
        SymbolRef { file: place.file, symbol: span.map_or(SymbolIx::MODULE, |it| it.symbol) }
    }
}

impl<'a> SyntaxSite<'a> {
    pub fn is_call(&self) -> bool {
        self.references.iter().any(|reference| reference.usage == Usage::Call)
    }

    pub fn edges(&self, ladder: &Ladder<'a>) -> impl Iterator<Item = (usize, &'a Edge)> + Clone {
        let all = &ladder.syntax.edges;
        self.edges.iter().map(move |&index| (index, &all[index]))
    }
}
