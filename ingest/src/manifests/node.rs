//! `package.json`.

use kg_model::layout::{NodePackage, PathMapping};
use kg_model::{Family, RepoPath};
use serde_json::Value;

use super::{Manifests, distinct, fields, follow, items};

pub(super) const NAMES: &[&str] = &["package.json"];

const ENTRY_FIELDS: [&str; 5] = ["source", "types", "typings", "module", "main"];

pub(super) fn packages(manifests: &mut Manifests) -> Vec<NodePackage> {
    let paths = manifests.named(NAMES).into_iter();
    paths.filter_map(|path| Some(package(path.folder(), &*manifests.json(path)?))).collect()
}

fn package(folder: RepoPath, json: &Value) -> NodePackage {
    let entries = ENTRY_FIELDS.iter().filter_map(|field| follow(&folder, json[field].as_str()?));
    let mut exports = mappings(&folder, &json["exports"], '.');
    if exports.is_empty() && !json["exports"].is_null() {
        exports.push(mapping(&folder, ".", &json["exports"]));
    }
    NodePackage {
        name: json["name"].as_str().map(String::from),
        entries: distinct(entries),
        exports,
        imports: mappings(&folder, &json["imports"], '#'),
        programs: programs(&folder, json),
        is_private: json["private"] == true,
        folder,
    }
}

fn programs(folder: &RepoPath, json: &Value) -> Vec<RepoPath> {
    let files = ["bin", "browser"].into_iter().flat_map(|field| {
        let values = fields(&json[field]).map(|(_, file)| file);
        values.chain([&json[field]]).filter_map(Value::as_str)
    });
    let commands = fields(&json["scripts"]).filter_map(|(_, command)| command.as_str());
    let words = commands.flat_map(|command| command.split([' ', '=', '"', '\'', ';', '&']));
    let is_script = |path: &RepoPath| {
        crate::language_of(path).is_some_and(|language| language.family() == Family::Script)
    };
    let named = words.filter_map(|word| follow(folder, word)).filter(is_script);
    distinct(files.filter_map(|file| follow(folder, file)).chain(named))
}

fn mappings(folder: &RepoPath, map: &Value, sigil: char) -> Vec<PathMapping> {
    let patterns = fields(map).filter(|(pattern, _)| pattern.starts_with(sigil));
    patterns.map(|(pattern, target)| mapping(folder, pattern, target)).collect()
}

/// Takes every condition's file, in the manifest's order. A target without `./` is a package.
fn mapping(folder: &RepoPath, pattern: &str, target: &Value) -> PathMapping {
    let (mut pending, mut targets) = (vec![target], Vec::new());
    while let Some(value) = pending.pop() {
        let file = value.as_str().filter(|file| file.starts_with("./"));
        targets.extend(file.and_then(|file| follow(folder, file)));
        let first_child = pending.len();
        pending.extend(items(value).chain(fields(value).map(|(_, child)| child)));
        pending[first_child..].reverse();
    }
    PathMapping { pattern: pattern.to_owned(), targets: distinct(targets) }
}
