//! The namespace and the usings of each Razor file. They follow from its folder, its project, and the
//! `_Imports.razor` or `_ViewImports.cshtml` files above it.

use std::collections::BTreeMap;

use kg_model::facts::{Expr, ExprIx, Meaning};
use kg_model::{FileFacts, FileIx, RepoPath, SourceFile};

use super::{CLASS, RAZOR, UNPLACED, as_identifier, is_view};
use crate::csharp::layout::DotnetProject;
use crate::modules::{In, ScopeRef, Using, reads};

#[derive(Default, Hash)]
pub(in crate::csharp) struct Placements {
    paths: BTreeMap<ScopeRef, String>,
    usings: BTreeMap<FileIx, Vec<Using>>,
}

impl Placements {
    pub fn of<'a>(
        files: &[SourceFile],
        project_of: impl Fn(FileIx) -> Option<&'a DotnetProject>,
    ) -> Self {
        let mut all = Self::default();
        let razor = files.iter().enumerate().filter(|it| it.1.facts.language == RAZOR);
        for (file, source) in razor.map(|(at, source)| (FileIx::new(at), source)) {
            let Some(class) = source.facts.symbols.get(CLASS.index()) else { continue };
            let project = project_of(file);
            let imports = imports_above(files, &source.path, project);
            let namespace = namespace_of(source, &imports, project);
            let own = match is_view(&source.path) {
                true => format!("<{}>", source.path),
                false => joined(&namespace, &class.name),
            };
            for (scope, written) in &source.facts.shared_scopes {
                let Some(rest) = written.strip_prefix(UNPLACED) else { continue };
                let inner = rest.strip_prefix('.').and_then(|it| it.strip_prefix(UNPLACED));
                let path = match (inner, rest.parse::<usize>()) {
                    (Some(inner), _) => Some(format!("{own}{inner}")),
                    (None, Ok(level)) => {
                        let ends = namespace.rmatch_indices('.').map(|it| it.0);
                        ends.zip(1..)
                            .find(|it| it.1 == level)
                            .map(|it| namespace[..it.0].to_owned())
                    }
                    (None, Err(_)) => Some(namespace.clone()),
                };
                all.paths.extend(path.map(|path| (In(file, *scope), path)));
            }
            let imported = imports.iter().flat_map(|it| usings_in(&it.facts));
            let configured = project.into_iter().flat_map(|it| it.usings.iter().cloned());
            all.usings.insert(file, imported.chain(configured).collect());
        }
        all
    }

    pub fn path(&self, scope: ScopeRef) -> Option<&str> {
        self.paths.get(&scope).map(String::as_str)
    }

    pub fn usings(&self, file: FileIx) -> Option<&[Using]> {
        self.usings.get(&file).map(Vec::as_slice)
    }

    pub fn fingerprint(&self) -> u64 {
        reads::fingerprint(self)
    }
}

/// The nearest comes first.
fn imports_above<'f>(
    files: &'f [SourceFile],
    path: &RepoPath,
    project: Option<&DotnetProject>,
) -> Vec<&'f SourceFile> {
    let name = if is_view(path) { "_ViewImports.cshtml" } else { "_Imports.razor" };
    let is_inside = |folder: &RepoPath| {
        project.is_none_or(|it| folder.as_str().len() >= it.folder.as_str().len())
    };
    let paths = path.ancestors().filter(is_inside).filter_map(|folder| folder.join(name));
    paths
        .filter_map(|it| Some(&files[files.binary_search_by(|file| file.path.cmp(&it)).ok()?]))
        .collect()
}

/// That of the nearest `@namespace`, or else the project's, with the folders from there to the file.
fn namespace_of(
    source: &SourceFile,
    imports: &[&SourceFile],
    project: Option<&DotnetProject>,
) -> String {
    let mut candidates = std::iter::once(&source).chain(imports);
    let written = candidates.find_map(|it| Some((it.facts.package.as_deref()?, it.path.folder())));
    let of_project = || project.map(|it| (it.root_namespace.as_str(), it.folder.clone()));
    let (start, top) = written.or_else(of_project).unwrap_or_default();
    let folder = source.path.folder();
    let below = folder.as_str().get(top.as_str().len()..).unwrap_or_default();
    let names = below.split(['/', '.']).filter(|it| !it.is_empty());
    names.fold(start.to_owned(), |path, name| joined(&path, &as_identifier(name)))
}

fn joined(outer: &str, name: &str) -> String {
    if outer.is_empty() { name.to_owned() } else { format!("{outer}.{name}") }
}

fn usings_in(facts: &FileFacts) -> impl Iterator<Item = Using> {
    let globs = facts.globs.iter().filter_map(|glob| {
        let is_static = !matches!(facts[glob.source], Expr::Namespace(_));
        Some(Using { path: spelled(facts, glob.source)?, alias: None, is_static })
    });
    let aliases = facts.bindings.interface().filter_map(|(_, binding)| {
        let Meaning::Alias { target, .. } = binding.meaning else { return None };
        let alias = Some(binding.name.to_string());
        Some(Using { path: spelled(facts, target)?, alias, is_static: false })
    });
    globs.chain(aliases)
}

fn spelled(facts: &FileFacts, mut expr: ExprIx) -> Option<String> {
    let mut names = Vec::new();
    while let Expr::Member { object, name, .. } = &facts[expr] {
        names.push(name.as_str());
        expr = *object;
    }
    let (Expr::Name { name, .. } | Expr::Namespace(name)) = &facts[expr] else { return None };
    Some(names.iter().rev().fold(name.to_string(), |path, name| joined(&path, name)))
}
