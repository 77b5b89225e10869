//! The defaults of flags: from the environment, then `kg.toml`, then the user's own file.

use std::env;
use std::path::{Path, PathBuf};

use kg_ingest::read_regular_file;
use serde::Deserialize;

use super::ConfigError;

const PREFIX: &str = "KG_";
const KEYS: [&str; 6] = ["budget", "wait", "all_tools", "stats", "log_file", "otlp_endpoint"];
/// The environment variables that have no counterpart in a settings file.
const OTHER_VARIABLES: [&str; 5] =
    ["HOME", "LOG", "EMBED_API_KEY", "SUMMARY_API_KEY", "HTTP_TOKEN"];

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub budget: Option<usize>,
    pub wait: Option<u64>,
    pub all_tools: Option<bool>,
    pub stats: Option<bool>,
    pub log_file: Option<PathBuf>,
    pub otlp_endpoint: Option<String>,
}

/// The settings that are safe to take from an untrusted checkout.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProjectSettings {
    budget: Option<usize>,
    wait: Option<u64>,
}

impl Settings {
    pub fn read(user_file: &Path, project: ProjectSettings) -> Result<Self, ConfigError> {
        let (variables, user) = (Self::of_environment()?, Self::of_file(user_file)?);
        Ok(Self {
            budget: variables.budget.or(project.budget).or(user.budget),
            wait: variables.wait.or(project.wait).or(user.wait),
            all_tools: variables.all_tools.or(user.all_tools),
            stats: variables.stats.or(user.stats),
            log_file: variables.log_file.or(user.log_file),
            otlp_endpoint: variables.otlp_endpoint.or(user.otlp_endpoint),
        })
    }

    /// Finds the `KG_` variables that kg does not know, each with the closest known name.
    pub fn stray_variables() -> Vec<(String, String)> {
        let names = KEYS.iter().chain(&OTHER_VARIABLES);
        let known: Vec<_> = names.map(|name| variable(name)).collect();
        let set = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        let stray = set.filter(|name| name.starts_with(PREFIX) && !known.contains(name));
        let with_nearest = |name: String| {
            let nearest = known.iter().min_by_key(|it| strsim::damerau_levenshtein(&name, it))?;
            Some((name, nearest.clone()))
        };
        stray.filter_map(with_nearest).collect()
    }

    fn of_environment() -> Result<Self, ConfigError> {
        let mut table = toml::Table::new();
        for key in KEYS {
            let Some(text) = env::var(variable(key)).ok().filter(|it| !it.is_empty()) else {
                continue;
            };
            let spellings = text.parse().into_iter().chain([toml::Value::String(text.clone())]);
            let mut tables = spellings.map(|value| toml::Table::from_iter([(key.into(), value)]));
            let fitting = tables.find(|one| one.clone().try_into::<Self>().is_ok());
            table.extend(fitting.ok_or_else(|| ConfigError::of_variable(variable(key), &text))?);
        }
        Ok(table.try_into().unwrap_or_default())
    }

    /// The user's own file may be a symlink, unlike a file of a checkout.
    fn of_file(path: &Path) -> Result<Self, ConfigError> {
        let Ok(real) = path.canonicalize() else { return Ok(Self::default()) };
        let text = read_regular_file(&real);
        let source = path.display().to_string();
        let text = text.map_err(|cause| ConfigError::unreadable(&source, &cause))?;
        let settings: Self =
            toml::from_str(&text).map_err(|error| ConfigError::of(&source, &error, &text))?;
        // A relative `log_file` is taken from the settings file's folder, or it would land in
        // whichever checkout kg runs in.
        let beside = |file| path.with_file_name("").join(file);
        Ok(Self { log_file: settings.log_file.map(beside), ..settings })
    }
}

fn variable(key: &str) -> String {
    format!("{PREFIX}{}", key.to_uppercase())
}
