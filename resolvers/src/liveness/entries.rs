//! `ENTRY`: what runs, or may be used, without a caller in the checkout.

use kg_languages::HasSpec;
use kg_languages::dead_code::{Library, Offered};
use kg_model::liveness::{Entrance, EntryReason, KeepReason};
use kg_model::{EdgeKind, Role, SymbolKind, SymbolRef};
use rustc_hash::FxHashSet;

use super::Findings;

impl Findings<'_> {
    pub(super) fn add_entries(&mut self) {
        let shape = self.shape;
        let mut libraries = Vec::new();
        for (file, entrance) in &shape.links.clues.entrances {
            let module = SymbolRef::module_of(*file);
            match entrance {
                Entrance::Library if shape.is_in_library(module) => libraries.push(module),
                Entrance::Library
                    if matches!(shape.conventions(module).library, Library::BelowRoots) => {}
                Entrance::Library | Entrance::Program => {
                    self.enter_exports([module], EntryReason::Manifest);
                }
                Entrance::Item(name) => self.enter_item(module, name),
            }
        }
        for module in shape.modules() {
            self.enter_file(module, &mut libraries);
        }
        self.enter_exports(libraries, EntryReason::PublicApi);
        for symbol in shape.symbols().filter(|&it| shape.family(it).is_resolved()) {
            self.enter_symbol(symbol);
        }
        self.add_other_exports();
    }

    /// Enters what its role or its path makes of a file, and adds what starts a public API there.
    fn enter_file(&mut self, module: SymbolRef, libraries: &mut Vec<SymbolRef>) {
        let shape = self.shape;
        let (file, family) = (shape.file(module), shape.family(module));
        let public = || {
            let top_level = shape.symbols_in(module.file).filter(|&at| shape.is_top_level(at));
            top_level.filter(|&at| shape[at].is_exported())
        };
        let conventions = shape.conventions(module);
        let is_script = file.path.extension().is_none() || (conventions.is_script)(file);
        if !family.is_resolved() {
            let all = shape.symbols_in(module.file).chain([module]);
            return self.liveness.entries.extend(all.map(|symbol| (symbol, EntryReason::Outlined)));
        }
        match file.role {
            Role::Src if !(conventions.is_declaration_file)(&file.path) => {}
            Role::Test if conventions.test_files_export => {
                return self.enter_exports([module], EntryReason::Test);
            }
            Role::Test => return self.enter(module, EntryReason::Test),
            Role::Doc | Role::Config => {
                return self.enter_exports(public().chain([module]), EntryReason::Auxiliary);
            }
            _ => {
                let all = shape.symbols_in(module.file).chain([module]);
                all.for_each(|symbol| self.enter(symbol, EntryReason::Auxiliary));
            }
        }
        self.enter(module, if is_script { EntryReason::Main } else { EntryReason::TopLevel });
        if (conventions.is_found_by_path)(&file.path) {
            self.enter_exports([module], EntryReason::Convention);
        }
        if !shape.is_in_library(module) || (conventions.is_internal)(&file.path) {
            return;
        }
        let all = shape.symbols_in(module.file).chain([module]);
        libraries.extend(
            all.filter(|&at| (conventions.is_public_api)(&shape[at], shape.is_top_level(at))),
        );
    }

    fn enter_symbol(&mut self, at: SymbolRef) {
        let shape = self.shape;
        let (symbol, conventions) = (&shape[at], shape.conventions(at));
        let around = shape.function_around(at);
        let is_test = shape.is_test(at);
        let is_registered = conventions.may_be_registered(symbol);
        let reason = if is_registered && let Some(function) = around {
            return self.keep(function, at, KeepReason::Inline);
        } else if is_registered || (conventions.is_main)(symbol) {
            match (is_test, is_registered && symbol.name != "main") {
                (true, _) => EntryReason::Test,
                (false, true) => EntryReason::Decorator,
                (false, false) => EntryReason::Main,
            }
        } else if is_test
            && around.is_none()
            && (shape.family(at).spec().tests.is_collected)(symbol)
        {
            EntryReason::Test
        } else if shape.is_top_level(at) && (conventions.is_found_by_name)(&symbol.name) {
            EntryReason::Convention
        } else {
            return;
        };
        self.enter(at, reason);
    }

    /// `package.module:name` in a manifest, where the module may only import the name.
    fn enter_item(&mut self, module: SymbolRef, name: &str) {
        let shape = self.shape;
        let top = name.split('.').next().unwrap_or(name);
        let own = shape.symbols_in(module.file).filter(|&at| shape[at].qualified_name == name);
        let imported = shape.links.edges.iter().filter(|edge| {
            edge.from == module
                && matches!(edge.kind, EdgeKind::References(_))
                && shape[edge.to].name == top
        });
        let items = own.chain(imported.map(|edge| edge.to));
        self.enter(module, EntryReason::Manifest);
        self.enter_exports(items, EntryReason::Manifest);
    }

    /// Enters `starts`, all that they export, and the public members of the types among those.
    fn enter_exports(&mut self, starts: impl IntoIterator<Item = SymbolRef>, reason: EntryReason) {
        let shape = self.shape;
        let mut pending = shape.exports.closure(starts);
        let mut seen: FxHashSet<_> = pending.iter().copied().collect();
        let mut inherited = FxHashSet::default();
        while let Some(at) = pending.pop() {
            self.enter(at, reason);
            let holders = match shape.conventions(at).inherits_members {
                true => shape.bases.closure([at]),
                false => vec![at],
            };
            for holder in holders.into_iter().filter(|&holder| inherited.insert(holder)) {
                let members = shape.members.of(holder).iter().copied();
                pending.extend(members.filter(|&it| shape.is_public(it) && seen.insert(it)));
            }
        }
    }

    /// What is exported on purpose, or for a framework to find, and is no entry for a better reason.
    fn add_other_exports(&mut self) {
        let shape = self.shape;
        let is_better = |reason| !matches!(reason, EntryReason::Test | EntryReason::TopLevel);
        let entered = self.liveness.entries.iter().filter(|(_, reason)| is_better(*reason));
        let entered: FxHashSet<_> = entered.map(|(symbol, _)| *symbol).collect();
        let programs = self.liveness.entries.iter().filter(|(_, reason)| {
            matches!(reason, EntryReason::Main | EntryReason::Manifest | EntryReason::Configured)
        });
        let programs: FxHashSet<_> = programs.map(|&(symbol, _)| shape.family(symbol)).collect();
        let outside_bases = shape.links.clues.outside_bases.iter();
        let discoverable: FxHashSet<_> = outside_bases
            .filter(|(ty, base)| shape.conventions(*ty).may_call_back(base, false))
            .map(|(ty, _)| *ty)
            .collect();
        let mut exports = Vec::new();
        for module in shape.modules().filter(|&module| !shape.is_test(module)) {
            let file = shape.file(module);
            let top_level = shape.symbols_in(module.file).filter(|&at| shape.is_top_level(at));
            let conventions = shape.conventions(module);
            match conventions.offered {
                Offered::Exports => exports.extend(shape.exports.closure([module])),
                Offered::TopLevel(is_offered) => {
                    exports.extend(top_level.filter(|&at| is_offered(&file.path, &shape[at])));
                }
                Offered::UnlessProgram(is_public) => {
                    let is_importable = !(conventions.is_internal)(&file.path)
                        && (shape.is_in_library(module)
                            || !programs.contains(&shape.family(module)));
                    let is_offered = |&at: &SymbolRef| {
                        is_public(&shape[at]) && (is_importable || discoverable.contains(&at))
                    };
                    exports.extend(top_level.filter(is_offered));
                    if file.facts.glob_names.is_some() {
                        exports.extend(shape.exports.of(module));
                    }
                }
                Offered::Nothing => {}
            }
        }
        exports.retain(|at| shape[*at].kind != SymbolKind::Module && !entered.contains(at));
        exports.sort_unstable();
        exports.dedup();
        for export in exports {
            self.enter(export, EntryReason::Export);
            for holder in shape.members.closure(shape.bases.closure([export])) {
                for &member in shape.members.of(holder).iter().filter(|&&it| shape.is_public(it)) {
                    self.keep(holder, member, KeepReason::Export);
                }
            }
        }
    }
}
