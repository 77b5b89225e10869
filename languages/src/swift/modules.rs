//! Swift: all top-level names are one namespace, in which a file's own target comes first.

use kg_model::{FileIx, Name, RepoPath, SourceFile};
use rustc_hash::FxHashSet;

use crate::modules::reads::{Table, fingerprint_of_set};
use crate::modules::{Imported, Module, Modules, files_of};
use crate::swift::SWIFT;

/// The namespace with the empty path, which sorts first.
const GLOBAL: Module = Module::Package(0);

pub(super) struct Targets<'a> {
    files: &'a [SourceFile],
    names: FxHashSet<&'a str>,
}

impl<'a> Targets<'a> {
    pub fn new(files: &'a [SourceFile]) -> Self {
        let targets = files_of(SWIFT.family(), files).filter_map(|(_, it)| target_of(&it.path));
        Self { files, names: targets.collect() }
    }
}

impl Modules for Targets<'_> {
    fn resolve(&self, _from: FileIx, specifier: &str) -> Imported {
        if self.names.contains(specifier) { Imported::Module(GLOBAL) } else { Imported::External }
    }

    fn package_name(&self, segments: &[&str]) -> Option<Name> {
        segments.first().filter(|name| !self.names.contains(*name)).map(|&name| name.into())
    }

    fn ambient(&self, _inside: Module, name: &str) -> Option<Imported> {
        self.names.contains(name).then_some(Imported::Module(GLOBAL))
    }

    fn is_second_choice(&self, file: FileIx, from: FileIx) -> bool {
        let target = |file: FileIx| target_of(&self.files.get(file.index())?.path);
        target(file) != target(from)
    }

    fn table(&self) -> Table {
        Table::new()
    }

    fn global_fingerprint(&self) -> u64 {
        fingerprint_of_set(&self.names)
    }

    fn loaded_with(&self, _file: FileIx) -> Vec<FileIx> {
        Vec::new()
    }
}

/// By the layout of the Swift package manager.
fn target_of(path: &RepoPath) -> Option<&str> {
    let (folder, _) = path.as_str().rsplit_once('/')?;
    folder.split('/').skip_while(|name| !matches!(*name, "Sources" | "Tests")).nth(1)
}
