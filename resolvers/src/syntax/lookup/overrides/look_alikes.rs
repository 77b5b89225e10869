//! Which pairs keep an edge of their own, where many types each implement many equal interfaces.
//!
//! If 600 packages each declare `interface { Close() error }` and a type with that method, there are
//! 360,000 true pairs, nearly all between packages that never meet.

use kg_languages::modules::{Imported, Module, files_of};
use kg_model::facts::Expr;
use kg_model::{Family, FileIx, RepoPath};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::syntax::world::World;

/// Each interface keeps this many types, and each type this many interfaces.
const MAX_NEAREST: usize = 16;

/// The imports among the packages of one family. A package is a folder, and is given by a number.
pub(super) struct Packages {
    of_file: FxHashMap<FileIx, usize>,
    imported: Vec<Vec<usize>>,
    importers: Vec<Vec<usize>>,
}

/// Some symbols, by their places in a list, and by how a package may come to know them.
#[derive(Default)]
struct Located {
    declared_in: FxHashMap<usize, Vec<usize>>,
    imported_by: FxHashMap<usize, Vec<usize>>,
    importing: FxHashMap<usize, Vec<usize>>,
}

impl Packages {
    pub fn new(world: &World<'_>, family: Family) -> Self {
        let (mut numbers, mut of_file) =
            (FxHashMap::<RepoPath, _>::default(), FxHashMap::default());
        for (file, source) in files_of(family, world.files) {
            let next = numbers.len();
            of_file.insert(file, *numbers.entry(source.path.folder()).or_insert(next));
        }
        let (mut imported, mut importers) =
            (vec![Vec::new(); numbers.len()], vec![Vec::new(); numbers.len()]);
        let mut seen = FxHashSet::default();
        for (file, _) in files_of(family, world.files) {
            let (facts, modules) = (world.facts(file), &world.dialect(file).modules);
            for import in &facts.imports {
                if let Expr::Module(path) = &facts[import.source]
                    && let Imported::Module(package @ Module::Package(_)) =
                        modules.resolve(file, path)
                    && let Some(first) = modules.package_files(package).first()
                    && let [from, to] = [of_file[&file], of_file[first]]
                    && seen.insert((from, to))
                {
                    imported[from].push(to);
                    importers[to].push(from);
                }
            }
        }
        Self { of_file, imported, importers }
    }

    /// The pairs of an interface and a type that are likeliest to meet, by their places in these
    /// lists of their files. They are sorted.
    pub fn nearest_pairs(&self, interfaces: &[FileIx], types: &[FileIx]) -> Vec<(usize, usize)> {
        let mut pairs = self.nearest(interfaces, types);
        pairs.extend(self.nearest(types, interfaces).into_iter().map(|(ty, it)| (it, ty)));
        pairs.sort_unstable();
        pairs.dedup();
        pairs
    }

    /// For each of `own`, the nearest of `others`: those in its package, then those that an import
    /// joins it to, and then those that a third package imports together with it.
    fn nearest(&self, own: &[FileIx], others: &[FileIx]) -> Vec<(usize, usize)> {
        let (others, mut by_package) = (self.locate(others), FxHashMap::default());
        let mut pairs = Vec::new();
        for (place, file) in own.iter().enumerate() {
            let package = self.of_file[file];
            let nearest = by_package.entry(package).or_insert_with(|| {
                let direct = [&others.declared_in, &others.imported_by, &others.importing];
                let direct = direct.into_iter().filter_map(|lists| lists.get(&package));
                let beside =
                    self.importers[package].iter().filter_map(|it| others.imported_by.get(it));
                let mut seen = FxHashSet::default();
                let all = direct.chain(beside).flatten().copied();
                Vec::from_iter(all.filter(|&it| seen.insert(it)).take(MAX_NEAREST))
            });
            pairs.extend(nearest.iter().map(|&other| (place, other)));
        }
        pairs
    }

    fn locate(&self, files: &[FileIx]) -> Located {
        let mut located = Located::default();
        for (place, file) in files.iter().enumerate() {
            let package = self.of_file[file];
            let declared = located.declared_in.entry(package).or_default();
            if declared.len() == MAX_NEAREST {
                continue;
            }
            declared.push(place);
            for &importer in &self.importers[package] {
                located.imported_by.entry(importer).or_default().push(place);
            }
            for &imported in &self.imported[package] {
                located.importing.entry(imported).or_default().push(place);
            }
        }
        located
    }
}
