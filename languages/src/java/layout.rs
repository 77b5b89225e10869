//! What its manifests add to the [`Layout`](kg_model::Layout).

use std::collections::BTreeMap;

/// The `application.properties` and `application.yml` of one module, without their profiles.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ModuleSettings {
    /// The part of their paths before `src/`.
    pub module: String,
    /// Only a value that looks like the path of a URL is kept. Any other is `{?}`.
    values: BTreeMap<String, String>,
}

impl ModuleSettings {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.values.get(&relaxed(key)).map(String::as_str)
    }

    pub(super) fn set(&mut self, key: &str, value: &str) {
        let key = relaxed(key);
        let is_path = value.starts_with('/') || key.ends_with("path") || key.ends_with("prefix");
        self.values.insert(key, if is_path { value } else { kg_model::routes::UNKNOWN }.to_owned());
    }
}

/// `context-path`, `context_path` and `contextPath` are one key.
fn relaxed(key: &str) -> String {
    key.replace(['-', '_'], "").to_lowercase()
}
