//! C and C++: a file sees what it includes, and the linker joins the rest.

use kg_model::facts::Expr;
use kg_model::preprocessor::Setting;
use kg_model::{FileIx, Layout, Name, RepoPath, SourceFile, node_key};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::c::layout::Compilation;
use crate::modules::paths::{Paths, shared_folders};
use crate::modules::reads::{self, Table};
use crate::modules::{Imported, Module, Modules, files_of};

/// A folder with such a name is on the search path of most builds.
const SEARCHED_FOLDERS: &[&str] =
    &["", "include", "includes", "inc", "src", "source", "lib", "public", "uapi"];
/// In a path, these mark the files for a platform other than Linux on x86-64.
const OTHER_PLATFORMS: &[&str] = &[
    "aarch64", "aix", "android", "apple", "arm", "arm64", "bsd", "darwin", "freebsd", "ios", "mac",
    "macos", "mips", "msvc", "openbsd", "osx", "powerpc", "ppc", "riscv", "s390", "solaris",
    "sparc", "wasm", "win", "win32", "win64", "windows",
];
/// The headers of the C library, which a project's namesake in another folder does not replace.
const SYSTEM_HEADERS: &str = "assert.h ctype.h errno.h fcntl.h float.h inttypes.h limits.h locale.h math.h \
    pthread.h setjmp.h signal.h stdarg.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h time.h unistd.h";

pub(super) struct Includes<'a> {
    paths: Paths<'a>,
    /// The flags of each file that `compile_commands.json` builds.
    built: FxHashMap<FileIx, &'a Compilation>,
    /// The macros that every command sets.
    common_macros: Vec<Setting>,
    /// Every folder that some command searches, for the headers, which have no command.
    searched: Vec<&'a RepoPath>,
    for_other_platforms: FxHashSet<FileIx>,
    /// By file.
    included: Vec<Vec<FileIx>>,
    /// For each header, the file that includes it and is most like it.
    includers: FxHashMap<FileIx, FileIx>,
}

impl<'a> Includes<'a> {
    pub fn new(files: &'a [SourceFile], layout: &'a Layout) -> Self {
        let paths = Paths::new(crate::c::C.family(), files);
        let (mut built, mut searched) = (FxHashMap::default(), Vec::new());
        for compilation in layout.all::<Compilation>() {
            let own = compilation
                .files
                .iter()
                .filter_map(|it| paths.below(&RepoPath::default(), it.as_str()));
            built.extend(own.map(|file| (file, compilation)));
            searched.extend(&compilation.include_folders);
        }
        let mut seen = FxHashSet::default();
        searched.retain(|&folder| seen.insert(folder));
        let others =
            files_of(crate::c::C.family(), files).filter(|(_, it)| is_for_other_platform(&it.path));
        let for_other_platforms = others.map(|(file, _)| file).collect();
        let (included, includers) = Default::default();
        let common_macros = common_macros(layout.all::<Compilation>());
        let mut all = Self {
            paths,
            built,
            common_macros,
            searched,
            for_other_platforms,
            included,
            includers,
        };
        all.included =
            (0..files.len()).into_par_iter().map(|at| all.included_by(FileIx::new(at))).collect();
        all.includers = all.find_includers();
        all
    }

    fn included_by(&self, file: FileIx) -> Vec<FileIx> {
        let facts = &self.paths.files[file.index()].facts;
        let imports =
            facts.imports.iter().filter(|_| facts.language.family() == crate::c::C.family());
        let found = imports.filter_map(|import| match &facts[import.source] {
            Expr::Module(written) => self.find(file, written),
            _ => None,
        });
        found.collect()
    }

    fn find_includers(&self) -> FxHashMap<FileIx, FileIx> {
        let mut best = FxHashMap::<FileIx, (_, FileIx)>::default();
        for (includer, headers) in self.included.iter().enumerate() {
            let includer = FileIx::new(includer);
            for &header in headers {
                let [own, other] = [header, includer].map(|file| self.paths.path(file));
                let likeness = (own.stem() == other.stem(), shared_folders(own, other));
                let known = best.entry(header).or_insert((likeness, includer));
                *known = if likeness > known.0 { (likeness, includer) } else { *known };
            }
        }
        best.into_iter().map(|(header, (_, includer))| (header, includer)).collect()
    }

    /// The file, then what includes it, and so on outwards.
    fn with_includers(&self, file: FileIx) -> impl Iterator<Item = FileIx> {
        const MAX_INCLUDERS: usize = 4;
        let outer = std::iter::successors(Some(file), |file| self.includers.get(file).copied());
        outer.take(MAX_INCLUDERS)
    }

    /// `written` still has its opening quote or bracket.
    fn find(&self, from: FileIx, written: &str) -> Option<FileIx> {
        let (mark, written) = written.split_at_checked(1)?;
        let is_quoted = mark == "\"";
        if let found @ Some(_) =
            self.paths.beside(from, written).filter(|&it| is_quoted && it != from)
        {
            return found;
        }
        let below = |folder| self.paths.below(folder, written).filter(|&file| file != from);
        let configured = match self.built.get(&from) {
            Some(compilation) => return compilation.include_folders.iter().find_map(below),
            None => self.searched.iter().copied().find_map(below),
        };
        configured.or_else(|| {
            let is_system = SYSTEM_HEADERS.split_ascii_whitespace().any(|it| it == written);
            let mut found = self.paths.ending_in(from, written.trim_start_matches("../"));
            found.retain(|&(folder, _)| {
                let is_searched =
                    SEARCHED_FOLDERS.contains(&folder.rsplit('/').next().unwrap_or(folder));
                let (parent, _) = folder.rsplit_once('/').unwrap_or_default();
                let is_own = self.paths.path(from).as_str().starts_with(parent);
                if is_system {
                    is_searched && is_own
                } else {
                    is_searched || is_quoted || written.contains('/')
                }
            });
            found.iter().map(|it| it.1).min_by_key(|&file| self.is_second_choice(file, from))
        })
    }
}

impl Modules for Includes<'_> {
    fn resolve(&self, from: FileIx, specifier: &str) -> Imported {
        match self.find(from, specifier) {
            Some(file) => Imported::Module(Module::File(file)),
            None => Imported::External,
        }
    }

    fn package_name(&self, segments: &[&str]) -> Option<Name> {
        let written = segments.first()?.strip_prefix('<')?;
        written.split('/').next().map(Name::from)
    }

    /// A header may count on what was included before it, so it also sees what its includer does.
    fn visible_files(&self, file: FileIx) -> FxHashSet<FileIx> {
        let (mut seen, mut pending) =
            (FxHashSet::default(), Vec::from_iter(self.with_includers(file)));
        while let Some(next) = pending.pop() {
            if seen.insert(next) {
                pending.extend(self.included.get(next.index()).into_iter().flatten());
            }
        }
        seen
    }

    /// A header has no command, so it takes that of its includer.
    fn macro_flags(&self, file: FileIx) -> &[Setting] {
        let compilation = self.with_includers(file).find_map(|it| self.built.get(&it));
        compilation.map_or(&self.common_macros, |it| &it.macros)
    }

    fn is_second_choice(&self, file: FileIx, from: FileIx) -> bool {
        let is_unbuilt = self.built.contains_key(&from)
            && !self.built.contains_key(&file)
            && !self.paths.path(file).extension().is_some_and(|it| it.starts_with('h'));
        is_unbuilt
            || self.for_other_platforms.contains(&file) && !self.for_other_platforms.contains(&from)
    }

    fn table(&self) -> Table {
        self.paths.table()
    }

    fn placement(&self, file: FileIx) -> u64 {
        reads::fingerprint(&self.macro_flags(file))
    }

    fn surroundings(&self, file: FileIx) -> u64 {
        let visible = self.visible_files(file).into_iter();
        visible.map(|it| node_key(self.paths.path(it).as_str())).fold(0, u64::wrapping_add_signed)
    }

    fn loaded_with(&self, _file: FileIx) -> Vec<FileIx> {
        Vec::new()
    }
}

fn common_macros(compilations: &[Compilation]) -> Vec<Setting> {
    let mut common = compilations.first().map(|it| it.macros.clone()).unwrap_or_default();
    for compilation in compilations {
        common.retain(|setting| compilation.macros.contains(setting));
    }
    common
}

fn is_for_other_platform(path: &RepoPath) -> bool {
    let mut folders = path.as_str().split('/').skip_while(|&it| it != "arch").skip(1).peekable();
    let is_other_architecture =
        folders.next().is_some_and(|it| !it.starts_with("x86")) && folders.peek().is_some();
    is_other_architecture
        || path.as_str().split(['/', '_', '-', '.']).any(|it| OTHER_PLATFORMS.contains(&it))
}
