//! What modules export, through re-exports and globs.

use std::rc::Rc;

use kg_languages::modules::{
    Access, BindingRef, ExprRef, Imported, In, Module, ScopeRef, module_around,
};
use kg_languages::semantics::Want;
use kg_model::facts::{Meaning, Visibility, protocol};
use kg_model::{Rule, SymbolRef, UnresolvedReason, node_key};
use rustc_hash::FxHashSet;

use super::Engine;
use crate::syntax::value::{Named, Value};

impl Engine<'_> {
    pub(super) fn imported(&self, imported: Imported, name: &str) -> Value {
        match imported {
            Imported::Module(module) => Value::Module(module),
            Imported::External => Value::outside(name),
            Imported::Unexplained => Value::unexplained(name),
            Imported::Missing => Value::Unknown,
        }
    }

    pub(super) fn module_member(&mut self, module: Module, name: &str, want: Want) -> Named {
        if let (Module::Package(number), true) = (module, self.rules.shares_namespaces) {
            return self.qualified(number, name, want);
        }
        if let Module::Inline(block) = module
            && let Some(found) = self.merged_member(block, name, want)
        {
            return found;
        }
        let exported = self.exported(module, name, want, Access::All, &mut FxHashSet::default());
        if let Some(found) = exported.clone().filter(|found| !found.is_unknown()) {
            return found;
        }
        // A language without extension functions passes the receiver as the first argument.
        if want == Want::Method
            && let Some(Named::Symbols(mut found)) =
                self.member_of_glob(&Value::Module(module), &protocol::extension(name), want)
        {
            Rc::make_mut(&mut found).via_type = true;
            return Named::Symbols(found);
        }
        if let Some(submodule) = self.modules.submodule(module, name) {
            return Named::Value(self.imported(submodule, name));
        }
        if let Some(whole) = self.whole_module(module) {
            let value = self.value_of(&whole);
            return if name == "default" { whole } else { self.member(&value, name, want) };
        }
        if name == "default" && exported.is_none() {
            return Named::Value(Value::Module(module));
        }
        let scope = self.world.exports(module).filter(|_| exported.is_none());
        match scope.and_then(|scope| self.outside_glob(scope, true)) {
            Some(Imported::Unexplained) => Named::Value(Value::unexplained(name)),
            Some(_) => self.outside_member(name, want),
            None => Named::Unknown(UnresolvedReason::UnknownMember),
        }
    }

    /// Where a name may come from through the globs of `scope` that leave the project.
    pub(super) fn outside_glob(
        &mut self,
        scope: ScopeRef,
        must_reexport: bool,
    ) -> Option<Imported> {
        let mut found = None;
        for glob in self.world.globs(scope).filter(|glob| glob.reexported || !must_reexport) {
            let source = self.glob_source(In(scope.0, glob.source));
            if source.is_unexplained() {
                return Some(Imported::Unexplained);
            }
            found = found.or(source.is_outside().then_some(Imported::External));
        }
        found
    }

    /// What `module.exports =` made the module.
    pub fn whole_module(&mut self, module: Module) -> Option<Named> {
        let Module::File(file) = module else { return None };
        let value = self.world.facts(file).module_value?;
        Some(self.named(In(file, value), Want::Value).by(Rule::Import))
    }

    /// Standard types are known by their last name, whichever path leads to them.
    pub(super) fn outside_member(&mut self, name: &str, want: Want) -> Named {
        self.standard(name, want).unwrap_or_else(|| Named::Value(Value::outside(name)))
    }

    pub(super) fn through_globs(
        &mut self,
        scope: ScopeRef,
        name: &str,
        want: Want,
    ) -> Option<Named> {
        self.world.globs(scope).next()?;
        let search = |this: &mut Self| {
            this.search_globs(scope, name, want, Access::All, &mut FxHashSet::default())
        };
        self.memoised(|memos| &mut memos.globbed, (scope, node_key(name), want), search)?
    }

    fn exported(
        &mut self,
        module: Module,
        name: &str,
        want: Want,
        access: Access,
        seen: &mut FxHashSet<Module>,
    ) -> Option<Named> {
        let world = self.world;
        if let (Module::Package(number), true) = (module, self.rules.shares_namespaces) {
            let path = self.dialect.namespaces.path(number);
            return self.shared(path, self.file, name, want, &Rc::default(), &|_| true);
        }
        let Some(scope) = world.exports(module) else {
            let bindings = self.modules.package_members(module, self.file, name);
            return self.choose(bindings.into_iter(), want, &Rc::default(), Rule::Import);
        };
        let is_visible = |&binding: &BindingRef| {
            world[binding].until == u32::MAX
                && match world[binding].meaning {
                    _ if access == Access::All => true,
                    Meaning::Symbol(symbol) => {
                        world[SymbolRef { file: scope.0, symbol }].visibility != Visibility::Private
                    }
                    Meaning::Alias { reexported, .. } => reexported,
                    _ => false,
                }
        };
        match self.choose(
            world.bindings(scope, name).filter(is_visible),
            want,
            &Rc::default(),
            Rule::Import,
        ) {
            Some(found) if !found.is_unknown() => Some(found),
            own => self.search_globs(scope, name, want, access, seen).or(own),
        }
    }

    fn search_globs(
        &mut self,
        scope: ScopeRef,
        name: &str,
        want: Want,
        access: Access,
        seen: &mut FxHashSet<Module>,
    ) -> Option<Named> {
        let importer = module_around(self.world.facts(scope.0), scope);
        let mut globs: Vec<_> = self
            .world
            .globs(scope)
            .filter(|glob| glob.reexported || access == Access::All)
            .collect();
        if self.rules.reassigns {
            globs.reverse();
        }
        globs.sort_by_key(|glob| self.world.is_dormant_at(scope.0, glob.line));
        for glob in globs {
            let found = match self.glob_source(In(scope.0, glob.source)) {
                Value::Module(source) if seen.contains(&source) => None,
                Value::Module(source) => {
                    seen.insert(source);
                    match self.modules.glob_access(importer, source, name) {
                        Access::None => None,
                        access => self
                            .nested(|this| this.exported(source, name, want, access, seen))
                            .flatten(),
                    }
                }
                // An enum's variants, but not what its impls add.
                Value::Class(ty) if self.rules.has_traits => {
                    ty.symbol().and_then(|ty| self.world.members(ty)).and_then(|variants| {
                        self.choose(
                            self.world.bindings(variants, name),
                            want,
                            &Rc::default(),
                            Rule::Import,
                        )
                    })
                }
                Value::Class(ty) if ty.symbol().is_some() => {
                    self.declared_member(&ty, name, want, true)
                }
                _ => None,
            };
            if let Some(found) = found.filter(|found| !found.is_unknown()) {
                return Some(found.by(Rule::Import));
            }
        }
        None
    }

    /// What a glob import of `source` brings under this name.
    pub(super) fn member_of_glob(
        &mut self,
        source: &Value,
        name: &str,
        want: Want,
    ) -> Option<Named> {
        match source {
            &Value::Module(module) => {
                self.exported(module, name, want, Access::All, &mut FxHashSet::default())
            }
            Value::Class(ty) if ty.symbol().is_some() => self.declared_member(ty, name, want, true),
            _ => None,
        }
    }

    pub(super) fn glob_source(&mut self, source: ExprRef) -> Value {
        let named = self.named_type(source);
        self.value_of(&named)
    }
}
