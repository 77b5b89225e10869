//! `[check]`.

use kg_model::RepoPath;
use serde::Deserialize;

use super::PathPattern;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table, as in [check]")]
pub struct CheckConfig {
    pub forbid: Vec<ForbidRule>,
    pub no_cycles: Vec<CycleRule>,
    pub no_dead_code: bool,
    pub no_breaking_changes: Option<BreakRule>,
    /// `.cypher` files, or folders of them, whose rows are violations.
    pub cypher: Vec<RepoPath>,
}

/// No file of `from` may depend on a file of `to`, or on one of `packages`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table, as in [[check.forbid]]")]
pub struct ForbidRule {
    pub name: Option<String>,
    pub from: Vec<PathPattern>,
    #[serde(default)]
    pub to: Vec<PathPattern>,
    #[serde(default)]
    pub packages: Vec<String>,
    /// Files of `from` that the rule does not apply to.
    #[serde(default)]
    pub except: Vec<PathPattern>,
    #[serde(default)]
    pub allow_type_only: bool,
    pub reason: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table, as in [[check.no_cycles]]")]
pub struct CycleRule {
    pub name: Option<String>,
    pub among: CycleLevel,
    pub paths: Vec<PathPattern>,
    pub exclude: Vec<PathPattern>,
    pub type_only: bool,
    pub deferred: bool,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CycleLevel {
    #[default]
    Files,
    Folders,
    Functions,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table, as in [check.no_breaking_changes]")]
pub struct BreakRule {
    /// The revision to compare with. Without one, it is the last version tag.
    pub since: Option<String>,
    /// Whether what kg cannot be sure of is a violation too.
    pub uncertain: bool,
}
