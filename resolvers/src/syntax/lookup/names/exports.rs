//! What a module exports.

use std::rc::Rc;

use kg_languages::modules::{Access, BindingRef, Imported, In, Module};
use kg_languages::semantics::Want;
use kg_model::facts::{Meaning, Visibility, protocol};
use kg_model::{Rule, SymbolRef, UnresolvedReason};
use rustc_hash::FxHashSet;

use crate::syntax::engine::Engine;
use crate::syntax::value::{Named, Value};

impl Engine<'_> {
    pub fn imported(&self, imported: Imported, name: &str) -> Value {
        match imported {
            Imported::Module(module) => Value::Module(module),
            Imported::External => Value::outside(name),
            Imported::Unexplained => Value::unexplained(name),
            Imported::Missing => Value::Unknown,
        }
    }

    pub fn module_member(&mut self, module: Module, name: &str, want: Want) -> Named {
        if let (Module::Package(number), true) =
            (module, self.semantics.names.shared_scopes.are_modules())
        {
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
        let is_default = self.semantics.imports.default_export == Some(name);
        if let Some(whole) = self.whole_module(module) {
            let value = self.value_of(&whole);
            return if is_default { whole } else { self.member(&value, name, want) };
        }
        if is_default && exported.is_none() {
            return Named::Value(Value::Module(module));
        }
        let scope = self.world.exports(module).filter(|_| exported.is_none());
        if let Some(found) = scope.and_then(|scope| self.forwarded_from(scope, name, want)) {
            return found;
        }
        match scope.and_then(|scope| self.outside_glob(scope, true)) {
            Some(Imported::Unexplained) => Named::Value(Value::unexplained(name)),
            Some(_) => self.outside_member(name, want),
            None => Named::Unknown(UnresolvedReason::UnknownMember),
        }
    }

    /// What `module.exports =` made the module.
    pub fn whole_module(&mut self, module: Module) -> Option<Named> {
        let Module::File(file) = module else { return None };
        let value = self.world.facts(file).module_value?;
        Some(self.named(In(file, value), Want::Value).by(Rule::Import))
    }

    /// Standard types are known by their last name, whichever path leads to them.
    pub fn outside_member(&mut self, name: &str, want: Want) -> Named {
        self.standard(name, want).unwrap_or_else(|| Named::Value(Value::outside(name)))
    }

    pub fn exported(
        &mut self,
        module: Module,
        name: &str,
        want: Want,
        access: Access,
        seen: &mut FxHashSet<Module>,
    ) -> Option<Named> {
        let world = self.world;
        if let (Module::Package(number), true) =
            (module, self.semantics.names.shared_scopes.are_modules())
        {
            let path = self.dialect.namespaces.path(number);
            return self.shared(path, self.file, name, want, &Rc::default(), &|_| true);
        }
        let Some(scope) = world.exports(module) else {
            let bindings = self.package_members(module, name);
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
        let bindings = self.bindings_to_try(scope, name, false);
        match self.choose(bindings.filter(is_visible), want, &Rc::default(), Rule::Import) {
            Some(found) if !found.is_unknown() => Some(found),
            own => self.search_globs(scope, name, want, access, seen).or(own),
        }
    }
}
