//! `package.json`.

use kg_model::RepoPath;
use serde_json::Value;

use super::deno;
use crate::manifests::{Manifests, distinct, fields, follow, items};
use crate::script::TYPESCRIPT;
use crate::script::layout::{Loader, NodePackage, PackageMapping, PackageTarget};

pub(super) const NAMES: &[&str] = &["package.json"];

const ENTRY_FIELDS: [&str; 5] = ["source", "types", "typings", "module", "main"];

pub(super) fn packages(manifests: &mut Manifests) -> Vec<NodePackage> {
    let paths = manifests.named(NAMES).into_iter();
    let mut packages: Vec<_> =
        paths.filter_map(|path| Some(package(path.folder(), &*manifests.json(path)?))).collect();
    deno::add_to(&mut packages, manifests);
    packages
}

pub(super) fn exports(folder: &RepoPath, exports: &Value) -> Vec<PackageMapping> {
    let by_subpath = mappings(folder, exports, '.');
    if by_subpath.is_empty() && !exports.is_null() {
        return vec![mapping(folder, ".", exports)];
    }
    by_subpath
}

fn package(folder: RepoPath, json: &Value) -> NodePackage {
    let entries = ENTRY_FIELDS.iter().filter_map(|field| follow(&folder, json[field].as_str()?));
    NodePackage {
        name: json["name"].as_str().map(String::from),
        entries: distinct(entries),
        loader: match json["type"].as_str() {
            Some("module") => Some(Loader::Import),
            Some("commonjs") => Some(Loader::Require),
            _ => None,
        },
        exports: exports(&folder, &json["exports"]),
        import_map: Vec::new(),
        imports: mappings(&folder, &json["imports"], '#'),
        programs: programs(&folder, json),
        binaries: binaries(&folder, json),
        is_private: json["private"] == true,
        folder,
    }
}

/// A `bin` that is one path has the package's name, without its scope.
fn binaries(folder: &RepoPath, json: &Value) -> Vec<(String, RepoPath)> {
    let own = json["name"]
        .as_str()
        .and_then(|it| it.rsplit('/').next())
        .map(|it| (it.to_owned(), &json["bin"]));
    let all = fields(&json["bin"]).map(|(name, file)| (name.to_string(), file)).chain(own);
    all.filter_map(|(name, file)| Some((name, follow(folder, file.as_str()?)?))).collect()
}

fn programs(folder: &RepoPath, json: &Value) -> Vec<RepoPath> {
    let files = ["bin", "browser"].into_iter().flat_map(|field| {
        let values = fields(&json[field]).map(|(_, file)| file);
        values.chain([&json[field]]).filter_map(Value::as_str)
    });
    let commands = fields(&json["scripts"]).filter_map(|(_, command)| command.as_str());
    let words = commands.flat_map(|command| command.split([' ', '=', '"', '\'', ';', '&']));
    let is_script = |path: &RepoPath| {
        crate::language_of(path).is_some_and(|language| language.family() == TYPESCRIPT.family())
    };
    let named = words.filter_map(|word| follow(folder, word)).filter(is_script);
    distinct(files.filter_map(|file| follow(folder, file)).chain(named))
}

fn mappings(folder: &RepoPath, map: &Value, sigil: char) -> Vec<PackageMapping> {
    let patterns = fields(map).filter(|(pattern, _)| pattern.starts_with(sigil));
    patterns.map(|(pattern, target)| mapping(folder, pattern, target)).collect()
}

/// Flattens nested conditions and fallback lists, in the manifest's order.
fn mapping(folder: &RepoPath, pattern: &str, target: &Value) -> PackageMapping {
    let (mut pending, mut targets) = (vec![(Vec::new(), target)], Vec::new());
    while let Some((conditions, value)) = pending.pop() {
        let target = match value.as_str() {
            Some(file) if file.starts_with("./") => follow(folder, file).map(PackageTarget::File),
            // Only `imports` may lead to another package.
            Some(name) if pattern.starts_with('#') => Some(PackageTarget::Package(name.into())),
            _ => value.is_null().then_some(PackageTarget::Hidden),
        };
        let first_child = pending.len();
        let fallbacks = items(value).filter(|item| !item.is_null());
        pending.extend(fallbacks.map(|item| (conditions.clone(), item)));
        pending.extend(fields(value).map(|(condition, child)| {
            (conditions.iter().chain([condition]).cloned().collect(), child)
        }));
        pending[first_child..].reverse();
        targets.extend(target.map(|target| (conditions, target)));
    }
    PackageMapping { pattern: pattern.to_owned(), targets }
}
