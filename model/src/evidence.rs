use serde::{Deserialize, Serialize};

use crate::{Position, Rule, spelled_enum};

/// Questions follow edges at least this sure, and list weaker ones apart.
pub const DEFAULT_MIN_CONFIDENCE: f64 = 0.7;

/// Which rung and rule found an edge, how sure they are, and where its site is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
// Aligning it for the confidence would make each of millions of edges a fifth larger.
#[repr(Rust, packed(4))]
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
