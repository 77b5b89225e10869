//! `application.properties` and `application.yml`, which may hold parts of the paths of routes.

use kg_model::RepoPath;

use super::layout::ModuleSettings;
use crate::manifests::{ManifestReader, Manifests};

pub(super) const READER: ManifestReader = ManifestReader {
    has_name: |_| false,
    is_list: |path| module_of(path).is_some(),
    unlisted_names: &[],
    named_extensions: &[],
    read: |manifests, layout| layout.add(settings(manifests)),
};

/// A later file overrides an earlier one.
const NAMES: &[&str] = &["application.yaml", "application.yml", "application.properties"];

fn module_of(path: &RepoPath) -> Option<&str> {
    let folder = NAMES.iter().find_map(|name| path.as_str().strip_suffix(name))?;
    folder.strip_suffix("config/").unwrap_or(folder).strip_suffix("src/main/resources/")
}

fn settings(manifests: &mut Manifests) -> Vec<ModuleSettings> {
    let mut all = Vec::<ModuleSettings>::new();
    for path in manifests.named(NAMES) {
        let Some((module, text)) = module_of(path).zip(manifests.text(path)) else { continue };
        let mut settings = all.pop_if(|it| it.module == module).unwrap_or_default();
        module.clone_into(&mut settings.module);
        let lines = Vec::from_iter(text.lines());
        for document in lines.split(|it| matches!(it.trim_end(), "---" | "#---")) {
            let entries = entries(document, path.extension() != Some("properties"));
            let is_for_profile =
                |key: &str| key == "spring.profiles" || key.contains(".activate.on-");
            if !entries.iter().any(|it| is_for_profile(&it.0)) {
                entries.iter().for_each(|(key, value)| settings.set(key, value));
            }
        }
        all.push(settings);
    }
    all
}

/// Each value that stands on the line of its key. In YAML, indentation joins keys with dots.
fn entries<'t>(lines: &[&'t str], is_yaml: bool) -> Vec<(String, &'t str)> {
    let (mut entries, mut keys) = (Vec::new(), Vec::<(usize, &str)>::new());
    for line in lines.iter().filter(|it| !it.trim_start().starts_with(['#', '!'])) {
        let Some((key, mut value)) = line.split_once([':', '=']) else { continue };
        let depth = if is_yaml { key.len() - key.trim_start().len() } else { 0 };
        keys.retain(|it| it.0 < depth);
        keys.push((depth, key.trim()));
        if is_yaml {
            value = value.split(" #").next().unwrap_or_default();
        }
        if !is_yaml || !value.trim().is_empty() {
            let key = Vec::from_iter(keys.iter().map(|it| it.1)).join(".");
            entries.push((key, value.trim().trim_matches(['"', '\''])));
        }
    }
    entries
}
