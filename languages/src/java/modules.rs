//! Java: a package is every file with that `package` line, wherever it lies.

use kg_model::facts::Meaning;
use kg_model::{FileIx, Name, SourceFile};
use rustc_hash::FxHashMap;

use crate::java::JAVA;
use crate::kotlin::KOTLIN;
use crate::modules::reads::{self, DependencyKey, Table};
use crate::modules::{BindingRef, Imported, In, Module, Modules, Package, Published, files_of};

pub(super) struct Packages<'a> {
    files: &'a [SourceFile],
    /// Every package, and every prefix of one.
    packages: Vec<(&'a str, Package<'a>)>,
    by_name: FxHashMap<&'a str, usize>,
    /// By package and name, the classes as which Java sees Kotlin's files.
    facades: FxHashMap<(&'a str, String), FileIx>,
}

impl<'a> Packages<'a> {
    pub fn new(files: &'a [SourceFile]) -> Self {
        let (by_name, facades) = Default::default();
        let mut all = Self { files, packages: Vec::new(), by_name, facades };
        for (file, source) in files_of(JAVA.family(), files) {
            let name = source.facts.package.as_deref().unwrap_or_default();
            for (dot, _) in name.match_indices('.') {
                all.entry(&name[..dot]);
            }
            all.entry(name).add_top_level(file, &source.facts);
            if source.facts.language == KOTLIN {
                all.facades.entry((name, facade_name(source))).or_insert(file);
            }
        }
        all
    }

    fn entry(&mut self, name: &'a str) -> &mut Package<'a> {
        let number = *self.by_name.entry(name).or_insert(self.packages.len());
        if number == self.packages.len() {
            self.packages.push((name, Package::default()));
        }
        &mut self.packages[number].1
    }

    fn facade(&self, package: &str, name: &str) -> Option<Imported> {
        DependencyKey::of_name(name).note();
        let file = self.facades.get(&(package, name.into()))?;
        Some(Imported::Module(Module::File(*file)))
    }

    fn find(&self, name: &str) -> Option<Imported> {
        DependencyKey::of_name(name).note();
        self.by_name.get(name).map(|&number| Imported::Module(Module::Package(number)))
    }
}

fn key_of_files(package: &str) -> DependencyKey {
    DependencyKey::of(&("files", package))
}

fn facade_name(source: &SourceFile) -> String {
    let stem = source.path.stem();
    let (first, rest) = stem.split_at_checked(1).unwrap_or(("", stem));
    let by_file = || format!("{}{rest}Kt", first.to_ascii_uppercase());
    source.facts.facade.as_deref().map_or_else(by_file, String::from)
}

impl Modules for Packages<'_> {
    fn resolve(&self, _from: FileIx, specifier: &str) -> Imported {
        self.find(specifier).unwrap_or(Imported::External)
    }

    fn package_name(&self, segments: &[&str]) -> Option<Name> {
        let package: Vec<_> = segments
            .iter()
            .copied()
            .take_while(|part| !part.starts_with(char::is_uppercase))
            .collect();
        (!package.is_empty()).then(|| package.join(".").into())
    }

    fn submodule(&self, parent: Module, name: &str) -> Option<Imported> {
        let Module::Package(number) = parent else { return None };
        let package = self.packages[number].0;
        let found = self.find(&format!("{package}.{name}")).or_else(|| self.facade(package, name));
        Some(found.unwrap_or(Imported::External))
    }

    fn ambient(&self, inside: Module, name: &str) -> Option<Imported> {
        self.find(name).or_else(|| {
            let Module::File(file) = inside else { return None };
            let facts = &self.files.get(file.index())?.facts;
            let package = facts.package.as_deref().unwrap_or_default();
            self.facade(package, name).filter(|_| facts.language == JAVA)
        })
    }

    fn siblings(&self, file: FileIx, name: &str) -> Vec<BindingRef> {
        let own = self.files.get(file.index()).and_then(|source| {
            self.by_name.get(source.facts.package.as_deref().unwrap_or_default())
        });
        own.map_or_else(Vec::new, |&own| self.package_members(Module::Package(own), file, name))
    }

    fn package_members(&self, package: Module, from: FileIx, name: &str) -> Vec<BindingRef> {
        let Module::Package(number) = package else { return Vec::new() };
        let mut members = self.packages[number].1.members(self.files, from, name);
        members.retain(|&In(file, binding)| {
            let facts = &self.files[file.index()].facts;
            file == from
                || !matches!(facts[binding].meaning, Meaning::Symbol(it) if facts[it].is_file_local)
        });
        members
    }

    fn package_files(&self, package: Module) -> &[FileIx] {
        let Module::Package(number) = package else { return &[] };
        let (name, package) = &self.packages[number];
        key_of_files(name).note();
        &package.files
    }

    fn table(&self) -> Table {
        let packages = self.packages.iter().flat_map(|(name, it)| {
            [reads::entry(name, ()), (key_of_files(name), reads::fingerprint(&it.files))]
        });
        let facades = self.facades.iter().map(|((_, name), file)| reads::entry(name, file));
        packages.chain(facades).collect()
    }

    fn loaded_with(&self, _file: FileIx) -> Vec<FileIx> {
        Vec::new()
    }

    fn published(&self) -> Vec<Published> {
        let packages = self.packages.iter().enumerate().filter(|(_, it)| !it.1.files.is_empty());
        let published = packages.map(|(number, (name, _))| {
            let is_public = !name.split('.').any(|it| it == "internal");
            Published::new(*name, Module::Package(number), is_public)
        });
        published.collect()
    }
}
