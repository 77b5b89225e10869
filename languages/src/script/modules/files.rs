//! From a path to its file: the endings that it leaves out, and the source of a built file.

use kg_model::{FileIx, Layout, RepoPath, SourceFile};
use rustc_hash::FxHashMap;

use crate::modules::files_of;
use crate::modules::reads::{self, DependencyKey, Table};
use crate::script::TYPESCRIPT;
use crate::script::layout::{NodePackage, TsConfig};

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

pub(super) struct Files<'a> {
    pub files: &'a [SourceFile],
    by_path: FxHashMap<&'a str, FileIx>,
    /// Each folder's own config.
    pub configs: FxHashMap<&'a RepoPath, &'a TsConfig>,
    pub packages: FxHashMap<&'a RepoPath, &'a NodePackage>,
}

impl<'a> Files<'a> {
    pub fn new(files: &'a [SourceFile], layout: &'a Layout) -> Self {
        let scripts = files_of(TYPESCRIPT.family(), files);
        let configs = layout.all::<TsConfig>().iter().filter(|config| config.files.is_none());
        Self {
            files,
            by_path: scripts.map(|(file, source)| (source.path.as_str(), file)).collect(),
            configs: configs.map(|config| (&config.folder, config)).collect(),
            packages: layout.all::<NodePackage>().iter().map(|it| (&it.folder, it)).collect(),
        }
    }

    /// `suffixes` are a config's `moduleSuffixes`.
    pub fn file_or_folder(&self, path: &RepoPath, suffixes: &[String]) -> Option<FileIx> {
        self.with_suffixes(path, suffixes).or_else(|| self.folder(path, suffixes))
    }

    pub fn folder(&self, path: &RepoPath, suffixes: &[String]) -> Option<FileIx> {
        let entry = self.packages.get(path).and_then(|package| self.entry(package));
        entry.or_else(|| self.with_suffixes(&path.join("index")?, suffixes))
    }

    pub fn entry(&self, package: &NodePackage) -> Option<FileIx> {
        let mut entries: Vec<_> = package.entries.iter().collect();
        entries.sort_by_key(|entry| entry.as_str().ends_with(".d.ts"));
        let conventional = || {
            ["index", "src/index"].iter().find_map(|name| self.file(&package.folder.join(name)?))
        };
        entries.into_iter().find_map(|entry| self.source_of(package, entry)).or_else(conventional)
    }

    /// The source behind a file that a package's manifest names.
    pub fn source_of(&self, package: &NodePackage, built: &RepoPath) -> Option<FileIx> {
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
        let is_built = inside(&package.folder).is_some_and(|whole| whole != rest);
        let candidates = [
            configured,
            Some(built.clone()).filter(|it| !is_built && self.at(it.as_str()).is_some()),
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
    pub fn sources_matching(&self, package: &NodePackage, built: &RepoPath) -> Vec<FileIx> {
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
        files_of(TYPESCRIPT.family(), self.files).filter(is_match).map(|(file, _)| file).collect()
    }

    pub fn table(&self) -> Table {
        self.by_path.iter().map(|(path, file)| reads::entry(path, file)).collect()
    }

    fn at(&self, path: &str) -> Option<FileIx> {
        DependencyKey::of_name(path).note();
        self.by_path.get(path).copied()
    }

    fn file(&self, path: &RepoPath) -> Option<FileIx> {
        self.with_suffixes(path, &[])
    }

    /// The file that a path means, with the suffix and extension that it leaves out.
    fn with_suffixes(&self, path: &RepoPath, suffixes: &[String]) -> Option<FileIx> {
        let with = |stem: &str, endings: &[&str]| {
            endings.iter().find_map(|&ending| {
                let mut suffixes = suffixes.iter().map(String::as_str).chain([""]);
                suffixes.find_map(|it| self.at(&[stem, it, ending].concat()))
            })
        };
        let path = path.as_str();
        SOURCES
            .iter()
            .find_map(|(compiled, sources)| with(path.strip_suffix(compiled)?, sources))
            .or_else(|| with(path, &[""]))
            .or_else(|| with(path, EXTENSIONS))
    }
}
