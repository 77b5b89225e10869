//! `Cargo.toml`.

use std::collections::BTreeSet;
use std::rc::Rc;

use kg_model::RepoPath;
use serde_json::Value;

use crate::manifests::{ManifestReader, Manifests, fields, follow, items, strings};
use crate::rust::layout::{CargoDependency, CargoPackage};

pub(super) const READER: ManifestReader = ManifestReader {
    has_name: |path| NAMES.contains(&path.file_name()),
    is_list: |_| false,
    unlisted_names: &[],
    named_extensions: &["toml"],
    read: |manifests, layout| {
        let packages = packages(manifests);
        layout.package_names.extend(packages.iter().map(|it| it.name.as_str().into()));
        layout.add(packages);
    },
};

const NAMES: &[&str] = &["Cargo.toml"];

/// A kind of target: its table, the switch that stops Cargo finding it, and where Cargo looks.
const TARGET_KINDS: [(&str, &str, &str); 4] = [
    ("bin", "autobins", "src/bin"),
    ("test", "autotests", "tests"),
    ("example", "autoexamples", "examples"),
    ("bench", "autobenches", "benches"),
];
pub(super) const DEPENDENCY_TABLES: [&str; 5] = [
    "dependencies",
    "dev-dependencies",
    "dev_dependencies",
    "build-dependencies",
    "build_dependencies",
];

fn packages(manifests: &mut Manifests) -> Vec<CargoPackage> {
    manifests.named(NAMES).into_iter().filter_map(|path| package(manifests, path)).collect()
}

/// A parsed manifest and its folder.
type Located = (RepoPath, Rc<Value>);

fn package(manifests: &mut Manifests, path: &RepoPath) -> Option<CargoPackage> {
    let own = (path.folder(), manifests.toml(path)?);
    let Some(name) = own.1.get("package")?["name"].as_str() else {
        manifests.warn(path, "has no package name");
        return None;
    };
    let workspace = workspace_of(manifests, path, &own.1).unwrap_or_else(|| own.clone());
    let edition = match &own.1["package"]["edition"] {
        edition if edition["workspace"] == true => {
            workspace.1["workspace"]["package"].get("edition")
        }
        edition => Some(edition),
    };
    let other_roots = other_roots(manifests, &own, name);
    Some(CargoPackage {
        folder: path.folder(),
        name: name.to_owned(),
        is_2015_edition: edition.is_some_and(|edition| edition.is_null() || edition == "2015"),
        library: library(manifests, &own, name),
        binaries: binaries(&own, name, &other_roots),
        other_roots,
        dependencies: dependencies(&own, &workspace),
    })
}

fn workspace_of(manifests: &mut Manifests, path: &RepoPath, toml: &Value) -> Option<Located> {
    let named = toml["package"]["workspace"].as_str().and_then(|it| follow(&path.folder(), it));
    named.into_iter().chain(path.ancestors()).find_map(|folder| {
        let toml = manifests.toml(&folder.join(NAMES[0])?)?;
        toml.get("workspace").is_some().then_some((folder, toml))
    })
}

fn library(
    manifests: &Manifests,
    (folder, toml): &Located,
    package: &str,
) -> Option<(String, RepoPath)> {
    if toml["lib"].is_null() && toml["package"]["autolib"] == false {
        return None;
    }
    let root = follow(folder, toml["lib"]["path"].as_str().unwrap_or("src/lib.rs"))?;
    let name = toml["lib"]["name"].as_str().unwrap_or(package).replace('-', "_");
    manifests.has_source(&root).then_some((name, root))
}

fn binaries(
    (folder, toml): &Located,
    package: &str,
    roots: &[RepoPath],
) -> Vec<(String, RepoPath)> {
    let named = roots.iter().filter_map(|root| {
        let is_its = |bin: &&Value| {
            bin["path"].as_str().and_then(|it| follow(folder, it)).as_ref() == Some(root)
        };
        let inside = root.as_str().strip_prefix(folder.as_str())?.trim_start_matches('/');
        let name = match items(&toml["bin"]).find(is_its) {
            Some(declared) => declared["name"].as_str()?,
            None if inside == "src/main.rs" => package,
            None => inside.strip_prefix("src/bin/")?.split(['/', '.']).next()?,
        };
        Some((name.to_owned(), root.clone()))
    });
    named.collect()
}

fn other_roots(manifests: &Manifests, (folder, toml): &Located, package: &str) -> Vec<RepoPath> {
    let settings = &toml["package"];
    let mut written: Vec<String> = strings(&settings["build"]).map(String::from).collect();
    if settings["build"].is_null() || settings["build"] == true {
        written.push("build.rs".into());
    }
    let names_main = |bin: &Value| bin["name"] == package && bin["path"].is_null();
    if settings["autobins"] != false || items(&toml["bin"]).any(names_main) {
        written.push("src/main.rs".into());
    }
    let mut roots = BTreeSet::new();
    for (table, switch, home) in TARGET_KINDS {
        for target in items(&toml[table]) {
            match (target["path"].as_str(), target["name"].as_str()) {
                (Some(path), _) => written.push(path.into()),
                (None, Some(name)) => {
                    written.extend([format!("{home}/{name}.rs"), format!("{home}/{name}/main.rs")]);
                }
                (None, None) => {}
            }
        }
        if let Some(home) = folder.join(home).filter(|_| settings[switch] != false) {
            let files = manifests.sources_in(&home).iter().map(|(file, _)| *file);
            let found = files.filter(|file| {
                (file.folder() == home && file.extension() == Some("rs"))
                    || (file.file_name() == "main.rs" && file.folder().folder() == home)
            });
            roots.extend(found.cloned());
        }
    }
    let declared = written.iter().filter_map(|path| follow(folder, path));
    roots.extend(declared.filter(|path| manifests.has_source(path)));
    roots.into_iter().collect()
}

fn dependencies((folder, toml): &Located, workspace: &Located) -> Vec<CargoDependency> {
    let owners = [&**toml].into_iter().chain(fields(&toml["target"]).map(|(_, table)| table));
    let entries =
        owners.flat_map(|owner| DEPENDENCY_TABLES.map(|name| &owner[name])).flat_map(fields);
    let dependencies = entries.map(|(key, entry)| {
        let (base, entry) = match entry["workspace"].as_bool() {
            Some(true) => (&workspace.0, &workspace.1["workspace"]["dependencies"][key]),
            _ => (folder, entry),
        };
        let package = entry["package"].as_str().unwrap_or(key);
        let folder = match entry["path"].as_str() {
            Some(path) => follow(base, path),
            None => fields(&workspace.1["patch"])
                .find_map(|(_, patches)| follow(&workspace.0, patches[package]["path"].as_str()?)),
        };
        let rename = entry["package"].is_string().then(|| key.replace('-', "_"));
        (package.to_owned(), rename, folder)
    });
    let sorted = dependencies.collect::<BTreeSet<_>>().into_iter();
    sorted.map(|(package, rename, folder)| CargoDependency { package, rename, folder }).collect()
}
