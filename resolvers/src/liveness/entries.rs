//! `ENTRY`: what runs, or may be used, without a caller in the checkout.

use kg_languages::HasSpec;
use kg_languages::dead_code::{Library, Offered};
use kg_model::liveness::{Entrance, EntryReason, KeepReason};
use kg_model::{EdgeKind, Role, SymbolKind, SymbolRef};
use rustc_hash::FxHashSet;

use super::LivenessBuilder;

impl LivenessBuilder<'_> {
    pub(super) fn add_entries(&mut self) {
        let checkout = self.checkout;
        let mut libraries = Vec::new();
        for (file, entrance) in &checkout.links.liveness_facts.entrances {
            let module = SymbolRef::module_of(*file);
            match entrance {
                Entrance::Library if checkout.is_in_library(module) => libraries.push(module),
                Entrance::Library
                    if matches!(checkout.conventions(module).library, Library::BelowRoots) => {}
                Entrance::Library | Entrance::Program => {
                    self.enter_exports([module], EntryReason::Manifest);
                }
                Entrance::Item(name) => self.enter_item(module, name),
            }
        }
        for module in checkout.modules() {
            self.enter_file(module, &mut libraries);
        }
        self.enter_exports(libraries, EntryReason::PublicApi);
        for symbol in checkout.symbols().filter(|&it| checkout.family(it).is_resolved()) {
            self.enter_symbol(symbol);
        }
        let of_frameworks = &checkout.links.liveness_facts.of_frameworks;
        for &entry in &of_frameworks.entries {
            let is_test = checkout.is_test(entry);
            self.enter(entry, if is_test { EntryReason::Test } else { EntryReason::Framework });
        }
        for &(keeper, kept) in &of_frameworks.keeps {
            self.keep(keeper, kept, KeepReason::Framework);
        }
        self.add_other_exports();
        self.add_observed();
    }

    /// Adds the functions that a coverage report saw running. This comes last, so that it takes no
    /// other reason away.
    fn add_observed(&mut self) {
        let checkout = self.checkout;
        for observed in checkout.links.coverage.symbols.iter().filter(|it| it.has_run()) {
            let at = observed.symbol;
            // A report without test names gives even the tests themselves to no test.
            let is_used = observed.ran_outside_tests && !checkout.is_test(at);
            if checkout[at].kind.is_function() {
                self.enter(at, if is_used { EntryReason::Ran } else { EntryReason::Test });
            }
        }
    }

    /// Adds the entry points that follow from a file's role or path. Symbols that start a public
    /// API are added to `libraries`.
    fn enter_file(&mut self, module: SymbolRef, libraries: &mut Vec<SymbolRef>) {
        let checkout = self.checkout;
        let (file, family) = (checkout.file(module), checkout.family(module));
        let public = || {
            let top_level =
                checkout.symbols_in(module.file).filter(|&at| checkout.is_top_level(at));
            top_level.filter(|&at| checkout[at].is_exported())
        };
        let conventions = checkout.conventions(module);
        let is_script = file.path.extension().is_none() || (conventions.is_script)(file);
        if !family.is_resolved() {
            let all = checkout.symbols_in(module.file).chain([module]);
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
                let all = checkout.symbols_in(module.file).chain([module]);
                all.for_each(|symbol| self.enter(symbol, EntryReason::Auxiliary));
            }
        }
        self.enter(module, if is_script { EntryReason::Main } else { EntryReason::TopLevel });
        if (conventions.is_found_by_path)(&file.path) {
            self.enter_exports([module], EntryReason::Convention);
        }
        if !checkout.is_in_library(module) || (conventions.is_internal)(&file.path) {
            return;
        }
        let all = checkout.symbols_in(module.file).chain([module]);
        libraries.extend(
            all.filter(|&at| (conventions.is_public_api)(&checkout[at], checkout.is_top_level(at))),
        );
    }

    fn enter_symbol(&mut self, at: SymbolRef) {
        let checkout = self.checkout;
        let (symbol, conventions) = (&checkout[at], checkout.conventions(at));
        let around = checkout.function_around(at);
        let is_test = checkout.is_test(at);
        let is_registered = checkout.may_be_registered(at);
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
            && (checkout.family(at).spec().tests.is_collected)(symbol)
        {
            EntryReason::Test
        } else if checkout.is_top_level(at) && (conventions.is_found_by_name)(&symbol.name) {
            EntryReason::Convention
        } else {
            return;
        };
        self.enter(at, reason);
    }

    /// Handles an entry point such as `shop.cli:main` in a manifest. The module may define `main`
    /// or only import it.
    fn enter_item(&mut self, module: SymbolRef, name: &str) {
        let checkout = self.checkout;
        let top = name.split('.').next().unwrap_or(name);
        let own =
            checkout.symbols_in(module.file).filter(|&at| checkout[at].qualified_name == name);
        let imported = checkout.links.edges.iter().filter(|edge| {
            edge.from == module
                && matches!(edge.kind, EdgeKind::References(_))
                && checkout[edge.to].name == top
        });
        let items = own.chain(imported.map(|edge| edge.to));
        self.enter(module, EntryReason::Manifest);
        self.enter_exports(items, EntryReason::Manifest);
    }

    /// Marks as entry points `starts`, all that they export, and the public members of the types
    /// among those.
    fn enter_exports(&mut self, starts: impl IntoIterator<Item = SymbolRef>, reason: EntryReason) {
        let checkout = self.checkout;
        let mut pending = checkout.exports.closure(starts);
        let mut seen: FxHashSet<_> = pending.iter().copied().collect();
        let mut inherited = FxHashSet::default();
        while let Some(at) = pending.pop() {
            self.enter(at, reason);
            let holders = match checkout.conventions(at).inherits_members {
                true => checkout.bases.closure([at]),
                false => vec![at],
            };
            for holder in holders.into_iter().filter(|&holder| inherited.insert(holder)) {
                let members = checkout.members.of(holder).iter().copied();
                pending.extend(members.filter(|&it| checkout.is_public(it) && seen.insert(it)));
            }
        }
    }

    /// Marks as entry points the deliberate exports, and what a framework could discover, unless
    /// they are entry points already.
    fn add_other_exports(&mut self) {
        let checkout = self.checkout;
        let is_better = |reason| !matches!(reason, EntryReason::Test | EntryReason::TopLevel);
        let entered = self.liveness.entries.iter().filter(|(_, reason)| is_better(*reason));
        let entered: FxHashSet<_> = entered.map(|(symbol, _)| *symbol).collect();
        let programs = self.liveness.entries.iter().filter(|(_, reason)| {
            matches!(reason, EntryReason::Main | EntryReason::Manifest | EntryReason::Configured)
        });
        let programs: FxHashSet<_> = programs.map(|&(symbol, _)| checkout.family(symbol)).collect();
        let outside_bases = checkout.links.liveness_facts.outside_bases.iter();
        let discoverable: FxHashSet<_> = outside_bases
            .filter(|(ty, base)| checkout.conventions(*ty).may_call_back(base, false))
            .map(|(ty, _)| *ty)
            .collect();
        let mut exports = Vec::new();
        for module in checkout.modules().filter(|&module| !checkout.is_test(module)) {
            let file = checkout.file(module);
            let top_level =
                checkout.symbols_in(module.file).filter(|&at| checkout.is_top_level(at));
            let conventions = checkout.conventions(module);
            match conventions.offered {
                // Nothing outside an application imports it, but a base class may register its subclasses.
                _ if checkout.is_in_application(module) => {
                    exports.extend(top_level.filter(|at| discoverable.contains(at)));
                }
                Offered::Exports => exports.extend(checkout.exports.closure([module])),
                Offered::TopLevel(is_offered) => {
                    exports.extend(top_level.filter(|&at| is_offered(&file.path, &checkout[at])));
                }
                Offered::UnlessProgram(is_public) => {
                    let is_importable = !(conventions.is_internal)(&file.path)
                        && (checkout.is_in_library(module)
                            || !programs.contains(&checkout.family(module)));
                    let is_offered = |&at: &SymbolRef| {
                        is_public(&checkout[at]) && (is_importable || discoverable.contains(&at))
                    };
                    exports.extend(top_level.filter(is_offered));
                    if file.facts.glob_names.is_some() {
                        exports.extend(checkout.exports.of(module));
                    }
                }
                Offered::Nothing => {}
            }
        }
        exports.retain(|at| checkout[*at].kind != SymbolKind::Module && !entered.contains(at));
        exports.sort_unstable();
        exports.dedup();
        for export in exports {
            self.enter(export, EntryReason::Export);
            for holder in checkout.members.closure(checkout.bases.closure([export])) {
                for &member in
                    checkout.members.of(holder).iter().filter(|&&it| checkout.is_public(it))
                {
                    self.keep(holder, member, KeepReason::Export);
                }
            }
        }
    }
}
