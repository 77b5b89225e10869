//! Ranks the rungs. A higher one confirms the edges of the syntax rung, adds to them or refutes
//! them.
//!
//! [`Ladder::record`] saves what a rung found in an [`EvidenceStore`], tied to the text around each
//! site. [`Ladder::apply_evidence`] applies whatever of that is still valid.

mod apply;
mod changes;
mod declarations;
mod explain;
mod external;
mod file;
mod hierarchy;
mod merge;
mod record;
mod sites;
mod spans;
mod store;
mod validity;

use std::sync::OnceLock;

use kg_model::facts::Usage;
use kg_model::{
    EdgeKind, FileIx, ImportTarget, Links, Place, ReferenceKind, SourceFile, SymbolIx, SymbolRef,
    UnresolvedReason, node_key, symbol_ids,
};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use self::apply::{Agreement, MergedLinks};
pub use self::explain::{Conclusion, RungResult};
use self::file::{FileLinks, FileView};
pub use self::merge::ValidCounts;
pub use self::record::FindingCounts;
pub use self::sites::{Site, SiteStatus};
pub use self::store::{EvidenceStore, Unreadable};

/// What a higher rung says about one place.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub place: Place,
    pub target: Target,
    pub subject: Subject,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Symbols(Vec<SymbolRef>),
    External,
    /// Declared in the project, by something that has no node: a local, a parameter, a module.
    NoSymbol,
    /// The rung was asked, and had no answer.
    Silent,
}

/// What stands at the place of a finding. The order of the variants is part of the stored format.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub enum Subject {
    /// A call or a reference that the syntax tree has.
    Site,
    /// A call that the syntax tree does not show, as inside a macro.
    HiddenCall,
    HiddenReference,
    /// The name of a type or method that implements the target.
    Implementation,
}

/// A checkout with its syntax edges, arranged to be looked up by place.
pub struct Ladder<'a> {
    files: &'a [SourceFile],
    syntax: &'a Links,
    file_links: Vec<FileLinks>,
    views: Vec<OnceLock<FileView<'a>>>,
    declarations: Vec<OnceLock<u64>>,
    /// Each symbol's key in the graph, by file.
    keys: Vec<Vec<i64>>,
    symbols: FxHashMap<i64, SymbolRef>,
}

impl Finding {
    pub fn at(place: Place, target: Target) -> Self {
        Self { place, target, subject: Subject::Site }
    }
}

impl<'a> Ladder<'a> {
    /// `syntax` is what [`crate::link`] gave for `files`.
    pub fn new(files: &'a [SourceFile], syntax: &'a Links) -> Self {
        let mut file_links = vec![FileLinks::default(); files.len()];
        for (index, edge) in syntax.edges.iter().enumerate() {
            let own = &mut file_links[edge.from.file.index()];
            match edge.kind {
                // A compiler knows nothing of what a framework connects, so it cannot refute that.
                _ if edge.evidence.rule.is_framework() => {}
                // The call itself is external, and stays a site without an edge.
                EdgeKind::References(ReferenceKind::InheritedCall) => {}
                EdgeKind::Calls | EdgeKind::References(_) => own.edges.push(index),
                EdgeKind::Extends | EdgeKind::Implements => own.bases.push(index),
                _ => {}
            }
        }
        let calls = syntax.unresolved.iter().enumerate();
        for (index, call) in calls.filter(|it| it.1.reason != UnresolvedReason::UnknownRoute) {
            file_links[call.from.file.index()].unresolved.push(index);
        }
        for import in &syntax.imports {
            if let ImportTarget::File(file) = import.to {
                file_links[import.from.index()].imported.push(file);
            }
        }
        let keys_of = |file: &SourceFile| {
            symbol_ids(&file.path, &file.facts).iter().map(|id| node_key(id)).collect()
        };
        let keys: Vec<Vec<_>> = files.par_iter().map(keys_of).collect();
        let symbols = keys.iter().enumerate().flat_map(|(file, keys)| {
            keys.iter().enumerate().map(move |(symbol, &key)| {
                (key, SymbolRef { file: FileIx::new(file), symbol: SymbolIx::new(symbol) })
            })
        });
        let symbols = symbols.collect();
        let views = files.iter().map(|_| OnceLock::new()).collect();
        let declarations = files.iter().map(|_| OnceLock::new()).collect();
        Self { files, syntax, file_links, views, declarations, keys, symbols }
    }

    pub fn files(&self) -> &'a [SourceFile] {
        self.files
    }

    pub fn file_at(&self, path: &str) -> Option<FileIx> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(FileIx::new)
    }

    pub fn symbol_with_id(&self, id: &str) -> Option<SymbolRef> {
        self.symbol_with_key(node_key(id))
    }

    /// The symbol whose name stands at `declaration`, in any of its declarations.
    pub fn symbol_at(&self, declaration: Place) -> Option<SymbolRef> {
        let Place { file, position } = declaration;
        let declared = self.view(file).declared.get(&position);
        declared.map(|&symbol| SymbolRef { file, symbol }).or_else(|| {
            // Compilers take every assignment to a Python attribute as declaring it.
            let mut edges = self.site(declaration)?.edges(self);
            let write = edges.find(|(_, edge)| {
                edge.kind == EdgeKind::References(ReferenceKind::Write) && changes::is_sure(edge)
            });
            write.map(|(_, edge)| edge.to)
        })
    }

    /// Whether the name at `place` is imported or passed on, and so declared somewhere else.
    pub fn is_import_at(&self, place: Place) -> bool {
        self.site(place).is_some_and(|site| {
            site.references.iter().any(|reference| {
                matches!(
                    reference.usage,
                    Usage::Other(ReferenceKind::Import | ReferenceKind::Reexport)
                )
            })
        })
    }

    pub(crate) fn symbol_with_key(&self, key: i64) -> Option<SymbolRef> {
        self.symbols.get(&key).copied()
    }

    pub(crate) fn key(&self, symbol: SymbolRef) -> i64 {
        self.keys[symbol.file.index()][symbol.symbol.index()]
    }

    fn all_files(&self) -> impl IndexedParallelIterator<Item = FileIx> {
        (0..self.files.len()).into_par_iter().map(FileIx::new)
    }
}
