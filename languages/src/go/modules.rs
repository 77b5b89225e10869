//! Go: a package is the files of one folder that share a `package` clause.

use kg_model::facts::Expr;
use kg_model::{FileIx, Layout, Name, RepoPath, SourceFile};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::go::GO;
use crate::go::layout::GoModule;
use crate::modules::reads::{self, DependencyKey, Table};
use crate::modules::{
    BindingRef, Imported, Module, Modules, Package, Published, files_of, standard_modules,
};

/// File name endings that leave a file out of the default build, for Linux on x86-64.
const OTHER_PLATFORMS: &[&str] = &[
    "aix",
    "android",
    "darwin",
    "dragonfly",
    "freebsd",
    "illumos",
    "ios",
    "js",
    "netbsd",
    "openbsd",
    "plan9",
    "solaris",
    "wasip1",
    "windows",
    "zos",
    "386",
    "arm",
    "arm64",
    "loong64",
    "mips",
    "mips64",
    "mips64le",
    "mipsle",
    "ppc64",
    "ppc64le",
    "riscv64",
    "s390x",
    "wasm",
];

pub(super) struct Packages<'a> {
    files: &'a [SourceFile],
    layout: &'a Layout,
    packages: Vec<Package<'a>>,
    /// The files that an importer gets: all but the tests.
    importable: Vec<Vec<FileIx>>,
    of_file: FxHashMap<FileIx, usize>,
    by_folder: FxHashMap<RepoPath, usize>,
    /// The standard library's top folders, and the modules that any `go.mod` requires.
    outside: FxHashSet<&'a str>,
}

impl<'a> Packages<'a> {
    pub fn new(files: &'a [SourceFile], layout: &'a Layout) -> Self {
        let (mut packages, mut importable) = (Vec::<Package<'a>>::new(), Vec::<Vec<_>>::new());
        let (mut numbers, mut of_file) = (FxHashMap::default(), FxHashMap::default());
        let mut sources: Vec<_> = files_of(GO.family(), files).collect();
        sources.sort_by_key(|(_, source)| (is_inactive(source), is_test(&source.path)));
        for (file, source) in sources {
            let number = *numbers
                .entry((source.path.folder(), source.facts.package.as_deref()))
                .or_insert(packages.len());
            packages.resize_with(packages.len().max(number + 1), Package::default);
            importable.resize_with(packages.len(), Vec::new);
            packages[number].add_top_level(file, &source.facts);
            importable[number].extend((!is_test(&source.path)).then_some(file));
            of_file.insert(file, number);
        }
        // A folder's generators and examples are `package main`, beside the real package.
        let mut ranked: Vec<_> =
            numbers.into_iter().filter(|(_, number)| !importable[*number].is_empty()).collect();
        ranked.sort_by_key(|&((_, name), number)| {
            (name != Some("main"), importable[number].len(), number)
        });
        let by_folder = ranked.into_iter().map(|((folder, _), number)| (folder, number)).collect();
        let mut outside: FxHashSet<&str> = standard_modules(include_str!("standard.modules"));
        let required = layout.all::<GoModule>().iter().flat_map(|module| &module.requirements);
        outside.extend(required.map(String::as_str));
        for module in layout.all::<GoModule>() {
            outside.remove(module.path.as_str());
        }
        Self { files, layout, packages, importable, of_file, by_folder, outside }
    }

    fn in_folder(&self, folder: &str) -> Option<usize> {
        DependencyKey::of_name(folder).note();
        self.by_folder.get(folder).copied()
    }

    fn is_known_outside(&self, path: &str) -> bool {
        let starts = path.match_indices('/').map(|(slash, _)| &path[..slash]);
        starts.chain([path]).any(|start| self.outside.contains(start))
    }

    fn find(&self, from: Option<&RepoPath>, path: &str) -> Option<usize> {
        let modules = self.layout.all::<GoModule>();
        let own =
            modules.iter().filter(|module| from.is_some_and(|from| from.is_within(&module.folder)));
        let own = own.max_by_key(|module| module.folder.as_str().len());
        let replaced = own
            .into_iter()
            .flat_map(|module| &module.replacements)
            .map(|(path, folder)| (path, folder));
        let declared = own.into_iter().chain(modules).map(|module| (&module.path, &module.folder));
        let mut folders: Vec<_> = replaced
            .chain(declared)
            .filter_map(|(prefix, folder)| {
                let rest = path.strip_prefix(prefix.as_str())?;
                let rest = if rest.is_empty() { rest } else { rest.strip_prefix('/')? };
                Some((rest.len(), folder.join(rest)?))
            })
            .collect();
        folders.sort_by_key(|(rest, _)| *rest);
        let vendored = own.and_then(|module| module.folder.join("vendor")?.join(path));
        let found = folders
            .into_iter()
            .map(|(_, folder)| folder)
            .chain(vendored)
            .find_map(|folder| self.in_folder(folder.as_str()));
        found.or_else(|| modules.is_empty().then(|| self.find_without_manifest(path))?)
    }

    /// With no `go.mod`, the longest end of the path that is a folder here. Standard paths, which
    /// have no domain, must match a folder after their first segment.
    fn find_without_manifest(&self, path: &str) -> Option<usize> {
        const STANDARD_ROOTS: &[&str] = &[
            "archive",
            "compress",
            "container",
            "crypto",
            "database",
            "debug",
            "encoding",
            "go",
            "hash",
            "html",
            "image",
            "io",
            "log",
            "math",
            "mime",
            "net",
            "os",
            "path",
            "regexp",
            "runtime",
            "sync",
            "testing",
            "text",
            "time",
            "unicode",
        ];
        let first = path.split('/').next().unwrap_or_default();
        let ends = path
            .match_indices('/')
            .map(|(slash, _)| &path[slash + 1..])
            .filter(|_| !STANDARD_ROOTS.contains(&first));
        let whole = Some(path).filter(|path| path.contains('/'));
        whole.into_iter().chain(ends).find_map(|end| self.in_folder(end))
    }
}

impl Modules for Packages<'_> {
    fn resolve(&self, from: FileIx, specifier: &str) -> Imported {
        let from = &self.files[from.index()].path;
        let found = match specifier.starts_with('.') {
            true => {
                from.folder().join(specifier).and_then(|folder| self.in_folder(folder.as_str()))
            }
            false => self.find(Some(from), specifier),
        };
        match found {
            Some(number) => Imported::Module(Module::Package(number)),
            None => Imported::outside(self.is_known_outside(specifier)),
        }
    }

    fn package_name(&self, segments: &[&str]) -> Option<Name> {
        segments.first().map(|&path| path.into())
    }

    fn siblings(&self, file: FileIx, name: &str) -> Vec<BindingRef> {
        self.of_file
            .get(&file)
            .map_or_else(Vec::new, |&own| self.package_members(Module::Package(own), file, name))
    }

    fn package_members(&self, package: Module, from: FileIx, name: &str) -> Vec<BindingRef> {
        let Module::Package(number) = package else { return Vec::new() };
        self.packages[number].members(self.files, from, name)
    }

    fn package_files(&self, package: Module) -> &[FileIx] {
        let Module::Package(number) = package else { return &[] };
        &self.importable[number]
    }

    fn is_inactive(&self, file: FileIx) -> bool {
        self.files.get(file.index()).is_some_and(is_inactive)
    }

    fn table(&self) -> Table {
        let entry = |(folder, &number): (&RepoPath, &usize)| {
            reads::entry(folder.as_str(), &self.importable[number])
        };
        self.by_folder.iter().map(entry).collect()
    }

    /// The name of an import comes from the `package` clause of another file.
    fn placement(&self, file: FileIx) -> u64 {
        let facts = &self.files[file.index()].facts;
        let names = facts.imports.iter().filter_map(|import| match &facts[import.source] {
            Expr::Module(specifier) => Some(self.implicit_name(file, specifier)),
            _ => None,
        });
        reads::fingerprint(&Vec::from_iter(names))
    }

    fn implicit_name(&self, from: FileIx, specifier: &str) -> Name {
        if let Imported::Module(package) = self.resolve(from, specifier)
            && let Some(name) = self
                .package_files(package)
                .first()
                .and_then(|file| self.files[file.index()].facts.package.as_ref())
        {
            return name.clone();
        }
        // By convention: `yaml.v3`, `go-yaml` and `yaml/v3` are all `yaml`.
        let is_version =
            |part: &str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
        let last = specifier.rsplit('/').find(|part| !is_version(part)).unwrap_or(specifier);
        last.split(['.', '-']).find(|word| *word != "go").unwrap_or(last).into()
    }

    fn published(&self) -> Vec<Published> {
        let published = self.by_folder.iter().filter_map(|(folder, &number)| {
            let around =
                self.layout.all::<GoModule>().iter().filter(|it| folder.is_within(&it.folder));
            let module = around.max_by_key(|it| it.folder.as_str().len())?;
            let below = folder.as_str()[module.folder.as_str().len()..].split('/');
            let below = Vec::from_iter(below.filter(|it| !it.is_empty()));
            let is_public = !below.iter().any(|it| matches!(*it, "internal" | "testdata"));
            let path = [&[module.path.as_str()], &below[..]].concat().join("/");
            Some(Published::new(path, Module::Package(number), is_public))
        });
        published.collect()
    }
}

fn is_test(path: &RepoPath) -> bool {
    path.stem().ends_with("_test")
}

fn is_inactive(source: &SourceFile) -> bool {
    let stem = source.path.stem().trim_end_matches("_test");
    source.facts.inactive
        || stem
            .split('_')
            .skip(1)
            .collect::<Vec<_>>()
            .iter()
            .rev()
            .take(2)
            .any(|ending| OTHER_PLATFORMS.contains(ending))
}
