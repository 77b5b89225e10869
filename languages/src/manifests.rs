//! Manifests → the [`Layout`]. A manifest that cannot be understood costs a warning, no more.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::rc::Rc;

use gix_ignore::glob::wildmatch;
use kg_model::{Family, Language, Layout, RepoPath};
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::{HasSpec, families};

/// The text of a file, `None` if it is missing, or why it cannot be read.
pub type ReadManifest<'a> = &'a mut dyn FnMut(&RepoPath) -> Result<Option<String>, String>;

/// How a family of languages reads its manifests.
pub struct ManifestReader {
    /// Whether the file is a manifest by its fixed name.
    pub(crate) has_name: fn(&RepoPath) -> bool,
    /// Whether it is a list of dependencies, which people name freely.
    pub(crate) is_list: fn(&RepoPath) -> bool,
    /// The names of files that it looks for by itself, since git usually ignores them.
    pub(crate) unlisted_names: &'static [&'static str],
    /// The extensions of the other files that its manifests can name.
    pub(crate) named_extensions: &'static [&'static str],
    pub(crate) read: fn(&mut Manifests, &mut Layout),
}

/// `sources` and `paths`, the listed manifests, are sorted by path.
///
/// `read` is asked once per file: for the listed manifests, and for those that they name, which
/// may be ignored, missing or behind a symlink.
pub fn read_layout<'a>(
    sources: &'a [(&'a RepoPath, Language)],
    paths: &'a [&'a RepoPath],
    read: ReadManifest<'a>,
) -> Layout {
    let mut manifests = Manifests { sources, paths, ..Manifests::unlisted(read) };
    let mut layout = Layout::default();
    readers().for_each(|(_, reader)| (reader.read)(&mut manifests, &mut layout));
    for (path, problem) in manifests.warnings {
        layout.warnings.push(format!("{path} {problem}"));
        layout.broken.push(path);
    }
    layout.broken.dedup();
    layout
}

/// The languages whose imports depend on a file that the layout read. `None` for any other file.
pub fn family_of_manifest(path: &RepoPath) -> Option<Family> {
    let by_name = readers().find(|(_, it)| {
        (it.has_name)(path) || (it.is_list)(path) || it.unlisted_names.contains(&path.file_name())
    });
    by_name.or_else(|| readers().find(|(_, it)| it.may_name(path))).map(|(family, _)| family)
}

pub fn is_manifest(path: &RepoPath) -> bool {
    readers().any(|(_, it)| (it.has_name)(path) || (it.is_list)(path))
}

/// Whether [`read_layout`] may ask for it: a manifest, or a file of a kind that manifests can name.
pub fn may_shape_layout(path: &RepoPath) -> bool {
    is_manifest(path) || readers().any(|(_, it)| it.may_name(path))
}

/// Leaves out the lists of dependencies, which people name freely.
pub fn has_manifest_name(path: &RepoPath) -> bool {
    readers().any(|(_, it)| (it.has_name)(path))
}

fn readers() -> impl Iterator<Item = (Family, &'static ManifestReader)> {
    families().filter_map(|family| Some((family, family.spec().manifests.as_ref()?)))
}

impl ManifestReader {
    fn may_name(&self, path: &RepoPath) -> bool {
        path.file_name().rsplit_once('.').is_some_and(|(_, it)| self.named_extensions.contains(&it))
    }
}

/// The checkout as the readers of each ecosystem see it.
pub(crate) struct Manifests<'a> {
    pub sources: &'a [(&'a RepoPath, Language)],
    /// The listed manifests.
    pub paths: &'a [&'a RepoPath],
    pub read: ReadManifest<'a>,
    /// JSON and TOML files, parsed. A broken one is null, and a missing one `None`.
    documents: FxHashMap<RepoPath, Option<Rc<Value>>>,
    pub warnings: BTreeSet<(RepoPath, String)>,
}

impl<'a> Manifests<'a> {
    /// For a reader that knows the paths which it wants.
    pub fn unlisted(read: ReadManifest<'a>) -> Self {
        let (documents, warnings) = Default::default();
        Self { sources: &[], paths: &[], read, documents, warnings }
    }

    /// The listed manifests with one of these names, by folder and then in the order of `names`.
    pub fn named(&self, names: &[&str]) -> Vec<&'a RepoPath> {
        let rank = |path: &RepoPath| names.iter().position(|name| *name == path.file_name());
        let paths = self.paths.iter().copied();
        let mut paths: Vec<_> = paths.filter(|path| rank(path).is_some()).collect();
        paths.sort_by_cached_key(|path| (path.folder(), rank(path)));
        paths
    }

    /// The source files at any depth below `folder`.
    pub fn sources_in(&self, folder: &RepoPath) -> &'a [(&'a RepoPath, Language)] {
        let prefix = if folder.is_root() { String::new() } else { format!("{folder}/") };
        let sources = self.sources;
        let rest = &sources[sources.partition_point(|(file, _)| file.as_str() < &*prefix)..];
        &rest[..rest.partition_point(|(file, _)| file.as_str().starts_with(&prefix))]
    }

    pub fn has_source(&self, path: &RepoPath) -> bool {
        self.sources.binary_search_by(|(file, _)| (*file).cmp(path)).is_ok()
    }

    /// `None` when missing. A file that cannot be read is empty.
    pub fn text(&mut self, path: &RepoPath) -> Option<String> {
        match (self.read)(path) {
            Ok(text) => text,
            Err(error) => {
                self.warn(path, format_args!("was not read ({error})"));
                Some(String::new())
            }
        }
    }

    /// Comments and trailing commas are allowed.
    pub fn json(&mut self, path: &RepoPath) -> Option<Rc<Value>> {
        self.document(path, |text| {
            jsonc_parser::parse_to_serde_value(text, &jsonc_parser::ParseOptions::default())
                .map_err(|error| format!("is not valid JSON: {error}"))
        })
    }

    pub fn toml(&mut self, path: &RepoPath) -> Option<Rc<Value>> {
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

    pub fn warn(&mut self, path: &RepoPath, problem: impl Display) {
        self.warnings.insert((path.clone(), problem.to_string()));
    }
}

/// Follows a path as manifests write it. `None` when it leaves the root.
pub(crate) fn follow(folder: &RepoPath, written: &str) -> Option<RepoPath> {
    folder.join(&written.replace('\\', "/"))
}

/// Whether `path` fits a pattern with `*`, `?` and `**`. Brackets stand for themselves.
pub(crate) fn fits(pattern: &RepoPath, path: &RepoPath) -> bool {
    let pattern = pattern.as_str().replace('[', "\\[");
    wildmatch(
        pattern.as_str().into(),
        path.as_str().into(),
        wildmatch::Mode::NO_MATCH_SLASH_LITERAL,
    )
}

/// The items of the block or flow list under a top-level key of a YAML file, at any depth.
pub(crate) fn yaml_list<'t>(text: &'t str, key: &str) -> Vec<&'t str> {
    let mut lines = text.lines().map(|line| line.split('#').next().unwrap_or_default().trim_end());
    let first = lines.find_map(|line| line.strip_prefix(key)?.strip_prefix(':'));
    let below = lines.take_while(|line| line.is_empty() || line.starts_with([' ', '-']));
    let items = first.into_iter().chain(below).flat_map(|line| line.split(','));
    let items = items.map(|item| item.trim_matches([' ', '-', '[', ']', '"', '\'']));
    items.filter(|item| !item.is_empty()).collect()
}

/// A string, or the strings in an array.
pub(crate) fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value.as_str().into_iter().chain(items(value).filter_map(Value::as_str))
}

pub(crate) fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

pub(crate) fn fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// Keeps the first of equal paths.
pub(crate) fn distinct(paths: impl IntoIterator<Item = RepoPath>) -> Vec<RepoPath> {
    let mut seen = BTreeSet::new();
    paths.into_iter().filter(|path| seen.insert(path.clone())).collect()
}
