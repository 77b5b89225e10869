//! `.csproj` files, with the `Directory.Build` files above them and what all of those import.

use std::collections::BTreeSet;
use std::rc::Rc;

use kg_model::RepoPath;
use roxmltree::{Document, Node};
use rustc_hash::FxHashMap;

use crate::csharp::layout::DotnetProject;
use crate::manifests::{ManifestReader, Manifests, follow};
use crate::modules::Using;

pub(super) const READER: ManifestReader = ManifestReader {
    has_name: is_project,
    is_list: |_| false,
    unlisted_names: &[],
    named_extensions: &["props", "targets"],
    read: |manifests, layout| layout.add(projects(manifests)),
};

/// A longer chain of imports is cut.
const MAX_IMPORT_DEPTH: usize = 32;

fn is_project(path: &RepoPath) -> bool {
    path.extension() == Some("csproj")
}

fn projects(manifests: &mut Manifests) -> Vec<DotnetProject> {
    let listed = manifests.paths.iter().copied();
    let mut reader = Reader { manifests, parsed: FxHashMap::default() };
    listed.filter(|path| is_project(path)).map(|path| reader.project(path)).collect()
}

/// What an element such as `<Using Include="Shop" />` does to the global usings. Its `Condition`
/// attribute is not evaluated, so every element counts.
enum UsingChange {
    Include(Using),
    Remove(String),
    Import(RepoPath),
    /// Imports the nearest file of this name in a folder further up.
    ImportAbove(String),
}

struct Reader<'a, 'm> {
    manifests: &'a mut Manifests<'m>,
    /// `None` for a missing file.
    parsed: FxHashMap<RepoPath, Option<Rc<[UsingChange]>>>,
}

impl Reader<'_, '_> {
    fn project(&mut self, path: &RepoPath) -> DotnetProject {
        let [before, after] = ["Directory.Build.props", "Directory.Build.targets"]
            .map(|name| self.nearest(path, name));
        let (mut usings, mut seen) = (Vec::new(), BTreeSet::new());
        for file in before.iter().chain([path]).chain(&after) {
            self.apply(file, 0, &mut seen, &mut usings);
        }
        DotnetProject { folder: path.folder(), usings }
    }

    fn apply(
        &mut self,
        path: &RepoPath,
        depth: usize,
        seen: &mut BTreeSet<RepoPath>,
        usings: &mut Vec<Using>,
    ) {
        if depth > MAX_IMPORT_DEPTH || !seen.insert(path.clone()) {
            return;
        }
        for change in self.changes(path).unwrap_or_default().iter() {
            match change {
                UsingChange::Include(using) => usings.push(using.clone()),
                UsingChange::Remove(removed) => usings.retain(|using| using.path != *removed),
                UsingChange::Import(file) => self.apply(file, depth + 1, seen, usings),
                UsingChange::ImportAbove(name) => {
                    if let Some(file) = self.nearest(&path.folder(), name) {
                        self.apply(&file, depth + 1, seen, usings);
                    }
                }
            }
        }
    }

    /// The file called `name` in the nearest folder that holds `path`.
    fn nearest(&mut self, path: &RepoPath, name: &str) -> Option<RepoPath> {
        path.ancestors()
            .filter_map(|folder| folder.join(name))
            .find(|it| self.changes(it).is_some())
    }

    fn changes(&mut self, path: &RepoPath) -> Option<Rc<[UsingChange]>> {
        if let Some(known) = self.parsed.get(path) {
            return known.clone();
        }
        let changes = self.manifests.text(path).map(|text| match Document::parse(&text) {
            Ok(xml) => xml.descendants().flat_map(|node| changes_of(path, node)).collect(),
            Err(error) => {
                if !text.trim().is_empty() {
                    self.manifests.warn(path, format_args!("is not valid XML: {error}"));
                }
                Rc::default()
            }
        });
        self.parsed.insert(path.clone(), changes.clone());
        changes
    }
}

fn changes_of(path: &RepoPath, element: Node<'_, '_>) -> Vec<UsingChange> {
    // A setting is an attribute, `Alias="S"`, or a child element, `<Alias>S</Alias>`.
    let setting = |name: &str| {
        let child = || element.children().find(|it| it.tag_name().name() == name)?.text();
        element.attribute(name).or_else(child).map(str::trim).filter(|it| !it.is_empty())
    };
    let paths = |name| setting(name).into_iter().flat_map(|it| it.split(';')).filter_map(type_path);
    match element.tag_name().name() {
        "Using" => {
            let alias = setting("Alias").map(String::from);
            let is_static = setting("Static").is_some_and(|it| it.eq_ignore_ascii_case("true"));
            let include =
                |path| UsingChange::Include(Using { path, alias: alias.clone(), is_static });
            paths("Include").map(include).chain(paths("Remove").map(UsingChange::Remove)).collect()
        }
        "Import" => Vec::from_iter(setting("Project").and_then(|it| import(path, it))),
        _ => Vec::new(),
    }
}

fn import(from: &RepoPath, written: &str) -> Option<UsingChange> {
    let is_build_file = |name: &&str| name.ends_with(".props") || name.ends_with(".targets");
    // `$([MSBuild]::GetPathOfFileAbove('Directory.Build.props'))`, or `GetDirectoryNameOfFileAbove`.
    if written.contains("OfFileAbove(") {
        let name = written.split(['(', ')', ',', '\'', ' ', '/', '\\']).find(is_build_file)?;
        return Some(UsingChange::ImportAbove(name.to_owned()));
    }
    let relative = written.replace("$(MSBuildThisFileDirectory)", "./");
    let plain = Some(relative.as_str()).filter(|it| !it.contains(['$', '*'])).filter(is_build_file);
    follow(&from.folder(), plain?).map(UsingChange::Import)
}

/// Spells `global::Shop.Box<int>` as ``Shop.Box`1``.
fn type_path(written: &str) -> Option<String> {
    let written = written.trim().trim_start_matches("global::");
    let Some((path, arguments)) = written.split_once('<') else {
        return (!written.is_empty()).then(|| written.to_owned());
    };
    let (mut depth, mut arity) = (0, 1);
    for c in arguments.chars() {
        match c {
            '<' | '(' | '[' => depth += 1,
            '>' | ')' | ']' => depth -= 1,
            ',' if depth == 0 => arity += 1,
            _ => {}
        }
    }
    Some(format!("{path}`{arity}"))
}
