//! Manifests → the [`Layout`]. A manifest that cannot be understood costs a warning, no more.

mod cargo;
mod compile_commands;
mod composer;
mod dotnet;
mod go;
mod node;
mod python;
mod typescript;

use std::collections::BTreeSet;
use std::fmt::Display;
use std::rc::Rc;

use kg_model::{Family, Language, Layout, RepoPath};
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::{ListedFile, Listing, ReadError};

/// The layout depends only on the paths in `listing` and on what `read` returns.
///
/// `read` is asked once per file: for the listed manifests, and for those that they name, which
/// may be ignored, missing or behind a symlink.
pub fn read_layout(
    listing: &Listing,
    mut read: impl FnMut(&RepoPath) -> Result<String, ReadError>,
) -> Layout {
    let manifests = &mut Manifests {
        listing,
        read: &mut read,
        documents: FxHashMap::default(),
        warnings: BTreeSet::new(),
    };
    let node_packages = node::packages(manifests);
    let mut layout = Layout {
        ts_configs: typescript::configs(manifests, &node_packages),
        node_packages,
        python_projects: python::projects(manifests),
        go_modules: go::modules(manifests),
        cargo_packages: cargo::packages(manifests),
        compilations: compile_commands::compilations(manifests),
        dotnet_projects: dotnet::projects(manifests),
        composer_packages: composer::packages(manifests),
        warnings: Vec::new(),
        broken: Vec::new(),
    };
    for (path, problem) in std::mem::take(&mut manifests.warnings) {
        layout.warnings.push(format!("{path} {problem}"));
        layout.broken.push(path);
    }
    layout.broken.dedup();
    layout
}

/// The languages whose imports depend on a file that the layout read.
pub fn family_of_manifest(path: &RepoPath) -> Family {
    match (path.file_name(), path.extension()) {
        ("Cargo.toml", _) => Family::Rust,
        ("composer.json", _) => Family::Php,
        ("compile_commands.json", _) => Family::C,
        (_, Some("mod" | "work")) => Family::Go,
        (_, Some("csproj" | "props")) => Family::CSharp,
        (_, Some("json" | "jsonc" | "yaml")) => Family::Script,
        _ => Family::Python,
    }
}

pub(crate) fn is_manifest(path: &RepoPath) -> bool {
    let lists =
        [cargo::NAMES, composer::NAMES, go::NAMES, node::NAMES, python::NAMES, typescript::NAMES];
    let name = path.file_name();
    lists.iter().any(|names| names.contains(&name)) || dotnet::is_project(path)
}

/// The checkout as the readers of each ecosystem see it.
struct Manifests<'a> {
    listing: &'a Listing,
    read: &'a mut dyn FnMut(&RepoPath) -> Result<String, ReadError>,
    /// JSON and TOML files, parsed. A broken one is null, and a missing one `None`.
    documents: FxHashMap<RepoPath, Option<Rc<Value>>>,
    warnings: BTreeSet<(RepoPath, String)>,
}

impl<'a> Manifests<'a> {
    /// The listed manifests with one of these names, by folder and then in the order of `names`.
    fn named(&self, names: &[&str]) -> Vec<&'a RepoPath> {
        let rank = |path: &RepoPath| names.iter().position(|name| *name == path.file_name());
        let paths = self.listing.manifests.iter().map(|file| &file.path);
        let mut paths: Vec<_> = paths.filter(|path| rank(path).is_some()).collect();
        paths.sort_by_cached_key(|path| (path.folder(), rank(path)));
        paths
    }

    /// The source files at any depth below `folder`.
    fn sources_in(&self, folder: &RepoPath) -> &'a [(ListedFile, Language)] {
        let prefix = if folder.is_root() { String::new() } else { format!("{folder}/") };
        let sources = self.listing.sources.as_slice();
        let rest = &sources[sources.partition_point(|(file, _)| file.path.as_str() < &*prefix)..];
        &rest[..rest.partition_point(|(file, _)| file.path.as_str().starts_with(&prefix))]
    }

    fn has_source(&self, path: &RepoPath) -> bool {
        self.listing.sources.binary_search_by(|(file, _)| file.path.cmp(path)).is_ok()
    }

    /// `None` when missing. A file that cannot be read is empty.
    fn text(&mut self, path: &RepoPath) -> Option<String> {
        match (self.read)(path) {
            Ok(text) => Some(text),
            Err(ReadError::Missing) => None,
            Err(error) => {
                self.warn(path, format_args!("was not read ({error})"));
                Some(String::new())
            }
        }
    }

    /// Comments and trailing commas are allowed.
    fn json(&mut self, path: &RepoPath) -> Option<Rc<Value>> {
        self.document(path, |text| {
            jsonc_parser::parse_to_serde_value(text, &jsonc_parser::ParseOptions::default())
                .map_err(|error| format!("is not valid JSON: {error}"))
        })
    }

    fn toml(&mut self, path: &RepoPath) -> Option<Rc<Value>> {
        self.document(path, |text| {
            toml::from_str(text).map_err(|error| {
                let before = text.bytes().take(error.span().map_or(0, |span| span.start));
                let line = before.filter(|byte| *byte == b'\n').count() + 1;
                format!("is not valid TOML: {} on line {line}", error.message())
            })
        })
    }

    fn document(
        &mut self,
        path: &RepoPath,
        parse: impl FnOnce(&str) -> Result<Value, String>,
    ) -> Option<Rc<Value>> {
        if let Some(known) = self.documents.get(path) {
            return known.clone();
        }
        let document = self.text(path).map(|text| {
            Rc::new(parse(&text).unwrap_or_else(|problem| {
                self.warn(path, problem);
                Value::Null
            }))
        });
        self.documents.insert(path.clone(), document.clone());
        document
    }

    fn warn(&mut self, path: &RepoPath, problem: impl Display) {
        self.warnings.insert((path.clone(), problem.to_string()));
    }
}

/// Follows a path as manifests write it. `None` when it leaves the root.
fn follow(folder: &RepoPath, written: &str) -> Option<RepoPath> {
    folder.join(&written.replace('\\', "/"))
}

/// A string, or the strings in an array.
fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value.as_str().into_iter().chain(items(value).filter_map(Value::as_str))
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// Keeps the first of equal paths.
fn distinct(paths: impl IntoIterator<Item = RepoPath>) -> Vec<RepoPath> {
    let mut seen = BTreeSet::new();
    paths.into_iter().filter(|path| seen.insert(path.clone())).collect()
}
