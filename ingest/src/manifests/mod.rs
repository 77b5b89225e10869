//! Manifests → the [`Layout`]. A manifest that cannot be understood costs a warning, no more.

mod cargo;
mod compile_commands;
mod composer;
mod deno;
mod dotnet;
mod go;
mod node;
mod node_modules;
mod python;
mod requirements;
mod typescript;

use std::collections::BTreeSet;
use std::fmt::Display;
use std::rc::Rc;

use gix_ignore::glob::wildmatch;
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
    let (python_projects, python_dependencies) = python::read(manifests);
    let mut layout = Layout {
        ts_configs: typescript::configs(manifests, &node_packages),
        node_modules: node_modules::installed(manifests, &node_packages),
        node_packages,
        python_projects,
        python_dependencies,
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
        (_, Some("csproj" | "props" | "targets")) => Family::CSharp,
        (_, Some("json" | "jsonc" | "yaml")) => Family::Script,
        _ => Family::Python,
    }
}

pub(crate) fn is_manifest(path: &RepoPath) -> bool {
    has_manifest_name(path) || requirements::is_list(path)
}

/// Whether [`read_layout`] may ask for it: a manifest, or a file of a kind that manifests can name.
pub(crate) fn may_shape_layout(path: &RepoPath) -> bool {
    let endings = [".json", ".jsonc", ".toml", ".props", ".targets"];
    is_manifest(path) || endings.iter().any(|end| path.file_name().ends_with(end))
}

/// Leaves out the lists of requirements, which people name freely.
pub(crate) fn has_manifest_name(path: &RepoPath) -> bool {
    let lists = [
        cargo::NAMES,
        composer::NAMES,
        deno::NAMES,
        go::NAMES,
        node::NAMES,
        node_modules::NAMES,
        python::NAMES,
        requirements::NAMES,
        typescript::NAMES,
    ];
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

/// Whether `path` fits a pattern with `*`, `?` and `**`. Brackets stand for themselves.
fn fits(pattern: &RepoPath, path: &RepoPath) -> bool {
    let pattern = pattern.as_str().replace('[', "\\[");
    wildmatch(
        pattern.as_str().into(),
        path.as_str().into(),
        wildmatch::Mode::NO_MATCH_SLASH_LITERAL,
    )
}

/// The items of the block or flow list under a top-level key of a YAML file, at any depth.
fn yaml_list<'t>(text: &'t str, key: &str) -> Vec<&'t str> {
    let mut lines = text.lines().map(|line| line.split('#').next().unwrap_or_default().trim_end());
    let first = lines.find_map(|line| line.strip_prefix(key)?.strip_prefix(':'));
    let below = lines.take_while(|line| line.is_empty() || line.starts_with([' ', '-']));
    let items = first.into_iter().chain(below).flat_map(|line| line.split(','));
    let items = items.map(|item| item.trim_matches([' ', '-', '[', ']', '"', '\'']));
    items.filter(|item| !item.is_empty()).collect()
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
