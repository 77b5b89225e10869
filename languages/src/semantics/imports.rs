//! What an import brings, and which file it depends on.

#[derive(Clone, Copy)]
pub struct ImportRules {
    pub dependency: Dependency,
    pub origins: Origins,
    pub type_glob: TypeGlob,
    pub reexports: Reexports,
    /// The export that stands for the whole module where none has this name.
    pub default_export: Option<&'static str>,
}

/// Where an `IMPORTS` edge leads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dependency {
    /// To the module that is spelled, whichever file declares the item.
    Module,
    /// To the file that declares the item, or else to the module.
    Item,
    /// As `Item`, but an outside item that a module passes on is no dependency on that module:
    /// `use crate::prelude::HashMap`.
    Origin,
    /// As `Item`, for each type, function and extension of that name.
    EveryNamesake,
}

/// Why a name that is not the project's counts as external.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origins {
    Assumed,
    /// Manifests tell which imports leave the project, so others are unexplained.
    Manifests,
}

/// What a wildcard import of a type brings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TypeGlob {
    /// `import static Math.*`, with those that it inherits.
    StaticMembers,
    /// `use Shape::*`, without what `impl` blocks add.
    Variants,
}

/// Which of the imports that can be imported again are offered to importers on purpose.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reexports {
    /// All of them, since each is marked: `pub use disc::Disc`.
    Marked,
    /// Those that the module lists, and the public ones of a package's own file, which has this stem.
    Listed { package_file: &'static str },
}
