//! Which files are declared as modules of which others, as by `mod cart;`.

use kg_model::{FileIx, ImportEdge, ImportTarget, Rule};
use rustc_hash::FxHashMap;

/// The file that declares each module.
pub struct ModuleTree(FxHashMap<FileIx, FileIx>);

impl ModuleTree {
    pub fn of(imports: &[ImportEdge]) -> Self {
        let declarations = imports.iter().filter(|import| import.evidence.rule == Rule::Submodule);
        Self(declarations.filter_map(|import| Some((imported(import)?, import.from))).collect())
    }

    /// Whether one end of the import lies inside the other. Such files import each other as a matter
    /// of course, so `kg cycles` leaves these imports out.
    pub fn nests(&self, import: &ImportEdge) -> bool {
        imported(import)
            .is_some_and(|to| self.is_above(import.from, to) || self.is_above(to, import.from))
    }

    fn is_above(&self, upper: FileIx, lower: FileIx) -> bool {
        let ancestors = std::iter::successors(self.0.get(&lower), |file| self.0.get(file));
        // The walk is bounded, because files can declare each other in a cycle.
        ancestors.take(self.0.len()).any(|&ancestor| ancestor == upper)
    }
}

fn imported(import: &ImportEdge) -> Option<FileIx> {
    match import.to {
        ImportTarget::File(file) => Some(file),
        ImportTarget::Package(_) => None,
    }
}
