//! `ENTRY`: what runs, or may be used, without a caller in the checkout.

use kg_model::liveness::{Entrance, EntryReason, KeepReason};
use kg_model::{EdgeKind, Family, Role, SymbolKind, SymbolRef};
use rustc_hash::FxHashSet;

use super::{Findings, conventions};

impl Findings<'_> {
    pub(super) fn add_entries(&mut self) {
        let shape = self.shape;
        let mut libraries = Vec::new();
        for (file, entrance) in &shape.links.clues.entrances {
            let module = SymbolRef::module_of(*file);
            match entrance {
                Entrance::Library if shape.is_in_library(module) => libraries.push(module),
                Entrance::Library if shape.family(module) == Family::Rust => {}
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
        let is_script = conventions::is_script(file);
        if !family.is_resolved() {
            let all = shape.symbols_in(module.file).chain([module]);
            return self.liveness.entries.extend(all.map(|symbol| (symbol, EntryReason::Outlined)));
        }
        match file.role {
            Role::Src if !conventions::is_declaration_file(&file.path) => {}
            Role::Test if family == Family::Script => {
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
        if conventions::is_found_by_path(family, &file.path) {
            self.enter_exports([module], EntryReason::Convention);
        }
        if !shape.is_in_library(module) || conventions::is_internal(family, &file.path) {
            return;
        }
        match family {
            Family::Python => libraries.push(module),
            // `#[macro_export]` puts a macro at the crate's root, wherever it stands.
            Family::Rust => libraries.extend(
                shape
                    .symbols_in(module.file)
                    .filter(|&at| shape[at].kind == SymbolKind::Macro && shape[at].is_exported()),
            ),
            Family::Script => {}
            _ => libraries.extend(public()),
        }
    }

    fn enter_symbol(&mut self, at: SymbolRef) {
        let shape = self.shape;
        let (symbol, file, family) = (&shape[at], shape.file(at), shape.family(at));
        let around = shape.function_around(at);
        let is_test = shape.is_test(at);
        let is_registered = conventions::may_be_registered(family, symbol);
        let reason = if is_registered && let Some(function) = around {
            return self.keep(function, at, KeepReason::Inline);
        } else if is_registered || conventions::is_main(file, symbol) {
            match (is_test, is_registered && symbol.name != "main") {
                (true, _) => EntryReason::Test,
                (false, true) => EntryReason::Decorator,
                (false, false) => EntryReason::Main,
            }
        } else if is_test && around.is_none() && conventions::is_collected(family, symbol) {
            EntryReason::Test
        } else if shape.is_top_level(at) && conventions::is_found_by_name(family, &symbol.name) {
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
            // A Rust or Go type inherits nothing that its interfaces do not offer by themselves.
            let holders = match shape.family(at) {
                Family::Go | Family::Rust => vec![at],
                _ => shape.bases.closure([at]),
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
        let has_program = self.liveness.entries.iter().any(|&(symbol, reason)| {
            matches!(reason, EntryReason::Main | EntryReason::Manifest | EntryReason::Configured)
                && shape.family(symbol) == Family::Python
        });
        let outside_bases = shape.links.clues.outside_bases.iter();
        let discoverable: FxHashSet<_> = outside_bases
            .filter(|(_, base)| conventions::may_call_back(base, false))
            .map(|(ty, _)| *ty)
            .collect();
        let mut exports = Vec::new();
        for module in shape.modules().filter(|&module| !shape.is_test(module)) {
            let file = shape.file(module);
            let top_level = shape.symbols_in(module.file).filter(|&at| shape.is_top_level(at));
            match shape.family(module) {
                Family::Script => exports.extend(shape.exports.closure([module])),
                Family::C if conventions::is_header(&file.path) => exports.extend(top_level),
                Family::C
                | Family::CSharp
                | Family::Java
                | Family::Php
                | Family::Ruby
                | Family::Swift => {
                    exports.extend(top_level.filter(|&at| shape[at].is_exported()));
                }
                Family::Python => {
                    let is_importable = !conventions::is_internal(Family::Python, &file.path)
                        && (shape.is_in_library(module) || !has_program);
                    let is_offered = |&at: &SymbolRef| {
                        !shape[at].name.starts_with('_')
                            && (is_importable || discoverable.contains(&at))
                    };
                    exports.extend(top_level.filter(is_offered));
                    if file.facts.glob_names.is_some() {
                        exports.extend(shape.exports.of(module));
                    }
                }
                _ => {}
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
