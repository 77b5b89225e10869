//! `[dead_code]`.

use serde::Deserialize;

use super::{NamePattern, PathPattern};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table, as in [dead_code]")]
pub struct DeadCodeConfig {
    /// Whether code outside the root uses the public API. Unless set, each package's manifest tells.
    pub library: Option<bool>,
    /// What runs without a caller, and so keeps alive all that it reaches.
    pub entry: SymbolPatterns,
    /// What is never reported, though it keeps nothing alive.
    pub allow: SymbolPatterns,
}

/// A symbol is selected when any one pattern matches it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table with `paths`, `names` or `decorators`")]
pub struct SymbolPatterns {
    pub paths: Vec<PathPattern>,
    pub names: Vec<NamePattern>,
    pub decorators: Vec<NamePattern>,
}

impl SymbolPatterns {
    pub fn select_file(&self, path: &kg_model::RepoPath) -> bool {
        self.paths.iter().any(|pattern| pattern.matches(path))
    }

    pub fn select_symbol(&self, qualified_name: &str, decorators: &[impl AsRef<str>]) -> bool {
        self.names.iter().any(|pattern| pattern.matches(qualified_name))
            || (self.decorators.iter())
                .any(|pattern| decorators.iter().any(|name| pattern.matches(name.as_ref())))
    }
}
