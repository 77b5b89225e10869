//! The symbols of one name in a package, where hundreds of files declare one.
//!
//! Each module of a large build may have its own `com.shop.Config`, of which a file means the nearest.

use std::cmp::Reverse;
use std::sync::atomic::Ordering;

use kg_languages::modules::reads::DependencyKey;
use kg_languages::modules::{BindingRef, Imported, In, Module, shared_folders};
use kg_model::facts::ScopeIx;
use kg_model::{FileIx, RepoPath, SymbolKind, node_key};

use super::MAX_UNINDEXED;
use super::selection::{Search, Source};
use crate::syntax::engine::Engine;
use crate::syntax::world::World;

/// It holds only what the dependency key of the name stands for, and so needs no record of its reads.
#[derive(Default)]
pub(super) struct Namesakes {
    /// How many there are, without those that are private to their file.
    count: usize,
    /// The types of each kind, sorted by path. Only the nearest of them counts.
    types: Vec<(SymbolKind, Vec<BindingRef>)>,
    others: Vec<BindingRef>,
}

impl Engine<'_> {
    /// What other files declare that `file` sees without an import, nearest first.
    pub fn siblings(&mut self, file: FileIx, name: &str) -> Vec<BindingRef> {
        let (world, modules) = (self.world, self.modules);
        let own_package = || {
            let spelled = world.facts(file).package.as_deref().unwrap_or_default();
            let Imported::Module(package) = modules.resolve(file, spelled) else { return None };
            modules.package_files(package).binary_search(&file).is_ok().then_some(package)
        };
        self.in_package(own_package, file, name, || modules.siblings(file, name))
    }

    /// The members of `package` with this name, nearest first.
    pub fn package_members(&mut self, package: Module, name: &str) -> Vec<BindingRef> {
        let (modules, from) = (self.modules, self.file);
        let all = || modules.package_members(package, from, name);
        self.in_package(|| Some(package), from, name, all)
    }

    /// What `all` gives, without the namesakes that cannot be meant. Listing them is itself the
    /// cost, so only the first look-up of a name does that.
    fn in_package(
        &mut self,
        package: impl Fn() -> Option<Module>,
        from: FileIx,
        name: &str,
        all: impl Fn() -> Vec<BindingRef>,
    ) -> Vec<BindingRef> {
        let (world, indexes, family) = (self.world, self.world.lookup_indexes, self.family);
        let key = |package| (family, package, node_key(name));
        let known = indexes.has_namesakes.load(Ordering::Relaxed).then(&package).flatten();
        let (package, namesakes) =
            match known.and_then(|it| Some((it, indexes.namesakes.get(&key(it))?))) {
                Some(known) => known,
                None => {
                    let listed = all();
                    let is_long = listed.len() > MAX_UNINDEXED;
                    let Some(package) = is_long.then(&package).flatten() else { return listed };
                    indexes.has_namesakes.store(true, Ordering::Relaxed);
                    let build = || Namesakes::new(self, package, name);
                    (package, indexes.namesakes.get_or_build(key(package), build))
                }
            };
        // Private namesakes make the list long only for their own file, which may not come first.
        if namesakes.count <= MAX_UNINDEXED {
            return all();
        }
        DependencyKey::of_name(name).note();
        let search = Search { source: Source::Package(package), name, via_type: false };
        let list = || namesakes.others.iter().map(|&it| (it, true)).collect();
        let is_overloaded = namesakes.others.len() > MAX_UNINDEXED && self.may_select();
        let mut found = match is_overloaded.then(|| self.select(search, list)).flatten() {
            Some(selection) => self.accept(selection).map(|it| it.1).collect(),
            None => namesakes.others.clone(),
        };
        found.extend(namesakes.types.iter().flat_map(|(_, types)| nearest(world, types, from)));
        if self.modules.package_files(package).binary_search(&from).is_ok() {
            let own = self.bindings_to_try(In(from, ScopeIx::FILE), name, false);
            found.extend(
                own.filter(|&it| self.symbol_at(it).is_some_and(|it| world[it].is_file_local)),
            );
        }
        found.sort_by_cached_key(|&it| {
            let shared = shared_folders(path(world, it.0), path(world, from));
            (world[it].inactive, it.0 != from, Reverse(shared), path(world, it.0), it.1)
        });
        found
    }
}

impl Namesakes {
    fn new(engine: &Engine<'_>, package: Module, name: &str) -> Self {
        let (world, mut namesakes) = (engine.world, Self::default());
        let Some(&any) = engine.modules.package_files(package).first() else { return namesakes };
        let mut listed = engine.modules.package_members(package, any, name);
        listed.sort_by_key(|it| (path(world, it.0), it.1));
        for binding in listed {
            let symbol = engine.symbol_at(binding).map(|it| &world[it]);
            let Some(symbol) = symbol.filter(|it| !it.is_file_local) else { continue };
            namesakes.count += 1;
            // Those of other builds get edges too, and so do the overloads of a callable type.
            if !symbol.kind.is_type() || !symbol.callables.is_empty() || world.is_inactive(binding)
            {
                namesakes.others.push(binding);
                continue;
            }
            match namesakes.types.iter_mut().find(|(kind, _)| *kind == symbol.kind) {
                Some((_, types)) => types.push(binding),
                None => namesakes.types.push((symbol.kind, vec![binding])),
            }
        }
        namesakes
    }
}

/// The bindings of `from`, or else of the first file in the nearest folder that has any.
fn nearest(world: &World<'_>, sorted: &[BindingRef], from: FileIx) -> Vec<BindingRef> {
    let own = path(world, from).as_str();
    let folders = own.rmatch_indices('/').map(|(slash, _)| &own[..=slash]);
    let found = [own].into_iter().chain(folders).chain([""]).find_map(|start| {
        let later = &sorted[sorted.partition_point(|it| path(world, it.0).as_str() < start)..];
        let of_file = later.chunk_by(|a, b| a.0 == b.0).next()?;
        path(world, of_file[0].0).as_str().starts_with(start).then_some(of_file)
    });
    found.unwrap_or_default().to_vec()
}

fn path<'w>(world: &World<'w>, file: FileIx) -> &'w RepoPath {
    &world.files[file.index()].path
}
