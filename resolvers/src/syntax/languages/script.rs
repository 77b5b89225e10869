//! JavaScript and TypeScript: a module is a file, found by path, alias or workspace package.

use kg_model::facts::Literal;
use kg_model::layout::{NodePackage, PathMapping, TsConfig};
use kg_model::liveness::Entrance;
use kg_model::{Family, FileIx, Language, Layout, Name, RepoPath, SourceFile, SymbolKind};
use rustc_hash::FxHashMap;

use super::{Access, Imported, Modules, Rules, files_of};
use crate::syntax::value::Module;

pub(super) static RULES: Rules = Rules {
    is_value: |kind| !matches!(kind, SymbolKind::Interface | SymbolKind::Type),
    merges_declarations: true,
    extends_values: true,
    operation: |operands| operands.contains(&Some("string")).then_some("string"),
    tuple_type: "Array",
    future_type: "Promise",
    ..Rules::plain(
        Language::TypeScript,
        |_, files, layout| Box::new(Paths::new(files, layout)),
        include_str!("script.types"),
        literal,
    )
};

const EXTENSIONS: &[&str] =
    &[".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts", ".vue"];
/// What the source of a compiled file may be called.
const SOURCES: &[(&str, &[&str])] = &[
    (".d.ts", &[".ts", ".tsx", ".js"]),
    (".d.mts", &[".mts", ".ts"]),
    (".d.cts", &[".cts", ".ts"]),
    (".js", &[".ts", ".tsx", ".js", ".jsx", ".d.ts"]),
    (".jsx", &[".tsx"]),
    (".mjs", &[".mts", ".mjs", ".ts", ".d.mts"]),
    (".cjs", &[".cts", ".cjs", ".ts", ".d.cts"]),
];
/// Folders that a manifest's entry points name where only their sources are checked in.
const BUILD_FOLDERS: &[&str] =
    &["dist", "build", "lib", "out", "esm", "cjs", "es", "types", "commonjs"];
const SVELTEKIT_MODULES: &[&str] = &["$app", "$env", "$service-worker"];

fn literal(literal: Literal) -> &'static str {
    match literal {
        Literal::String => "string",
        Literal::Boolean => "boolean",
        _ => "number",
    }
}

struct Paths<'a> {
    files: &'a [SourceFile],
    by_path: FxHashMap<&'a str, FileIx>,
    configs: FxHashMap<&'a RepoPath, &'a TsConfig>,
    packages: FxHashMap<&'a RepoPath, &'a NodePackage>,
    by_name: FxHashMap<&'a str, &'a NodePackage>,
}

impl<'a> Paths<'a> {
    fn new(files: &'a [SourceFile], layout: &'a Layout) -> Self {
        let mut named: Vec<_> = layout
            .node_packages
            .iter()
            .filter_map(|package| Some((package.name.as_deref()?, package)))
            .collect();
        // Of two packages with one name, the deeper is likely a fixture.
        named.sort_by_key(|(_, package)| std::cmp::Reverse(package.folder.as_str().len()));
        Self {
            files,
            by_path: files_of(Family::Script, files)
                .map(|(file, source)| (source.path.as_str(), file))
                .collect(),
            configs: layout.ts_configs.iter().map(|config| (&config.folder, config)).collect(),
            packages: layout
                .node_packages
                .iter()
                .map(|package| (&package.folder, package))
                .collect(),
            by_name: named.into_iter().collect(),
        }
    }

    /// The file that a path means, with the extension or index file that it leaves out.
    fn file(&self, path: &RepoPath) -> Option<FileIx> {
        let with = |stem: &str, endings: &[&str]| {
            endings
                .iter()
                .find_map(|ending| self.by_path.get([stem, ending].concat().as_str()).copied())
        };
        let path = path.as_str();
        SOURCES
            .iter()
            .find_map(|(compiled, sources)| with(path.strip_suffix(compiled)?, sources))
            .or_else(|| with(path, &[""]))
            .or_else(|| with(path, EXTENSIONS))
    }

    fn file_or_folder(&self, path: &RepoPath) -> Option<FileIx> {
        let entry = || self.packages.get(path).and_then(|package| self.entry(package));
        self.file(path).or_else(entry).or_else(|| self.file(&path.join("index")?))
    }

    fn entry(&self, package: &NodePackage) -> Option<FileIx> {
        let mut entries: Vec<_> = package.entries.iter().collect();
        entries.sort_by_key(|entry| entry.as_str().ends_with(".d.ts"));
        let conventional = || {
            ["index", "src/index"].iter().find_map(|name| self.file(&package.folder.join(name)?))
        };
        entries.into_iter().find_map(|entry| self.source_of(package, entry)).or_else(conventional)
    }

    /// The source behind a file that a package's manifest names.
    fn source_of(&self, package: &NodePackage, built: &RepoPath) -> Option<FileIx> {
        let inside = |folder: &RepoPath| {
            built
                .as_str()
                .strip_prefix(folder.as_str())
                .filter(|_| built.is_within(folder))
                .map(|rest| rest.trim_start_matches('/'))
        };
        let configured = self
            .configs
            .get(&package.folder)
            .and_then(|config| config.root_dir.as_ref()?.join(inside(config.out_dir.as_ref()?)?));
        let parts = inside(&package.folder).unwrap_or_default().split('/');
        let rest =
            parts.skip_while(|part| BUILD_FOLDERS.contains(part)).collect::<Vec<_>>().join("/");
        let candidates = [
            configured,
            package.folder.join(&format!("src/{rest}")),
            Some(built.clone()),
            package.folder.join(&rest),
        ];
        candidates
            .into_iter()
            .flatten()
            .find_map(|path| self.file(&path).or_else(|| self.file(&path.join("index")?)))
    }

    /// As [`Self::source_of`], where a `*` in `built` stands for any end of a source's path.
    fn sources_matching(&self, package: &NodePackage, built: &RepoPath) -> Vec<FileIx> {
        if !built.as_str().contains('*') {
            return Vec::from_iter(self.source_of(package, built));
        }
        let is_match = |&(file, source): &(FileIx, &SourceFile)| {
            let path = source.path.as_str();
            let bare = path.rsplit_once('.').map_or(path, |(bare, _)| bare);
            let starts = bare.match_indices('/').map(|(slash, _)| slash + 1).chain([0]);
            let mut filled = starts
                .filter_map(|at| RepoPath::new(&built.as_str().replacen('*', &bare[at..], 1)));
            source.path.is_within(&package.folder)
                && filled.any(|it| self.source_of(package, &it) == Some(file))
        };
        files_of(Family::Script, self.files).filter(is_match).map(|(file, _)| file).collect()
    }

    fn in_package(&self, specifier: &str) -> Option<Imported> {
        let name = package_of(specifier);
        let package = self.by_name.get(name)?;
        let subpath = format!(".{}", &specifier[name.len()..]);
        let exported =
            mapped(&package.exports, &subpath).find_map(|target| self.source_of(package, &target));
        let found = exported.or_else(|| match subpath.as_str() {
            "." => self.entry(package),
            _ => self.source_of(package, &package.folder.join(&subpath)?),
        });
        Some(found.map_or(Imported::Missing, |file| Imported::Module(Module::File(file))))
    }
}

impl Modules for Paths<'_> {
    fn resolve(&self, from: FileIx, specifier: &str) -> Imported {
        let from = &self.files[from.index()].path;
        let specifier = specifier.split('?').next().unwrap_or(specifier);
        let imported = |file| Imported::Module(Module::File(file));
        if specifier.starts_with('.') {
            let is_folder = specifier.ends_with(['/', '.']);
            let found = from.folder().join(specifier).and_then(|path| {
                let index = || {
                    self.packages
                        .get(&path)
                        .and_then(|package| self.entry(package))
                        .or_else(|| self.file(&path.join("index")?))
                };
                if is_folder { index() } else { self.file_or_folder(&path) }
            });
            return found.map_or(Imported::Missing, imported);
        }
        let config = from.ancestors().find_map(|folder| self.configs.get(&folder).copied());
        let package = from.ancestors().find_map(|folder| self.packages.get(&folder).copied());
        let aliased = config.and_then(|config| {
            let from_base = config.base_url.as_ref().and_then(|base| base.join(specifier));
            mapped(&config.paths, specifier)
                .chain(from_base)
                .find_map(|path| self.file_or_folder(&path))
        });
        let private = || {
            package.and_then(|package| {
                mapped(&package.imports, specifier).find_map(|path| self.source_of(package, &path))
            })
        };
        // SvelteKit writes this alias into a generated file, which is seldom checked in.
        let in_library = || {
            let rest = specifier.strip_prefix("$lib");
            let path =
                format!("src/lib{}", rest.filter(|it| it.is_empty() || it.starts_with('/'))?);
            match package {
                Some(package) => self.file_or_folder(&package.folder.join(&path)?),
                None => from.ancestors().find_map(|it| self.file_or_folder(&it.join(&path)?)),
            }
        };
        let is_alias = (specifier.starts_with(['~', '#', '/', '$']) || specifier.starts_with("@/"))
            && !SVELTEKIT_MODULES.contains(&package_of(specifier));
        let elsewhere = || {
            self.in_package(specifier).unwrap_or(if is_alias {
                Imported::Missing
            } else {
                Imported::External
            })
        };
        aliased.or_else(private).or_else(in_library).map_or_else(elsewhere, imported)
    }

    fn package_name(&self, segments: &[&str]) -> Option<Name> {
        segments.first().map(|specifier| package_of(specifier.trim_start_matches("node:")).into())
    }

    fn entrances(&self) -> Vec<(FileIx, Entrance)> {
        let mut entrances = Vec::new();
        for package in self.packages.values() {
            let targets = package.exports.iter().flat_map(|mapping| &mapping.targets);
            let offered = package.entries.iter().chain(targets);
            let offered = offered.flat_map(|target| self.sources_matching(package, target));
            entrances
                .extend(offered.chain(self.entry(package)).map(|file| (file, Entrance::Library)));
            let programs = package.programs.iter().filter_map(|path| self.source_of(package, path));
            entrances.extend(programs.map(|file| (file, Entrance::Program)));
        }
        entrances.sort_by_key(|(file, _)| *file);
        entrances
    }

    fn glob_access(&self, _importer: Module, _source: Module, name: &str) -> Access {
        if name == "default" { Access::None } else { Access::All }
    }
}

/// `name` or `@scope/name`, without the path after it.
fn package_of(specifier: &str) -> &str {
    let slash = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    slash.map_or(specifier, |(end, _)| &specifier[..end])
}

/// The targets of the exact pattern, or else of the one with the longest prefix.
fn mapped<'m>(
    mappings: &'m [PathMapping],
    specifier: &'m str,
) -> impl Iterator<Item = RepoPath> + 'm {
    let matches = mappings.iter().filter_map(|mapping| match mapping.pattern.split_once('*') {
        Some((prefix, suffix)) => {
            Some((prefix.len(), mapping, specifier.strip_prefix(prefix)?.strip_suffix(suffix)?))
        }
        None => (mapping.pattern == specifier).then_some((usize::MAX, mapping, "")),
    });
    matches.max_by_key(|(length, ..)| *length).into_iter().flat_map(|(_, mapping, star)| {
        mapping.targets.iter().filter_map(move |target| {
            RepoPath::new(target.as_str().replacen('*', star, 1).trim_start_matches('/'))
        })
    })
}
