//! `kg.toml`, the settings that a project keeps at its root.
//!
//! A checkout is untrusted, so no setting may name a command, an endpoint or an outside path. Files
//! that people have written must keep opening: add keys, and never rename or retype one.

mod check;
mod dead_code;
mod error;
mod pattern;
mod settings;

use kg_ingest::ReadError;
use kg_model::RepoPath;
use serde::Deserialize;

pub use self::check::{BreakRule, CheckConfig, CycleLevel, CycleRule, ForbidRule};
pub use self::dead_code::{DeadCodeConfig, SymbolPatterns};
pub use self::error::ConfigError;
pub use self::pattern::{NamePattern, PathPattern};
pub use self::settings::{ProjectSettings, Settings};

pub const CONFIG_FILE: &str = "kg.toml";

/// The whole of `kg.toml`, with one field per section. Each section denies unknown fields, so that
/// a typo is reported with advice.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub check: CheckConfig,
    pub dead_code: DeadCodeConfig,
    pub settings: ProjectSettings,
}

impl Config {
    /// Without the file, every setting has its default.
    pub(crate) fn read(
        read: impl FnOnce(&RepoPath) -> Result<String, ReadError>,
    ) -> Result<Self, ConfigError> {
        match read(&RepoPath::new(CONFIG_FILE).unwrap_or_default()) {
            Ok(text) => {
                toml::from_str(&text).map_err(|error| ConfigError::of(CONFIG_FILE, &error, &text))
            }
            Err(ReadError::Missing) => Ok(Self::default()),
            Err(error) => Err(ConfigError::unreadable(CONFIG_FILE, &error)),
        }
    }
}
