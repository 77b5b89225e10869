//! PHP: a namespace is every file that opens it, and Composer says which file a class is loaded from.

use kg_model::{FileIx, Layout, Name, RepoPath, SourceFile};
use rustc_hash::FxHashSet;

use crate::modules::paths::Paths;
use crate::modules::reads::Table;
use crate::modules::{Imported, Module, Modules, files_of};
use crate::php::PHP;
use crate::php::layout::ComposerPackage;

/// A dependency is named by this many parts of its namespace: the vendor and the package.
const PACKAGE_PARTS: usize = 2;

pub(super) struct Files<'a> {
    paths: Paths<'a>,
    /// Those that lie where PSR-4 looks for their namespace.
    autoloaded: FxHashSet<FileIx>,
}

impl<'a> Files<'a> {
    pub fn new(files: &'a [SourceFile], layout: &Layout) -> Self {
        let is_autoloaded = |source: &SourceFile| {
            let namespace = source.facts.package.as_deref().unwrap_or_default();
            let mut roots = layout.all::<ComposerPackage>().iter().flat_map(|it| &it.autoload);
            roots.any(|(prefix, root)| {
                source.path.is_within(root)
                    && folder_of(namespace, prefix, root) == Some(source.path.folder())
            })
        };
        let autoloaded = files_of(PHP.family(), files).filter(|(_, source)| is_autoloaded(source));
        Self {
            paths: Paths::new(PHP.family(), files),
            autoloaded: autoloaded.map(|(file, _)| file).collect(),
        }
    }
}

fn folder_of(namespace: &str, prefix: &str, root: &RepoPath) -> Option<RepoPath> {
    let rest = namespace.strip_prefix(prefix)?;
    let rest = if rest.is_empty() || prefix.is_empty() { rest } else { rest.strip_prefix('.')? };
    root.join(&rest.replace('.', "/"))
}

impl Modules for Files<'_> {
    fn resolve(&self, from: FileIx, specifier: &str) -> Imported {
        let on_include_path = || match self.paths.ending_in(from, specifier)[..] {
            [(_, only)] => Some(only),
            _ => None,
        };
        let found = match specifier.starts_with('/') {
            true => None,
            false => self.paths.beside(from, specifier).or_else(on_include_path),
        };
        found.map_or(Imported::Missing, |file| Imported::Module(Module::File(file)))
    }

    fn package_name(&self, segments: &[&str]) -> Option<Name> {
        let namespace = segments.first().filter(|it| !it.is_empty())?;
        Some(namespace.split('.').take(PACKAGE_PARTS).collect::<Vec<_>>().join("\\").into())
    }

    fn table(&self) -> Table {
        self.paths.table()
    }

    fn is_second_choice(&self, file: FileIx, _from: FileIx) -> bool {
        !self.autoloaded.contains(&file)
    }
}
