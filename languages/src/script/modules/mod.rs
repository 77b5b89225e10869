//! JavaScript's modules, found as Node, TypeScript and Deno find them, but with nothing installed
//! or built: a linked package is its folder, and a built file is its source.

mod conditions;
mod files;
mod patterns;
mod published;

use kg_model::liveness::Entrance;
use kg_model::{FileIx, Layout, Name, RepoPath, SourceFile};
use rustc_hash::{FxHashMap, FxHashSet};

use self::conditions::Conditions;
use self::files::Files;
use self::patterns::{best_match, filled};
use crate::modules::{
    Access, Erasure, ExprRef, Imported, In, Module, Modules, Published, reads, standard_modules,
};
use crate::script::layout::{
    Aliases, Loader, NodeModules, NodePackage, PackageMapping, PackageTarget, TsConfig,
};
use crate::script::{TSX, TYPESCRIPT};

/// Schemes of the modules that a runtime has, or fetches.
const OUTSIDE_SCHEMES: &[&str] = &["node", "bun", "npm", "jsr", "http", "https", "cloudflare"];
const SVELTEKIT_MODULES: &[&str] = &["$app", "$env", "$service-worker"];

pub(super) struct Resolver<'a> {
    files: Files<'a>,
    /// The files that a referenced config governs.
    governed: FxHashMap<&'a RepoPath, &'a TsConfig>,
    /// The deepest folders come first.
    aliases: Vec<&'a Aliases>,
    node_modules: FxHashMap<&'a RepoPath, &'a NodeModules>,
    /// What any package of the checkout installs from elsewhere. Installers hoist these.
    hoisted: FxHashSet<&'a str>,
    builtins: FxHashSet<&'static str>,
}

/// The file that an import stands in, with the settings that hold there.
struct Importer<'a> {
    path: &'a RepoPath,
    config: Option<&'a TsConfig>,
    package: Option<&'a NodePackage>,
    conditions: Conditions<'a>,
}

impl Importer<'_> {
    fn suffixes(&self) -> &[String] {
        self.config.map_or(&[], |config| &config.module_suffixes)
    }
}

impl<'a> Resolver<'a> {
    pub fn new(files: &'a [SourceFile], layout: &'a Layout) -> Self {
        let files = Files::new(files, layout);
        let mut governed = FxHashMap::default();
        for group in layout.all::<TsConfig>().chunk_by(|_, next| next.files.is_some()) {
            for config in &group[1..] {
                for path in config.files.iter().flatten() {
                    let nearest = path.ancestors().find(|it| files.configs.contains_key(it));
                    if nearest.is_none_or(|folder| folder == group[0].folder) {
                        governed.entry(path).or_insert(config);
                    }
                }
            }
        }
        let installed = layout.all::<NodeModules>().iter().flat_map(|it| &it.packages);
        let outside = installed.filter(|(_, folder)| folder.is_none());
        let mut aliases = Vec::from_iter(layout.all::<Aliases>());
        aliases.sort_by_key(|it| std::cmp::Reverse(it.folder.as_str().len()));
        Self {
            files,
            governed,
            aliases,
            node_modules: layout.all::<NodeModules>().iter().map(|it| (&it.folder, it)).collect(),
            hoisted: outside.map(|(name, _)| name.as_str()).collect(),
            builtins: standard_modules(include_str!("builtin.modules")),
        }
    }

    fn config_of(&self, path: &RepoPath) -> Option<&'a TsConfig> {
        let nearest = || path.ancestors().find_map(|it| self.files.configs.get(&it).copied());
        self.governed.get(path).copied().or_else(nearest)
    }

    fn packages_around(&self, path: &RepoPath) -> impl Iterator<Item = &'a NodePackage> {
        path.ancestors().filter_map(|folder| self.files.packages.get(&folder).copied())
    }

    /// `loader` is the one that the import's own form asks for.
    fn find(&self, from: FileIx, specifier: &str, loader: Option<Loader>) -> Imported {
        reads::note_file(from);
        let source = &self.files.files[from.index()];
        let (path, specifier) = (&source.path, specifier.split('?').next().unwrap_or(specifier));
        let (config, package) = (self.config_of(path), self.packages_around(path).next());
        let conditions = Conditions::new(source, config, package, loader);
        let importer = &Importer { path, config, package, conditions };
        if specifier.starts_with('.') {
            return found(self.relative(importer, specifier));
        }
        if let Some(file) = self.aliased(importer, specifier) {
            return found(Some(file));
        }
        let own = package.map(|package| (package, &package.imports));
        let import_maps = self.packages_around(path).map(|it| (it, &it.import_map));
        let mut maps = own.into_iter().chain(import_maps);
        maps.find_map(|(package, map)| self.mapped(importer, package, map, specifier))
            .unwrap_or_else(|| self.bare(importer, specifier))
    }

    fn relative(&self, importer: &Importer<'_>, specifier: &str) -> Option<FileIx> {
        let path = importer.path.folder().join(specifier)?;
        let at = |path: &RepoPath| match specifier.ends_with(['/', '.']) {
            true => self.files.folder(path, importer.suffixes()),
            false => self.files.file_or_folder(path, importer.suffixes()),
        };
        at(&path).or_else(|| {
            // The `rootDirs` are laid over each other.
            let roots = &importer.config?.root_dirs;
            let own = roots.iter().filter(|root| path.is_within(root)).max()?;
            let rest = path.as_str().strip_prefix(own.as_str())?.trim_start_matches('/');
            roots.iter().find_map(|root| at(&root.join(rest)?))
        })
    }

    /// Through `paths` or `baseUrl`, a bundler's alias, or SvelteKit's `$lib`.
    fn aliased(&self, importer: &Importer<'_>, specifier: &str) -> Option<FileIx> {
        let at = |path: RepoPath| self.files.file_or_folder(&path, importer.suffixes());
        let configured = importer.config.and_then(|config| {
            let mapping = best_match(&config.paths, |it| &it.pattern, specifier);
            let mapped = mapping.into_iter().flat_map(|(mapping, star)| {
                mapping.targets.iter().filter_map(move |target| filled(target, star))
            });
            mapped.chain(config.base_url.as_ref().and_then(|it| it.join(specifier))).find_map(at)
        });
        let bundled = || {
            let own = self.aliases.iter().filter(|it| importer.path.is_within(&it.folder));
            let mut matches =
                own.filter_map(|it| best_match(&it.mappings, |it| &it.pattern, specifier));
            matches.find_map(|(it, star)| it.targets.iter().find_map(|it| at(filled(it, star)?)))
        };
        // SvelteKit writes this alias into a generated file, which is seldom checked in.
        configured.or_else(bundled).or_else(|| {
            let rest = specifier.strip_prefix("$lib");
            let path =
                format!("src/lib{}", rest.filter(|it| it.is_empty() || it.starts_with('/'))?);
            match importer.package {
                Some(package) => at(package.folder.join(&path)?),
                None => importer.path.ancestors().find_map(|it| at(it.join(&path)?)),
            }
        })
    }

    /// Through `exports`, `imports` or an import map. `None` if no pattern fits.
    fn mapped(
        &self,
        importer: &Importer<'_>,
        package: &NodePackage,
        mappings: &[PackageMapping],
        specifier: &str,
    ) -> Option<Imported> {
        let (mapping, star) = best_match(mappings, |it| &it.pattern, specifier)?;
        let imported = importer.conditions.choose(mapping).find_map(|target| match target {
            PackageTarget::File(path) => {
                let file = self.files.source_of(package, &filled(path, star)?)?;
                Some(found(Some(file)))
            }
            PackageTarget::Package(other) => Some(self.bare(importer, &other.replace('*', star))),
            PackageTarget::Hidden => Some(Imported::Missing),
        });
        // A bundler may give the built file any name.
        let entry = || found(self.files.entry(package).filter(|_| specifier == "."));
        Some(imported.unwrap_or_else(entry))
    }

    /// A built-in module, or one of a package.
    fn bare(&self, importer: &Importer<'_>, specifier: &str) -> Imported {
        let name = package_of(specifier);
        if let Some((scheme, _)) = name.split_once(':') {
            // A framework names its virtual modules after itself, as in `astro:content`.
            let is_known = OUTSIDE_SCHEMES.contains(&scheme) || self.hoisted.contains(scheme);
            return Imported::outside(is_known);
        }
        if self.builtins.contains(specifier) || SVELTEKIT_MODULES.contains(&name) {
            return Imported::External;
        }
        let is_named = |package: &&NodePackage| package.name.as_deref() == Some(name);
        let installed = || {
            let mut folders = importer.path.ancestors();
            folders.find_map(|folder| self.node_modules.get(&folder)?.packages.get(name))
        };
        // With `exports`, a package can import itself. Without, test runners are set up to let it.
        let itself = importer.package.filter(is_named).filter(|it| !it.exports.is_empty());
        let folder = match (itself, installed()) {
            (Some(package), _) => &package.folder,
            (None, Some(Some(folder))) => folder,
            (None, Some(None)) => return Imported::External,
            (None, None) => match self.packages_around(importer.path).find(is_named) {
                Some(package) => &package.folder,
                None => return self.undeclared(specifier),
            },
        };
        let subpath = format!(".{}", &specifier[name.len()..]);
        let Some(package) = self.files.packages.get(folder) else {
            return found(folder.join(&subpath).and_then(|it| self.files.file_or_folder(&it, &[])));
        };
        self.mapped(importer, package, &package.exports, &subpath).unwrap_or_else(|| {
            found(match subpath.as_str() {
                "." => self.files.entry(package),
                _ => folder.join(&subpath).and_then(|path| {
                    (self.files.source_of(package, &path)).or_else(|| self.files.folder(&path, &[]))
                }),
            })
        })
    }

    fn undeclared(&self, specifier: &str) -> Imported {
        if specifier.starts_with(['~', '#', '/', '$']) || specifier.starts_with("@/") {
            return Imported::Missing;
        }
        let name = package_of(specifier);
        let types = format!("@types/{}", name.trim_start_matches('@').replace('/', "__"));
        let is_declared = self.hoisted.contains(name) || self.hoisted.contains(types.as_str());
        Imported::outside(is_declared)
    }
}

impl Modules for Resolver<'_> {
    fn resolve(&self, from: FileIx, specifier: &str) -> Imported {
        self.find(from, specifier, None)
    }

    fn resolve_at(&self, In(from, at): ExprRef, specifier: &str) -> Imported {
        let loader = conditions::loader_at(&self.files.files[from.index()].facts, at);
        self.find(from, specifier, loader)
    }

    fn erasure(&self, file: FileIx) -> Erasure {
        let source = &self.files.files[file.index()];
        match self.config_of(&source.path) {
            _ if ![TYPESCRIPT, TSX].contains(&source.facts.language) => Erasure::Never,
            Some(config) if config.keeps_imports => Erasure::Never,
            Some(config) if config.emits_decorator_metadata => Erasure::UndecoratedTypes,
            _ => Erasure::Types,
        }
    }

    fn package_name(&self, segments: &[&str]) -> Option<Name> {
        segments.first().map(|specifier| package_of(specifier.trim_start_matches("node:")).into())
    }

    fn table(&self) -> reads::Table {
        self.files.table()
    }

    fn entrances(&self) -> Vec<(FileIx, Entrance)> {
        let (files, mut entrances) = (&self.files, Vec::new());
        for package in files.packages.values() {
            let targets = package.exports.iter().flat_map(PackageMapping::files);
            let offered = package.entries.iter().chain(targets);
            let offered = offered.flat_map(|target| files.sources_matching(package, target));
            entrances
                .extend(offered.chain(files.entry(package)).map(|file| (file, Entrance::Library)));
            let programs =
                package.programs.iter().filter_map(|path| files.source_of(package, path));
            entrances.extend(programs.map(|file| (file, Entrance::Program)));
        }
        entrances.sort_by_key(|(file, _)| *file);
        entrances
    }

    fn glob_access(&self, _importer: Module, _source: Module, name: &str) -> Access {
        if name == "default" { Access::None } else { Access::All }
    }

    fn published(&self) -> Vec<Published> {
        self.files.packages.values().flat_map(|it| published::of(&self.files, it)).collect()
    }
}

fn found(file: Option<FileIx>) -> Imported {
    file.map_or(Imported::Missing, |file| Imported::Module(Module::File(file)))
}

/// `name` or `@scope/name`, without the path after it.
fn package_of(specifier: &str) -> &str {
    let slash = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    slash.map_or(specifier, |(end, _)| &specifier[..end])
}
