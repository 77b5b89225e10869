//! `composer.json`.

use kg_model::{Name, RepoPath};

use crate::manifests::{ManifestReader, Manifests, fields, follow, strings};
use crate::php::layout::ComposerPackage;

pub(super) const READER: ManifestReader = ManifestReader {
    has_name: |path| NAMES.contains(&path.file_name()),
    is_list: |_| false,
    unlisted_names: &[],
    named_extensions: &[],
    read: |manifests, layout| {
        layout.dependencies.extend(dependencies(manifests));
        layout.add(packages(manifests));
    },
};

const NAMES: &[&str] = &["composer.json"];

fn packages(manifests: &mut Manifests) -> Vec<ComposerPackage> {
    let paths = manifests.named(NAMES);
    let package = |path: &RepoPath| {
        let (json, folder) = (manifests.json(path)?, path.folder());
        let mut autoload = Vec::new();
        for section in ["autoload", "autoload-dev"] {
            for (prefix, targets) in fields(&json[section]["psr-4"]) {
                let namespace = prefix.trim_matches('\\').replace('\\', ".");
                let folders = strings(targets).filter_map(|target| follow(&folder, target));
                autoload.extend(folders.map(|folder| (namespace.clone(), folder)));
            }
        }
        let is_library = json["name"].is_string() && json["type"] != "project";
        Some(ComposerPackage { folder, autoload, is_library })
    };
    paths.into_iter().filter_map(package).collect()
}

fn dependencies(manifests: &mut Manifests) -> Vec<(RepoPath, Name)> {
    let mut all = Vec::new();
    for path in manifests.named(NAMES) {
        let Some(json) = manifests.json(path) else { continue };
        all.extend(fields(&json["require"]).map(|(name, _)| (path.folder(), name.into())));
    }
    all
}
