//! `IMPORTS` and `LOADS`.

use std::collections::BTreeSet;

use kg_languages::modules::{ExprRef, Imported, In, Module};
use kg_languages::semantics::{Dependency, Want};
use kg_model::facts::{Expr, Import, protocol};
use kg_model::{EdgeKind, FileIx, ImportEdge, ImportTarget, Rule, SymbolIx, SymbolRef};
use rustc_hash::FxHashSet;

use super::Linker;
use crate::syntax::engine::Engine;
use crate::syntax::lookup::indexes::inquiry::{Narrowing, Purpose};
use crate::syntax::value::{Named, Value};

impl Linker<'_> {
    pub(super) fn link_imports(&mut self) {
        let from = self.engine.file;
        let (mut imported, mut loaded) = (FxHashSet::default(), FxHashSet::default());
        let erased = self.erased_imports();
        for import in &self.engine.world.facts(from).imports {
            self.engine.begin_site();
            let &Import { type_only, deferred, position, .. } = import;
            let type_only = type_only || !deferred && erased.contains(&import.source);
            let source = In(from, import.source);
            let is_declaration = matches!(self.engine.world[source], Expr::ModuleFile { .. });
            for to in self.import_targets(source) {
                let rule = match to {
                    _ if self.engine.world.is_inactive_at(from, position.line) => Rule::OtherBuild,
                    ImportTarget::File(file)
                        if self.engine.modules.is_inactive(file)
                            && !self.engine.modules.is_inactive(from) =>
                    {
                        Rule::OtherBuild
                    }
                    _ if is_declaration => Rule::Submodule,
                    _ => Rule::Import,
                };
                let evidence = self.evidence(None, rule, position);
                if to == ImportTarget::File(from)
                    || !imported.insert((
                        to.clone(),
                        type_only,
                        deferred,
                        is_declaration,
                        rule == Rule::OtherBuild,
                    ))
                {
                    continue;
                }
                if let (ImportTarget::File(file), false) = (&to, type_only) {
                    for file in self
                        .engine
                        .modules
                        .loaded_with(*file)
                        .into_iter()
                        .filter(|&file| file != from && loaded.insert(file))
                    {
                        self.add(
                            SymbolRef::module_of(from),
                            SymbolRef::module_of(file),
                            EdgeKind::Loads,
                            rule,
                            position,
                        );
                    }
                }
                self.found.links.imports.push(ImportEdge {
                    from,
                    to,
                    type_only,
                    deferred,
                    evidence,
                });
            }
        }
    }

    fn import_targets(&mut self, source: ExprRef) -> Vec<ImportTarget> {
        let (world, dependency) = (self.engine.world, self.engine.semantics.imports.dependency);
        let declaring = self.files_declaring(source);
        if !declaring.is_empty() {
            return declaring.into_iter().map(ImportTarget::File).collect();
        }
        let shorter = |&path: &ExprRef| match world[path] {
            Expr::Member { object: before, .. } | Expr::Path { qualifier: before, .. } => {
                Some(In(path.0, before))
            }
            Expr::First(ref choices) => choices.last().map(|&last| In(path.0, last)),
            _ => None,
        };
        let paths: Vec<_> = std::iter::successors(Some(source), shorter).collect();
        let mut segments: Vec<_> = paths.iter().filter_map(|&path| segment(&world[path])).collect();
        segments.reverse();
        // The longest path that leads into the project decides.
        for &path in &paths {
            let named = match self.engine.named(path, Want::Type) {
                Named::Unknown(_) => self.engine.named(path, Want::Value),
                named => named,
            };
            let files = match (&named, named.first()) {
                (Named::Value(Value::Module(module)), _) if self.is_named_by(*module, path) => {
                    self.files_of(*module)
                }
                (_, Some(item)) if dependency != Dependency::Module && world.is_project(item) => {
                    vec![item.file]
                }
                // Whatever passes it on, the item is from outside.
                _ if dependency == Dependency::Origin && !named.is_unknown() => break,
                _ => continue,
            };
            let is_unfound_member =
                path != source && matches!(named, Named::Value(Value::Module(Module::Package(_))));
            if !is_unfound_member {
                return files.into_iter().map(ImportTarget::File).collect();
            }
        }
        let root = paths.last().map_or(Value::Unknown, |&root| self.engine.ty(root));
        let is_external =
            !matches!(root, Value::Unknown | Value::Module(Module::File(_) | Module::Inline(_)));
        let package = self.engine.modules.package_name(&segments).filter(|_| is_external);
        package.map(ImportTarget::Package).into_iter().collect()
    }

    /// One imported name may be a type, functions and extensions, each in a file of its own.
    fn files_declaring(&mut self, source: ExprRef) -> Vec<FileIx> {
        let (world, mut files) = (self.engine.world, Vec::new());
        if let Expr::Member { object, ref name, .. } = world[source]
            && self.engine.semantics.imports.dependency == Dependency::EveryNamesake
        {
            let owner = self.engine.value(In(source.0, object));
            for name in [name, &protocol::extension(name)] {
                let search = |engine: &mut Engine<'_>| engine.member(&owner, name, Want::Value);
                let (named, narrowing) = self.engine.inquire(Purpose::Name(source), search);
                // Of too many overloads, the file depends on those that it goes on to use.
                if narrowing == Narrowing::TooMany {
                    let used = self.found.links.edges.iter().map(|edge| edge.to);
                    let plain = name.trim_start_matches('.');
                    files.extend(used.filter(|&it| world[it].name == plain).map(|it| it.file));
                } else if let Named::Symbols(found) = named {
                    let symbols = found.candidates.iter().map(|it| it.symbol);
                    files.extend(symbols.filter(|&it| world.is_project(it)).map(|it| it.file));
                }
            }
        }
        files
    }

    /// Whether `path` spells the module, where `from a import b` may only pass on another's.
    fn is_named_by(&mut self, module: Module, path: ExprRef) -> bool {
        let Expr::Member { object, ref name, .. } = self.engine.world[path] else { return true };
        match self.engine.value(In(path.0, object)) {
            Value::Module(parent) => {
                self.engine.modules.submodule(parent, name) == Some(Imported::Module(module))
            }
            _ => false,
        }
    }

    fn files_of(&self, module: Module) -> Vec<FileIx> {
        match module {
            Module::File(file) | Module::Inline(In(file, _)) => vec![file],
            Module::Package(number) if self.engine.semantics.names.shared_scopes.are_modules() => {
                let path = self.engine.dialect.namespaces.path(number);
                let mut used: Vec<_> = self.found.links.edges.iter().map(|it| it.to.file).collect();
                used.sort_unstable();
                used.dedup();
                let engine = &self.engine;
                used.retain(|&file| {
                    let mut scopes = engine.world.facts(file).shared_scopes.iter();
                    scopes.any(|it| {
                        engine.modules.placed_path(In(file, it.0)).unwrap_or(&it.1) == path
                    })
                });
                used
            }
            Module::Package(_) => {
                let (world, files) = (self.engine.world, self.engine.modules.package_files(module));
                if self.engine.semantics.imports.dependency == Dependency::Module {
                    return files.to_vec();
                }
                // A wildcard depends only on the classes that the file goes on to use.
                let targets = self.found.links.edges.iter().map(|edge| edge.to);
                let named = targets.filter(|&it| world[it].parent == Some(SymbolIx::MODULE));
                let used: BTreeSet<_> = named.map(|it| it.file).collect();
                used.into_iter().filter(|file| files.binary_search(file).is_ok()).collect()
            }
        }
    }
}

fn segment(expr: &Expr) -> Option<&str> {
    match expr {
        Expr::Module(name)
        | Expr::Namespace(name)
        | Expr::Name { name, .. }
        | Expr::Member { name, .. }
        | Expr::Path { name, .. } => Some(name),
        _ => None,
    }
}
