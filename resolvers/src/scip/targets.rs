//! Maps a SCIP symbol to the symbols of the graph that it stands for.

use kg_model::{FileIx, Layout, Name, Place, SymbolIx, SymbolKind, SymbolRef};
use rustc_hash::{FxHashMap, FxHashSet};

use super::fit::{Fit, Mark};
use super::reading::LoadedIndex;
use super::report::UnmatchedReason;
use super::symbols::{Description, Key};
use crate::ladder::{Ladder, Target};

/// Bounds a chain of import bindings and exported shorthands, which may form a cycle.
const MAX_BINDING_HOPS: usize = 16;

/// One occurrence, and the index that has it.
#[derive(Clone, Copy)]
pub(super) struct IndexedOccurrence<'r> {
    pub index: usize,
    pub file: FileIx,
    pub mark: &'r Mark,
}

pub(super) struct Targets<'r, 'a> {
    readings: &'r [LoadedIndex],
    ladder: &'r Ladder<'a>,
    definitions: FxHashMap<Key, Vec<IndexedOccurrence<'r>>>,
    /// The first use of each local symbol.
    first_uses: FxHashMap<Key, IndexedOccurrence<'r>>,
    own_packages: FxHashSet<Name>,
    /// For each file that has changed since an index was made, the symbols whose text still
    /// matches.
    intact: FxHashMap<(usize, FileIx), FxHashSet<SymbolIx>>,
}

impl IndexedOccurrence<'_> {
    pub fn place(self) -> Place {
        Place { file: self.file, position: self.mark.position }
    }
}

impl<'r, 'a> Targets<'r, 'a> {
    pub fn new(readings: &'r [LoadedIndex], ladder: &'r Ladder<'a>, layout: &Layout) -> Self {
        let indexed = readings.iter().flat_map(|reading| reading.packages.iter().cloned());
        let own_packages = layout.package_names.iter().cloned().chain(indexed).collect();
        let (definitions, first_uses, intact) = Default::default();
        let mut targets = Self { readings, ladder, definitions, first_uses, own_packages, intact };
        let documents = readings.iter().enumerate().flat_map(|(index, reading)| {
            reading.marks.iter().map(move |(&file, marks)| {
                marks.iter().map(move |mark| IndexedOccurrence { index, file, mark })
            })
        });
        for seen in documents.clone().flatten() {
            if seen.mark.is_definition {
                targets.definitions.entry(seen.mark.symbol).or_default().push(seen);
            } else if targets.description(seen).is_none() {
                targets.first_uses.entry(seen.mark.symbol).or_insert(seen);
            }
        }
        for document in documents.map(Vec::from_iter) {
            if let Some(intact) = targets.intact_symbols(&document) {
                targets.intact.insert((document[0].index, document[0].file), intact);
            }
        }
        targets
    }

    pub fn has_drifted(&self, index: usize, file: FileIx) -> bool {
        self.intact.contains_key(&(index, file))
    }

    /// Whether the occurrence still matches the text at its position.
    pub fn is_current(&self, seen: IndexedOccurrence) -> bool {
        let around = self.ladder.symbol_around(seen.place()).symbol;
        let intact = self.intact.get(&(seen.index, seen.file));
        self.fits(seen) && intact.is_none_or(|intact| intact.contains(&around))
    }

    pub fn of(&self, seen: IndexedOccurrence) -> Result<Target, UnmatchedReason> {
        self.follow(seen, MAX_BINDING_HOPS)
    }

    /// The symbols that `symbol` is the definition of, without following any binding.
    pub fn defined_as(&self, symbol: Key, index: usize) -> Vec<SymbolRef> {
        let definitions = self.nearest_definitions(symbol, index, None);
        let current = definitions.into_iter().filter(|&it| self.is_in_place(it));
        let mut symbols: Vec<_> = current.filter_map(|it| self.declared_by(it)).collect();
        symbols.dedup();
        symbols
    }

    fn follow(&self, seen: IndexedOccurrence, hops: usize) -> Result<Target, UnmatchedReason> {
        let definitions = self.nearest_definitions(seen.mark.symbol, seen.index, Some(seen.file));
        if definitions.is_empty() {
            return match self.description(seen) {
                None => self.behind_lost_import(seen),
                Some(it) if self.is_own(it, seen.place()) => Err(UnmatchedReason::NoDefinition),
                Some(it) if self.is_shadowed_builtin(it, seen.place()) => {
                    Err(UnmatchedReason::NotInIndex)
                }
                Some(_) => Ok(Target::External),
            };
        }
        if !definitions.iter().all(|&definition| self.is_in_place(definition)) {
            return Err(UnmatchedReason::ChangedTarget);
        }
        let mut symbols: Vec<_> =
            definitions.iter().filter_map(|&it| self.declared_by(it)).collect();
        symbols.dedup();
        if symbols.is_empty() {
            return self.behind_binding(definitions[0], hops);
        }
        if symbols.len() > 1 {
            // Indexers can give one SCIP symbol to several declarations of a name, such as the
            // `main` of two binaries.
            let known = self.ladder.syntax_targets(seen.place());
            if symbols.iter().any(|symbol| known.contains(symbol)) {
                symbols.retain(|symbol| known.contains(symbol));
            } else if !known.is_empty() || symbols.iter().any(|it| it.file != symbols[0].file) {
                return Err(UnmatchedReason::SeveralDefinitions);
            }
        }
        Ok(Target::Symbols(symbols))
    }

    /// scip-java puts the definition in `Adapter<URI> URI` on the first word that has its name.
    fn declared_by(&self, definition: IndexedOccurrence) -> Option<SymbolRef> {
        self.ladder.symbol_at(definition.place()).or_else(|| {
            let around = self.ladder.symbol_around(definition.place());
            let (symbol, description) =
                (around.get(self.ladder.files()), self.description(definition)?);
            let is_early = symbol.position.line == definition.mark.position.line
                && symbol.position > definition.mark.position;
            (is_early && symbol.name == description.name).then_some(around)
        })
    }

    /// `const { f } = require(…)` and `module.exports = { f }` define a name and use one at once.
    fn behind_binding(
        &self,
        binding: IndexedOccurrence,
        hops: usize,
    ) -> Result<Target, UnmatchedReason> {
        let marks = &self.readings[binding.index].marks[&binding.file];
        let after = marks.partition_point(|mark| mark.position <= binding.mark.position);
        let on_line = marks[..after]
            .iter()
            .rev()
            .take_while(|it| it.position.line == binding.mark.position.line);
        let mut uses = on_line
            .filter(|mark| !mark.is_definition)
            .map(|mark| IndexedOccurrence { mark, ..binding });
        let is_import = self.ladder.is_import_at(binding.place());
        let source = uses.next().filter(|used| {
            // In `import { f as g }`, the use of `f` comes before the binding `g`.
            let is_renamed =
                self.ladder.is_import_at(used.place()) && !self.ladder.has_site(binding.place());
            used.mark.symbol != binding.mark.symbol
                && (used.place() == binding.place() || is_renamed)
        });
        let behind = source
            .filter(|_| hops > 0)
            .map_or(Ok(Target::NoSymbol), |it| self.follow(it, hops - 1));
        let imported = self.ladder.syntax_targets(binding.place());
        let is_lost = matches!(behind, Ok(Target::NoSymbol) | Err(UnmatchedReason::NotInIndex))
            && is_import
            && !imported.is_empty();
        if is_lost { Ok(Target::Symbols(imported)) } else { behind }
    }

    /// An indexer that cannot follow an import treats its name as a local with no definition. That
    /// still shows which import a use refers to, and the syntax rung knows where the import leads.
    fn behind_lost_import(&self, seen: IndexedOccurrence) -> Result<Target, UnmatchedReason> {
        let first = self.first_uses.get(&seen.mark.symbol).map(|first| first.place());
        let import = first.filter(|&first| self.ladder.is_import_at(first));
        let imported = import.map(|import| self.ladder.syntax_targets(import)).unwrap_or_default();
        if imported.is_empty() {
            Err(UnmatchedReason::NotInIndex)
        } else {
            Ok(Target::Symbols(imported))
        }
    }

    /// Prefers definitions in the same index and then in the same file, since different symbols may
    /// be spelled alike elsewhere.
    fn nearest_definitions(
        &self,
        symbol: Key,
        index: usize,
        file: Option<FileIx>,
    ) -> Vec<IndexedOccurrence<'r>> {
        let all = self.definitions.get(&symbol).map_or(&[][..], Vec::as_slice);
        let nearness = |it: &IndexedOccurrence| (it.index == index, Some(it.file) == file);
        let nearest = all.iter().map(nearness).max();
        all.iter().filter(|it| Some(nearness(it)) == nearest).copied().collect()
    }

    /// A symbol without a definition is not external if its package is the project's: it is then
    /// generated, or in a part that was indexed apart, or was seen through built files.
    fn is_own(&self, description: &Description, site: Place) -> bool {
        let is_same = |target: &SymbolRef| {
            let (path, symbol) =
                (&self.ladder.files()[target.file.index()].path, target.get(self.ladder.files()));
            let is_in_module = description.module == path.stem()
                || description.module == path.folder().file_name();
            is_in_module
                && (symbol.name == description.name || symbol.kind == SymbolKind::Constructor)
        };
        self.own_packages.contains(&description.package)
            || self.ladder.syntax_targets(site).iter().any(is_same)
    }

    /// scip-python gives a name of the project the symbol of the builtin that it shadows.
    fn is_shadowed_builtin(&self, description: &Description, site: Place) -> bool {
        let is_builtin = description.module == "builtins" && description.owner.is_empty();
        is_builtin && !self.ladder.syntax_targets(site).is_empty()
    }

    pub fn description(&self, seen: IndexedOccurrence) -> Option<&'r Description> {
        self.readings[seen.index].symbols.get(seen.mark.symbol)
    }

    /// Whether the word at an occurrence matches its symbol. After `import { f as g }`, `g` matches
    /// if the syntax rung followed it to `f`.
    fn fits(&self, seen: IndexedOccurrence) -> bool {
        let is_renamed = |description: &Description| {
            let targets = self.ladder.syntax_targets(seen.place());
            targets.iter().any(|target| target.get(self.ladder.files()).name == description.name)
        };
        match seen.mark.fit {
            Fit::Exact => true,
            Fit::OtherName => self.description(seen).is_some_and(is_renamed),
            Fit::Misplaced => false,
        }
    }

    /// Whether a definition is still where the index has it. In a changed file the owner is checked
    /// too, since `B.run` may have moved to where `A.run` was.
    fn is_in_place(&self, definition: IndexedOccurrence) -> bool {
        if !self.has_drifted(definition.index, definition.file) {
            return definition.mark.fit == Fit::Exact;
        }
        let (Some(symbol), Some(description)) =
            (self.ladder.symbol_at(definition.place()), self.description(definition))
        else {
            return definition.mark.fit == Fit::Exact;
        };
        let mut outer = symbol.get(self.ladder.files()).qualified_name.rsplit('.').skip(1);
        let has_owner = match outer.next() {
            Some(owner) => description.owner == owner,
            None => description.owner.is_empty(),
        };
        definition.mark.fit == Fit::Exact && has_owner
    }

    /// `None` if the whole document fits. Otherwise a symbol is intact if its name is where the index
    /// has it, and everything in it fits.
    fn intact_symbols(&self, document: &[IndexedOccurrence]) -> Option<FxHashSet<SymbolIx>> {
        let around = |seen: &IndexedOccurrence| self.ladder.symbol_around(seen.place()).symbol;
        // A dependency may export a symbol under another name, and kg cannot check that.
        let is_explained = |seen: IndexedOccurrence| {
            self.fits(seen)
                || seen.mark.fit != Fit::Misplaced
                    && !self.definitions.contains_key(&seen.mark.symbol)
        };
        let broken: FxHashSet<_> =
            document.iter().filter(|&&it| !is_explained(it)).map(around).collect();
        if broken.is_empty() {
            return None;
        }
        let definitions =
            document.iter().filter(|it| it.mark.is_definition && it.mark.fit == Fit::Exact);
        let named = definitions.filter_map(|it| Some(self.ladder.symbol_at(it.place())?.symbol));
        Some(named.chain([SymbolIx::MODULE]).filter(|symbol| !broken.contains(symbol)).collect())
    }
}
