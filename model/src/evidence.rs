use serde::{Deserialize, Serialize};

use crate::{Position, spelled_enum};

/// Questions follow edges at least this sure, and list weaker ones apart.
pub const DEFAULT_MIN_CONFIDENCE: f64 = 0.7;

/// Which rung and rule found an edge, how sure they are, and where its site is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub position: Position,
    pub resolver: Rung,
    pub rule: Rule,
    pub confidence: f64,
    /// Whether the confidence comes from scoring the rule, rather than being declared.
    pub measured: bool,
}

spelled_enum! {
    /// The sources of evidence, in rising order of trust.
    Rung {
        Syntax = "syntax",
        /// An imported compiler index.
        Scip = "scip",
        /// A running language server.
        Lsp = "lsp",
    }
}

spelled_enum! {
    /// How a target was found. An edge that a higher rung confirms keeps the syntax rung's rule.
    Rule {
        /// Declared in an enclosing scope, or in the same package.
        Scope = "scope",
        /// Named by an import, or through an imported module.
        Import = "import",
        /// A member of the enclosing type, through `self`, `this` or `super`.
        SelfMember = "self",
        /// A member of a type that is named at the site.
        Static = "static",
        /// A member of a receiver whose type is declared.
        DeclaredType = "declared_type",
        /// A member of a receiver whose type follows from calls and initialisers.
        InferredType = "inferred_type",
        /// The constructor of a type that is instantiated.
        Constructor = "constructor",
        /// The member of one part of a union type; each part has its edge.
        Union = "union",
        /// One of several candidates that the known types could not tell apart.
        Ambiguous = "ambiguous",
        /// True only in a build other than the default, such as for another platform.
        OtherBuild = "other_build",
        /// The only method of that name; nothing is known of the receiver.
        NameGuess = "name_guess",
        /// A Rust `mod` declaration.
        Submodule = "submodule",
        /// A declared base type, or a method of one.
        Hierarchy = "hierarchy",
        /// A type that has every method of an interface.
        MethodSet = "method_set",
        /// Only a higher rung found it.
        Compiler = "compiler",
        /// Only a higher rung found it, and declarations that it may depend on have changed since.
        Outdated = "carried",
        /// An extension function that is in scope, and takes the receiver's type. On `IMPLEMENTS`,
        /// an implementation that is declared in another file than its type.
        Extension = "extension",
        /// An extension function that is in scope, where the receiver's type is not known.
        ExtensionGuess = "extension_guess",
    }
}
