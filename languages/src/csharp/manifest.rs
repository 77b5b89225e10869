//! `.csproj` files, with the `Directory.Build` files above them and what all of those import.

use std::collections::BTreeSet;
use std::rc::Rc;

use kg_model::{Layout, RepoPath};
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
    read,
};

/// A longer chain of imports is cut.
const MAX_IMPORT_DEPTH: usize = 32;
/// The SDKs that make a program, with the namespaces that each brings into scope beside [`HOST_USINGS`].
const HOSTED_SDKS: &[(&str, &str)] = &[
    (
        "Microsoft.NET.Sdk.Web",
        "System.Net.Http.Json Microsoft.AspNetCore.Builder Microsoft.AspNetCore.Hosting \
         Microsoft.AspNetCore.Http Microsoft.AspNetCore.Routing Microsoft.Extensions.Hosting",
    ),
    ("Microsoft.NET.Sdk.Worker", "Microsoft.Extensions.Hosting"),
    ("Microsoft.NET.Sdk.BlazorWebAssembly", ""),
];
/// Projects put their own extension methods into these namespaces, so that callers need no `using`.
const HOST_USINGS: &str = "System System.Collections.Generic System.IO System.Linq System.Net.Http \
    System.Threading System.Threading.Tasks Microsoft.Extensions.Configuration \
    Microsoft.Extensions.DependencyInjection Microsoft.Extensions.Logging";

fn is_project(path: &RepoPath) -> bool {
    path.extension() == Some("csproj")
}

fn read(manifests: &mut Manifests, layout: &mut Layout) {
    let listed = manifests.paths.iter().copied();
    let mut reader = Reader { manifests, parsed: FxHashMap::default() };
    let mut projects = Vec::new();
    for path in listed.filter(|path| is_project(path)) {
        let (project, packages) = reader.project(path);
        layout.dependencies.extend(packages.into_iter().map(|it| (path.folder(), it.into())));
        projects.push(project);
    }
    layout.add(projects);
}

/// What an element such as `<Using Include="Shop" />` does to a project. Its `Condition` attribute is
/// not evaluated, so every element counts.
enum Change {
    Include(Using),
    Remove(String),
    Import(RepoPath),
    /// Imports the nearest file of this name in a folder further up.
    ImportAbove(String),
    /// A package, a shared framework or an SDK.
    Depend(String),
    Refer(RepoPath),
    RootNamespace(String),
    Publish,
}

struct Reader<'a, 'm> {
    manifests: &'a mut Manifests<'m>,
    /// `None` for a missing file.
    parsed: FxHashMap<RepoPath, Option<Rc<[Change]>>>,
}

impl Reader<'_, '_> {
    /// With the packages that it depends on.
    fn project(&mut self, path: &RepoPath) -> (DotnetProject, BTreeSet<String>) {
        let [before, after] = ["Directory.Build.props", "Directory.Build.targets"]
            .map(|name| self.nearest(path, name));
        let name = path.file_name().trim_end_matches(".csproj");
        let (folder, root_namespace) = (path.folder(), name.replace([' ', '-'], "_"));
        let mut project = DotnetProject { folder, root_namespace, ..DotnetProject::default() };
        let (mut packages, mut seen) = (BTreeSet::new(), BTreeSet::new());
        for file in before.iter().chain([path]).chain(&after) {
            self.apply(file, 0, &mut seen, &mut project, &mut packages);
        }
        if let Some((_, own)) = HOSTED_SDKS.iter().find(|it| packages.contains(it.0)) {
            project.is_hosted = true;
            let paths = HOST_USINGS.split_whitespace().chain(own.split_whitespace());
            project.usings.extend(paths.map(|it| Using {
                path: it.to_owned(),
                alias: None,
                is_static: false,
            }));
        }
        (project, packages)
    }

    fn apply(
        &mut self,
        path: &RepoPath,
        depth: usize,
        seen: &mut BTreeSet<RepoPath>,
        project: &mut DotnetProject,
        packages: &mut BTreeSet<String>,
    ) {
        if depth > MAX_IMPORT_DEPTH || !seen.insert(path.clone()) {
            return;
        }
        for change in self.changes(path).unwrap_or_default().iter() {
            match change {
                Change::Include(using) => project.usings.push(using.clone()),
                Change::Remove(removed) => project.usings.retain(|using| using.path != *removed),
                Change::Import(file) => self.apply(file, depth + 1, seen, project, packages),
                Change::Depend(package) => _ = packages.insert(package.clone()),
                Change::Refer(folder) => project.references.push(folder.clone()),
                Change::RootNamespace(name) => {
                    let name = name.replace("$(MSBuildProjectName)", &project.root_namespace);
                    if !name.contains('$') {
                        project.root_namespace = name;
                    }
                }
                Change::Publish => project.is_package = true,
                Change::ImportAbove(name) => {
                    if let Some(file) = self.nearest(&path.folder(), name) {
                        self.apply(&file, depth + 1, seen, project, packages);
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

    fn changes(&mut self, path: &RepoPath) -> Option<Rc<[Change]>> {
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

fn changes_of(path: &RepoPath, element: Node<'_, '_>) -> Vec<Change> {
    // A setting is an attribute, `Alias="S"`, or a child element, `<Alias>S</Alias>`.
    let setting = |name: &str| {
        let child = || element.children().find(|it| it.tag_name().name() == name)?.text();
        element.attribute(name).or_else(child).map(str::trim).filter(|it| !it.is_empty())
    };
    let paths = |name| setting(name).into_iter().flat_map(|it| it.split(';')).filter_map(type_path);
    // An SDK may have a version, as in `Aspire.AppHost.Sdk/9.0.0`.
    let package = |it: &str| Change::Depend(it.split('/').next().unwrap_or(it).trim().to_owned());
    let packages =
        |name| setting(name).into_iter().flat_map(|it| it.split(';')).map(package).collect();
    let text = element.text().unwrap_or_default().trim();
    match element.tag_name().name() {
        "Using" => {
            let alias = setting("Alias").map(String::from);
            let is_static = setting("Static").is_some_and(|it| it.eq_ignore_ascii_case("true"));
            let include = |path| Change::Include(Using { path, alias: alias.clone(), is_static });
            paths("Include").map(include).chain(paths("Remove").map(Change::Remove)).collect()
        }
        "Import" => Vec::from_iter(setting("Project").and_then(|it| import(path, it))),
        "Project" => packages("Sdk"),
        "Sdk" => packages("Name"),
        "PackageReference" | "FrameworkReference" => packages("Include"),
        "ProjectReference" => {
            let other = setting("Include").and_then(|it| follow(&path.folder(), it));
            Vec::from_iter(other.map(|it| Change::Refer(it.folder())))
        }
        "RootNamespace" if !text.is_empty() => vec![Change::RootNamespace(text.to_owned())],
        "IsPackable" | "GeneratePackageOnBuild" if text.eq_ignore_ascii_case("true") => {
            vec![Change::Publish]
        }
        "PackageId"
        | "PackageTags"
        | "PackageLicenseExpression"
        | "PackageLicenseFile"
        | "PackageProjectUrl"
        | "PackageIcon"
        | "PackageReadmeFile" => vec![Change::Publish],
        _ => Vec::new(),
    }
}

fn import(from: &RepoPath, written: &str) -> Option<Change> {
    let is_build_file = |name: &&str| name.ends_with(".props") || name.ends_with(".targets");
    // `$([MSBuild]::GetPathOfFileAbove('Directory.Build.props'))`, or `GetDirectoryNameOfFileAbove`.
    if written.contains("OfFileAbove(") {
        let name = written.split(['(', ')', ',', '\'', ' ', '/', '\\']).find(is_build_file)?;
        return Some(Change::ImportAbove(name.to_owned()));
    }
    let relative = written.replace("$(MSBuildThisFileDirectory)", "./");
    let plain = Some(relative.as_str()).filter(|it| !it.contains(['$', '*'])).filter(is_build_file);
    follow(&from.folder(), plain?).map(Change::Import)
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
