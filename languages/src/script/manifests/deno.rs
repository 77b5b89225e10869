//! `deno.json`.

use kg_model::RepoPath;
use serde_json::Value;

use super::node;
use crate::manifests::{Manifests, fields, follow};
use crate::script::layout::{Loader, NodePackage, PackageMapping, PackageTarget};

pub(super) const NAMES: &[&str] = &["deno.json", "deno.jsonc"];

/// Each config is a package, or adds to the `package.json` beside it.
pub(super) fn add_to(packages: &mut Vec<NodePackage>, manifests: &mut Manifests) {
    let mut paths = manifests.named(NAMES);
    paths.dedup_by_key(|path| path.folder());
    for path in paths {
        let (Some(json), folder) = (manifests.json(path), path.folder()) else { continue };
        let at = packages.partition_point(|package| package.folder < folder);
        if packages.get(at).is_none_or(|package| package.folder != folder) {
            let (folder, loader) = (folder.clone(), Some(Loader::Import));
            packages.insert(at, NodePackage { folder, loader, ..NodePackage::default() });
        }
        let package = &mut packages[at];
        if package.name.is_none() {
            package.name = json["name"].as_str().map(String::from);
        }
        if package.exports.is_empty() {
            package.exports = node::exports(&folder, &json["exports"]);
        }
        package.import_map = import_map(&folder, &json);
        if let Some(file) = json["importMap"].as_str().and_then(|it| follow(&folder, it))
            && let Some(map) = manifests.json(&file)
        {
            package.import_map.extend(import_map(&file.folder(), &map));
        }
    }
}

fn import_map(folder: &RepoPath, json: &Value) -> Vec<PackageMapping> {
    let mut mappings = Vec::new();
    let mut add = |pattern: String, written: &str| {
        let target = match written.starts_with('.') {
            true => follow(folder, written).map(PackageTarget::File),
            false => Some(PackageTarget::Package(written.to_owned())),
        };
        let targets = Vec::from_iter(target.map(|target| (Vec::new(), target)));
        mappings.push(PackageMapping { pattern, targets });
    };
    for (name, target) in fields(&json["imports"]) {
        let Some(target) = target.as_str() else { continue };
        if name.ends_with('/') {
            add(format!("{name}*"), &format!("{target}*"));
            continue;
        }
        add(name.clone(), target);
        // Deno maps the subpaths of a registry's package too.
        if target.starts_with("npm:") || target.starts_with("jsr:") {
            add(format!("{name}/*"), &format!("{target}/*"));
        }
    }
    mappings
}
