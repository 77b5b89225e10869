use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::occurrence::TextFile;
use crate::{FileFacts, FileIx, Layout, Position, RepoPath, Symbol, SymbolIx, spelled_enum};

/// Everything that ingestion learns about one tree.
#[derive(Debug, Default)]
pub struct Checkout {
    /// Sorted by path.
    pub files: Vec<SourceFile>,
    /// Templates, notebooks, configuration and code that kg does not parse. Sorted by path.
    pub texts: Vec<TextFile>,
    pub layout: Layout,
    /// Sorted by path.
    pub skipped: Vec<Skipped>,
}

#[derive(Clone, Debug)]
pub struct SourceFile {
    pub path: RepoPath,
    pub role: Role,
    /// These are shared among the states of a checkout in which the file is the same.
    pub facts: Arc<FileFacts>,
}

/// A position anywhere in a checkout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub file: FileIx,
    pub position: Position,
}

/// A symbol anywhere in a checkout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SymbolRef {
    pub file: FileIx,
    pub symbol: SymbolIx,
}

impl SymbolRef {
    /// The symbol that stands for the top-level code of `file`.
    pub fn module_of(file: FileIx) -> Self {
        Self { file, symbol: SymbolIx::MODULE }
    }

    pub fn get(self, files: &[SourceFile]) -> &Symbol {
        &files[self.file.index()].facts[self.symbol]
    }
}

spelled_enum! {
    Role {
        Src = "src",
        Test = "test",
        Doc = "doc",
        Config = "config",
        Generated = "generated",
        Vendored = "vendored",
    }
}

/// A file that kg would have read, and why it did not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skipped {
    /// The path for display. It is a plain string, because a name that is not Unicode has no
    /// [`RepoPath`].
    pub path: String,
    pub reason: SkipReason,
    /// The figure or system error behind the reason. May be empty.
    pub detail: String,
}

spelled_enum! {
    SkipReason {
        Binary = "binary",
        Minified = "minified",
        Oversized = "oversized",
        Unreadable = "unreadable",
        Symlink = "symlink",
        /// The parser ran past its deadline or failed.
        Unparsable = "unparsable",
    }
}
